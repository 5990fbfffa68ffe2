"""The scorer that asks the encoder about the table's close calls."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder.blend import Blend, Linear, sureness
from hbbp._encoder.encoder import Encoder, Vectors, is_read
from hbbp._encoder.reading import Written, sentences
from hbbp._encoder.request import Request, find_request
from hbbp._model.decision import leaders_and_odds
from hbbp._scoring.scorer import Leaders, TableScorer
from hbbp._scoring.table import REQUEST, rounded

Scores = NDArray[np.float32]

Known = dict[str, NDArray[np.float16]]
"""The vector of each sentence."""


class Head(NamedTuple):
    logits: Linear  # of each intent, then of OOS if it has examples
    closeness: Linear  # of each intent
    small_talk: Linear  # one output: the log-odds that a sentence is that, and no request
    blend: Blend
    reranking: Linear | None = None  # what a log adds to the logits; it moves no scope score


def are_requests(table: TableScorer) -> NDArray[np.bool_]:
    """Which intents are neither courtesies nor replies."""
    if (messages := table.table.messages) is None:
        return np.ones(len(table.table.constants) - 1, np.bool_)
    is_request: NDArray[np.bool_] = messages.intent_tiers == REQUEST
    return is_request


class EncoderScorer:
    """A `TextScorer`. A text that the table is sure of gets the table's own scores."""

    def __init__(
        self,
        table: TableScorer,
        encoder: Encoder,
        head: Head,
        always: bool,
        known: Known,
    ) -> None:
        self.table, self.encoder, self.head = table, encoder, head
        self.known = known  # the examples' vectors, which only updates use
        # All that bears on the scope, the gate included, is decided without what a log taught.
        self._unranked = table.without_ranker()
        self._gate = np.inf if always else head.blend.gate
        self._rejection_gate = np.inf if always else head.blend.rejection_gate
        self._are_requests = are_requests(table)
        self._probes = rounded(encoder.identity.probes)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"known": {}}  # its keys are the training sentences

    def best(self, text: str) -> tuple[int, float, float]:
        answer = self._unranked.best(text)
        if self._is_sure(text, *answer):
            return answer if self._unranked is self.table else self.table.best(text)
        best, scopes, totals = leaders_and_odds(self._blended([text]))[0]
        return best.item(), scopes.item(), totals.item()

    def best_of_batch(self, texts: list[str], with_totals: bool = True) -> Leaders:
        best, scopes, totals = leaders = self.table.best_of_batch(texts)
        rows = self._close_calls(texts, leaders if self._unranked is self.table else None)
        blended = self._blended([texts[row] for row in rows])
        best[rows], scopes[rows], totals[rows] = leaders_and_odds(blended)[0]
        return leaders

    def scores(self, texts: list[str]) -> Scores:
        scores = self.table.scores(texts)
        rows = self._close_calls(texts)
        scores[rows] = self._blended([texts[row] for row in rows])
        return scores

    def _close_calls(self, texts: list[str], leaders: Leaders | None = None) -> list[int]:
        leaders = leaders or self._unranked.best_of_batch(texts)
        answers = zip(texts, *(column.tolist() for column in leaders), strict=True)
        return [row for row, answer in enumerate(answers) if not self._is_sure(*answer)]

    def _is_sure(self, text: str, best: int, scope: float, total: float) -> bool:
        """A courtesy in a longer message may hide a request that the table does not know."""
        if sureness(scope, total) < self._gate:
            return False
        return bool(self._are_requests[best]) or len(sentences(self.table.tokeniser, text)) == 1

    def _blended(self, texts: list[str]) -> Scores:
        texts = list(map(self._without_small_talk, texts))
        unranked, requests = self._unranked.scores(texts), {}
        scores = unranked if self._unranked is self.table else self.table.scores(texts)
        for row, (text, own) in enumerate(zip(texts, unranked, strict=True)):
            if request := find_request(self.table, text, *_leader(own), self._rejection_gate):
                requests[row] = request
        if requests:
            vectors = iter(self.encoder([t for own in requests.values() for t in own.readings]))
            for row, request in requests.items():
                readings = [next(vectors) for _ in request.readings]
                scores[row] = self._of_best_reading(scores[row], unranked[row], request, readings)
        return scores

    def _without_small_talk(self, text: str) -> str:
        """From the first sentence that may be a request to the last."""
        table, (_, closeness, small_talk, blend, _) = self._unranked, self.head
        parts, limit = sentences(table.tokeniser, text), blend.max_sentences
        if len(parts) == 1 or not limit or table.trace(text, []).is_example:
            return text
        places = [k for k in range(len(parts)) if min(k, len(parts) - 1 - k) < limit]
        asked = [parts[place] for place in places]
        vectors = self.encoder([Written(table.tokeniser, part).excerpt() for part in asked])
        scores, own = table.scores(asked), self._are_requests
        log_odds = np.full(len(parts), -1.0)  # a sentence far from both ends is kept
        log_odds[places] = blend.small_talk_log_odds(
            small_talk(vectors)[:, 0],
            (scores[:, :-1] - scores[:, -1:])[:, own],
            closeness(vectors)[:, own],
        )
        if len(parts) > 2:
            log_odds[[0, -1]] += blend.small_talk_at_ends
        kept = np.flatnonzero((log_odds < 0) | (log_odds == log_odds.min()))
        return "".join(parts[kept[0] : kept[-1] + 1])

    def _of_best_reading(
        self, ranked: Scores, unranked: Scores, request: Request, readings: list[Vectors]
    ) -> Scores:
        """One text's scores, from the table's. They stay as they are if no reading may be used."""
        logits, closeness, _, blend, reranking = self.head
        result, highest = ranked, -np.inf
        for vector in readings:
            if not is_read(vector, self._probes, blend.unreadable_cosine):
                continue
            near = partial(closeness.output, vector=vector)
            scores = blend.scores(unranked, logits(vector), near, request)
            best, lead = _leader(scores)
            if lead > highest and not self._stands(unranked, request, best, lead):
                result, highest = scores, lead
                if reranking is not None:
                    result = blend.reranked(scores, ranked - unranked, reranking(vector), request)
        return result

    def _stands(self, table: Scores, request: Request, best: int, lead: float) -> bool:
        """Whether the table's answer stands against this one.

        The courtesies around a clear request do not outvote it, and the encoder, which barely sees
        a negation, does not get an accepted refusal rejected.
        """
        first, first_lead = _leader(table)
        is_clear = request.is_within_talk and first_lead > self.head.blend.clear_lead
        is_outvoted = is_clear and self._are_requests[first] and not self._are_requests[best]
        return is_outvoted or (request.is_refusal and first_lead > 0 >= lead)


def _leader(scores: Scores) -> tuple[int, float]:
    """One text's best intent, and its lead over OOS."""
    best = int(scores[:-1].argmax())
    return best, scores.item(best) - scores.item(-1)
