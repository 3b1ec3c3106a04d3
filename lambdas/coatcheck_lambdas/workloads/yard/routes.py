"""A simpler view of `yard` jobs, for a web page. A stage may open these three routes to callers without a key."""

import json
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import Literal

from pydantic import Field

from coatcheck.errors import IdempotencyMismatch, NotFound, PayloadTooLarge
from coatcheck.jobs.job import RESULT, Job, Status
from coatcheck.jobs.submit import uploads
from coatcheck.jobs.view import JobView
from coatcheck.model import Model
from coatcheck.validation import parse
from coatcheck.workloads.yard import PHOTOS, WORKLOAD
from coatcheck.workloads.yard.models import YardRequest, YardResult
from coatcheck_lambdas.http.replies import Reply, job_headers, json_reply
from coatcheck_lambdas.http.request import Call
from coatcheck_lambdas.http.route import route
from coatcheck_lambdas.http.submit_options import WishHeaders, wishes_of
from coatcheck_lambdas.wiring import blobs, bucket, logger, store
from coatcheck_lambdas.wiring.submits import intake, quotas

_YARD = {"workload": WORKLOAD.name, "anonymous": True}

Progress = Literal["pending", "analyzing", "matching", "complete", "failed"]


class UploadOffer(Model):
    upload_url: str
    headers: dict[str, str] = Field(description="Send exactly these with the PUT.")
    photo_key: str
    expires_at: datetime


class Analysis(Model):
    id: str
    status: Progress
    created_at: datetime
    result: YardResult | None = None
    error: str | None = None


@route("POST", "/api/v1/upload-url", {200: UploadOffer}, errors=(PayloadTooLarge,), body=uploads.UploadRequest, **_YARD)
def offer_upload(call: Call) -> Reply:
    """Get an address to PUT one photo to."""
    request = parse(uploads.UploadRequest, call.body())
    with _metered(call, "uploads"):
        offer = uploads.offer(bucket(), PHOTOS, call.caller.tenant, request, store().now())
    view = UploadOffer(upload_url=offer.url, headers=offer.headers, photo_key=offer.key, expires_at=offer.expires_at)
    return json_reply(view.to_dict())


@route(
    "POST",
    "/api/v1/analyses",
    {202: Analysis},
    errors=(NotFound, PayloadTooLarge, IdempotencyMismatch),
    headers=WishHeaders,
    body=YardRequest,
    **_YARD,
)
def start_analysis(call: Call) -> Reply:
    """Start a yard analysis."""
    request, wishes = parse(YardRequest, call.body()), wishes_of(call)
    with _metered(call, "submits"):
        job = intake().submit(call.caller, WORKLOAD, request, wishes)
    logger.append_keys(job_id=job.job_id)
    return json_reply(_analysis(job).to_dict(), 202, job_headers(job) | {"Location": f"/api/v1/analyses/{job.job_id}"})


@route("GET", "/api/v1/analyses/{id}", {200: Analysis}, errors=(NotFound,), **_YARD)
def get_analysis(call: Call, job_id: str) -> Reply:
    """Read a yard analysis, with its result or its error once it has ended."""
    job = call.job(job_id)
    if job.workload != WORKLOAD.name:
        raise NotFound("That job is no yard analysis")
    result = {"result": json.loads(blobs().read(job, job.outputs[RESULT]))} if job.outputs else {}
    return json_reply(_analysis(job).to_dict() | result, headers=job_headers(job))


def _analysis(job: Job) -> Analysis:
    progress: dict[Status, Progress] = {
        Status.PENDING: "pending",
        Status.PROCESSING: "matching" if job.stage == "matching" else "analyzing",
        Status.COMPLETED: "complete",
    }
    error = "The analysis was cancelled." if job.status is Status.CANCELLED else job.error and job.error.message
    created_at = JobView.of(job).created_at
    return Analysis(id=job.job_id, status=progress.get(job.status, "failed"), created_at=created_at, error=error)


def _metered(call: Call, activity: str) -> AbstractContextManager[None]:
    """Holds an anonymous caller to the stage's limits."""
    if call.anonymous is None:
        return nullcontext()
    return call.anonymous.metered(quotas(), activity, call.address, store().now())
