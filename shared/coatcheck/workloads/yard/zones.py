"""USDA hardiness zones, from 1a to 13b."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

ZONES = [f"{number}{half}" for number in range(1, 14) for half in "ab"]


def _tidy(value: Any) -> Any:
    return str(value).strip().lower() if isinstance(value, str | int) else value


def _known(zone: str) -> str:
    if zone not in ZONES:
        raise ValueError("must be a half zone from 1a to 13b, such as 7b")
    return zone


Zone = Annotated[
    str, BeforeValidator(_tidy), AfterValidator(_known), WithJsonSchema({"type": "string", "enum": [*ZONES]})
]


def rank(zone: str) -> int:
    return ZONES.index(zone)


def describe(zone: str) -> str:
    """Return the zone's range for the average coldest night of the year."""
    low = -60 + 5 * rank(zone)
    return f"{low} to {low + 5}°F"
