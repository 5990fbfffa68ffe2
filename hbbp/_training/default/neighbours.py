"""Topic models: what an intent learns from its neighbours, the intents it is most confused with.

The SVM sets an intent against its neighbours, so it gives little weight to the words that they
share. A second linear model learns that shared topic from many more texts. The neighbours' texts
get soft targets between the intent's own and the negatives', higher for nearer neighbours.
"""

import numpy as np
from numpy.typing import NDArray

from hbbp._features.corpus import Corpus
from hbbp._features.features import Features
from hbbp._training.default.hard_negatives import HardNegatives
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._training.default.solver import Solver, suits_sharing
from hbbp._utils.csr import Row, indptr_of


def topic_weights(corpus: Corpus, hyper: Hyperparameters) -> NDArray[np.float32]:
    """How much each class's topic counts: little with few examples, nothing without neighbours."""
    count, examples = _neighbour_count(corpus, hyper), corpus.class_sizes[:-1]
    shares = count / (count + hyper.topic_half_neighbours) * examples
    shares /= examples + hyper.topic_half_examples
    return np.append(hyper.topic_weight * shares, 0).astype(np.float32)  # OOS has no topic


def _neighbour_count(corpus: Corpus, hyper: Hyperparameters) -> int:
    return min(len(corpus.intents) // hyper.intents_per_neighbour, hyper.max_neighbours)


class Topics:
    """Fits each intent's topic model."""

    def __init__(
        self,
        corpus: Corpus,
        features: Features,
        feature_weights: NDArray[np.float32],
        scales: NDArray[np.float32],
        negatives: HardNegatives,
        hyper: Hyperparameters,
    ) -> None:
        factors = np.array([hyper.topic_word_factor, hyper.topic_pair_factor, 0], np.float32)
        factors = factors[features.families()]
        factors[features.is_stem] = hyper.topic_stem_factor
        self._solver = Solver(
            features.with_stems_alone(),
            feature_weights * factors,
            np.ones_like(factors),
            scales,
            hyper.topic_cost,
            hyper.topic_intercept_weight,
            suits_sharing(features, len(corpus.class_sizes)),
        )
        self._class_starts, self._negatives, self._hyper = corpus.class_starts, negatives, hyper
        self._weights, count = topic_weights(corpus, hyper), _neighbour_count(corpus, hyper)
        self._targets = np.linspace(1, hyper.farthest_target, count + 1, dtype=np.float32)[1:]
        self._hubness = np.sqrt(negatives.total_confusions())

    def neighbours_of(self, number: int) -> NDArray[np.intp]:
        """Nearest first. An intent that is confused with all the others counts for less."""
        confused, confusion = self._negatives.confusion(number)
        order = np.argsort(-confusion / self._hubness[confused], kind="stable")
        nearest: NDArray[np.intp] = confused[order[: len(self._targets) + 1]]
        return nearest[nearest != len(self._hubness) - 1][: len(self._targets)]  # not OOS

    def fit(self, number: int, seed: int) -> tuple[Row, float]:
        """Coefficients and an intercept, which give about 0 to a text of another topic."""
        weight, hyper = self._weights[number], self._hyper
        if not weight:
            return self._solver.take(), 0
        own = np.arange(*self._class_starts[number : number + 2])
        neighbours = self.neighbours_of(number)
        limit = min(len(own), hyper.max_neighbour_texts)  # or large ones would drown a small one
        related, counts = _sample(self._class_starts, neighbours, limit)
        group = np.append(number, neighbours)
        negatives = self._negatives_of(group, hyper.negatives_per_neighbour_text * limit)

        texts = np.concatenate([own, related, negatives], dtype=np.int32)
        duals = np.zeros(len(texts), np.float32)
        targets = self._targets[: len(neighbours)].repeat(counts)
        intercept = self._solver.solve(texts, duals, len(own), targets, hyper.topic_epochs, seed)
        indices, coefficients = self._solver.take()
        return (indices, weight * coefficients), float(weight) * (intercept + 1)

    def _negatives_of(self, group: NDArray[np.intp], limit: int) -> NDArray[np.int32]:
        """Texts from outside a group of classes, among up to `limit` hard negatives of each."""
        texts, classes = self._negatives.texts, self._negatives.classes
        near = np.sort(texts.indices[_sample(texts.indptr, group, limit)[0]])
        is_outside = np.ones(texts.height, np.bool_)
        is_outside[group] = False
        return near[is_outside[classes[near]] & (np.diff(near, prepend=-1) > 0)]


def _sample(
    starts: NDArray[np.int64], runs: NDArray[np.intp], limit: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Up to `limit` evenly spaced places in each of some runs, and how many that makes of each."""
    lengths = starts[runs + 1] - starts[runs]
    counts = np.minimum(lengths, limit)
    steps = np.arange(counts.sum()) - indptr_of(counts)[:-1].repeat(counts)
    places = starts[runs].repeat(counts) + steps * lengths.repeat(counts) // counts.repeat(counts)
    return places, counts
