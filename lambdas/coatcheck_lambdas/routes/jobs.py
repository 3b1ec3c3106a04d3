"""Routes for the jobs that a tenant has."""

from coatcheck.errors import Conflict, NotFound
from coatcheck.jobs import listing
from coatcheck.jobs.job import Status
from coatcheck.jobs.service import MAX_INLINE_BYTES, has_result_link
from coatcheck.jobs.view import JobPage, JobView
from coatcheck_lambdas.http.replies import Reply, empty_reply, job_headers, job_reply, json_reply
from coatcheck_lambdas.http.request import MAX_POLL_WAIT, Call, PollHeaders
from coatcheck_lambdas.http.route import route
from coatcheck_lambdas.wiring import blobs, desk, store


@route("GET", "/jobs", {200: JobPage}, query=listing.ListQuery)
def list_jobs(call: Call) -> Reply:
    """List your jobs, newest first and without results."""
    jobs, cursor = listing.list_jobs(store(), call.caller.tenant, call.query(listing.ListQuery))
    page = JobPage(jobs=[JobView.of(job) for job in jobs], next_cursor=cursor)
    return json_reply(page.to_dict() | {"nextCursor": cursor})


@route("GET", "/jobs/{id}", {200: JobView, 304: None}, errors=(NotFound,), headers=PollHeaders)
def get_job(call: Call, job_id: str) -> Reply:
    """Read a job, with its result or its error once it has ended."""
    headers = call.headers(PollHeaders)
    job = call.wait(call.job(job_id), headers.wait(MAX_POLL_WAIT))
    known = {tag.strip().removeprefix("W/") for tag in headers.if_none_match.split(",")}
    # A link to a large result expires, so that reply is never the same twice.
    if known & {"*", job_headers(job)["ETag"]} and not has_result_link(job):
        return empty_reply(304, job_headers(job))
    return job_reply(job)


@route("GET", "/jobs/{id}/export.csv", {200: "text/csv", 303: None}, errors=(NotFound, Conflict))
def export_job(call: Call, job_id: str) -> Reply:
    """Download a completed job's rows. A large export is a redirect: follow it without your key."""
    job = call.job(job_id)
    if job.status is not Status.COMPLETED:
        raise Conflict(f"Only a COMPLETED job has an export; this one is {job.status}")
    blob = job.outputs.get("export.csv")
    if blob is None:
        raise NotFound(f"A {job.workload} job has no export")
    if blob.size > MAX_INLINE_BYTES:
        return empty_reply(303, {"Location": blobs().link(job, blob)})
    download = {"Content-Disposition": f'attachment; filename="{job.job_id}.csv"'}
    return Reply(200, "text/csv; charset=utf-8", blobs().read(job, blob).decode(), download)


@route("POST", "/jobs/{id}/cancel", {200: JobView}, errors=(NotFound, Conflict))
def cancel_job(call: Call, job_id: str) -> Reply:
    """Cancel a job. Its worker stops at its next progress report."""
    return job_reply(desk().cancel(call.job(job_id)))


@route("DELETE", "/jobs/{id}", {204: None}, errors=(NotFound,))
def delete_job(call: Call, job_id: str) -> Reply:
    """Stop a job, and erase its input and its result."""
    desk().delete(call.job(job_id))
    return empty_reply(204)
