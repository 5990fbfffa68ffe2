"""One-vs-rest linear SVMs, each trained on its own hard negatives.

Most texts are easy negatives for a given class, and solving for all of them would cost texts ×
classes. So negatives are mined twice: by the likelihood ratio, and then by a draft of the SVMs.
"""

import numpy as np
from numpy.typing import NDArray

from hbbp._features.corpus import Corpus
from hbbp._features.features import Features
from hbbp._scoring.table import Table
from hbbp._training.default.hard_negatives import HardNegatives, scales_of
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._training.default.neighbours import Topics
from hbbp._training.default.solver import Solver, suits_sharing
from hbbp._utils.csr import CSR, Row
from hbbp._utils.progress import Progress

_PRUNED_AS = 1024  # more classes raise every frequency, but not the use of any one coefficient
_NO_SOFT_TARGETS = np.zeros(0, np.float32)


def add_svms(
    corpus: Corpus,
    features: Features,
    frequencies: NDArray[np.float64],
    table: Table,
    likelihood: list[Row],
    hyper: Hyperparameters,
    seed: int,
    progress: Progress,
) -> tuple[list[Row], NDArray[np.float32]]:
    """Each class's coefficients in `table` plus its SVM's and its topic's, and the intercepts.

    `frequencies` is each feature's document frequency, and `likelihood` is the table's columns.
    """
    weights, scales = table.feature_weights, scales_of(features, table)
    classes, count = len(corpus.class_sizes), hyper.hard_negatives
    problems = [_Problem(corpus, number, seed) for number in range(classes)]
    is_member = np.zeros(corpus.class_starts[-1], np.bool_)
    # Pruning keeps memory in step with the data. A coefficient matters more on a frequent
    # feature, and in a class that has few examples.
    frequencies = frequencies * min(_PRUNED_AS / classes, 1)
    importances = (np.maximum(frequencies, 1) ** 0.25 / np.sqrt(weights)).astype(np.float32)
    cutoffs = np.minimum(corpus.class_sizes, hyper.pruning_max_examples) ** 0.25
    cutoffs *= hyper.pruning_threshold
    is_shared = suits_sharing(features, classes)
    solver = Solver(
        features, weights, importances, scales, hyper.cost, hyper.intercept_weight, is_shared
    )

    negatives = HardNegatives(corpus, features, table, count, -np.inf)
    topics = Topics(corpus, features, weights, scales, negatives, hyper)
    coefficients, intercepts = [], np.zeros(classes, np.float32)
    for number, problem in enumerate(problems):
        problem.renew(negatives, is_member)
        intercepts[number] = problem.solve(solver, hyper.draft_epochs)
        coefficients.append(solver.take(cutoffs[number]))
        progress(0.1 + 0.15 * (number + 1) / classes)
    draft = table._replace(
        coefficients=CSR.from_columns(coefficients, features.width),
        constants=np.zeros(classes, np.float32),
        intercepts=intercepts,
    )
    coefficients = []

    negatives = HardNegatives(corpus, features, draft, count, -1)  # the margin
    del draft
    for number, problem in enumerate(problems):
        problem.renew(negatives, is_member)
        topic, topic_intercept = topics.fit(number, problem.seed)
        intercepts[number] = problem.solve(solver, hyper.final_epochs) + topic_intercept
        solver.merge(*topic)
        solver.merge(*likelihood[number])
        coefficients.append(solver.take(cutoffs[number]))
        progress(0.3 + 0.7 * (number + 1) / classes)
    return coefficients, intercepts


class _Problem:
    """One class's positives, then its negatives, with their dual variables."""

    def __init__(self, corpus: Corpus, number: int, seed: int) -> None:
        self.number, self.seed = number, seed + number
        self.texts = np.arange(*corpus.class_starts[number : number + 2], dtype=np.int32)
        self.positives = len(self.texts)
        self.duals = np.zeros(self.positives, np.float32)

    def renew(self, negatives: HardNegatives, is_member: NDArray[np.bool_]) -> None:
        """Replace the negatives that are not support vectors. `is_member` is scratch space."""
        offered, _ = negatives.texts.row(self.number)
        is_kept = self.duals > 0
        is_kept[: self.positives] = True
        kept = self.texts[is_kept]
        is_member[kept] = True
        new = offered[~is_member[offered]]
        is_member[kept] = False
        self.texts = np.concatenate([kept, new])
        self.duals = np.concatenate([self.duals[is_kept], np.zeros(len(new), np.float32)])

    def solve(self, solver: Solver, epochs: int) -> float:
        return solver.solve(
            self.texts, self.duals, self.positives, _NO_SOFT_TARGETS, epochs, self.seed
        )
