"""A group's chain of polls: one item, and one one-time schedule at a time. It exists while calls wait."""

import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from coatcheck.model import Model
from coatcheck.storage.table import ConditionFailed, Item, Table
from coatcheck.storage.table_keys import key
from coatcheck.workloads.audio.models import MAX_RUN_SECONDS
from coatcheck.workloads.audio.provider import Export
from coatcheck.workloads.audio.tokens import Waits, partition

if TYPE_CHECKING:
    from types_boto3_scheduler import EventBridgeSchedulerClient


class Tick(Model):
    """What a schedule sends the poller."""

    group: str
    chain_id: str
    number: int


class Progress(Model):
    export: Export | None = None
    """The one that is running."""
    polls: int = 0
    exports: int = 0
    """How many have ended. It names the next, so that a repeated request finds the same one."""
    crashes: int = 0


class Chain(Tick):
    poll_at: int
    joins: int
    progress: Progress = Progress()


class ScheduleTarget(Model):
    """Where schedules go, and how this stage's are told from others'."""

    poller_arn: str
    role_arn: str
    name_prefix: str


@dataclass(frozen=True)
class Chains:
    table: Table
    waits: Waits
    scheduler: "EventBridgeSchedulerClient"
    target: ScheduleTarget

    def get(self, group: str) -> Chain | None:
        item = self.table.get(_key(group))
        return Chain.model_validate(item) if item else None

    def join(self, group: str, gather_seconds: int) -> None:
        """Call it after adding the wait. Making the schedule again is harmless, and revives a chain that lost it."""
        now = int(time.time())
        self.table.update(
            _key(group),
            "SET #group = :group, #chainId = if_not_exists(#chainId, :id), #number = if_not_exists(#number, :zero),"
            " #pollAt = if_not_exists(#pollAt, :due), #ttl = :ttl ADD #joins :one",
            group=group,
            id=uuid.uuid4().hex,
            zero=0,
            one=1,
            due=now + gather_seconds,
            ttl=now + 2 * MAX_RUN_SECONDS,
        )
        if chain := self.get(group):
            self._schedule(chain, chain.poll_at)

    def advance(self, tick: Tick, progress: Progress, seconds: float) -> None:
        # The schedule comes first: a crash between the two then repeats a poll, and does not end the chain.
        following, due_at = tick.model_copy(update={"number": tick.number + 1}), int(time.time() + seconds)
        self._schedule(following, due_at)
        try:
            self.table.update(
                _key(tick.group),
                "SET #number = :number, #pollAt = :due, #progress = :progress",
                "#chainId = :id AND #number < :number",
                number=following.number,
                due=due_at,
                progress=progress.to_dict(),
                id=tick.chain_id,
            )
        except ConditionFailed:
            chain = self.get(tick.group)
            if chain is None or chain.chain_id != tick.chain_id:  # its last call ended meanwhile
                self._unschedule(following)

    def close_if_idle(self, group: str) -> bool:
        """False if a call waits. One that joins meanwhile changes `joins`, which refuses the delete."""
        while chain := self.get(group):
            if next(self.waits.for_export(group, page_size=1), None):
                return False
            with suppress(ConditionFailed):
                self.table.delete(
                    _key(group),
                    "#chainId = :id AND #joins = :joins AND #number = :number",
                    id=chain.chain_id,
                    joins=chain.joins,
                    number=chain.number,
                )
                for number in range(max(chain.number - 1, 0), chain.number + 2):
                    self._unschedule(chain.model_copy(update={"number": number}))
        return True

    def _schedule(self, tick: Tick, due_at: int) -> None:
        moment = datetime.fromtimestamp(max(due_at, time.time() + 1), UTC)
        event = Tick(group=tick.group, chain_id=tick.chain_id, number=tick.number)
        with suppress(self.scheduler.exceptions.ConflictException):
            self.scheduler.create_schedule(
                Name=self._name(tick),
                ScheduleExpression=f"at({moment:%Y-%m-%dT%H:%M:%S})",
                FlexibleTimeWindow={"Mode": "OFF"},
                ActionAfterCompletion="DELETE",
                Target={
                    "Arn": self.target.poller_arn,
                    "RoleArn": self.target.role_arn,
                    "Input": event.to_json().decode(),
                },
            )

    def _unschedule(self, tick: Tick) -> None:
        with suppress(self.scheduler.exceptions.ResourceNotFoundException):
            self.scheduler.delete_schedule(Name=self._name(tick))

    def _name(self, tick: Tick) -> str:
        return f"{self.target.name_prefix}{tick.chain_id}-{tick.number}"


def _key(group: str) -> Item:
    return key(partition(group), "CHAIN")
