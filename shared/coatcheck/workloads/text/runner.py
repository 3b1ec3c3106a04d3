"""The text workload's runner: read the comments, find their topics, and put them into words."""

from coatcheck.claude import ClaudeError
from coatcheck.workload import RunningJob
from coatcheck.workloads.text.codebooks.coding import apply_codebook, coded_texts
from coatcheck.workloads.text.codebooks.models import CodebookUsed
from coatcheck.workloads.text.encoding.encoder import Encoder, load_encoder
from coatcheck.workloads.text.encoding.sentiment import classify
from coatcheck.workloads.text.models import TextRequest, TextResult
from coatcheck.workloads.text.reading.passages import Passage, read_passages
from coatcheck.workloads.text.reading.rows import Row, rows_of
from coatcheck.workloads.text.reports.files import files_of
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.finding import find_topics
from coatcheck.workloads.text.topics.groups import group_topics
from coatcheck.workloads.text.topics.topic import Member, Topic
from coatcheck.workloads.text.writing.claude import MAX_CLUSTERS, rewrite
from coatcheck.workloads.text.writing.extractive import Writing, write
from coatcheck.workloads.text.writing.namesakes import join_namesakes
from coatcheck.workloads.text.writing.notes import notes_on
from coatcheck.workloads.text.writing.result import result_of

_MAX_CLAUDE_SECONDS = 180
_SECONDS_TO_FINISH = 60


def run(request: TextRequest, job: RunningJob) -> TextResult:
    job.report("reading", 0)
    rows = rows_of(request)
    passages, reading_notes = read_passages(rows, request.splits, coded_texts(request.frozen_codebook))
    encoder = load_encoder(job.assets)
    members = _encode(passages, request, encoder, job)

    job.report("clustering", 80)
    topics, codebook = _topics(request, rows, members, encoder, job)
    findings = Findings(request, rows, members, topics, group_topics(topics), codebook)

    job.report("writing", 90)
    writing, writing_notes = _write(findings, encoder, job)
    result = result_of(findings, writing, [*notes_on(findings, encoder.has_features), *reading_notes, *writing_notes])

    job.report("exporting", 98)
    for name, content in files_of(result, findings):
        job.attach(name, content)
    return result


def _encode(passages: list[Passage], request: TextRequest, encoder: Encoder, job: RunningJob) -> list[Member]:
    texts = [passage.canonical if request.frozen_codebook else passage.readable for passage in passages]
    encoded = encoder.encode(texts, lambda done: job.report("embedding", 80 * done // len(texts)))
    return list(map(Member, passages, encoded.vectors, classify(encoded, encoder, request.question or "")))


def _topics(
    request: TextRequest, rows: list[Row], members: list[Member], encoder: Encoder, job: RunningJob
) -> tuple[list[Topic], CodebookUsed | None]:
    if version := request.frozen_codebook:
        topics, used = apply_codebook(version, request, rows, members, encoder, lambda: job.report("clustering", 85))
    else:
        topics, used = find_topics(members, request, encoder), None
    # Single sentences, such as a help desk's, often differ in a way that no title catches.
    return join_namesakes(topics, request.theme, encoder.vectors) if request.splits else topics, used


def _write(findings: Findings, encoder: Encoder, job: RunningJob) -> tuple[Writing, list[str]]:
    """In Claude's words where the stage has it, with notes on where that fell short."""
    draft = write(findings, encoder.vectors)
    if not (job.claude and findings.topics):
        return draft, []
    seconds = min(job.seconds_left() - _SECONDS_TO_FINISH, _MAX_CLAUDE_SECONDS)
    try:
        writing = rewrite(draft, findings, job.claude, seconds, lambda: job.report("writing", 95))
    except ClaudeError as error:
        job.do_not_cache()
        return draft, [f"Claude could not be used ({error.fault}), so titles and insights use the answers' own words."]
    rest = f"Claude wrote the {MAX_CLUSTERS} largest clusters; the rest use the answers' own words."
    return writing, [rest] if len(findings.topics) > MAX_CLUSTERS else []
