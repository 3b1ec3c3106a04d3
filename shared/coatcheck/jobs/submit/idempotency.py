"""Records that tie a name to one job: a tenant's idempotency key, or the thing that a request is about."""

import hashlib
from dataclasses import dataclass

from coatcheck.errors import IdempotencyMismatch
from coatcheck.jobs.job import DAY, Job, Status
from coatcheck.jobs.store import JobStore
from coatcheck.storage.table import Item, Write, key


@dataclass
class Tie:
    store: JobStore
    record_key: Item
    fingerprint: str
    seconds: int
    lapses_on: tuple[Status, ...] = ()
    _stale_job_id: str = ""

    def take_for(self, job: Job) -> Write:
        """The write that fails if the name is tied already, unless `earlier_job` found that tie to be void."""
        record = {"jobId": job.job_id, "fingerprint": self.fingerprint, "ttl": int(job.created_at + self.seconds)}
        condition = "attribute_not_exists(#PK) OR #jobId = :stale"
        return Write(self.record_key | record, condition, {"stale": self._stale_job_id})

    def earlier_job(self) -> Job | None:
        """The job that has the name. A record is void once its job was taken back or deleted."""
        record = self.store.table.get(self.record_key)
        if record is None:
            return None
        job = self.store.get(record["jobId"]) if record["ttl"] > self.store.now() else None
        if job is None or job.status in self.lapses_on:
            self._stale_job_id = record["jobId"]
            return None
        if record["fingerprint"] != self.fingerprint:
            raise IdempotencyMismatch("This Idempotency-Key was already used for a different request")
        return job


def ties_of(store: JobStore, job: Job, content: bytes, client_key: str | None) -> list[Tie]:
    ties = []
    if client_key:
        webhook_url = job.webhook.url if job.webhook else ""
        request = _digest(f"{job.workload}#{job.retry_of}#{webhook_url}".encode() + content)
        ties.append(Tie(store, key(f"IDEMPOTENCY#{job.tenant}#{_digest(client_key.encode())}"), request, DAY))
    if job.identity:
        record_key = key(f"IDEMPOTENCY#{job.tenant}#{_digest(job.identity.encode())}", f"IDENTITY#{job.workload}")
        life = job.terms.keep_open + job.terms.keep_ended
        ties.append(Tie(store, record_key, "", life, lapses_on=(Status.FAILED, Status.CANCELLED)))
    return ties


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
