"""Compile the likelihood ratio and the SVMs into one score table. See docs/method.md.

Scores here are in units of the SVM's margin, until the last step makes them log-odds.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hbbp._features.corpus import Corpus
from hbbp._features.features import Features, features_of
from hbbp._features.stop_words import stop_words
from hbbp._features.tokeniser import NEGATED
from hbbp._scoring.table import Table, rounded
from hbbp._training.default.hyperparameters import Hyperparameters, Range
from hbbp._training.default.likelihood import LikelihoodRatio, count, likelihood_ratio
from hbbp._training.default.neighbours import topic_weights
from hbbp._training.default.svm import add_svms
from hbbp._utils.csr import CSR, Row
from hbbp._utils.progress import Progress, part


def fit_table(corpus: Corpus, hyper: Hyperparameters, seed: int, progress: Progress) -> Table:
    """A table whose OOS score includes the default threshold."""
    stops = stop_words(corpus)  # these are known words, even those that no example has
    corpus = corpus._replace(vocabulary=list(dict.fromkeys(corpus.vocabulary + stops)))
    features = features_of(
        corpus.vocabulary,
        corpus.tokens,
        words_only=False,
        stop_words=[*stops, *(NEGATED + word for word in stops)],
    )
    counts, counted = count(corpus, features, hyper)
    frequencies = counts.column_sums(features.width)
    weights, family_weights = _feature_weights(corpus, features, counts, frequencies, hyper)
    progress(0.1)

    share = for_size(corpus, hyper.likelihood_weight)
    ratio = likelihood_ratio(
        features, counts, counted, share * weights, share * family_weights, hyper, seed
    )
    constants = ratio.constants.astype(np.float32)
    table = Table(
        corpus.vocabulary,
        features.keys,
        weights,
        unknown_weights=family_weights,
        coefficients=CSR.from_columns(ratio.coefficients, features.width),
        constants=constants,
        slopes=np.zeros_like(constants),
        intercepts=np.zeros_like(constants),
        padding=hyper.padding,
        is_uninformative=_uninformative(corpus, features, counts),
        vagueness_penalties=np.zeros(2, np.float32),
    )
    progress(0.15)
    rest = part(progress, 0.15, 0.98)
    coefficients, intercepts = add_svms(
        corpus, features, frequencies, table, ratio.coefficients, hyper, seed, rest
    )
    return _with_oos_score(corpus, table, ratio, coefficients, intercepts, hyper)


def _feature_weights(
    corpus: Corpus,
    features: Features,
    counts: CSR,
    frequencies: NDArray[np.float64],
    hyper: Hyperparameters,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Of each feature, and of each family's unknown ones."""
    family_weights = np.array([1, hyper.pair_weight, hyper.subword_weight], np.float32)
    weights = family_weights[features.families()]
    weights[features.is_stop] *= for_size(corpus, hyper.stop_word_factor)
    factors = _burstiness(corpus, counts, features.width, hyper)
    factors **= for_size(corpus, hyper.burstiness_power)
    factors[features.is_stem] *= for_size(corpus, hyper.stem_factor)
    scale = 1 / np.average(factors, weights=weights * frequencies)  # so the totals stay the same
    return rounded(weights * factors * scale), rounded(family_weights * scale)


def _burstiness(
    corpus: Corpus, counts: CSR, width: int, hyper: Hyperparameters
) -> NDArray[np.float64]:
    """Each feature's mean count in the classes that have it. Keywords recur; asides do not."""
    shrinking = np.minimum(hyper.burstiness_examples / corpus.class_sizes.clip(1), 1)
    repeats = (counts.data - 1) * shrinking[counts.row_of_each_cell()]
    users = np.bincount(counts.indices, minlength=width).clip(1)
    means: NDArray[np.float64] = 1 + np.bincount(counts.indices, repeats, width) / users
    return means


def _with_oos_score(
    corpus: Corpus,
    table: Table,
    ratio: LikelihoodRatio,
    coefficients: list[Row],
    intercepts: NDArray[np.float32],
    hyper: Hyperparameters,
) -> Table:
    """The final table: its last column made the OOS score, and all of it scaled to log-odds."""
    constants = table.constants.copy()
    intercepts[:-1] += hyper.small_intent_bonus / np.sqrt(corpus.class_sizes[:-1])
    topics = topic_weights(corpus, hyper)
    intercepts -= topics * for_size(corpus, hyper.topic_level)
    slopes = np.full_like(constants, for_size(corpus, hyper.likelihood_weight) * ratio.slope)

    # So far the last column is the OOS class. Blend it with the new intent that has no examples.
    oos_rows = int(corpus.class_sizes[-1])
    share = hyper.oos_share * oos_rows / (oos_rows + hyper.oos_half_rows)
    oos = ratio.shared.copy()
    oos[coefficients[-1][0]] += share * coefficients[-1][1]
    kept = np.flatnonzero(np.abs(oos) > 1e-3).astype(np.int32)
    coefficients[-1] = (kept, oos[kept])
    constants[-1] *= share
    slopes[-1] *= share
    lenience = hyper.one_shot_lenience / float(corpus.class_sizes[:-1].mean())
    # Many negatives push every score down, which says nothing about how common OOS queries are.
    lenience += hyper.oos_excess_lenience * math.log1p(oos_rows / corpus.class_starts[-2])
    threshold = for_size(corpus, hyper.threshold) - lenience
    intercepts[-1] = share * (intercepts[-1] - hyper.oos_level) + threshold

    # An intent of very short texts would otherwise accept any short text, even gibberish.
    empty_scores = intercepts + constants / math.sqrt(hyper.padding)
    excess = empty_scores[:-1] - empty_scores[-1] + hyper.min_shortfall
    constants[:-1] -= math.sqrt(hyper.padding) * np.maximum(excess, 0)

    ranges = hyper.vague_threshold, hyper.vague_unknown_threshold
    vague = np.array([for_size(corpus, ends) for ends in ranges], np.float32)
    gain = for_size(corpus, hyper.log_odds_per_margin)
    gain /= 1 + hyper.topic_spread * float(topics[:-1].mean())
    cells = CSR.from_columns(coefficients, len(table.feature_weights), gain)
    return table._replace(
        coefficients=cells,
        constants=gain * constants,
        slopes=gain * slopes,
        intercepts=gain * intercepts,
        vagueness_penalties=gain * np.maximum(vague - threshold, 0),
    )


def for_size(corpus: Corpus, ends: Range) -> float:
    return float(np.interp(math.log(corpus.class_starts[-2]), np.log([10, 10_000]), ends))


def _uninformative(corpus: Corpus, features: Features, counts: CSR) -> NDArray[np.bool_]:
    """The words that point to no intent: stop words, and any that most intents use."""
    words = len(corpus.vocabulary)
    used = counts.indices[: counts.indptr[-2]]
    users = np.bincount(used[used < words], minlength=words)
    is_widespread: NDArray[np.bool_] = users > max(len(corpus.intents) / 2, 2)
    return is_widespread | features.is_stop[:words]
