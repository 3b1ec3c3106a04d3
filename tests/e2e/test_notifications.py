"""Webhooks and live updates, through the real stream, queue and WebSocket API."""

import json
from contextlib import contextmanager

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from coatcheck.storage.table_keys import key
from live import ENDED, coatcheck, eventually
from receiver import Receiver


def submit(http, receiver, **request):
    reply = http.post("/workloads/probe/jobs", json=request, headers={"Webhook-Url": receiver.url})
    return reply.raise_for_status().json()["jobId"]


def test_receiver_that_fails_twice_verifies_the_third_delivery(stack):
    with Receiver(500, 503) as receiver:
        job_id = submit(stack.http, receiver, text="héllo")
        eventually(lambda: stack.job(job_id)["webhook"]["status"] == "delivered")
    posted = receiver.verified(stack.http.get("/webhook-secret").json()["secret"])
    assert [job["result"]["text"] for job in posted] == ["héllo"] * stack.job(job_id)["webhook"]["attempts"]
    assert (len(posted), len({headers["webhook-id"] for headers, _ in receiver.posts})) == (3, 1)


def test_hanging_receiver_holds_up_no_job_no_cancel_and_no_other_tenant(stack):
    theirs = stack.client(stack.deployment.keys.create("hanging"))
    with Receiver(*["hang"] * 100) as hanging, Receiver() as sound:
        body, hook = {"workload": "probe", "requests": [{}] * 12}, {"Webhook-Url": hanging.url}
        # These are more jobs than there are concurrent deliveries.
        path = theirs.post("/batches", json=body, headers=hook).headers["Location"]
        eventually(lambda: theirs.get(path).json()["counts"]["COMPLETED"] == 12 and hanging.posts)
        cancel = theirs.post(f"/jobs/{submit(theirs, hanging, seconds=5)}/cancel").json()
        job_id = submit(stack.http, sound)
        eventually(lambda: sound.job_ids == [job_id])
        given_up = sum(job["webhook"]["attempts"] for job in theirs.get("/jobs").json()["jobs"])
        # The tenant's two slots hang until they time out. Without slots, all eight deliveries would hang and delay
        # ours.
        assert (cancel["status"], len(hanging.posts) - given_up <= 2, given_up <= 4) == ("CANCELLED", True, True)
        for job in theirs.get("/jobs").json()["jobs"]:
            theirs.delete(job["statusUrl"])


def test_operator_queues_a_webhook_that_the_stream_skipped(stack):
    stack.ended(job_id := stack.submit())
    with Receiver() as receiver:
        owed = {"url": receiver.url, "status": "pending", "attempts": 0}  # the stream ignores an ended job's change
        stack.deployment.table.update(key(f"JOB#{job_id}"), "SET #webhook = :owed", owed=owed)
        assert "Queued" in coatcheck("dlq", "webhooks", "--state", stack.state).stdout
        eventually(lambda: receiver.job_ids == [job_id])


@contextmanager
def subscribed(http, job_id):
    with connect(http.post("/live-tickets").json()["url"], proxy=None) as socket:
        socket.send(json.dumps({"action": "subscribe", "jobId": job_id}))
        yield lambda: json.loads(socket.recv(30))


def test_socket_sees_each_change_in_order_and_a_late_one_sees_the_end(stack):
    busy = [stack.submit(seconds=4) for _ in range(4)]  # so that ours is still waiting
    with subscribed(stack.http, job_id := stack.submit(seconds=1.5)) as receive:
        seen = [receive()["job"]]
        while seen[-1]["status"] not in ENDED:
            seen.append(receive()["job"])
    steps = list(dict.fromkeys((job["status"], job.get("progress")) for job in seen))
    assert steps == [("PENDING", None), *(("PROCESSING", done) for done in (0, 10, 50)), ("COMPLETED", 100)]
    with subscribed(stack.http, job_id) as receive:
        assert receive()["job"] == seen[-1]
    assert {stack.ended(other)["status"] for other in busy} == {"COMPLETED"}


def test_socket_cannot_subscribe_to_another_tenants_job_or_reuse_a_ticket(stack):
    with subscribed(stack.client(stack.deployment.keys.create("curious")), stack.submit()) as receive:
        assert receive()["error"] == "NotFound"
    with connect(url := stack.http.post("/live-tickets").json()["url"], proxy=None), pytest.raises(InvalidStatus):
        connect(url, proxy=None)


def test_watch_command_prints_each_change_and_exits_as_the_job_did(stack):
    run = coatcheck("jobs", "watch", stack.submit(seconds=3), "--json", "--state", stack.state)
    assert (run.returncode, json.loads(run.stdout.splitlines()[-1])["status"]) == (0, "COMPLETED")
    run = coatcheck("jobs", "watch", stack.submit(action="refuse"), "--state", stack.state)
    assert (run.returncode, "told to refuse" in run.stderr) == (1, True)
