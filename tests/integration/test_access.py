import pytest

from coatcheck.errors import ValidationError
from coatcheck_lambdas import wiring
from harness import ROUTES

JOB_ROUTES = [route for route in ROUTES if "{id}" in route.path and "codebooks" not in route.path]


def name(route):
    return f"{route.method} {route.path}"


# A downloader's callback carries a ticket in place of a key.
@pytest.mark.parametrize("route", [route for route in ROUTES if route.path != "/audio/callbacks"], ids=name)
@pytest.mark.parametrize("key", ["", "cc_" + "0" * 48], ids=["no key", "wrong key"])
def test_only_the_console_and_the_service_description_answer_without_a_key(service, route, key):
    public = ("/", "/console/{version}/{name}", "/health", "/openapi.json")
    path = route.path.format(id="x", version="1", name="main.js" if route.public else "text")
    assert service.call(route.method, path, key=key).status_code == (200 if route.path in public else 401)


@pytest.mark.parametrize("route", JOB_ROUTES, ids=name)
@pytest.mark.parametrize("action", ["echo", "refuse"])
def test_another_tenants_job_is_like_an_unknown_one(service, route, action):
    job_id, other = service.run(action=action), wiring.keys().create("other")
    before = service.job(job_id)
    theirs = service.call(route.method, route.path.format(id=job_id, name="export.csv"), key=other)
    unknown = service.call(route.method, route.path.format(id=job_id[::-1], name="export.csv"), key=other)
    assert (theirs.status_code, theirs.json()) == (404, unknown.json())
    assert service.job(job_id) == before


def test_keys_of_one_tenant_share_its_jobs(service):
    assert service.call("GET", f"/jobs/{service.submit()}", key=wiring.keys().create("acme")).status_code == 200


def test_table_holds_no_key_in_the_clear(service):
    assert service.key[3:] not in str(service.items())


def test_revoked_key_stops_working_within_a_minute(service, clock):
    assert service.call("GET", "/jobs").status_code == 200
    assert wiring.keys().revoke(wiring.keys().list()[0].key_id)
    clock.shift(59)
    assert service.call("GET", "/jobs").status_code == 401


def test_tenant_name_cannot_hold_the_separator_of_table_keys(service):
    with pytest.raises(ValidationError, match="tenant must be"):
        wiring.keys().create("acme#PENDING")


def test_minute_quota_answers_429_until_the_next_minute(service, clock):
    key = wiring.keys().create("small", per_minute=2)
    clock.shift(15)
    replies = [service.post(key=key) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [202, 202, 429]
    assert (replies[2].json()["error"], replies[2].headers["Retry-After"]) == ("RateLimited", "45")
    assert len(service.queue) == 2
    assert service.post().status_code == 202, "another tenant has its own count"
    clock.shift(45)
    assert service.post(key=key).status_code == 202


def test_day_quota_answers_429_until_midnight(service, clock):
    key = wiring.keys().create("small", per_day=2)
    for _ in range(2):
        service.submit(key=key)
        clock.shift(3600)
    reply = service.post(key=key)
    assert (reply.status_code, reply.headers["Retry-After"]) == (429, str(86_400 - 43_800 - 7200))
    clock.shift(int(reply.headers["Retry-After"]))
    assert service.post(key=key).status_code == 202


def test_repeat_of_an_accepted_request_is_never_refused_by_the_quota(service):
    key, headers = wiring.keys().create("small", per_minute=1), {"Idempotency-Key": "k"}
    assert service.submit(headers, key) == service.submit(headers, key)


def test_submits_that_start_no_job_cost_no_quota(service):
    key, headers = wiring.keys().create("small", per_minute=2), {"Idempotency-Key": "k"}
    service.fail_next_invoke()
    assert service.post(key=key).status_code == 500
    service.submit(headers, key)
    service.submit(headers, key)
    assert [service.post(key=key).status_code for _ in range(2)] == [202, 429]
