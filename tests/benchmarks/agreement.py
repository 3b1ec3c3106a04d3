"""Measures of agreement between people's labels and ours."""

from collections import Counter
from math import exp, lgamma, log
from statistics import mean


def kappa(truth, found, among):
    """Cohen's kappa of two sets of comments, counting only those in `among`."""
    both, in_truth, in_found = len(truth & found & among), len(truth & among), len(found & among)
    expected = in_truth * in_found / len(among)
    room = (in_truth + in_found) / 2 - expected
    return (both - expected) / room if room else 0


def jaccard(one, other):
    return len(one & other) / len(one | other)


def macro_f1(truth, found):
    pairs, sizes = Counter(zip(truth, found, strict=True)), Counter(truth) + Counter(found)
    return mean(2 * pairs[label, label] / sizes[label] for label in set(truth))


def flipped(truth, found):
    """The share of positive and negative texts that got the opposite label."""
    polar = [(label, guess) for label, guess in zip(truth, found, strict=True) if label != "neutral"]
    return mean(guess not in (label, "neutral") for label, guess in polar)


def adjusted_mutual_information(truth, found):
    """As Vinh, Epps and Bailey (2010) define it, with the arithmetic mean of the entropies."""
    total, first, second = len(truth), Counter(truth).values(), Counter(found).values()
    entropies = _entropy(first) + _entropy(second)
    mutual = entropies - _entropy(Counter(zip(truth, found, strict=True)).values())
    expected = sum(_expected_information(a, b, total) for a in first for b in second)
    return (mutual - expected) / (entropies / 2 - expected)


def _entropy(sizes):
    total = sum(sizes)
    return log(total) - sum(size * log(size) for size in sizes) / total


def _expected_information(a, b, total):
    """What a label of size `a` and a cluster of size `b` add, if their overlap is hypergeometric."""
    overlaps = range(max(1, a + b - total), min(a, b) + 1)
    chances = (exp(_log_comb(a, k) + _log_comb(total - a, b - k) - _log_comb(total, b)) for k in overlaps)
    return sum(chance * k / total * log(k * total / (a * b)) for k, chance in zip(overlaps, chances, strict=True))


def _log_comb(n, k):
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
