"""`coatcheck demo`."""

from typing import Annotated

import typer

from coatcheck_cli.options import Key, LocalState, Url
from coatcheck_cli.service import connected, remote_url
from coatcheck_cli.workloads import PLUGINS
from coatcheck_infra.problem import Problem, UsageError

_DEMOS = {name: plugin.demo for name, plugin in PLUGINS.items() if plugin.demo}
_NAMES = " or ".join(_DEMOS)


def demo(
    example: Annotated[str, typer.Argument(help=f"The workload to show: {_NAMES}.")] = next(iter(_DEMOS)),
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Run a made-up example. Starts the local stack if none is running."""
    if example not in _DEMOS:
        raise UsageError(f"There is no such demo; choose {_NAMES}.")
    if _DEMOS[example].needs_simulator and remote_url(url, folder):
        raise Problem(f"The {example} demo needs the local stack's simulator; leave out --url and COATCHECK_URL.")
    with connected(url, key, folder) as service:
        _DEMOS[example].run(service)
