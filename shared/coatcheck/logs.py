"""Logs exceptions without their messages, which may quote a user's text."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


def without_text(error: BaseException) -> dict[str, object]:
    """Describe the error without its message, as fields for a log record's `extra`."""
    frames = traceback.extract_tb(error.__traceback__)
    fields: dict[str, object] = {
        "error_type": type(error).__name__,
        "error_trace": [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames],
    }
    for link in filter(None, (error.__context__, error)):  # A library may have wrapped the SDK's error.
        if code := aws_error_code(link):
            fields |= {"aws_error": code, "aws_operation": getattr(link, "operation_name", None)}
    if isinstance(error, ImportError):
        fields["missing_module"] = error.name
    return fields


def aws_error_code(error: BaseException) -> str | None:
    response = getattr(error, "response", None)
    return response.get("Error", {}).get("Code") if isinstance(response, dict) else None


@contextmanager
def best_effort(otherwise: str) -> Iterator[None]:
    """Log a warning instead of raising, for a step whose failure must not change the outcome."""
    try:
        yield
    except Exception as error:
        log.warning(otherwise, extra=without_text(error))
