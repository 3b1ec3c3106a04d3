"""Posts ended jobs to the addresses that their tenants gave."""

from pydantic import Field

from coatcheck.model import Options


class WebhookSettings(Options):
    allow_loopback: bool = False
    """Allow loopback addresses, even over plain HTTP. It is meant for the local stack."""
    timeout_seconds: int = Field(15, ge=1, le=60)
    first_retry_seconds: int = Field(5, ge=1)
    concurrency: int = Field(8, ge=4, le=1000)
    """The most deliveries in progress at once. One tenant may use a quarter of them."""
