"""The text workload's runner: read the answers, find their topics, and put them into words."""

import numpy as np

from coatcheck.claude import ClaudeError
from coatcheck.workload import RunningJob
from coatcheck.workloads.text.encoding.encoder import Encoder, Vectors, load_encoder
from coatcheck.workloads.text.encoding.sentiment import classify
from coatcheck.workloads.text.english.language import mostly_not_english
from coatcheck.workloads.text.models import Sentiment, TextRequest, TextResult
from coatcheck.workloads.text.reading.answers import Answer, distinct_answers, rows_of
from coatcheck.workloads.text.reports.export import export_csv
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.clustering import cluster, group
from coatcheck.workloads.text.topics.topic import Member, Topic, topics_of
from coatcheck.workloads.text.writing.claude import MAX_CLUSTERS, rewrite
from coatcheck.workloads.text.writing.extractive import write
from coatcheck.workloads.text.writing.result import result_of

MAX_UNGROUPED = 15
_MAX_CLAUDE_SECONDS = 180
_SECONDS_TO_FINISH = 30


def run(request: TextRequest, job: RunningJob) -> TextResult:
    job.report("reading", 0)
    rows = rows_of(request)
    answers = distinct_answers(rows)
    encoder = load_encoder(job.assets)
    members, topics = _find_topics(answers, request, encoder, job) if answers else ([], [])
    findings = Findings(rows, members, topics, _groups(topics))

    def read(phrases: list[str]) -> tuple[Vectors, list[Sentiment]]:
        encoded = encoder.encode(phrases, lambda _: job.report("writing", 90))
        return encoded.vectors, classify(encoded, encoder)

    job.report("writing", 90)
    writing, notes = write(findings, request.theme, read), _notes(answers, encoder)
    if job.claude and topics:
        seconds = min(job.seconds_left() - _SECONDS_TO_FINISH, _MAX_CLAUDE_SECONDS)
        try:
            writing = rewrite(writing, findings, request.theme, job.claude, seconds, lambda: job.report("writing", 95))
            if len(topics) > MAX_CLUSTERS:
                notes.append(f"Claude wrote the {MAX_CLUSTERS} largest clusters; the rest use the answers' own words.")
        except ClaudeError as error:
            job.do_not_cache()
            notes.append(
                f"Claude could not be used ({error.fault}), so titles and insights use the answers' own words."
            )
    job.report("exporting", 98)
    job.attach("export.csv", export_csv(findings, [wording.title for wording in writing.clusters]))
    return result_of(findings, writing, notes)


def _find_topics(
    answers: list[Answer], request: TextRequest, encoder: Encoder, job: RunningJob
) -> tuple[list[Member], list[Topic]]:
    texts = [answer.readable for answer in answers]
    encoded = encoder.encode(texts, lambda done: job.report("embedding", 80 * done // len(texts)))
    members = list(map(Member, answers, encoded.vectors, classify(encoded, encoder)))

    job.report("clustering", 80)
    theme = encoder.encode([request.theme]).vectors[0] if request.theme.strip() else None
    counts = np.array([len(answer.rows) for answer in answers])
    labels = cluster(encoded.vectors, counts, request.granularity, theme, texts, [m.sentiment for m in members])
    return members, topics_of(members, labels)


def _groups(topics: list[Topic]) -> list[list[int]]:
    if len(topics) <= MAX_UNGROUPED:
        return []
    groups = group(np.array([topic.centroid for topic in topics]), np.array([topic.size for topic in topics]))
    return sorted(map(sorted, groups), key=lambda indexes: -len({c for i in indexes for c in topics[i].comments}))


def _notes(answers: list[Answer], encoder: Encoder) -> list[str]:
    notes = []
    if not answers:
        notes.append('Every sentence is blank or a non-answer such as "n/a", so there is nothing to cluster.')
    if mostly_not_english(answers):
        notes.append(
            "Most answers do not seem to be in English. The default model and the rules for titles know only English, "
            "so clusters, titles and sentiment may be unreliable."
            if encoder.has_features
            else "Most answers do not seem to be in English, the only language that the rules for titles know."
        )
    if not encoder.has_features:
        notes.append("This stage does not use the default model, so sentiment is only a rough guide.")
    return notes
