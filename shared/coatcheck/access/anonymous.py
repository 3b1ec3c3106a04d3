"""Callers without a key, where a stage allows them. They share one tenant, so anyone with a job's id can read it."""

import hashlib
import ipaddress
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pydantic import PositiveInt

from coatcheck.access.caller import ANONYMOUS, Caller
from coatcheck.access.quotas import Quotas
from coatcheck.model import Options


class AnonymousLimits(Options):
    """Each limit applies to uploads and to submits separately."""

    per_address_per_minute: PositiveInt = 5
    per_address_per_day: PositiveInt = 20
    per_day: PositiveInt = 500

    @property
    def caller(self) -> Caller:
        return Caller(tenant=ANONYMOUS, key_id="", created_at=0, per_day=self.per_day)

    @contextmanager
    def metered(self, quotas: Quotas, activity: str, address: str, now: float) -> Iterator[None]:
        """Count one use against the address's limits and the shared daily limit. Refund both if the block raises."""
        everybody = self.caller.model_copy(update={"tenant": f"{ANONYMOUS}#{activity}"})
        limits = {"per_minute": self.per_address_per_minute, "per_day": self.per_address_per_day}
        visitor = everybody.model_copy(update={"tenant": f"{everybody.tenant}#{visitor_id(address)}", **limits})
        with ExitStack() as refunds:
            for counted in (visitor, everybody):
                refunds.callback(quotas.charge(counted, now), 1)
            yield
            refunds.pop_all()


def visitor_id(address: str) -> str:
    """Hash the address. An IPv6 /64 counts as one visitor, because one household gets a whole /64."""
    network = ipaddress.ip_network(f"{address}/{64 if ':' in address else 32}", strict=False)
    return hashlib.sha256(str(network).encode()).hexdigest()[:32]
