"""Features by 64-bit key, shared by fitting and scoring.

Keys are stored in model files, so these hashes are part of the format. A key is never 0, and its
two lowest bits name its family.
"""

from libc.stdint cimport int32_t, uint8_t, uint64_t, uintptr_t

from hbbp._utils.random cimport scramble

cdef enum:
    WORD = 0
    PAIR = 1
    SUBWORD = 2
    EDGE = 4  # the key that stands before a text's first word and after its last
    MAX_SUBWORD_LENGTH = 5  # characters, for which `subword_keys` is unrolled
    MAX_SPLIT_BYTES = 256  # bytes: a longer word is a blob of data, and has no subwords
    MAX_SUBWORDS = (MAX_SUBWORD_LENGTH - 1) * (MAX_SPLIT_BYTES + 1)
    NEGATED = 0x7E  # "~" opens a negated word, whose subwords are features of their own
    KIND = 0x3C  # "<" opens the name of a kind of identifier, which has no subwords
    BUCKET = 4  # slots in a cache line


cdef inline uint64_t absorb(uint64_t state, uint64_t unit) noexcept nogil:
    state = (state ^ unit) * 0x9E3779B97F4A7C15ULL
    return state ^ (state >> 29)


cdef inline uint64_t word_key(const uint8_t* word, Py_ssize_t length) noexcept nogil:
    cdef uint64_t state = 1
    cdef Py_ssize_t i
    for i in range(length):
        state = absorb(state, word[i])
    return state << 3 | EDGE


cdef inline uint64_t pair_key(uint64_t left, uint64_t right) noexcept nogil:
    return absorb(scramble(left), right) << 2 | PAIR


cdef inline Py_ssize_t subword_keys(
    const uint8_t* word, Py_ssize_t length, uint64_t* keys
) noexcept nogil:
    """Write the keys of the character n-grams of <word>, from n = 2 up, and count them."""
    if length > MAX_SPLIT_BYTES or word[0] == KIND:
        return 0
    cdef Py_ssize_t i = word[0] == NEGATED, count = 0, read = 1
    cdef uint64_t seed = 0x243F6A8885A308D3ULL + i, character
    # Hashes of the last 1 to 4 characters
    cdef uint64_t one = absorb(seed, ord("<")), two = 0, three = 0, four = 0
    while i <= length:
        character = word[i] if i < length else ord(">")
        i, read = i + 1, read + 1
        while i < length and word[i] & 0xC0 == 0x80:  # UTF-8 continuation bytes
            character = character << 8 | word[i]
            i += 1
        keys[count] = absorb(four, character) << 2 | SUBWORD
        count += read >= 5
        four = absorb(three, character)
        keys[count] = four << 2 | SUBWORD
        count += read >= 4
        three = absorb(two, character)
        keys[count] = three << 2 | SUBWORD
        count += read >= 3
        two, one = absorb(one, character), absorb(seed, character)
        keys[count] = two << 2 | SUBWORD
        count += 1
    return count


cdef inline bint is_stem(Py_ssize_t place) noexcept nogil:
    """Whether the key that `subword_keys` writes there is of a word's first 3 or 4 characters."""
    # The first, second and third characters write 1, 2 and 3 keys, and each the longest first.
    return place == 1 + 2 or place == 1 + 2 + 3


cdef struct Slot:
    uint64_t key  # 0 while the slot is free
    int32_t number


cdef struct KeyIndex:
    # An open-addressed hash table from key to number, never more than half full.
    Slot* slots
    int shift  # 64 - log2(slots)
    uint64_t salt  # random and odd, so that no text or file can be made to collide


cdef inline int shift_for(Py_ssize_t keys) noexcept nogil:
    cdef int shift = 62
    while slot_count(shift) < 2 * keys:
        shift -= 1
    return shift


cdef inline Py_ssize_t slot_count(int shift) noexcept nogil:
    return <Py_ssize_t>1 << (64 - shift)


cdef inline Slot* home_slot(const KeyIndex* index, uint64_t key) noexcept nogil:
    """The start of the bucket where the search for a key begins."""
    return index.slots + (key * index.salt >> index.shift & ~<uint64_t>(BUCKET - 1))


cdef inline Slot* find_slot(const KeyIndex* index, uint64_t key) noexcept nogil:
    """The slot that holds the key, or else the free one where it belongs."""
    cdef Py_ssize_t i = home_slot(index, key) - index.slots
    while index.slots[i].key != key and index.slots[i].key != 0:
        i = (i + 1) & (slot_count(index.shift) - 1)
    return index.slots + i


cdef inline int32_t number_of(const KeyIndex* index, uint64_t key, int32_t absent) noexcept nogil:
    """As `find_slot`, but with no branch to mispredict unless the key may be past its bucket."""
    cdef const Slot* slot = home_slot(index, key)
    cdef int32_t number = absent, own, i
    for i in range(BUCKET):
        own = slot[i].number
        number = own if slot[i].key == key else number
    if (slot[BUCKET - 1].key != 0) & (number == absent):
        slot = find_slot(index, key)
        return slot.number if slot.key else absent
    return number


cdef inline uint64_t random_salt():
    from os import urandom  # a .pxd file has no module level to import at
    return int.from_bytes(urandom(8)) | 1


cdef inline object new_index(KeyIndex* index, Py_ssize_t keys):
    """Make an empty index with room for `keys`, and return the object that owns its memory."""
    index.salt, index.shift = random_salt(), shift_for(keys)
    cdef bytearray memory = bytearray(slot_count(index.shift) * sizeof(Slot) + 64)
    index.slots = <Slot*>aligned(<char*>memory)
    return memory


cdef inline void* aligned(void* address) noexcept nogil:
    """The next start of a cache line."""
    return <void*>((<uintptr_t>address + 63) & ~<uintptr_t>63)


cdef struct KeyFilter:
    # A Bloom filter of one bit a key. It stays in the cache, and spares most misses an index.
    uint8_t* bits
    int shift
    uint64_t salt


cdef inline object new_filter(KeyFilter* sieve, Py_ssize_t keys):
    """Make an empty filter for `keys`, and return the object that owns its memory."""
    cdef bytearray memory = bytearray(slot_count(shift_for(keys)))
    sieve[0] = KeyFilter(memory, shift_for(keys) - 3, random_salt())
    return memory


cdef inline void admit(KeyFilter* sieve, uint64_t key) noexcept nogil:
    cdef uint64_t bit = key * sieve.salt >> sieve.shift
    sieve.bits[bit >> 3] |= 1 << (bit & 7)


cdef inline bint may_hold(const KeyFilter* sieve, uint64_t key) noexcept nogil:
    cdef uint64_t bit = key * sieve.salt >> sieve.shift
    return sieve.bits[bit >> 3] >> (bit & 7) & 1


cdef inline Py_ssize_t sift(
    const KeyFilter* sieve, uint64_t* keys, Py_ssize_t count
) noexcept nogil:
    """Move the keys that the filter may hold to the front, without a branch, and count them."""
    cdef KeyFilter own = sieve[0]  # or each write to `keys` would make it be read again
    cdef Py_ssize_t kept = 0, i
    cdef uint64_t key
    for i in range(count):
        key = keys[kept] = keys[i]
        kept += may_hold(&own, key)
    return kept
