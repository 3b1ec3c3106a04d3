"""Turns texts into vectors with an ONNX sentence model."""

import hashlib
import os
from array import array
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, groupby
from pathlib import Path

# onnxruntime sends telemetry to Microsoft unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from coatcheck.workloads.text import MODEL

Vectors = NDArray[np.float32]

_MAX_TOKENS = 128
_TOKENS_PER_CALL = 512
_SMALL_SURVEY = 100


_MINILM_INNER_LAYERS = [f"/encoder/layer.{layer}/output/LayerNorm/Add_1_output_0" for layer in range(5)]

_UNRELATED = (
    "The tide comes in", "Tax forms are due in April", "She plays the cello", "Boil the rice", "Who won the match?",
    "Owls hunt at night", "Reboot the router", "Rome fell slowly", "My knee hurts", "What a lovely dress",
    "The jury was split", "Steel rusts", "Turn left at the bridge", "Stars are far away", "He never learned to read",
)  # fmt: skip


@dataclass(frozen=True)
class Encoded:
    vectors: Vectors
    """What each text is about, as a unit row."""
    features: NDArray[np.float16]
    """Each layer's mean, for the sentiment head. No columns unless the model is the default one."""


class Encoder:
    def __init__(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

        model = (folder / "model.onnx").read_bytes()
        self.has_features = hashlib.sha256(model).hexdigest() == MODEL.files["model.onnx"].sha256
        inner_layers = _MINILM_INNER_LAYERS if self.has_features else []
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the cores take a batch each instead
        self._session = onnxruntime.InferenceSession(
            model + b"".join(map(_graph_output, inner_layers)), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [*inner_layers, self._session.get_outputs()[0].name]
        _, self._layers, self._width = self._layer_means(np.array([self._tokenizer.encode("").ids], np.int64)).shape

        # Clustering expects unrelated texts to have a cosine near 0. MiniLM's do; other models' can reach 0.8.
        self._origin = np.zeros(self._width, np.float32)
        if not self.has_features:
            self._origin = self.vectors(_UNRELATED).mean(axis=0)

    def encode(
        self, texts: Sequence[str], on_progress: Callable[[int], None] | None = None, alone: bool = False
    ) -> Encoded:
        """`on_progress` gets the number done, on the calling thread. If it raises, the work stops.

        With `alone`, each vector depends on its own text only, which takes about twice as long.
        """
        vectors = np.empty((len(texts), self._width), np.float32)
        features = np.empty((len(texts), self._layers * self._width if self.has_features else 0), np.float16)

        tokens = [array("q", self._tokenizer.encode(text).ids) for text in texts]

        def encode_batch(rows: list[int]) -> int:
            means = self._layer_means(np.array([tokens[row] for row in rows]))
            vectors[rows] = unit(unit(means[:, -1]) - self._origin)
            if self.has_features:
                features[rows] = means.reshape(len(rows), -1)
            return len(rows)

        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for done in accumulate(pool.map(encode_batch, _batches(tokens, alone))):
                if on_progress:
                    on_progress(done)
        finally:
            pool.shutdown(cancel_futures=True)
        return Encoded(vectors, features)

    def vectors(self, texts: Sequence[str]) -> Vectors:
        return self.encode(texts).vectors

    def _layer_means(self, ids: NDArray[np.int64]) -> Vectors:
        """By text, layer and dimension."""
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        layers = self._session.run(self._outputs, {name: feed[name] for name in self._inputs})
        return np.stack([layer.mean(axis=1) for layer in layers], axis=1)


def _batches(tokens: Sequence["array[int]"], alone: bool) -> list[list[int]]:
    """Rows of one length, so that nothing is padded; the longest first, so that the cores finish together.

    An int8 model scales by the whole batch, so batch mates nudge each other's vectors. Sorting keeps the input's
    order out of that, and a small survey, where one nudge can move a cluster, is not batched.
    """
    per_call = 0 if alone or len(tokens) <= _SMALL_SURVEY else _TOKENS_PER_CALL
    rows = sorted(range(len(tokens)), key=lambda row: (-len(tokens[row]), tokens[row]))
    batches = []
    for length, group in groupby(rows, key=lambda row: len(tokens[row])):
        alike, size = list(group), max(1, per_call // length)
        batches += [alike[start : start + size] for start in range(0, len(alike), size)]
    return batches


@cache
def load_encoder(folder: Path) -> Encoder:
    return Encoder(folder)


def unit(rows: Vectors) -> Vectors:
    """Scale each row to length 1. A row of zeros stays as it is."""
    scaled: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return scaled


def _graph_output(name: str) -> bytes:
    """Bytes that add an output when appended to a model, because concatenated protobuf messages merge."""
    message = name.encode()
    for field in (1, 12, 7):  # ValueInfoProto.name, inside GraphProto.output, inside ModelProto.graph
        message = bytes([field << 3 | 2, len(message)]) + message
    return message
