"""Single-use tickets that open a WebSocket.

A browser cannot send a header with a WebSocket, and an API key in the URL would be logged.
"""

import hashlib
import secrets
from dataclasses import dataclass

from coatcheck.errors import Unauthorized
from coatcheck.storage import table_keys
from coatcheck.storage.table import ConditionFailed, Item, Table, Write

TICKET_SECONDS = 60


@dataclass(frozen=True)
class Tickets:
    table: Table

    def issue(self, tenant: str, now: float) -> str:
        ticket = secrets.token_urlsafe(24)
        self.table.put(Write(_key(ticket) | {"tenant": tenant, "ttl": int(now + TICKET_SECONDS)}))
        return ticket

    def redeem(self, ticket: str, now: float) -> str:
        """Use the ticket up and return its tenant."""
        item = self.table.get(_key(ticket)) or {}
        try:
            self.table.delete(_key(ticket), "#ttl > :now", now=now)
        except ConditionFailed:
            raise Unauthorized("This ticket is unknown, used or too old") from None
        return str(item["tenant"])


def _key(ticket: str) -> Item:
    return table_keys.ticket(hashlib.sha256(ticket.encode(errors="replace")).hexdigest())
