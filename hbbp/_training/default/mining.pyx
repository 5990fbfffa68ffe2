"""The classes that score each text highest, in a time that does not grow with their number.

A word's row is first summed with its subwords' rows. Beyond `limit` classes, every row is cut to
its strongest cells, like a search engine's champion lists, and only classes in those are ranked.
The most frequent words would lose too much by that, so their rows are also kept whole.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from hbbp._utils.prefetch cimport prefetch

import numpy as np

from hbbp._utils.csr import CSR, indptr_of

cdef enum:
    GRADES = 256  # of magnitude: 16 to an octave, from 2⁻¹⁰ up

cdef struct Rows:
    const int64_t* indptr
    const int32_t* indices
    const float* data


cdef Rows rows_of(matrix):
    """They last as long as the matrix."""
    cdef const int64_t[::1] indptr = matrix.indptr
    cdef const int32_t[::1] indices = matrix.indices
    cdef const float[::1] data = matrix.data
    if not indices.shape[0]:
        return Rows(&indptr[0], NULL, NULL)
    return Rows(&indptr[0], &indices[0], &data[0])


cdef inline int32_t grade(float value, bint is_oos) noexcept nogil:
    cdef int32_t bits = 0  # sizes of floats order as their bits do
    memcpy(&bits, &value, sizeof(float))
    return GRADES if is_oos else min(max(((bits & INT32_MAX) >> 19) - 117 * 16, 0), GRADES - 1)


cdef Py_ssize_t copy_strongest(
    const int32_t* columns,
    const float* values,
    Py_ssize_t count,
    Py_ssize_t limit,
    int32_t oos,
    int32_t* kept_columns,
    float* kept_values,
) noexcept nogil:
    """Copy up to `limit` cells, to within 5% the largest, and count them. It may write one more."""
    if count <= limit:
        if count:
            memcpy(kept_columns, columns, count * sizeof(int32_t))
            memcpy(kept_values, values, count * sizeof(float))
        return count
    cdef int32_t tally[GRADES + 1]
    cdef int32_t lowest = GRADES, own
    cdef Py_ssize_t room = limit, filled = 0, k
    memset(tally, 0, sizeof(tally))
    for k in range(count):
        tally[grade(values[k], columns[k] == oos)] += 1
    while tally[lowest] <= room:
        room, lowest = room - tally[lowest], lowest - 1
    for k in range(count):
        own = grade(values[k], columns[k] == oos)
        kept_columns[filled], kept_values[filled] = columns[k], values[k]
        room -= own == lowest
        filled += (own > lowest) | ((own == lowest) & (room >= 0))
    return filled


def strongest(matrix, Py_ssize_t width, Py_ssize_t limit):
    """Each row's `limit` strongest cells, of which that in the last column, OOS, is always one."""
    if width <= limit:
        return matrix
    cdef Rows rows = rows_of(matrix)
    cdef const int64_t[::1] indptr = indptr_of(np.minimum(np.diff(matrix.indptr), limit))
    cdef Py_ssize_t height = matrix.height, total = indptr[height], row, start
    cdef int32_t[::1] indices = np.empty(total + 1, np.int32)
    cdef float[::1] data = np.empty(total + 1, np.float32)
    with nogil:
        for row in range(height):
            start = rows.indptr[row]
            copy_strongest(
                rows.indices + start, rows.data + start, rows.indptr[row + 1] - start, limit,
                width - 1, &indices[indptr[row]], &data[indptr[row]],
            )
            if row & 0xFFF == 0:
                with gil:
                    PyErr_CheckSignals()
    return CSR(np.asarray(indptr), np.asarray(indices)[:total], np.asarray(data)[:total])


@cython.final
cdef class Sum:
    """A sum of sparse rows. A narrow one takes in every column, a wide one those it is given."""

    cdef float[::1] sums, values
    cdef int32_t[::1] columns
    cdef uint8_t[::1] is_given
    cdef Py_ssize_t width, count, finished
    cdef bint is_narrow

    def __init__(self, Py_ssize_t width, bint is_narrow):
        self.sums, self.values = np.zeros((2, width), np.float32)
        self.columns = np.arange(width + 1, dtype=np.int32)
        self.is_given = np.zeros(width, np.uint8)
        self.width, self.is_narrow = width, is_narrow

    cdef inline void add(self, const Rows* rows, Py_ssize_t row) noexcept nogil:
        cdef Py_ssize_t length = rows.indptr[row + 1] - rows.indptr[row], count = self.count, k
        cdef const int32_t* indices = rows.indices + rows.indptr[row]
        cdef const float* data = rows.data + rows.indptr[row]
        cdef float* sums = &self.sums[0]
        cdef int32_t* columns = &self.columns[0]
        cdef uint8_t* is_given = &self.is_given[0]
        cdef int32_t column
        if not self.is_narrow:
            for k in range(length):
                column = columns[count] = indices[k]
                count += not is_given[column]
                is_given[column] = True
                sums[column] += data[k]
            self.count = count
        else:
            for k in range(length):
                sums[indices[k]] += data[k]

    cdef inline void add_whole(self, const float* row) noexcept nogil:
        """Add to the finished cells."""
        cdef float* values = &self.values[0]
        cdef const int32_t* columns = &self.columns[0]
        cdef Py_ssize_t k
        if self.is_narrow:
            for k in range(self.width):
                values[k] += row[k]
        else:
            for k in range(self.finished):
                values[k] += row[columns[k]]

    cdef inline Py_ssize_t finish(self) noexcept nogil:
        """Count the cells, which are left in `columns` and `values`, and start again."""
        cdef Py_ssize_t count = self.count, k
        cdef float* sums = &self.sums[0]
        cdef float* values = &self.values[0]
        cdef const int32_t* columns = &self.columns[0]
        cdef uint8_t* is_given = &self.is_given[0]
        cdef int32_t column
        if self.is_narrow:
            memcpy(values, sums, self.width * sizeof(float))
            memset(sums, 0, self.width * sizeof(float))
            return self.width
        for k in range(count):
            column = columns[k]
            values[k] = sums[column]
            sums[column], is_given[column] = 0, False
        self.count, self.finished = 0, count
        return count


cdef inline void fetch(const Rows* rows, Py_ssize_t row) noexcept nogil:
    prefetch(rows.indices + rows.indptr[row])
    prefetch(rows.data + rows.indptr[row])


cdef inline Py_ssize_t fold(
    Sum total, const Rows* rows, const int32_t* subwords, const int64_t* starts, Py_ssize_t word
) noexcept nogil:
    """Sum a word's row and its subwords', and count the cells."""
    cdef Py_ssize_t k
    for k in range(starts[word], starts[word + 1]):
        fetch(rows, subwords[k])
    total.add(rows, word)
    for k in range(starts[word], starts[word + 1]):
        total.add(rows, subwords[k])
    return total.finish()


cdef whole_rows(features, Rows rows, Py_ssize_t words, Py_ssize_t width):
    """The first words, folded, as words × classes."""
    cdef const int64_t[::1] starts = features.subword_indptr
    cdef const int32_t[::1] subwords = np.append(features.subwords, np.int32(0))
    cdef float[:, ::1] folded = np.empty((words, width), np.float32)
    cdef Sum total = Sum(width, True)
    cdef Py_ssize_t word
    for word in range(words):
        fold(total, &rows, &subwords[0], &starts[0], word)
        memcpy(&folded[word, 0], &total.values[0], width * sizeof(float))
        PyErr_CheckSignals()
    return folded


cdef cut_rows(features, Rows rows, Sum total, Py_ssize_t limit):
    """The strongest cells of each word, folded."""
    cdef const int64_t[::1] starts = features.subword_indptr
    cdef const int32_t[::1] subwords = np.append(features.subwords, np.int32(0))
    cdef Py_ssize_t words = starts.shape[0] - 1, word, count
    cdef int64_t[::1] indptr = np.zeros(words + 1, np.int64)
    cdef int32_t[::1] indices = np.empty(words * limit + 1, np.int32)
    cdef float[::1] data = np.empty(indices.shape[0], np.float32)
    for word in range(words):
        count = fold(total, &rows, &subwords[0], &starts[0], word)
        indptr[word + 1] = indptr[word] + copy_strongest(
            &total.columns[0], &total.values[0], count, limit, total.width - 1,
            &indices[indptr[word]], &data[indptr[word]],
        )
        PyErr_CheckSignals()
    return CSR(np.asarray(indptr), np.asarray(indices), np.asarray(data))


def top_other_classes(
    features,
    const float[::1] scales,
    const int32_t[::1] classes,
    coefficients,
    const float[::1] constants,
    const float[::1] intercepts,
    Py_ssize_t count,
    float floor,
    Py_ssize_t limit,
    Py_ssize_t max_whole_cells=1 << 24,
):
    """For each text, the `count` classes that score highest above `floor`, other than its own.

    A score is (Σ coefficients + constant)·scale + intercept.
    Returns texts × `count` classes, the highest first, and -1 where there are fewer.
    """
    cdef const int64_t[::1] indptr = features.indptr
    cdef const int32_t[::1] indices = features.indices
    cdef Sum total = Sum(constants.shape[0], constants.shape[0] <= limit)
    cdef Py_ssize_t words = len(features.subword_indptr) - 1, texts = scales.shape[0]
    cdef Py_ssize_t frequent = words
    cut_features = cut_words = strongest(coefficients, total.width, limit)
    if not total.is_narrow:
        frequent = min(words, max_whole_cells // total.width)
        cut_words = cut_rows(features, rows_of(cut_features), total, limit)
        cut_words.data[: cut_words.indptr[frequent]] = 0  # these only say which classes to rank
    cdef const float[:, ::1] whole = whole_rows(
        features, rows_of(coefficients), frequent, total.width
    )
    cdef Rows of_pairs = rows_of(cut_features), of_words = rows_of(cut_words)

    cdef int32_t[:, ::1] top = np.full((texts, count), -1, np.int32)
    cdef float[::1] heights = np.empty(count, np.float32)
    cdef Py_ssize_t text, cells, cell, k
    cdef int32_t column
    cdef float score, lowest
    with nogil:
        for text in range(texts):
            for k in range(indptr[text + 1], indptr[min(text + 2, texts)]):
                fetch(&of_words if indices[k] < words else &of_pairs, indices[k])
            for k in range(indptr[text], indptr[text + 1]):
                if indices[k] >= words:
                    total.add(&of_pairs, indices[k])
                elif not total.is_narrow:
                    total.add(&of_words, indices[k])
            cells = total.finish()
            for k in range(indptr[text], indptr[text + 1]):
                if indices[k] < frequent:
                    total.add_whole(&whole[indices[k], 0])
            heights[:] = floor
            lowest = floor
            for cell in range(cells):
                column = total.columns[cell]
                score = (total.values[cell] + constants[column]) * scales[text] + intercepts[column]
                if score > lowest and column != classes[text]:
                    k = count - 1
                    while k > 0 and heights[k - 1] < score:
                        heights[k], top[text, k] = heights[k - 1], top[text, k - 1]
                        k -= 1
                    heights[k], top[text, k] = score, column
                    lowest = heights[count - 1]
            if text & 0xFFF == 0:
                with gil:
                    PyErr_CheckSignals()
    return np.asarray(top)
