"""Take texts from their marked bytes to the answers that were asked for."""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy, memset

from hbbp._scoring.job cimport AHEAD, Job, Model, Text, Token, fetch_word, score_span
from hbbp._scoring.layout cimport NEVER
from hbbp._scoring.lookup cimport cut_words, link, make_tokens, number_words, read
from hbbp._scoring.message cimport Reading, score_message
from hbbp._scoring.shortlist cimport Shortlist, write_shortlist
from hbbp._scoring.softmax cimport first_highest, highest_of, sum_exp

cdef enum:
    NO_WORDS = 100_000_000  # the OOS score of a text without words
    STAGES = 4  # the three steps of reading a text, and scoring it
    ON_STACK = 49_152  # bytes, enough for a query and a few hundred intents

cdef struct Marked:
    const uint8_t* text
    Py_ssize_t length

cdef struct Batch:
    Job job
    void* memory  # NULL unless `on_stack` is too small
    Text texts[STAGES]
    Py_ssize_t lag  # in texts, of each stage behind the one before: 1, or 0 with a single `Text`
    Reading reading  # of the last text
    bint reranks
    Py_ssize_t count
    const Marked* marked  # the texts; if NULL, they are word numbers, each text closed by -1
    const int32_t* numbers
    float* all_scores  # where to report; if NULL, in `shortlist`, or else in the next three
    const Shortlist* shortlist
    Py_ssize_t* best
    double* scopes
    double* totals
    uint8_t on_stack[ON_STACK]


cdef inline Text* text_at(Batch* batch, Py_ssize_t row) noexcept nogil:
    return batch.texts + (<size_t>row * batch.lag) % STAGES


cdef inline void read_ahead(Batch* batch, Py_ssize_t row) noexcept nogil:
    """Take each of the texts after this one a step further."""
    cdef const Model* model = batch.job.model
    cdef const Marked* marked
    cdef size_t count = batch.count
    cdef size_t third = row + batch.lag, second = third + batch.lag, first = second + batch.lag
    if batch.marked == NULL:
        if third < count:
            read_numbers(batch, text_at(batch, third))
        return
    if first < count:
        marked = batch.marked + first
        cut_words(model, marked.text, marked.length, text_at(batch, first))
    if second < count:
        number_words(model, text_at(batch, second))
    if third < count:
        make_tokens(model, batch.job.memo, text_at(batch, third))


cdef inline void read_numbers(Batch* batch, Text* text) noexcept nogil:
    cdef const Model* model = batch.job.model
    cdef Token* token
    text.count = 0
    while batch.numbers[text.count] >= 0:
        token = text.tokens + text.count
        token.number, token.cost = batch.numbers[text.count], 0
        token.word = model.rows.words[token.number]
        if text.count < AHEAD:
            fetch_word(model.rows, token.number)
        text.count += 1
    batch.numbers += text.count + 1
    link(model.rows, text)


cdef inline void rerank(Job* job, const Marked* marked, Text* text) noexcept nogil:
    """Mix in the ranker's scores, shifted so that the scope score stays as it is."""
    cdef const Model* own = job.model
    cdef Py_ssize_t oos = own.rows.intents, width = own.rows.width, k
    cdef float* scores = job.scores
    cdef float* ranked = job.ranked_scores
    cdef float oos_score = scores[oos], share = own.costs.ranker_share, top
    cdef Reading reading
    scores[oos] = NEVER
    cdef float highest = highest_of(scores, width)
    if sum_exp(scores, width, highest) - 1 >= own.costs.ranker_odds:
        read(own.ranker, job.memo, marked.text, marked.length, text)
        if text.count:
            memset(&reading, 0, sizeof(Reading))
            job.model, job.scores = own.ranker, ranked
            score_message(job, text, &reading)
            job.model, job.scores, ranked[oos] = own, scores, NEVER
            for k in range(width):
                ranked[k] = share * ranked[k] + (1 - share) * scores[k]
            top = highest_of(ranked, width)
            for k in range(oos):
                scores[k] = ranked[k] - top + highest
    scores[oos] = oos_score


cdef inline void run(Batch* batch) noexcept nogil:
    cdef Job* job = &batch.job
    cdef Py_ssize_t intents = job.model.rows.intents, width = job.model.rows.width, row
    cdef float* scores = job.scores
    cdef Text* text
    cdef double oos_score
    for row in range((1 - STAGES) * batch.lag, batch.count):
        read_ahead(batch, row)
        if row < 0:
            continue
        text = text_at(batch, row)
        memset(&batch.reading, 0, sizeof(Reading))
        if job.model.reads_messages and text.count:
            score_message(job, text, &batch.reading)
        else:
            score_span(job, text, 0, text.count, scores)
        if not text.count:
            scores[intents] = NO_WORDS
        elif batch.reranks and not batch.reading.is_example:
            rerank(job, batch.marked + row, text)
        if batch.all_scores != NULL:
            memcpy(batch.all_scores + row * (intents + 1), scores, (intents + 1) * sizeof(float))
            continue
        oos_score, scores[intents] = scores[intents], NEVER
        if batch.shortlist != NULL:
            write_shortlist(batch.shortlist, row, scores, job.span_scores, width, oos_score)
            continue
        batch.best[row] = first_highest(scores, width)
        batch.scopes[row] = scores[batch.best[row]] - oos_score
        if batch.totals != NULL:
            batch.totals[row] = sum_exp(scores, width, scores[batch.best[row]])
