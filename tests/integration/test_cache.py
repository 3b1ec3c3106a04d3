import os
from dataclasses import replace

import pytest

import probe
from coatcheck_lambdas import wiring
from harness import refused


@pytest.fixture(autouse=True)
def opted_in(monkeypatch):
    monkeypatch.setattr(probe, "WORKLOAD", replace(probe.WORKLOAD, cacheable=True))


def run(service, key=None, **request):
    return service.call("GET", f"/jobs/{service.run(key=key, **request)}", key=key).json()


@pytest.mark.parametrize("repeat", [1, 50_000], ids=["in the table", "in the bucket"])
@pytest.mark.parametrize("remove", ["delete", "expire"])
@pytest.mark.parametrize("removed", [0, 1], ids=["the source", "the copy"])
def test_equal_request_gets_a_copy_and_neither_job_needs_the_other(service, repeat, remove, removed):
    jobs = [run(service, text="a", repeat=repeat) for _ in range(2)]
    assert (jobs[0]["result"], [job.get("cached") for job in jobs]) == (jobs[1]["result"], [None, True])
    gone = jobs.pop(removed)
    service.call("DELETE", gone["statusUrl"]) if remove == "delete" else service.expire(gone["jobId"])
    assert service.job(jobs[0]["jobId"]) == jobs[0]
    assert "a" * repeat in service.call("GET", f"{jobs[0]['statusUrl']}/export.csv").text


def test_deleted_or_expired_job_is_not_served_again(service, clock):
    service.call("DELETE", run(service)["statusUrl"])
    assert "cached" not in run(service)
    clock.shift(8 * 86_400)
    assert "cached" not in run(service)


def test_another_request_tenant_or_version_runs(service, monkeypatch):
    run(service, text="a")
    others = [run(service, text="b"), run(service, wiring.keys().create("other"), text="a")]
    monkeypatch.setitem(os.environ, "CODE_VERSION", "next")
    assert not any("cached" in job for job in (*others, run(service, text="a")))


def test_no_cache_runs_the_job_and_later_ones_get_its_result(service):
    first, fresh, later = run(service), run(service, headers={"Cache-Control": "No-Cache"}), run(service)
    assert first["result"]["run"] != fresh["result"]["run"] == later["result"]["run"]


@pytest.mark.parametrize("action", ["refuse", "second_best"])
def test_failure_or_result_marked_do_not_cache_is_not_served_again(service, action):
    assert not any("cached" in run(service, action=action) for _ in range(2))


def test_workload_that_has_not_opted_in_always_runs(service, monkeypatch):
    monkeypatch.setattr(probe, "WORKLOAD", replace(probe.WORKLOAD, cacheable=False))
    assert not any("cached" in run(service) for _ in range(2))


def test_job_runs_if_the_cache_cannot_be_read(service):
    run(service)
    service.hook("before-send.dynamodb.GetItem", lambda request, **_: refused() if b"CACHE#" in request.body else None)
    assert (job := run(service))["status"] == "COMPLETED"
    assert "cached" not in job
