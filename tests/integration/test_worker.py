import traceback
from contextlib import suppress
from dataclasses import replace
from unittest import mock

import httpx
import pytest

from coatcheck.jobs.run.worker import AttemptFailed
from harness import refused, throttled
from probe import runner

FINISH = "before-call.dynamodb.TransactWriteItems"


def test_job_shows_its_progress_and_then_its_result(service, clock):
    job_id, seen = service.submit(text="hello"), []
    service.meanwhile(FINISH, lambda: seen.append(service.job(job_id)))
    service.meanwhile("after-call.dynamodb.PutItem", lambda: clock.shift(2.5))
    service.deliver()
    assert [(job["status"], job["stage"], job["progress"]) for job in seen] == [("PROCESSING", "working", 10)]
    job = service.job(job_id)
    assert (job["status"], job["progress"], job["duration"], job["result"]["text"]) == ("COMPLETED", 100, 2.5, "hello")
    assert not job.keys() & {"error", "failedAt", "estimatedCompletion", "stage"}


def test_event_arriving_twice_at_once_runs_once(service):
    job_id, delivery = service.submit(), service.queue.pop()
    # Both have read the PENDING job; the other one claims first.
    service.meanwhile(
        "before-call.dynamodb.PutItem", lambda: service.kill_after_claim(replace(delivery, request_id="twin"))
    )
    with mock.patch.object(runner, "run") as run:
        service.deliver(delivery)
    assert not run.called
    assert service.job(job_id)["attempts"] == 1


def test_event_arriving_again_after_the_end_changes_nothing(service):
    job_id = service.submit()
    delivery = service.deliver()
    before = service.job(job_id)
    service.deliver(delivery)
    assert service.job(job_id) == before


def test_retry_takes_over_at_once_from_a_worker_killed_after_its_claim(service):
    job_id, delivery = service.submit(), service.queue.pop()
    assert service.kill_after_claim(delivery)
    assert service.job(job_id)["status"] == "PROCESSING"
    service.deliver(delivery)
    assert (service.job(job_id)["status"], service.job(job_id)["attempts"]) == ("COMPLETED", 2)


@pytest.mark.parametrize("repeat", [1, 100_000], ids=["in the table", "in the bucket"])
def test_old_attempt_finishing_late_does_not_replace_the_result(service, clock, repeat):
    job_id, results = service.submit(text="x", repeat=repeat), []

    def take_over():
        clock.shift(200)
        service.sweep()
        service.deliver()
        results.append(service.job(job_id))

    service.meanwhile(FINISH if repeat == 1 else "before-call.s3.PutObject", take_over)
    service.deliver()
    assert results[0]["attempts"] == 2
    assert service.job(job_id) == results[0]


def test_old_attempt_cannot_end_a_job_that_a_newer_one_is_running(service):
    job_id, delivery = service.submit(), service.queue.pop()
    service.meanwhile(FINISH, lambda: service.kill_after_claim(delivery))
    service.deliver(delivery)
    assert (service.job(job_id)["status"], service.job(job_id)["attempts"]) == ("PROCESSING", 2)


def test_permanent_error_ends_the_job_at_once(service):
    job = service.job(service.run(action="refuse"))
    assert (job["status"], job["attempts"]) == ("FAILED", 1)
    assert job["error"] == {"type": "Refused", "message": "The probe was told to refuse.", "retriable": False}


def test_transient_error_is_raised_without_its_text_and_does_not_show_as_failed(service, log):
    secret = "my diagnosis is private"
    job_id = service.submit(action="raise", text=secret)
    with pytest.raises(AttemptFailed) as raised:
        service.deliver()
    assert service.job(job_id)["status"] == "PROCESSING"
    assert secret not in log.getvalue() + "".join(traceback.format_exception(raised.value))
    assert all(word in log.getvalue() for word in ("RuntimeError", "runner.py", job_id))


def test_cancel_stops_the_work_at_its_next_report(service):
    job_id, steps = service.submit(), []

    def run(request, job):
        service.call("POST", f"/jobs/{job_id}/cancel")
        with suppress(Exception):
            job.report("next")
        steps.append("went on")

    with mock.patch.object(runner, "run", run):
        service.deliver()
    assert (steps, service.job(job_id)["status"]) == ([], "CANCELLED")


def test_cancel_just_before_completion_wins(service):
    job_id = service.submit()
    service.meanwhile(FINISH, lambda: service.call("POST", f"/jobs/{job_id}/cancel"))
    service.deliver()
    assert service.job(job_id)["status"] == "CANCELLED"
    assert "result" not in service.job(job_id)


def test_completion_just_before_cancel_wins(service):
    job_id = service.submit()
    service.meanwhile("before-call.dynamodb.PutItem", service.deliver)
    assert service.call("POST", f"/jobs/{job_id}/cancel").status_code == 409
    assert service.job(job_id)["status"] == "COMPLETED"


@pytest.mark.parametrize("moment", [FINISH, "before-call.s3.PutObject", "after-call.dynamodb.PutItem"])
def test_worker_of_a_deleted_job_leaves_nothing_stored(service, moment):
    job_id = service.submit(text="x", repeat=100_000 if "s3" in moment else 1)
    service.meanwhile(moment, lambda: service.call("DELETE", f"/jobs/{job_id}"))
    service.deliver()
    assert (service.items("JOB#"), service.objects()) == ([], [])


def test_brief_throttling_is_retried_within_the_attempt(service):
    job_id = service.submit()
    service.hook("before-send.dynamodb.TransactWriteItems", throttled, times=1)
    service.deliver()
    assert (service.job(job_id)["status"], service.job(job_id)["attempts"]) == ("COMPLETED", 1)


def test_longer_throttling_is_retried_by_lambda(service):
    job_id, delivery = service.submit(), service.queue.pop()
    service.hook("before-send.dynamodb.TransactWriteItems", throttled, times=3)
    with pytest.raises(AttemptFailed):
        service.deliver(delivery)
    service.deliver(delivery)
    assert (service.job(job_id)["status"], service.job(job_id)["attempts"]) == ("COMPLETED", 2)


def test_progress_that_cannot_be_saved_does_not_cost_the_attempt(service):
    job_id = service.submit()
    service.meanwhile("after-call.dynamodb.PutItem", lambda: service.hook("before-send.dynamodb.PutItem", refused))
    service.deliver()
    assert service.job(job_id)["status"] == "COMPLETED"


def test_result_over_400_kb_comes_in_the_reply(service):
    assert service.job(service.run(text="é", repeat=250_000))["result"]["text"] == "é" * 250_000


def test_result_and_export_over_6_mb_come_by_link(service):
    job_id = service.run(text="αβ", repeat=2_000_000)
    job = service.job(job_id)
    assert "result" not in job
    assert httpx.get(job["resultUrl"], trust_env=False).json()["text"] == "αβ" * 2_000_000
    export = service.call("GET", f"/jobs/{job_id}/export.csv")
    assert export.status_code == 303
    assert httpx.get(export.headers["Location"], trust_env=False).text.startswith("text\r\nαβ")


def test_floats_come_back_exactly(service):
    numbers = [0.1, 1 / 3, 1e-300, 1.7976931348623157e308, -2.0]
    assert service.job(service.run(numbers=numbers))["result"]["numbers"] == numbers
