"""What it costs, in log-odds, to read only a span of a message. See docs/method.md."""

from libc.math cimport sqrtf

from hbbp._features.hashing cimport SUBWORD
from hbbp._scoring.job cimport Costs, Model, Text, Token, Totals

cdef enum:
    TOTALS = 8  # floats

cdef struct Span:
    Py_ssize_t start, end


cdef inline void count_word(const Model* model, const Token* token, Totals* totals) noexcept nogil:
    cdef const float* own = <const float*>(model.role_totals + token.word.role)
    cdef Py_ssize_t k
    for k in range(TOTALS):
        (<float*>totals)[k] += own[k]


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


cdef inline float span_cost(
    const Costs* costs, const Totals* whole, const Totals* own, float weight, bint is_request
) noexcept nogil:
    """Without the cuts. A stray fragment of a message is likelier to match by chance."""
    cdef float level = costs.set_aside_scale, cost = min(own.doubt, costs.max_doubt), zero = 0
    cost *= sqrtf(min(costs.length_start / weight, <float>1))  # as each word's evidence shrinks
    cdef float aside = max(whole.set_aside - own.set_aside, zero)
    cost += level * (sqrtf(sqrtf(<float>1 + aside * (<float>4 / level))) - <float>1)
    cost -= costs.length_bonus * sqrtf(max(weight - costs.length_start, zero))
    cdef float of_part = max(costs.span - (whole.hints - own.hints), zero)
    cost += of_part if own.hints < whole.hints else zero  # every word is some hint
    if not is_request:
        # "hello are you hiring" asks for something, though it has no more content than "hello Sam".
        level = whole.content + (whole.content > 0 and whole.asks > 0)
        return cost + costs.secondary * min(level * level, 9)
    # As in "thank you so much", which is not "how much"
    cost += costs.short_span * <float>0.5 if (whole.social != 0) & (whole.content == 0) else zero
    of_part = costs.short_span / max(own.content - costs.short_offset, <float>0.1)
    cost += of_part if own.content < whole.content else zero
    return cost + min(own.keep, costs.max_keep)
