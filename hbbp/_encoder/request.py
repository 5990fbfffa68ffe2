"""What the encoder is asked about a query, and how much of the query the table knows."""

from typing import NamedTuple

from hbbp._encoder.reading import Written, spelt
from hbbp._features.tokeniser import NEGATED
from hbbp._scoring.scorer import TableScorer, Token

_MAX_UNKNOWN_SHARE = 2 / 3  # of a text that the table may reject alone


class Request(NamedTuple):
    readings: list[str]  # the answer comes from the one that scores highest
    unknown_share: float = 0  # of the informative words, those that the table has not learnt
    is_refusal: bool = False  # which to an encoder looks like the request that it refuses
    is_within_talk: bool = False  # the table found its answer in a part of the text


def find_request(
    table: TableScorer, text: str, best: int, lead: float, rejection_gate: float
) -> Request | None:
    """Given the table's own answer. `None` if that should stand."""
    trace, is_accepted = table.trace(text, [best]), lead > 0
    tokens = trace.tokens
    corrections = {token.place: token.word for token in tokens if token.cost}
    # To an encoder, uninformative words look like any short question.
    is_vague = not corrections and table.are_uninformative(tokens)
    if trace.is_example or is_vague or table.are_bare_numbers(tokens):
        return None
    if table.tokeniser.rules == 1:  # a format 1 model, whose head learnt from bare words
        return Request([spelt(token.word for token in tokens)])

    span = tokens[slice(*trace.spans[0])] if is_accepted else table.trimmed(tokens)
    unknown_share = _unknown_share(table, span)
    if lead < -rejection_gate and unknown_share <= _MAX_UNKNOWN_SHARE:
        return None

    written = Written(table.tokeniser, text)
    unused = dict.fromkeys(set(range(len(written.words))) - {t.place for t in tokens}, b"")
    readings = [written.excerpt(edits=unused)]
    # What the table took for a typo may be a word that only the encoder knows.
    if is_accepted and corrections:
        readings.append(written.excerpt(edits=unused | corrections))
    is_refusal = any(token.word.startswith(NEGATED) for token in tokens)
    return Request(readings, unknown_share, is_refusal, is_accepted and len(span) < len(tokens))


def _unknown_share(table: TableScorer, tokens: list[Token]) -> float:
    informative = [token for token in tokens if token.cost or not table.are_uninformative([token])]
    unknown = sum(bool(token.cost) or not table.is_known(token) for token in informative)
    return unknown / max(len(informative), 1)
