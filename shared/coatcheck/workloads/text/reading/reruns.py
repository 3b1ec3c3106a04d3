"""Reads the body of a rerun, where an option may have its name in a request or its name for a file."""

from typing import Any

from pydantic.alias_generators import to_camel

from coatcheck.errors import ValidationError
from coatcheck.workloads.text.models import FileOptions, TextRequest

_IN_A_REQUEST = {"segmentColumn": "segments", "scoreColumn": "score", "dateColumn": "date"}
_ABOUT_THE_FILE = ("source", "readingNotes", "fileColumns")


def amend(changes: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for given, value in changes.items():
        is_known = not (TextRequest.unknown([given]) and FileOptions.unknown([given]))
        name = _IN_A_REQUEST.get(to_camel(given), to_camel(given)) if is_known else given
        if is_known and TextRequest.unknown([name]):
            complaint = "cannot change in a rerun, because the job kept the answers and not the file. Send it again"
            raise ValidationError.of(given, "needs_file", complaint)
        if name in fields:
            raise ValidationError.of(given, "repeated", f"sets {name} a second time")
        fields[name] = [value] if name == "segments" and isinstance(value, str) else value
    outdated = ["ignoredOptions", *(_ABOUT_THE_FILE if "baseline" in fields else ())]
    return dict.fromkeys(outdated) | fields
