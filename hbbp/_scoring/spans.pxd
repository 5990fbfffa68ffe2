"""Find the request in a message: the span whose best intent leads by most, less the span's cost.

The words outside a span are put down to a background of small talk. Only the few intents that do
best on the whole message are followed. Running sums of their columns make a span's scores one
subtraction, so the search is linear in the message's length. It counts a repeated word twice and
leaves out the span's edge pairs, so its winner is scored again.
"""

from libc.math cimport sqrtf
from libc.stdint cimport UINT32_MAX, int32_t, uint32_t, uint64_t
from libc.string cimport memset

from hbbp._features.hashing cimport SUBWORD, WORD
from hbbp._scoring.costs cimport TOTALS, Span, count_word, cut_cost, span_cost
from hbbp._scoring.job cimport REQUEST, Costs, Job, Model, Text, Token, Totals
from hbbp._scoring.layout cimport LANES, NEVER, Rows, add_rows, add_word, settle_some, start_sum
from hbbp._scoring.softmax cimport highest_of_tier

cdef enum:
    WINDOW = 16  # how many of the latest possible starts are tried with each end
    FOLLOWED = 8  # columns: that of OOS, and then the best intents'
    UNRANKED = 0xFFFF

cdef struct Followed:
    int32_t columns[FOLLOWED]
    float constants[FOLLOWED]
    float slopes[FOLLOWED]
    float intercepts[FOLLOWED]

cdef struct Edge:  # a place where a span may start or end, and the sums up to it
    Totals totals
    float sums[FOLLOWED]
    float weight, cut
    int32_t place

cdef struct Starts:  # each field of the latest edges as a vector, and the best span of each lane
    float totals[TOTALS][WINDOW]
    float sums[FOLLOWED][WINDOW]
    float weights[WINDOW]
    float cuts[WINDOW]
    int32_t places[WINDOW]
    float best_leads[WINDOW]
    int32_t best_starts[WINDOW]
    int32_t best_ends[WINDOW]


cdef inline void follow(Job* job, int tier, Followed* followed) noexcept nogil:
    """Choose the intents of a tier with the highest scores."""
    cdef const Rows* rows = job.model.rows
    cdef const float* scores = job.scores
    cdef const int32_t* tiers = job.model.tiers
    cdef uint32_t* ranks = job.ranks  # 16 bits of the gap to the best, and 16 of the column
    cdef uint32_t least = 0, step
    cdef int32_t width = rows.width // LANES * LANES, column, k, i
    cdef float highest = highest_of_tier(scores, width, tiers, tier), gap
    for i in range(width):
        gap = min(max(<float>256 * (highest - scores[i]), <float>0), <float>(UNRANKED - 1))
        ranks[i] = <uint32_t>(<int32_t>gap if tiers[i] == tier else UNRANKED) << 16 | i
    followed.columns[0] = rows.intents
    for k in range(1, FOLLOWED):
        step = UINT32_MAX
        for i in range(width):
            step = min(step, ranks[i] - least)  # those already taken wrap around
        followed.columns[k], least = (least + step) & 0xFFFF, least + step + 1
    for k in range(FOLLOWED):
        column = followed.columns[k]
        followed.constants[k], followed.slopes[k] = rows.constants[column], rows.slopes[column]
        followed.intercepts[k] = NEVER if k and tiers[column] != tier else rows.intercepts[column]


cdef inline float edge_cost(
    const Model* model, const Text* text, Py_ssize_t place, bint is_start, bint tries_replies
) noexcept nogil:
    """As `cut_cost`, but too high if a request's span would do better without its outer word."""
    if model.roles[text.tokens[place - 1 + is_start].word.role].keep and not tries_replies:
        return model.costs.max_cut
    return cut_cost(model, text, place, place - is_start)


cdef inline void open_start(
    Starts* starts, Py_ssize_t lane, const Edge* edge, const Followed* followed
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(TOTALS):
        starts.totals[k][lane] = (<const float*>&edge.totals)[k]
    for k in range(FOLLOWED):
        starts.sums[k][lane] = (
            edge.sums[k] + edge.weight * followed.slopes[k] - followed.constants[k]
        )
    starts.weights[lane], starts.cuts[lane], starts.places[lane] = edge.weight, edge.cut, edge.place


cdef inline void try_end(
    Starts* starts, Edge end, const Followed* followed, const Model* model, Totals whole,
    int32_t count, bint is_request,
) noexcept nogil:
    """With every start at once. The loop has no branch, so that it vectorises."""
    cdef Costs costs = model.costs
    cdef Totals own
    cdef float padding = model.rows.padding, weight, factor, lead, score
    cdef float intercepts[FOLLOWED]
    # A request needs some of the content, and a reply sheds only small talk.
    cdef float least = min(whole.content, <float>1e-6) if is_request else whole.content
    cdef bint is_better
    cdef Py_ssize_t lane, k
    for k in range(FOLLOWED):
        end.sums[k] += end.weight * followed.slopes[k]
        intercepts[k] = followed.intercepts[k]
    for lane in range(WINDOW):
        for k in range(TOTALS):
            (<float*>&own)[k] = (<float*>&end.totals)[k] - starts.totals[k][lane]
        weight = end.weight - starts.weights[lane]
        factor, lead = <float>1 / sqrtf(weight + padding), NEVER
        for k in range(1, FOLLOWED):
            score = (end.sums[k] - starts.sums[k][lane]) * factor + intercepts[k]
            lead = max(lead, score)
        lead -= (end.sums[0] - starts.sums[0][lane]) * factor + intercepts[0]
        lead -= starts.cuts[lane] + end.cut + span_cost(&costs, &whole, &own, weight, is_request)
        is_better = (lead > starts.best_leads[lane]) & (own.content >= least)
        is_better &= end.place - starts.places[lane] < count
        starts.best_leads[lane] = lead if is_better else starts.best_leads[lane]
        starts.best_starts[lane] = starts.places[lane] if is_better else starts.best_starts[lane]
        starts.best_ends[lane] = end.place if is_better else starts.best_ends[lane]


cdef inline Span best_span(
    Job* job, const Text* text, const Totals* whole, int tier, bint tries_replies
) noexcept nogil:
    """For the intents of a tier. It is empty if the message can be cut nowhere."""
    cdef const Model* model = job.model
    cdef const Rows* rows = model.rows
    cdef const Token* token
    cdef Followed followed
    cdef Starts starts
    cdef Edge edge
    cdef Py_ssize_t opened = 0, i, k
    cdef uint64_t pair_row
    follow(job, tier, &followed)
    if followed.intercepts[1] == NEVER:  # the tier has no intent
        return Span(0, 0)
    memset(&starts, 0, sizeof(Starts))
    memset(&edge, 0, sizeof(Edge))
    for k in range(WINDOW):
        starts.cuts[k], starts.best_leads[k] = -NEVER, NEVER / 2
    memset(job.span_scores, 0, rows.width * sizeof(float))
    start_sum(&job.sum, job.span_scores)
    for i in range(text.count):
        token = text.tokens + i
        pair_row = token.pair_row
        add_rows(rows, &job.sum, &pair_row, 1)
        edge.cut = edge_cost(model, text, i, True, tries_replies)
        if edge.cut < model.costs.max_cut:
            settle_some(&job.sum, followed.columns, FOLLOWED, edge.sums)
            edge.weight = job.sum.weight
            open_start(&starts, opened % WINDOW, &edge, &followed)
            opened += 1
        if token.word.row == WORD:  # an unknown word counts by its length: its subwords say little
            job.sum.weight += rows.cells[WORD].value
            job.sum.weight += 4 * token.word.length * rows.cells[SUBWORD].value
        else:
            add_word(rows, &job.sum, &token.word, token.subwords)
        count_word(model, token, &edge.totals)
        edge.totals.doubt += token.cost
        edge.cut, edge.place = edge_cost(model, text, i + 1, False, tries_replies), i + 1
        if edge.cut < model.costs.max_cut and opened:
            settle_some(&job.sum, followed.columns, FOLLOWED, edge.sums)
            edge.weight = job.sum.weight
            if tier == REQUEST:  # a constant argument lets the loop vectorise
                try_end(&starts, edge, &followed, model, whole[0], text.count, True)
            else:
                try_end(&starts, edge, &followed, model, whole[0], text.count, False)
    k = 0
    for i in range(1, WINDOW):
        k = i if starts.best_leads[i] > starts.best_leads[k] else k
    return Span(starts.best_starts[k], starts.best_ends[k])
