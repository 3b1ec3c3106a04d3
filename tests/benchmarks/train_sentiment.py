"""Train the sentiment head, and write it beside sentiment.py.

usage: python tests/benchmarks/train_sentiment.py DATA_DIR MODEL_DIR

DATA_DIR holds sentiment_*.jsonl files of `{sentence, label}`. Every fifth row (0, 5, 10, ...) is held back for scoring.

- sentiment_nhs: patient survey answers from The Strategy Unit's pxtextmining (an MIT repository)
- sentiment_uci: UCI Sentiment Labelled Sentences, Kotzias et al. 2015 (CC BY 4.0)
- sentiment_tweeteval: TweetEval, Barbieri et al. 2020 and Rosenthal et al. 2017
"""

import json
import sys
from pathlib import Path

import numpy as np

from coatcheck.workloads.text.encoding import sentiment_examples
from coatcheck.workloads.text.encoding.encoder import Vectors, load_encoder
from coatcheck.workloads.text.encoding.sentiment import HEAD, LABELS, classify
from coatcheck.workloads.text.models import Sentiment
from coatcheck.workloads.text.topics.linkage import Integers

Example = tuple[str, Sentiment]

HIDDEN, EPOCHS, BATCH = 192, 20, 128
LEARNING_RATE, WEIGHT_DECAY = 1e-3, 1.0
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.6, 0.3
OWN_REPEATS = 3


def main(data: Path, model: Path) -> None:
    training, held_back = read_examples(data)
    training += sentiment_examples.examples() * OWN_REPEATS

    encoder = load_encoder(model)
    features = encoder.encode([text for text, _ in training]).features.astype(np.float32)
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.01
    hidden, hidden_bias, output, output_bias = fit(
        (features - mean) / spread, np.array([LABELS.index(label) for _, label in training])
    )
    # Folding the scaling into the first layer lets the head take features as they come.
    hidden = (hidden / spread[:, None]).astype(np.float16)
    np.savez(HEAD, hidden=hidden, hidden_bias=hidden_bias - mean @ hidden, output=output, output_bias=output_bias)

    for name, examples in (held_back | {"all": [row for rows in held_back.values() for row in rows]}).items():
        found = classify(encoder.encode([text for text, _ in examples]), encoder)
        print(f"{name}: macro-F1 {macro_f1([label for _, label in examples], found):.3f}")


def read_examples(data: Path) -> tuple[list[Example], dict[str, list[Example]]]:
    training, held_back = [], {}
    for path in sorted(data.glob("sentiment_*.jsonl")):
        with path.open(encoding="utf-8") as lines:
            examples = [(row["sentence"], row["label"]) for row in map(json.loads, lines)]
        training += [example for index, example in enumerate(examples) if index % 5]
        held_back[path.stem] = examples[::5]
    if not training:
        sys.exit(f"{data} holds no sentiment_*.jsonl file")
    return training, held_back


def fit(features: Vectors, labels: Integers) -> list[Vectors]:
    """One ReLU layer and a softmax, by AdamW. Heavy dropout is what lets so few examples train so many weights."""
    random = np.random.default_rng(0)

    def layer(inputs: int, outputs: int) -> list[Vectors]:
        return [random.standard_normal((inputs, outputs), np.float32) / inputs**0.5 / 2, np.zeros(outputs, np.float32)]

    def dropout(width: int, rate: float) -> Vectors:
        return (random.random((BATCH, width)) > rate).astype(np.float32) / (1 - rate)

    weights = [*layer(features.shape[1], HIDDEN), *layer(HIDDEN, len(LABELS))]
    hidden, hidden_bias, output, output_bias = weights
    moments = [(np.zeros_like(weight), np.zeros_like(weight)) for weight in weights]
    # Macro-F1 counts the rare neutral class as much as the others.
    emphasis = ((len(labels) / len(LABELS) / np.bincount(labels)) ** 0.3).astype(np.float32)
    order = np.concatenate([random.permutation(len(labels)) for _ in range(EPOCHS)])
    batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)

    for step, batch in enumerate(batches, 1):
        inputs = features[batch] * dropout(features.shape[1], INPUT_DROPOUT)
        sums = inputs @ hidden + hidden_bias
        gate = (sums > 0) * dropout(HIDDEN, HIDDEN_DROPOUT)
        scores = (sums * gate) @ output + output_bias
        error = np.exp(scores - scores.max(axis=1, keepdims=True))
        error /= error.sum(axis=1, keepdims=True)
        error[np.arange(BATCH), labels[batch]] -= 1
        error *= emphasis[labels[batch], None] / BATCH
        hidden_error = error @ output.T * gate
        gradients = [inputs.T @ hidden_error, hidden_error.sum(axis=0), (sums * gate).T @ error, error.sum(axis=0)]

        rate = LEARNING_RATE * min(step / 50, 1 - step / len(batches))
        for weight, gradient, (mean, square) in zip(weights, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weight -= rate * (mean / (np.sqrt(square) + 1e-8) + WEIGHT_DECAY * weight)
    return weights


def macro_f1(truth: list[Sentiment], found: list[Sentiment]) -> float:
    right = [label for label, guess in zip(truth, found, strict=True) if label == guess]
    return float(np.mean([2 * right.count(label) / (truth + found).count(label) for label in set(truth)]))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
