"""What a submit's headers ask for."""

from typing import Annotated
from urllib.parse import unquote

from pydantic import AfterValidator, Field

from coatcheck.access.anonymous import visitor_id
from coatcheck.access.caller import Caller
from coatcheck.errors import Unauthorized
from coatcheck.jobs.job import MAX_LABEL_LENGTH
from coatcheck.jobs.submit.drafts import SubmitOptions
from coatcheck.model import Model
from coatcheck.notifications.webhooks.addresses import check_url
from coatcheck_lambdas.http.polling import WaitHeaders
from coatcheck_lambdas.http.request import Request
from coatcheck_lambdas.wiring.notifications import webhook_settings


def _decoded_label(header: str) -> str:
    try:
        label = unquote(header, errors="strict")
    except UnicodeDecodeError:
        raise ValueError("must be percent-encoded UTF-8") from None
    if len(label) > MAX_LABEL_LENGTH:
        raise ValueError(f"must have at most {MAX_LABEL_LENGTH} characters")
    return label


class SubmitHeaders(Model):
    idempotency_key: str | None = Field(
        None,
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="For 24 hours, the same key and request give the same job.",
    )
    webhook_url: str | None = Field(
        None, alias="Webhook-Url", max_length=1024, description="A public HTTPS address to post the ended job to."
    )
    label: Annotated[str, AfterValidator(_decoded_label)] | None = Field(
        None,
        alias="Job-Label",
        description=f"What the job is about, in up to {MAX_LABEL_LENGTH} characters, as percent-encoded UTF-8.",
    )
    cache_control: str = Field(
        "", alias="Cache-Control", description="`no-cache` runs the job although an equal one has a result."
    )


class SubmitAndWaitHeaders(WaitHeaders, SubmitHeaders):
    pass


def submit_options(request: Request, caller: Caller) -> SubmitOptions:
    headers = request.headers(SubmitHeaders)
    if headers.webhook_url is not None:
        if caller.is_anonymous:
            raise Unauthorized("Webhook-Url needs an API key")
        check_url(headers.webhook_url, webhook_settings().allow_loopback)
    key = headers.idempotency_key
    if key and caller.is_anonymous:  # Anonymous callers share one tenant, so prefix each visitor's keys.
        key = visitor_id(request.address) + key
    return SubmitOptions(
        key, headers.webhook_url, fresh="no-cache" in headers.cache_control.lower(), label=headers.label
    )
