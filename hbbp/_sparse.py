"""The little of a sparse matrix that fitting needs. Importing SciPy takes longer than most fits."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hbbp import _counts

Row = tuple[NDArray[np.int32], NDArray[np.float32]]


def starts_of(lengths: Sequence[int] | NDArray[np.integer]) -> NDArray[np.int64]:
    """Where each of several runs of these lengths starts, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=starts[1:])
    return starts


class Sparse(NamedTuple):
    """Compressed sparse rows: row i's cells are those from starts[i] up to starts[i + 1]."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[np.float32]

    @classmethod
    def from_rows(cls, rows: Sequence[Row]) -> Self:
        columns, values = zip(*rows, strict=True)
        return cls(starts_of(list(map(len, columns))), *map(np.concatenate, (columns, values)))

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def row(self, number: int) -> Row:
        cells = slice(self.starts[number], self.starts[number + 1])
        return self.columns[cells], self.values[cells]

    def row_of_each_cell(self) -> NDArray[np.int32]:
        return np.repeat(np.arange(self.height, dtype=np.int32), np.diff(self.starts))

    def column_sums(self, width: int) -> NDArray[np.float64]:
        return np.bincount(self.columns, self.values, width).astype(np.float64, copy=False)

    def transposed(self, width: int) -> "Sparse":
        return Sparse(*_counts.transpose(*self, width))
