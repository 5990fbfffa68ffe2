"""Which classes come nearest to taking each training text from its own."""

import numpy as np
from numpy.typing import NDArray

from hbbp._corpus import Corpus
from hbbp._default.solver import contenders
from hbbp._progress import Progress
from hbbp._sparse import Sparse, starts_of
from hbbp._table import Table, training_scores

_CONTENDERS = 6  # for each text
_NEARNESS = np.reciprocal(np.arange(1, _CONTENDERS + 1, dtype=np.float32))  # by rank


class Contest:
    """The few other classes that score highest on each text, of those that are above a floor."""

    def __init__(self, corpus: Corpus, table: Table, floor: float, progress: Progress) -> None:
        self.owners, blocks, done = corpus.class_of_each_text(), [], 0
        for scores in training_scores(table, corpus.tokens, corpus.text_starts()):
            owners = self.owners[done : done + len(scores)]
            blocks.append(contenders(scores, owners, _CONTENDERS, floor))
            done += len(scores)
            progress(done / len(self.owners))
        columns = np.concatenate(blocks)
        is_filled = columns >= 0
        nearness = np.broadcast_to(_NEARNESS, columns.shape)[is_filled]
        by_text = Sparse(starts_of(is_filled.sum(axis=1)), columns[is_filled], nearness)
        # A row for each class: of the texts it contends for, and of those who contend for its own
        self.texts = by_text.transposed(len(corpus.class_sizes))
        self._contenders = by_text._replace(starts=by_text.starts[corpus.class_starts])

    def confusion(self, number: int) -> NDArray[np.number]:
        """How near each class comes to taking this one's texts, plus this one to taking theirs."""
        (others, theirs), (texts, own) = self._contenders.row(number), self.texts.row(number)
        classes = np.append(others, self.owners[texts])
        return np.bincount(classes, np.append(theirs, own), self.texts.height)

    def total_confusions(self) -> NDArray[np.float64]:
        """The sum of each class's `confusion`."""
        classes = self.texts.height
        as_owner = np.bincount(self.owners[self.texts.columns], self.texts.values, classes)
        return self._contenders.column_sums(classes) + as_owner
