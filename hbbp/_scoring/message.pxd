"""Score a message: as a whole, and on the spans that may hold its request or its reply."""

from libc.stdint cimport int32_t, uint64_t

from hbbp._features.hashing cimport absorb, number_of
from hbbp._scoring.costs cimport Span, count_words, cut_cost, span_cost
from hbbp._scoring.job cimport (
    BARE_NUMBER, REPLY, REQUEST, Job, Model, Role, Text, Totals, scale, score_span,
)
from hbbp._scoring.layout cimport Word
from hbbp._scoring.softmax cimport highest_of_tier
from hbbp._scoring.spans cimport best_span

cdef enum:
    NO_REQUEST = -1024  # the best request's score in a model that has none

cdef struct Reading:
    Span spans[2]  # of the best request and the best reply; empty if the whole message is used
    bint is_example


cdef inline float highest_request(const Model* model, const float* scores) noexcept nogil:
    cdef float highest = highest_of_tier(scores, model.rows.width, model.tiers, REQUEST)
    return max(highest, NO_REQUEST)


cdef inline bint is_bare(const Model* model, const Text* text, Span span) noexcept nogil:
    """Whether a span says nothing besides its numbers."""
    cdef const Role* role
    cdef Py_ssize_t i
    for i in range(span.start, span.end):
        role = model.roles + text.tokens[i].word.role
        if not text.tokens[i].word.flags & BARE_NUMBER and (role.is_content or role.set_aside):
            return False
    return True


cdef inline float score_with_costs(
    Job* job, const Text* text, const Totals* whole, Span span, float* scores
) noexcept nogil:
    """Returns the highest score of a request."""
    cdef const Model* model = job.model
    cdef const Word* word
    cdef int32_t keyword_lead = 0, flags = 0
    cdef Totals own = whole[0]
    cdef Py_ssize_t oos = model.rows.intents, k
    if span.end - span.start < text.count:
        count_words(model, text, span, &own)
    score_span(job, text, span.start, span.end, scores)
    cdef float cost = span_cost(&model.costs, whole, &own, job.sum.weight, True)
    cdef float extra = span_cost(&model.costs, whole, &own, job.sum.weight, False) - cost
    cdef float highest = highest_request(model, scores)
    for k in range(span.start, span.end):
        word = &text.tokens[k].word
        flags |= word.flags
        keyword_lead = max(keyword_lead, word.lead * (scores[word.intent] > highest - <float>1e-3))
    # A match that rests on one word is often a query about something else that shares the word.
    cost += model.costs.keyword * keyword_lead / <float>256 * scale(model.rows, job.sum.weight)
    cost += cut_cost(model, text, span.start, span.start - 1)
    cost += cut_cost(model, text, span.end, span.end)
    if flags & BARE_NUMBER and is_bare(model, text, span):
        cost += model.costs.bare_number
    scores[oos] += cost
    for k in range(model.secondary_count):
        scores[model.secondary[k]] -= extra
    return highest


cdef inline float shortfall(const Model* model, float score, float highest) noexcept nogil:
    """What an intent keeps, in a span, of its gap to the best request on the whole message."""
    return model.costs.context * min(score - highest, 0)


cdef inline uint64_t text_key(const Text* text) noexcept nogil:
    cdef uint64_t key = 1
    cdef Py_ssize_t i
    for i in range(text.count):
        key = absorb(key, text.tokens[i].word.key)
    return key | 1


cdef inline void score_message(Job* job, const Text* text, Reading* reading) noexcept nogil:
    """Give each intent its lead on the whole message, or on the best span if that is higher."""
    cdef const Model* model = job.model
    cdef float* scores = job.scores
    cdef float* others = job.span_scores
    cdef Py_ssize_t oos = model.rows.intents, tier, k
    cdef Totals whole, own
    cdef float shift
    cdef Span span
    cdef bint tries_replies
    count_words(model, text, Span(0, text.count), &whole)
    cdef float highest = score_with_costs(job, text, &whole, Span(0, text.count), scores)
    cdef bint is_sure = highest - scores[oos] >= model.costs.sure and not whole.social
    if not is_sure and whole.hints >= model.costs.min_hints and text.count <= model.costs.max_words:
        tries_replies = model.secondary_count and whole.content < 3  # with more, none can win
        for tier in range(REQUEST, REQUEST + 1 + tries_replies):
            reading.spans[tier] = best_span(job, text, &whole, tier, tries_replies)
    for tier in range(REPLY, REQUEST - 1, -1):
        span = reading.spans[tier]
        if not span.end:
            continue
        score_with_costs(job, text, &whole, span, others)
        shift = scores[oos] - others[oos]
        for k in range(oos):
            others[k] += shift + shortfall(model, scores[k], highest)
            scores[k] = max(scores[k], others[k] if model.tiers[k] == tier else scores[k])
        count_words(model, text, span, &own)
        if tier == REQUEST and whole.content and own.social < whole.social:
            highest = highest_request(model, others)
            if highest - scores[oos] > model.costs.priority:  # it outranks what is said around it
                for k in range(model.secondary_count):
                    scores[model.secondary[k]] = min(
                        scores[model.secondary[k]], highest - model.costs.margin
                    )

    cdef int32_t label = -1
    if model.has_examples:
        label = number_of(&model.examples, text_key(text), -1)
    if label >= 0:
        reading.is_example, highest = True, scores[label]
        for k in range(oos + 1):
            if k != label:
                highest = max(highest, scores[k] + model.costs.margin)
        scores[label] = highest
