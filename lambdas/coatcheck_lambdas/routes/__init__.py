"""The routes that every stage has. A workload may add its own."""

import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from coatcheck_lambdas.http.route import Route

if TYPE_CHECKING:
    from coatcheck.workload import Workload

_MODULES = ("jobs", "submits", "files", "service", "console", "batches", "notifications")  # The most used come first.


def core_routes() -> Iterator[Route]:
    """Imports a module only when the caller gets to it, so that a poll does not pay for the other routes."""
    for name in _MODULES:
        yield from import_module(f"{__name__}.{name}").router.routes


def workload_routes(workloads: Iterable["Workload"]) -> Iterator[Route]:
    for workload in workloads:
        if workload.routes:
            yield from pkgutil.resolve_name(workload.routes).routes


def all_routes(workloads: Iterable["Workload"]) -> list[Route]:
    return sorted([*core_routes(), *workload_routes(workloads)], key=lambda route: (route.path, route.method))
