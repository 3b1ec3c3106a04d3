"""Runs calls to AWS side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_THREADS = 10  # An SDK client has this many connections.


def in_parallel(act: Callable[[T], R], things: Sequence[T]) -> list[R]:
    """The results in order. If a call raises, the error is raised once no call is running."""
    if len(things) == 1:
        return [act(things[0])]
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(act, things))
