"""Builds HTTP replies."""

import json
from dataclasses import dataclass, field

from coatcheck.errors import ApiError


@dataclass(frozen=True)
class Reply:
    status: int
    content_type: str | None
    body: str | bytes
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
