"""Each tenant's signing secret. It is made at its first use."""

import base64
import os
from contextlib import suppress
from dataclasses import dataclass

from coatcheck.jobs.job import DAY
from coatcheck.storage import table_keys
from coatcheck.storage.table import ConditionFailed, Item, Table, Write


@dataclass(frozen=True)
class Secrets:
    table: Table

    def current(self, tenant: str) -> str:
        return str(self._item(tenant)["secret"])

    def signing(self, tenant: str, now: float) -> list[str]:
        """Return the secrets to sign with. The old one stays for a day after a rotation, so receivers can switch."""
        item = self._item(tenant)
        return [item["secret"], *([item["old"]] if item.get("oldUntil", 0) > now else [])]

    def rotate(self, tenant: str, now: float) -> str:
        new = _new_secret()
        # If the SDK sends this update twice, the condition keeps the second from overwriting the old secret.
        with suppress(ConditionFailed):
            change = "SET #old = #secret, #secret = :new, #oldUntil = :until"
            self.table.update(
                table_keys.webhook_secret(tenant),
                change,
                "#secret = :seen",
                new=new,
                until=now + DAY,
                seen=self.current(tenant),
            )
        return self.current(tenant)

    def _item(self, tenant: str) -> Item:
        while not (item := self.table.get(table_keys.webhook_secret(tenant))):
            with suppress(ConditionFailed):
                self.table.put(
                    Write(table_keys.webhook_secret(tenant) | {"secret": _new_secret()}, "attribute_not_exists(#PK)")
                )
        return item


def _new_secret() -> str:
    return f"whsec_{base64.b64encode(os.urandom(32)).decode()}"
