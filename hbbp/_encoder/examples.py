"""What the encoder reads of the examples, and the examples that it must leave to the table."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder.reading import Written, spelt
from hbbp._encoder.scorer import EncoderScorer
from hbbp._features.corpus import Corpus
from hbbp._features.tokeniser import Tokeniser
from hbbp._model.state import Examples
from hbbp._training.default.examples import in_pieces
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._utils.validation import Label, batches

_MARGIN = 0.5  # of a label's score over any other, against another processor's rounding


def look_up_overruled(scorer: EncoderScorer, examples: Examples, intents: list[Label]) -> None:
    """Add to a new table's list of examples those whose label the encoder could take from them."""
    table, columns = scorer.table, {intent: column for column, intent in enumerate(intents)}
    listed: dict[bytes, int] = {}
    rows = list(dict.fromkeys(zip(*examples, strict=True)))
    labels = (columns.get(label, len(intents)) for _, label in rows)
    for texts in batches([text for text, _ in rows]):
        truth = np.fromiter(labels, np.intp, len(texts))
        best, scopes, _ = table.best_of_batch(texts)
        is_right = np.where(scopes > 0, best, len(intents)) == truth
        scores, own = scorer.scores(texts), (np.arange(len(texts)), truth)
        scores[own] -= _MARGIN
        is_close, normalised = scores.argmax(axis=1) != truth, table.normalise(texts)
        for row in np.flatnonzero(is_right).tolist():
            if normalised[row] and (is_close[row] or table.trace(texts[row], []).is_example):
                listed[normalised[row]] = int(truth[row])
    table.set_examples(list(listed), np.array([*listed.values()], np.int32))


def are_distinct(corpus: Corpus) -> NDArray[np.bool_]:
    """False for each repeat. The table counts a name twice, which would look like cohesion."""
    rows = zip(corpus.class_of_each_text().tolist(), corpus.texts(), strict=True)
    places = {row: place for place, row in enumerate(rows)}
    return np.isin(np.arange(corpus.class_starts[-1]), [*places.values()])


class Sentences:
    """From normalised texts back to how the examples, or else the log, wrote them."""

    def __init__(
        self, examples: list[str], log: list[str], tokeniser: Tokeniser, hyper: Hyperparameters
    ) -> None:
        self._tokeniser = tokeniser
        self._sources = _sources(log, tokeniser, hyper) | _sources(examples, tokeniser, hyper)

    def __call__(self, normalised: list[bytes]) -> list[str]:
        return list(map(self._sentence, normalised))

    def __contains__(self, normalised: bytes) -> bool:
        return normalised in self._sources

    def _sentence(self, normalised: bytes) -> str:
        """The least spelling, so the result does not depend on row order. A name has none."""
        sources = self._sources.get(normalised, [])
        found = (Written(self._tokeniser, text).excerpt(start, end) for text, start, end in sources)
        return min(found, default="") or spelt(normalised.split())


def _sources(
    texts: list[str], tokeniser: Tokeniser, hyper: Hyperparameters
) -> dict[bytes, list[tuple[str, int, int]]]:
    """For each normalised text or piece of one, the texts that have it and between which words."""
    distinct, sources = list(set(texts)), defaultdict(list)
    for text, whole in zip(distinct, tokeniser.normalise(distinct), strict=True):
        for piece, start, end in _parts(whole, hyper):
            sources[piece].append((text, start, end))
    return sources


def _parts(whole: bytes, hyper: Hyperparameters) -> Iterator[tuple[bytes, int, int]]:
    """The whole, and the pieces that a document would be cut in, each with its words' places."""
    words = whole.count(b" ") + 1
    yield whole, 0, words
    if words > hyper.piece_words:
        groups, _ = in_pieces({0: [whole], 1: []}, hyper._replace(document_words=0))
        for piece in groups[0]:
            start = whole.count(b" ", 0, (b" %s " % whole).index(b" %s " % piece))
            yield piece, start, start + piece.count(b" ") + 1
