"""Rows of weighted features beside rows of an encoder, and the search for similar rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._discovery import kernels
from hbbp._utils.csr import CSR, indptr_of

Numbers = NDArray[np.signedinteger[Any]]

_SEARCHED_CELLS = 128  # of each row, the strongest
_MIN_DEPTH = 64  # how many of a feature's rows a search visits, however large the log
_TOTAL_DEPTH = 2_000_000  # shared among the queries: up to 1,400 rows, a search visits them all
_DENSE_TARGETS = 2048  # compared with each query
_BLOCK = 1024


class Vectors(NamedTuple):
    """Each row is a sparse part of positive values followed by a dense part."""

    sparse: CSR
    width: int  # of the sparse part
    dense: NDArray[np.float32]  # has no columns without an encoder

    @property
    def height(self) -> int:
        return self.sparse.height

    def dots(self, rows: Numbers, others: Vectors, other_rows: Numbers) -> NDArray[np.float64]:
        """The dot product of each of `rows` with its counterpart in `other_rows`."""
        order = np.argsort(other_rows)
        dots = np.empty(len(order))
        dots[order] = kernels.dots(
            self, rows[order].astype(np.int32), others, other_rows[order].astype(np.int32)
        )
        return dots

    def lengths(self) -> NDArray[np.float64]:
        rows = np.arange(self.height)
        return np.sqrt(self.dots(rows, self, rows))

    def unit(self, length: float = 1.0) -> Vectors:
        """Each row scaled to this length."""
        return self.scaled(length / self.lengths())

    def scaled(self, factors: NDArray[np.floating]) -> Vectors:
        scales = factors.astype(np.float32)
        values = self.sparse.data * np.repeat(scales, np.diff(self.sparse.indptr))
        return self._replace(
            sparse=self.sparse._replace(data=values), dense=self.dense * scales[:, None]
        )

    def sums(self, groups: Numbers) -> Vectors:
        """A row for each group number. Rows in group -1 are left out."""
        members = members_of(groups)
        dense = np.zeros((members.height, self.dense.shape[1]), np.float32)
        for group in range(members.height if dense.size else 0):
            dense[group] = self.dense[members.row(group)[0]].sum(axis=0)
        sparse = kernels.product(members, self.sparse, self.width, self.width, self.width)
        return Vectors(CSR(*sparse), self.width, dense)

    def strongest(self, most: int) -> Vectors:
        """Without all but the `most` largest cells of each row's sparse part."""
        identity = members_of(np.arange(self.height))
        sparse = kernels.product(identity, self.sparse, self.width, most, self.width)
        return self._replace(sparse=CSR(*sparse))

    def candidates(self, targets: Vectors, count: int) -> NDArray[np.int32]:
        """For each row, targets likely to be the nearest: `count` by each part, -1 for none."""
        queries = self.strongest(_SEARCHED_CELLS)
        searched = queries if targets is self else targets.strongest(_SEARCHED_CELLS)
        depth = max(_MIN_DEPTH, _TOTAL_DEPTH // self.height)
        postings = searched.sparse.transposed(self.width)
        indptr, indices, _ = kernels.product(queries.sparse, postings, targets.height, count, depth)
        found = np.full((self.height, count), -1, np.int32)
        found[np.arange(count) < np.diff(indptr)[:, None]] = indices
        if not self.dense.size:
            return found

        by_encoder = np.full_like(found, -1)
        all_rows, all_targets = np.arange(self.height), np.arange(targets.height)
        for rows, others in _blocks(self.dense, all_rows, targets.dense, all_targets):
            most = min(count, len(others))
            distances = -self.dense[rows] @ targets.dense[others].T
            nearest = np.argpartition(distances, most - 1)[:, :most]
            by_encoder[rows, :most] = np.sort(others[nearest])
        return np.hstack([found, by_encoder])


def members_of(groups: Numbers) -> CSR:
    """A row for each group number, with a 1 for each of its members."""
    indices = groups[groups >= 0].astype(np.int32)
    indptr = indptr_of((groups >= 0).astype(np.int64))
    count = int(groups.max()) + 1
    return CSR(indptr, indices, np.ones(len(indices), np.float32)).transposed(count)


def _blocks(
    queries: NDArray[np.float32], rows: Numbers, targets: NDArray[np.float32], others: Numbers
) -> Iterator[tuple[Numbers, Numbers]]:
    """Blocks of query rows, each with the target rows in its part of the space."""
    if len(others) <= _DENSE_TARGETS:
        yield from ((rows[k : k + _BLOCK], others) for k in range(0, len(rows), _BLOCK))
        return
    sample = targets[others[:: len(others) // 256]]
    axis = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][0]
    places = (targets @ axis)[others]
    low, high = np.array_split(others[np.argsort(places, kind="stable")], 2)
    is_low = (queries @ axis)[rows] < np.median(places)
    yield from _blocks(queries, rows[is_low], targets, low)
    yield from _blocks(queries, rows[~is_low], targets, high)
