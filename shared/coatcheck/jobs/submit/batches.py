"""Many requests in one call. A batch is only a list of ordinary jobs."""

import hashlib
import json
import logging
import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from pydantic import Field

from coatcheck.access.keys import Caller
from coatcheck.errors import ApiError, Conflict, Details, InternalError, NotFound, ValidationError
from coatcheck.jobs.job import DAY, Job
from coatcheck.jobs.service import JOB_ID, Desk
from coatcheck.jobs.store import JobStore
from coatcheck.jobs.submit.idempotency import ties_of
from coatcheck.jobs.submit.intake import Draft, Intake, Wishes
from coatcheck.logs import best_effort, without_text
from coatcheck.model import Model
from coatcheck.storage.table import Item, Write, key
from coatcheck.validation import parse

log = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")

MAX_REQUESTS = 100
_THREADS = 10  # as many as an SDK client has connections


class BatchRequest(Model):
    workload: str
    requests: list[Any] = Field(min_length=1, max_length=MAX_REQUESTS, description="Each as that workload's own.")


@dataclass(frozen=True)
class Batch:
    batch_id: str
    jobs: list[Job]


def submit(intake: Intake, caller: Caller, request: BatchRequest, wishes: Wishes) -> Batch:
    """Every job is stored before any is dispatched, so that until then all can be taken back."""
    untied = _drafts(intake, caller, request, replace(wishes, idempotency_key=None))
    drafts = _tied_together(intake.store, untied, wishes.idempotency_key)
    earlier = _in_parallel(intake.earlier_job, drafts)
    missing = [draft for draft, job in zip(drafts, earlier, strict=True) if job is None]
    refund = intake.quotas.charge(caller, intake.store.now(), len(missing)) if missing else lambda unused: None
    standing = 0
    try:
        created = _in_parallel(intake.create, missing)
        in_turn = iter(created)
        batch = _record(intake, caller.tenant, [job or next(in_turn) for job in earlier])
        new = [job for job, draft in zip(created, missing, strict=True) if job is draft.job]
        standing = len(new)
    except Exception as error:
        if standing := _in_parallel(intake.take_back, [draft.job for draft in missing]).count(False):
            log.error("A part of a batch stands", extra=without_text(error))
            advice = "Send it again under the same key" if wishes.idempotency_key else "GET /jobs lists those that run"
            raise InternalError(f"Only a part of the batch was accepted. {advice}.") from None
        raise
    finally:
        with best_effort("The quota was not refunded"):
            refund(len(missing) - standing)
    for job in new:
        log.info("Job accepted", extra={"job_id": job.job_id, "batch_id": batch.batch_id})
    _in_parallel(intake.start, new)  # the sweeper makes up for any that fails
    return batch


def find(store: JobStore, tenant: str, batch_id: str) -> Batch:
    """Without the jobs that were deleted or have expired. It goes with the last of them."""
    record = store.table.get(_key(batch_id)) if JOB_ID.fullmatch(batch_id) else None
    if record and record["tenant"] == tenant and (jobs := store.get_many(record["jobIds"])):
        return Batch(batch_id, jobs)
    raise NotFound("No such batch. Its jobs may have expired or been deleted.")


def cancel(desk: Desk, batch: Batch) -> None:
    def cancel_if_open(job: Job) -> None:
        with suppress(Conflict, NotFound):
            desk.cancel(job)

    _in_parallel(cancel_if_open, batch.jobs)


def _drafts(intake: Intake, caller: Caller, request: BatchRequest, wishes: Wishes) -> list[Draft]:
    if (workload := intake.workloads.get(request.workload)) is None:
        raise ValidationError.of("workload", "unknown", f"must be one of: {', '.join(intake.workloads)}")
    drafts = []
    for index, body in enumerate(request.requests):
        try:
            drafts.append(intake.draft(caller, workload, parse(workload.request, json.dumps(body).encode()), wishes))
        except ApiError as error:
            raise _at(index, error) from None
    return drafts


def _at(index: int, error: ApiError) -> ApiError:
    place, details = f"requests[{index}]", error.body.details or Details(field="body", issue="refused")
    field = place if details.field == "body" else f"{place}.{details.field}"
    details = details.model_copy(update={"field": field, "index": index})
    return type(error)(f"{place}: {error}", details, retry_after=error.retry_after)


def _tied_together(store: JobStore, drafts: Sequence[Draft], client_key: str | None) -> list[Draft]:
    """Each job gets a key of its own, so that a repeated call finishes what a dead one began.

    The first has the client's key itself, which no other request can then use.
    """
    whole = b"batch#" + b"".join(hashlib.sha256(draft.content).digest() for draft in drafts)
    keys = (f"{client_key}\n{index}" if client_key and index else client_key for index in range(len(drafts)))
    return [replace(draft, ties=ties_of(store, draft.job, whole, own)) for draft, own in zip(drafts, keys, strict=True)]


def _record(intake: Intake, tenant: str, jobs: list[Job]) -> Batch:
    job_ids = [job.job_id for job in jobs]
    batch_id = str(uuid.uuid5(uuid.UUID(job_ids[0]), " ".join(job_ids)))  # the same jobs are the same batch
    ttl = int(intake.store.now() + intake.policy.longest_life_days * DAY)
    intake.store.table.put(Write(_key(batch_id) | {"tenant": tenant, "jobIds": job_ids, "ttl": ttl}))
    return Batch(batch_id, jobs)


def _key(batch_id: str) -> Item:
    return key(f"BATCH#{batch_id}")


def _in_parallel(act: Callable[[T], R], things: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(act, things))
