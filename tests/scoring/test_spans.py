"""The costs of reading a message and its winning span, against plain Python."""

import random
from itertools import combinations, pairwise
from math import sqrt

import numpy as np
import pytest
from test_kernel import MASK, absorb, features, scramble

import hbbp
from hbbp._scoring.scorer import TableScorer
from hbbp._scoring.table import BARE_NUMBER, REQUEST, UNSEEN

SMALL_TALK = {
    "thanks": ["thanks", "thank you", "thank you so much", "many thanks", "thanks a lot"],
    "yes": ["yes", "yeah", "yes please", "sure", "ok"],
}
ASIDES = ["", "hello", "thanks", "yes please", "my dog is ill so", "zorp vlim", "what a day", "12"]


class Oracle:
    """Scores the tokens of a trace."""

    def __init__(self, table):
        self.table, self.messages, self.costs = table, table.messages, table.messages.costs
        self.rows = {name: row for row, name in enumerate(table.vocabulary + table.keys.tolist())}
        self.is_request = self.messages.intent_tiers == REQUEST

    def of_word(self, values, token, unknown=0):
        return values[token.number] if token.number >= 0 else unknown

    def totals(self, tokens):
        """The columns of `role_costs`, each summed."""
        roles = [self.of_word(self.messages.word_roles, token) for token in tokens]
        return self.messages.role_costs[roles].sum(axis=0, dtype=float)

    def formula(self, tokens, searching):
        """The table's scores, and the total weight."""
        table, scores, weight = self.table, self.table.constants.astype(float), 0.0
        for family, name in features([token.word for token in tokens], edges=not searching):
            if name in self.rows:
                columns, values = table.coefficients.row(self.rows[name])
                scores[columns] += values
                weight += float(table.feature_weights[self.rows[name]])
            else:
                weight += float(table.unknown_weights[family])
        scores = (scores + weight * table.slopes) / sqrt(weight + table.padding) + table.intercepts
        seen = [t for t in tokens if not self.of_word(self.messages.word_flags, t, UNSEEN) & UNSEEN]
        if not searching and all(table.is_uninformative[token.number] for token in seen):
            scores[-1] += table.vagueness_penalties[int(len(seen) < len(tokens))]
        return scores, weight

    def cut(self, tokens, place, outside):
        if place in (0, len(tokens)):
            return 0
        left, right = (absorb(1, t.word) << 3 & MASK | 4 for t in tokens[place - 1 : place + 1])
        is_known_pair = absorb(scramble(left), [right]) << 2 & MASK | 1 in self.rows
        return self.totals([tokens[outside]])[1] + is_known_pair * self.costs.cut_pair

    def leads(self, tokens, start, end, searching=False):
        """Of each intent over OOS, when only `tokens[start:end]` are read.

        The search leaves out the terms that are no sum over words and inner pairs.
        """
        costs, messages, own = self.costs, self.messages, tokens[start:end]
        scores, weight = self.formula(own, searching)
        aside, _, _, content, social, hints, asks = self.totals(tokens[:start] + tokens[end:])
        _, _, keep, own_content, own_social, _, own_asks = self.totals(own)

        unknown = sum(self.of_word(messages.word_roles, token) == 0 for token in own)
        doubt = sum(token.cost for token in own) + unknown * costs.unknown
        cost = min(doubt, costs.max_doubt) * sqrt(min(costs.length_start / weight, 1))
        cost -= costs.length_bonus * sqrt(max(weight - costs.length_start, 0))
        if len(own) < len(tokens):
            cost += costs.set_aside_scale * ((1 + 4 * aside / costs.set_aside_scale) ** 0.25 - 1)
            cost += max(costs.span - hints, 0)
            cost += self.cut(tokens, start, start - 1) + self.cut(tokens, end, end)
        others = [t for t in own if not self.of_word(messages.word_flags, t) & BARE_NUMBER]
        if not searching and len(others) < len(own) and not self.totals(others)[[0, 3]].any():
            cost += costs.bare_number
        highest = scores[:-1][self.is_request].max()
        keywords = [
            self.of_word(messages.word_leads, token) / 256
            for token in own
            if not searching and scores[self.of_word(messages.word_intents, token)] > highest - 1e-3
        ]
        cost += costs.keyword * max(keywords, default=0) / sqrt(weight + self.table.padding)

        of_request = min(keep, costs.max_keep)
        if content:
            of_request += costs.short_span / max(own_content - costs.short_offset, 0.1)
        level = content + own_content
        of_request += costs.short_span / 2 * (social + own_social > 0 and not level)
        of_others = costs.secondary * min(level + (level > 0 and asks + own_asks > 0), 3) ** 2
        return scores[:-1] - scores[-1] - cost - np.where(self.is_request, of_request, of_others)

    def search(self, tokens, columns):
        """The best of these intents' leads in each span that may hold a request."""
        count, content = len(tokens), self.totals(tokens)[3]

        def is_edge(place, inside, outside):
            is_filler = content >= 3 and self.totals([tokens[inside]])[2]
            return not is_filler and self.cut(tokens, place, outside) < self.costs.max_cut

        return {
            (start, end): self.leads(tokens, start, end, searching=True)[columns].max()
            for start, end in combinations(range(count + 1), 2)
            if end - start < count and (self.totals(tokens[start:end])[3] or not content)
            if is_edge(start, start, start - 1) and is_edge(end, end - 1, end)
        }


@pytest.fixture(scope="module")
def scorer_with(bank):
    """Makes a scorer with other costs, and with no example to look up."""
    more = [(text, label) for label, texts in SMALL_TALK.items() for text in texts]
    model = hbbp.IntentClassifier().fit(*zip(*zip(*bank, strict=True), *more, strict=True))
    scorer = model._model.table_scorer
    messages = scorer.table.messages
    messages = messages._replace(
        example_keys=messages.example_keys[:0], example_columns=messages.example_columns[:0]
    )

    def make(**changes):
        changed = messages._replace(costs=messages.costs._replace(keyword=1.0, **changes))
        return TableScorer(scorer.table._replace(messages=changed), scorer.tokeniser)

    return make


@pytest.fixture(scope="module")
def texts(held_back):
    generator, queries = random.Random(0), held_back[0]
    typos = [text[:7] + text[8:] for text in queries]
    chatty = [
        " ".join([generator.choice(ASIDES), t, generator.choice(ASIDES)]) for t in queries * 2
    ]
    return [*ASIDES[1:], *queries, *typos, *chatty, *map(" ".join, pairwise(queries[::5]))]


def leads_of(scorer, text):
    scores = scorer.scores([text])[0]
    return scores[:-1] - scores[-1]


def test_a_whole_message_pays_its_costs(scorer_with, texts):
    scorer = scorer_with(max_words=0)
    oracle = Oracle(scorer.table)
    for text in texts:
        tokens = scorer.trace(text, []).tokens
        expected = oracle.leads(tokens, 0, len(tokens))
        assert leads_of(scorer, text) == pytest.approx(expected, abs=1e-3), text


def readings(scorer, texts):
    """For each request with a span in the trace: its lead, and the oracle's two."""
    oracle = Oracle(scorer.table)
    requests = np.flatnonzero(oracle.is_request).tolist()
    for text in texts:
        (tokens, spans, *_), found = scorer.trace(text, requests), leads_of(scorer, text)
        whole = oracle.leads(tokens, 0, len(tokens))
        leads = {span: oracle.leads(tokens, *span) for span in set(spans) - {(0, len(tokens))}}
        for column, span in zip(requests, spans, strict=True):
            if span in leads:
                shortfall = whole[requests].max() - whole[column]
                in_span = leads[span][column] - oracle.costs.context * shortfall
                yield found[column], whole[column], in_span


@pytest.mark.parametrize("context", [0, 0.6])
def test_a_request_leads_by_the_better_of_the_whole_and_its_span(scorer_with, texts, context):
    found, whole, in_span = np.array([*readings(scorer_with(context=context), texts)]).T
    assert (in_span > whole).sum() > 10
    assert found == pytest.approx(np.maximum(whole, in_span), abs=1e-3)


def test_a_trace_reports_a_span_only_if_the_score_comes_from_it(scorer_with, texts):
    found, _, in_span = np.array([*readings(scorer_with(context=0.6), texts)]).T
    assert found == pytest.approx(in_span, abs=1e-3)


def test_the_search_finds_the_best_span_of_the_seven_best_requests(scorer_with, texts):
    scorer, checked = scorer_with(), 0
    oracle = Oracle(scorer.table)
    requests = np.flatnonzero(oracle.is_request)
    assert len(requests) > 7
    for text in texts:
        tokens, spans, *_ = scorer.trace(text, requests.tolist())
        known = {token.number for token in tokens if token.number >= 0}
        if len(known) < len(tokens) or len(tokens) > 16:  # where the search is approximate
            continue
        for span in set(spans) - {(0, len(tokens))}:
            followed = requests[oracle.leads(tokens, 0, len(tokens))[requests].argsort()[-7:]]
            leads, checked = oracle.search(tokens, followed), checked + 1
            assert leads[span] == pytest.approx(max(leads.values()), abs=1e-2), text
    assert checked > 10


def test_the_best_replies_are_searched_in_a_model_without_requests():
    words = ["yes", "yeah", "yep", "sure", "ok", "no", "nope", "nah", "yup"]
    rows = [(text, f"r{k}") for k, w in enumerate(words) for text in (w, f"{w} {w}", f"{w} please")]
    model = hbbp.IntentClassifier().fit(*zip(*rows, strict=True))
    assert REQUEST not in model._model.table_scorer.table.messages.intent_tiers
    for word in words:
        assert "hello" in model.explain(f"hello there {word} thanks so much").set_aside, word
