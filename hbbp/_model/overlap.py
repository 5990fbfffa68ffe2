"""Tell which rows a model was trained on, without keeping its sentences."""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hbbp._features.corpus import normalised, number_words
from hbbp._features.features import features_of
from hbbp._scoring.scorer import TableScorer


def fingerprints(scorer: TableScorer, texts: list[str]) -> NDArray[np.uint32]:
    """The CRC-32 of each text, normalised."""
    return np.fromiter(map(zlib.crc32, normalised(texts, scorer.tokeniser)), np.uint32, len(texts))


def distinct_fingerprints(normalised_texts: Iterable[bytes]) -> NDArray[np.uint32]:
    """In rising order, and without that of a text without words, which teaches nothing."""
    crcs = np.sort(np.fromiter(map(zlib.crc32, normalised_texts), np.uint32))
    return crcs.compress(np.diff(crcs, prepend=0) > 0)


def could_be_trained_on(
    scorer: TableScorer, texts: list[str], columns: list[int]
) -> NDArray[np.bool_]:
    """For a model without fingerprints: true of every training row, and of some new ones.

    A table has every word pair of its training rows. One of words alone has each word of a row in
    the column of the row's label.
    """
    table, read = scorer.table, normalised(texts, scorer.tokeniser)
    if len(table.keys):
        features = features_of(*number_words(read), words_only=False)
        is_new = np.zeros(features.width, np.bool_)
        is_new[features.families() > 0] = ~np.isin(features.keys, table.keys)
        new_so_far = np.append(0, np.cumsum(is_new[features.indices]))
        is_known = np.diff(new_so_far[features.indptr]) == 0
    else:
        is_known = np.array(
            [
                all(
                    token.number >= 0 and column in table.coefficients.row(token.number)[0]
                    for token in scorer.trace(text, []).tokens
                )
                for text, column in zip(texts, columns, strict=True)
            ]
        )
    return np.logical_and(is_known, list(map(bool, read)))  # type: ignore[no-any-return]
