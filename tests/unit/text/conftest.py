import numpy as np
import pytest

from coatcheck.workloads.text.encoding.encoder import load_encoder
from coatcheck.workloads.text.models import TextRequest
from coatcheck.workloads.text.reading.passages import read_passages
from coatcheck.workloads.text.reading.rows import Comment, Row
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.topic import Member, Topic
from coatcheck.workloads.text.writing.extractive import write

TONES = {"+": "positive", "-": "negative", "=": "neutral"}


@pytest.fixture
def findings_of(model_dir):
    """Findings on given topics, so that neither the clustering nor the sentiment model has a part in a test.

    An answer starts with its tone, as in "-Too slow", and a ">" before that puts it in the comparison.
    """
    encoder = load_encoder(model_dir)

    def findings_of(*answers, groups=(), themes=(), fields=lambda text: {}, **options):
        rows, tones, homes = [], {}, {}
        for index, own in enumerate(answers):
            for answer in own:
                tone, text = answer.lstrip(">")[0], answer.lstrip(">")[1:]
                comment = Comment("comparison" if answer[0] == ">" else "baseline", str(len(rows)))
                rows.append(Row(comment, text, fields(text)))
                tones[text], homes[text] = TONES[tone], index
        passages = read_passages(rows, False).passages
        vectors = encoder.encode([passage.readable for passage in passages]).vectors
        members = [Member(passage, vectors[i], tones[passage.text]) for i, passage in enumerate(passages)]
        topics = []
        for index in range(len(answers)):
            own = [member for member in members if homes[member.passage.text] == index]
            topic = Topic.of(own) if own else Topic([], np.zeros(vectors.shape[1], np.float32))
            topics.append(Topic(topic.members, topic.centroid, themes[index] if themes else None))
        sets = {
            name: [{"id": row.comment.id, "sentence": row.text} for row in rows if row.comment.set == name]
            for name in ("baseline", "comparison")
        }
        request = TextRequest(**{"survey_title": "", "theme": ""} | sets | options)
        return Findings(request, rows, members, topics, list(groups))

    return findings_of


@pytest.fixture
def written(findings_of, model_dir):
    def written(*answers, **options):
        return write(findings_of(*answers, **options), lambda texts: load_encoder(model_dir).encode(texts).vectors)

    return written
