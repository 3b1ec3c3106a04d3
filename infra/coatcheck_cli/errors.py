"""Rewrites the API's errors for the command line, with option names in place of field names."""

from collections.abc import Mapping

from coatcheck.errors import ApiError
from coatcheck_cli.terminal import plain

_MAX_CHOICES = 10
_WHY_TO_CHOOSE = {"ambiguous": "is needed, because several could be meant", "missing": "is needed"}


def as_sentence(error: Exception, options: Mapping[str, str] | None = None) -> str:
    """`options` gives the option that sets each field, by the field's name in the API."""
    message = str(error)
    details = error.body.details if isinstance(error, ApiError) else None
    if details and (option := ({"body": "The request"} | dict(options or {})).get(details.field)):
        if choices := details.candidates:
            listed = ", ".join(f'"{choice}"' for choice in choices[:_MAX_CHOICES])
            more = " and more" if choices[_MAX_CHOICES:] else ""
            message = (
                f"{option} {_WHY_TO_CHOOSE.get(details.issue, 'does not fit the file')}. Choose from {listed}{more}"
            )
        elif message.startswith(f"{details.field} "):  # `ValidationError.of` puts the field first.
            message = option + message.removeprefix(details.field)
    return plain(message if message.endswith((".", "?", "!")) else f"{message}.")
