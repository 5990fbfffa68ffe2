"""The discriminative correction: each class against the texts that come nearest to being it.

Most texts are plainly not of a given class, and solving for all of them would cost texts × classes.
So each class gets the few that it contends for: first by the generative scores, and then by those
of a draft of the correction.
"""

import numpy as np
from numpy.typing import NDArray

from hbbp._corpus import Corpus, Features
from hbbp._default.contest import Contest
from hbbp._default.kinship import Kinship
from hbbp._default.solver import Solver, scales_of
from hbbp._progress import Progress, part
from hbbp._sparse import Row, Sparse
from hbbp._table import Table

_COST = 8.0  # C
_INTERCEPT_SIZE = 0.125
_DRAFT_EPOCHS = 3
_FINAL_EPOCHS = 8
_LEAST_WEIGHT = 0.1  # times √size, for a feature of one text in a class of one
_FULL_CLASS = 24  # examples; a larger class drops no more, or it would lose its odd ones
_NO_AIMS = np.zeros(0, np.float32)


def correct(
    corpus: Corpus,
    features: Features,
    holders: NDArray[np.float64],
    table: Table,
    seed: int,
    progress: Progress,
) -> tuple[list[Row], NDArray[np.float32]]:
    """Each class's weights in `table` plus its correction and its topic, and their intercepts.

    `holders` is the number of texts that hold each feature.
    """
    scales = scales_of(features.starts, features.members, table.sizes, table.padding)
    solver = Solver(features.starts, features.members, table.sizes, scales, _COST, _INTERCEPT_SIZE)
    classes = len(corpus.class_sizes)
    problems = [_Problem(corpus, number, seed) for number in range(classes)]
    is_member = np.zeros(corpus.class_starts[-1], np.bool_)
    # Dropping small weights keeps memory in step with the data. A weight is worth more on a
    # frequent feature, and in a class that has few examples to go by.
    worths = (np.maximum(holders, 1) ** 0.25 / np.sqrt(table.sizes)).astype(np.float32)
    leasts = _LEAST_WEIGHT * np.minimum(corpus.class_sizes, _FULL_CLASS) ** 0.25

    contest = Contest(corpus, table, -np.inf, part(progress, 0, 0.1))  # no margin yet, so no floor
    kinship = Kinship(corpus, features, table.sizes, scales, contest)
    weights, intercepts = [], np.zeros(classes, np.float32)
    for number, problem in enumerate(problems):
        problem.renew(contest, is_member)
        intercepts[number] = problem.solve(solver, _DRAFT_EPOCHS)
        weights.append(solver.take(worths, leasts[number]))
        progress(0.1 + 0.15 * (number + 1) / classes)
    draft = table._replace(
        weights=Sparse.from_rows(weights).transposed(features.width),
        constants=np.zeros(classes, np.float32),
        intercepts=intercepts,
    )

    contest = Contest(corpus, draft, -1, part(progress, 0.25, 0.3))  # -1 is the margin
    generative = table.weights.transposed(classes)
    for number, problem in enumerate(problems):
        problem.renew(contest, is_member)
        topic, topic_intercept = kinship.fit(number, problem.seed)
        intercepts[number] = problem.solve(solver, _FINAL_EPOCHS) + topic_intercept
        solver.merge(*topic)
        solver.merge(*generative.row(number))
        weights[number] = solver.take(worths, leasts[number])
        progress(0.3 + 0.7 * (number + 1) / classes)
    return weights, intercepts


class _Problem:
    """One class's own texts, then the others that it must be told from, with their duals."""

    def __init__(self, corpus: Corpus, number: int, seed: int) -> None:
        self.number, self.seed = number, seed + number
        self.texts = np.arange(*corpus.class_starts[number : number + 2], dtype=np.int32)
        self.positives = len(self.texts)
        self.duals = np.zeros(self.positives, np.float32)

    def renew(self, contest: Contest, is_member: NDArray[np.bool_]) -> None:
        """Trade the negatives that do not matter for a contest's. `is_member` is scratch."""
        offered, _ = contest.texts.row(self.number)
        matters = self.duals > 0
        matters[: self.positives] = True
        kept = self.texts[matters]
        is_member[kept] = True
        new = offered[~is_member[offered]]
        is_member[kept] = False
        self.texts = np.concatenate([kept, new])
        self.duals = np.concatenate([self.duals[matters], np.zeros(len(new), np.float32)])

    def solve(self, solver: Solver, epochs: int) -> float:
        return solver.solve(self.texts, self.duals, self.positives, _NO_AIMS, epochs, self.seed)
