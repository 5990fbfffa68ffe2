"""Keep real words from being taken for typos: "cancer" is one slip from "cancel"."""

from hbbp._features.everyday import everyday_words
from hbbp._features.tokeniser import Tokeniser
from hbbp._scoring.table import TAUGHT, UNSEEN, Table
from hbbp._training.default.reader import reader_of


def with_lookalikes(table: Table, tokeniser: Tokeniser) -> Table:
    """Lists the everyday words that would be corrected, so that they stay as they are."""
    text = b",".join(everyday_words()).decode()
    words, tokens = tokeniser.words(text), reader_of(table, tokeniser).trace(text, []).tokens
    changes = {words[token.place]: token.word for token in tokens if token.cost}
    # A form of the same word, such as "card" of "cards", is better read as the known one.
    others = [old for old, new in changes.items() if not old.startswith(new[: len(old)])]
    return table.with_words(others, UNSEEN | TAUGHT) if others else table
