import json
import os

import pytest
from standardwebhooks import WebhookVerificationError

from coatcheck_lambdas import wiring
from harness import refused
from receiver import Receiver


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def secret(service, **options):
    return service.call("GET", "/webhook-secret", **options).json()["secret"]


def ended(service, receiver, **request):
    job_id = service.run(headers={"Webhook-Url": receiver.url}, **request)
    service.stream_change(job_id)
    return job_id


def work_off(service, clock):
    while service.webhooks:
        clock.shift(service.webhooks[0]["DelaySeconds"])
        assert service.deliver_webhook() == []


@pytest.mark.parametrize(("action", "status"), [("echo", "COMPLETED"), ("refuse", "FAILED")])
def test_ended_job_is_posted_as_a_poll_would_show_it(service, receiver, clock, log, action, status):
    job_id = ended(service, receiver, action=action, text="ü")
    etag = service.call("GET", f"/jobs/{job_id}").headers["ETag"]
    work_off(service, clock)
    job = service.call("GET", f"/jobs/{job_id}", headers={"If-None-Match": etag}).json()
    assert job.pop("webhook") == {"url": receiver.url, "status": "delivered", "attempts": 1}
    assert (receiver.verified(secret(service)), job["status"]) == ([job], status)
    assert not any(text in log.getvalue() for text in ("in-the-url", secret(service)))


def test_cancelled_job_is_posted_and_its_retry_keeps_the_webhook(service, receiver, clock):
    job_id = service.submit(headers={"Webhook-Url": receiver.url})
    service.call("POST", f"/jobs/{job_id}/cancel")
    service.stream_change(job_id)
    work_off(service, clock)
    assert [job["status"] for job in receiver.verified(secret(service))] == ["CANCELLED"]
    assert service.call("POST", f"/jobs/{job_id}/retry").json()["webhook"]["url"] == receiver.url


def test_failing_receiver_is_tried_less_and_less_often_for_a_day_under_one_id(service, receiver, clock):
    receiver.answers = [500] * 100
    job_id = ended(service, receiver)
    service.deliver_webhook()
    state = service.job(job_id)["webhook"]
    assert (state["status"], state["error"], "nextAttemptAt" in state) == ("pending", "The receiver answered 500", True)
    work_off(service, clock)
    times = [int(headers["webhook-timestamp"]) for headers, _ in receiver.posts]
    assert 86_400 <= times[-1] - times[0] <= 86_402
    assert 10 <= len(times) == service.job(job_id)["webhook"]["attempts"] <= 15
    assert {headers["webhook-id"] for headers, _ in receiver.posts} == {f"msg_{job_id}"}
    assert service.job(job_id)["webhook"]["status"] == "failed"


@pytest.mark.parametrize(("answer", "status", "posts"), [(410, "failed", 1), (307, "delivered", 2)])
def test_410_stops_it_and_a_redirect_is_a_failure(service, receiver, clock, answer, status, posts):
    receiver.answers = [answer]
    job_id = ended(service, receiver)
    work_off(service, clock)
    assert service.job(job_id)["webhook"]["status"] == status
    assert [headers["path"] for headers, _ in receiver.posts] == ["/hook?token=in-the-url"] * posts


def test_doubled_message_posts_once_and_a_deleted_job_not_at_all(service, receiver, clock):
    kept, deleted = ended(service, receiver), ended(service, receiver)
    service.stream_change(kept)
    service.call("DELETE", f"/jobs/{deleted}")
    work_off(service, clock)
    assert receiver.job_ids == [kept]


def test_delivery_that_cannot_be_queued_or_recorded_is_handled_again(service, receiver, clock):
    job_id = service.run(headers={"Webhook-Url": receiver.url})
    service.webhooks_are_refused = True
    assert service.stream_change(job_id)["batchItemFailures"]
    service.webhooks_are_refused = False
    service.stream_change(job_id)
    service.hook("before-send.dynamodb.PutItem", lambda request, **_: refused() if b"JOB#" in request.body else None)
    assert (service.deliver_webhook(), receiver.job_ids) == ([{"itemIdentifier": "1"}], [job_id])


def test_tenant_with_its_slots_taken_waits_without_using_an_attempt(service, receiver, clock):
    job_id = ended(service, receiver)
    slots = [{"PK": "LANE#acme", "SK": number, "ttl": int(wiring.store().now() + 30)} for number in "01"]
    wiring.table().write_many(put=slots)
    service.deliver_webhook()
    assert (receiver.posts, len(service.webhooks)) == ([], 1)
    work_off(service, clock)
    assert service.job(job_id)["webhook"]["attempts"] == 1


def test_old_secret_signs_too_for_a_day_after_a_rotation(service, receiver, clock):
    old, others = secret(service), secret(service, key=wiring.keys().create("other"))
    new = service.call("POST", "/webhook-secret/rotate").json()["secret"]
    assert len({old, new, others, secret(service)}) == 3
    ended(service, receiver)
    work_off(service, clock)
    assert receiver.verified(old) == receiver.verified(new)
    receiver.posts.clear()
    clock.shift(86_401)
    ended(service, receiver)
    work_off(service, clock)
    assert len(receiver.verified(new)) == 1
    with pytest.raises(WebhookVerificationError):
        receiver.verified(old)


def test_loopback_is_refused_unless_the_stage_allows_it(service, receiver, monkeypatch):
    monkeypatch.setitem(os.environ, "WEBHOOKS", "{}")
    reply = service.post({"Webhook-Url": receiver.url})
    assert (reply.status_code, reply.json()["details"]["field"], service.items("JOB#")) == (400, "Webhook-Url", [])


def test_same_key_with_another_webhook_is_another_request(service, receiver):
    service.submit({"Idempotency-Key": "k", "Webhook-Url": receiver.url})
    assert service.post({"Idempotency-Key": "k", "Webhook-Url": f"{receiver.url}2"}).status_code == 422


def test_archive_leaves_the_url_out(service, receiver):
    service.expire(ended(service, receiver))
    [name] = service.objects("archive/")
    assert "webhook" not in json.loads(wiring.bucket().get(name))
