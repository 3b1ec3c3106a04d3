"""A circuit breaker whose state is in the table, so that every worker learns of an outage at once."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from coatcheck.logs import best_effort
from coatcheck.storage import table_keys
from coatcheck.storage.table import ConditionFailed, Item, Table

_FORGET_SECONDS = 600


class BreakerOpen(Exception):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"calls are paused for {seconds:.0f} s")
        self.seconds = seconds


@dataclass(frozen=True)
class Breaker:
    table: Table
    name: str
    failures: int = 5
    """How many in a row open it."""
    pause_seconds: int = 30

    @contextmanager
    def guard(self, is_outage: Callable[[Exception], bool]) -> Iterator[None]:
        """Raises BreakerOpen in place of the call. After each pause, one caller is let through to try."""
        state = self._state()
        if state.get("failures", 0) >= self.failures:
            self._take_the_trial(state["retryAt"])
        failed = False
        try:
            yield
        except Exception as error:
            failed = is_outage(error)
            raise
        finally:
            with best_effort("The breaker was not updated"):
                if failed:
                    self._count_failure()
                elif state:
                    self.table.delete(self._key)

    @property
    def _key(self) -> Item:
        return table_keys.breaker(self.name)

    def _state(self) -> Item:
        state = None
        with best_effort("The breaker could not be read"):  # the call may still work
            state = self.table.get(self._key)
            if state and state["ttl"] <= time.time():  # failures of long ago
                state = None
                self.table.delete(self._key)
        return state or {}

    def _take_the_trial(self, retry_at: float) -> None:
        now = round(time.time(), 3)
        if now < retry_at:
            raise BreakerOpen(retry_at - now)
        try:
            self.table.update(
                self._key, "SET #retryAt = :next", "#retryAt = :seen", next=now + self.pause_seconds, seen=retry_at
            )
        except ConditionFailed:
            raise BreakerOpen(self.pause_seconds) from None

    def _count_failure(self) -> None:
        retry_at = round(time.time() + self.pause_seconds, 3)
        change = "SET #retryAt = :retry_at, #ttl = :ttl ADD #failures :one"
        self.table.update(self._key, change, retry_at=retry_at, ttl=int(retry_at + _FORGET_SECONDS), one=1)
