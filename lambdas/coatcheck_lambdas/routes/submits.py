"""Routes that start a job."""

from coatcheck.errors import Conflict, IdempotencyMismatch, NotFound, PayloadTooLarge
from coatcheck.jobs.job import Job
from coatcheck.jobs.view import JobView
from coatcheck.logs import best_effort
from coatcheck_lambdas.http.bodies import read_request
from coatcheck_lambdas.http.replies import Reply, job_headers, job_reply, json_reply
from coatcheck_lambdas.http.request import MAX_SUBMIT_WAIT, Call, WaitHeaders
from coatcheck_lambdas.http.route import route
from coatcheck_lambdas.http.submit_options import SubmitHeaders, wishes_of
from coatcheck_lambdas.wiring import logger
from coatcheck_lambdas.wiring.submits import intake

_REPLIES = {202: JobView, 200: JobView}
_ERRORS = (NotFound, PayloadTooLarge, IdempotencyMismatch)


@route("POST", "/workloads/{name}/jobs", _REPLIES, errors=_ERRORS, headers=SubmitHeaders, submits="*")
def submit_job(call: Call, name: str) -> Reply:
    """Submit a job."""
    workload, wishes = intake().workload(name), wishes_of(call)
    return _accepted(call, intake().submit(call.caller, workload, read_request(call, workload), wishes))


@route("POST", "/jobs", _REPLIES, errors=_ERRORS, headers=SubmitHeaders, submits="text", workload="text")
def submit_survey(call: Call) -> Reply:
    """Submit a text analysis."""
    return submit_job(call, "text")


@route("POST", "/jobs/{id}/retry", _REPLIES, errors=(NotFound, Conflict, IdempotencyMismatch), headers=SubmitHeaders)
def retry_job(call: Call, job_id: str) -> Reply:
    """Run a FAILED or CANCELLED job's request again, as a new job."""
    return _accepted(call, intake().retry(call.caller, call.job(job_id), wishes_of(call)))


def _accepted(call: Call, job: Job) -> Reply:
    logger.append_keys(job_id=job.job_id)
    # The job stands, so nothing from here on may turn into an error.
    reply = json_reply(JobView.of(job).to_dict(), 202, job_headers(job))
    with best_effort("The wait was cut short"):
        seconds = call.headers(WaitHeaders).wait(MAX_SUBMIT_WAIT)
        job = call.wait(job, seconds)
        reply = job_reply(job, 200 if seconds and not job.is_open else 202)
    reply.headers["Location"] = f"/jobs/{job.job_id}"
    return reply
