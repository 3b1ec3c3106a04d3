"""Reads a list of plants: the built-in catalogue, or a nursery's as a spreadsheet may have saved it."""

import csv
import re

from coatcheck.decoding import open_text
from coatcheck.errors import ValidationError
from coatcheck.validation import parse
from coatcheck.workloads.yard.plants import CATALOGUE, Plant

MAX_PLANTS = 5000

_COLUMNS = {name.replace("_", ""): field.alias or name for name, field in Plant.model_fields.items()}


def read_list(content: bytes) -> dict[str, Plant]:
    """By id. One wrong row refuses the whole list."""
    return _plants_in(open_text(content).readlines())


def built_in() -> dict[str, Plant]:
    return _plants_in(CATALOGUE.read_text("utf-8").splitlines())


def _plants_in(lines: list[str]) -> dict[str, Plant]:
    skipped = next((index for index, line in enumerate(lines) if "scientificname" in _bare(line)), None)
    if skipped is None:
        raise ValidationError("The file has no header with a scientificName column. Save it as CSV.")
    rows = csv.reader(lines[skipped:], delimiter=max(",;\t", key=lines[skipped].count))
    plants: dict[str, Plant] = {}
    try:
        header = [_COLUMNS.get(_bare(name), "") for name in next(rows)]
        for row in rows:
            if cells := {name: cell.strip() for name, cell in zip(header, row, strict=False) if name and cell.strip()}:
                plant = parse(Plant, cells)
                if plants.setdefault(plant.plant_id, plant) is not plant:
                    raise ValidationError(f"{plant.scientific_name} is listed twice")
                if len(plants) > MAX_PLANTS:
                    raise ValidationError(f"a list holds at most {MAX_PLANTS:,} plants")
    except (ValidationError, csv.Error) as error:
        raise ValidationError(f"Line {skipped + rows.line_num}: {error}.") from None
    return plants


def _bare(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())
