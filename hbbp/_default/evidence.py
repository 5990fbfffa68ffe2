"""The generative score: how much likelier a text is under an intent than under one not seen yet.

With c_j = κ·n_j, every intent that never saw a feature gives it the same probability, κ/(1 + κ) of
its baseline b. That part of the ratio is shared, and what is left is as sparse as the counts.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._core import Hierarchy
from hbbp._corpus import Corpus, Features
from hbbp._posterior import Sampling, infer, root_concentration
from hbbp._sparse import Row, Sparse

_CONCENTRATION_PER_EXAMPLE = 0.52  # κ
_POSTERIOR_DRAWS = 16
_UNSEEN_DRAWS = 32
_MOST_OVER_MEDIAN = 4
_USUAL_LENGTH = 400  # features: about twenty words


class Evidence(NamedTuple):
    """A class's log ratio is its weights + its constant + size·slope - the shared weights."""

    weights: list[Row]  # of each class
    constants: NDArray[np.float64]  # of each class
    slope: float
    shared: NDArray[np.float32]  # of each feature


def count(corpus: Corpus, features: Features) -> tuple[Sparse, NDArray[np.int64]]:
    """M and n_j, without the texts that are far longer than their class's others.

    A query lacks nearly all the features of a pasted document, so one of those would count against
    its intent on every query. The correction, which scales each text, still learns from it.
    """
    lengths = np.split(np.diff(features.starts), corpus.class_starts[1:-1])
    is_usual = [own <= _MOST_OVER_MEDIAN * _lower_median(own) + _USUAL_LENGTH for own in lengths]
    counts = features.counts(corpus.class_starts, np.concatenate(is_usual))
    return counts, np.array([own.sum() for own in is_usual], np.int64)


def _lower_median(values: NDArray[np.int64]) -> int:
    return int(np.sort(values)[(len(values) - 1) // 2]) if len(values) else 0


def weigh(
    features: Features,
    counts: Sparse,
    class_sizes: NDArray[np.int64],
    sizes: NDArray[np.float32],
    family_sizes: NDArray[np.float32],
    seed: int,
) -> Evidence:
    """The full Bernoulli log ratio, with each feature's term multiplied by its size."""
    baselines, unseen_rates = _baselines(features, counts, class_sizes, seed)
    kept = _CONCENTRATION_PER_EXAMPLE / (1 + _CONCENTRATION_PER_EXAMPLE)
    floors = kept * baselines
    log_not_floors = np.log1p(-floors)
    shared = sizes * (log_not_floors - np.log1p(-baselines))

    weights = []
    fewer_unseen = (1 - kept) * (family_sizes * unseen_rates).sum()
    constants = np.full(counts.height, shared.sum() + fewer_unseen)
    for number, class_size in enumerate(np.maximum(class_sizes, 1).tolist()):
        seen, holders = counts.row(number)
        floor, size = floors[seen], sizes[seen]
        probability = floor + holders * np.float64((1 - kept) / class_size)
        absent = size * (np.log1p(-probability) - log_not_floors[seen])
        weights.append((seen, (size * np.log(probability / floor) - absent).astype(np.float32)))
        constants[number] += absent.sum()
    return Evidence(weights, constants, math.log(kept), shared.astype(np.float32))


def _baselines(
    features: Features, counts: Sparse, class_sizes: NDArray[np.int64], seed: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """E[b|x] of each feature and λ of each family. Each family is a process of its own."""
    concentrations = _CONCENTRATION_PER_EXAMPLE * np.maximum(class_sizes, 1)
    texts = int(class_sizes.sum())
    by_feature = counts.transposed(features.width)
    totals = counts.column_sums(features.width)
    families, no_mass = features.families(), np.zeros(features.width)
    sampling = Sampling(_POSTERIOR_DRAWS, _UNSEEN_DRAWS, 0, seed)

    baselines, rates = np.zeros(features.width), np.zeros(3)
    for family in range(3):
        members = np.flatnonzero((families == family) & (totals > 0)).astype(np.int64)
        mass = totals[members].sum() / texts
        root = root_concentration(len(members), mass, texts)
        hierarchy = Hierarchy(root, concentrations, class_sizes)
        posterior = infer(hierarchy, by_feature, members, no_mass, sampling)
        baselines[members], rates[family] = posterior.means, mass * posterior.unseen_rate
    return baselines, rates
