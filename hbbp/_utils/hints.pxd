from libc.stdint cimport uint8_t, uint64_t


cdef class Hints:
    cdef uint64_t masks[256]  # a bit for each place in a run that the byte fits
    cdef uint64_t firsts, lasts
    cdef uint8_t depths[64]  # of each bit: how far into its run it is

    cdef Py_ssize_t first(self, const uint8_t* text, Py_ssize_t start, Py_ssize_t end) noexcept


cdef inline uint64_t advanced(uint64_t state, uint64_t firsts, uint64_t mask) noexcept:
    """A state has a bit for each place up to which the latest bytes fit its run."""
    return (2 * state + firsts) & mask  # a sum is quicker, and the same until a run is complete
