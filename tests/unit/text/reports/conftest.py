import pytest

from coatcheck.workloads.text.codebooks.models import CodebookUsed
from made_findings import analysed, survey

TITLES = ["Late deliveries", "Kind drivers", "Prices", "Packaging"]


@pytest.fixture(scope="session")
def broken_down():
    rows = survey(TITLES, 600)
    for row in rows[:12]:
        row["fields"]["Region"] = "Islands"
    rows.append({"id": "silent", "sentence": "n/a", "fields": {"Rating": 10}})
    options = {"survey_title": "Spring survey", "question": "Why that rating?", "notes": ["Mind the gap."]}
    return analysed(TITLES, rows, segments=["Region"], score="Rating", date="Date", period="month", **options)


@pytest.fixture(scope="session")
def compared():
    """Both sets use the same ids."""

    def wave(late):
        topics = [{"Late": "negative"}] * late + [{"Kind": "positive"}] * 10 + [{}] * (40 - late)
        return [{"id": n, "sentence": f"Said {n}", "raises": raises} for n, raises in enumerate(topics)]

    return analysed(["Late", "Kind"], wave(5), wave(30), set_names={"baseline": "Spring", "comparison": "Autumn"})


@pytest.fixture(scope="session")
def with_codebook():
    rows = [{"id": n, "sentence": "Loud", "raises": {"Noise" if n < 6 else "Wasps": "negative"}} for n in range(9)]
    result, findings = analysed(["Noise", "Wasps", "Parking"], rows)
    marks = {"theme_id": "noise"}, {"is_new": True}, {"theme_id": "parking"}
    clusters = [cluster.model_copy(update=own) for cluster, own in zip(result.clusters, marks, strict=True)]
    accuracy = [
        {"themeId": "parking", "examples": 2},
        {"themeId": "noise", "examples": 40, "precision": 0.9, "recall": 0.75},
    ]
    codebook = CodebookUsed(codebook_id="c1", version=3, name="Guests", accuracy=accuracy)
    return result.model_copy(update={"clusters": clusters, "codebook": codebook}), findings


@pytest.fixture(scope="session")
def written_as():
    def written_as(text):
        """A survey with this text wherever a user can put any."""
        titles = [text, f"{text} 2"]
        rows = survey(titles, 300, regions=(text, "South"))
        names = {"Region": text, "Rating": f"{text} r", "Date": f"{text} d"}
        rows = [row | {"sentence": text, "fields": {names[k]: v for k, v in row["fields"].items()}} for row in rows]
        rows[0]["id"] = text
        options = {
            "segments": [text],
            "score": f"{text} r",
            "date": f"{text} d",
            "survey_title": text,
            "question": text,
        }
        sets = {"baseline": text, "comparison": f"{text} 2"}
        return analysed(titles, rows[:150], rows[150:], [text], set_names=sets, **options)

    return written_as


def _few(*raises, **fields):
    return [{"id": n, "sentence": "Said", "fields": fields, "raises": own} for n, own in enumerate(raises)]


_ASKED = {"segments": ["Region"], "score": "Rating", "date": "Date"}
_FIELDS = {"Region": "North", "Rating": 3, "Date": "2025-03-04"}
_SILENT = [{"id": "x", "sentence": "", "fields": _FIELDS}]
_SPARSE = {
    "no answers": lambda: analysed([], _SILENT, **_ASKED),
    "no topics": lambda: analysed([], _few({}, {}, **_FIELDS), **_ASKED),
    "one comment": lambda: analysed(["Bed"], _few({"Bed": "neutral"}, **_FIELDS), **_ASKED),
    "no theme raised": lambda: analysed(["Bed"], _few({}, **_FIELDS), _few({}, **_FIELDS), **_ASKED),
    "a silent set": lambda: analysed(["Bed"], _few({"Bed": "positive"}), _SILENT, **_ASKED),
}


@pytest.fixture(params=_SPARSE)
def sparse(request):
    return _SPARSE[request.param]()
