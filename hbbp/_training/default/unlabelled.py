"""Self-training on a log, which may choose among the intents but never decides the scope.

A log holds OOS traffic and intents that the bot lacks, and any model that trains on its own guesses
learns to accept them. So the guesses train a second table, the ranker, which only puts the intents
in order. The scope score stays that of the table that saw no log.
"""

import zlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._scoring.scorer import TableScorer
from hbbp._scoring.table import Table
from hbbp._training.default.examples import Groups
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._utils.progress import Progress, part

Rows = NDArray[np.intp]

Opinion = Callable[[Rows, Rows], Callable[[Rows], NDArray[np.float32]]]
"""Another learner. It is given some log rows with their intents, and returns a function that gives
any rows' logits."""

_MAX_SCORES = 1 << 20  # of a block


class Guesses(NamedTuple):
    """The log rows that are learnt from, by intent."""

    rows: Rows
    intents: Rows

    def added(self, groups: Groups, texts: list[bytes]) -> Groups:
        """A copy of the groups, with each guessed text in that of its intent."""
        grown, labels = {label: own.copy() for label, own in groups.items()}, list(groups)
        for row, intent in zip(*self, strict=True):
            grown[labels[intent]].append(texts[row])
        return grown


def new_texts(log: Iterable[bytes], groups: Groups) -> list[bytes]:
    """The distinct normalised texts that are no examples, in an order that is like a random one."""
    texts = set(log).difference([b""], *groups.values())
    return sorted(texts, key=lambda text: (zlib.crc32(text), text))


def self_train(
    groups: Groups,
    texts: list[bytes],
    first: TableScorer,
    fit: Callable[[Groups, Progress], TableScorer],
    opinion: Opinion | None,
    hyper: Hyperparameters,
    progress: Progress,
) -> Guesses:
    """Each half of the log is labelled in turn by a model that learnt from the other half.

    A model that labelled its own training rows would only confirm its mistakes.
    """
    everything, nothing = np.arange(len(texts)), np.zeros(0, np.intp)
    intents, confidences = np.zeros(len(texts), np.intp), np.zeros(len(texts))
    # The table's guess about a text that it rejects outright is noise. An encoder's is not.
    is_usable = first.kernel.best_of_batch(texts)[1] > (-1e3 if opinion else hyper.log_min_lead)
    step = 1 + _MAX_SCORES // len(groups)

    def label(rows: Rows, table: TableScorer, learnt: Guesses) -> None:
        logits_of = opinion and opinion(*learnt)
        for block in np.split(rows, range(step, len(rows), step)):
            scores = table.kernel.scores([texts[row] for row in block])[:, :-1]
            if logits_of:
                scores = hyper.log_table_weight * scores + logits_of(block)
            odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -50))
            intents[block], confidences[block] = scores.argmax(axis=1), 1 / odds.sum(axis=1)

    def confident(rows: Rows, cutoff: float) -> Guesses:
        rows = rows[is_usable[rows] & (confidences[rows] > cutoff)]
        rows = rows[np.argsort(intents[rows], kind="stable")]
        ranks = np.arange(len(rows)) - np.searchsorted(intents[rows], intents[rows])
        rows = rows[ranks < hyper.log_rows_per_intent]
        return Guesses(rows, intents[rows])

    rounds = hyper.log_rounds[bool(opinion)]
    label(everything, first, Guesses(nothing, nothing))
    for done in range(rounds):
        guesses = confident(everything[done % 2 :: 2], hyper.log_confidence)
        grown = guesses.added(groups, texts)
        table = fit(grown, part(progress, done / rounds, (done + 1) / rounds))
        label(everything[1 - done % 2 :: 2], table, guesses)
    return confident(everything, hyper.log_final_confidence[bool(opinion)])


def with_ranker(table: Table, ranker: Table, hyper: Hyperparameters, *, is_taught: bool) -> Table:
    """A ranker that an encoder's guesses trained knows more, and so has more say."""
    assert table.messages is not None
    costs = table.messages.costs._replace(
        ranker_odds=hyper.log_min_doubt[is_taught], ranker_share=hyper.log_share[is_taught]
    )
    return table._replace(messages=table.messages._replace(costs=costs), ranker=ranker)
