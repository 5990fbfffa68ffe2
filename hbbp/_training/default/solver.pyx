"""A linear SVM with squared hinge loss, fitted by dual coordinate descent (Hsieh et al. 2008).

A text's vector holds √weight for each feature, times the text's scale. Coefficients are kept
multiplied by √weight, as the score table wants them. The intercept starts at -1, so a text with
nothing in favour of an intent is already a correct negative, and a lone intent needs no others.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from hbbp._utils.prefetch cimport prefetch
from hbbp._utils.random cimport random_bits

import numpy as np

cdef enum:
    BLOCK = 8  # a text's features are padded to a multiple, so loops have no remainder
    COPIED = 32  # subwords at a time, however many a word has, which spares a branch
    AHEAD = 4  # texts that are fetched before their turn
    FEATURES_AHEAD = 256

cdef float SHRINKING = 0.1  # a text this far on the right side is left out of later epochs

cdef struct Feature:
    int64_t stamp  # its slot plus the solver's `base`, so none has to be cleared
    float weight, importance

cdef struct Text:
    const int32_t* own  # its words and pairs
    int32_t count, length  # of those; of all its features, padded
    float scale, step_size  # which is 1 / the curvature: about its vector's squared length

cdef struct Subwords:  # of each feature, or of each slot
    const int64_t* indptr
    const int32_t* indices
    int32_t rows, padding  # later rows have none; the first feature, or slot, that pads a text

cdef struct Slot:
    float coefficient, weight

cdef struct Example:
    int32_t* slots  # of its features, and then at least one of padding
    float scale, step_size
    int32_t place, count  # in the caller's list; of slots


cdef inline float dot(const Slot* table, const int32_t* own) noexcept nogil:
    """It runs up to the padding. GCC would vectorise a counted loop, which is slower."""
    cdef float a = 0, b = 0, c = 0, d = 0  # four sums hide the latency of an addition
    while True:
        a += table[own[0]].coefficient + table[own[4]].coefficient
        b += table[own[1]].coefficient + table[own[5]].coefficient
        c += table[own[2]].coefficient + table[own[6]].coefficient
        d += table[own[3]].coefficient + table[own[7]].coefficient
        if own[BLOCK - 1] < BLOCK:
            return a + b + (c + d)
        own += BLOCK


cdef inline void add(Slot* table, const int32_t* own, float step) noexcept nogil:
    cdef Py_ssize_t k
    while True:
        for k in range(BLOCK):
            table[own[k]].coefficient += step * table[own[k]].weight
        if own[BLOCK - 1] < BLOCK:
            return
        own += BLOCK


cdef inline Py_ssize_t expand(
    const Subwords* subwords, const int32_t* own, Py_ssize_t own_count, int32_t* flat
) noexcept nogil:
    """Write a text's words and pairs, their subwords and the padding, and count them."""
    cdef Py_ssize_t count = 0, start, length, k
    cdef int32_t feature
    for k in range(own_count):
        feature = flat[count] = own[k]
        start = subwords.indptr[min(feature, subwords.rows)]
        length = subwords.indptr[min(feature + 1, subwords.rows)] - start
        if length:
            memcpy(flat + count + 1, subwords.indices + start, COPIED * sizeof(int32_t))
        if length > COPIED:
            memcpy(flat + count + 1, subwords.indices + start, length * sizeof(int32_t))
        count += 1 + length
    for k in range(BLOCK):
        flat[count + k] = subwords.padding + k
    return (count // BLOCK + 1) * BLOCK


@cython.final
cdef class Solver:
    """Solves one class after another.

    A class's texts have few of the corpus's features. Those are given slots side by side, so that
    the epochs run in the cache however large the corpus is. The first `BLOCK` slots are padding.
    With `is_shared`, which is faster on a small corpus, all classes use one layout of every text.
    """

    cdef const int64_t[::1] subword_indptr
    cdef const int32_t[::1] indices, subwords
    cdef int64_t[::1] slot_indptr  # with `subword_slots`, the subwords of each slot
    cdef int32_t[::1] subword_slots
    cdef Text* texts
    cdef float diagonal, intercept_weight
    cdef list owned
    cdef Feature* features  # and then those of the padding
    cdef Slot* table
    cdef int32_t[::1] flat  # the slots of the class's texts, end to end
    cdef Example* shared  # of every text, or NULL
    cdef int32_t[::1] feature_of  # each slot
    cdef float[::1] importance_of
    cdef Py_ssize_t width, slots
    cdef int64_t base

    def __init__(
        self,
        features,
        weights,
        importances,
        scales,
        double cost,
        double intercept_weight,
        bint is_shared,
    ):
        cdef const float[::1] own_weights = weights, own_importances = importances
        cdef Py_ssize_t width = len(weights), k
        self.indices, self.subword_indptr = features.indices, features.subword_indptr
        self.subwords = np.append(features.subwords, np.zeros(COPIED, np.int32))
        self.diagonal, self.intercept_weight = 0.5 / cost, intercept_weight
        self.owned, self.width, self.base = [], width, 0
        self.features = <Feature*>self.zeros((width + BLOCK) * sizeof(Feature))
        self.table = <Slot*>self.zeros((width + BLOCK) * sizeof(Slot))
        self.feature_of = np.empty(width + BLOCK + 1, np.int32)
        self.slot_indptr = np.zeros(width + BLOCK + 1, np.int64)
        self.subword_slots = np.empty(len(self.subwords), np.int32)
        self.importance_of = np.empty(width + BLOCK, np.float32)
        self.flat = np.empty(features.lengths().max() + BLOCK + COPIED, np.int32)
        for k in range(width):
            self.features[k] = Feature(0, own_weights[k], own_importances[k])
        self.measure(features.indptr, scales)
        self.clear()
        if is_shared:
            self.shared = <Example*>self.zeros(len(scales) * sizeof(Example))
            self.lay_out(np.arange(len(scales), dtype=np.int32), self.shared)

    cdef void* zeros(self, Py_ssize_t size) except NULL:
        self.owned.append(array := np.zeros(size, np.uint8))
        cdef uint8_t[::1] memory = array
        return &memory[0]

    cdef measure(self, const int64_t[::1] indptr, const float[::1] scales):
        """Two words can share a subword, so each feature is counted, in its stamp."""
        self.texts = <Text*>self.zeros(scales.shape[0] * sizeof(Text))
        cdef Subwords subwords = Subwords(
            &self.subword_indptr[0], &self.subwords[0], len(self.subword_indptr) - 1, self.width
        )
        cdef int32_t* own = &self.flat[0]
        cdef Feature* features = self.features
        cdef Py_ssize_t i, k
        cdef Text* text
        cdef float square
        with nogil:
            for i in range(scales.shape[0]):
                text = self.texts + i
                text[0] = Text(&self.indices[indptr[i]], indptr[i + 1] - indptr[i], 0, scales[i], 0)
                text.length, square = expand(&subwords, text.own, text.count, own), 0
                for k in range(text.length):
                    square += features[own[k]].weight * (2 * features[own[k]].stamp + 1)
                    features[own[k]].stamp += 1
                for k in range(text.length):
                    features[own[k]].stamp = 0
                square *= text.scale * text.scale
                text.step_size = 1 / (square + self.intercept_weight + self.diagonal)
                if i & 0xFFFF == 0:
                    with gil:
                        PyErr_CheckSignals()

    cdef void clear(self) noexcept nogil:
        self.base, self.slots = self.base + self.slots + 1, BLOCK

    cdef void give_slots(self, int32_t* listed, Py_ssize_t count) noexcept nogil:
        """Replace features by their slots, which start with a coefficient of 0."""
        cdef Feature* features = self.features
        cdef int32_t* feature_of = &self.feature_of[0]
        cdef int64_t base = self.base, slots = self.slots, slot, is_new
        cdef Py_ssize_t k
        cdef int32_t feature
        for k in range(count):
            prefetch(features + listed[min(k + FEATURES_AHEAD, count - 1)])
            feature = feature_of[slots] = listed[k]
            slot = features[feature].stamp - base
            is_new = slot < 0
            slot += (slots - slot) & -is_new
            features[feature].stamp, listed[k] = base + slot, slot
            slots += is_new
        for k in range(self.slots, slots):
            self.table[k] = Slot(0, features[feature_of[k]].weight)
            self.importance_of[k] = features[feature_of[k]].importance
        self.slots = slots

    cdef Subwords subwords_of_slots(self) noexcept nogil:
        """Give slots to the subwords of the words that have one."""
        cdef Py_ssize_t slots = self.slots, words = self.subword_indptr.shape[0] - 1, slot, word, k
        cdef const int64_t* starts = &self.subword_indptr[0]
        cdef int64_t* indptr = &self.slot_indptr[0]
        cdef int32_t* indices = &self.subword_slots[0]
        cdef const int32_t* subwords = &self.subwords[0]
        for slot in range(BLOCK, slots):
            word = min(self.feature_of[min(slot + FEATURES_AHEAD // 8, slots - 1)], words)
            prefetch(subwords + starts[word])
            word, indptr[slot + 1] = self.feature_of[slot], indptr[slot]
            if word < words:
                for k in range(starts[word + 1] - starts[word]):
                    indices[indptr[slot] + k] = subwords[starts[word] + k]
                indptr[slot + 1] += starts[word + 1] - starts[word]
        self.give_slots(indices, indptr[slots])
        return Subwords(indptr, indices, slots, 0)

    cdef lay_out(self, const int32_t[::1] texts, Example* examples):
        cdef Py_ssize_t room = COPIED, last = texts.shape[0] - 1, listed = 0, i
        cdef const Text* text
        for i in range(last + 1):
            room += self.texts[texts[i]].length + self.texts[texts[i]].count
        if room > self.flat.shape[0]:
            self.flat = np.empty(room + room // 2, np.int32)
        cdef int32_t* own = &self.flat[0]  # the words and pairs come first, and then all features
        cdef int32_t* flat
        cdef Subwords subwords
        with nogil:
            for i in range(last + 1):
                text = self.texts + texts[min(i + 4 * AHEAD, last)]
                prefetch(text.own)
                prefetch(text.own + text.count - 1)
                text = self.texts + texts[i]
                examples[i] = Example(NULL, text.scale, text.step_size, i, text.count)
                memcpy(own + listed, text.own, text.count * sizeof(int32_t))
                listed += text.count
            self.give_slots(own, listed)
            subwords, flat = self.subwords_of_slots(), own + listed
            for i in range(last + 1):
                listed = examples[i].count
                examples[i].slots, examples[i].count = flat, expand(&subwords, own, listed, flat)
                own, flat = own + listed, flat + examples[i].count
                if i & 0xFFFF == 0xFFFF:
                    with gil:
                        PyErr_CheckSignals()

    def solve(
        self,
        const int32_t[::1] texts,
        float[::1] duals,
        Py_ssize_t positives,
        const float[::1] targets,
        int epochs,
        uint64_t state,
    ):
        """Improve the `duals` of `texts`: `positives`, one for each soft target, then negatives.

        A positive should score at least 1, a negative at most -1, and the others just their target.
        Returns the intercept. The coefficients stay behind for `take`.
        """
        cdef Py_ssize_t first_negative = positives + targets.shape[0]
        cdef Py_ssize_t active = texts.shape[0], kept, place, other, i, line
        cdef uint8_t[::1] memory = np.zeros((active + AHEAD) * sizeof(Example), np.uint8)
        cdef Example* order = <Example*>&memory[0]
        cdef Slot* table = self.table
        cdef Example example
        cdef float intercept = -1, sign, gradient, step, target, lowest
        cdef bint is_soft
        if self.shared == NULL:
            self.lay_out(texts, order)
        else:
            for i in range(active):
                order[i] = self.shared[texts[i]]
                order[i].place = i
        with nogil:
            for i in range(active):
                if duals[i] != 0:
                    step = duals[i] if i < first_negative else -duals[i]
                    add(table, order[i].slots, step * order[i].scale)
                    intercept += step * self.intercept_weight
            for _ in range(epochs):
                for place in range(active):
                    other = place + ((random_bits(&state) >> 32) * (active - place) >> 32)
                    order[place], order[other] = order[other], order[place]
                kept = 0
                for place in range(active):
                    # In a large class, the wait for a text's slots would dominate.
                    for line in range(3):
                        prefetch(order[place + AHEAD].slots + 16 * line)
                    if order[place + AHEAD].count > 64:
                        for line in range(3, 10):
                            prefetch(order[place + AHEAD].slots + 16 * line)
                    example = order[place]
                    i = example.place
                    sign = 1 - 2 * (i >= first_negative)
                    is_soft = positives <= i < first_negative
                    target = targets[i - positives] if is_soft else 1
                    lowest = -INFINITY if is_soft else -duals[i]
                    gradient = sign * (dot(table, example.slots) * example.scale + intercept)
                    gradient += self.diagonal * duals[i] - target
                    order[kept] = example
                    kept += (duals[i] != 0) | (gradient <= SHRINKING) | (i < first_negative)
                    step = max(-gradient * example.step_size, lowest)
                    if step != 0:
                        duals[i] += step
                        add(table, example.slots, sign * step * example.scale)
                        intercept += sign * step * self.intercept_weight
                    if place & 0xFFFF == 0xFFFF:
                        with gil:
                            PyErr_CheckSignals()
                active = kept
        return intercept

    def merge(self, indices, const float[::1] coefficients):
        """Add coefficients to the solved ones."""
        cdef int32_t[::1] slots = indices.copy()
        cdef Py_ssize_t k
        if slots.shape[0]:
            self.give_slots(&slots[0], slots.shape[0])
        for k in range(slots.shape[0]):
            self.table[slots[k]].coefficient += coefficients[k]

    def take(self, float cutoff=0):
        """Hand over the coefficients whose magnitude times importance is above `cutoff`."""
        indices, coefficients = np.empty(self.slots, np.int32), np.empty(self.slots, np.float32)
        cdef int32_t[::1] kept = indices
        cdef float[::1] values = coefficients
        cdef const int32_t* feature_of = &self.feature_of[0]
        cdef const float* importance_of = &self.importance_of[0]
        cdef Slot* table = self.table
        cdef Py_ssize_t filled = 0, k
        cdef float value
        for k in range(BLOCK, self.slots):
            value, table[k].coefficient = table[k].coefficient, 0
            kept[filled], values[filled] = feature_of[k], value
            filled += fabs(value) * importance_of[k] > cutoff
        if self.shared == NULL:
            self.clear()
        return indices[:filled].copy(), coefficients[:filled].copy()


def suits_sharing(features, Py_ssize_t classes):
    """Whether the corpus fits the cache, and each class can afford a pass over every feature."""
    total = features.lengths().sum()
    return bool(total <= 1 << 23 and classes * features.width <= 20 * total)
