"""Lay a checked `Table` out in memory, as `layout.pxd` describes."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, int64_t
from libc.string cimport memset

from hbbp._features.hashing cimport (
    WORD, Slot, admit, aligned, find_slot, home_slot, new_filter, random_salt, shift_for,
    slot_count, word_key,
)
from hbbp._utils.pages cimport new_block
from hbbp._utils.targets cimport has_avx2

import numpy as np

cdef extern from *:
    """
    HBBP_TARGET("avx2,bmi2") static void hbbp_write_sum_avx2(void *);
    """

cdef enum:
    FAMILIES = 4  # as many as a key's two bits can name
    SPREAD = 8  # dense copies may take this many floats for each coefficient that the table stores
    MAX_FOLDED = 1 << 27  # and this many in all, or a very wide table would be slow to load


cdef struct Writer:
    const Rows* rows
    Cell* cells
    float* sums  # the dense row that is being made
    Sum* total  # and what is still to be added to it
    bint uses_avx2
    Py_ssize_t width, sparse, dense  # where the next row of each kind goes


cdef void write_sum(Writer* writer) noexcept nogil:
    """Write `sums` in 16 bits, which halves what a query must fetch, and clear them."""
    settle(writer.rows, writer.total)
    cdef Py_ssize_t row = writer.dense + LINE_CELLS - 1, width = writer.width, i
    cdef int16_t* integers = <int16_t*>(writer.cells + row + 1)
    cdef float* sums = writer.sums
    cdef int32_t bits = 0, largest_bits = 0  # sizes of floats order as their bits do
    cdef float largest = 0
    for i in range(width):
        memcpy(&bits, sums + i, sizeof(float))
        largest_bits = max(largest_bits, bits & INT32_MAX)
    memcpy(&largest, &largest_bits, sizeof(float))
    cdef float step = max(largest, <float>1e-6) / <float>32767, steps = <float>1 / step
    for i in range(width):
        integers[i] = <int32_t>(sums[i] * steps + <float>32768.5) - 32768
    memset(sums, 0, width * sizeof(float))
    writer.cells[row - 1] = Cell(0, step)


cdef void write_sum_avx2 "hbbp_write_sum_avx2"(void* writer) noexcept nogil:
    write_sum(<Writer*>writer)


cdef Py_ssize_t write_dense_row(Writer* writer, float weight) noexcept nogil:
    cdef Py_ssize_t row = writer.dense + LINE_CELLS - 1
    if writer.uses_avx2:
        write_sum_avx2(writer)
    else:
        write_sum(writer)
    writer.cells[row] = Cell(DENSE, weight)
    writer.dense += dense_cells(writer.width)
    return row


cdef inline Py_ssize_t write_row(
    Writer* writer,
    const int32_t[::1] indices,
    const float[::1] coefficients,
    Py_ssize_t start,
    Py_ssize_t length,
    float weight,
) noexcept nogil:
    cdef Py_ssize_t row = writer.sparse, k
    if is_dense(length, writer.width):
        for k in range(start, start + length):
            writer.sums[indices[k]] += coefficients[k]
        return write_dense_row(writer, weight)
    writer.cells[row] = Cell(length, weight)
    for k in range(length):
        writer.cells[row + 1 + k] = Cell(indices[start + k], coefficients[start + k])
    writer.sparse += 1 + length
    return row


cdef inline bint is_dense(Py_ssize_t length, Py_ssize_t width) noexcept nogil:
    return length * SPREAD > width


cdef class Layout:
    """The rows never change, so threads may share them."""

    def __init__(self, table, bint may_use_avx2):
        cdef Rows* rows = &self.rows
        cdef const int64_t[::1] indptr = table.coefficients.indptr
        cdef const int32_t[::1] indices = table.coefficients.indices
        cdef const float[::1] coefficients = table.coefficients.data
        cdef const float[::1] weights = table.feature_weights
        cdef const uint64_t[::1] keys = table.keys
        cdef const uint8_t[::1] is_uninformative = table.is_uninformative.view(np.uint8)
        cdef const uint8_t[::1] roles, flags
        cdef const uint16_t[::1] intents, leads
        cdef Py_ssize_t i, k, length, row
        cdef bytes spelling

        spellings = b"".join(table.vocabulary)
        cdef const uint8_t* letters = spellings
        cdef Slot* slot
        if (table.keys & 3 == WORD).any():
            raise ValueError("a pair or a subword has the key of a word")
        rows.intents, rows.word_count = len(table.constants) - 1, len(table.vocabulary)
        rows.width = (rows.intents // LANES + 1) * LANES
        for k in range(FETCHED):
            rows.fetched[0][k] = LINE_CELLS
            rows.fetched[1][k] = LINE_CELLS * min(k + 1, rows.width // LANES)
        rows.words_only = not table.unknown_weights[1:].any()
        rows.padding, rows.vagueness_penalties = table.padding, table.vagueness_penalties.tolist()
        rows.index.salt, rows.index.shift = random_salt(), shift_for(3 * weights.shape[0] // 2)

        # The most frequent words come first. They get a dense row that includes their subwords.
        cdef Py_ssize_t folded = min(rows.word_count, SPREAD * coefficients.shape[0] // rows.width)
        folded = min(folded, MAX_FOLDED // rows.width) * (not rows.words_only)
        cdef Py_ssize_t sparse_cells = FAMILIES + 2 * LINE_CELLS, dense_rows = 1 + folded
        for i in range(weights.shape[0]):
            length = indptr[i + 1] - indptr[i]
            dense_rows += is_dense(length, rows.width)
            sparse_cells += 0 if is_dense(length, rows.width) else 1 + length
        sparse_cells -= sparse_cells % LINE_CELLS
        cdef Py_ssize_t cells = sparse_cells + dense_rows * dense_cells(rows.width)
        if cells > INT32_MAX:
            raise MemoryError("the model would take more than 16 GiB")

        cdef Py_ssize_t slots = slot_count(rows.index.shift)
        cdef uint8_t[::1] memory = new_block(
            np.zeros,
            64 + cells * sizeof(Cell) + slots * sizeof(Slot) + rows.word_count * sizeof(Word),
        )
        cdef float[:, ::1] floats = np.zeros((4, rows.width), np.float32)
        cdef Sum total
        start_sum(&total, &floats[3, 0])
        cdef Writer writer = Writer(
            rows, <Cell*>aligned(&memory[0]), total.scores, &total, may_use_avx2 and has_avx2(),
            rows.width, 0, sparse_cells,
        )
        sieve = new_filter(&rows.subwords, np.count_nonzero(table.keys & 3 == SUBWORD))
        self.memory, rows.cells = (memory, floats, sieve, spellings), writer.cells
        self.size = memory.shape[0]
        rows.index.slots = <Slot*>(writer.cells + cells)
        cdef Word* words = <Word*>(rows.index.slots + slots)
        rows.words = words

        rows.zeros = rows.cells + write_dense_row(&writer, 0)
        for i in range(FAMILIES):
            write_row(&writer, indices, coefficients, 0, 0, table.unknown_weights[min(i, 2)])
        rows.constants = padded(floats[0], table.constants, 0)
        rows.slopes = padded(floats[1], table.slopes, 0)
        rows.intercepts = padded(floats[2], table.intercepts, NEVER)
        for i, spelling in enumerate(table.vocabulary):
            length = len(spelling)
            words[i] = Word(word_key(letters, length), letters, length, 0, 0, 0, 0, 0, 0, 0)
            letters, slot = letters + length, find_slot(&rows.index, words[i].key)
            if slot.key:
                raise ValueError("a word is listed twice")
            slot[0] = Slot(words[i].key, i)
            words[i].is_uninformative = is_uninformative[i]
            words[i].has_subwords = not rows.words_only
        if table.messages is not None:
            roles, flags = table.messages.word_roles, table.messages.word_flags
            intents, leads = table.messages.word_intents, table.messages.word_leads
            for i in range(rows.word_count):
                words[i].intent, words[i].lead = intents[i], leads[i]
                words[i].role, words[i].flags = roles[i], flags[i]
        with nogil:
            for i in range(weights.shape[0]):
                length = indptr[i + 1] - indptr[i]
                row = write_row(&writer, indices, coefficients, indptr[i], length, weights[i])
                k = i - rows.word_count
                if k < 0:
                    words[i].row = row
                else:
                    prefetch(home_slot(&rows.index, keys[min(k + 16, keys.shape[0] - 1)]))
                    find_slot(&rows.index, keys[k])[0] = Slot(keys[k], row)
                    if keys[k] & 3 == SUBWORD:
                        admit(&rows.subwords, keys[k])
                if indptr[i] >> 22 != indptr[i + 1] >> 22:
                    with gil:
                        PyErr_CheckSignals()
        rows.folded, rows.first_folded = folded, writer.dense + LINE_CELLS - 1
        fold(rows, &writer, words, folded)


cdef const float* padded(float[::1] row, values, float padding) except NULL:
    np.asarray(row)[:] = np.append(values, np.full(len(row) - len(values), padding))
    return &row[0]


cdef fold(const Rows* rows, Writer* writer, Word* words, Py_ssize_t count):
    cdef Py_ssize_t i
    cdef Sum* total = writer.total
    with nogil:
        for i in range(count):
            start_sum(total, writer.sums)
            add_word(rows, total, words + i, Subwords(NULL, 0, 0))
            words[i].row, words[i].has_subwords = write_dense_row(writer, total.weight), False
            if i & 0x3FF == 0x3FF:
                with gil:
                    PyErr_CheckSignals()
