import json

import pytest

ONE = [{"id": "a", "sentence": "Fine"}]
SURVEY = {"surveyTitle": "Title", "theme": "Theme", "baseline": ONE}


@pytest.mark.parametrize(
    ("body", "field", "issue"),
    [
        pytest.param(None, "body", "not_json", id="no body"),
        ("{not json", "body", "not_json"),
        ('{"surveyTitle": "\\ud800"}', "body", "not_json"),
        ("null", "body", "wrong_type"),
        ("[]", "body", "wrong_type"),
        pytest.param("[" * 1_000_000, "body", "too_deep", id="deep list"),
        pytest.param('{"ignored":' * 100_000, "body", "too_deep", id="deep object"),
        ({"surveyTitle": "Title", "theme": "Theme"}, "baseline", "missing"),
        (SURVEY | {"baseline": None}, "baseline", "wrong_type"),
        (SURVEY | {"baseline": "text"}, "baseline", "wrong_type"),
        (SURVEY | {"baseline": []}, "baseline", "empty"),
        (SURVEY | {"baseline": [*ONE, {"id": "b", "sentence": 7}]}, "baseline[1].sentence", "wrong_type"),
        (SURVEY | {"baseline": [{"id": True, "sentence": "x"}]}, "baseline[0].id", "wrong_type"),
        (SURVEY | {"comparison": [{"sentence": "x"}]}, "comparison[0].id", "missing"),
        (SURVEY | {"baseline": ONE * 50_001}, "baseline", "too_long"),
        (SURVEY | {"baseline": ONE * 25_001, "comparison": ONE * 25_000}, "comparison", "too_long"),
        (SURVEY | {"theme": "x" * 1001}, "theme", "too_long"),
        (SURVEY | {"granularity": "extreme"}, "granularity", "literal_error"),
    ],
)
def test_bad_input_gets_400_naming_the_field_and_stores_nothing(service, body, field, issue):
    before = service.items()
    reply = service.call("POST", "/jobs", body)
    assert (reply.status_code, reply.json()["error"]) == (400, "ValidationError")
    assert reply.json()["details"] == {"field": field, "issue": issue}
    assert reply.json()["message"].startswith(f"{field} ")
    assert (service.items(), service.objects(), list(service.queue)) == (before, [], [])


def test_body_over_4_mib_gets_413(service):
    fits = json.dumps(SURVEY).ljust(4 * 2**20)
    assert service.call("POST", "/jobs", fits).status_code == 202
    reply = service.call("POST", "/jobs", fits + " ")
    assert (reply.status_code, reply.json()["error"]) == (413, "PayloadTooLarge")
    assert reply.json()["details"]["field"] == "body"


def test_byte_order_mark_numeric_ids_and_unknown_fields_are_accepted(service):
    body = SURVEY | {"baseline": [{"id": 7, "sentence": "x", "mood": 1}], "comparison": [], "source": "web"}
    assert service.call("POST", "/jobs", "\ufeff" + json.dumps(body)).status_code == 202


def test_clients_own_data_under_a_newer_options_name_is_still_accepted(service):
    own = {"date": "2026-03-01", "period": "Q1 2026", "score": 4.5}
    assert service.call("POST", "/jobs", SURVEY | own).status_code == 202
    assert service.call("POST", "/jobs", SURVEY | {"date": "when"}).json()["details"]["field"] == "date"


@pytest.mark.parametrize("path", ["/jobs/not-an-id", "/jobs/" + "x" * 3000, "/nowhere"], ids=lambda path: path[:16])
def test_unknown_path_gets_our_404_with_cors(service, path):
    reply = service.call("GET", path)
    assert (reply.status_code, reply.json()["error"]) == (404, "NotFound")
    assert reply.headers["Access-Control-Allow-Origin"] == "*"


def test_unknown_workload_gets_404_with_the_known_ones(service):
    reply = service.call("POST", "/workloads/nope/jobs", {})
    assert reply.status_code == 404
    assert "text, yard, probe" in reply.json()["message"]
