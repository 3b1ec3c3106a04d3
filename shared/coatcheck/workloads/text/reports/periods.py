"""A trend's periods as a reader knows them: their names, and their places in time."""

from datetime import date

from coatcheck.workloads.text.models.breakdowns import Period


def period_name(value: str, period: Period) -> str:
    """Such as "Mar 2025" for 2025-03."""
    year, _, part = value.partition("-")
    if period == "day":
        return f"{date.fromisoformat(value):%d %b %Y}".lstrip("0")
    if period == "month":
        return f"{date.fromisoformat(f'{value}-01'):%b %Y}"
    return f"{part} {year}".strip()


def period_number(value: str, period: Period) -> int:
    """It rises by one from each period to the next, so that a chart can leave room for those without answers."""
    year, _, part = value.partition("-")
    match period:
        case "day":
            return date.fromisoformat(value).toordinal()
        case "week":
            return date.fromisoformat(value).toordinal() // 7
        case "month":
            return 12 * int(year) + int(part)
        case "quarter":
            return 4 * int(year) + int(part[1:])
        case "year":
            return int(year)
