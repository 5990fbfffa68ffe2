"""A hint that an address will soon be read. It never faults, and MSVC goes without."""

cdef extern from *:
    """
    #ifdef __GNUC__
    /* Without the empty asm, gcc deletes the calls of a function that only prefetches. */
    #define hbbp_prefetch(address) ({ __builtin_prefetch(address); __asm__ __volatile__(""); })
    #else
    #define hbbp_prefetch(address) ((void)0)
    #endif
    """
    void prefetch "hbbp_prefetch"(const void*) nogil
