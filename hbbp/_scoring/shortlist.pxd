"""The best few of a row of scores, out of all the intents or only some."""

from libc.math cimport exp
from libc.stdint cimport int32_t

from hbbp._scoring.layout cimport LANES, NEVER
from hbbp._scoring.softmax cimport first_highest, highest_of, sum_exp

cdef struct Shortlist:  # the fields of `scorer.Shortlist`, and what is asked for
    Py_ssize_t top
    const int32_t* among  # if NULL, every intent
    Py_ssize_t among_count
    int32_t* columns
    double* odds
    double* scopes
    double* totals
    double* excluded


cdef inline double odds_of(double gap) noexcept nogil:
    return exp(min(max(gap, -300), 300))


cdef inline void write_shortlist(
    const Shortlist* out, Py_ssize_t row, float* scores, float* spare, Py_ssize_t width,
    double oos_score,
) noexcept nogil:
    """`scores` is spoilt. Its columns past the intents hold `NEVER`."""
    cdef float rival = NEVER
    cdef Py_ssize_t k
    if out.among != NULL:
        for k in range(out.among_count):
            spare[k], scores[out.among[k]] = scores[out.among[k]], NEVER
        rival = highest_of(scores, width)
        scores, width = spare, (out.among_count + LANES - 1) // LANES * LANES
        for k in range(out.among_count, width):
            scores[k] = NEVER
    cdef int32_t place = first_highest(scores, width)
    cdef float highest = scores[place]
    out.scopes[row], out.totals[row] = highest - oos_score, sum_exp(scores, width, highest)
    out.excluded[row] = odds_of(<double>rival - highest) if rival > NEVER / 2 else 0
    for k in range(out.top):
        if k:
            scores[place] = NEVER
            place = first_highest(scores, width)
        out.columns[row * out.top + k] = place if out.among == NULL else out.among[place]
        out.odds[row * out.top + k] = odds_of(<double>scores[place] - highest) if k else 1
