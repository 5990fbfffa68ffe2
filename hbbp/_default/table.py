"""Compile the generative evidence and its correction into one table. See docs/method.md.

Scores here are in units of the correction's margin, until the last step makes them log-odds. The
constants were chosen together on validation rows, and serve all data.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hbbp._corpus import Corpus, Features, features_of
from hbbp._default.common_words import common_words
from hbbp._default.correction import correct
from hbbp._default.evidence import Evidence, count, weigh
from hbbp._default.kinship import topic_weights
from hbbp._progress import Progress, part
from hbbp._sparse import Row, Sparse
from hbbp._table import Table, rounded

_FAMILY_SIZES = np.array([1, 0.875, 0.28125], np.float32)  # a word, a pair, a subword
_UNKNOWN_SIZE = 1.5  # times its family's, for a feature that no example has
_PADDING = 12.0  # keeps a word or two from counting like a whole sentence
_EVIDENCE_WEIGHT = 0.14
_SMALL_INTENT_BONUS = 0.2  # over √n_j: a new query is further from few examples than from many
_MOST_OOS_SHARE = 0.6  # of the rival, which is otherwise the intent not seen yet
_OOS_ROWS_FOR_HALF = 10
_OOS_LEVEL = -1.25  # about what the OOS class scores on a text that is unlike its own
_LEAST_SHORTFALL = 0.1  # of the threshold, for a text with nothing in its favour
_ONE_SHOT_LENIENCE = 0.2  # off the threshold, over the mean examples of an intent
_TOPIC_SPREAD = 0.35  # how much wider scores get for each unit of weight on the topic

# These are interpolated in the logarithm of the number of examples.
_EXAMPLES = (10, 10_000)
_COMMON_SIZES = (0.3, 0.75)  # times its family's, for a feature of common words
_TOPIC_LEVELS = (0.65, 1.08)  # about what the best topic scores on a text at the threshold
_THRESHOLDS = (-0.7, 0.07)
_VAGUE_THRESHOLDS = ((0.6, 1.0), (-0.3, -0.1))  # for fillers alone, and with unknown words
_LOG_ODDS_PER_MARGIN = (4.6, 3.1)


def compile_table(corpus: Corpus, seed: int, progress: Progress) -> Table:
    """A table whose rival stands at the default threshold."""
    common = common_words(corpus)  # these are known words, even those that no example has
    corpus = corpus._replace(vocabulary=list(dict.fromkeys(corpus.vocabulary + common)))
    features = features_of(corpus.vocabulary, corpus.tokens, words_only=False, common=common)
    counts, counted = count(corpus, features)
    sizes = _FAMILY_SIZES[features.families()]
    sizes[features.is_common] *= _for_size(corpus, _COMMON_SIZES)
    sizes = rounded(sizes)
    progress(0.1)

    evidence = weigh(
        features, counts, counted, sizes * _EVIDENCE_WEIGHT, _FAMILY_SIZES * _EVIDENCE_WEIGHT, seed
    )
    constants = evidence.constants.astype(np.float32)
    table = Table(
        corpus.vocabulary,
        features.keys,
        sizes,
        unknown_sizes=_FAMILY_SIZES * np.float32(_UNKNOWN_SIZE),
        weights=Sparse.from_rows(evidence.weights).transposed(features.width),
        constants=constants,
        slopes=np.zeros_like(constants),
        intercepts=np.zeros_like(constants),
        padding=_PADDING,
        is_filler=_fillers(corpus, features, counts),
        vagueness_penalties=np.zeros(2, np.float32),
    )
    progress(0.15)
    holders, rest = counts.column_sums(features.width), part(progress, 0.15, 0.98)
    weights, intercepts = correct(corpus, features, holders, table, seed, rest)
    return _with_rival(corpus, table, evidence, weights, intercepts)


def _with_rival(
    corpus: Corpus,
    table: Table,
    evidence: Evidence,
    weights: list[Row],
    intercepts: NDArray[np.float32],
) -> Table:
    """The corrected classes, set against their rival and scaled to log-odds."""
    constants = table.constants.copy()
    intercepts[:-1] += _SMALL_INTENT_BONUS / np.sqrt(corpus.class_sizes[:-1])
    topics = topic_weights(corpus)
    intercepts -= topics * _for_size(corpus, _TOPIC_LEVELS)
    slopes = np.full_like(constants, _EVIDENCE_WEIGHT * evidence.slope)

    # So far the last column is the OOS class. Blend it with the intent not seen yet.
    oos_rows = int(corpus.class_sizes[-1])
    share = _MOST_OOS_SHARE * oos_rows / (oos_rows + _OOS_ROWS_FOR_HALF)
    rival = evidence.shared.copy()
    rival[weights[-1][0]] += share * weights[-1][1]
    rival_features = np.flatnonzero(np.abs(rival) > 1e-3).astype(np.int32)
    weights[-1] = (rival_features, rival[rival_features])
    constants[-1] *= share
    slopes[-1] *= share
    lenience = _ONE_SHOT_LENIENCE / float(corpus.class_sizes[:-1].mean())
    threshold = _for_size(corpus, _THRESHOLDS) - lenience
    intercepts[-1] = share * (intercepts[-1] - _OOS_LEVEL) + threshold

    # An intent of very short texts would otherwise accept any short text, even gibberish.
    for_nothing = intercepts + constants / math.sqrt(_PADDING)
    excess = for_nothing[:-1] - for_nothing[-1] + _LEAST_SHORTFALL
    constants[:-1] -= math.sqrt(_PADDING) * np.maximum(excess, 0)

    vague = np.array([_for_size(corpus, ends) for ends in _VAGUE_THRESHOLDS], np.float32)
    gain = _for_size(corpus, _LOG_ODDS_PER_MARGIN) / (1 + _TOPIC_SPREAD * float(topics[:-1].mean()))
    cells = Sparse.from_rows(weights).transposed(len(table.sizes))
    return table._replace(
        weights=cells._replace(values=rounded(gain * cells.values)),
        constants=gain * constants,
        slopes=gain * slopes,
        intercepts=gain * intercepts,
        vagueness_penalties=gain * np.maximum(vague - threshold, 0),
    )


def _for_size(corpus: Corpus, ends: tuple[float, float]) -> float:
    return float(np.interp(math.log(corpus.class_starts[-1]), np.log(_EXAMPLES), ends))


def _fillers(corpus: Corpus, features: Features, counts: Sparse) -> NDArray[np.bool_]:
    """The words that point to no intent: the common ones, and any that most intents use."""
    words = len(corpus.vocabulary)
    used = counts.columns[: counts.starts[-2]]
    users = np.bincount(used[used < words], minlength=words)
    is_filler: NDArray[np.bool_] = users > max(len(corpus.intents) / 2, 2)
    return is_filler | features.is_common[:words]
