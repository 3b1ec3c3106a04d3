import gzip
import json
from itertools import islice

import httpx
import pytest

from coatcheck import Client, client, errors
from coatcheck.client import ClientError, JobCancelled, JobFailed, Unreachable, WaitTimeout, connection

LINK = "https://bucket.test/file?signature=1"


class Server:
    """Gives its replies in turn, and repeats the last. It also fakes the clock, so that no test sleeps."""

    def __init__(self):
        self.replies, self.requests, self.times, self.now = [], [], [], 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def answering(self, *replies):
        self.replies = list(replies)
        return Client("https://api.test/prod/", "secret", transport=httpx.MockTransport(self._answer))

    def _answer(self, request):
        self.requests.append(request)
        self.times.append(self.now)
        reply = self.replies.pop(0) if self.replies[1:] else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        return reply

    def header(self, name):
        return [request.headers.get(name) for request in self.requests]


@pytest.fixture
def server(monkeypatch):
    server = Server()
    monkeypatch.setattr(client, "time", server)
    monkeypatch.setattr(connection, "time", server)
    return server


def job(status="PENDING", headers=None, **fields):
    times = {"createdAt": "2026-01-01T00:00:00Z", "expiresAt": "2026-01-02T00:00:00Z"}
    body = {"jobId": "j1", "workload": "text", "status": status, "statusUrl": "/jobs/j1", "attempts": 0}
    return httpx.Response(200, json=body | times | fields, headers=headers)


def refusal(status, retry_after=None):
    body = {"error": "Any", "message": "No", "details": {"field": "baseline", "issue": "empty"}}
    return httpx.Response(status, json=body, headers={"Retry-After": retry_after} if retry_after else {})


def test_submit_is_repeated_under_one_key_and_the_next_has_its_own(server):
    api = server.answering(httpx.ReadTimeout("slow"), refusal(500), httpx.Response(502), job())
    api.submit("text", {})
    api.submit("text", {})
    *repeats, other = server.header("Idempotency-Key")
    assert (len(repeats), len(set(repeats)), other in repeats) == (4, 1, False)
    assert server.requests[0].url == "https://api.test/prod/workloads/text/jobs"


def test_large_request_is_packed_once(server):
    api, request = server.answering(job()), {"text": "a" * 5_000_000}
    api.submit("text", request)
    api.submit("text", server.requests[0].content)
    assert server.header("Content-Type") == ["application/gzip"] * 2
    assert json.loads(gzip.decompress(server.requests[1].content)) == request


def test_file_goes_as_it_is_with_its_options(server, tmp_path):
    (file := tmp_path / "a.csv").write_bytes(b"\xff\xfea\0")
    server.answering(job()).submit("text", file, options={"textColumn": "a b"})
    assert (server.requests[0].content, server.requests[0].url.params["textColumn"]) == (b"\xff\xfea\0", "a b")


@pytest.mark.parametrize("kind", errors.ApiError.__subclasses__())
def test_refusal_is_raised_as_its_own_class(server, kind):
    with pytest.raises(kind) as raised:
        server.answering(refusal(kind.status)).get("j1")
    assert raised.value.body.details.field == "baseline"
    assert len(server.requests) == (5 if kind.status in (429, 500) else 1)


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_obeyed(server, status):
    server.answering(refusal(status, "45"), job()).get("j1")
    assert server.times == [0, 45]


@pytest.mark.parametrize("value", ["40000", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_retry_after_of_hours_is_left_to_the_caller(server, value):
    with pytest.raises(errors.RateLimited) as raised:
        server.answering(refusal(429, value)).get("j1")
    assert (server.now, raised.value.retry_after >= 40_000) == (0, True)


def test_refused_connection_is_retried_only_if_the_server_has_answered_before(server):
    api = server.answering(httpx.ConnectError("refused"), job(), httpx.ConnectError("refused"), job())
    with pytest.raises(Unreachable):
        api.get("j1")
    assert api.get("j1") == api.get("j1")


@pytest.mark.parametrize("status", [200, 302, 403, 404])
def test_reply_that_is_not_the_apis_raises_unreachable(server, status):
    api = server.answering(httpx.Response(status, text="<html>"))
    for method in (api.get, api.delete):
        with pytest.raises(Unreachable, match="not as the Coatcheck API"):
            method("j1")


def test_pauses_grow_from_2_to_30_seconds_with_jitter():
    pauses = list(islice(connection.pauses(), 30))
    assert 2 <= min(pauses) <= pauses[0] < 3 < 22 < pauses[-1] <= max(pauses) <= 30
    assert len(set(pauses)) == 30


def test_wait_asks_at_once_then_less_often_and_reports_progress(server):
    seen, api = [], server.answering(*(job(progress=n) for n in range(12)), job("COMPLETED", result={"a": 1}))
    assert api.wait("j1", on_progress=lambda job: seen.append(job.progress)).result == {"a": 1}
    assert seen == [*range(12), None]
    assert (server.times[0], server.header("Prefer")[0], server.header("Prefer")[-1]) == (0, "wait=2", "wait=8")
    assert server.times[-1] - server.times[-2] > 22


def test_wait_slows_down_when_the_server_asks(server):
    server.answering(job(headers={"Retry-After": "25"}), job(), job("COMPLETED")).wait("j1")
    assert server.times[2] - server.times[0] > 25


@pytest.mark.parametrize(("status", "kind"), [("FAILED", JobFailed), ("CANCELLED", JobCancelled)])
def test_job_without_a_result_is_raised(server, status, kind):
    with pytest.raises(kind) as raised:
        server.answering(job(status)).wait("j1")
    assert raised.value.job.status == status


def test_wait_ends_at_its_timeout(server):
    with pytest.raises(WaitTimeout):
        server.answering(job()).wait("j1", timeout=100)
    assert server.now == pytest.approx(100)


def test_links_are_followed_without_the_key(server):
    offer = httpx.Response(200, json={"uploadUrl": LINK, "headers": {"Content-Type": "image/png"}, "photoKey": "p"})
    api = server.answering(
        *(job("COMPLETED", resultUrl=LINK), httpx.Response(200, json={"a": 1})),
        *(httpx.Response(303, headers={"Location": LINK}), httpx.Response(200, content=b"rows")),
        *(offer, httpx.Response(200)),
    )
    assert (api.get("j1").result, api.export("j1"), api.upload(b"\x89PNG")) == ({"a": 1}, b"rows", "p")
    assert server.header("Authorization") == ["Bearer secret", None] * 3
    assert json.loads(server.requests[4].content) == {"contentType": "image/png", "contentLength": 4}


def test_list_reads_past_an_empty_page(server):
    pages = [{"jobs": [], "nextCursor": "c"}, {"jobs": [job().json()], "nextCursor": None}]
    api = server.answering(*(httpx.Response(200, json=page) for page in pages))
    assert [found.job_id for found in api.list(status="failed")] == ["j1"]
    assert dict(server.requests[1].url.params) == {"status": "FAILED", "limit": "100", "cursor": "c"}


def test_id_cannot_name_another_route(server):
    api = server.answering(job())
    api.get("a/cancel?b")
    with pytest.raises(errors.NotFound):
        api.get("..")
    assert [request.url.raw_path for request in server.requests] == [b"/prod/jobs/a%2Fcancel%3Fb"]


@pytest.mark.parametrize("url", ["api.test", "ftp://api.test", "http://", "http://api.test:port"])
def test_malformed_address_is_refused(url):
    with pytest.raises(ClientError, match="no address"):
        Client(url, "secret")
