"""Words to features: each text's distinct words, their subwords and its distinct word pairs."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free

from hbbp._features.hashing cimport (
    EDGE, MAX_SUBWORD_LENGTH, MAX_SUBWORDS, KeyIndex, Slot, find_slot, is_stem, pair_key,
    random_salt, shift_for, slot_count, subword_keys, word_key,
)

import numpy as np


cdef class Numbering:
    """Gives each new key the next number, and grows as it must."""

    cdef KeyIndex index
    cdef int32_t count

    def __cinit__(self, Py_ssize_t expected):
        self.index.salt = random_salt()
        self.resize(shift_for(expected))

    def __dealloc__(self):
        free(self.index.slots)

    cdef int resize(self, int shift) except -1 nogil:
        cdef KeyIndex old = self.index
        cdef Slot* slots = <Slot*>calloc(slot_count(shift), sizeof(Slot))
        cdef Py_ssize_t i
        if slots == NULL:
            raise MemoryError
        self.index.slots, self.index.shift = slots, shift
        if old.slots != NULL:
            for i in range(slot_count(old.shift)):
                if old.slots[i].key:
                    find_slot(&self.index, old.slots[i].key)[0] = old.slots[i]
            free(old.slots)
        return 0

    cdef int32_t number(self, uint64_t key) except -1 nogil:
        cdef Slot* slot = find_slot(&self.index, key)
        if slot.key:
            return slot.number
        slot[0] = Slot(key, self.count)
        self.count += 1
        if 2 * <Py_ssize_t>self.count > slot_count(self.index.shift):
            self.resize(self.index.shift - 1)
        return self.count - 1

    cdef keys(self):
        cdef uint64_t[::1] keys = np.empty(self.count, np.uint64)
        cdef Py_ssize_t i
        for i in range(slot_count(self.index.shift)):
            if self.index.slots[i].key:
                keys[self.index.slots[i].number] = self.index.slots[i].key
        return np.asarray(keys)


def extract(
    list vocabulary, const int32_t[::1] tokens, bint words_only, const uint8_t[::1] stop_words
):
    """List the words and pairs of each text in `tokens`, word numbers in which -1 ends a text.

    The words are the first features, in their own order; pairs and subwords follow. Returns the
    fields of `Features`.
    """
    cdef Py_ssize_t words = len(vocabulary), i, k, filled = 0, text = 0
    cdef Numbering numbering = Numbering(0 if words_only else 8 * words)
    cdef bytes spelling

    cdef uint64_t[::1] word_keys = np.empty(words, np.uint64)
    cdef int64_t[::1] subword_starts = np.zeros(words + 1, np.int64)
    cdef Py_ssize_t room = (MAX_SUBWORD_LENGTH - 1) * (sum(map(len, vocabulary)) + words)
    cdef int32_t[::1] subwords = np.empty(room, np.int32)
    cdef uint64_t keys[MAX_SUBWORDS]
    # Sized for the worst case; pages that are never written cost nothing.
    cdef uint8_t[::1] is_stop = np.zeros(words + room + tokens.shape[0], np.uint8)
    cdef uint8_t[::1] stems = np.zeros(is_stop.shape[0], np.uint8)
    for i in range(words):
        spelling = vocabulary[i]
        word_keys[i] = word_key(spelling, len(spelling))
        is_stop[i] = stop_words[i]
        for k in range(0 if words_only else subword_keys(spelling, len(spelling), keys)):
            subwords[filled] = words + numbering.number(keys[k])
            is_stop[subwords[filled]] |= stop_words[i]
            stems[subwords[filled]] = is_stem(k)
            filled += 1
        subword_starts[i + 1] = filled
        PyErr_CheckSignals()

    cdef int32_t word, previous = -1, pair
    cdef int64_t[::1] indptr = np.zeros(np.count_nonzero(np.asarray(tokens) < 0) + 1, np.int64)
    cdef int32_t[::1] features = np.empty(2 * tokens.shape[0], np.int32)
    cdef int32_t[::1] last_text = np.zeros(is_stop.shape[0], np.int32)  # counted from 1

    filled = 0
    with nogil:
        for i in range(tokens.shape[0]):
            word = tokens[i]
            if not words_only:
                pair = words + numbering.number(pair_key(
                    EDGE if previous < 0 else word_keys[previous],
                    EDGE if word < 0 else word_keys[word],
                ))
                is_stop[pair] = (previous < 0 or is_stop[previous]) and (word < 0 or is_stop[word])
                if last_text[pair] <= text:
                    last_text[pair] = text + 1
                    features[filled] = pair
                    filled += 1
            previous = word
            if word < 0:
                text += 1
                indptr[text] = filled
            elif last_text[word] <= text:
                last_text[word] = text + 1
                features[filled] = word
                filled += 1
            if i & 0xFFFFF == 0:
                with gil:
                    PyErr_CheckSignals()
    return (
        np.asarray(indptr),
        np.asarray(features)[:filled],
        np.asarray(subword_starts),
        np.asarray(subwords)[:subword_starts[words]],
        numbering.keys(),
        np.asarray(is_stop)[:words + numbering.count].astype(bool),
        np.asarray(stems)[:words + numbering.count].astype(bool),
    )


def sum_by_row(const int64_t[::1] indptr, const int32_t[::1] indices, const double[::1] values):
    """For each row of a sparse matrix, the sum of `values` over its indices."""
    cdef double[::1] sums = np.empty(indptr.shape[0] - 1)
    cdef Py_ssize_t row, k
    cdef double total
    with nogil:
        for row in range(sums.shape[0]):
            total = 0
            for k in range(indptr[row], indptr[row + 1]):
                total += values[indices[k]]
            sums[row] = total
    return np.asarray(sums)
