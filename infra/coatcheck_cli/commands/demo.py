"""`coatcheck demo`."""

from enum import StrEnum
from typing import Annotated

import typer

from coatcheck_cli.options import Key, LocalState, Url
from coatcheck_cli.service import connected, remote_url
from coatcheck_cli.workloads import PLUGINS
from coatcheck_infra.problem import Problem

_DEMOS = {name: plugin.demo for name, plugin in PLUGINS.items() if plugin.demo}
Example = StrEnum("Example", list(_DEMOS))  # type: ignore[misc]
_FIRST = next(iter(Example))


def demo(
    example: Annotated[Example, typer.Argument(help="The workload to show.")] = _FIRST,
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Run a made-up example. Starts the local stack if none is running."""
    if _DEMOS[example].needs_simulator and remote_url(url, folder):
        raise Problem(f"The {example} demo needs the local stack's simulator; leave out --url and COATCHECK_URL.")
    with connected(url, key, folder) as service:
        _DEMOS[example].run(service)
