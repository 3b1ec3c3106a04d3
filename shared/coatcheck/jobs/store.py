"""Job items in the table. Each write is conditional on the revision that it started from."""

import heapq
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from coatcheck.jobs.job import Job, Status
from coatcheck.jobs.transitions import Refused
from coatcheck.storage import table_keys
from coatcheck.storage.table import DUE_INDEX, LIST_INDEX, Check, ConditionFailed, Item, Table, Write

_DUE_SHARDS = 8  # This is part of the stored format. With fewer shards, the sweeper would miss open jobs.
_DUE_PAGE = 500


def position(created_at: float, job_id: str = "") -> str:
    """Return the sort key that orders a tenant's jobs by creation time."""
    return f"{datetime.fromtimestamp(created_at, UTC).isoformat(timespec='milliseconds')}#{job_id}"


@dataclass(frozen=True)
class JobStore:
    table: Table
    clock: Callable[[], float] = time.time

    def now(self) -> float:
        # The API shows milliseconds. Rounding to them lets a client use a job's time as an exact filter.
        return round(self.clock(), 3)

    def get(self, job_id: str) -> Job | None:
        return self._unless_expired(self.table.get(table_keys.job(job_id)))

    def existing(self, job_id: str) -> Job:
        if (job := self.get(job_id)) is None:
            raise Refused("the job is gone", None)
        return job

    def get_many(self, job_ids: Sequence[str]) -> list[Job]:
        """Return the jobs that exist, in the order of `job_ids`."""
        items = self.table.get_many(table_keys.job(job_id) for job_id in set(job_ids))
        by_id = {item["jobId"]: self._unless_expired(item) for item in items}
        return list(filter(None, map(by_id.get, job_ids)))

    def create(self, job: Job, *extra_writes: Write) -> None:
        self.table.put(Write(_item(job), "attribute_not_exists(#PK)"), *extra_writes)

    def change(self, job: Job, transition: Callable[[Job], Job], *extra_writes: Write) -> Job:
        """Apply a transition. If another writer got there first, apply it to what they wrote."""
        while True:
            changed = transition(job)
            try:
                self.table.put(Write(_item(changed), "#revision = :seen", {"seen": job.revision}), *extra_writes)
                return changed
            except ConditionFailed:
                current = self.existing(job.job_id)
            if current == changed:  # This is our own write. Its reply was lost, and the SDK sent it again.
                return changed
            job = current

    def write_if_unchanged(self, job: Job, write: Write) -> bool:
        try:
            self.table.put(write, Check(table_keys.job(job.job_id), "#revision = :seen", {"seen": job.revision}))
        except ConditionFailed:
            return False
        return True

    def delete(self, job_id: str) -> None:
        self.table.delete(table_keys.job(job_id))

    def delete_untouched(self, job: Job) -> bool:
        """Delete the job unless someone has written to it since it was read. Return True if it is gone."""
        try:
            condition = "attribute_not_exists(#PK) OR #revision = :seen"
            self.table.delete(table_keys.job(job.job_id), condition, seen=job.revision)
        except ConditionFailed:
            return False
        return True

    def newest_first(self, tenant: str, status: Status, first: str, last: str, page_size: int) -> Iterator[Job]:
        """Yield a tenant's jobs between two sort keys. The index may lag, and may include expired jobs."""
        items = self.table.query(
            "#GSI1PK = :list AND #GSI1SK BETWEEN :first AND :last",
            {"list": table_keys.job_list(tenant, status), "first": first, "last": last},
            index=LIST_INDEX,
            descending=True,
            page_size=page_size,
        )
        return map(Job.model_validate, items)

    def count_open(self) -> Counter[str]:
        """Count open jobs by workload. Stop at 50,000, so that a backlog cannot use up the sweeper's time."""
        return Counter(workload for _, workload in islice(self.due(self.now() + 10**7), 50_000))

    def due(self, until: float) -> Iterator[tuple[str, str]]:
        """Yield the id and workload of each open job that is due by `until`, the most overdue first."""
        shards = [
            self.table.query(
                "#GSI2PK = :shard AND #dueAt <= :until",
                {"shard": table_keys.due_jobs(shard), "until": until},
                index=DUE_INDEX,
                page_size=_DUE_PAGE,
            )
            for shard in range(_DUE_SHARDS)
        ]
        items = heapq.merge(*shards, key=lambda item: item["dueAt"])
        return ((table_keys.job_id_of(item), item.get("workload", "")) for item in items)

    def _unless_expired(self, item: Item | None) -> Job | None:
        # DynamoDB may delete an expired item days late, so check the time here.
        return Job.model_validate(item) if item and item["ttl"] > self.now() else None


def _item(job: Job) -> Item:
    listed = {"GSI1PK": table_keys.job_list(job.tenant, job.status), "GSI1SK": position(job.created_at, job.job_id)}
    due = {"GSI2PK": table_keys.due_jobs(int(job.job_id[:4], 16) % _DUE_SHARDS)} if job.is_open else {}
    return table_keys.job(job.job_id) | listed | due | job.to_dict()
