"""Training rows and their weights. A row of weight w counts as w copies of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

from hbbp._model.log import Log
from hbbp._model.state import Examples, Model
from hbbp._utils.validation import Label, check_weights, labelled, warn

_MAX_COPIES = 10_000_000


class Rows(NamedTuple):
    examples: Examples
    weights: list[float] | None  # None if all are 1
    log: Log | None = None

    @classmethod
    def checked(
        cls, texts: Iterable[str], labels: Iterable[Label], weights: Iterable[float] | None
    ) -> Rows:
        """Without the rows of weight 0."""
        examples = Examples(*labelled(texts, labels))
        rows = cls(examples, check_weights(weights, len(examples.texts)))
        return rows.where(list(map(bool, rows.weights))) if rows.weights else rows

    @classmethod
    def of(cls, model: Model) -> Rows:
        return cls(model.needed_examples(), model.weights, model.log)

    def where(self, is_kept: list[bool]) -> Rows:
        texts, labels = self.examples
        examples = Examples([*compress(texts, is_kept)], [*compress(labels, is_kept)])
        return Rows(examples, self.weights and [*compress(self.weights, is_kept)], self.log)

    def then(self, later: Rows) -> Rows:
        (texts, labels), new = self.examples, later.examples
        examples = Examples(texts + new.texts, labels + new.labels)
        if not (self.weights or later.weights):
            return Rows(examples, None, self.log)
        weights = (self.weights or [1.0] * len(texts)) + (later.weights or [1.0] * len(new.texts))
        return Rows(examples, weights, self.log)


def repeated(examples: Examples, weights: list[float]) -> Examples:
    """For a model that counts every copy."""
    copies = [max(round(weight), 1) for weight in weights]
    if sum(copies) > max(_MAX_COPIES, len(copies)):
        raise ValueError(f"sample_weight adds up to over {_MAX_COPIES:,} rows: scale it down")
    if copies != weights:
        warn("this model counts whole rows, so sample_weight was rounded, to at least 1")
    return _copied(examples, copies)


def outvoting(examples: Examples, weights: list[float]) -> Examples:
    """For a model in which copies only vote on a text's label: just enough to settle each vote."""
    from hbbp._features.corpus import normalised_texts  # noqa: PLC0415  (0.4 ms)

    rows = list(zip(normalised_texts(*examples), examples.labels, strict=True))
    votes: defaultdict[bytes, defaultdict[Label, float]] = defaultdict(lambda: defaultdict(float))
    for (text, label), weight in zip(rows, weights, strict=True):
        votes[text][label] += weight
    counts, copies = Counter(rows), [1] * len(rows)
    last_rows = {pair: row for row, pair in enumerate(rows)}
    for text, own in votes.items():
        if len(own) > 1:
            enough, heaviest = 1 + max(counts[text, label] for label in own), max(own.values())
            for label in (label for label in own if own[label] == heaviest):
                copies[last_rows[text, label]] += enough - counts[text, label]
    return _copied(examples, copies)


def _copied(examples: Examples, copies: list[int]) -> Examples:
    rows = [row for row, count in enumerate(copies) for _ in range(count)]
    return Examples([examples.texts[row] for row in rows], [examples.labels[row] for row in rows])
