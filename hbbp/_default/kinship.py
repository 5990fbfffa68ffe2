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
_MOST_EXAMPLES = 256  # of an intent: more would add time and nothing else
_NEGATIVES_PER_EXAMPLE = 4  # for the intent, and for each of its kin
# Times their sizes in the table. Other subwords than stems would triple the time, for no gain.
_FAMILY_FACTORS = np.array([2, 1.5, 0], np.float32)
_STEM_FACTOR = 4.5
_LEAST_HOLDERS = 3  # of a pair
_COST = 2.0  # C
_INTERCEPT_SIZE = 0.05
_EPOCHS = 4
_MOST_WEIGHT = 0.8  # beside the correction's
_EXAMPLES_FOR_HALF = 3  # of the mean intent: with so few, confusion says little of kinship


class Kinship:
    """Fits each class's model of its topic."""

    def __init__(
        self,
        corpus: Corpus,
        features: Features,
        holders: NDArray[np.float64],
        sizes: NDArray[np.float32],
        scales: NDArray[np.float32],
        contest: Contest,
    ) -> None:
        families = features.families()
        factors = np.where(features.is_stem, np.float32(_STEM_FACTOR), _FAMILY_FACTORS[families])
        factors[(families == 1) & (holders < _LEAST_HOLDERS)] = 0
        self._sizes = sizes = sizes * factors
        lists = _features.select(features.starts, features.members, sizes > 0)
        self._solver = Solver(*lists, sizes, scales, _COST, _INTERCEPT_SIZE)
        self._class_starts, self._contest = corpus.class_starts, contest
        self._oos = len(corpus.intents)
        count = min(len(corpus.intents) // _INTENTS_FOR_ONE_KIN, _MOST_KIN)
        self._aims = np.linspace(1, _FARTHEST_AIM, count + 1, dtype=np.float32)[1:]
        examples = float(corpus.class_sizes[:-1].mean())
        self._weight = _MOST_WEIGHT * examples / (examples + _EXAMPLES_FOR_HALF)
        self._commonness = np.sqrt(contest.total_confusions())

    def kin_of(self, number: int) -> NDArray[np.intp]:
        """Nearest first. An intent that is confused with all the others counts for less."""
        if number == self._oos:
            return np.zeros(0, np.intp)
        confusion = self._contest.confusion(number)[: self._oos]
        confused = np.flatnonzero(confusion)
        closeness = confusion[confused] / self._commonness[confused]
        return confused[np.argsort(-closeness, kind="stable")[: len(self._aims)]]

    def fit(self, number: int, seed: int) -> tuple[Row, float]:
        """Weights and an intercept, which give about 0 to a text of another topic."""
        contest, kin = self._contest, self.kin_of(number)
        group = np.append(number, kin)
        # No larger samples than its own, or large kin would drown a small intent.
        own = min(int(self._class_starts[number + 1] - self._class_starts[number]), _MOST_EXAMPLES)
        members, counts = _sample(self._class_starts, group, own)
        cells, _ = _sample(contest.texts.starts, group, _NEGATIVES_PER_EXAMPLE * own)
        near = np.sort(contest.texts.columns[cells])
        is_stranger = np.ones(self._oos + 1, np.bool_)
        is_stranger[group] = False
        negatives = near[is_stranger[contest.owners[near]] & (np.diff(near, prepend=-1) > 0)]

        texts = np.concatenate([members, negatives], dtype=np.int32)
        duals, aims = np.zeros(len(texts), np.float32), self._aims[: len(kin)].repeat(counts[1:])
        intercept = self._solver.solve(texts, duals, own, aims, _EPOCHS, seed)
        columns, weights = self._solver.take(self._sizes, 0)
        return (columns, weights * np.float32(self._weight)), self._weight * (intercept + 1)


def _sample(
    starts: NDArray[np.int64], runs: NDArray[np.intp], most: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Up to `most` evenly spaced places in each of some runs, and how many that makes of each."""
    lengths = starts[runs + 1] - starts[runs]
    counts = np.minimum(lengths, most)
    steps = np.arange(counts.sum()) - starts_of(counts)[:-1].repeat(counts)
    places = starts[runs].repeat(counts) + steps * lengths.repeat(counts) // counts.repeat(counts)
    return places, counts
