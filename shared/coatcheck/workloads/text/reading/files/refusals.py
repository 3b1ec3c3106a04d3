"""The errors that a file can get. Each names the cause and the fix."""

from collections.abc import Iterable
from itertools import islice

from coatcheck.errors import Details, PayloadTooLarge, ValidationError

MAX_CANDIDATES = 50


def unreadable(issue: str, message: str) -> ValidationError:
    return ValidationError(message, Details(field="body", issue=issue))


def too_large(limit: str, fix: str) -> PayloadTooLarge:
    return PayloadTooLarge.of_body(f"The file holds more than {limit}. {fix}")


def choose(field: str, issue: str, cause: str, candidates: Iterable[str]) -> ValidationError:
    found = [candidate[:500] for candidate in islice(candidates, MAX_CANDIDATES)]
    listed = ", ".join(f'"{candidate}"' for candidate in found[:10]) + (" and more" if found[10:] else "")
    message = f"{cause}. Set {field} to one of {listed}."
    return ValidationError(message, Details(field=field, issue=issue, candidates=found))
