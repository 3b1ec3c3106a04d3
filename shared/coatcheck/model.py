"""The base of every document that crosses the API or rests in the table."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class Model(BaseModel):
    """Frozen; snake_case in Python and camelCase in JSON. Unknown fields are ignored."""

    model_config = ConfigDict(
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        hide_input_in_errors=True,  # errors get logged, and users' text must not be
        allow_inf_nan=False,  # JSON has no way to store them
        defer_build=True,  # a cold start pays only for the models that it uses
    )

    @classmethod
    def unknown(cls, names: Iterable[str]) -> list[str]:
        """Those of the names that are none of its fields, in either spelling."""
        known = {spelling for name, field in cls.model_fields.items() for spelling in (name, field.alias)}
        return [name for name in names if name not in known]

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def to_json(self) -> bytes:
        return self.model_dump_json(exclude_none=True).encode()


class Options(Model):
    """Settings that a person writes, where an unknown field is a typing mistake."""

    model_config = ConfigDict(extra="forbid")
