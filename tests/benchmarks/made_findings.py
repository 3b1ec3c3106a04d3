"""Results whose topics are given, so that reports can be tested and timed without a model."""

import random
from datetime import date, timedelta

import numpy as np

from coatcheck.workloads.text.models import TextRequest
from coatcheck.workloads.text.reading.passages import Occurrence, Passage
from coatcheck.workloads.text.reading.rows import rows_of
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.topic import Member, Topic
from coatcheck.workloads.text.writing.extractive import Wording, Writing
from coatcheck.workloads.text.writing.markdown import quoted
from coatcheck.workloads.text.writing.result import result_of

VECTOR = np.ones(1, np.float32)


def analysed(titles, baseline, comparison=(), notes=(), **options):
    """Return the result and the findings.

    A row is a request's, and `raises` maps titles to its tone on them. Without that key it is a non-answer.
    """
    request = TextRequest(**{"survey_title": "", "theme": ""} | options, baseline=baseline, comparison=list(comparison))
    rows, members, own = rows_of(request), [], {title: [] for title in titles}
    for row, given in zip(rows, [*baseline, *comparison], strict=True):
        if "raises" in given:
            for place, (title, tone) in enumerate((given["raises"] or {None: "neutral"}).items()):
                members.append(Member(Passage([Occurrence(row, place, row.text)]), VECTOR, tone))
                own.get(title, []).append(members[-1])
    findings = Findings(request, rows, members, [Topic(own[title], VECTOR) for title in titles], [])
    words = [
        Wording(
            title,
            quotes,
            **{"differences" if comparison else "insights": [f"**One** says {quoted(q)}" for q in quotes]},
        )
        for title in titles
        for quotes in [[member.passage.text[:240] for member in own[title][:2]]]
    ]
    return result_of(findings, Writing("extractive", words, []), list(notes)), findings


def survey(titles, size, regions=("North", "South"), days=180, seed=1):
    """Rows in which the first topic lowers the rating, rises over time and belongs to the first region.

    The second topic raises the rating.
    """
    chance, rows = random.Random(seed), []
    for number in range(size):
        region, day = chance.choice(regions), chance.randrange(days)
        shares = [(0.1 + 0.4 * day / days) * (1.6 if region == regions[0] else 0.6)]
        shares += [0.6 / (rank + 1) for rank in range(1, len(titles))]
        raised = [title for title, share in zip(titles, shares, strict=True) if chance.random() < share]
        rating = 7 - 3 * (titles[0] in raised) + 2 * (titles[1] in raised) + chance.randint(-1, 1)
        tones = {titles[0]: "negative", titles[1]: "positive"}
        rows.append(
            {
                "id": f"r{number}",
                "sentence": f"Comment {number} is about as long as most, and it has a little to say on what happened.",
                "fields": {"Region": region, "Rating": rating, "Date": str(date(2025, 1, 1) + timedelta(day))},
                "raises": {
                    title: tones.get(title) or chance.choice(["negative", "neutral", "positive"]) for title in raised
                },
            }
        )
    return rows
