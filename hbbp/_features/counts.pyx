"""Features to counts."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


cdef struct Tally:
    int32_t texts, last_text  # which is counted from 1


def count_by_class(features, const int64_t[::1] class_starts, const uint8_t[::1] is_counted):
    """How many of each class's texts hold each feature: a sparse classes × features matrix."""
    cdef const int64_t[::1] indptr = features.indptr, starts = features.subword_indptr
    cdef const int32_t[::1] own = features.indices, subwords = features.subwords
    cdef Py_ssize_t classes = class_starts.shape[0] - 1, words = starts.shape[0] - 1
    cdef int64_t[::1] row_indptr = np.zeros(classes + 1, np.int64)
    # Sized for the worst case; pages that are never written cost nothing.
    cdef Py_ssize_t room = min(features.lengths().sum(), classes * features.width) + 1
    cdef int32_t[::1] indices = np.empty(room, np.int32)
    cdef float[::1] counts = np.empty(room, np.float32)
    cdef int32_t[::1] memory = np.zeros(2 * features.width + 1, np.int32)
    cdef Tally* tallies = <Tally*>&memory[0]
    cdef Py_ssize_t filled = 0, j, text, i, k
    with nogil:
        for j in range(classes):
            for text in range(class_starts[j], class_starts[j + 1]):
                if not is_counted[text]:
                    continue
                for i in range(indptr[text], indptr[text + 1]):
                    filled += count(tallies, own[i], text, &indices[filled])
                    if own[i] < words:
                        for k in range(starts[own[i]], starts[own[i] + 1]):
                            filled += count(tallies, subwords[k], text, &indices[filled])
                if text & 0xFFFF == 0:
                    with gil:
                        PyErr_CheckSignals()
            for k in range(row_indptr[j], filled):
                counts[k], tallies[indices[k]].texts = tallies[indices[k]].texts, 0
            row_indptr[j + 1] = filled
    return np.asarray(row_indptr), np.asarray(indices)[:filled], np.asarray(counts)[:filled]


cdef inline bint count(
    Tally* tallies, int32_t feature, Py_ssize_t text, int32_t* listed
) noexcept nogil:
    """Count a feature once for a text, and return whether it is new to the class."""
    cdef Tally old = tallies[feature]
    tallies[feature], listed[0] = Tally(old.texts + (old.last_text <= text), text + 1), feature
    return old.texts == 0
