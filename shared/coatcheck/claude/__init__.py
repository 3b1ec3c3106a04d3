"""The interface for asking Claude for a structured answer. Only `client.py` imports the SDK."""

from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

from coatcheck.model import Model, Options

REQUIREMENTS = Path(__file__).with_name("requirements.txt")

Answer = TypeVar("Answer", bound=Model)
Fault = Literal["timeout", "busy", "down", "invalid", "refused", "setup"]


class ClaudeError(Exception):
    """A call to Claude failed. The details are in the log, and `fault` lets a workload choose its own message."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Claude(Protocol):
    @property
    def model(self) -> str: ...

    def ask(self, form: type[Answer], instructions: str, content: list[Any], *, seconds: float) -> Answer:
        """Ask Claude about the content blocks and parse its answer as `form`. Raise ClaudeError after `seconds`."""


class ClaudeConfig(Options):
    """How a stage reaches Claude: with a key from Secrets Manager, through Bedrock, or not at all."""

    secret_name: str | None = None
    bedrock: bool = False
    model: str = "claude-sonnet-5-6"
    url: str | None = None
