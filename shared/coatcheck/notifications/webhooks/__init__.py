"""Posts ended jobs to the addresses that their tenants gave."""

from pydantic import Field

from coatcheck.model import Options


class WebhookSettings(Options):
    allow_loopback: bool = False
    """Also over plain HTTP. For a stack on the receiver's own machine."""
    timeout_seconds: int = Field(15, ge=1, le=60)
    first_retry_seconds: int = Field(5, ge=1)
    concurrency: int = Field(8, ge=4, le=1000)
    """Deliveries at one time. A tenant may have a quarter of them."""
