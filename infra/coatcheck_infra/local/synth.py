"""Synthesizes the local stage in a separate process, so that CDK's memory is freed afterwards."""

import sys
from contextlib import suppress

from coatcheck_infra.problem import Problem
from coatcheck_infra.settings import Settings


def main(settings: str, outdir: str) -> None:
    """A Problem goes to standard output, for the parent to show."""
    from coatcheck_infra.stack import (
        CoatcheckStack,
        new_app,  # This import is slow, so it happens where Ctrl-C is handled.
    )

    app = new_app(outdir)
    try:
        CoatcheckStack(app, Settings.model_validate_json(settings))
    except Problem as problem:
        print(problem)
        sys.exit(1)
    app.synth()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(*sys.argv[1:])
