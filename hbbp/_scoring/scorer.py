"""From texts to a table's scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._features.tokeniser import Tokeniser
from hbbp._scoring.kernel import MAX_LONE_TOP, Kernel
from hbbp._scoring.table import BARE_NUMBER, OUT_OF_TRAINING, UNSEEN, Table

Leaders = tuple[NDArray[np.integer], NDArray[np.float64], NDArray[np.float64]]
"""Each text's best intent, its scope score, and Σ exp(score - best score) over the intents."""

Among = bytes
"""The columns of the intents that are allowed, as rising int32 values."""

Ranking = tuple[list[tuple[int, float]], float, float, float]
"""One text's row of a `Shortlist`, with each column beside its odds."""


class Shortlist(NamedTuple):
    """The best few of the allowed intents, for each text. Odds are against the best of them."""

    columns: NDArray[np.int32]  # texts × top, the best first
    odds: NDArray[np.float64]  # of each of those
    scopes: NDArray[np.float64]
    totals: NDArray[np.float64]  # the odds of all the allowed intents
    excluded: NDArray[np.float64]  # the odds of the best intent that is not allowed, or 0

    def rankings(self) -> list[Ranking]:
        return [
            ([*zip(columns, odds, strict=True)], scope, total, excluded)
            for columns, odds, scope, total, excluded in zip(
                *(field.tolist() for field in self), strict=True
            )
        ]


def shortlist_of(scores: NDArray[np.float32], top: int, among: Among | None) -> Shortlist:
    """From whole rows of scores, what the kernel reports."""
    intents = scores[:, :-1].astype(np.float64)
    allowed = np.arange(intents.shape[1]) if among is None else np.frombuffer(among, np.int32)
    order = np.argsort(-intents[:, allowed], axis=1, kind="stable")[:, :top]
    columns = allowed[order].astype(np.int32)
    highest = np.take_along_axis(intents, columns[:, :1], axis=1)
    odds = np.exp(np.clip(intents - highest, -300, 300))
    return Shortlist(
        columns,
        np.take_along_axis(odds, columns, axis=1),
        highest[:, 0] - scores[:, -1],
        odds[:, allowed].sum(axis=1),
        np.delete(odds, allowed, axis=1).max(axis=1, initial=0),
    )


class Token(NamedTuple):
    """A word as the table read it."""

    place: int  # among the tokeniser's words; an identifier that says nothing has no token
    word: bytes  # after any correction
    number: int  # in the vocabulary, or -1
    cost: float  # of the correction


class Trace(NamedTuple):
    """How one text was read, and scored for some intents."""

    tokens: list[Token]
    spans: list[tuple[int, int]]  # of each intent: the tokens that its score comes from
    evidence: list[NDArray[np.float64]]  # of each intent: what each token adds to its lead
    key: int  # of the whole text
    is_example: bool  # whether its label was looked up, because the scores would get it wrong


class TableScorer:
    """Scores texts against a table.

    Attributes:
        best: One text's `Leaders`. It is the kernel's own method, which saves a call.
        best_among: The same among some intents, and then `Shortlist.excluded`.
    """

    def __init__(self, table: Table, tokeniser: Tokeniser) -> None:
        self.table, self.tokeniser, self._mark = table, tokeniser, tokeniser.mark
        words = table.vocabulary
        self.out_of_training = words.index(OUT_OF_TRAINING) if OUT_OF_TRAINING in words else -1
        self.kernel = Kernel(table, tokeniser.rewriter, self.out_of_training)
        self.kernel.mark = tokeniser.mark
        self.best, self.best_among = self.kernel.best, self.kernel.best_among

    def __reduce__(self) -> tuple[type[TableScorer], tuple[Table, Tokeniser]]:
        return TableScorer, (self.table.in_key_order(), self.tokeniser)

    def without_ranker(self) -> TableScorer:
        if self.table.ranker is None:
            return self
        return TableScorer(self.table._replace(ranker=None), self.tokeniser)

    def set_examples(
        self, texts: list[bytes], columns: NDArray[np.integer], reader: TableScorer | None = None
    ) -> None:
        """Have these normalised texts' columns looked up. The table must not be in use yet.

        A `reader` reads texts as this scorer does, but faster.
        """
        assert self.table.messages is not None
        keys = np.array([(reader or self).kernel.trace(text, [])[3] for text in texts], np.uint64)
        order = np.argsort(keys)
        keys, labels = keys[order], columns[order].astype(np.int32)
        messages = self.table.messages._replace(example_keys=keys, example_columns=labels)
        self.table = self.table._replace(messages=messages)
        self.kernel.set_examples(keys, labels)

    def normalise(self, texts: list[str]) -> list[bytes]:
        """Each text's words, joined: equal exactly when this table cannot tell the texts apart."""
        return self.tokeniser.normalise(texts)

    def best_of_batch(self, texts: list[str], with_totals: bool = True) -> Leaders:
        return self.kernel.best_of_batch([*map(self._mark, texts)], with_totals)

    def scores(self, texts: list[str]) -> NDArray[np.float32]:
        """Shape (texts, intents + 1)."""
        return self.kernel.scores([*map(self._mark, texts)])

    def ranking(self, text: str, top: int, among: Among | None) -> Ranking:
        if top > MAX_LONE_TOP:
            return self.shortlist([text], top, among).rankings()[0]
        return self.kernel.shortlist(text, top, among)

    def shortlist(self, texts: list[str], top: int, among: Among | None) -> Shortlist:
        return Shortlist(*self.kernel.shortlist_of_batch([*map(self._mark, texts)], top, among))

    def trace(self, text: str, columns: list[int]) -> Trace:
        tokens, *rest = self.kernel.trace(self._mark(text), columns)
        return Trace(list(map(Token._make, tokens)), *rest)  # type: ignore[arg-type]

    def is_known(self, token: Token) -> bool:
        """Whether it is a stop word, an example's or one that a teacher taught."""
        if token.number in (-1, self.out_of_training):
            return False
        messages = self.table.messages
        return messages is None or not messages.word_flags[token.number] & UNSEEN

    def are_bare_numbers(self, tokens: list[Token]) -> bool:
        """Whether every word is a number or an identifier that no example has alone."""
        messages = self.table.messages
        return messages is not None and all(
            token.number >= 0 and messages.word_flags[token.number] & BARE_NUMBER
            for token in tokens
        )

    def trimmed(self, tokens: list[Token]) -> list[Token]:
        """Without the courtesies that stand before the first content word or after the last."""
        if (messages := self.table.messages) is None:
            return tokens
        kinds = messages.role_costs[:, 3:5].tolist()  # is content, is social
        roles = [kinds[messages.word_roles[t.number] if t.number >= 0 else 0] for t in tokens]
        if not (content := [place for place, role in enumerate(roles) if role[0]]):
            return tokens
        social = [place for place, role in enumerate(roles) if role[1]]
        start = max((place + 1 for place in social if place < content[0]), default=0)
        return tokens[start : min((place for place in social if place > content[-1]), default=None)]

    def are_uninformative(self, tokens: list[Token]) -> bool:
        """Whether every word is known and uninformative."""
        return all(t.number >= 0 and self.table.is_uninformative[t.number] for t in tokens)
