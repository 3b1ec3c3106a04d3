"""Claude through the anthropic SDK."""

import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import anthropic
import pydantic

from coatcheck.breaker import Breaker, BreakerOpen
from coatcheck.claude import Answer, ClaudeConfig, ClaudeError, Fault
from coatcheck.logs import without_text

log = logging.getLogger(__name__)

_MAX_TOKENS = 8000  # Thinking tokens count toward this limit.
_LEAST_SECONDS = 1


@dataclass(frozen=True)
class ClaudeClient:
    config: ClaudeConfig
    read_key: Callable[[], str]
    breaker: Breaker | None = None
    count_tokens: Callable[[int, int], None] = lambda read, written: None

    @property
    def model(self) -> str:
        return self.config.model

    def ask(self, form: type[Answer], instructions: str, content: list[Any], *, seconds: float) -> Answer:
        if seconds < _LEAST_SECONDS:
            raise ClaudeError("timeout")
        try:
            with self.breaker.guard(_is_outage) if self.breaker else nullcontext():
                return self._ask(form, instructions, content, give_up=time.monotonic() + seconds)
        except BreakerOpen:
            log.warning("Claude was not called: it is down")
            raise ClaudeError("down") from None

    def _ask(self, form: type[Answer], instructions: str, content: list[Any], give_up: float) -> Answer:
        """Ask once more if the answer does not fit the schema. Other failures are not retried, because a user waits."""
        with self._connect() as sdk:
            for _ in range(2):
                message = self._send(sdk, form, instructions, content, give_up - time.monotonic())
                self.count_tokens(message.usage.input_tokens, message.usage.output_tokens)
                if answer := _read(message, form):
                    return answer
        raise ClaudeError("invalid")

    def _connect(self) -> anthropic.Anthropic | anthropic.AnthropicBedrock:
        if self.config.bedrock:
            return anthropic.AnthropicBedrock(base_url=self.config.url, max_retries=0)
        try:
            key = self.read_key().strip()
        except Exception as error:
            log.error("Claude's key could not be read", extra=without_text(error))
            raise ClaudeError("setup") from None
        # Always pass a URL, or the SDK would read one from the environment.
        url = self.config.url or "https://api.anthropic.com"
        return anthropic.Anthropic(api_key=key, base_url=url, max_retries=0)

    def _send(
        self,
        sdk: anthropic.Anthropic | anthropic.AnthropicBedrock,
        form: type[Answer],
        instructions: str,
        content: list[Any],
        seconds: float,
    ) -> anthropic.types.Message:
        schema = anthropic.transform_schema(form)
        try:
            # `messages.parse` is not used, because it reports a refusal as a validation error.
            return sdk.messages.create(
                model=self.model,
                max_tokens=_MAX_TOKENS,
                system=instructions,
                messages=[{"role": "user", "content": content}],
                output_config={"effort": "low", "format": {"type": "json_schema", "schema": schema}},
                timeout=max(seconds, _LEAST_SECONDS),
            )
        except anthropic.AnthropicError as error:
            details = {
                "status": getattr(error, "status_code", None),
                "claude_request": getattr(error, "request_id", None),
            }
            log.error("The call to Claude failed", extra=without_text(error) | details)
            raise ClaudeError(_fault(error)) from None


def _read(message: anthropic.types.Message, form: type[Answer]) -> Answer | None:
    usage = {"input_tokens": message.usage.input_tokens, "output_tokens": message.usage.output_tokens}
    log.info("Claude answered", extra={"stop_reason": message.stop_reason, **usage})
    if message.stop_reason == "refusal":
        raise ClaudeError("refused")
    if message.stop_reason != "end_turn":
        return None
    try:
        return form.model_validate_json("".join(block.text for block in message.content if block.type == "text"))
    except pydantic.ValidationError as invalid:
        log.warning("Claude's answer did not fit", extra={"problems": [error["type"] for error in invalid.errors()]})
        return None


def _is_outage(error: Exception) -> bool:
    return isinstance(error, ClaudeError) and error.fault in ("timeout", "busy", "down")


def _fault(error: anthropic.AnthropicError) -> Fault:
    match error:
        case anthropic.APITimeoutError():
            return "timeout"
        case anthropic.APIStatusError(status_code=429 | 529):
            return "busy"
        case anthropic.APIStatusError(status_code=status) if status < 500:
            return "setup"  # The key, the model's name or the account's credit is at fault.
    return "down"
