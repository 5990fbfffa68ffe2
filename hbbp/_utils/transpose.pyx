"""The sparse operations that NumPy does slowly."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from hbbp._utils.prefetch cimport prefetch

import numpy as np

cdef enum:
    AHEAD = 16  # cells


def transpose(list blocks, Py_ssize_t width, float factor):
    """A counting sort by column of the cells of some blocks of rows, times `factor`.

    A block is an indptr, or None for a single row, and then indices and data.
    """
    cdef int64_t[::1] cursors = np.zeros(width + 2, np.int64)
    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const float[::1] data
    cdef Py_ssize_t row = 0, own, last, k, place
    for _, indices, _ in blocks:
        for k in range(indices.shape[0]):
            cursors[indices[k] + 2] += 1
        PyErr_CheckSignals()
    for k in range(width):
        cursors[k + 2] += cursors[k + 1]

    cdef int32_t[::1] rows = np.empty(cursors[width + 1], np.int32)
    cdef float[::1] moved = np.empty(cursors[width + 1], np.float32)
    # The first rows would touch every page, and on a large table Ctrl-C would wait for that.
    for k in range(0, rows.shape[0], 1 << 16):
        rows[k], moved[k] = 0, 0
        PyErr_CheckSignals()
    cdef int64_t[::1] whole = np.zeros(2, np.int64)
    for starts, indices, data in blocks:
        whole[1], last = indices.shape[0], indices.shape[0] - 1
        if starts is None:
            indptr = whole
        else:
            indptr = starts
        for own in range(indptr.shape[0] - 1):
            for k in range(indptr[own], indptr[own + 1]):
                prefetch(&cursors[indices[min(k + 2 * AHEAD, last)] + 1])
                place = cursors[indices[min(k + AHEAD, last)] + 1]
                prefetch(&rows[place])
                prefetch(&moved[place])
                place = cursors[indices[k] + 1]
                cursors[indices[k] + 1] += 1
                rows[place], moved[place] = row, factor * data[k]
            row += 1
            if row % 64 == 0:
                PyErr_CheckSignals()
    return np.asarray(cursors)[:width + 1], np.asarray(rows), np.asarray(moved)


def gather(
    const int64_t[::1] starts,
    const int64_t[::1] indptr,
    const int32_t[::1] indices,
    const float[::1] data,
):
    """The indices and data of a matrix with this `indptr`, whose rows are copied from `starts`."""
    cdef int32_t[::1] columns = np.empty(indptr[starts.shape[0]], np.int32)
    cdef float[::1] moved = np.empty(columns.shape[0], np.float32)
    cdef Py_ssize_t row, length
    with nogil:
        for row in range(starts.shape[0]):
            length = indptr[row + 1] - indptr[row]
            if length:
                memcpy(&columns[indptr[row]], &indices[starts[row]], length * sizeof(int32_t))
                memcpy(&moved[indptr[row]], &data[starts[row]], length * sizeof(float))
    return np.asarray(columns), np.asarray(moved)


def sum_by_column(const int32_t[::1] indices, const float[::1] data, Py_ssize_t width):
    """As np.bincount, which would first copy both arrays to wider types."""
    cdef double[::1] sums = np.zeros(width)
    cdef Py_ssize_t k
    with nogil:
        for k in range(indices.shape[0]):
            sums[indices[k]] += data[k]
    return np.asarray(sums)
