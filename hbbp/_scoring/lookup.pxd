"""From marked text to tokens: look each word up, correct the unknown ones, and link the pairs.

A large table does not fit in the cache. So reading has three steps, each of which starts to fetch
what the next one needs, and a batch works on other texts in between.
"""

from libc.stdint cimport int32_t, uint8_t, uint64_t

from hbbp._features.hashing cimport (
    EDGE, KIND, NEGATED, SUBWORD, WORD, KeyIndex, home_slot, number_of, pair_key, word_key,
)
from hbbp._features.rewriting cimport Piece, cut
from hbbp._scoring.job cimport (
    AHEAD, IGNORED, SUBWORD_ROOM, UNKNOWN, UNSEEN, Model, Text, Token, fetch_word,
)
from hbbp._scoring.layout cimport Rows, Word, fetch_row, find_rows, likely_subwords, row_of
from hbbp._scoring.memo cimport Memo, candidates_of, fetch_sums, memo_key
from hbbp._scoring.spelling cimport (
    FIRST_LETTER, INFLECTED, ONE_EDIT, SAME_SKELETON, SWAPPED, Candidates,
)
from hbbp._utils.prefetch cimport prefetch

cdef enum:
    MAX_INFLECTED_TEXT = 3  # words


cdef inline void read(
    const Model* model, Memo* memo, const uint8_t* marked, Py_ssize_t length, Text* text
) noexcept nogil:
    cut_words(model, marked, length, text)
    number_words(model, text)
    make_tokens(model, memo, text)


cdef inline void cut_words(
    const Model* model, const uint8_t* marked, Py_ssize_t length, Text* text
) noexcept nogil:
    cdef const KeyIndex* index = &model.rows.index
    cdef uint64_t previous = EDGE
    cdef Py_ssize_t i
    text.count = cut(model.rules, marked, length, text.pieces, text.negated)
    for i in range(min(text.count, AHEAD)):
        prefetch(home_slot(index, text.pieces[i].key))
        prefetch(home_slot(index, pair_key(previous, text.pieces[i].key)))  # unless it is a typo
        previous = text.pieces[i].key
    prefetch(home_slot(index, pair_key(previous, EDGE)))


cdef inline void number_words(const Model* model, Text* text) noexcept nogil:
    cdef const Rows* rows = model.rows
    cdef Py_ssize_t i
    cdef int32_t number
    for i in range(text.count):
        number = text.tokens[i].number = number_of(&rows.index, text.pieces[i].key, UNKNOWN)
        prefetch(rows.words + max(number, 0))
        if i < AHEAD:
            fetch_word(rows, number)


cdef inline void make_tokens(const Model* model, Memo* memo, Text* text) noexcept nogil:
    cdef const Rows* rows = model.rows
    cdef Token* token = text.tokens
    cdef const Piece* piece
    cdef Py_ssize_t i
    cdef bint has_unknown = False
    for i in range(text.count):
        piece = text.pieces + i
        token.number, token.piece, token.cost = text.tokens[i].number, i, 0
        if token.number == UNKNOWN:
            if piece.spelling[piece.spelling[0] == NEGATED] == KIND and piece.length > 4:
                continue  # a kind of identifier that no example has says nothing
            token.number = model.unknown_word
        if token.number == UNKNOWN:
            token.word = Word(piece.key, piece.spelling, piece.length, WORD, 0, 0, 0, UNSEEN, 0, 0)
            token.word.has_subwords = not rows.words_only
            token.memo_key, has_unknown = memo_key(rows, &token.word), True
        else:
            token.word = rows.words[token.number]
            if model.ignores_words and token.word.flags & IGNORED:
                continue
        token += 1
    text.count = token - text.tokens
    token.word.key = EDGE
    if has_unknown and model.reads_messages:
        for i in range(text.count):
            if text.tokens[i].number == UNKNOWN:
                correct(model, memo, text, i)
    link(rows, text)
    if has_unknown and not rows.words_only:
        split_unknown_words(rows, memo, text)


cdef inline bint has_pair(const Rows* rows, uint64_t left, uint64_t right) noexcept nogil:
    return row_of(rows, pair_key(left, right)) > SUBWORD  # the first rows are the empty ones


cdef inline void correct(
    const Model* model, Memo* memo, Text* text, Py_ssize_t place
) noexcept nogil:
    """Take the closest known word: then the one that fits its neighbours, then the commonest."""
    cdef const Rows* rows = model.rows
    cdef Token* token = text.tokens + place
    cdef uint64_t before = text.tokens[place - 1].word.key if place else EDGE
    cdef const uint8_t* spelling = token.word.spelling
    if spelling[0] == NEGATED and number_of(
        &rows.index, word_key(spelling + 1, token.word.length - 1), UNKNOWN
    ) != UNKNOWN:
        return  # it is spelt rightly, but no example negates it
    cdef const Candidates* found = candidates_of(memo, &model.speller, &token.word, token.memo_key)
    cdef int32_t best_rank = -1, rank, pairs, number, likeness, proof, k
    cdef float needed  # pairs
    for k in range(found.count):
        number, likeness = found.numbers[k], found.likenesses[k]
        # The longer a word, the less likely it is to be near a known one by chance.
        proof = found.letters + (likeness == SWAPPED) - 3 * (likeness == FIRST_LETTER)
        proof += likeness == ONE_EDIT and rows.words[number].length > token.word.length
        proof -= rows.words[number].flags & UNSEEN
        if likeness == INFLECTED and text.count > MAX_INFLECTED_TEXT:
            continue  # it may be a story's past tense, and its subwords speak for it anyway
        needed = 0 if likeness == SAME_SKELETON else model.costs.min_letters - proof
        if needed > 2:
            continue
        pairs = has_pair(rows, before, rows.words[number].key)
        pairs += has_pair(rows, rows.words[number].key, token[1].word.key)
        if pairs < needed:
            continue
        rank = 16 * (likeness == SAME_SKELETON) + 3 * pairs + FIRST_LETTER - likeness
        if rank > best_rank or rank == best_rank and number < token.number:
            best_rank, token.number = rank, number
            token.cost = model.costs.typo_in_pair if pairs else model.costs.typo
            token.cost *= <float>(likeness != SAME_SKELETON) / max(proof - 2, 1)
    if token.number != UNKNOWN:
        fetch_word(rows, token.number)
        token.word = rows.words[token.number]


cdef inline void link(const Rows* rows, Text* text) noexcept nogil:
    """Find the rows of the pairs, in loops whose waits for memory overlap."""
    cdef Token* tokens = text.tokens
    cdef uint64_t previous = EDGE
    cdef Py_ssize_t i
    tokens[text.count].word.key = EDGE
    for i in range(text.count + 1):
        tokens[i].pair = pair_key(previous, tokens[i].word.key)
        previous, tokens[i].subwords.rows = tokens[i].word.key, NULL
        prefetch(home_slot(&rows.index, tokens[i].pair))
    for i in range(text.count + 1):
        tokens[i].pair_row = row_of(rows, tokens[i].pair)
        if i < AHEAD:
            fetch_row(rows, tokens[i].pair_row)


cdef inline void split_unknown_words(
    const Rows* rows, const Memo* memo, Text* text
) noexcept nogil:
    """Find their subwords' rows, as far as there is room. Those of the rest are found on use."""
    cdef Py_ssize_t filled = 0, i
    cdef Token* token
    for i in range(text.count):
        token = text.tokens + i
        if token.number != UNKNOWN or filled >= SUBWORD_ROOM:
            continue
        if not fetch_sums(memo, rows, token.memo_key):
            token.subwords = likely_subwords(rows, &token.word, text.subword_rows + filled)
            filled += token.subwords.count
    find_rows(rows, text.subword_rows, filled)
