"""Unlabelled traffic that a model learns from."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple, Self

from hbbp._utils.validation import batches

MAX_SAMPLE = 100_000
_MAX_CHARACTERS = 2000  # a longer line is a document or a dump, not a query


class LogUse(NamedTuple):
    """How much of `fit`'s `unlabelled` texts was used."""

    rows: int
    """How many were given."""
    read: int
    """The different ones that were tried: a sample, of a large log."""
    used: int
    """Those whose intent was clear enough to learn from."""

    def __str__(self) -> str:
        return (
            f"learnt from {self.used:,} of {self.read:,} different unlabelled texts, "
            f"taken from {self.rows:,} rows"
        )


class Log(NamedTuple):
    rows: int
    sample: list[str]  # of the distinct texts

    @classmethod
    def sampled(cls, texts: Iterable[str]) -> Self:
        """Those with the lowest hashes, so that row order changes nothing and memory is bounded."""
        rows, kept = 0, set[tuple[int, str]]()
        for batch in batches(texts, "unlabelled"):
            rows += len(batch)
            kept.update(
                (zlib.crc32(text.encode(errors="replace")), text)
                for text in batch
                if len(text) <= _MAX_CHARACTERS
            )
            if len(kept) > 2 * MAX_SAMPLE:
                kept = set(sorted(kept)[:MAX_SAMPLE])
        return cls(rows, [text for _, text in sorted(kept)[:MAX_SAMPLE]])
