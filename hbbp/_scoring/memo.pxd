"""What was worked out for recent unknown words: their likely spellings and their subwords' sums.

An unknown word costs several times as much as a known one, and traffic repeats the same few. A
memo has a fixed size and serves one call at a time. What it holds never changes a result's bits.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from hbbp._features.hashing cimport absorb, aligned, slot_count
from hbbp._scoring.layout cimport LANES, Rows, Subwords, Sum, Word, add_word, settle, start_sum
from hbbp._scoring.spelling cimport Candidates, Speller, find_candidates
from hbbp._utils.prefetch cimport prefetch

cdef enum:
    MAX_MEMO_BITS = 11  # 2,048 words
    MAX_MEMO_BYTES = 1 << 23
    SMALL_MEMO = 63  # the shift of two slots

cdef struct Memo:  # a word has one slot, which it takes from the word that was there
    Memo* next_idle
    int shift  # 64 - log2(slots)
    uint64_t* spelt  # whose candidates each slot holds
    uint64_t* summed  # and whose sums
    uint64_t* met  # the last word that came to the slot: its sums are kept if it comes again
    Candidates* candidates
    double* weights
    float* sums  # slots × width


cdef inline Py_ssize_t memo_bytes(const Rows* rows, int shift) noexcept nogil:
    cdef Py_ssize_t slot = 4 * sizeof(uint64_t) + sizeof(Candidates) + rows.width * sizeof(float)
    return sizeof(Memo) + 64 + (slot_count(shift) + 1) * slot


cdef inline int memo_shift(const Rows* rows, Py_ssize_t table_bytes) noexcept nogil:
    """Of the largest memo within the limits and a quarter of its table's size."""
    cdef Py_ssize_t room = min(table_bytes // 4, MAX_MEMO_BYTES)
    cdef int shift = 64 - MAX_MEMO_BITS
    while shift < SMALL_MEMO and memo_bytes(rows, shift) > room:
        shift += 1
    return shift


cdef inline Memo* new_memo(const Rows* rows, int shift, void* zeros) noexcept nogil:
    cdef Memo* memo = <Memo*>zeros
    cdef Py_ssize_t slots = slot_count(shift) + 1  # and a spare one
    memo.shift, memo.sums = shift, <float*>aligned(memo + 1)
    memo.spelt = <uint64_t*>(memo.sums + slots * rows.width)
    memo.summed, memo.met = memo.spelt + slots, memo.spelt + 2 * slots
    memo.weights = <double*>(memo.met + slots)
    memo.candidates = <Candidates*>(memo.weights + slots)
    return memo


cdef inline uint64_t memo_key(const Rows* rows, const Word* word) noexcept nogil:
    """Salted, so that no word can be made to stand for another, and a ranker can share a memo."""
    cdef uint64_t key = rows.index.salt
    cdef Py_ssize_t i
    for i in range(word.length):
        key = absorb(key, word.spelling[i])
    return key | 1


cdef inline const Candidates* candidates_of(
    Memo* memo, const Speller* speller, const Word* word, uint64_t key
) noexcept nogil:
    cdef Py_ssize_t slot = key >> memo.shift
    if memo.spelt[slot] != key:
        memo.spelt[slot] = key
        find_candidates(speller, word, memo.candidates + slot)
    return memo.candidates + slot


cdef inline bint fetch_sums(const Memo* memo, const Rows* rows, uint64_t key) noexcept nogil:
    """Prefetch a word's sums, and return whether the memo has them."""
    cdef Py_ssize_t slot = key >> memo.shift, k
    if memo.summed[slot] != key:
        prefetch(memo.met + slot)
        return False
    prefetch(memo.weights + slot)
    for k in range(0, min(rows.width, 256), 16):
        prefetch(memo.sums + slot * rows.width + k)
    return True


cdef inline void add_unknown_word(
    Memo* memo, const Rows* rows, Sum* total, const Word* word, Subwords subwords, uint64_t key
) noexcept nogil:
    cdef Py_ssize_t slot = key >> memo.shift, width = rows.width // LANES * LANES, k
    if memo.summed[slot] != key and memo.met[slot] != key:
        memo.met[slot] = key
        slot = slot_count(memo.shift)  # the spare one, which stays in the cache
    cdef float* sums = memo.sums + slot * width
    cdef float* scores = total.scores
    cdef Sum own
    if memo.summed[slot] != key:
        memset(sums, 0, width * sizeof(float))
        start_sum(&own, sums)
        add_word(rows, &own, word, subwords)
        settle(rows, &own)
        memo.summed[slot], memo.weights[slot] = key, own.weight
    total.weight += memo.weights[slot]
    for k in range(width):
        scores[k] += sums[k]
