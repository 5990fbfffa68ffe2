"""Labelled texts to a corpus: numbered words, in an order that owes nothing to the rows' own."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp import _counts, _features, _text
from hbbp._inputs import MOST_INTENTS, Label, batches, in_order, shown, warn
from hbbp._sparse import Sparse, starts_of
from hbbp._table import Table

_MOST_LISTED = 5
_FEWEST_TELLING = 15


class Corpus(NamedTuple):
    """Texts grouped by class. The classes are the intents and then, perhaps empty, OOS."""

    intents: list[Label]
    class_starts: NDArray[np.int64]  # the first text of each class
    vocabulary: list[bytes]  # most frequent first
    tokens: NDArray[np.int32]  # word numbers; -1 ends a text

    @property
    def class_sizes(self) -> NDArray[np.int64]:
        """n_j."""
        return np.diff(self.class_starts)

    def class_of_each_text(self) -> NDArray[np.int32]:
        return np.repeat(np.arange(len(self.intents) + 1, dtype=np.int32), self.class_sizes)

    def text_starts(self) -> NDArray[np.int64]:
        """Where each text starts in `tokens`, and where the last one ends."""
        return np.concatenate([[0], np.flatnonzero(self.tokens < 0) + 1], dtype=np.int64)


class Features(NamedTuple):
    """A corpus's features: its words, then its pairs and subwords."""

    starts: NDArray[np.int64]  # of each text's part of `members`
    members: NDArray[np.int32]
    keys: NDArray[np.uint64]  # of the pairs and subwords
    is_common: NDArray[np.bool_]  # made of common words alone
    is_stem: NDArray[np.bool_]  # a word's first three or four characters

    @property
    def width(self) -> int:
        return len(self.is_common)

    def families(self) -> NDArray[np.uint8]:
        """0 for each word, 1 for each pair and 2 for each subword."""
        families = np.zeros(self.width, np.uint8)
        families[self.width - len(self.keys) :] = self.keys & np.uint64(3)
        return families

    def counts(
        self, class_starts: NDArray[np.int64], is_counted: NDArray[np.bool_] | None = None
    ) -> Sparse:
        """M, as classes × features: how many of a class's texts hold a feature."""
        if is_counted is None:
            is_counted = np.ones(len(self.starts) - 1, np.bool_)
        return Sparse(
            *_counts.count_by_class(self.starts, self.members, class_starts, self.width, is_counted)
        )


def features_of(
    vocabulary: list[bytes],
    tokens: NDArray[np.int32],
    *,
    words_only: bool,
    common: Iterable[bytes] = (),
) -> Features:
    common = set(common)
    is_common = np.fromiter(map(common.__contains__, vocabulary), np.uint8)
    return Features(*_features.extract(vocabulary, tokens, words_only, is_common))


def spellings_of(texts: list[str]) -> list[bytes]:
    """Each text's words, joined: equal exactly when a model cannot tell the texts apart."""
    return [spelling for batch in batches(texts) for spelling in _text.canonical(batch)]


def looks_trained_on(texts: list[str], table: Table) -> bool:
    """Whether a table has every word pair of these texts. New texts nearly always bring some."""
    spellings = list(set(spellings_of(texts[:: 1 + len(texts) // 1000])) - {b""})
    if len(spellings) < _FEWEST_TELLING:
        return False
    keys = features_of(*number_words(spellings), words_only=False).keys
    return bool(np.isin(keys, table.keys).all())


def gather(
    texts: list[str],
    labels: list[Label],
    oos_label: Label,
    *,
    distinct: bool,
) -> Corpus:
    """Group checked rows by class, counting a repeated text once if `distinct`."""
    intents = [label for label in in_order(labels) if label != oos_label]
    if not intents:
        raise ValueError(f"every label is {oos_label!r}: at least one intent needs examples")
    if len(intents) > MOST_INTENTS:
        raise ValueError(f"labels has {len(intents):,} intents; the limit is {MOST_INTENTS:,}")

    spellings = spellings_of(texts)
    groups: dict[Label, list[bytes]] = {label: [] for label in [*intents, oos_label]}
    for spelling, label in zip(spellings, labels, strict=True):
        if spelling:
            groups[label].append(spelling)
    for intent in intents:
        if not groups[intent]:
            row = labels.index(intent)
            raise ValueError(
                f"no example of {intent!r} has a word in it: texts[{row}] is {shown(texts[row])}"
            )
    _warn_of_mistakes(texts, labels, spellings, oos_label)

    classes = [sorted(set(group) if distinct else group) for group in groups.values()]
    vocabulary, tokens = number_words(list(chain.from_iterable(classes)))
    return Corpus(intents, starts_of(list(map(len, classes))), vocabulary, tokens)


def number_words(spellings: list[bytes]) -> tuple[list[bytes], NDArray[np.int32]]:
    """The vocabulary and tokens of canonical texts."""
    numbers: defaultdict[bytes, int] = defaultdict(count().__next__, {_text.END: -1})
    blocks = []
    for start in range(0, len(spellings), 512):
        words = _text.SPACED_END.join([*spellings[start : start + 512], b""]).split()
        blocks.append(np.fromiter(map(numbers.__getitem__, words), np.int32, len(words)))
    tokens = np.concatenate(blocks)
    vocabulary = list(numbers)[1:]
    frequencies = np.bincount(tokens + 1)[1:]
    order = np.argsort(-frequencies, kind="stable")
    ranks = np.full(len(order) + 1, -1, np.int32)  # the last entry keeps -1 as it is
    ranks[order] = np.arange(len(order))
    return [vocabulary[word] for word in order.tolist()], ranks[tokens]


def _warn_of_mistakes(
    texts: list[str], labels: list[Label], spellings: list[bytes], oos_label: Label
) -> None:
    first_labels: dict[bytes, Label] = {}
    conflicts, wordless = [], []
    for row, (spelling, label) in enumerate(zip(spellings, labels, strict=True)):
        if not spelling:
            if label != oos_label:
                wordless.append(f"texts[{row}] is {shown(texts[row])}")
        elif (first := first_labels.setdefault(spelling, label)) != label:
            conflicts.append(f"{shown(texts[row])} is under {first!r} and {label!r}")
    _warn("the same text has two labels", list(dict.fromkeys(conflicts)))
    _warn("texts without words teach nothing and are always out of scope", wordless)


def _warn(problem: str, cases: list[str]) -> None:
    if cases:
        more = f"; and {len(cases) - _MOST_LISTED} more" if len(cases) > _MOST_LISTED else ""
        warn(f"{problem}: {'; '.join(cases[:_MOST_LISTED])}{more}")
