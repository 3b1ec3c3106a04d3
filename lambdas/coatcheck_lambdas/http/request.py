"""One HTTP request, as the gateway passes it on."""

import base64
from dataclasses import dataclass
from typing import Any, get_origin

from aws_lambda_powertools.utilities.typing import LambdaContext

from coatcheck.bodies import MAX_BODY_BYTES
from coatcheck.errors import PayloadTooLarge
from coatcheck.validation import M, parse

_SECONDS_TO_REPLY = 1.8


@dataclass(frozen=True)
class Request:
    event: dict[str, Any]
    context: LambdaContext

    @property
    def address(self) -> str:
        """The caller's IP address as the gateway saw it. X-Forwarded-For could be forged."""
        return str(self.event["requestContext"]["identity"]["sourceIp"])

    @property
    def spare_seconds(self) -> float:
        """How long a route may wait and still answer before the function times out."""
        return self.context.get_remaining_time_in_millis() / 1000 - _SECONDS_TO_REPLY

    def header(self, name: str) -> str | None:
        sent: dict[str, str] = self.event.get("headers") or {}
        return next((value for given, value in sent.items() if given.lower() == name.lower()), None)

    def headers(self, model: type[M]) -> M:
        names = (field.alias or name for name, field in model.model_fields.items())
        return parse(model, {name: value for name in names if (value := self.header(name)) is not None})

    @property
    def query_names(self) -> list[str]:
        return sorted(self.event.get("queryStringParameters") or ())

    def query(self, model: type[M]) -> M:
        """A parameter that the model declares as a list may be repeated. Of any other, the last value counts."""
        given = self.event.get("queryStringParameters") or {}
        repeated = self.event.get("multiValueQueryStringParameters") or {}
        lists = {
            spelling: repeated.get(spelling) or [given[spelling]]
            for name, field in model.model_fields.items()
            for spelling in (name, field.alias or name)
            if spelling in given and get_origin(field.annotation) is list
        }
        return parse(model, given | lists)

    def body(self) -> bytes:
        text = self.event.get("body") or ""
        body = base64.b64decode(text) if self.event.get("isBase64Encoded") else text.encode(errors="replace")
        if len(body) > MAX_BODY_BYTES:
            message = f"body has {len(body):,} bytes; the limit is 4 MiB. Send it as application/gzip to fit more"
            raise PayloadTooLarge.of_body(message)
        return body
