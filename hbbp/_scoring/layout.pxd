"""A score table as it lies in memory, and sums of its rows.

A query touches about twenty rows that are seldom in the cache. The layout lets them be fetched
ahead, and added with few branches to mispredict.
"""

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

from hbbp._features.hashing cimport (
    MAX_SUBWORDS, SUBWORD, KeyFilter, KeyIndex, home_slot, number_of, sift, subword_keys,
)
from hbbp._utils.prefetch cimport prefetch

cdef extern from *:
    const float NEVER "(-1e30f)"  # the score of the columns that pad a row

cdef enum:
    LANES = 32  # columns in a cache line of a dense row, which is padded to a multiple
    LINE_CELLS = 8  # cells in a cache line
    QUEUE = 32
    FETCHED = 5  # lines of a row, after which the processor sees the pattern
    DENSE = -1

cdef struct Cell:
    # A row is a heading cell, of its length and its weight, and then its cells. A DENSE row has
    # instead an integer for every column, in steps of the value in the cell before its heading.
    int32_t column
    float value

cdef struct Word:
    uint64_t key
    const uint8_t* spelling
    int32_t length
    int32_t row
    uint8_t has_subwords  # that count, and that its row does not include
    uint8_t is_uninformative, role, flags
    uint16_t intent, lead  # what it says by itself; the lead is in 256ths

cdef struct Rows:
    Py_ssize_t intents, width, word_count
    const Cell* cells  # a row is known by its heading's place here
    const Cell* zeros  # the first dense row; all the others lie after it
    const Word* words
    KeyIndex index  # from a word's key to its number, and from another key to its row
    KeyFilter subwords
    Py_ssize_t folded, first_folded  # the first words have dense rows, in order from this one
    Py_ssize_t fetched[2][FETCHED]  # from a heading to those lines: of cells, and of a dense row
    const float* constants
    const float* slopes
    const float* intercepts
    float padding
    float vagueness_penalties[2]
    bint words_only

cdef struct Subwords:  # of one word
    uint64_t* rows  # of those that the table may have; their keys, until `find_rows`
    int32_t count, others

cdef struct Sum:  # rows are queued by their kind, which takes no branch, and then added
    float* scores
    double weight
    Py_ssize_t dense_count, sparse_count
    const Cell* dense[QUEUE + 1]
    const Cell* sparse[QUEUE]


cdef class Layout:
    cdef Rows rows
    cdef object memory
    cdef Py_ssize_t size  # in bytes, nearly


cdef inline Py_ssize_t dense_cells(Py_ssize_t width) noexcept nogil:
    """A cache line that ends with the heading, and whole lines of integers."""
    return LINE_CELLS * (1 + width // LANES)


cdef inline void fetch_row(const Rows* rows, Py_ssize_t row) noexcept nogil:
    """Its first lines, or two of a row of cells. There is no branch to mispredict."""
    cdef const Cell* heading = rows.cells + row
    cdef const Py_ssize_t* lines = rows.fetched[heading > rows.zeros]
    cdef Py_ssize_t k
    prefetch(heading)
    for k in range(FETCHED):
        prefetch(heading + lines[k])


cdef inline void start_sum(Sum* total, float* scores) noexcept nogil:
    total.scores, total.weight, total.dense_count, total.sparse_count = scores, 0, 0, 0


cdef inline void settle_sparse(Sum* total) noexcept nogil:
    """The rows' first cells are joined, so that one loop ends where each row's would."""
    cdef Cell cells[QUEUE * LINE_CELLS]
    cdef float* scores = total.scores
    cdef const Cell* heading
    cdef Py_ssize_t count = 0, length, i, k
    for i in range(total.sparse_count):
        heading = total.sparse[i]
        memcpy(cells + count, heading + 1, LINE_CELLS * sizeof(Cell))
        length = heading.column
        count += min(length, LINE_CELLS)
        for k in range(LINE_CELLS + 1, length + 1):
            scores[heading[k].column] += heading[k].value
    for i in range(count):
        scores[cells[i].column] += cells[i].value
    total.sparse_count = 0


cdef inline void settle(const Rows* rows, Sum* total) noexcept nogil:
    """Add what is queued to the scores."""
    cdef float* scores = total.scores
    cdef const int16_t* first
    cdef const int16_t* second
    cdef float first_step, second_step
    cdef Py_ssize_t width = rows.width // LANES * LANES, i, k  # a hint: the loop has no remainder
    total.dense[total.dense_count] = rows.zeros
    for i in range(0, total.dense_count, 2):  # which halves the loads and stores of the scores
        first, first_step = <const int16_t*>(total.dense[i] + 1), (total.dense[i] - 1).value
        second = <const int16_t*>(total.dense[i + 1] + 1)
        second_step = (total.dense[i + 1] - 1).value
        for k in range(width):
            scores[k] = scores[k] + first_step * first[k] + second_step * second[k]
    settle_sparse(total)
    total.dense_count = 0


cdef inline void settle_some(
    Sum* total, const int32_t* columns, Py_ssize_t count, float* sums
) noexcept nogil:
    """As `settle`, for a few columns: move their scores into `sums`. The others become wrong."""
    cdef const int16_t* row
    cdef float step
    cdef Py_ssize_t i, k
    settle_sparse(total)
    for k in range(count):
        sums[k] += total.scores[columns[k]]
        total.scores[columns[k]] = 0
    for i in range(total.dense_count):
        row, step = <const int16_t*>(total.dense[i] + 1), (total.dense[i] - 1).value
        for k in range(count):
            sums[k] += step * row[columns[k]]
    total.dense_count = 0


cdef inline void add_rows(
    const Rows* rows, Sum* total, const uint64_t* places, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t dense_count = total.dense_count, sparse_count = total.sparse_count, i
    cdef const Cell* cells = rows.cells
    cdef const Cell* heading
    cdef int32_t length
    cdef double weight = 0
    for i in range(count):
        if (dense_count | sparse_count) & QUEUE:  # one of them is full
            total.dense_count, total.sparse_count = dense_count, sparse_count
            settle(rows, total)
            dense_count = sparse_count = 0
        heading = cells + places[i]
        length, weight = heading.column, weight + heading.value
        total.dense[dense_count] = total.sparse[sparse_count] = heading
        dense_count, sparse_count = dense_count + (length < 0), sparse_count + (length > 0)
    total.dense_count, total.sparse_count = dense_count, sparse_count
    total.weight += weight


cdef inline int32_t row_of(const Rows* rows, uint64_t key) noexcept nogil:
    """Of a pair or a subword. One that has none gets the empty row of its family."""
    return number_of(&rows.index, key, key & 3)


cdef inline Subwords likely_subwords(
    const Rows* rows, const Word* word, uint64_t* keys
) noexcept nogil:
    cdef Py_ssize_t count = subword_keys(word.spelling, word.length, keys), i
    cdef Py_ssize_t likely = sift(&rows.subwords, keys, count)
    for i in range(likely):
        prefetch(home_slot(&rows.index, keys[i]))
    return Subwords(keys, likely, count - likely)


cdef inline void find_rows(const Rows* rows, uint64_t* keys, Py_ssize_t count) noexcept nogil:
    """Replace each key by its row."""
    cdef Py_ssize_t i
    for i in range(count):
        keys[i] = row_of(rows, keys[i])
        fetch_row(rows, keys[i])


cdef inline void add_word(
    const Rows* rows, Sum* total, const Word* word, Subwords subwords
) noexcept nogil:
    """Add a word and its subwords, which are looked up if their rows are NULL."""
    cdef uint64_t keys[MAX_SUBWORDS]
    cdef uint64_t own = word.row
    if word.row >= rows.first_folded and total.dense_count < QUEUE:
        total.dense[total.dense_count] = rows.cells + own
        total.dense_count += 1
        total.weight += rows.cells[own].value
        return
    if word.has_subwords:
        if subwords.rows == NULL:
            subwords = likely_subwords(rows, word, keys)
            find_rows(rows, subwords.rows, subwords.count)
        add_rows(rows, total, subwords.rows, subwords.count)
        total.weight += subwords.others * <double>rows.cells[SUBWORD].value
    add_rows(rows, total, &own, 1)
