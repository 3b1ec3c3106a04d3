"""Splits a table's rows into the baseline and the comparison."""

from collections import defaultdict
from collections.abc import Sequence

from coatcheck.errors import ValidationError
from coatcheck.workloads.text.models import FileOptions, SetName
from coatcheck.workloads.text.reading.files import columns, names
from coatcheck.workloads.text.reading.files.refusals import choose
from coatcheck.workloads.text.reading.files.sheet import Sheet


def sets_of(sheet: Sheet, options: FileOptions) -> dict[SetName, Sequence[int]]:
    """Indexes into the table's rows. A row of any other group is in neither set."""
    asked = {"baselineValue": options.baseline_value, "comparisonValue": options.comparison_value}
    if not options.group_column:
        if any(asked.values()):
            raise choose("groupColumn", "missing", "A comparison needs a column", (c.name for c in sheet.columns))
        return {"baseline": range(len(sheet.rows))}

    cells = sheet.cells(columns.named(sheet, "groupColumn", options.group_column))
    groups: dict[str, list[int]] = defaultdict(list)
    for i, cell in enumerate(cells):
        if cell:
            groups[names.key(cell)].append(i)
    spelling = {key: cells[indexes[0]] for key, indexes in groups.items()}
    if len(groups) < 2:
        raise ValidationError.of("groupColumn", "one_group", "holds fewer than two values. Name another column.")

    chosen = {field: names.key(value) for field, value in asked.items() if value}
    for field, key in chosen.items():
        if key not in groups:
            raise choose(field, "not_found", f"No row has that {field}", spelling.values())
    rest = [key for key in groups if key not in chosen.values()]
    for field in asked:
        if field not in chosen and len(rest) > 1:
            raise choose(field, "missing", "groupColumn holds several values", map(spelling.__getitem__, rest))
    baseline, comparison = (chosen.get(field) or rest[0] for field in asked)
    if baseline == comparison:
        raise choose("comparisonValue", "same", "The two sets must differ", map(spelling.__getitem__, rest))
    return {"baseline": groups[baseline], "comparison": groups[comparison]}
