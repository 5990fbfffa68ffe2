"""A minimal CSR matrix. Importing SciPy's takes longer than most fits."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hbbp._utils.transpose import gather, sum_by_column, transpose

Row = tuple[NDArray[np.int32], NDArray[np.float32]]
"""The indices and data of one row."""


def indptr_of(lengths: Sequence[int] | NDArray[np.integer | np.bool_]) -> NDArray[np.int64]:
    """Where each of several runs of these lengths starts, and where the last one ends."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=indptr[1:])
    return indptr


class CSR(NamedTuple):
    """Compressed sparse rows: row i's cells are those from indptr[i] up to indptr[i + 1]."""

    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    data: NDArray[np.float32]

    @classmethod
    def from_columns(cls, columns: Sequence[Row], height: int, factor: float = 1) -> Self:
        """Its cells are multiplied by `factor`."""
        return cls(*transpose([(None, *column) for column in columns], height, factor))

    @property
    def height(self) -> int:
        return len(self.indptr) - 1

    def row(self, number: int) -> Row:
        cells = slice(self.indptr[number], self.indptr[number + 1])
        return self.indices[cells], self.data[cells]

    def take(self, rows: NDArray[np.integer]) -> CSR:
        indptr = indptr_of(self.indptr[1:][rows] - self.indptr[:-1][rows])
        return CSR(indptr, *gather(self.indptr[:-1][rows], indptr, self.indices, self.data))

    def row_of_each_cell(self) -> NDArray[np.int32]:
        return np.repeat(np.arange(self.height, dtype=np.int32), np.diff(self.indptr))

    def column_sums(self, width: int) -> NDArray[np.float64]:
        return sum_by_column(self.indices, self.data, width)

    def transposed(self, width: int) -> CSR:
        return CSR(*transpose([self], width, 1))
