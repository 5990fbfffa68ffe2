"""The likelihood ratio of a text under an intent and under a new intent with no examples.

With c_j = κ·n_j, every intent that never saw a feature gives it the same probability, κ/(1 + κ) of
its baseline b. That part of the ratio is shared, and what is left is as sparse as the counts.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._core import Hierarchy
from hbbp._features.corpus import Corpus
from hbbp._features.features import Features
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._training.posterior import Sampling, infer, root_concentration
from hbbp._utils.csr import CSR, Row


class LikelihoodRatio(NamedTuple):
    """A class's log ratio is its coefficients + constant + total·slope - the shared ones."""

    coefficients: list[Row]  # of each class
    constants: NDArray[np.float64]  # of each class
    slope: float
    shared: NDArray[np.float32]  # of each feature


def count(
    corpus: Corpus, features: Features, hyper: Hyperparameters
) -> tuple[CSR, NDArray[np.int64]]:
    """M and n_j, without the texts that are far longer than their class's others.

    A query lacks nearly all the features of a pasted document, so one of those would count against
    its intent on every query. The SVM, which scales each text, still learns from it.
    """
    lengths = np.split(features.lengths(), corpus.class_starts[1:-1])
    factor, slack = hyper.outlier_length_factor, hyper.outlier_length_slack
    is_usual = [own <= factor * _lower_median(own) + slack for own in lengths]
    counts = features.counts(corpus.class_starts, np.concatenate(is_usual))
    return counts, np.array([own.sum() for own in is_usual], np.int64)


def _lower_median(values: NDArray[np.int64]) -> int:
    return int(np.sort(values)[(len(values) - 1) // 2]) if len(values) else 0


def likelihood_ratio(
    features: Features,
    counts: CSR,
    class_sizes: NDArray[np.int64],
    feature_weights: NDArray[np.float32],
    family_weights: NDArray[np.float32],
    hyper: Hyperparameters,
    seed: int,
) -> LikelihoodRatio:
    """The full Bernoulli log ratio, with each feature's term multiplied by its weight."""
    baselines, unseen_rates = _baselines(features, counts, class_sizes, hyper, seed)
    kept = hyper.concentration_per_example / (1 + hyper.concentration_per_example)
    floors = kept * baselines
    log_not_floors = np.log1p(-floors)
    shared = feature_weights * (log_not_floors - np.log1p(-baselines))

    coefficients = []
    fewer_unseen = (1 - kept) * (family_weights * unseen_rates).sum()
    constants = np.full(counts.height, shared.sum() + fewer_unseen)
    for number, class_size in enumerate(np.maximum(class_sizes, 1).tolist()):
        seen, frequencies = counts.row(number)
        floor, weight = floors[seen], feature_weights[seen]
        probability = floor + frequencies * np.float64((1 - kept) / class_size)
        absent = weight * (np.log1p(-probability) - log_not_floors[seen])
        coefficients.append(
            (seen, (weight * np.log(probability / floor) - absent).astype(np.float32))
        )
        constants[number] += absent.sum()
    return LikelihoodRatio(coefficients, constants, math.log(kept), shared.astype(np.float32))


def _baselines(
    features: Features,
    counts: CSR,
    class_sizes: NDArray[np.int64],
    hyper: Hyperparameters,
    seed: int,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """E[b|x] of each feature and λ of each family. Each family is a process of its own."""
    concentrations = hyper.concentration_per_example * np.maximum(class_sizes, 1)
    texts = int(class_sizes.sum())
    by_feature = counts.transposed(features.width)
    totals = counts.column_sums(features.width)
    families, no_mass = features.families(), np.zeros(features.width)
    sampling = Sampling(hyper.posterior_draws, hyper.unseen_draws, 0, seed)

    baselines, rates = np.zeros(features.width), np.zeros(3)
    for family in range(3):
        members = np.flatnonzero((families == family) & (totals > 0)).astype(np.int64)
        mass = totals[members].sum() / texts
        root = root_concentration(len(members), mass, texts)
        hierarchy = Hierarchy(root, concentrations, class_sizes)
        posterior = infer(hierarchy, by_feature, members, no_mass, sampling)
        baselines[members], rates[family] = posterior.means, mass * posterior.unseen_rate
    return baselines, rates
