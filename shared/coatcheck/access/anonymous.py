"""Callers without a key, where a stage allows them. They share one tenant, so an id is all that guards a job."""

import hashlib
import ipaddress
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pydantic import PositiveInt

from coatcheck.access.caller import ANONYMOUS, Caller
from coatcheck.access.quotas import Quotas
from coatcheck.model import Options


class AnonymousLimits(Options):
    """Uploads and submits are counted apart, each against these."""

    per_address_per_minute: PositiveInt = 5
    per_address_per_day: PositiveInt = 20
    per_day: PositiveInt = 500

    @property
    def caller(self) -> Caller:
        return Caller(tenant=ANONYMOUS, key_id="", created_at=0, per_day=self.per_day)

    @contextmanager
    def metered(self, quotas: Quotas, activity: str, address: str, now: float) -> Iterator[None]:
        """Count one use for the address and one for everybody, and give both back if it fails."""
        everybody = self.caller.model_copy(update={"tenant": f"{ANONYMOUS}#{activity}"})
        limits = {"per_minute": self.per_address_per_minute, "per_day": self.per_address_per_day}
        visitor = everybody.model_copy(update={"tenant": f"{everybody.tenant}#{visitor_id(address)}", **limits})
        with ExitStack() as refunds:
            for counted in (visitor, everybody):
                refunds.callback(quotas.charge(counted, now), 1)
            yield
            refunds.pop_all()


def visitor_id(address: str) -> str:
    """One home has a whole IPv6 /64."""
    network = ipaddress.ip_network(f"{address}/{64 if ':' in address else 32}", strict=False)
    return hashlib.sha256(str(network).encode()).hexdigest()[:32]
