"""The real SDK against a loopback server."""

import pytest

from coatcheck.claude import ClaudeConfig, ClaudeError
from coatcheck.claude.client import ClaudeClient
from coatcheck.model import Model
from fake_claude import HANG, error, message


class Form(Model):
    favourite_number: int


GOOD = message({"favouriteNumber": 7})


def ask(server, seconds=10, **connection):
    client = ClaudeClient(ClaudeConfig(url=server.url, **connection), lambda: "the-key\n")
    return client.ask(Form, "Pick one.", [{"type": "text", "text": "Please."}], seconds=seconds)


def test_asks_for_structured_output_with_the_key_and_the_model(fake_claude):
    fake_claude.replies.append(GOOD)
    assert ask(fake_claude, model="chosen").favourite_number == 7
    [request] = fake_claude.requests
    assert (request["path"], request["headers"]["Authorization"], request["body"]["model"]) == (
        "/v1/messages",
        "Bearer the-key",
        "chosen",
    )
    assert request["body"]["output_config"]["format"]["schema"]["required"] == ["favouriteNumber"]


def test_bedrock_signs_with_the_role_and_needs_no_key(fake_claude):
    fake_claude.replies.append(GOOD)
    assert ask(fake_claude, bedrock=True, model="us.anthropic.chosen").favourite_number == 7
    [request] = fake_claude.requests
    assert request["path"] == "/model/us.anthropic.chosen/invoke"
    assert request["headers"]["Authorization"].startswith("AWS4-HMAC-SHA256")


@pytest.mark.parametrize(
    "bad", [message("not json"), message('{"favouriteNumber": 1}', "max_tokens"), message({"favouriteNumber": "many"})]
)
def test_unusable_answer_is_asked_for_once_more(fake_claude, bad):
    fake_claude.replies += [bad, GOOD, bad, bad, GOOD]
    assert ask(fake_claude).favourite_number == 7
    with pytest.raises(ClaudeError, match="invalid"):
        ask(fake_claude)
    assert len(fake_claude.requests) == 4


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (error(429), "busy"),
        (error(529), "busy"),
        (error(500), "down"),
        (error(401), "setup"),
        (message("", "refusal"), "refused"),
        (HANG, "timeout"),
    ],
)
def test_other_faults_are_named_and_not_retried(fake_claude, reply, fault):
    fake_claude.replies += [reply, GOOD]
    with pytest.raises(ClaudeError, match=fault):
        ask(fake_claude, seconds=3 if reply is HANG else 30)
    assert len(fake_claude.requests) == 1
