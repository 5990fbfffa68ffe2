"""A corpus's features, and their counts by class."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._features.counts import count_by_class
from hbbp._features.extraction import extract, sum_by_row
from hbbp._utils.csr import CSR, indptr_of


class Features(NamedTuple):
    """A corpus's features: its words, then its pairs and subwords.

    A text has its distinct words and pairs, and each subword once for each of its words that does.
    """

    indptr: NDArray[np.int64]  # with `indices`, each text's words and pairs in CSR form
    indices: NDArray[np.int32]
    subword_indptr: NDArray[np.int64]  # with `subwords`, each word's subwords
    subwords: NDArray[np.int32]
    keys: NDArray[np.uint64]  # of the pairs and subwords
    is_stop: NDArray[np.bool_]  # made of stop words alone
    is_stem: NDArray[np.bool_]  # a word's first three or four characters

    @property
    def width(self) -> int:
        return len(self.is_stop)

    def families(self) -> NDArray[np.uint8]:
        """0 for each word, 1 for each pair and 2 for each subword."""
        families = np.zeros(self.width, np.uint8)
        families[self.width - len(self.keys) :] = self.keys & np.uint64(3)
        return families

    def totals(self, weights: NDArray[np.floating]) -> NDArray[np.float64]:
        """The sum of the weights of each text's features."""
        sums = weights.astype(np.float64)
        of_subwords = sum_by_row(self.subword_indptr, self.subwords, sums)
        sums[: len(of_subwords)] += of_subwords
        return sum_by_row(self.indptr, self.indices, sums)

    def lengths(self) -> NDArray[np.int64]:
        """How many features each text has."""
        return self.totals(np.ones(self.width)).astype(np.int64)

    def with_stems_alone(self) -> Features:
        """Without the words' other subwords."""
        is_kept = self.is_stem[self.subwords]
        return self._replace(
            subword_indptr=indptr_of(is_kept)[self.subword_indptr], subwords=self.subwords[is_kept]
        )

    def counts(
        self, class_starts: NDArray[np.int64], is_counted: NDArray[np.bool_] | None = None
    ) -> CSR:
        """M, as classes × features: how many of a class's texts hold a feature."""
        if is_counted is None:
            is_counted = np.ones(len(self.indptr) - 1, np.bool_)
        return CSR(*count_by_class(self, class_starts, is_counted))


def features_of(
    vocabulary: list[bytes],
    tokens: NDArray[np.int32],
    *,
    words_only: bool,
    stop_words: Iterable[bytes] = (),
) -> Features:
    stop_words = set(stop_words)
    is_stop = np.fromiter(map(stop_words.__contains__, vocabulary), np.uint8)
    return Features(*extract(vocabulary, tokens, words_only, is_stop))
