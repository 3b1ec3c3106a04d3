"""Builds HTTP replies."""

import json
import math
from dataclasses import dataclass, field

from coatcheck.errors import ApiError
from coatcheck.jobs.job import Job
from coatcheck_lambdas import wiring


@dataclass(frozen=True)
class Reply:
    status: int
    content_type: str | None
    body: str
    headers: dict[str, str] = field(default_factory=dict)


def json_reply(body: object, status: int = 200, headers: dict[str, str] | None = None) -> Reply:
    text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
    return Reply(status, "application/json", text, dict(headers or {}))


def empty_reply(status: int, headers: dict[str, str] | None = None) -> Reply:
    return Reply(status, None, "", headers or {})


def error_reply(error: ApiError) -> Reply:
    headers = {"Retry-After": str(error.retry_after)} if error.retry_after else {}
    if error.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return json_reply(error.body.to_dict(), error.status, headers)


def job_reply(job: Job, status: int = 200) -> Reply:
    return json_reply(wiring.desk().show(job).to_dict(), status, job_headers(job))


def job_headers(job: Job) -> dict[str, str]:
    headers = {"ETag": f'"{job.revision}"'}
    if job.is_open:
        # Halfway to the estimate; once that has passed, less and less often.
        off_by = job.created_at + job.terms.delay + job.terms.estimate - wiring.store().now()
        headers["Retry-After"] = str(min(max(math.ceil(off_by / 2 if off_by > 0 else -off_by / 10), 1), 30))
    return headers
