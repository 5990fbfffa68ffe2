"""The table's scores and the encoder's as one, and when the table is sure enough to go alone."""

from collections.abc import Callable
from math import exp, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder.encoder import Vectors
from hbbp._encoder.request import Request

Array = NDArray[Any]

_MAX_LEAD = 9  # a text that is ruled out, such as a bare number, has a far larger one against it


class Linear(NamedTuple):
    weights: Vectors  # (outputs, dimensions)
    intercepts: NDArray[np.float32]

    def __call__(self, vectors: Vectors) -> NDArray[np.float32]:
        # Unlike BLAS, einsum rounds a row the same way whatever other rows there are.
        products: Vectors = np.einsum("...d,kd->...k", vectors, self.weights)
        return products + self.intercepts

    def output(self, number: int, vector: Vectors) -> float:
        return float(np.einsum("d,d", vector, self.weights[number]) + self.intercepts[number])


def sureness(scope: float, total: float) -> float:
    """The table's log-odds that its best intent is right, at the default threshold of 0."""
    return -log(max(total - 1, 1e-13) + exp(-scope)) if scope > -50 else scope


class Blend(NamedTuple):
    """Every number, beside the head's, that acts on a query."""

    table_weight: float
    encoder_weight: float
    gate: float  # the sureness from which the table answers alone
    rejection_gate: float  # the shortfall from which it rejects alone, if it knows the words
    scope_share: float  # the encoder's
    log_odds_per_closeness: float
    unreadable_cosine: float  # to a text of unknown symbols; from here the table answers alone
    takeover: float  # how much of the table's part the encoder takes if no word is known
    takeover_cost: float  # to the scope score, since the encoder then has no second opinion
    ambiguity_cost: float
    small_talk_per_lead: float
    small_talk_per_closeness: float
    small_talk_at_ends: float
    clear_lead: float  # the table's, for a request that no courtesy may outvote
    max_sentences: int  # at each end of a message, that may be small talk

    def small_talk_log_odds(self, by_head: Array, leads: Array, closeness: Array) -> Array:
        """Of sentences. The table's leads and the closeness have a column for each request."""
        lead = leads.max(axis=1, initial=-_MAX_LEAD).clip(max=_MAX_LEAD)
        as_request = self.small_talk_per_closeness * closeness.max(axis=1, initial=-1)
        log_odds: Array = by_head - as_request - self.small_talk_per_lead * lead
        return log_odds

    def scores(
        self, table: Array, logits: Array, closeness: Callable[[int], float], request: Request
    ) -> NDArray[np.float32]:
        """One text's scores, like the table's: a column for each intent and one for OOS."""
        # The table's low score for words that it never saw is ignorance, and not evidence.
        taken, intents = self.takeover * request.unknown_share, len(table) - 1
        # OOS has a logit only if it has examples.
        leads = np.subtract(table[: len(logits)], table[-1], dtype=np.float64)
        blended = self.table_weight * (1 - taken**4) * leads + self.encoder_weight * logits
        best = int(blended[:intents].argmax())
        lead, highest = leads.item(best), blended.item(best)
        ambiguity = float(np.logaddexp.reduce(blended)) - highest
        opinion = self.log_odds_per_closeness * closeness(best) - self.ambiguity_cost * ambiguity
        table_share = (1 - self.scope_share) * (1 - taken)
        scope = table_share * lead + (1 - table_share) * opinion - self.takeover_cost * taken
        if request.is_refusal:  # the encoder may tell what it is about, but not that it is in scope
            scope = min(scope, lead)
        scores = np.zeros(len(table), np.float32)
        scores[:-1] = blended[:intents] + (scope - highest)
        return scores

    def reranked(
        self, scores: Array, of_table: Array, of_logits: Array, request: Request
    ) -> NDArray[np.float32]:
        """With a log's changes to the table's scores and to the logits. The best score stays."""
        table_weight = self.table_weight * (1 - self.takeover * request.unknown_share)
        moved = scores[:-1] + table_weight * of_table[:-1] + self.encoder_weight * of_logits
        result = scores.astype(np.float32)
        result[:-1] = moved - moved.max() + scores[:-1].max()
        return result
