"""Short runs of bytes that show where a slow pattern is worth trying, found by shift-and."""

cimport cython


@cython.final
cdef class Hints:
    """Each run lists, for each of its places, the bytes that fit there. There may be 64 places."""

    def __init__(self, runs):
        cdef int place = 0
        if sum(map(len, runs)) > 64:
            raise ValueError("the runs are too long")
        for run in runs:
            self.firsts |= 1ULL << place
            for depth, fitting in enumerate(run):
                for byte in fitting:
                    self.masks[byte] |= 1ULL << place
                self.depths[place] = depth
                place += 1
            self.lasts |= 1ULL << place - 1

    cdef Py_ssize_t first(self, const uint8_t* text, Py_ssize_t start, Py_ssize_t end) noexcept:
        """The start of the first run, or of one that is under way where that ends; or -1."""
        cdef uint64_t state = 0
        cdef Py_ssize_t depth = 0, place = 0, i
        for i in range(start, end):
            state = advanced(state, self.firsts, self.masks[text[i]])
            if state & self.lasts:
                while state:
                    depth = max(depth, self.depths[place] * <Py_ssize_t>(state & 1))
                    state, place = state >> 1, place + 1
                return i - depth
        return -1

    def search(self, bytes text not None, pattern, convert):
        """`convert(match)`, unless it is None, for the matches in each chunk that has a hint.

        Chunks lie between spaces. The pattern must match no empty string.
        """
        cdef const uint8_t* data = text
        cdef Py_ssize_t length = len(text), done = 0, start, end
        found = []
        while (start := self.first(data, done, length)) >= 0:
            end = start
            while start > done and data[start - 1] != ord(" "):
                start -= 1
            while end < length and data[end] != ord(" "):
                end += 1
            done = start
            while done < end:
                if (match := pattern.search(text, done)) is None:
                    return found
                done = match.end()
                if (result := convert(match)) is not None:
                    found.append(result)
        return found
