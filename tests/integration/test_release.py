"""The HTTP API of the release still stands. See tests/support/surface.py."""

import pytest

import surface

OLD = surface.released("api")


@pytest.fixture
def api(service, monkeypatch):
    monkeypatch.setenv("WORKLOADS", ",".join(surface.WORKLOADS))
    return surface.api(service.call("GET", "/openapi.json").json())


def losses(api, old, new, is_input):
    return list(surface.losses(old, new, is_input=is_input, schemas=(OLD["schemas"], api["schemas"])))


def test_routes_keep_their_access_parameters_bodies_and_replies(api):
    assert OLD["routes"].keys() - api["routes"].keys() == set()
    for name, old in OLD["routes"].items():
        new = api["routes"][name]
        assert new["public"] == old["public"], name
        assert losses(api, old["request"], new["request"], is_input=True) == [], name
        assert losses(api, old["replies"], new["replies"], is_input=False) == [], name


def test_workloads_keep_their_requests_and_results(api):
    assert losses(api, OLD["requests"], api["requests"], is_input=True) == []
    assert losses(api, OLD["results"], api["results"], is_input=False) == []


def test_replies_keep_their_headers(service):
    """The OpenAPI document does not list these."""
    submit = service.post()
    batch = service.call("POST", "/batches", {"workload": "probe", "requests": [{}]})
    assert {"location", "retry-after", "etag"} <= set(submit.headers)
    assert {"retry-after", "etag"} <= set(service.call("GET", submit.headers["Location"]).headers)
    assert {"location", "retry-after"} <= set(batch.headers)
    assert service.call("GET", "/jobs", key="wrong").headers["WWW-Authenticate"] == "Bearer"
