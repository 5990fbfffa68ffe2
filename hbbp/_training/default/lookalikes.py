"""Keep real words from being taken for typos: "cancer" is one slip from "cancel"."""

from hbbp._features.everyday import everyday_words
from hbbp._features.tokeniser import Tokeniser
from hbbp._scoring.table import EXACT, UNSEEN, Table
from hbbp._training.default.reader import reader_of


def with_lookalikes(table: Table, tokeniser: Tokeniser) -> Table:
    """Lists the everyday words that would be corrected, so that they stay as they are."""
    text = b",".join(everyday_words()).decode()
    # Straight from the kernel: making thousands of `Token`s would be much of a small fit's time.
    tokens, *_ = reader_of(table, tokeniser).kernel.trace(tokeniser.mark(text), [])
    words = tokeniser.words(text)
    changes = {words[place]: word for place, word, _, cost in tokens if cost}
    # A form of the same word, such as "card" of "cards", is better read as the known one.
    others = [old for old, new in changes.items() if not old.startswith(new[: len(old)])]
    return table.with_words(others, UNSEEN | EXACT) if others else table
