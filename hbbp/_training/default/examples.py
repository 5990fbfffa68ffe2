"""Which texts the table learns from, and the examples that it has to look up."""

from collections import Counter
from itertools import pairwise
from statistics import median_high

import numpy as np

from hbbp._scoring.scorer import TableScorer
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._training.default.reader import reader_of
from hbbp._utils.validation import Label

SCORED_AT_ONCE = 4096  # Ctrl-C waits for the kernel
_MAX_CHECKED_INTENTS = 1000

Groups = dict[Label, list[bytes]]
"""The normalised texts of each intent and, last, of OOS."""


def by_majority(groups: Groups) -> tuple[Groups, Groups]:
    """Each distinct text under its commonest labels, and then only those that have one such."""
    counts = {label: Counter(texts) for label, texts in groups.items()}
    labels = Counter(text for own in counts.values() for text in own)
    shared: dict[bytes, list[int]] = {text: [] for text, count in labels.items() if count > 1}
    for own in counts.values():
        for text in own.keys() & shared.keys():
            shared[text].append(own[text])
    leading = {text: sorted(own)[-2:] for text, own in shared.items()}
    learnt, certain = {}, {}
    for label, own in counts.items():
        contested = own.keys() & leading.keys()
        lost = {text for text in contested if own[text] < leading[text][1]}
        not_won = {text for text in contested if own[text] <= leading[text][0]}
        learnt[label] = [text for text in own if text not in lost] or list(
            own
        )  # an intent needs one
        certain[label] = [text for text in own if text not in not_won]
    return learnt, certain


def in_pieces(groups: Groups, hyper: Hyperparameters) -> tuple[Groups, float]:
    """Documents cut to the length of a query, and the share of intents that have documents.

    A model of whole documents expects all their words, and so rejects any short query.
    """
    cut, documents = dict(groups), 0
    for label, texts in groups.items():
        # The higher median, so that a label's name cannot hide a lone document. Bytes are quicker
        # to count than words, which take at least two.
        may_be_long = texts and median_high(map(len, texts)) > 2 * hyper.document_words
        if may_be_long and median_high(map(_word_count, texts)) > hyper.document_words:
            cut[label] = list({piece for text in texts for piece in _pieces(text, hyper)})
            documents += label != next(reversed(groups))
    return cut, documents / (len(groups) - 1)


def _word_count(text: bytes) -> float:
    """In a script without spaces each letter is a word, and a few of them count as one here."""
    return text.count(b" ") + 1 if text.isascii() else min(text.count(b" ") + 1, len(text) / 12)


def _pieces(text: bytes, hyper: Hyperparameters) -> list[bytes]:
    words, count = text.split(), max(round(_word_count(text) / hyper.piece_words), 1)
    edges = [len(words) * piece // count for piece in range(count + 1)]
    return [b" ".join(words[start:end]) for start, end in pairwise(edges)]


def look_up_misses(scorer: TableScorer, certain: Groups) -> None:
    """Make a new table give each of these texts its label, by listing those that it gets wrong.

    Finding those takes texts × intents, so a table of very many intents lists them all.
    """
    texts = [text for own in certain.values() for text in own]
    truth = np.repeat(np.arange(len(certain)), list(map(len, certain.values())))
    if len(certain) - 1 > _MAX_CHECKED_INTENTS:
        scorer.set_examples(texts, truth, reader_of(scorer.table, scorer.tokeniser))
        return
    starts = range(0, len(texts) + 1, SCORED_AT_ONCE)
    blocks = (scorer.kernel.best_of_batch(texts[i : i + SCORED_AT_ONCE]) for i in starts)
    best, scopes, _ = map(np.concatenate, zip(*blocks, strict=True))
    wrong = np.flatnonzero(np.where(scopes > 0, best, len(certain) - 1) != truth)
    scorer.set_examples([texts[row] for row in wrong], truth[wrong])
