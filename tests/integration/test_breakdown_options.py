"""A breakdown's columns are checked at the submit."""

import json

import pytest

from coatcheck_lambdas import wiring

FILE = (
    b"id,Region,Age,Rating,Day,Comment\na,North,30,4,01/02/2025,Far too slow\nb,South,40,good,01/03/2025,Kind staff\n"
)


def submit(service, **query):
    return service.call("POST", "/workloads/text/jobs", FILE, {"Content-Type": "text/csv"}, query=query)


def test_segment_column_may_be_repeated(service):
    reply = submit(service, segmentColumn=["region", "AGE"], scoreColumn="age", dateColumn="day", dateOrder="dmy")
    job = wiring.store().get(reply.json()["jobId"])
    stored = json.loads(wiring.blobs().read(job, job.input))
    assert (stored["segments"], stored["score"], stored["date"]) == (["Region", "Age"], "Age", "Day")
    assert "ignoredOptions" not in stored


@pytest.mark.parametrize(
    ("option", "column", "words"),
    [
        ("segmentColumn", "Town", '"Town" names no single column'),
        ("segmentColumn", "Comment", "names the column of answers"),
        ("scoreColumn", "rating", 'scoreColumn "Rating" holds "good" in row 2 of the answers (id "b")'),
        ("dateColumn", "day", "whether the day or the month comes first"),
    ],
)
def test_bad_column_gets_a_400_and_no_job(service, option, column, words):
    reply = submit(service, textColumn="Comment", **{option: column})
    assert (reply.status_code, reply.json()["details"]["field"]) == (400, option)
    assert words in reply.json()["message"]
    assert service.call("GET", "/jobs").json()["jobs"] == []


def test_bad_field_of_a_json_request_gets_a_400(service):
    rows = [{"id": "a", "sentence": "Slow", "fields": {"nps": 11}}]
    body = {"surveyTitle": "", "theme": "", "baseline": rows, "score": "nps", "scoreKind": "nps"}
    reply = service.call("POST", "/jobs", body)
    assert (reply.status_code, reply.json()["details"]) == (400, {"field": "score", "issue": "out_of_range"})
