"""Asking Claude for a structured answer. Only `client` imports the SDK, which only some workers have."""

from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

from coatcheck.model import Model, Options

REQUIREMENTS = Path(__file__).with_name("requirements.txt")

Answer = TypeVar("Answer", bound=Model)
Fault = Literal["timeout", "busy", "down", "invalid", "refused", "setup"]


class ClaudeError(Exception):
    """The detail has been logged; a workload words its own message from `fault`."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Claude(Protocol):
    @property
    def model(self) -> str: ...

    def ask(self, form: type[Answer], instructions: str, content: list[Any], *, seconds: float) -> Answer:
        """Have Claude fill in the form from the content blocks within that time, or raise ClaudeError."""


class ClaudeConfig(Options):
    """How a stage reaches Claude: with a key from Secrets Manager, through Bedrock, or not at all."""

    secret_name: str | None = None
    bedrock: bool = False
    model: str = "claude-sonnet-5-6"
    url: str | None = None
