"""Round a table's coefficients to few distinct values, so that a file needs few bits for each."""

import numpy as np

from hbbp._scoring.table import Table, rounded

_MAX_FINE_CELLS = 1 << 16  # a smaller table makes a small file anyway
_OFFSET = np.float32(0.25)  # without it, most of the values would be spent near 0
_DROPPED_BITS = 19  # of a float's 23 bits of fraction
_BLOCK = 1 << 16  # stays in the cache


def quantised(table: Table) -> Table:
    """|coefficient| + ¼ is rounded to 16 steps an octave. Up to ±60, that makes 253 values.

    A large table's coefficients are changed in place.
    """
    cells = table.coefficients
    if len(cells.data) <= _MAX_FINE_CELLS:
        return table._replace(coefficients=cells._replace(data=rounded(cells.data)))
    for start in range(0, len(cells.data), _BLOCK):
        exact = cells.data[start : start + _BLOCK]
        bits = (np.abs(exact) + _OFFSET).view(np.uint32) + (1 << _DROPPED_BITS - 1)
        sizes = (bits >> _DROPPED_BITS << _DROPPED_BITS).view(np.float32) - _OFFSET
        np.copysign(sizes, exact, out=exact)
    return table
