"""Arrays of integers in as few bits as they need. docs/model-files.md gives the layouts.

The readers trust nothing: every number takes at least a bit of the input, which bounds the output.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from hbbp._utils.pages cimport new_block

import numpy as np

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static int hbbp_lowest_bit(unsigned __int64 x) {
        unsigned long place; _BitScanForward64(&place, x); return (int)place;
    }
    #else
    #define hbbp_lowest_bit(x) __builtin_ctzll(x)
    #endif
    """
    int lowest_bit "hbbp_lowest_bit"(uint64_t) nogil
    bint rarely "unlikely"(bint) nogil  # Cython's own hint

cdef enum:
    HEADING = 8  # bytes: the width, and then the count
    MAX_WIDTH = 56  # so that one 64-bit load holds a number, wherever in a byte it starts

ctypedef fused unsigned_t:
    uint32_t
    uint64_t

cdef struct Reader:
    const uint8_t* packed
    uint64_t size, count, width, mask
    uint64_t unary  # the byte where the high bits of rising numbers start
    uint64_t loaded_bits, word


cdef inline uint64_t load(const uint8_t* b) noexcept nogil:
    """Little-endian. Compilers make it one instruction."""
    return (
        <uint64_t>b[0] | <uint64_t>b[1] << 8 | <uint64_t>b[2] << 16 | <uint64_t>b[3] << 24
        | <uint64_t>b[4] << 32 | <uint64_t>b[5] << 40 | <uint64_t>b[6] << 48 | <uint64_t>b[7] << 56
    )


cdef inline void store(uint8_t* b, uint64_t bits) noexcept nogil:
    cdef int k
    for k in range(8):
        b[k] = <uint8_t>(bits >> 8 * k)


def pack_fixed(const unsigned_t[::1] numbers, uint64_t width):
    """The lowest `width` bits of each number."""
    cdef Py_ssize_t size = HEADING + (numbers.shape[0] * width + 7) // 8, i
    cdef uint8_t[::1] packed = np.zeros(size + 8, np.uint8)
    cdef uint8_t* place = &packed[HEADING]
    cdef uint64_t mask = (<uint64_t>1 << width) - 1, pending = 0, bits = 0
    store(&packed[0], <uint64_t>numbers.shape[0] << 8 | width)
    with nogil:
        for i in range(numbers.shape[0]):
            pending |= (numbers[i] & mask) << bits
            bits += width
            store(place, pending)
            place, pending, bits = place + bits // 8, pending >> (bits & 56), bits % 8
    return np.asarray(packed)[:size]


def pack_rising(const uint64_t[::1] numbers):
    """The Elias-Fano code of sorted numbers: the low bits as they are, and the rest in unary."""
    cdef Py_ssize_t count = numbers.shape[0], i
    cdef uint64_t last = numbers[count - 1] if count else 0, place
    cdef uint64_t width = min(int(last // max(count, 1) // 2).bit_length(), MAX_WIDTH)
    cdef uint8_t[::1] unary = np.zeros(((last >> width) + count + 7) // 8, np.uint8)
    for i in range(count):
        if numbers[i] > last or i and numbers[i] < numbers[i - 1]:
            raise ValueError("the numbers are not sorted")
        place = (numbers[i] >> width) + i
        unary[place // 8] |= 1 << place % 8
    return np.append(pack_fixed(numbers, width), unary)


cdef Reader reader_of(const uint8_t[::1] packed) except *:
    cdef uint64_t size = packed.shape[0]
    if size < HEADING:
        raise ValueError("a packed array declares more than it holds")
    cdef uint64_t count = load(&packed[0]) >> 8, width = packed[0]
    cdef uint64_t used = HEADING + (count * width + 7) // 8
    if width > MAX_WIDTH or count > 8 * size or used > size:
        raise ValueError("a packed array declares more than it holds")
    return Reader(&packed[0], size, count, width, (<uint64_t>1 << width) - 1, used, 0, 0)


cdef inline uint64_t load_at(const Reader* reader, uint64_t byte) noexcept nogil:
    """As if zeros followed the input. The byte is at most its size."""
    if rarely(byte + 8 > reader.size):
        return load(reader.packed + reader.size - 8) >> 8 >> 8 * (byte + 7 - reader.size)
    return load(reader.packed + byte)


cdef inline uint64_t fixed_at(const Reader* reader, uint64_t i) noexcept nogil:
    cdef uint64_t bit = i * reader.width
    return load_at(reader, HEADING + bit // 8) >> bit % 8 & reader.mask


cdef inline bint next_rising(Reader* reader, uint64_t i, uint64_t* number) noexcept nogil:
    """Read the i-th number, after the one before it. False if the input has run out."""
    while rarely(not reader.word):
        if reader.unary + reader.loaded_bits // 8 >= reader.size:
            return False
        reader.word = load_at(reader, reader.unary + reader.loaded_bits // 8)
        reader.loaded_bits += 64
    cdef uint64_t high = reader.loaded_bits - 64 + lowest_bit(reader.word) - i
    reader.word &= reader.word - 1
    number[0] = high << reader.width | fixed_at(reader, i)
    return True


def unpack_levels(const uint8_t[::1] packed, const float[::1] levels):
    """The level that each of the numbers from `pack_fixed` names."""
    cdef Reader reader = reader_of(packed)
    cdef float[::1] values = new_block(np.empty, 4 * reader.count).view(np.float32)
    cdef uint64_t i, code
    for i in range(reader.count):
        code = fixed_at(&reader, i)
        if code >= <uint64_t>levels.shape[0]:
            raise ValueError("a code names no level")
        values[i] = levels[code]
    return np.asarray(values)


def unpack_rising(const uint8_t[::1] packed):
    cdef Reader reader = reader_of(packed)
    cdef uint64_t[::1] numbers = np.empty(reader.count, np.uint64)
    cdef uint64_t i
    for i in range(reader.count):
        if not next_rising(&reader, i, &numbers[i]) or i and numbers[i] < numbers[i - 1]:
            raise ValueError("a sorted array is short or out of order")
    return np.asarray(numbers)


def unpack_cells(const uint8_t[::1] packed, Py_ssize_t rows, uint64_t columns):
    """CSR's indptr and indices, from each cell's place in the matrix, counted row by row."""
    cdef Reader reader = reader_of(packed)
    cdef int64_t[::1] indptr = np.full(rows + 1, reader.count, np.int64)
    cdef int32_t[::1] indices = new_block(np.empty, 4 * reader.count).view(np.int32)
    cdef uint64_t i, place = 0, lowest = 0, row_end = 0
    cdef Py_ssize_t row = 0
    for i in range(reader.count):
        if not next_rising(&reader, i, &place) or place < lowest:
            raise ValueError("the cells are too few or out of order")
        while rarely(place >= row_end):
            if row == rows:
                raise ValueError("a cell is outside the table")
            indptr[row] = i
            row, row_end = row + 1, row_end + columns
        indices[i], lowest = place + columns - row_end, place + 1
    return np.asarray(indptr), np.asarray(indices)


def codes_of(const float[::1] values, const float[::1] levels):
    """As np.searchsorted, for values that are among the levels, but remembering recent answers."""
    cdef uint32_t[::1] codes = np.empty(values.shape[0], np.uint32)
    cdef uint32_t[::1] recent = np.zeros(1 << 12, np.uint32)
    cdef const uint32_t[::1] bits = np.asarray(values).view(np.uint32)
    cdef Py_ssize_t i, place, low, size
    with nogil:
        for i in range(values.shape[0]):
            place = <uint32_t>(bits[i] * 0x9E3779B1U) >> 20
            if levels[recent[place]] != values[i]:
                low, size = 0, levels.shape[0]
                while size > 1:
                    low += (levels[low + size // 2] <= values[i]) * (size // 2)
                    size -= size // 2
                recent[place] = low
            codes[i] = recent[place]
    return np.asarray(codes)
