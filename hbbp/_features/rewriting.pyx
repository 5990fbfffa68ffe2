"""Lay a `Phrasing` out in memory, as `rewriting.pxd` describes."""

from cpython.bytes cimport PyBytes_FromStringAndSize

from hbbp._features.hashing cimport Slot, admit, find_slot, new_filter, new_index

import numpy as np

FLAGS = {
    "negators": NEGATOR,
    "refusing_before": REFUSING_BEFORE,
    "refusing_after": REFUSING_AFTER,
    "plain_negators": PLAIN_NEGATOR,
    "opening_negators": OPENING_NEGATOR,
    "reporting_before": REPORTING_BEFORE,
    "reporting_after": REPORTING_AFTER,
    "copulas": COPULA,
    "clause_openers": CLAUSE_OPENER,
}


cdef class Rewriter:
    """It never changes, so threads may share it. The phrasing's words are already folded."""

    def __init__(self, phrasing):
        flags = {}
        for field, flag in FLAGS.items():
            for word in getattr(phrasing, field).encode().split():
                flags[word] = flags.get(word, 0) | flag
        pairs = [pair.split(b"=") for pair in phrasing.replacements.encode().split()]
        replacements = {word: new.split(b"+") for word, new in pairs}
        endings, words = phrasing.reporting_endings.encode().split(), [*(flags | replacements)]
        if len(endings) > MAX_ENDINGS:
            raise ValueError("there are too many reporting endings")

        cdef uint8_t[::1] memory = np.zeros((len(words) + 1) * sizeof(Rule), np.uint8)
        cdef Rule* rules = <Rule*>&memory[0]
        cdef uint64_t key
        slots = new_index(&self.rules.index, 4 * len(words))  # nearly every look-up misses
        active = new_filter(&self.rules.active, 4 * len(words))
        self.memory = [memory, slots, active, replacements, endings]
        self.rules.rules, self.rules.ending_count = rules, len(endings)
        for k, ending in enumerate(endings):
            self.rules.endings[k] = piece_of(ending, 0)
        for number, word in enumerate(words, 1):
            new = replacements.get(word, [])
            if len(new) > 2 or not all([0 < len(part) <= MAX_RULE_BYTES for part in new]):
                raise ValueError(f"the replacement of {word!r} is not one or two short words")
            rules[number].flags, rules[number].count = flags.get(word, 0), len(new)
            for k, part in enumerate(new):
                rules[number].pieces[k] = piece_of(part, flags.get(part, 0))
            key = piece_of(word, 0).key
            find_slot(&self.rules.index, key)[0] = Slot(key, number)
            if new or rules[number].flags & ANY_NEGATOR:
                admit(&self.rules.active, key)

    def rewrite(self, list texts):
        """Each marked text's words, joined by single spaces."""
        cdef Py_ssize_t longest = max(map(len, texts), default=0), count, filled, i
        cdef uint8_t[::1] memory = np.empty(max_pieces(longest) * sizeof(Piece), np.uint8)
        cdef uint8_t[:, ::1] spellings = np.empty((2, max_negated_bytes(longest) + 1), np.uint8)
        cdef Piece* pieces = <Piece*>&memory[0]
        cdef uint8_t* joined = &spellings[1, 0]
        cdef bytes text
        rewritten = []
        for text in texts:
            count, filled = cut(&self.rules, text, len(text), pieces, &spellings[0, 0]), 0
            for i in range(count):
                memcpy(joined + filled, pieces[i].spelling, pieces[i].length)
                filled += pieces[i].length + 1
                joined[filled - 1] = ord(" ")
            rewritten.append(PyBytes_FromStringAndSize(<char*>joined, max(filled - 1, 0)))
        return rewritten


cdef Piece piece_of(bytes word, int32_t flags):
    cdef const uint8_t* spelling = word
    return Piece(word_key(spelling, len(word)), spelling, len(word), flags)
