"""Find the known words that an unknown one may be a misspelling of.

Words are compared as skeletons: without marks, and with each run of one letter cut to one. Those
that are one edit apart are found by symmetric deletion: the index holds each skeleton with each of
its letters left out, and a query looks up its own.
"""

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport abs

from hbbp._features.hashing cimport (
    NEGATED, KeyFilter, KeyIndex, Slot, admit, home_slot, sift, slot_count,
)
from hbbp._scoring.layout cimport Word
from hbbp._utils.prefetch cimport prefetch

cdef enum:
    MAX_LETTERS = 32
    MAX_CANDIDATES = 16
    MIN_EDITED = 4  # letters of the known word; shorter ones are all one edit from each other
    MAX_SUFFIX = 3  # letters that an inflection adds
    MAX_SHARING = 32  # words under one key of the index

cdef enum Likeness:  # the closest first
    SAME_SKELETON
    SWAPPED  # two letters, which seldom makes another word
    ONE_EDIT
    INFLECTED
    FIRST_LETTER  # differs, which is a rare slip and often makes another word

cdef struct Skeleton:
    uint32_t letters[MAX_LETTERS]
    int32_t length  # 0 for a word that is never corrected
    int32_t written  # the letters before runs were cut
    bint is_negated

cdef struct Speller:
    KeyIndex index  # a key may be listed several times
    KeyFilter keys
    const Word* words
    const uint16_t* base_letters
    uint32_t base_letter_count

cdef struct Candidates:
    int32_t count
    int32_t letters  # of the unknown word
    uint8_t likenesses[MAX_CANDIDATES]
    int32_t numbers[MAX_CANDIDATES]


cdef inline void skeleton_of(
    const Speller* speller, const Word* word, Skeleton* skeleton
) noexcept nogil:
    cdef const uint8_t* spelling = word.spelling
    cdef Py_ssize_t i = spelling[0] == NEGATED
    cdef uint32_t letter, previous = 0
    skeleton.length, skeleton.written, skeleton.is_negated = 0, 0, i
    while i < word.length:
        letter = spelling[i]
        i += 1
        if letter < ord("a") or skeleton.length == MAX_LETTERS:  # digits and symbols are exact
            skeleton.length = 0
            return
        if letter >= 0xC0:
            letter &= 0x1F if letter < 0xE0 else 0x0F
            while i < word.length and spelling[i] & 0xC0 == 0x80:
                letter = letter << 6 | spelling[i] & 0x3F
                i += 1
            if letter < speller.base_letter_count:
                letter = speller.base_letters[letter]
        if letter:
            skeleton.letters[skeleton.length] = letter
            skeleton.length += letter != previous
            skeleton.written += 1
            previous = letter


cdef inline void keys_of(const Skeleton* own, uint64_t* wholes, uint64_t* gaps) noexcept nogil:
    """wholes[n] is the key of the first n letters, and gaps[i] that of all but letter i."""
    cdef uint64_t base = 0x9E3779B97F4A7C15ULL, power = 1, suffix = 0
    cdef Py_ssize_t i
    wholes[0] = 1 + own.is_negated
    for i in range(own.length):
        wholes[i + 1] = wholes[i] * base + own.letters[i]
    for i in range(own.length - 1, -1, -1):
        gaps[i] = (wholes[i] * power + suffix) << 1 | 1
        wholes[i + 1] = wholes[i + 1] << 1 | 1
        suffix += own.letters[i] * power
        power *= base


cdef inline int compare(const Skeleton* query, const Skeleton* known) noexcept nogil:
    """Their `Likeness`, or -1."""
    cdef Py_ssize_t shorter = min(query.length, known.length), head = 0, tail = 0
    cdef Py_ssize_t longer = max(query.length, known.length)
    while head < shorter and query.letters[head] == known.letters[head]:
        head += 1
    while tail < shorter - head and (
        query.letters[query.length - 1 - tail] == known.letters[known.length - 1 - tail]
    ):
        tail += 1
    if head == longer:  # a stretched letter is no slip, but a missing one is
        return SAME_SKELETON if query.written >= known.written else ONE_EDIT
    if known.written < MIN_EDITED:
        return -1
    if head == known.length and query.length - head > 1:
        return INFLECTED
    if abs(query.written - known.written) > longer - shorter:  # a second slip, in a double letter
        return -1
    if longer - head - tail == 1:
        return ONE_EDIT if head else FIRST_LETTER
    if (
        shorter == longer == head + tail + 2
        and query.letters[head] == known.letters[head + 1]
        and query.letters[head + 1] == known.letters[head]
    ):
        return SWAPPED
    return -1


cdef inline void collect(
    const Speller* speller, uint64_t key, const Skeleton* query, Candidates* found
) noexcept nogil:
    cdef const Slot* slots = speller.index.slots
    cdef Py_ssize_t i = home_slot(&speller.index, key) - slots
    cdef Skeleton known
    cdef int likeness
    while slots[i].key and found.count < MAX_CANDIDATES:
        if slots[i].key == key:
            skeleton_of(speller, speller.words + slots[i].number, &known)
            likeness = compare(query, &known)
            if likeness >= 0:
                found.numbers[found.count] = slots[i].number
                found.likenesses[found.count] = likeness
                found.count += 1
        i = (i + 1) & (slot_count(speller.index.shift) - 1)


cdef inline void find_candidates(
    const Speller* speller, const Word* word, Candidates* found
) noexcept nogil:
    cdef Skeleton query
    cdef uint64_t wholes[MAX_LETTERS + 1]
    cdef uint64_t keys[1 + MAX_LETTERS + MAX_SUFFIX]  # of the whole, the gaps and the stems
    cdef Py_ssize_t count = 1, i
    found.count = 0
    skeleton_of(speller, word, &query)
    found.letters = query.written
    if not query.length:
        return
    keys_of(&query, wholes, keys + 1)
    keys[0] = wholes[query.length]
    if query.written >= MIN_EDITED:
        count += query.length
        for i in range(query.length - 2, max(query.length - MAX_SUFFIX, MIN_EDITED) - 1, -1):
            keys[count] = wholes[i]
            count += 1
    count = sift(&speller.keys, keys, count)
    for i in range(count):
        prefetch(home_slot(&speller.index, keys[i]))
    for i in range(count):
        collect(speller, keys[i], &query, found)


cdef inline void insert(Speller* speller, uint64_t key, int32_t number) noexcept nogil:
    cdef KeyIndex* index = &speller.index
    admit(&speller.keys, key)
    cdef Py_ssize_t i = home_slot(index, key) - index.slots, sharing = 0
    while index.slots[i].key:
        sharing += index.slots[i].key == key
        if sharing == MAX_SHARING:
            return
        i = (i + 1) & (slot_count(index.shift) - 1)
    index.slots[i] = Slot(key, number)


cdef inline void add_to_index(Speller* speller, int32_t number) noexcept nogil:
    """Takes at most a slot for each byte of the word, and one more."""
    cdef Skeleton own
    cdef uint64_t wholes[MAX_LETTERS + 1]
    cdef uint64_t gaps[MAX_LETTERS]
    cdef Py_ssize_t i
    skeleton_of(speller, speller.words + number, &own)
    if own.length:
        keys_of(&own, wholes, gaps)
        insert(speller, wholes[own.length], number)
        for i in range(own.length if own.written >= MIN_EDITED else 0):
            insert(speller, gaps[i], number)
