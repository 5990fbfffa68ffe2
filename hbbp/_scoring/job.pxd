"""What one call of the kernel works with, and the table's formula for a run of words."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from hbbp._features.hashing cimport EDGE, KeyIndex, pair_key, shift_for, slot_count
from hbbp._features.rewriting cimport Piece, Rules
from hbbp._scoring.layout cimport (
    Rows, Subwords, Sum, Word, add_rows, add_word, dense_cells, fetch_row, row_of, settle,
    start_sum,
)
from hbbp._scoring.memo cimport Memo, add_unknown_word
from hbbp._scoring.spelling cimport Speller

cdef enum:  # as in table.py
    UNSEEN = 1
    BARE_NUMBER = 2
    IGNORED = 4
    EXACT = 8
    REQUEST = 0
    REPLY = 1
    COURTESY = 2

cdef enum:
    UNKNOWN = -1
    SUBWORD_ROOM = 192
    AHEAD = 16  # words by which fetching from memory runs ahead of adding

cdef struct Costs:  # `table.Costs`
    float typo, typo_in_pair, set_aside_scale, cut_pair, short_span, length_bonus, length_start
    float secondary, bare_number, sure, max_words, margin, max_keep, priority, min_letters, span
    float context, unknown, max_doubt, keyword, short_offset, min_hints, max_cut
    float ranker_odds, ranker_share

cdef struct Role:  # a row of `Messages.role_costs`
    float set_aside, cut, keep, is_content, is_social, hint, asks

cdef struct Totals:  # over some words; eight floats, which are added as one vector
    float set_aside, keep, content, social, doubt, hints, asks, unused

cdef struct Model:
    const Rows* rows
    const Rules* rules
    int32_t unknown_word  # the number that stands for every unknown word, or UNKNOWN
    bint reads_messages  # the rest is set only if so
    Speller speller
    Costs costs
    const Role* roles
    const Totals* role_totals  # what one word of each role adds
    const int32_t* tiers  # of each column; that of OOS and the padding have none
    const int32_t* secondary  # the intents that are no requests
    Py_ssize_t secondary_count
    KeyIndex examples
    bint has_examples
    bint ignores_words
    const Model* ranker

cdef struct Token:
    Word word
    Subwords subwords
    uint64_t memo_key  # of an unknown word
    uint64_t pair  # the key of the pair that this token closes
    int32_t pair_row
    int32_t number
    int32_t piece
    float cost  # of its correction

cdef struct Text:
    Piece* pieces
    uint8_t* negated
    Token* tokens  # with room for one more
    uint64_t* subword_rows  # SUBWORD_ROOM, and then room for any word's
    Py_ssize_t count

cdef struct Job:
    const Model* model
    Memo* memo
    float* scores
    float* span_scores
    float* ranked_scores
    uint32_t* ranks
    uint64_t* pair_rows
    uint64_t* seen  # a hash set of the words and pairs that have been added
    int seen_shift
    bint has_repeats  # of pairs, perhaps: two words in a row have come before
    Sum sum


cdef inline void fetch_word(const Rows* rows, Py_ssize_t number) noexcept nogil:
    """Without waiting for the word to say where its row is."""
    if 0 <= number < rows.folded:
        fetch_row(rows, rows.first_folded + number * dense_cells(rows.width))


cdef inline int seen_shift_for(Py_ssize_t words) noexcept nogil:
    return shift_for(2 * words + 48)  # so empty, for a short text, that keys rarely collide


cdef inline void start_span(Job* job, Py_ssize_t words, float* scores) noexcept nogil:
    job.seen_shift, job.has_repeats = seen_shift_for(words), False
    memset(job.seen, 0, slot_count(job.seen_shift) * sizeof(uint64_t))
    memset(scores, 0, job.model.rows.width * sizeof(float))
    start_sum(&job.sum, scores)


cdef inline bint is_new(Job* job, uint64_t key) noexcept nogil:
    cdef uint64_t place = key * job.model.rows.index.salt >> job.seen_shift
    while job.seen[place]:
        if job.seen[place] == key:
            return False
        place = (place + 1) & (slot_count(job.seen_shift) - 1)
    job.seen[place] = key
    return True


cdef inline bint add_new_word(Job* job, const Token* token) noexcept nogil:
    """Returns whether it is new."""
    cdef const Rows* rows = job.model.rows
    if not is_new(job, token.word.key):
        return False
    if token.number == UNKNOWN and token.word.has_subwords:
        add_unknown_word(job.memo, rows, &job.sum, &token.word, token.subwords, token.memo_key)
    else:
        add_word(rows, &job.sum, &token.word, token.subwords)
    return True


cdef inline Py_ssize_t queue_pair(
    Job* job, const Text* text, Py_ssize_t start, Py_ssize_t end, Py_ssize_t i, uint64_t* row
) noexcept nogil:
    """Write the row of the pair before word i of a span, and return whether it is new."""
    cdef const Token* tokens = text.tokens
    cdef uint64_t key = tokens[i].pair
    row[0] = tokens[i].pair_row
    if i == start > 0 or i == end < text.count:  # a span's edges are not the text's
        key = pair_key(EDGE, tokens[i].word.key) if i < end else pair_key(
            tokens[i - 1].word.key, EDGE
        )
        row[0] = row_of(job.model.rows, key)
    return not job.has_repeats or is_new(job, key)


cdef inline float scale(const Rows* rows, float weight) noexcept nogil:
    return <float>1 / sqrtf(weight + rows.padding) if rows.padding else 1


cdef inline void score_span(
    Job* job, const Text* text, Py_ssize_t start, Py_ssize_t end, float* scores
) noexcept nogil:
    """Score some words as if they were the whole text."""
    cdef const Rows* rows = job.model.rows
    cdef const Token* tokens = text.tokens
    cdef const float* constants = rows.constants
    cdef const float* slopes = rows.slopes
    cdef const float* intercepts = rows.intercepts
    cdef Py_ssize_t unknown = 0, pairs = 0, repeated = 0, i
    cdef bint is_vague = True, is_unknown
    start_span(job, end - start, scores)
    for i in range(start, end):
        if i + AHEAD < end:
            fetch_word(rows, tokens[i + AHEAD].number)
            fetch_row(rows, tokens[i + AHEAD].pair_row)
        repeated = 0 if add_new_word(job, tokens + i) else repeated + 1
        job.has_repeats |= repeated > 1
        is_unknown = tokens[i].word.flags & UNSEEN
        is_vague &= tokens[i].word.is_uninformative | is_unknown
        unknown += is_unknown
    if not rows.words_only:
        for i in range(start, end + 1):
            pairs += queue_pair(job, text, start, end, i, job.pair_rows + pairs)
        add_rows(rows, &job.sum, job.pair_rows, pairs)
    settle(rows, &job.sum)

    cdef float factor = scale(rows, job.sum.weight), weight = job.sum.weight
    for i in range(rows.width):
        scores[i] = (scores[i] + constants[i] + weight * slopes[i]) * factor + intercepts[i]
    if is_vague and (unknown < end - start or job.model.reads_messages):  # which corrects typos
        scores[rows.intents] += rows.vagueness_penalties[unknown > 0]
