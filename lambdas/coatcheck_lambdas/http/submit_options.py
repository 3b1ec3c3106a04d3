"""What a submit's headers ask for."""

from pydantic import Field

from coatcheck.access.anonymous import visitor_id
from coatcheck.errors import Unauthorized
from coatcheck.jobs.submit.intake import Wishes
from coatcheck.model import Model
from coatcheck.notifications.webhooks.addresses import check_url
from coatcheck_lambdas.http.request import Call, WaitHeaders
from coatcheck_lambdas.wiring.notifications import webhook_settings


class WishHeaders(Model):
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
    cache_control: str = Field(
        "", alias="Cache-Control", description="`no-cache` runs the job although an equal one has a result."
    )


class SubmitHeaders(WaitHeaders, WishHeaders):
    pass


def wishes_of(call: Call) -> Wishes:
    headers = call.headers(WishHeaders)
    if headers.webhook_url is not None:
        if call.anonymous:
            raise Unauthorized("Webhook-Url needs an API key")
        check_url(headers.webhook_url, webhook_settings().allow_loopback)
    key = headers.idempotency_key
    if key and call.anonymous:  # they share one tenant
        key = visitor_id(call.address) + key
    return Wishes(key, headers.webhook_url, fresh="no-cache" in headers.cache_control.lower())
