"""`str.translate`, `encode` and `bytes.translate` in one pass. The tables are the caller's."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcpy

from hbbp._utils.hints cimport Hints, advanced

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)

cdef enum:
    CODE_POINTS = 0x110000
    MAX_KEPT = 13  # bytes of a character's translation; a longer one is asked for each time
    ON_STACK = 2048
    GLUE = 0x7F
    DROPPED = 256

cdef struct Entry:
    uint8_t text[MAX_KEPT]
    uint8_t size  # the length plus one, or 0 until the character is first met
    uint8_t opening, closing


@cython.final
cdef class Characters:
    """Remembers a function from characters to bytes. The byte 0x7F swallows a space beside it.

    `ranks` gives the rank that a character opens with, and the one that it closes with.
    """

    cdef Entry* entries
    cdef object function, ranks

    def __cinit__(self, function, ranks=None):
        self.function, self.ranks = function, ranks
        self.entries = <Entry*>calloc(CODE_POINTS, sizeof(Entry))  # unused pages cost nothing
        if self.entries == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.entries)

    cdef bytes learn(self, Py_UCS4 character):
        cdef bytes translated = self.function(character).replace(b" \x7f", b"")
        cdef Entry* entry = self.entries + <Py_ssize_t>character
        if self.ranks is not None:
            entry.opening, entry.closing = self.ranks(character)
        if len(translated) <= MAX_KEPT:
            memcpy(entry.text, <const char*>translated, len(translated))
            entry.size = len(translated) + 1
        return translated


@cython.final
cdef class Translator:
    """Text to bytes through `characters`, unless it is all ASCII, and then through `table`.

    A text goes to `fallback` instead if it has one of the `hints` before `table` is applied, or if
    a character opens with a lower rank than the one before it closed with.
    """

    cdef Characters characters
    cdef uint16_t table[256]
    cdef Hints hints
    cdef object fallback

    def __init__(
        self, Characters characters not None, bytes table, dropped=b"", Hints hints=None,
        fallback=None,
    ):
        self.characters, self.hints, self.fallback = characters, hints or Hints([]), fallback
        for byte in range(256):
            self.table[byte] = table[byte] + DROPPED * (byte in dropped)

    @cython.always_allow_keywords(False)
    def translate(self, text):
        if not isinstance(text, str):
            raise TypeError("only a str can be translated")
        cdef uint8_t on_stack[ON_STACK]
        cdef Py_ssize_t length = PyUnicode_GET_LENGTH(text)
        cdef const uint8_t* encoded = <const uint8_t*>PyUnicode_DATA(text)
        cdef Buffer out = Buffer(&on_stack[0], NULL, ON_STACK)
        try:
            if PyUnicode_IS_ASCII(text):
                reserve(&out, 0, length)
            else:
                length = self.encode(text, &out)
                encoded = out.data
            if length >= 0 and (length := self.map(encoded, length, out.data, True)) >= 0:
                return PyBytes_FromStringAndSize(<char*>out.data, length)
        finally:
            free(out.allocated)
        return self.fallback(text)

    def spliced(self, bytes text not None, list words not None, /):
        """Bytes through `table`, but for each `(start, end, word)`, which gives the word spaced."""
        cdef uint8_t on_stack[ON_STACK]
        cdef Buffer out = Buffer(&on_stack[0], NULL, ON_STACK)
        cdef const uint8_t* data = text
        cdef Py_ssize_t done = 0, filled = 0, start, end
        cdef bytes word
        try:
            for start, end, word in words:
                if not done <= start <= end <= len(text):
                    raise IndexError("the words overlap, or lie outside the text")
                reserve(&out, filled, start - done + len(word) + 2)
                filled += self.map(data + done, start - done, out.data + filled, False)
                memcpy(out.data + filled + 1, <const char*>word, len(word))
                out.data[filled] = out.data[filled + len(word) + 1] = ord(" ")
                done, filled = end, filled + len(word) + 2
            reserve(&out, filled, len(text) - done)
            filled += self.map(data + done, len(text) - done, out.data + filled, False)
            return PyBytes_FromStringAndSize(<char*>out.data, filled)
        finally:
            free(out.allocated)

    cdef Py_ssize_t encode(self, text, Buffer* out) except -2:
        """Returns -1 if the ranks are out of order."""
        cdef const void* data = PyUnicode_DATA(text)
        cdef int kind = PyUnicode_KIND(text)
        cdef Py_ssize_t length = PyUnicode_GET_LENGTH(text), filled = 0, size, i
        cdef Entry* entries = self.characters.entries
        cdef Entry* entry
        cdef const uint8_t* piece
        cdef uint8_t last = 0, rank = 0
        cdef bint has_glue = False
        cdef bytes new
        for i in range(length):
            entry = entries + <Py_ssize_t>PyUnicode_READ(kind, data, i)
            piece, size = &entry.text[0], entry.size - 1
            if size < 0:
                new = self.characters.learn(PyUnicode_READ(kind, data, i)) + bytes(sizeof(Entry))
                piece, size = new, len(new) - sizeof(Entry)
            if entry.opening < rank:
                return -1
            rank = entry.closing
            if not size:
                continue
            if filled + size + <Py_ssize_t>sizeof(Entry) > out.room:
                reserve(out, filled, size + sizeof(Entry))
            if piece[0] == GLUE and last == ord(" "):
                filled, piece, size = filled - 1, piece + 1, size - 1
            if size <= 8:  # a fixed size needs no call
                memcpy(out.data + filled, piece, 8)
            else:
                memcpy(out.data + filled, piece, size)
            filled, last = filled + size, piece[size - 1]
            has_glue |= last == GLUE
        return without_glue(out.data, filled) if has_glue else filled

    cdef inline Py_ssize_t map(
        self, const uint8_t* text, Py_ssize_t length, uint8_t* out, bint heeds_hints
    ) noexcept:
        """Returns -1 for a text with a hint."""
        cdef Py_ssize_t filled = 0, i
        cdef uint64_t state = 0, firsts = self.hints.firsts, lasts = self.hints.lasts
        cdef const uint64_t* masks = self.hints.masks
        cdef uint16_t entry
        for i in range(length):
            state = advanced(state, firsts, masks[text[i]])
            if heeds_hints and state & lasts:
                return -1
            entry = self.table[text[i]]
            out[filled] = <uint8_t>entry
            filled += not entry & DROPPED
        return filled


cdef struct Buffer:
    uint8_t* data
    uint8_t* allocated  # NULL while it is on the stack
    Py_ssize_t room


cdef inline int reserve(Buffer* out, Py_ssize_t filled, Py_ssize_t more) except -1:
    if filled + more <= out.room:
        return 0
    cdef uint8_t* larger = <uint8_t*>realloc(out.allocated, 2 * filled + more)
    if larger == NULL:
        raise MemoryError
    if out.allocated == NULL:
        memcpy(larger, out.data, filled)
    out[0] = Buffer(larger, larger, 2 * filled + more)
    return 0


cdef Py_ssize_t without_glue(uint8_t* text, Py_ssize_t length) noexcept:
    cdef Py_ssize_t filled = 0, i = 0
    while i < length:
        if text[i] == GLUE and i + 1 < length and text[i + 1] == ord(" "):
            i += 2
        else:
            text[filled] = text[i]
            filled, i = filled + 1, i + 1
    return filled
