"""Real processes fail, and the real destination, queue and error handler end their jobs."""

import json
import uuid

import pytest

from live import coatcheck, eventually

SECRET = "words that belong to a user"


@pytest.fixture(scope="module")
def failing(stack):
    """Start the failing jobs together, because each takes three attempts."""
    return {action: stack.submit(action=action, text=SECRET) for action in ("crash", "hang", "raise")}


@pytest.mark.parametrize(
    ("action", "cause"), [("crash", "WorkerCrashed"), ("hang", "Timeout"), ("raise", "WorkerError")]
)
def test_worker_that_fails_every_attempt_ends_its_job_as_failed(stack, failing, action, cause):
    job = stack.ended(failing[action])
    assert (job["status"], job["error"]["type"], job["attempts"]) == ("FAILED", cause, 3)
    assert job["jobId"] in stack.log
    assert SECRET not in stack.log + json.dumps(job)
    assert stack.key not in stack.log


def test_operator_lists_and_redrives_dead_letters(stack):
    sqs, queue = stack.deployment.client("sqs"), stack.deployment.outputs["DeadLetterQueueUrl"]
    job_id = str(uuid.uuid4())
    record = {"requestPayload": {"jobId": job_id, "dispatch": 1}, "responsePayload": {"errorType": "Sandbox.Timedout"}}
    sqs.send_message(QueueUrl=queue, MessageBody=json.dumps(record))
    assert f"job {job_id}  Timeout" in coatcheck("dlq", "list", "--state", stack.state).stdout
    assert "Sent 1 " in coatcheck("dlq", "redrive", "--state", stack.state).stdout
    eventually(lambda: job_id in stack.log)
    assert "empty" in coatcheck("dlq", "list", "--state", stack.state).stdout
