"""The sheet of charts. Each has its own copy of its figures, so that sorting another sheet does not change it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from xlsxwriter import Workbook

from coatcheck.workloads.text.reports.outline import COLOURS, SENTIMENTS, Entry, Outline
from coatcheck.workloads.text.reports.workbook.sheets import BOLD, COUNT, SHARE, SOFT, Sheet, Style
from coatcheck.workloads.text.reports.workbook.tables import signed_style

_BARS = 15
_LINES = (("#27508f", "circle"), ("#b5391f", "square"), ("#35a08a", "triangle"), ("#b07c00", "diamond"))
_ROWS = 25
_COLUMNS = 14
_SIZE = {"width": 880, "height": 480}


class Series(NamedTuple):
    name: str
    values: Sequence[float]
    look: dict[str, Any]


class Chart(NamedTuple):
    title: str
    """Our own words only: XlsxWriter reads a title that looks like a cell's address as a formula."""
    kind: dict[str, str]
    categories: Sequence[str]
    series: Sequence[Series]
    style: Style


def add_charts(book: Workbook, outline: Outline) -> tuple[str, str]:
    sheet = Sheet(book, "Charts")
    sheet.cells.hide_gridlines(2)
    charts = list(_charts(outline))
    left = _COLUMNS + 1
    for place, chart in enumerate(charts):
        sheet.cells.insert_chart(place * _ROWS, 0, _drawn(sheet, chart, left), {"description": chart.title})
        left += len(chart.series) + 2
    sheet.cells.print_area(0, 0, len(charts) * _ROWS - 1, _COLUMNS - 1)
    sheet.cells.set_h_pagebreaks(list(range(2 * _ROWS, len(charts) * _ROWS, 2 * _ROWS)))
    return sheet.name, "The main findings as charts, with their figures to the right."


def _charts(outline: Outline) -> Iterator[Chart]:
    largest = outline.clusters[:_BARS]
    tones = [
        Series(name.capitalize(), [getattr(c.sentiment_counts, name) for c in largest], _filled(name))
        for name in SENTIMENTS
    ]
    stacked = {"type": "bar", "subtype": "stacked"}
    yield Chart("The largest topics: comments by tone", stacked, [c.title for c in largest], tones, COUNT)

    if impacts := [entry for entry in outline.impacts() if entry.significant][:_BARS]:
        impacts.sort(key=lambda entry: entry.figures.effect)
        colours = [_filled({"good": "positive", "bad": "negative"}.get(entry.tone, "accent")) for entry in impacts]
        effects = Series(
            "Effect", [e.figures.effect for e in impacts], {"points": colours, "data_labels": {"value": True}}
        )
        is_reversed = outline.score and outline.score.higher_is_better is False
        title = "Score gap of those who raise a topic" + (" (lower is better)" if is_reversed else "")
        titles = [f"{e.cluster.title} ({e.caveat})" if e.caveat else e.cluster.title for e in impacts]
        yield Chart(title, {"type": "bar"}, titles, [effects], signed_style(1 if outline.is_nps else 2))

    if trends := outline.trends()[: len(_LINES)]:
        periods = outline.charted_periods()
        lines = [
            Series(_named(entry), [entry.figures.shares[period.value] for period in periods], _line(*look))
            for entry, look in zip(trends, _LINES, strict=False)
        ]
        yield Chart(
            "Share of the comments over time", {"type": "line"}, list(map(outline.period_name, periods)), lines, SHARE
        )

    if outline.sets and (changes := outline.changes()[:_BARS]):
        sets = [
            Series(outline.sets.baseline, [entry.figures.baseline_share for entry in changes], _filled("neutral")),
            Series(outline.sets.comparison, [entry.figures.comparison_share for entry in changes], _filled("accent")),
        ]
        titles = [entry.cluster.title + (" *" if entry.figures.significant else "") for entry in changes]
        yield Chart("Share in each set (* marks a clear change)", {"type": "bar"}, titles, sets, SHARE)


def _drawn(sheet: Sheet, chart: Chart, left: int) -> Any:
    """Write the chart's figures from the column `left` on, and draw them."""
    sheet.cells.set_column(left, left, 36)
    sheet.cells.set_column(left + 1, left + len(chart.series), 14)
    sheet.write(0, left, chart.title, BOLD)
    for row, category in enumerate(chart.categories, 2):
        sheet.write(row, left, category)
    drawing, last = sheet.book.add_chart(chart.kind), len(chart.categories) + 1
    for column, series in enumerate(chart.series, left + 1):
        sheet.write(1, column, series.name, SOFT)
        for row, value in enumerate(series.values, 2):
            sheet.write(row, column, value, chart.style)
        cells = {
            "name": [sheet.name, 1, column],
            "categories": [sheet.name, 2, left, last, left],
            "values": [sheet.name, 2, column, last, column],
        }
        drawing.add_series(cells | series.look)

    grid: dict[str, Any] = {"major_gridlines": {"visible": True, "line": {"color": "#e2e0da"}}, "line": {"none": True}}
    grid["num_format"] = "0%" if chart.style == SHARE else "General"
    if chart.kind["type"] == "bar":
        drawing.set_y_axis({"reverse": True, "label_position": "low", "interval_unit": 1, "major_tick_mark": "none"})
        drawing.set_x_axis(grid)
    else:
        drawing.set_y_axis(grid | {"min": 0})
    drawing.set_title({"name": chart.title, "name_font": {"size": 13}})
    drawing.set_legend({"none": True} if chart.series[0].look.get("points") else {"position": "bottom"})
    drawing.set_size(_SIZE)
    return drawing


def _named(entry: Entry[Any]) -> str:
    return f"{entry.cluster.title} ({'. '.join(filter(None, (entry.verdict, entry.caveat)))})"


def _filled(name: str) -> dict[str, Any]:
    return {"fill": {"color": COLOURS[name]}, "gap": 50}


def _line(colour: str, marker: str) -> dict[str, Any]:
    paint = {"color": colour}
    return {"line": paint | {"width": 1.75}, "marker": {"type": marker, "size": 5, "fill": paint, "border": paint}}
