"""A scorer for the steps of fitting that only need texts read, such as their corrections."""

import numpy as np

from hbbp._features.tokeniser import Tokeniser
from hbbp._scoring.scorer import TableScorer
from hbbp._scoring.table import Table
from hbbp._utils.csr import CSR


def reader_of(table: Table, tokeniser: Tokeniser) -> TableScorer:
    """It has the table's features, but one intent and no coefficients, so it is quick to make."""
    assert table.messages is not None
    (indptr, indices, data), messages = table.coefficients, table.messages
    blank = table._replace(
        coefficients=CSR(np.zeros_like(indptr), indices[:0], data[:0]),
        constants=table.constants[:2],
        slopes=table.slopes[:2],
        intercepts=table.intercepts[:2],
        messages=messages._replace(
            word_intents=np.zeros_like(messages.word_intents),
            intent_tiers=messages.intent_tiers[:1],
        ),
        ranker=None,
    )
    return TableScorer(blank, tokeniser)
