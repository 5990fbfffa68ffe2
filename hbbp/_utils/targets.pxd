"""Instruction sets that are chosen at run time."""

cdef extern from *:
    """
    /* One source, compiled again for each instruction set: `flatten` inlines all that it calls. */
    #if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
    #define HBBP_TARGET(name) __attribute__((target(name), flatten))
    #define hbbp_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
    #define hbbp_has_avx512() (hbbp_has_avx2() && __builtin_cpu_supports("avx512bw"))
    #else
    #define HBBP_TARGET(name)
    #define hbbp_has_avx2() 0
    #define hbbp_has_avx512() 0
    #endif
    """
    bint has_avx2 "hbbp_has_avx2"()
    bint has_avx512 "hbbp_has_avx512"()
