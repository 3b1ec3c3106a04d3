"""Routes for the jobs that a tenant has."""

from coatcheck.access.caller import Caller
from coatcheck.errors import Conflict, NotFound
from coatcheck.jobs import listing
from coatcheck.jobs.job import Job, Status
from coatcheck.jobs.service import MAX_INLINE_BYTES, has_result_link, own_job
from coatcheck.jobs.view import JobPage, JobView
from coatcheck_lambdas.http.polling import MAX_POLL_WAIT, PollHeaders, job_headers
from coatcheck_lambdas.http.replies import Reply, empty_reply, json_reply
from coatcheck_lambdas.http.request import Request
from coatcheck_lambdas.http.route import Router
from coatcheck_lambdas.wiring import blobs, job_service, logger, store

router = Router()


@router.route("GET", "/jobs", {200: JobPage}, query=listing.ListQuery)
def list_jobs(request: Request, caller: Caller) -> Reply:
    """List your jobs, newest first and without results."""
    jobs, cursor = listing.list_jobs(store(), caller.tenant, request.query(listing.ListQuery))
    page = JobPage(jobs=[JobView.of(job) for job in jobs], next_cursor=cursor)
    return json_reply(page.to_dict() | {"nextCursor": cursor})


@router.route("GET", "/jobs/{id}", {200: JobView, 304: None}, errors=(NotFound,), headers=PollHeaders)
def get_job(request: Request, caller: Caller, job_id: str) -> Reply:
    """Read a job, with its result or its error once it has ended."""
    asked = request.headers(PollHeaders)
    job = job_service().wait(load_job(caller, job_id), min(asked.wait(MAX_POLL_WAIT), request.spare_seconds))
    headers = job_headers(job, store().now())
    # A link to a large result expires, so always send a fresh one.
    if asked.has_seen(headers["ETag"]) and not has_result_link(job):
        return empty_reply(304, headers)
    return json_reply(job_service().show(job).to_dict(), 200, headers)


@router.route("GET", "/jobs/{id}/export.csv", {200: "text/csv", 303: None}, errors=(NotFound, Conflict))
def export_job(request: Request, caller: Caller, job_id: str) -> Reply:
    """Download a completed job's rows. A large export is a redirect: follow it without your key."""
    job = load_job(caller, job_id)
    if job.status is not Status.COMPLETED:
        raise Conflict(f"Only a COMPLETED job has an export; this one is {job.status}")
    blob = job.outputs.get("export.csv")
    if blob is None:
        raise NotFound(f"A {job.workload} job has no export")
    if blob.size > MAX_INLINE_BYTES:
        return empty_reply(303, {"Location": blobs().link(job, blob)})
    download = {"Content-Disposition": f'attachment; filename="{job.job_id}.csv"'}
    return Reply(200, "text/csv; charset=utf-8", blobs().read(job, blob).decode(), download)


@router.route("POST", "/jobs/{id}/cancel", {200: JobView}, errors=(NotFound, Conflict))
def cancel_job(request: Request, caller: Caller, job_id: str) -> Reply:
    """Cancel a job. Its worker stops at its next progress report."""
    job = job_service().cancel(load_job(caller, job_id))
    return json_reply(JobView.of(job).to_dict(), 200, job_headers(job, store().now()))


@router.route("DELETE", "/jobs/{id}", {204: None}, errors=(NotFound,))
def delete_job(request: Request, caller: Caller, job_id: str) -> Reply:
    """Stop a job, and erase its input and its result."""
    job_service().delete(load_job(caller, job_id))
    return empty_reply(204)


def load_job(caller: Caller, job_id: str) -> Job:
    """Load the caller's job, and add its id to later log lines."""
    job = own_job(store(), caller.tenant, job_id)
    logger.append_keys(job_id=job.job_id)
    return job
