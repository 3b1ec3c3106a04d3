"""Many requests in one call. A batch is only a list of ordinary jobs."""

import hashlib
import json
import logging
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from coatcheck.access.caller import Caller
from coatcheck.errors import ApiError, Conflict, Details, InternalError, NotFound, PayloadTooLarge, ValidationError
from coatcheck.jobs.job import DAY, JOB_ID, Job
from coatcheck.jobs.service import JobService
from coatcheck.jobs.store import JobStore
from coatcheck.jobs.submit.drafts import Draft, Drafts, SubmitOptions
from coatcheck.jobs.submit.idempotency import records_for
from coatcheck.jobs.submit.intake import Intake, RollbackFailed
from coatcheck.logs import without_text
from coatcheck.model import Model
from coatcheck.storage import table_keys
from coatcheck.storage.table import Write
from coatcheck.threads import in_parallel
from coatcheck.validation import parse

log = logging.getLogger(__name__)

MAX_REQUESTS = 100
MAX_STORED_BYTES = 100_000_000  # Each job has its own copy of a resource, and the proxy holds them all in memory.


class BatchRequest(Model):
    workload: str
    requests: list[Any] = Field(min_length=1, max_length=MAX_REQUESTS, description="Each as that workload's own.")


@dataclass(frozen=True)
class Batch:
    batch_id: str
    jobs: list[Job]


def submit(drafts: Drafts, intake: Intake, caller: Caller, request: BatchRequest, options: SubmitOptions) -> Batch:
    """Accept a batch. Store every job before dispatching any, so that a failure can still roll all of them back."""
    members = _draft_each(drafts, caller.tenant, request, replace(options, idempotency_key=None))
    members = _under_one_key(drafts.store, members, options.idempotency_key)
    try:
        jobs = intake.accept(caller, members, lambda jobs: _store(drafts, caller.tenant, jobs))
    except RollbackFailed as failure:
        log.error("A part of a batch was not rolled back", extra=without_text(failure.error))
        advice = "Send it again under the same key" if options.idempotency_key else "GET /jobs lists those that run"
        raise InternalError(f"Only a part of the batch was accepted. {advice}.") from None
    batch = Batch(_batch_id(jobs), jobs)
    new = [job for job, draft in zip(jobs, members, strict=True) if job is draft.job]
    for job in new:
        log.info("Job accepted", extra={"job_id": job.job_id, "batch_id": batch.batch_id})
    in_parallel(intake.start, new)  # The sweeper dispatches any job for which this fails.
    return batch


def find(store: JobStore, tenant: str, batch_id: str) -> Batch:
    """Return the batch without its deleted or expired jobs. Raise NotFound once none is left."""
    record = store.table.get(table_keys.batch(batch_id)) if JOB_ID.fullmatch(batch_id) else None
    if record and record["tenant"] == tenant and (jobs := store.get_many(record["jobIds"])):
        return Batch(batch_id, jobs)
    raise NotFound("No such batch. Its jobs may have expired or been deleted.")


def cancel(jobs: JobService, batch: Batch) -> None:
    def cancel_if_open(job: Job) -> None:
        with suppress(Conflict, NotFound):
            jobs.cancel(job)

    in_parallel(cancel_if_open, batch.jobs)


def _draft_each(drafts: Drafts, tenant: str, request: BatchRequest, options: SubmitOptions) -> list[Draft]:
    if (workload := drafts.workloads.get(request.workload)) is None:
        raise ValidationError.of("workload", "unknown", f"must be one of: {', '.join(drafts.workloads)}")
    members = []
    for index, body in enumerate(request.requests):
        try:
            draft = drafts.new(tenant, workload, parse(workload.request, json.dumps(body).encode()), options)
        except ApiError as error:
            raise _with_index(index, error) from None
        members.append(replace(draft, refusal=draft.refusal and _with_index(index, draft.refusal)))
        if sum(len(member.content) for member in members) > MAX_STORED_BYTES:
            cause = f"With copies of what they name, the requests hold over {MAX_STORED_BYTES // 10**6} MB"
            raise PayloadTooLarge.of_body(f"{cause}. Send at most {index} in a batch")
    return members


def _with_index(index: int, error: ApiError) -> ApiError:
    place, details = f"requests[{index}]", error.body.details or Details(field="body", issue="refused")
    field = place if details.field == "body" else f"{place}.{details.field}"
    details = details.model_copy(update={"field": field, "index": index})
    return type(error)(f"{place}: {error}", details, retry_after=error.retry_after)


def _under_one_key(store: JobStore, drafts: Sequence[Draft], client_key: str | None) -> list[Draft]:
    """Each job gets a key derived from the client's, so that a repeated call stores only the missing jobs.

    The first job has the client's key itself, so that no other request can use it.
    """
    fingerprint = b"batch#" + b"".join(hashlib.sha256(draft.fingerprint).digest() for draft in drafts)
    keys = (f"{client_key}\n{index}" if client_key and index else client_key for index in range(len(drafts)))
    return [
        replace(draft, records=records_for(store, draft.job, fingerprint, key))
        for draft, key in zip(drafts, keys, strict=True)
    ]


def _store(drafts: Drafts, tenant: str, jobs: list[Job]) -> None:
    ttl = int(drafts.store.now() + drafts.policy.longest_life_days * DAY)
    record = {"tenant": tenant, "jobIds": [job.job_id for job in jobs], "ttl": ttl}
    drafts.store.table.put(Write(table_keys.batch(_batch_id(jobs)) | record))


def _batch_id(jobs: list[Job]) -> str:
    """Derive the id from the jobs' ids, so that a repeated call gives the same batch."""
    return str(uuid.uuid5(uuid.UUID(jobs[0].job_id), " ".join(job.job_id for job in jobs)))
