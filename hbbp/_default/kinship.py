"""What an intent learns from its kin: the intents that it is most confused with.

The correction sets an intent against its kin, so it spends its weights on what tells them apart,
and gives little to the words of their common topic. A second model learns the topic, from many more
texts: those of the kin should score between the intent's own and the rest, the nearer the higher.
"""

import numpy as np
from numpy.typing import NDArray

from hbbp import _features
from hbbp._corpus import Corpus, Features
from hbbp._default.contest import Contest
from hbbp._default.solver import Solver
from hbbp._sparse import Row, starts_of

_MOST_KIN = 16
_INTENTS_FOR_ONE_KIN = 5
_FARTHEST_AIM = -0.6  # the aims fall evenly to this from 1, the margin of the intent's own texts
_MOST_BORROWED = 256  # texts from each of the kin: more would add time and nothing else
_NEGATIVES_PER_BORROWED = 4
# Times their sizes in the table. Other subwords than stems would triple the time, for no gain.
_FAMILY_FACTORS = np.array([2, 1.5, 0], np.float32)
_STEM_FACTOR = np.float32(4.5)
_COST = 2.0  # C
_INTERCEPT_SIZE = 0.05
_EPOCHS = 4
_MOST_WEIGHT = 0.9  # beside the correction's
_EXAMPLES_FOR_HALF = 3
_KIN_FOR_HALF = 2


def topic_weights(corpus: Corpus) -> NDArray[np.float32]:
    """How much each class's topic counts: little with few examples, and nothing without kin."""
    kin, examples = _kin_count(corpus), corpus.class_sizes[:-1]
    shares = kin / (kin + _KIN_FOR_HALF) * examples / (examples + _EXAMPLES_FOR_HALF)
    return np.append(_MOST_WEIGHT * shares, 0).astype(np.float32)  # OOS is no topic


def _kin_count(corpus: Corpus) -> int:
    return min(len(corpus.intents) // _INTENTS_FOR_ONE_KIN, _MOST_KIN)


class Kinship:
    """Fits each intent's model of its topic."""

    def __init__(
        self,
        corpus: Corpus,
        features: Features,
        sizes: NDArray[np.float32],
        scales: NDArray[np.float32],
        contest: Contest,
    ) -> None:
        factors = np.where(features.is_stem, _STEM_FACTOR, _FAMILY_FACTORS[features.families()])
        lists = _features.select(features.starts, features.members, factors > 0)
        self._solver = Solver(*lists, sizes * factors, scales, _COST, _INTERCEPT_SIZE)
        self._class_starts, self._contest = corpus.class_starts, contest
        self._weights = topic_weights(corpus)
        self._aims = np.linspace(1, _FARTHEST_AIM, _kin_count(corpus) + 1, dtype=np.float32)[1:]
        self._commonness = np.sqrt(contest.total_confusions())

    def kin_of(self, number: int) -> NDArray[np.intp]:
        """Nearest first. An intent that is confused with all the others counts for less."""
        confusion = self._contest.confusion(number)[:-1]
        confused = np.flatnonzero(confusion)
        closeness = confusion[confused] / self._commonness[confused]
        return confused[np.argsort(-closeness, kind="stable")[: len(self._aims)]]

    def fit(self, number: int, seed: int) -> tuple[Row, float]:
        """Weights and an intercept, which give about 0 to a text of another topic."""
        weight = self._weights[number]
        if not weight:
            return self._solver.take(), 0
        own, kin = np.arange(*self._class_starts[number : number + 2]), self.kin_of(number)
        most = min(len(own), _MOST_BORROWED)  # or large kin would drown a small intent
        borrowed, counts = _sample(self._class_starts, kin, most)
        negatives = self._strangers(np.append(number, kin), _NEGATIVES_PER_BORROWED * most)

        texts = np.concatenate([own, borrowed, negatives], dtype=np.int32)
        duals, aims = np.zeros(len(texts), np.float32), self._aims[: len(kin)].repeat(counts)
        intercept = self._solver.solve(texts, duals, len(own), aims, _EPOCHS, seed)
        columns, weights = self._solver.take()
        return (columns, weight * weights), float(weight) * (intercept + 1)

    def _strangers(self, group: NDArray[np.intp], most: int) -> NDArray[np.int32]:
        """Other classes' texts, among up to `most` of those that each member contends for."""
        contest = self._contest
        near = np.sort(contest.texts.columns[_sample(contest.texts.starts, group, most)[0]])
        is_stranger = np.ones(contest.texts.height, np.bool_)
        is_stranger[group] = False
        return near[is_stranger[contest.owners[near]] & (np.diff(near, prepend=-1) > 0)]


def _sample(
    starts: NDArray[np.int64], runs: NDArray[np.intp], most: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Up to `most` evenly spaced places in each of some runs, and how many that makes of each."""
    lengths = starts[runs + 1] - starts[runs]
    counts = np.minimum(lengths, most)
    steps = np.arange(counts.sum()) - starts_of(counts)[:-1].repeat(counts)
    places = starts[runs].repeat(counts) + steps * lengths.repeat(counts) // counts.repeat(counts)
    return places, counts
