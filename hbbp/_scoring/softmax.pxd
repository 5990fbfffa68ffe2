"""The best of a row of scores, and its softmax's denominator, in loops that vectorise."""

from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset

from hbbp._scoring.layout cimport LANES, NEVER


cdef inline int32_t ordinal(int32_t bits) noexcept nogil:
    """From a float's bits to an integer that orders as the float does, and back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


cdef inline float highest_of_tier(
    const float* scores, Py_ssize_t width, const int32_t* tiers, int32_t tier
) noexcept nogil:
    """`NEVER` if the tier has no column. Compilers vectorise only integer maxima."""
    cdef int32_t highest = -0x7FFFFFFF, bits = 0
    cdef float score
    cdef Py_ssize_t k
    for k in range(width // LANES * LANES):
        score = scores[k]
        score = score if tiers == NULL or tiers[k] == tier else NEVER
        memcpy(&bits, &score, sizeof(float))
        highest = max(highest, ordinal(bits))
    bits = ordinal(highest)
    memcpy(&score, &bits, sizeof(float))
    return score


cdef inline float highest_of(const float* scores, Py_ssize_t width) noexcept nogil:
    return highest_of_tier(scores, width, NULL, 0)


cdef inline int32_t first_highest(const float* scores, int32_t width) noexcept nogil:
    cdef float highest = highest_of(scores, width)
    cdef int32_t first = width, i
    for i in range(width // LANES * LANES):
        first = min(first, i if scores[i] == highest else width)
    return first


cdef inline double sum_exp(const float* scores, Py_ssize_t width, float highest) noexcept nogil:
    """Σ exp(score - highest), as the 32nd power of a Taylor polynomial: good to 6 digits."""
    cdef float sums[LANES]
    cdef float x, y
    cdef Py_ssize_t i, k
    memset(sums, 0, sizeof(sums))
    for i in range(width // LANES):
        for k in range(LANES):
            x = max(scores[i * LANES + k] - highest, <float>-26) * <float>(1 / 32.0)
            y = <float>(1 / 24.0) + x * (<float>(1 / 120.0) + x * <float>(1 / 720.0))
            y = <float>1 + x * (<float>1 + x * (<float>0.5 + x * (<float>(1 / 6.0) + x * y)))
            y *= y
            y *= y
            y *= y
            y *= y
            sums[k] += y * y
    for k in range(8):
        sums[k] = (sums[k] + sums[k + 16]) + (sums[k + 8] + sums[k + 24])
    for k in range(4):
        sums[k] += sums[k + 4]
    return <double>(sums[0] + sums[2]) + (sums[1] + sums[3])
