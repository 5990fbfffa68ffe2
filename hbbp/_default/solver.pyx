"""One intent against the rest: a squared-hinge model, fitted by dual coordinate descent.

A text's vector holds √size for each of its features, times the text's scale. Weights are kept
multiplied by √size, as the score table wants them. The margin starts at -1, so a text with nothing
in favour of an intent is already a correct negative, and a lone intent needs no others.
"""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from hbbp._prefetch cimport prefetch
from hbbp._random cimport random_bits

import numpy as np

cdef double SETTLED = 0.1  # a text this far on the right side is dropped for the round


def scales_of(
    const int64_t[::1] starts, const int32_t[::1] features, const float[::1] sizes, double padding
):
    """1 / √(size + padding) of each text."""
    cdef float[::1] scales = np.empty(starts.shape[0] - 1, np.float32)
    cdef Py_ssize_t text, k
    cdef double size
    with nogil:
        for text in range(scales.shape[0]):
            size = padding
            for k in range(starts[text], starts[text + 1]):
                size += sizes[features[k]]
            scales[text] = 1 / sqrt(size)
    return np.asarray(scales)


cdef class Solver:
    """Holds the texts, and scratch space that is all zeros between calls."""

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] features
    cdef const float[::1] sizes
    cdef const float[::1] scales
    cdef float[::1] curvatures  # the squared length of each text's vector
    cdef float[::1] weights
    cdef uint8_t[::1] is_touched
    cdef int32_t[::1] touched
    cdef Py_ssize_t touched_count
    cdef double softness, intercept_size

    def __init__(self, starts, features, sizes, scales, double cost, double intercept_size):
        cdef Py_ssize_t text, k
        self.starts, self.features, self.sizes, self.scales = starts, features, sizes, scales
        self.softness, self.intercept_size = 0.5 / cost, intercept_size
        self.curvatures = np.empty(len(starts) - 1, np.float32)
        self.weights = np.zeros(len(sizes), np.float32)
        self.is_touched = np.zeros(len(sizes), np.uint8)
        self.touched = np.empty(len(sizes) + 1, np.int32)
        with nogil:
            for text in range(self.scales.shape[0]):
                # Two words can share a subword, so the length is measured, not derived.
                self.add(text, 1)
                self.curvatures[text] = self.dot(text) + intercept_size + self.softness
                for k in range(self.starts[text], self.starts[text + 1]):
                    self.weights[self.features[k]] = 0
                if text & 0xFFFF == 0:
                    with gil:
                        PyErr_CheckSignals()

    cdef inline void fetch(self, Py_ssize_t soon, Py_ssize_t later) noexcept nogil:
        """Start loading what the next texts need: on a large corpus, that wait dominates."""
        cdef Py_ssize_t line
        for line in range((self.starts[soon + 1] - self.starts[soon]) // 16 + 1):
            prefetch(&self.features[self.starts[soon]] + 16 * line)
        prefetch(&self.starts[later])
        prefetch(&self.scales[later])
        prefetch(&self.curvatures[later])

    cdef inline double dot(self, Py_ssize_t text) noexcept nogil:
        cdef const float* weights = &self.weights[0]
        cdef const int32_t* feature = &self.features[0] + self.starts[text]
        cdef const int32_t* end = &self.features[0] + self.starts[text + 1]
        cdef float a = 0, b = 0, c = 0, d = 0  # four sums hide the latency of an addition
        while end - feature >= 4:
            a += weights[feature[0]]
            b += weights[feature[1]]
            c += weights[feature[2]]
            d += weights[feature[3]]
            feature += 4
        while feature < end:
            a += weights[feature[0]]
            feature += 1
        return (a + b + (c + d)) * self.scales[text]

    cdef inline void add(self, Py_ssize_t text, double amount) noexcept nogil:
        cdef float* weights = &self.weights[0]
        cdef const float* sizes = &self.sizes[0]
        cdef const int32_t* features = &self.features[0]
        cdef float step = amount * self.scales[text]
        cdef Py_ssize_t k
        for k in range(self.starts[text], self.starts[text + 1]):
            weights[features[k]] += step * sizes[features[k]]

    cdef inline void touch(self, const int32_t* features, Py_ssize_t count) noexcept nogil:
        cdef int32_t* touched = &self.touched[0]
        cdef uint8_t* is_touched = &self.is_touched[0]
        cdef Py_ssize_t filled = self.touched_count, k
        cdef int32_t feature
        for k in range(count):
            feature = touched[filled] = features[k]
            filled += not is_touched[feature]
            is_touched[feature] = True
        self.touched_count = filled

    def solve(
        self,
        const int32_t[::1] texts,
        float[::1] duals,
        Py_ssize_t positives,
        const float[::1] aims,
        int epochs,
        uint64_t state,
    ):
        """Improve the `duals` of `texts`: the `positives`, one for each of `aims`, then negatives.

        A positive should score at least 1, a negative at most -1, and the others just their aim.
        Returns the intercept. The weights stay behind for `take`.
        """
        cdef int32_t[::1] order = np.arange(texts.shape[0], dtype=np.int32)
        cdef Py_ssize_t first_negative = positives + aims.shape[0]
        cdef Py_ssize_t active = texts.shape[0], kept, place, other, i, text
        cdef double intercept = -1, sign, gradient, step
        cdef bint has_aim
        cdef uint8_t[::1] was_used = np.zeros(texts.shape[0], np.uint8)
        with nogil:
            for i in range(active):
                if duals[i] != 0:
                    step = duals[i] if i < first_negative else -duals[i]
                    self.add(texts[i], step)
                    intercept += step * self.intercept_size
                    was_used[i] = True
            for _ in range(epochs):
                for place in range(active):
                    other = place + ((random_bits(&state) >> 32) * (active - place) >> 32)
                    order[place], order[other] = order[other], order[place]
                kept = 0
                for place in range(active):
                    self.fetch(
                        texts[order[min(place + 2, active - 1)]],
                        texts[order[min(place + 4, active - 1)]],
                    )
                    i = order[place]
                    sign = 1 if i < first_negative else -1
                    has_aim = positives <= i < first_negative
                    gradient = sign * (self.dot(texts[i]) + intercept)
                    gradient += self.softness * duals[i] - (aims[i - positives] if has_aim else 1)
                    if duals[i] == 0 and gradient > SETTLED and i >= first_negative:
                        continue
                    order[kept] = i
                    kept += 1
                    step = -gradient / self.curvatures[texts[i]]
                    if not has_aim:
                        step = max(step, -duals[i])
                    if step != 0:
                        duals[i] += step
                        self.add(texts[i], sign * step)
                        intercept += sign * step * self.intercept_size
                        was_used[i] = True
                active = kept
                if active > 10_000:
                    with gil:
                        PyErr_CheckSignals()
            for i in range(texts.shape[0]):
                if was_used[i]:
                    text = texts[i]
                    self.touch(
                        &self.features[self.starts[text]], self.starts[text + 1] - self.starts[text]
                    )
        return intercept

    def merge(self, const int32_t[::1] features, const float[::1] weights):
        """Add weights to the solved ones."""
        cdef Py_ssize_t k
        for k in range(features.shape[0]):
            self.touch(&features[k], 1)
            self.weights[features[k]] += weights[k]

    def take(self, const float[::1] worths=None, float least=0):
        """Hand over the weights: all, or those whose magnitude times `worths` reaches `least`."""
        cdef Py_ssize_t filled = 0, k
        cdef int32_t feature
        cdef float weight
        cdef int32_t[::1] kept = np.empty(self.touched_count, np.int32)
        cdef float[::1] kept_weights = np.empty(self.touched_count, np.float32)
        with nogil:
            for k in range(self.touched_count):
                feature = kept[filled] = self.touched[k]
                weight = kept_weights[filled] = self.weights[feature]
                filled += worths is None or fabs(weight) * worths[feature] >= least
                self.weights[feature], self.is_touched[feature] = 0, False
            self.touched_count = 0
        return np.array(kept[:filled]), np.array(kept_weights[:filled])


def contenders(const float[:, ::1] scores, const int32_t[::1] owners, Py_ssize_t most, float floor):
    """For each text, the `most` columns that score highest above `floor`, its owner's aside.

    Returns texts × `most` columns, -1 where there are fewer.
    """
    cdef int32_t[:, ::1] columns = np.full((scores.shape[0], most), -1, np.int32)
    cdef float[::1] heights = np.empty(most, np.float32)
    cdef Py_ssize_t text, column, k
    cdef float score, lowest
    with nogil:
        for text in range(scores.shape[0]):
            heights[:] = floor
            lowest = floor
            for column in range(scores.shape[1]):
                score = scores[text, column]
                if score > lowest and column != owners[text]:
                    k = most - 1
                    while k > 0 and heights[k - 1] < score:
                        heights[k], columns[text, k] = heights[k - 1], columns[text, k - 1]
                        k -= 1
                    heights[k], columns[text, k] = score, column
                    lowest = heights[most - 1]
    return np.asarray(columns)
