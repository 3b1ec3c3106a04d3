"""The text workload's runner: read the comments, find their topics, and put them into words."""

from coatcheck.claude import ClaudeError
from coatcheck.workload import RunningJob
from coatcheck.workloads.text.codebooks.coding import apply_codebook, coded_texts
from coatcheck.workloads.text.codebooks.contents import JOB_FILE
from coatcheck.workloads.text.encoding.encoder import Encoder, load_encoder
from coatcheck.workloads.text.encoding.sentiment import classify
from coatcheck.workloads.text.models import TextRequest, TextResult
from coatcheck.workloads.text.reading.passages import Passage, read_passages
from coatcheck.workloads.text.reading.rows import rows_of
from coatcheck.workloads.text.reports.codebook import codebook_json
from coatcheck.workloads.text.reports.export import code_next_csv, export_csv, mentions_csv
from coatcheck.workloads.text.reports.page import report_html
from coatcheck.workloads.text.reports.workbook import report_xlsx
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.finding import find_topics
from coatcheck.workloads.text.topics.groups import group_topics
from coatcheck.workloads.text.topics.topic import Member
from coatcheck.workloads.text.writing.claude import MAX_CLUSTERS, rewrite
from coatcheck.workloads.text.writing.extractive import Writing, write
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
    if request.frozen_codebook:
        topics, codebook = apply_codebook(
            request.frozen_codebook, request, rows, members, encoder, lambda: job.report("clustering", 85)
        )
    else:
        topics, codebook = find_topics(members, request, encoder), None
    findings = Findings(request, rows, members, topics, group_topics(topics), codebook)

    job.report("writing", 90)
    writing, writing_notes = _write(findings, encoder, job)
    result = result_of(findings, writing, [*notes_on(findings, encoder.has_features), *reading_notes, *writing_notes])

    job.report("exporting", 98)
    titles = [cluster.title for cluster in result.clusters]
    job.attach("report.html", report_html(result, findings))
    job.attach("report.xlsx", report_xlsx(result, findings))
    job.attach("export.csv", export_csv(findings, titles))
    job.attach("mentions.csv", mentions_csv(findings, titles))
    job.attach(JOB_FILE, codebook_json(findings, titles))
    if codebook:
        job.attach("code-next.csv", code_next_csv(findings, codebook))
    return result


def _encode(passages: list[Passage], request: TextRequest, encoder: Encoder, job: RunningJob) -> list[Member]:
    texts = [passage.canonical if request.frozen_codebook else passage.readable for passage in passages]
    encoded = encoder.encode(texts, lambda done: job.report("embedding", 80 * done // len(texts)))
    return list(map(Member, passages, encoded.vectors, classify(encoded, encoder, request.question or "")))


def _write(findings: Findings, encoder: Encoder, job: RunningJob) -> tuple[Writing, list[str]]:
    """In Claude's words where the stage has it, with notes on where that fell short."""
    draft = write(findings, lambda texts: encoder.encode(texts).vectors)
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
