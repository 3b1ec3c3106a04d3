"""Putting findings into words. Another writer needs only to give its own `Writing`."""

from dataclasses import dataclass

from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.models import Change
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.topic import Topic
from coatcheck.workloads.text.writing.contrasts import key_differences, key_similarities
from coatcheck.workloads.text.writing.insights import key_insights, recurring_terms
from coatcheck.workloads.text.writing.quotes import quotes
from coatcheck.workloads.text.writing.titles import Namer, Read
from coatcheck.workloads.text.writing.vocabulary import Vocabulary, sample, stem_shares

# Samples bound the cost of choosing words, however large the survey.
_TOPIC_SAMPLE = 100
_SURVEY_SAMPLE = 1000
_COMMON_TO_ALL = 0.7


@dataclass(frozen=True)
class Wording:
    """The words for one cluster: a plain title, and Markdown in which users' text is already escaped."""

    title: str
    quotes: list[str]
    insights: list[str] | None = None
    similarities: list[str] | None = None
    differences: list[str] | None = None


@dataclass(frozen=True)
class Writing:
    written_by: str
    clusters: list[Wording]
    group_titles: list[str]


def write(findings: Findings, theme: str, read: Read) -> Writing:
    """Write with the answers' own words."""
    # With one or two topics, what nearly everyone says may be the topic itself.
    everyone = [member.passage for member in findings.members] if len(findings.topics) > 2 else []
    survey = stem_shares(sample(everyone, _SURVEY_SAMPLE))
    context = words.stems_in(theme) | {stem for stem, share in survey.items() if share > _COMMON_TO_ALL}

    topics = findings.topics
    vocabularies = [Vocabulary.of(sample([m.passage for m in topic.members], _TOPIC_SAMPLE)) for topic in topics]
    namer = Namer(topics, vocabularies, context, read)
    titles = namer.name_topics()
    clusters = [
        _wording(title, topic, recurring_terms(vocabulary, survey, context | words.stems_in(title)), change, findings)
        for title, topic, vocabulary, change in zip(titles, topics, vocabularies, findings.changes, strict=True)
    ]
    return Writing("extractive", clusters, namer.name_groups(findings.groups, titles))


def _wording(title: str, topic: Topic, terms: list[str], change: Change | None, findings: Findings) -> Wording:
    shown = [findings.masker.mask(quote) for quote in quotes(topic)]
    if change is None:
        return Wording(title, shown, insights=key_insights(topic, terms, len(findings.answered)))
    return Wording(
        title,
        shown,
        similarities=key_similarities(topic, terms, change),
        differences=key_differences(topic, terms, change, findings.set_sizes),
    )
