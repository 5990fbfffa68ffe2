"""Scores from a score table. `table.Table` gives the formula.

A query arrives as the bytes that the tokeniser has marked. Sums run in one order, a lane for each
column, so every instruction set gives the same bits.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

from hbbp._features.hashing cimport (
    MAX_SUBWORDS, Slot, aligned, find_slot, new_filter, new_index, slot_count,
)
from hbbp._features.rewriting cimport Piece, Rewriter, max_negated_bytes, max_pieces
from hbbp._scoring.batch cimport NO_WORDS, ON_STACK, STAGES, Batch, Marked, run
from hbbp._scoring.costs cimport Span, count_words
from hbbp._scoring.job cimport (
    EXACT, IGNORED, REQUEST, SUBWORD_ROOM, UNKNOWN, Costs, Job, Model, Role, Text, Token, Totals,
    add_new_word, queue_pair, scale, seen_shift_for, start_span,
)
from hbbp._scoring.layout cimport Layout, Rows, add_rows, settle
from hbbp._scoring.memo cimport SMALL_MEMO, Memo, memo_bytes, memo_shift, new_memo
from hbbp._scoring.message cimport score_with_costs, shortfall, text_key
from hbbp._scoring.shortlist cimport Shortlist
from hbbp._scoring.spelling cimport MAX_LETTERS, add_to_index
from hbbp._utils.targets cimport has_avx2, has_avx512

import numpy as np

cdef extern from *:
    """
    HBBP_TARGET("avx2,bmi2") static void hbbp_run_avx2(void *);
    HBBP_TARGET("avx512bw,bmi2") static void hbbp_run_avx512(void *);
    """

NO_WORDS_SCORE = float(NO_WORDS)

cdef enum:
    MAX_TOP = 16
    MAX_FULL_MEMOS = 8
    MAX_OVERLAPPED = 2048  # bytes; several longer texts at once would not fit in the cache
MAX_LONE_TOP = MAX_TOP  # of `Kernel.shortlist`


cdef void run_baseline(void* batch) noexcept nogil:
    run(<Batch*>batch)


cdef void run_avx2 "hbbp_run_avx2"(void* batch) noexcept nogil:
    run(<Batch*>batch)


cdef void run_avx512 "hbbp_run_avx512"(void* batch) noexcept nogil:
    run(<Batch*>batch)


def instruction_sets():
    """The instruction sets that this build can use on this processor, the widest last."""
    return ["baseline"] + ["avx2"] * bool(has_avx2()) + ["avx512"] * bool(has_avx512())


@cython.final
cdef class Kernel(Layout):
    """Scores texts against a checked `Table`. Without a rewriter it takes only word numbers."""

    cdef Model model
    cdef list owned
    cdef Memo* idle_memos[2]  # the first of each list: of full size, and small
    cdef Py_ssize_t memo_count
    cdef public object mark  # the tokeniser's, for the calls that take one str
    cdef void (*run)(void*) noexcept nogil

    def __init__(self, table, Rewriter rewriter=None, unknown_word=UNKNOWN, instruction_set=None):
        chosen = instruction_sets().index(instruction_set or instruction_sets().pop())
        super().__init__(table, chosen > 0)
        self.run = run_avx512 if chosen == 2 else run_avx2 if chosen == 1 else run_baseline
        self.model.rows, self.model.unknown_word, self.owned = &self.rows, unknown_word, [rewriter]
        if rewriter is not None:
            self.model.rules = &rewriter.rules
        if table.messages is not None:
            self.lay_out_messages(table.messages)
        cdef Kernel ranker
        if table.ranker is not None:
            ranker = Kernel(table.ranker, rewriter, unknown_word, instruction_set)
            self.owned.append(ranker)
            self.model.ranker = &ranker.model

    cdef lay_out_messages(self, messages):
        cdef Model* model = &self.model
        cdef const float[::1] costs = np.array(messages.costs, np.float32)
        cdef const float[:, ::1] roles = messages.role_costs
        cdef int32_t[::1] tiers = np.full(self.rows.width, -1, np.int32)
        np.asarray(tiers)[: self.rows.intents] = messages.intent_tiers
        cdef const uint16_t[::1] letters = messages.base_letters
        is_request = messages.intent_tiers == REQUEST
        cdef const int32_t[::1] secondary = np.flatnonzero([*~is_request, True]).astype(np.int32)
        cdef Py_ssize_t slots = 0, k
        self.owned += [roles, tiers, letters, secondary]
        model.reads_messages, model.costs = True, (<Costs*>&costs[0])[0]
        model.roles, model.tiers = <const Role*>&roles[0, 0], &tiers[0]
        model.secondary, model.secondary_count = &secondary[0], len(secondary) - 1
        self.total_roles(len(roles))
        model.ignores_words = (messages.word_flags & IGNORED).any()
        self.set_examples(messages.example_keys, messages.example_columns)

        model.speller.words = self.rows.words
        model.speller.base_letters, model.speller.base_letter_count = &letters[0], len(letters)
        for k in range(self.rows.word_count):
            if not self.rows.words[k].flags & EXACT:
                slots += 1 + min(self.rows.words[k].length, MAX_LETTERS)
        self.owned.append(new_index(&model.speller.index, slots))
        self.owned.append(new_filter(&model.speller.keys, 2 * slots))
        with nogil:
            for k in range(self.rows.word_count):
                if not self.rows.words[k].flags & EXACT:  # a typo is of an example's word
                    add_to_index(&model.speller, k)

    cdef total_roles(self, Py_ssize_t count):
        cdef uint8_t[::1] memory = np.empty(count * sizeof(Totals), np.uint8)
        cdef Totals* totals = <Totals*>&memory[0]
        cdef Role role
        cdef Py_ssize_t k
        for k in range(count):
            role = self.model.roles[k]
            totals[k] = Totals(
                role.set_aside, role.keep, role.is_content, role.is_social, 0, role.hint,
                role.asks, 0,
            )
        totals[0].doubt = self.model.costs.unknown
        self.model.role_totals = totals
        self.owned.append(memory)

    def set_examples(self, const uint64_t[::1] keys, const int32_t[::1] columns):
        """The last step of fitting. No other thread may have the kernel yet."""
        cdef Py_ssize_t k
        self.owned.append(new_index(&self.model.examples, 2 * len(keys)))
        self.model.has_examples = len(keys)
        for k in range(len(keys)):
            find_slot(&self.model.examples, keys[k])[0] = Slot(keys[k], columns[k])

    cdef int start(self, Batch* batch, Py_ssize_t count, Py_ssize_t longest) except -1:
        """Allocate for texts of up to `longest` bytes or words. The caller must `finish`."""
        cdef Py_ssize_t words = max_pieces(longest), width = self.rows.width, k
        cdef Py_ssize_t slots = slot_count(seen_shift_for(words))
        batch.lag = count > 1 and longest <= MAX_OVERLAPPED
        cdef Py_ssize_t texts = STAGES if batch.lag else 1
        cdef Py_ssize_t floats = 4 * width
        cdef Py_ssize_t negated = (max_negated_bytes(longest) + 7) // 8 * 8
        cdef Py_ssize_t subwords = SUBWORD_ROOM + MAX_SUBWORDS
        cdef Py_ssize_t text_bytes = words * (sizeof(Piece) + sizeof(Token)) + negated
        text_bytes += subwords * sizeof(uint64_t)
        cdef Py_ssize_t size = 64 + floats * sizeof(float) + (slots + words) * sizeof(uint64_t)
        size += texts * text_bytes
        batch.job.memo = self.take_memo()
        batch.memory = malloc(size) if size > ON_STACK else NULL
        if batch.memory == NULL and size > ON_STACK:
            self.finish(batch)
            raise MemoryError
        cdef Job* job = &batch.job
        batch.count, batch.marked, batch.all_scores, job.model = count, NULL, NULL, &self.model
        batch.shortlist, batch.reranks = NULL, self.model.ranker != NULL
        job.scores = <float*>aligned(batch.memory if batch.memory != NULL else batch.on_stack)
        job.span_scores, job.ranked_scores = job.scores + width, job.scores + 2 * width
        job.ranks = <uint32_t*>(job.scores + 3 * width)
        job.pair_rows = <uint64_t*>(job.scores + floats)
        job.seen = job.pair_rows + words
        for k in range(texts):
            batch.texts[k].tokens = <Token*>(<uint8_t*>(job.seen + slots) + k * text_bytes)
            batch.texts[k].pieces = <Piece*>(batch.texts[k].tokens + words)
            batch.texts[k].subword_rows = <uint64_t*>(batch.texts[k].pieces + words)
            batch.texts[k].negated = <uint8_t*>(batch.texts[k].subword_rows + subwords)
        return 0

    cdef Memo* take_memo(self) except NULL:
        """Calls that run at once get one each. Past the first few, it is a small one."""
        cdef Memo* memo
        cdef int shift, k
        with cython.critical_section(self):
            for k in range(2):
                if (memo := self.idle_memos[k]) != NULL:
                    self.idle_memos[k] = memo.next_idle
                    return memo
            self.memo_count += 1
            shift = memo_shift(&self.rows, self.size if self.memo_count <= MAX_FULL_MEMOS else 0)
        cdef uint8_t[::1] memory = np.zeros(memo_bytes(&self.rows, shift), np.uint8)
        self.owned.append(memory)
        return new_memo(&self.rows, shift, &memory[0])

    cdef void finish(self, Batch* batch) noexcept:
        cdef Memo* memo = batch.job.memo
        cdef Memo** idle = self.idle_memos + (memo.shift == SMALL_MEMO)
        free(batch.memory)
        with cython.critical_section(self):
            memo.next_idle, idle[0] = idle[0], memo

    cdef int start_one(self, Batch* batch, bytes text, Marked* marked) except -1:
        if self.model.rules == NULL:
            raise TypeError("this kernel takes only word numbers")
        marked[0] = Marked(<const uint8_t*>PyBytes_AS_STRING(text), PyBytes_GET_SIZE(text))
        self.start(batch, 1, marked.length)
        batch.marked = marked
        return 0

    def best(self, query):
        """One text's best intent, its scope score, and Σ exp(score - best) over the intents."""
        cdef Batch batch
        cdef Marked marked
        cdef Py_ssize_t best = 0
        cdef double scope = 0, total = 0
        cdef bytes text = self.mark(query)
        self.start_one(&batch, text, &marked)
        batch.best, batch.scopes, batch.totals = &best, &scope, &total
        self.run(&batch)
        self.finish(&batch)
        return best, scope, total

    cdef int ask_for(self, Shortlist* out, Py_ssize_t top, bytes among) except -1:
        cdef Py_ssize_t count = self.rows.intents, last = -1, k
        out.among = NULL
        if among is not None:
            out.among = <const int32_t*>PyBytes_AS_STRING(among)
            out.among_count = count = PyBytes_GET_SIZE(among) // sizeof(int32_t)
            for k in range(count):
                if not last < out.among[k] < self.rows.intents:
                    raise IndexError("the columns must be intents, in rising order")
                last = out.among[k]
        out.top = min(top, count)
        if out.top < 1:
            raise ValueError("a shortlist needs an intent")
        return 0

    cdef int shortlist_one(self, bytes text, Shortlist* out) except -1:
        cdef Batch batch
        cdef Marked marked
        self.start_one(&batch, text, &marked)
        batch.shortlist = out
        self.run(&batch)
        self.finish(&batch)
        return 0

    def best_among(self, query, bytes among not None):
        """As `best`, of the int32 columns in `among`, and then the odds of the best of the rest."""
        cdef int32_t best = 0
        cdef double odds = 0, scope = 0, total = 0, excluded = 0
        cdef Shortlist out = Shortlist(0, NULL, 0, &best, &odds, &scope, &total, &excluded)
        self.ask_for(&out, 1, among)
        self.shortlist_one(self.mark(query), &out)
        return best, scope, total, excluded

    def shortlist(self, query, Py_ssize_t top, bytes among):
        """One text's `scorer.Ranking`, of at most `MAX_LONE_TOP` intents."""
        cdef int32_t columns[MAX_TOP]
        cdef double odds[MAX_TOP]
        cdef double scope = 0, total = 0, excluded = 0
        cdef Shortlist out = Shortlist(
            0, NULL, 0, &columns[0], &odds[0], &scope, &total, &excluded
        )
        cdef Py_ssize_t k
        self.ask_for(&out, min(top, MAX_TOP), among)
        self.shortlist_one(self.mark(query), &out)
        return [(columns[k], odds[k]) for k in range(out.top)], scope, total, excluded

    def shortlist_of_batch(self, list texts not None, Py_ssize_t top, bytes among):
        """The arrays of a `scorer.Shortlist`."""
        cdef Shortlist out
        self.ask_for(&out, top, among)
        shape = len(texts), out.top
        arrays = np.empty(shape, np.int32), np.empty(shape), np.empty((3, len(texts)))
        cdef int32_t[:, ::1] columns = arrays[0]
        cdef double[:, ::1] odds = arrays[1], rest = arrays[2]
        if texts:
            out.columns, out.odds = &columns[0, 0], &odds[0, 0]
            out.scopes, out.totals, out.excluded = &rest[0, 0], &rest[1, 0], &rest[2, 0]
            self.run_batch(texts, NULL, NULL, NULL, NULL, &out)
        return arrays[0], arrays[1], *arrays[2]

    cdef run_batch(
        self, texts, float* all_scores, Py_ssize_t* best, double* scopes, double* totals,
        const Shortlist* shortlist=NULL,
    ):
        """`texts` is a list of marked texts, or an array of word numbers."""
        cdef Batch batch
        cdef Py_ssize_t count = 0, longest = 0, start = 0, k
        cdef const int32_t[::1] numbers
        cdef Marked* marked = NULL
        cdef bytes text
        if isinstance(texts, list):
            if self.model.rules == NULL:
                raise TypeError("this kernel takes only word numbers")
            places = bytearray(len(texts) * sizeof(Marked) + 1)
            marked = <Marked*><char*>places
            for text in <list>texts:
                marked[count] = Marked(text, len(text))
                count, longest = count + 1, max(longest, len(text))
        elif self.model.ranker != NULL:
            raise TypeError("a kernel with a ranker takes only marked texts")
        else:
            numbers = texts
            batch.numbers = &numbers[0]
            for k in range(numbers.shape[0]):
                if numbers[k] >= self.rows.word_count:
                    raise IndexError(f"there is no word number {numbers[k]}")
                if numbers[k] < 0:
                    count, longest, start = count + 1, max(longest, k - start), k
        self.start(&batch, count, longest)
        batch.marked, batch.all_scores, batch.shortlist = marked, all_scores, shortlist
        batch.best, batch.scopes, batch.totals = best, scopes, totals
        with nogil:
            self.run(&batch)
        self.finish(&batch)

    def best_of_batch(self, texts, bint with_totals=True):
        """As `best`, with an array for each of the three. The last may be left empty."""
        cdef Py_ssize_t count = count_texts(texts)
        arrays = np.empty(count, np.intp), np.empty(count), np.empty(count * with_totals)
        cdef Py_ssize_t[::1] best = arrays[0]
        cdef double[::1] scopes = arrays[1], totals = arrays[2]
        if count:
            self.run_batch(texts, NULL, &best[0], &scopes[0], &totals[0] if with_totals else NULL)
        return arrays

    def scores(self, texts):
        """Every score of a batch: texts × (intents + 1), the OOS score last."""
        array = np.empty((count_texts(texts), self.rows.intents + 1), np.float32)
        cdef float[:, ::1] scores = array
        if scores.shape[0]:
            self.run_batch(texts, &scores[0, 0], NULL, NULL, NULL)
        return array

    def trace(self, bytes marked_text not None, list columns):
        """How one text is read and scored: the fields of `scorer.Trace`."""
        cdef Batch batch
        cdef Marked marked
        cdef Text* text = batch.texts
        cdef float[::1] scores = np.empty(self.rows.intents + 1, np.float32)
        cdef Py_ssize_t i
        if not all([0 <= column < self.rows.intents for column in columns]):
            raise IndexError("there is no such intent")
        self.start_one(&batch, marked_text, &marked)
        try:
            batch.all_scores, batch.reranks = &scores[0], False
            self.run(&batch)
            words = [
                (
                    text.tokens[i].piece,
                    text.tokens[i].word.spelling[: text.tokens[i].word.length],
                    text.tokens[i].number,
                    text.tokens[i].cost,
                )
                for i in range(text.count)
            ]
            spans = [self.winning_span(&batch, column) for column in columns]
            evidence = [
                self.evidence(&batch.job, text, start, end, column)
                for (start, end), column in zip(spans, columns)
            ]
            return words, spans, evidence, text_key(text), batch.reading.is_example
        finally:
            self.finish(&batch)

    cdef winning_span(self, Batch* batch, Py_ssize_t column):
        """The words that an intent's score comes from."""
        cdef Text* text = batch.texts
        cdef Span whole = Span(0, text.count), span = whole
        cdef Job* job = &batch.job
        cdef Totals totals
        cdef Py_ssize_t oos = self.rows.intents
        if self.model.reads_messages and self.model.tiers[column] < 2:
            span = batch.reading.spans[self.model.tiers[column]]
        if span.end - span.start in (0, text.count):
            return 0, text.count
        count_words(&self.model, text, whole, &totals)
        highest = score_with_costs(job, text, &totals, whole, job.scores)
        score_with_costs(job, text, &totals, span, job.span_scores)
        lead = job.span_scores[column] - job.span_scores[oos]
        lead += shortfall(&self.model, job.scores[column], highest)
        if lead <= job.scores[column] - job.scores[oos]:
            span = whole
        return span.start, span.end

    cdef evidence(
        self, Job* job, const Text* text, Py_ssize_t start, Py_ssize_t end, Py_ssize_t column
    ):
        """What each word of a span adds to an intent's lead, with half of each pair it is in."""
        cdef const Rows* rows = &self.rows
        cdef double[::1] evidence = np.zeros(text.count)
        cdef Py_ssize_t oos = rows.intents, step, i
        cdef double weight, lead
        cdef uint64_t row = 0
        start_span(job, end - start, job.scores)
        job.has_repeats = True  # here a pair comes before its second word
        for step in range(2 * (end - start) + 1 if end > start else 0):  # pair, word, ..., pair
            i, weight = start + step // 2, job.sum.weight
            job.scores[column] = job.scores[oos] = 0
            if step % 2:
                add_new_word(job, text.tokens + i)
            elif not rows.words_only:
                add_rows(rows, &job.sum, &row, queue_pair(job, text, start, end, i, &row))
            settle(rows, &job.sum)
            lead = <double>job.scores[column] - job.scores[oos]
            lead += (job.sum.weight - weight) * (rows.slopes[column] - rows.slopes[oos])
            evidence[min(i, end - 1)] += lead / 2
            evidence[i if step % 2 else max(i - 1, start)] += lead / 2
        return np.asarray(evidence) * scale(rows, job.sum.weight)


cdef Py_ssize_t count_texts(texts) except -1:
    return len(texts) if isinstance(texts, list) else np.count_nonzero(texts < 0)
