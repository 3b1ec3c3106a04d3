"""What may differ between stages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, field_validator, model_validator

from coatcheck.access.anonymous import AnonymousLimits
from coatcheck.access.keys import TENANT
from coatcheck.access.quotas import Limits
from coatcheck.claude import Connection
from coatcheck.jobs.policy import Policy
from coatcheck.model import Options
from coatcheck.notifications.webhooks import WebhookSettings
from coatcheck.workloads import BUILT_IN
from coatcheck.workloads.audio.models import Bounds
from coatcheck_infra.problem import Problem

LOCAL = "local"
_Origin = Annotated[str, Field(pattern=r"^(\*|https?://[^/,\s]+)$")]


class ClaudeSettings(Connection):
    workloads: tuple[str, ...] = ("yard",)
    """The names of those that may send their input to Claude."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.secret_name and self.bedrock:
            raise ValueError("give secretName or bedrock, not both")
        if self.bedrock and "anthropic." not in self.model:
            raise ValueError("with bedrock, model must be the id of a Bedrock model or inference profile")
        return self

    def serves(self, workload: str) -> bool:
        return bool(self.secret_name or self.bedrock) and workload in self.workloads


class AudioSettings(Options):
    provider_url: str | None = Field(None, pattern=r"^(https://|http://127\.0\.0\.1:)")
    secret_name: str | None = None
    """Of a secret that holds `{"username", "password"}`."""
    tenant: str = Field("calls", pattern=f"^{TENANT.pattern}$")
    """Owns the jobs of queued calls."""
    bucket: str | None = None
    """Where recordings arrive. None is the stage's own."""
    prefix: str = "recordings/"
    downloader_secret_name: str | None = None
    """Of the secret that signs the orders for a downloader of your own, which then replaces the built-in one."""
    download_concurrency: int = Field(10, ge=2, le=1000)
    bounds: Bounds = Bounds()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.provider_url) != bool(self.secret_name):
            raise ValueError("give both providerUrl and secretName")
        return self


class Settings(Options):
    stage: str = Field("dev", pattern=r"^[a-z][a-z0-9-]{0,19}$")
    workloads: tuple[str, ...] = Field(BUILT_IN, min_length=1)
    """The packages that declare them, or the names of built-in ones."""
    allowed_origins: tuple[_Origin, ...] = Field(("*",), min_length=1)
    requests_per_second: PositiveInt = 100
    """For all callers of the REST API, and again of the WebSocket API, with bursts of twice as many."""
    kms_key_arn: str | None = Field(None, pattern=r"^arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key/.+$")
    alert_email: str | None = Field(None, pattern=r"^[^@\s]+@[^@\s]+$")
    monthly_budget: PositiveFloat | None = None
    expiries_per_hour: PositiveInt = 10_000
    """Above this, a workload's expiries are unusual."""
    architecture: Literal["x86_64", "arm64"] = "x86_64"
    worker_concurrency: PositiveInt | None = None
    """Reserved for each worker. Off by default: a new account has too little to reserve any."""
    asset_folders: dict[str, Path] = Field(default_factory=dict)
    """By workload, a folder to take its files from, such as another text model."""
    claude: ClaudeSettings = ClaudeSettings()
    audio: AudioSettings = AudioSettings()
    anonymous: AnonymousLimits | None = None
    """Opens the yard routes to callers without a key."""
    webhooks: WebhookSettings = WebhookSettings()
    quotas: Limits = Limits()
    policy: Policy = Policy()

    @field_validator("workloads")
    @classmethod
    def _as_packages(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        built_in = {package.rpartition(".")[2]: package for package in BUILT_IN}
        return tuple(built_in.get(name, name) for name in names)

    @field_validator("allowed_origins")
    @classmethod
    def _all_or_some(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        if "*" in origins and len(origins) > 1:
            raise ValueError('give "*" alone, or only origins')
        return origins

    def connects(self, workload: str) -> bool:
        """Whether the outside service that it calls is set up."""
        return bool(self.audio.provider_url) if workload == "audio" else self.claude.serves(workload)

    @property
    def is_local(self) -> bool:
        return self.stage == LOCAL


def read_settings(written: Mapping[str, object]) -> Settings:
    try:
        return Settings.model_validate(written)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        complaint = error["msg"].removeprefix("Value error, ")
        raise Problem(f"The setting {'.'.join(map(str, error['loc']))} is wrong: {complaint}.") from None


def stack_name(stage: str) -> str:
    return f"Coatcheck-{stage}"


LOCAL_SETTINGS = Settings(
    stage=LOCAL,
    worker_concurrency=2,  # the emulator starts a process for every concurrent call
    policy=Policy(redispatch_seconds=30, grace_seconds=10),  # its retries come in seconds, not minutes
    webhooks=WebhookSettings(allow_loopback=True, first_retry_seconds=1),
    audio=AudioSettings(
        tenant="local",
        bounds=Bounds(
            gather_seconds=2,
            poll_seconds=(2, 3, 5),
            export_seconds=600,
            overdue_seconds=300,
            download_seconds=300,
            pause_seconds=2,
        ),
    ),
)


def local_settings(overrides: Mapping[str, Any]) -> Settings:
    return read_settings(_merged(LOCAL_SETTINGS.to_dict(), overrides) | {"stage": LOCAL})


def _merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    return dict(base) | {
        name: _merged(base[name], value) if isinstance(value, dict) and isinstance(base.get(name), dict) else value
        for name, value in overrides.items()
    }
