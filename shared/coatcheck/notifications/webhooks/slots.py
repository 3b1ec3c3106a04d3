"""Limits each tenant's concurrent webhook posts, so that one slow receiver cannot block other tenants."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from coatcheck.logs import best_effort
from coatcheck.notifications.webhooks import WebhookSettings
from coatcheck.storage import table_keys
from coatcheck.storage.table import ConditionFailed, Item, Table, Write

_TRIES = 3


@dataclass(frozen=True)
class Slots:
    table: Table
    settings: WebhookSettings

    @contextmanager
    def hold(self, tenant: str, now: float) -> Iterator[bool]:
        """Hold one of the tenant's slots during the block. Yield False if none is free."""
        slot = self._take(tenant, now)
        try:
            yield slot is not None
        finally:
            if slot:
                with best_effort("A webhook slot was left to expire"):
                    self.table.delete(slot)

    def _take(self, tenant: str, now: float) -> Item | None:
        count, expiry = self.settings.concurrency // 4, {"ttl": int(now + 2 * self.settings.timeout_seconds)}
        for number in random.sample(range(count), min(count, _TRIES)):
            slot = table_keys.webhook_slot(tenant, number)
            with suppress(ConditionFailed):
                self.table.put(Write(slot | expiry, "attribute_not_exists(#PK) OR #ttl < :now", {"now": now}))
                return slot
        return None
