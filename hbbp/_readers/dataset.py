"""What every reader fills in, and how it complains."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

MAX_BYTES = 2**30
MAX_CELLS = 50_000_000


class ReadError(ValueError):
    """A file cannot be read as it stands. The message names the file, the place and the cause."""


class NotExamplesError(ReadError):
    """A sound file of some other kind, which a folder may hold beside its examples."""


class Places:
    """Where each row came from. A table's places are worded only when they are asked for."""

    def __init__(self) -> None:
        self.prefixes: list[str] = []
        self.numbers = array("I")  # 0 where the prefix is the whole place

    def __len__(self) -> int:
        return len(self.prefixes)

    def __getitem__(self, row: int) -> str:
        prefix, number = self.prefixes[row], self.numbers[row]
        return f"{prefix} {number}" if number else prefix

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))


@dataclass
class Dataset:
    """Labelled rows, the place each came from, and what was dropped, merged or guessed."""

    texts: list[str] = field(default_factory=list, repr=False)
    labels: list[str] = field(default_factory=list, repr=False)
    places: Places = field(default_factory=Places, repr=False)
    notes: list[str] = field(default_factory=list)

    def extend(self, other: Dataset) -> None:
        self.texts += other.texts
        self.labels += other.labels
        self.places.prefixes += other.places.prefixes
        self.places.numbers += other.places.numbers
        self.notes += other.notes

    def keep(self, mask: Sequence[bool]) -> None:
        for column in self.texts, self.labels, self.places.prefixes:
            column[:] = compress(column, mask)
        self.places.numbers = array("I", compress(self.places.numbers, mask))


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise ReadError(f"{name}: holds more than the limit of {MAX_BYTES:,} bytes")
