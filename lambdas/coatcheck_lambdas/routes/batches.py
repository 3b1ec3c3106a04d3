"""Routes for many jobs at once."""

from collections import Counter

from coatcheck.bodies import within_json_limit
from coatcheck.errors import IdempotencyMismatch, NotFound, PayloadTooLarge
from coatcheck.jobs.job import Status
from coatcheck.jobs.submit import batches
from coatcheck.jobs.submit.batches import Batch, BatchRequest
from coatcheck.jobs.view import BatchView, JobView
from coatcheck.validation import parse
from coatcheck_lambdas.http.bodies import read_body
from coatcheck_lambdas.http.replies import Reply, json_reply
from coatcheck_lambdas.http.request import Call
from coatcheck_lambdas.http.route import route
from coatcheck_lambdas.http.submit_options import WishHeaders, wishes_of
from coatcheck_lambdas.wiring import desk, store
from coatcheck_lambdas.wiring.submits import intake


@route(
    "POST",
    "/batches",
    {202: BatchView},
    errors=(NotFound, PayloadTooLarge, IdempotencyMismatch),
    headers=WishHeaders,
    body=BatchRequest,
)
def submit_batch(call: Call) -> Reply:
    """Submit up to 100 jobs of one workload. If one request is bad, none is accepted."""
    request = parse(BatchRequest, within_json_limit(read_body(call)))
    batch = batches.submit(intake(), call.caller, request, wishes_of(call))
    return _reply(batch, 202, {"Location": f"/batches/{batch.batch_id}"})


@route("GET", "/batches/{id}", {200: BatchView}, errors=(NotFound,))
def get_batch(call: Call, batch_id: str) -> Reply:
    """Read a batch's jobs, and their counts by status."""
    return _reply(batches.find(store(), call.caller.tenant, batch_id))


@route("POST", "/batches/{id}/cancel", {200: BatchView}, errors=(NotFound,))
def cancel_batch(call: Call, batch_id: str) -> Reply:
    """Cancel those of a batch's jobs that have not ended."""
    batches.cancel(desk(), batches.find(store(), call.caller.tenant, batch_id))
    return get_batch(call, batch_id)


def _reply(batch: Batch, status: int = 200, headers: dict[str, str] | None = None) -> Reply:
    counts = dict.fromkeys(Status, 0) | Counter(job.status for job in batch.jobs)
    view = BatchView(batch_id=batch.batch_id, jobs=[JobView.of(job) for job in batch.jobs], counts=counts)
    pace = {"Retry-After": "2"} if any(job.is_open for job in batch.jobs) else {}
    return json_reply(view.to_dict(), status, pace | (headers or {}))
