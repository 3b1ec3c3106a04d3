import sys
from dataclasses import replace
from unittest import mock

import pytest

from coatcheck.jobs.run.worker import AttemptFailed
from harness import failure_record, refused


@pytest.fixture
def crashed(service):
    """A job whose worker died, and the delivery that it died on."""
    job_id, delivery = service.submit(), service.queue.pop()
    service.kill_after_claim(delivery)
    return job_id, delivery


@pytest.mark.parametrize(
    ("error_type", "message", "expected", "retriable", "alerts"),
    [
        ("Runtime.ExitError", "Runtime exited with error: signal: killed", "WorkerCrashed", True, 1),
        ("Sandbox.Timedout", "RequestId: 1 Error: Task timed out after 6.00 seconds", "Timeout", True, 1),
        (None, "2026-01-01T00:00:00Z 1 Task timed out after 6.01 seconds", "Timeout", True, 1),
        ("Runtime.OutOfMemory", "signal: killed", "OutOfMemory", False, 1),
        ("Runtime.ImportModuleError", "No module named numpy", "WorkerBroken", False, 1),
        ("AttemptFailed", AttemptFailed.MESSAGE, "WorkerError", True, 0),
    ],
)
def test_failure_ends_the_job_with_its_cause(service, crashed, error_type, message, expected, retriable, alerts):
    job_id, delivery = crashed
    assert service.report_failures(failure_record(delivery, error_type, message)) == []
    job = service.job(job_id)
    assert (job["status"], job["error"]["type"], job["error"]["retriable"]) == ("FAILED", expected, retriable)
    assert message not in job["error"]["message"]
    assert [job_id in alert["Message"] for alert in service.alerts] == [True] * alerts


def test_worker_with_a_missing_dependency_is_reported_as_broken(service):
    job_id, delivery = service.submit(), service.queue.pop()
    with mock.patch.dict(sys.modules, {"probe.runner": None}), pytest.raises(AttemptFailed) as raised:
        service.deliver(delivery)
    service.report_failures(failure_record(delivery, type(raised.value).__name__, str(raised.value)))
    error = service.job(job_id)["error"]
    assert (error["type"], error["retriable"], len(service.alerts)) == ("WorkerBroken", False, 1)


def test_job_that_timed_out_again_and_again_is_not_retriable(service, crashed):
    job_id, delivery = crashed
    service.kill_after_claim(delivery)
    service.report_failures(failure_record(delivery, "Sandbox.Timedout"))
    assert service.job(job_id)["error"]["retriable"] is False


@pytest.mark.parametrize(
    "rest",
    [{}, {"responsePayload": None}, {"responsePayload": "text"}, {"requestContext": None, "responsePayload": []}],
)
def test_record_without_a_usable_response_payload_still_ends_the_job(service, crashed, rest):
    job_id, delivery = crashed
    assert service.report_failures({"requestPayload": delivery.event} | rest) == []
    assert service.job(job_id)["status"] == "FAILED"


def test_event_that_aged_out_fails_the_pending_job_as_retriable(service):
    job_id = service.submit()
    record = failure_record(service.queue.pop(), condition="EventAgeExceeded")
    del record["responsePayload"]
    service.report_failures(record)
    error = service.job(job_id)["error"]
    assert (error["type"], error["retriable"], service.alerts) == ("Overloaded", True, [])


def test_failure_record_after_completion_changes_nothing(service):
    job_id = service.submit()
    delivery = service.deliver()
    before = service.job(job_id)
    assert service.report_failures(failure_record(delivery)) == []
    assert service.job(job_id) == before


@pytest.mark.parametrize("claimed_again", [False, True])
def test_failure_record_of_an_older_dispatch_is_ignored(service, crashed, clock, claimed_again):
    job_id, delivery = crashed
    clock.shift(200)
    service.sweep()
    if claimed_again:
        service.kill_after_claim(service.queue[0])
    service.report_failures({"requestPayload": delivery.event})
    service.deliver()
    assert service.job(job_id)["status"] == "COMPLETED"


def test_failure_of_a_duplicate_event_does_not_fail_the_running_attempt(service, crashed):
    job_id, delivery = crashed
    service.report_failures(failure_record(replace(delivery, request_id="twin")))
    assert service.job(job_id)["status"] == "PROCESSING"


def test_failure_record_of_a_deleted_job_creates_nothing(service, crashed):
    job_id, delivery = crashed
    service.call("DELETE", f"/jobs/{job_id}")
    assert (service.report_failures(failure_record(delivery)), service.items("JOB#")) == ([], [])


def test_one_bad_record_fails_alone(service, crashed):
    job_id, delivery = crashed
    assert service.report_failures("not json", failure_record(delivery)) == [0]
    assert service.job(job_id)["status"] == "FAILED"


def test_batch_of_only_bad_records_reports_each_and_logs_none_of_their_text(service, log):
    assert service.report_failures("private words", {"requestPayload": "private words"}, []) == [0, 1, 2]
    assert "private words" not in log.getvalue()


def test_alert_that_could_not_be_sent_is_sent_on_redelivery(service, crashed):
    job_id, delivery = crashed

    def down(**_):
        raise OSError

    service.hook("before-parameter-build.sns.Publish", down, times=1)
    assert service.report_failures(failure_record(delivery)) == [0]
    assert service.job(job_id)["status"] == "FAILED"
    assert (service.report_failures(failure_record(delivery)), len(service.alerts)) == ([], 1)


def test_record_is_kept_while_the_table_is_down(service, crashed):
    service.hook("before-send.dynamodb.PutItem", refused, times=1)
    assert service.report_failures(failure_record(crashed[1])) == [0]
