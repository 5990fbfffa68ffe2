"""Find the request in a message: the span whose best intent leads by most, less the span's cost.

The words outside a span are put down to a background of small talk. Running sums of the table's
rows make a span's scores one subtraction, so the search is linear in the message's length. It
counts a repeated word twice and leaves out the span's edge pairs, so its winner is scored again.
"""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

from hbbp._features.hashing cimport SUBWORD, WORD, absorb, number_of
from hbbp._scoring.job cimport (
    BARE_NUMBER, REPLY, REQUEST, Job, Model, Role, Text, Token, Totals, scale, score_span,
)
from hbbp._scoring.layout cimport LANES, Rows, Word, add_rows, add_word, settle, start_sum

cdef enum:
    WINDOW = 16  # how many of the latest possible starts are tried with each end
    SEARCH_ROWS = WINDOW + 2  # of working memory
    TOTALS = 8  # floats
    OFFSET = 1024  # makes scores positive, so that they order as their bits do

cdef struct Span:
    Py_ssize_t start, end

cdef struct Start:
    Totals before
    Py_ssize_t place
    float cut, weight

cdef struct Reading:
    Span spans[2]  # of the best request and the best reply; empty if the whole message is used
    bint is_example


cdef inline void count_word(const Model* model, const Token* token, Totals* totals) noexcept nogil:
    cdef const float* own = <const float*>(model.role_totals + token.word.role)
    cdef Py_ssize_t k
    for k in range(TOTALS):
        (<float*>totals)[k] += own[k]


cdef inline Totals difference(const Totals* after, const Totals* before) noexcept nogil:
    cdef Totals own
    cdef Py_ssize_t k
    for k in range(TOTALS):
        (<float*>&own)[k] = (<const float*>after)[k] - (<const float*>before)[k]
    return own


cdef inline void count_words(
    const Model* model, const Text* text, Span span, Totals* totals
) noexcept nogil:
    cdef Py_ssize_t i
    cdef Totals own = Totals(0, 0, 0, 0, 0, 0, 0, 0)
    cdef float corrections = 0
    for i in range(span.start, span.end):
        count_word(model, text.tokens + i, &own)
        corrections += text.tokens[i].cost
    totals[0] = own
    totals.doubt += corrections


cdef inline float cut_cost(
    const Model* model, const Text* text, Py_ssize_t place, Py_ssize_t outside
) noexcept nogil:
    """Of a span's edge before word `place`, beside the word that it leaves `outside`."""
    if place == 0 or place == text.count:
        return 0
    cdef bint splits_pair = text.tokens[place].pair_row > SUBWORD
    return model.roles[text.tokens[outside].word.role].cut + splits_pair * model.costs.cut_pair


cdef inline float length_bonus(const Model* model, float weight) noexcept nogil:
    return model.costs.length_bonus * sqrtf(max(weight - model.costs.length_start, 0))


cdef inline float edge_cost(
    const Model* model, const Text* text, Py_ssize_t place, bint is_start, bint tries_replies
) noexcept nogil:
    """As `cut_cost`, but too high if a request's span would do better without its outer word."""
    if model.roles[text.tokens[place - 1 + is_start].word.role].keep and not tries_replies:
        return model.costs.max_cut
    return cut_cost(model, text, place, place - is_start)


cdef inline bint may_cut(
    const Model* model, const Text* text, Py_ssize_t place, bint is_start, bint tries_replies
) noexcept nogil:
    return edge_cost(model, text, place, is_start, tries_replies) < model.costs.max_cut


cdef inline float span_cost(
    const Model* model, const Totals* whole, const Totals* own, float weight, int tier
) noexcept nogil:
    """Without the cuts. A stray fragment of a message is likelier to match by chance."""
    cdef float level = model.costs.set_aside_scale, cost = min(own.doubt, model.costs.max_doubt)
    cost *= sqrtf(min(model.costs.length_start / weight, 1))  # as each word's evidence shrinks
    cost += level * (sqrtf(sqrtf(1 + 4 * max(whole.set_aside - own.set_aside, 0) / level)) - 1)
    cost -= length_bonus(model, weight)
    if own.hints < whole.hints:  # every word is some hint, so the span is not the whole
        cost += max(model.costs.span - (whole.hints - own.hints), 0)
    if tier != REQUEST:
        # "hello are you hiring" asks for something, though it has no more content than "hello Sam".
        level = whole.content + (whole.content > 0 and whole.asks > 0)
        return cost + model.costs.secondary * min(level * level, 9)
    if whole.social and not whole.content:  # as in "thank you so much", which is not "how much"
        cost += model.costs.short_span / 2
    if own.content < whole.content:
        cost += model.costs.short_span / max(own.content - model.costs.short_offset, <float>0.1)
    return cost + min(own.keep, model.costs.max_keep)


cdef inline float best_request(
    const Model* model, const float* end, const float* start, float factor
) noexcept nogil:
    cdef const float* intercepts = model.request_intercepts
    cdef int32_t highest = 0, bits = 0
    cdef float score
    cdef Py_ssize_t k
    for k in range(model.rows.width // LANES * LANES):
        score = (end[k] - start[k]) * factor + intercepts[k]
        memcpy(&bits, &score, sizeof(float))
        highest = max(highest, bits)
    memcpy(&score, &highest, sizeof(float))
    return score - <float>OFFSET


cdef inline float column_score(
    const Rows* rows, const float* end, const float* start, float factor, Py_ssize_t column
) noexcept nogil:
    return (end[column] - start[column]) * factor + rows.intercepts[column]


cdef inline void search(Job* job, const Text* text, const Totals* whole, Span* best) noexcept nogil:
    """Write the best span for a request, and for a reply."""
    cdef const Model* model = job.model
    cdef const Rows* rows = model.rows
    cdef const float* slopes = rows.slopes
    cdef const float* constants = rows.constants
    cdef Py_ssize_t width = rows.width // LANES * LANES, opened = 0, first, last, k
    cdef float* sums = job.search_memory + WINDOW * width
    cdef float* end = sums + width
    cdef float* row
    cdef Start starts[WINDOW]
    cdef Start* start
    cdef Totals done, own
    cdef float leads[2]
    cdef float cut, weight, factor, needed, lead
    cdef uint64_t pair_row
    cdef const Word* word
    # With much content, no reply can win.
    cdef bint tries_replies = model.secondary_count and whole.content < 3
    leads[REQUEST] = leads[REPLY] = -OFFSET
    memset(&done, 0, sizeof(Totals))
    memset(sums, 0, width * sizeof(float))
    start_sum(&job.sum, sums)
    # No span holds the words before the first possible start, or after the last possible end.
    cdef Span ends = Span(0, text.count)
    while ends.start < ends.end and not may_cut(model, text, ends.start, True, tries_replies):
        ends.start += 1
    while ends.start < ends.end and not may_cut(model, text, ends.end, False, tries_replies):
        ends.end -= 1
    for last in range(ends.start, ends.end):
        pair_row = text.tokens[last].pair_row
        add_rows(rows, &job.sum, &pair_row, 1)
        cut, weight = edge_cost(model, text, last, True, tries_replies), job.sum.weight
        if cut < model.costs.max_cut:
            start, row = starts + opened % WINDOW, job.search_memory + opened % WINDOW * width
            start.before, start.place, start.cut, start.weight = done, last, cut, weight
            opened += 1
            settle(rows, &job.sum)
            for k in range(width):
                row[k] = sums[k] + weight * slopes[k] - constants[k]
        word = &text.tokens[last].word
        if word.row == WORD:  # an unknown word counts by its length: its subwords say little
            job.sum.weight += rows.cells[WORD].value + 4 * word.length * rows.cells[SUBWORD].value
        else:
            add_word(rows, &job.sum, word, text.tokens[last].subwords)
        count_word(model, text.tokens + last, &done)
        done.doubt += text.tokens[last].cost
        cut = edge_cost(model, text, last + 1, False, tries_replies)
        weight = job.sum.weight
        if cut >= model.costs.max_cut:
            continue
        settle(rows, &job.sum)
        for k in range(width):
            end[k] = sums[k] + weight * slopes[k]

        for first in range(max(opened - WINDOW, 0), opened):
            start, row = starts + first % WINDOW, job.search_memory + first % WINDOW * width
            if last + 1 - start.place == text.count:
                continue
            own = difference(&done, &start.before)
            weight = job.sum.weight - start.weight
            factor = scale(rows, weight)
            needed = column_score(rows, end, row, factor, rows.intents) + start.cut + cut
            if own.content or not whole.content:
                lead = best_request(model, end, row, factor) - needed
                lead -= span_cost(model, whole, &own, weight, REQUEST)
                if lead > leads[REQUEST]:
                    leads[REQUEST], best[REQUEST] = lead, Span(start.place, last + 1)
            if not tries_replies or own.content < whole.content:  # a reply sheds only small talk
                continue
            needed += span_cost(model, whole, &own, weight, REPLY)
            for k in range(model.secondary_count):
                lead = column_score(rows, end, row, factor, model.secondary[k]) - needed
                if lead > leads[REPLY] and model.tiers[model.secondary[k]] == REPLY:
                    leads[REPLY], best[REPLY] = lead, Span(start.place, last + 1)


cdef inline float highest_request(const Model* model, const float* scores) noexcept nogil:
    cdef const float* intercepts = model.request_intercepts
    cdef int32_t highest = 0, bits = 0
    cdef float score
    cdef Py_ssize_t k
    for k in range(model.rows.width // LANES * LANES):
        score = scores[k] + (<float>OFFSET if intercepts[k] > 0 else <float>-OFFSET)
        memcpy(&bits, &score, sizeof(float))
        highest = max(highest, bits)
    memcpy(&score, &highest, sizeof(float))
    return score - <float>OFFSET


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
    cdef float cost = span_cost(model, whole, &own, job.sum.weight, REQUEST)
    cdef float extra = span_cost(model, whole, &own, job.sum.weight, REPLY) - cost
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
    count_words(model, text, Span(0, text.count), &whole)
    cdef float highest = score_with_costs(job, text, &whole, Span(0, text.count), scores)
    cdef bint is_sure = highest - scores[oos] >= model.costs.sure and not whole.social
    if not is_sure and whole.hints >= model.costs.min_hints and text.count <= model.costs.max_words:
        search(job, text, &whole, reading.spans)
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
