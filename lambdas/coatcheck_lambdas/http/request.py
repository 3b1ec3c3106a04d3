"""One HTTP request, as a route sees it."""

import base64
import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic import Field

from coatcheck.access.keys import Caller
from coatcheck.bodies import MAX_BODY_BYTES
from coatcheck.errors import PayloadTooLarge
from coatcheck.jobs.job import Job
from coatcheck.jobs.service import own_job
from coatcheck.model import Model
from coatcheck.validation import M, parse
from coatcheck_lambdas import wiring

if TYPE_CHECKING:
    from coatcheck.access.anonymous import AnonymousLimits


MAX_SUBMIT_WAIT = 20
MAX_POLL_WAIT = 8
_SPARE_SECONDS = 1.8


class WaitHeaders(Model):
    prefer: str = Field(
        "",
        alias="Prefer",
        description=f"`wait=N` answers as soon as the job ends, or after N seconds: at most {MAX_SUBMIT_WAIT} on a"
        f" submit and {MAX_POLL_WAIT} on a poll.",
    )

    def wait(self, at_most: int) -> int:
        # A preference that is not understood is ignored (RFC 7240).
        found = re.search(r'(?:^|[,;\s])wait\s*=\s*"?([0-9]{1,9})', self.prefer, re.IGNORECASE)
        return min(int(found[1]), at_most) if found else 0


class PollHeaders(WaitHeaders):
    if_none_match: str = Field("", alias="If-None-Match", description="An earlier ETag; 304 if nothing has changed.")


@dataclass(frozen=True)
class Call:
    event: dict[str, Any]
    context: LambdaContext
    may_be_anonymous: bool

    @cached_property
    def caller(self) -> Caller:
        if self.anonymous:
            return self.anonymous.caller
        scheme, _, secret = (self.header("Authorization") or "").partition(" ")
        return wiring.keys().authenticate(secret.strip() if scheme.lower() == "bearer" else "")

    @cached_property
    def anonymous(self) -> "AnonymousLimits | None":
        """The stage's limits, if this caller may go without a key and does. A wrong key is refused."""
        if not self.may_be_anonymous or self.header("Authorization") is not None:
            return None
        from coatcheck_lambdas.wiring.submits import anonymous

        return anonymous()

    @property
    def address(self) -> str:
        return str(self.event["requestContext"]["identity"]["sourceIp"])  # the gateway's word, unlike X-Forwarded-For

    def job(self, job_id: str) -> Job:
        job = own_job(wiring.store(), self.caller.tenant, job_id)
        wiring.logger.append_keys(job_id=job.job_id)
        return job

    def wait(self, job: Job, seconds: int) -> Job:
        """Less long than asked, if the function would otherwise time out before it has answered."""
        left = self.context.get_remaining_time_in_millis() / 1000 - _SPARE_SECONDS
        return wiring.desk().wait(job, min(seconds, left))

    def header(self, name: str) -> str | None:
        sent: dict[str, str] = self.event.get("headers") or {}
        return next((value for given, value in sent.items() if given.lower() == name.lower()), None)

    def headers(self, model: type[M]) -> M:
        names = (field.alias or name for name, field in model.model_fields.items())
        return parse(model, {name: value for name in names if (value := self.header(name)) is not None})

    def query(self, model: type[M]) -> M:
        return parse(model, self.event.get("queryStringParameters") or {})

    def body(self) -> bytes:
        text = self.event.get("body") or ""
        body = base64.b64decode(text) if self.event.get("isBase64Encoded") else text.encode(errors="replace")
        if len(body) > MAX_BODY_BYTES:
            message = f"body has {len(body):,} bytes; the limit is 4 MiB. Send it as application/gzip to fit more"
            raise PayloadTooLarge.of_body(message)
        return body
