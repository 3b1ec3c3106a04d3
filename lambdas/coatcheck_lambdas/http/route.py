"""Declares routes, and finds them."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

from coatcheck.errors import ApiError
from coatcheck.model import Model
from coatcheck_lambdas.http.replies import Reply

Handler = TypeVar("Handler", bound=Callable[..., Reply])

ReplyBody = type[Model] | str | None
"""A JSON model, another media type, or no body."""


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Reply]
    """Takes the Call, then the path's parameters. Its docstring describes the route."""
    replies: Mapping[int, ReplyBody]
    errors: tuple[type[ApiError], ...] = ()
    """Those beyond the ones that any route can give."""
    headers: type[Model] | None = None
    query: type[Model] | None = None
    submits: str | None = None
    """The workload whose request is the body, or "*" for the one that the path names."""
    body: type[Model] | None = None
    """For a body that is not read as a workload's."""
    workload: str | None = None
    """The route exists only in a stage that has this one."""
    writes: bool = False
    """For a GET that the status function, which only reads, cannot serve."""
    public: bool = False
    anonymous: bool = False
    """Whether a stage may open it to callers without a key."""

    def is_in(self, workloads: Container[str]) -> bool:
        return self.workload is None or self.workload in workloads

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def function(self) -> str:
        return "status" if self.method == "GET" and not self.writes else "proxy"


_TOPICS = (
    "routes.jobs",
    "routes.submits",
    "routes.service",
    "routes.console",
    "routes.batches",
    "routes.notifications",
    "workloads.yard.routes",
    "workloads.audio.routes",
)
_declared: dict[tuple[str, str], Route] = {}


def route(method: str, path: str, replies: Mapping[int, ReplyBody], **options: Any) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _declared[path, method] = Route(method, path, handler, replies, **options)
        return handler

    return register


def find_route(method: str, path: str) -> Route | None:
    """Imports only as many modules as it must, so that a poll does not pay for the other routes."""
    for topic in _TOPICS:
        if (path, method) not in _declared:
            import_module(f"coatcheck_lambdas.{topic}")
    return _declared.get((path, method))


def all_routes() -> list[Route]:
    for topic in _TOPICS:
        import_module(f"coatcheck_lambdas.{topic}")
    return [_declared[name] for name in sorted(_declared)]
