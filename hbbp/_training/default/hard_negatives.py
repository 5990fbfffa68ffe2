"""Hard-negative mining: the other classes that score each training text highest."""

import numpy as np
from numpy.typing import NDArray

from hbbp._features.corpus import Corpus
from hbbp._features.features import Features
from hbbp._scoring.table import Table
from hbbp._training.default.mining import top_other_classes
from hbbp._utils.csr import CSR, indptr_of

_MAX_EXACT_CLASSES, _MAX_EXACT_CELLS = 1024, 1 << 26  # the cells are words × classes
_STRONGEST_CELLS = 64


def row_limit(table: Table) -> int:
    """How many of a feature's coefficients fitting ranks the classes by: all, unless very many."""
    classes = len(table.constants)
    is_exact = classes <= _MAX_EXACT_CLASSES and classes * len(table.vocabulary) <= _MAX_EXACT_CELLS
    return classes if is_exact else _STRONGEST_CELLS


def scales_of(features: Features, table: Table) -> NDArray[np.float32]:
    """1 / √(total + padding) of each text."""
    return (1 / np.sqrt(features.totals(table.feature_weights) + table.padding)).astype(np.float32)


class HardNegatives:
    """For each text, up to `count` other classes that score it above `floor`.

    Attributes:
        classes: The class of each text.
        texts: Classes × texts. A class's hard negatives, each with its reciprocal rank.
    """

    def __init__(
        self, corpus: Corpus, features: Features, table: Table, count: int, floor: float
    ) -> None:
        """`table` has a row for each of the features, and no slopes."""
        self.classes = corpus.class_of_each_text()
        texts = features, scales_of(features, table), self.classes
        scores = table.coefficients, table.constants, table.intercepts
        others = top_other_classes(*texts, *scores, count, floor, row_limit(table))
        is_filled = others >= 0
        ranks = np.broadcast_to(np.arange(1, count + 1, dtype=np.float32), others.shape)
        by_text = CSR(
            indptr_of(is_filled.sum(axis=1)), others[is_filled], np.reciprocal(ranks[is_filled])
        )
        self.texts = by_text.transposed(len(corpus.class_sizes))
        self._by_own_class = by_text._replace(indptr=by_text.indptr[corpus.class_starts])

    def confusion(self, number: int) -> tuple[NDArray[np.intp], NDArray[np.number]]:
        """Other classes, each with its reciprocal ranks on this one's texts plus the reverse."""
        (others, theirs), (texts, own) = self._by_own_class.row(number), self.texts.row(number)
        classes, places = np.unique(np.append(others, self.classes[texts]), return_inverse=True)
        return classes.astype(np.intp), np.bincount(places, np.append(theirs, own))

    def total_confusions(self) -> NDArray[np.float64]:
        """The sum of each class's `confusion`."""
        count = self.texts.height
        by_owner = self.texts._replace(indices=self.classes[self.texts.indices])
        return self._by_own_class.column_sums(count) + by_owner.column_sums(count)
