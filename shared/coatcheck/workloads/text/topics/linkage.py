"""Average-linkage clustering, which scipy would bring at 115 MB."""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.intp]

ONE_OFF = -1
"""The label of a row that is in no cluster."""


def average_linkage(similarity: NDArray[np.float32], floor: float) -> Integers:
    """Join rows for as long as two groups' mean similarity reaches `floor`. Overwrites the symmetric `similarity`."""
    np.fill_diagonal(similarity, -np.inf)
    labels = np.arange(len(similarity))
    sizes = [1] * len(similarity)
    for start in range(len(similarity)):
        # Follow nearest neighbours until two choose each other: such a pair is safe to join at once.
        chain = [start]
        while chain:
            row = similarity[chain[-1]]
            nearest = int(row.argmax())
            if row[nearest] < floor:
                chain.pop()
            elif len(chain) == 1 or row[chain[-2]] < row[nearest]:
                chain.append(nearest)
            else:
                gone, kept = sorted((chain.pop(), chain.pop()))
                total = sizes[gone] * similarity[gone] + sizes[kept] * similarity[kept]
                sizes[kept] += sizes[gone]
                similarity[kept] = similarity[:, kept] = total / sizes[kept]
                similarity[gone] = similarity[:, gone] = -np.inf
                labels[labels == gone] = kept
    return renumbered(labels)


def renumbered(labels: Integers) -> Integers:
    """The same partition, numbered from 0 without gaps."""
    return np.unique(labels, return_inverse=True)[1]


def sums_by(labels: Integers, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """The sum of each cluster's rows."""
    return np.array([vectors[labels == label].sum(axis=0) for label in range(labels.max() + 1)])
