"""Draws each passage toward its nearest neighbours, until topics stand apart as tight knots."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Vectors, unit
from coatcheck.workloads.text.topics.linkage import Integers

_NEIGHBOURS = 10
_WORDING_WEIGHT = 0.5
_STEMS = 500
_SELF_LINK = 0.05


def smooth(vectors: Vectors, texts: Sequence[str], counts: Integers, rounds: int) -> Vectors:
    """Replace each vector by its neighbours' mean, `rounds` times. `texts` help to choose the neighbours."""
    points = centred(np.hstack([vectors, _WORDING_WEIGHT * _wording(texts)]))
    links = _links(points)
    # A repeated passage is its own neighbour, so that a loose link cannot drag it into another topic.
    # Among few passages, one wrong link would spread to all, so each holds on to more of itself.
    np.fill_diagonal(links, _SELF_LINK * np.minimum(counts, _NEIGHBOURS) + 200 / len(points) ** 2)
    neighbourhoods = [(row[linked], linked) for row in links for linked in [np.flatnonzero(row > 0)]]

    points = points[:, : vectors.shape[1]]
    for _ in range(rounds):
        points = centred(unit(np.array([weights @ points[linked] for weights, linked in neighbourhoods])))
    return points


def nearest(similarity: Vectors, count: int) -> tuple[Integers, Vectors]:
    """The columns and the values of each row's `count` largest entries, largest first. Overwrites `similarity`."""
    rows = np.arange(len(similarity))
    columns, values = [], []
    for _ in range(count):
        columns.append(similarity.argmax(axis=1))
        values.append(similarity[rows, columns[-1]])
        similarity[rows, columns[-1]] = -np.inf
    return np.stack(columns, axis=1), np.stack(values, axis=1)


def _links(points: Vectors) -> Vectors:
    """Symmetric weights between near neighbours: the nearer and the higher ranked, the heavier."""
    similarity = points @ points.T
    np.fill_diagonal(similarity, -np.inf)
    count = min(_NEIGHBOURS, 2 + len(points) // 8)
    columns, values = nearest(similarity, count)
    weights = np.maximum(values, 0) ** 2 / np.sqrt(np.arange(1, count + 1))
    rows = np.arange(len(points))[:, None]
    links = np.zeros_like(similarity)
    links[rows, columns] = weights
    links[columns, rows] += weights
    return links


def _wording(texts: Sequence[str]) -> Vectors:
    """TF-IDF over word beginnings. A long passage's vector blurs the one word, "parking", that names its topic."""
    stems = [sorted({word[:5] for word in re.findall(r"\w\w+", text.casefold())}) for text in texts]
    common = Counter(stem for own in stems for stem in own).most_common(_STEMS)
    columns = {stem: column for column, (stem, uses) in enumerate(common) if uses >= 3}
    used = np.zeros((len(texts), len(columns)), np.float32)
    for row, own in zip(used, stems, strict=True):
        row[[columns[stem] for stem in own if stem in columns]] = 1
    return unit(used * np.log(len(texts) / used.sum(axis=0)))


def centred(points: Vectors) -> Vectors:
    """Without what all the points share. A few points' mean is mostly their topics, so less of it is taken."""
    return unit(points - points.sum(axis=0) / (len(points) + 8))
