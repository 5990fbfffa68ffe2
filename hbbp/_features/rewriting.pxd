"""Cut marked text at its separators and apply a `Phrasing`. Fitting and scoring share this."""

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from hbbp._features.hashing cimport (
    EDGE, NEGATED, KeyFilter, KeyIndex, absorb, may_hold, number_of, word_key,
)

cdef enum:
    PAUSE = 1  # stands for punctuation. It, and any other byte up to a space, separates words.
    MAX_NEGATED = 8  # words
    MAX_DENIED = 2
    MAX_RULE_BYTES = 32  # of a replacement's word
    MAX_ENDINGS = 4

cdef enum:  # flags of a word
    NEGATOR = 1
    REFUSING_BEFORE = 2
    REFUSING_AFTER = 4
    PLAIN_NEGATOR = 8
    REPORTING_BEFORE = 16
    REPORTING_AFTER = 32
    CLAUSE_OPENER = 64
    COPULA = 128
    OPENING_NEGATOR = 256
    AFTER_PAUSE = 512
    ANY_NEGATOR = NEGATOR | PLAIN_NEGATOR | OPENING_NEGATOR

cdef struct Piece:
    uint64_t key
    const uint8_t* spelling
    int32_t length
    int32_t flags

cdef struct Rule:
    Piece pieces[2]
    int32_t flags
    int32_t count  # of the pieces that replace the word; 0 keeps it

cdef struct Rules:
    KeyIndex index  # from a word's key to its rule; rule 0 does nothing
    KeyFilter active  # the negators and the words that are replaced
    const Rule* rules
    Piece endings[MAX_ENDINGS]
    int32_t ending_count


cdef class Rewriter:
    cdef Rules rules
    cdef list memory


cdef inline Py_ssize_t max_pieces(Py_ssize_t length) noexcept nogil:
    return length + 2


cdef inline Py_ssize_t max_negated_bytes(Py_ssize_t length) noexcept nogil:
    return length + max_pieces(length) * (MAX_RULE_BYTES + 2)


cdef inline const Rule* rule_of(const Rules* rules, uint64_t key) noexcept nogil:
    return rules.rules + number_of(&rules.index, key, 0)


cdef inline Py_ssize_t cut(
    const Rules* rules, const uint8_t* text, Py_ssize_t length, Piece* pieces, uint8_t* negated
) noexcept nogil:
    """Write a text's words and count them. A 0 follows the text. `negated` is space to spell in."""
    cdef Py_ssize_t count = 0, i = 0, start
    cdef int32_t pause = 0, all_flags = 0
    cdef uint64_t state
    cdef const Rule* rule
    while i < length:
        if text[i] <= ord(" "):
            pause |= AFTER_PAUSE * (text[i] == PAUSE)
            i += 1
            continue
        start, state = i, 1
        while text[i] > ord(" "):  # `word_key`, in the loop that finds the word's end
            state = absorb(state, text[i])
            i += 1
        state = state << 3 | EDGE
        pieces[count] = Piece(state, text + start, i - start, pause)
        if may_hold(&rules.active, state):
            rule = rule_of(rules, state)
            if rule.count:
                memcpy(pieces + count, rule.pieces, 2 * sizeof(Piece))
                pieces[count].flags |= pause
                count += rule.count - 1
            all_flags |= rule.flags | rule.pieces[0].flags | rule.pieces[1].flags
        count, pause = count + 1, 0
    if all_flags & ANY_NEGATOR:
        negate(rules, pieces, count, negated)
    return count


cdef inline void negate(
    const Rules* rules, Piece* pieces, Py_ssize_t count, uint8_t* spelling
) noexcept nogil:
    cdef Py_ssize_t left = 0, i
    cdef bint opens, is_denial, is_wished = False
    for i in range(count):
        pieces[i].flags |= rule_of(rules, pieces[i].key).flags
    for i in range(count):
        if pieces[i].flags & (AFTER_PAUSE | CLAUSE_OPENER):
            left = is_wished = 0
        opens = pieces[i].flags & ANY_NEGATOR and i + 1 < count
        opens = opens and is_refusal(rules, pieces, i, is_wished)
        is_wished |= pieces[i].flags & REFUSING_BEFORE != 0
        if left:
            spelling[0] = NEGATED
            memcpy(spelling + 1, pieces[i].spelling, pieces[i].length)
            pieces[i].spelling, pieces[i].length = spelling, pieces[i].length + 1
            pieces[i].key = word_key(spelling, pieces[i].length)
            spelling += pieces[i].length
            left -= 1
        if opens:
            is_denial = i > 0 and pieces[i - 1].flags & COPULA != 0
            is_denial &= not pieces[i + 1].flags & REFUSING_AFTER
            left = MAX_DENIED if is_denial else MAX_NEGATED


cdef inline bint is_refusal(
    const Rules* rules, const Piece* pieces, Py_ssize_t i, bint is_wished
) noexcept nogil:
    cdef int32_t own = pieces[i].flags, k
    cdef bint is_first = i == 0 or own & AFTER_PAUSE
    cdef int32_t before = 0 if is_first else pieces[i - 1].flags
    cdef const Piece* after = pieces + i + 1
    cdef const Piece* ending
    if own & NEGATOR and is_wished:
        return True
    if own & (NEGATOR | PLAIN_NEGATOR) and after.flags & REFUSING_AFTER:
        return True
    if not (own & PLAIN_NEGATOR or own & OPENING_NEGATOR and is_first):
        return False
    if before & REPORTING_BEFORE or after.flags & REPORTING_AFTER:
        return False
    for k in range(rules.ending_count):
        ending = rules.endings + k
        if after.length > ending.length + 2 and not memcmp(
            after.spelling + after.length - ending.length, ending.spelling, ending.length
        ):
            return False
    return True
