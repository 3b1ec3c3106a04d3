"""Reference data that a workload reads from the table, such as a plant catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from coatcheck.model import Model
from coatcheck.storage import table_keys
from coatcheck.storage.table import Item, Table
from coatcheck.workload import Source


@dataclass(frozen=True)
class Reference:
    table: Table
    workload: str

    def read(self, source: Source) -> list[Item]:
        return list(self._rows(source).values())

    def replace(self, source: Source, rows: Mapping[str, Model]) -> int:
        """Write only what differs, and return how many rows that was."""
        old, new = self._rows(source), {name: row.to_dict() for name, row in rows.items()}
        partition = table_keys.reference_rows(self.workload, source)
        changed = [table_keys.key(partition, name) | {"row": row} for name, row in new.items() if old.get(name) != row]
        gone = [table_keys.key(partition, name) for name in old.keys() - new.keys()]
        self.table.write_many(put=changed, delete=gone)
        return len(changed) + len(gone)

    def _rows(self, source: Source) -> dict[str, Any]:
        items = self.table.query(
            "#PK = :rows", {"rows": table_keys.reference_rows(self.workload, source)}, page_size=1000
        )
        return {item["SK"]: item["row"] for item in items}
