"""Tells how each text feels, with a small network on the default model's layers.

tests/benchmarks/train_sentiment.py trains the network, and credits its data.
"""

from functools import cache
from pathlib import Path

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Encoded, Encoder, Vectors
from coatcheck.workloads.text.encoding.sentiment_examples import examples
from coatcheck.workloads.text.models import Sentiment

LABELS: tuple[Sentiment, ...] = ("negative", "neutral", "positive")
HEAD = Path(__file__).with_name("sentiment_head.npz")

_BLOCK = 1000
"""Rows widened to float32 at a time: 50,000 at once would take 460 MB."""


def classify(encoded: Encoded, encoder: Encoder) -> list[Sentiment]:
    if encoder.has_features:
        starts = range(0, len(encoded.features), _BLOCK)
        scores = (_scores(encoded.features[start : start + _BLOCK].astype(np.float32)) for start in starts)
        return [LABELS[best] for block in scores for best in block.argmax(axis=1)]
    return [LABELS[best] for best in (encoded.vectors @ _rough_head(encoder)).argmax(axis=1)]


@cache
def _rough_head(encoder: Encoder) -> Vectors:
    """The network fits one model only. Any other gets a ridge regression on our few examples."""
    texts, labels = zip(*examples(), strict=True)
    vectors = encoder.encode(texts).vectors
    targets = (np.array(labels)[:, None] == np.array(LABELS)).astype(np.float32)
    similarity = vectors @ vectors.T + np.eye(len(texts), dtype=np.float32)
    weights: Vectors = vectors.T @ np.linalg.solve(similarity, targets - targets.mean(axis=0))
    return weights


def _scores(features: Vectors) -> Vectors:
    head = _head()
    hidden = np.maximum(features @ head["hidden"] + head["hidden_bias"], 0)
    scores: Vectors = hidden @ head["output"] + head["output_bias"]
    return scores


@cache
def _head() -> dict[str, Vectors]:
    with np.load(HEAD) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}
