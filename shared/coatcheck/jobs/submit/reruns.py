"""The request of a rerun: an earlier job's request, with some of its fields replaced."""

import json
from typing import Any

from pydantic import ConfigDict

from coatcheck.errors import ValidationError
from coatcheck.model import Model
from coatcheck.validation import parse
from coatcheck.workload import Workload

_MAX_NAME_SHOWN = 100


class Changes(Model):
    """Fields of the workload's request. Each replaces the earlier job's, and null removes it."""

    model_config = ConfigDict(extra="allow")


def replacements(workload: Workload, changes: Changes) -> dict[str, Any]:
    """The new values, by attribute. An unknown field is refused, because the rerun would only repeat the job."""
    given = workload.amend(dict(changes.model_extra or {}))
    if unknown := workload.request.unknown(given):
        raise ValidationError.of(unknown[0][:_MAX_NAME_SHOWN], "unknown", f"is no field of a {workload.name} request")
    attributes = {field.alias: name for name, field in workload.request.model_fields.items()}
    return {attributes.get(name, name): value for name, value in given.items()}


def changed(request: Model, replaced: dict[str, Any]) -> Model:
    """Validated as JSON, just as a submit is."""
    kept = request.model_dump(mode="json", exclude_none=True, exclude=set(replaced))
    fields = type(request).model_fields
    new = {fields[name].alias or name: value for name, value in replaced.items() if value is not None}
    return parse(type(request), json.dumps(kept | new, ensure_ascii=False).encode())
