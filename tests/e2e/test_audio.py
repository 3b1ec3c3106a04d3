"""Calls on the real state machine, schedules and queues. `end` also checks that no token or schedule is left."""

import hashlib
import json
import time

import pytest

from calls import audio_stack, new_call
from coatcheck.storage.table_keys import key
from live import coatcheck, eventually


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return tmp_path_factory.mktemp("audio")


@pytest.fixture(scope="module")
def running(state):
    bounds = {
        "gather_seconds": 1,
        "poll_seconds": (1,),
        "pause_seconds": 1,
        "step_seconds": 12,
        "download_seconds": 14,
        "overdue_seconds": 4,
    }
    with audio_stack(state, **bounds) as calls:
        yield calls


@pytest.fixture
def calls(running):
    running.provider.intercept, running.provider.export_seconds = lambda method, path: None, 0.5
    return running


def is_poll(method, path):
    return method == "GET" and path.split("/")[-2] == "exports"


def withhold_audio(method, path):
    return (429, {}) if path.endswith(".wav") else None


def arrive(calls, call):
    name = f"recordings/{call['dialogGroupId']}~simulated~0~dialog-0.wav"
    calls.s3.put_object(Bucket=calls.outputs["BucketName"], Key=name, Body=b"RIFF by itself")


def ending(job):
    return job["status"], job["result"]["outcome"] if "result" in job else job.get("error", {}).get("type")


def test_message_ends_as_wavs_with_the_providers_checksums(calls):
    call = new_call(call_id="a1b2c3d4-" * 4 + "." + "9f8e7d6c" * 4 + ".1798178400000.xyz"[:17])
    assert len(call["dialogGroupId"]) == 86
    calls.provider.dialogs[call["dialogGroupId"]] = 30  # several dialogs, on two pages
    calls.send(call)
    calls.send(call)
    job = calls.end(eventually(calls.jobs)[0]["jobId"])
    assert (ending(job), len(calls.jobs())) == (("COMPLETED", "recovered"), 1)
    files = calls.exports(call)[0]["files"]
    for recording in job["result"]["recordings"]:
        audio = calls.s3.get_object(Bucket=calls.outputs["BucketName"], Key=recording["key"])["Body"].read()
        assert audio == files[recording["key"].removeprefix("recordings/")]
        assert (recording["sha256"], recording["bytes"]) == (hashlib.sha256(audio).hexdigest(), len(audio))
    assert len(job["result"]["recordings"]) == len(job["result"]["metadata"]["dialogs"]) == 30
    assert "+1555" not in json.dumps(job) + calls.run(job["jobId"])["output"]
    assert calls.transitions(job["jobId"]) == 9
    assert calls.post(call) == job["jobId"], "reported again after its run closed"


def test_demo_recovers_a_call(calls, state):
    assert "the SHA-256 matches" in coatcheck("demo", "audio", "--state", state).stdout


def test_audio_that_is_already_there_needs_no_export(calls):
    arrive(calls, call := new_call())
    job = calls.end(calls.post(call))
    assert (ending(job), calls.exports(call), calls.transitions(job["jobId"])) == (
        ("COMPLETED", "already_present"),
        [],
        5,
    )


def test_calls_of_a_group_share_one_export_and_so_does_a_late_one(calls):
    # Throttle the poller until every call has joined the chain.
    calls.provider.intercept = lambda method, path: (429, {})
    first, *others = [new_call("shared", hours_ago=hours) for hours in (4, 3, 2)]
    job_ids = [calls.post(call) for call in (first, *others)]
    for job_id in job_ids:
        calls.reach(job_id, "exporting")
    time.sleep(1)
    calls.provider.intercept = lambda method, path: None
    assert {ending(calls.end(job_id)) for job_id in job_ids} == {("COMPLETED", "recovered")}
    assert calls.end(calls.post(new_call("shared", hours_ago=3)))["status"] == "COMPLETED"
    assert len(calls.exports(first)) == 1


def test_call_waits_while_another_export_of_its_group_runs(calls):
    call, other = new_call(), {"id": "x", "name": "theirs", "from": "2026-01-01T00:00Z", "to": "2026-01-01T01:00Z"}
    refusals = [(409, other)] * 2
    calls.provider.intercept = lambda method, path: refusals.pop() if path.endswith("/exports") and refusals else None
    assert (calls.end(calls.post(call))["status"], refusals) == ("COMPLETED", [])


def test_call_without_a_recording_fails_and_its_message_does_not_run_again(calls):
    message = {"messageId": "same", "body": json.dumps(new_call(call_id="missing-1"))}
    [trigger] = [
        f["FunctionName"] for f in calls.functions.list_functions()["Functions"] if "Trigger" in f["FunctionName"]
    ]
    counts = []
    for _ in range(2):
        calls.functions.invoke(FunctionName=trigger, Payload=json.dumps({"Records": [message]}))
        counts.append(len(calls.jobs()))
        job = calls.end(calls.jobs()[0]["jobId"])
    assert (ending(job), job["error"]["retriable"], counts[0]) == (("FAILED", "RecordingNotFound"), False, counts[1])
    assert calls.run(job["jobId"])["status"] == "FAILED"


@pytest.mark.parametrize(
    ("status", "cause", "polls"),
    [("FAILED", "ExportFailed", 1), ("EXPIRED", "ExportExpired", 1), ("PONDERING", "ExportTimedOut", 6)],
)
def test_export_that_goes_wrong_fails_its_calls_which_can_be_retried(calls, status, cause, polls):
    asked = []
    calls.provider.intercept = lambda *request: (
        (asked.append(1) or (200, {"status": status})) if is_poll(*request) else None
    )
    job = calls.end(calls.post(new_call()))
    assert (ending(job), len(asked)) == (("FAILED", cause), polls)
    if status == "FAILED":
        calls.provider.intercept = lambda method, path: None
        assert calls.end(calls.http.post(f"{job['statusUrl']}/retry").json()["jobId"])["status"] == "COMPLETED"


def test_duplicate_schedule_starts_no_second_export_or_chain(calls):
    calls.provider.export_seconds = 2
    job_id = calls.post(call := new_call())
    chain = eventually(lambda: calls.table.get(key(f"AUDIO#{call['group']}", "CHAIN")))
    for _ in range(3):
        calls.invoke("AudioPollerName", {name: chain[name] for name in ("group", "chainId", "number")})
    assert (calls.end(job_id)["status"], len(calls.exports(call))) == ("COMPLETED", 1)


def test_poller_crashing_just_after_creating_the_export_creates_no_second(calls):
    # Two crashes use up Lambda's retry, so the poll reaches the failure queue.
    call, crashes, answer = new_call(), [1, 1], calls.provider.answer

    def answer_and_garble(method, address, *rest):
        reply = answer(method, address, *rest)
        return (201, b"garbled") if address.endswith("/exports") and crashes and crashes.pop() else reply

    calls.provider.answer = answer_and_garble
    try:
        assert (calls.end(calls.post(call))["status"], len(calls.exports(call)), crashes) == ("COMPLETED", 1, [])
    finally:
        del calls.provider.answer


def test_poller_that_always_crashes_fails_its_calls(calls):
    calls.provider.intercept = lambda method, path: (201, b"garbled") if path.endswith("/exports") else None
    assert ending(calls.end(calls.post(new_call()))) == ("FAILED", "PollerCrashed")


def downloading(calls):
    """A call that waits for its download, and the callback that would be right for it."""
    calls.provider.intercept = withhold_audio
    calls.reach(job_id := calls.post(call := new_call()), "downloading")
    wait = calls.table.get(key(f"AUDIO#{call['group']}", f"DOWNLOAD#{job_id}"))
    return job_id, {"group": call["group"], "jobId": job_id, "ticket": wait["ticket"]}


def test_withheld_callback_times_out_and_a_late_one_changes_nothing(calls):
    job_id, callback = downloading(calls)
    job = calls.end(job_id)
    assert ending(job) == ("FAILED", "DownloadTimedOut")
    assert (calls.handle_callback(callback), calls.job(job_id)) == (404, job)


def test_forged_and_repeated_callbacks_change_nothing(calls):
    job_id, callback = downloading(calls)
    assert calls.handle_callback(callback | {"ticket": "forged", "outcome": "failed"}) == 404
    calls.provider.intercept = lambda method, path: None
    assert ending(job := calls.end(job_id)) == ("COMPLETED", "recovered")
    assert (calls.handle_callback(callback), calls.job(job_id)) == (404, job)


def test_callback_that_claims_an_absent_file_fails_the_job(calls):
    job_id, callback = downloading(calls)
    assert calls.handle_callback(callback) == 204
    assert ending(calls.end(job_id)) == ("FAILED", "RecordingMissing")


def test_metadata_failure_fails_the_job_and_its_retry_does_not_count_recovered_files_as_delivered(calls):
    calls.provider.intercept = lambda method, path: (200, b"garbled") if path.endswith(".json") else None
    job = calls.end(calls.post(call := new_call()))
    assert ending(job) == ("FAILED", "WorkerError")
    calls.provider.intercept = lambda method, path: None
    assert calls.end(calls.post(call))["result"]["metadata"]["dialogs"]


def test_audio_arriving_by_itself_midway_completes_the_call(calls):
    calls.provider.export_seconds = 2
    calls.reach(job_id := calls.post(call := new_call(call_id="missing-2")), "exporting")
    arrive(calls, call)
    assert ending(calls.end(job_id)) == ("COMPLETED", "already_present")


@pytest.mark.parametrize("stage", ["exporting", "downloading"])
def test_cancel_during_a_wait_stops_the_run(calls, stage):
    calls.provider.intercept = withhold_audio if stage == "downloading" else lambda method, path: (429, {})
    calls.reach(job_id := calls.post(new_call()), stage)
    assert calls.http.post(f"/jobs/{job_id}/cancel").status_code == 200
    assert (calls.end(job_id)["status"], calls.run(job_id)["status"]) == ("CANCELLED", "ABORTED")


def test_delete_stops_the_run(calls):
    calls.provider.intercept = lambda method, path: (429, {})
    calls.reach(job_id := calls.post(new_call()), "exporting")
    calls.http.delete(f"/jobs/{job_id}")
    calls.settle(job_id)
    assert calls.run(job_id)["status"] == "ABORTED"


def test_run_aborted_from_outside_ends_its_job_through_the_failure_queue(calls):
    calls.provider.intercept = lambda method, path: (429, {})
    calls.reach(job_id := calls.post(new_call()), "exporting")
    calls.machines.stop_execution(executionArn=calls.arn(job_id))
    assert ending(calls.end(job_id)) == ("FAILED", "Aborted")


def test_outage_opens_the_breaker_costs_no_poll_and_ends_by_itself(calls):
    calls.provider.intercept = lambda *request: (503, {}) if is_poll(*request) else None
    job_id = calls.post(new_call())
    eventually(lambda: (calls.table.get(key("BREAKER#provider")) or {}).get("failures", 0) >= 7)
    assert calls.job(job_id)["status"] == "PROCESSING"
    calls.provider.intercept = lambda method, path: None
    assert (calls.end(job_id)["status"], calls.table.get(key("BREAKER#provider"))) == ("COMPLETED", None)


def test_operator_is_told_once_of_an_overdue_call(calls):
    queue = calls.sqs.create_queue(QueueName="operator")["QueueUrl"]
    arn = calls.sqs.get_queue_attributes(QueueUrl=queue, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    anyone = {"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sqs:SendMessage", "Resource": arn}]}
    calls.sqs.set_queue_attributes(QueueUrl=queue, Attributes={"Policy": json.dumps(anyone)})
    calls.sns.subscribe(TopicArn=calls.outputs["AlertTopicArn"], Protocol="sqs", Endpoint=arn)
    calls.provider.intercept = lambda method, path: (429, {})
    job_id = calls.post(new_call())
    [notice] = eventually(lambda: calls.sqs.receive_message(QueueUrl=queue).get("Messages"))
    assert job_id in notice["Body"]
    calls.provider.intercept = lambda method, path: None
    assert (calls.end(job_id)["status"], calls.sqs.receive_message(QueueUrl=queue).get("Messages", [])) == (
        "COMPLETED",
        [],
    )


def test_log_names_the_call_and_its_export_and_never_a_ticket_or_a_token(calls, state):
    job_id, callback = downloading(calls)
    token = calls.table.get(key(f"AUDIO#{callback['group']}", f"DOWNLOAD#{job_id}"))["token"]
    calls.provider.intercept = lambda method, path: None
    metadata, log = calls.end(job_id)["result"]["metadata"], (state / "stack.log").read_text()
    filled = next(json.loads(line) for line in log.splitlines() if job_id in line and "Order filled" in line)
    assert (filled["dialog_group_id"], filled["export_id"]) == (metadata["dialogGroupId"], metadata["exportId"])
    assert not any(secret in log for secret in (token, callback["ticket"], "+1555"))
