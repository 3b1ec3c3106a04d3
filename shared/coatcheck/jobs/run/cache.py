"""The result cache. An entry points at a completed job with an equal request, and is useless once that job is gone."""

import hashlib
from dataclasses import dataclass

from coatcheck.jobs.blobs import Blobs
from coatcheck.jobs.job import Job
from coatcheck.jobs.store import JobStore
from coatcheck.logs import best_effort
from coatcheck.storage import table_keys
from coatcheck.storage.table import Item, Write


@dataclass(frozen=True)
class ResultCache:
    store: JobStore
    blobs: Blobs
    version: str
    """Changes whenever the workload's code, model or settings change."""

    def outputs_for(self, job: Job, request: bytes) -> dict[str, bytes] | None:
        with best_effort("The cache could not be read, so the job runs"):
            entry = None if job.fresh else self.store.table.get(self._key(job, request))
            if entry and (source := self.store.get(entry["jobId"])):
                return {name: self.blobs.read(source, blob) for name, blob in source.outputs.items()}
        return None

    def entry_for(self, job: Job, request: bytes) -> Write:
        """Return the cache entry to write in the same transaction that completes the job."""
        ttl = int(self.store.now() + job.terms.keep_ended)
        return Write(self._key(job, request) | {"jobId": job.job_id, "ttl": ttl})

    def _key(self, job: Job, request: bytes) -> Item:
        digest = hashlib.sha256(f"{job.workload}\n{self.version}\n".encode() + request).hexdigest()
        return table_keys.cache_entry(job.tenant, digest)
