"""Fit the head, then learn the blend and the gate by cross-validation."""

from itertools import compress, islice
from typing import cast

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder import hyperparameters
from hbbp._encoder.blend import Linear, sureness
from hbbp._encoder.encoder import Encoder, Vectors
from hbbp._encoder.examples import Sentences, are_distinct, look_up_overruled
from hbbp._encoder.head import contrast, fit_intents, fit_small_talk
from hbbp._encoder.scorer import EncoderScorer, Head, Known, are_requests
from hbbp._encoder.small_talk import SMALL_TALK
from hbbp._encoder.stacking import HeldOut, fit_blend
from hbbp._features.corpus import Corpus
from hbbp._features.tokeniser import Tokeniser
from hbbp._model.state import EncoderSource, Examples, TextScorer
from hbbp._scoring.table import rounded
from hbbp._training.default.examples import Groups
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._training.default.model import Fitted, fit_scorer
from hbbp._training.folds import UNTESTED, assign_folds
from hbbp._utils.progress import Progress, part, silent

_FOLDS = 5
_ENOUGH_HELD_OUT = 2500  # rows, after which no more folds are run
_MAX_HELD_OUT_SCORES = 1 << 22  # of a fold
_ENCODED_AT_ONCE = 512


def open_encoder(source: EncoderSource, earlier: TextScorer | None) -> tuple[Encoder, Known]:
    """The encoder, and the vectors from it that an earlier model has."""
    if not isinstance(earlier, EncoderScorer) or source != earlier.encoder.source:
        return Encoder(source), {}
    if not callable(source):  # already in memory, and an update must not change its revision
        return earlier.encoder, earlier.known
    encoder = Encoder(source)  # a callable may have been trained further
    return encoder, {} if earlier.encoder.identity.difference(encoder.identity) else earlier.known


def train(
    fitted: Fitted,
    examples: Examples,
    sentences: Sentences,
    remembered: Remembering,
    always: bool,
    table_hyper: Hyperparameters,
    seed: int,
    progress: Progress,
) -> EncoderScorer:
    corpus, table, encoder = fitted.corpus, fitted.model.table_scorer, remembered.encoder
    hyper, probes = hyperparameters.DEFAULTS, encoder.identity.probes
    of_each_text = remembered(sentences(corpus.texts()), part(progress, 0, 0.8))
    vectors, sizes = _grouped(corpus, of_each_text, are_distinct(corpus))
    logits, closeness = fit_intents(vectors, sizes, probes, hyper, part(progress, 0.8, 0.9))
    in_scope = vectors[: sizes[:-1].sum()]
    requests = in_scope[are_requests(table).repeat(sizes[:-1])]
    small_talk = fit_small_talk(requests, remembered(SMALL_TALK), probes, hyper)
    folds = _cross_validate(
        corpus,
        sentences,
        of_each_text,
        probes,
        table.tokeniser,
        table_hyper,
        seed,
        part(progress, 0.9, 1),
    )
    distinctness = contrast(in_scope, sizes[:-1], probes, hyper)
    head = Head(
        logits, closeness, small_talk, fit_blend(folds, len(vectors), probes, distinctness, hyper)
    )
    if guessed := [text for own in fitted.guessed.values() for text in own]:
        more = remembered(sentences(guessed))
        counts = np.array([*map(len, fitted.guessed.values()), 0])
        head = head._replace(reranking=_reranking(vectors, sizes, more, counts, probes, logits))
    trial = EncoderScorer(table, cast(Encoder, remembered), head, always, {})
    look_up_overruled(trial, examples, corpus.intents)
    return EncoderScorer(table, encoder, head, always, remembered.used)


def _grouped(
    corpus: Corpus, vectors: Vectors, is_kept: NDArray[np.bool_]
) -> tuple[Vectors, NDArray[np.int64]]:
    """Some of the corpus's vectors, and how many of them each class has."""
    classes = corpus.class_of_each_text()[is_kept]
    return vectors[is_kept], np.bincount(classes, minlength=len(corpus.class_sizes))


def _reranking(
    vectors: Vectors,
    sizes: NDArray[np.int64],
    guessed: Vectors,
    counts: NDArray[np.int64],
    probes: Vectors,
    first: Linear,
) -> Linear:
    """What learning from a log's texts too adds to each intent's logit."""
    classes = np.arange(len(sizes))
    order = np.argsort(np.append(classes.repeat(sizes), classes.repeat(counts)), kind="stable")
    both, hyper = np.concatenate([vectors, guessed])[order], hyperparameters.DEFAULTS
    (weights, intercepts), _ = fit_intents(both, sizes + counts, probes, hyper, silent)
    intents = len(sizes) - 1
    changes = rounded(weights[:intents] - first.weights[:intents])
    return Linear(changes, intercepts[:intents] - first.intercepts[:intents])


class Remembering:
    """An encoder that is asked only for the vectors that neither this fit nor the last has."""

    def __init__(self, encoder: Encoder, known: Known) -> None:
        self.identity, self.encoder, self._known = encoder.identity, encoder, known
        self.used: Known = {}

    def __call__(self, texts: list[str], progress: Progress = silent) -> Vectors:
        self.used.update((text, self._known[text]) for text in texts if text in self._known)
        new = sorted({t for t in texts if t not in self.used}, key=lambda text: (len(text), text))
        for start in range(0, len(new), _ENCODED_AT_ONCE):
            batch = new[start : start + _ENCODED_AT_ONCE]
            self.used.update(zip(batch, self.encoder(batch).astype(np.float16), strict=True))
            progress((start + len(batch)) / len(new))
        return np.array([self.used[text] for text in texts], np.float32)


def _cross_validate(
    corpus: Corpus,
    sentences: Sentences,
    vectors: Vectors,
    probes: Vectors,
    tokeniser: Tokeniser,
    table_hyper: Hyperparameters,
    seed: int,
    progress: Progress,
) -> list[HeldOut]:
    normalised, classes = corpus.texts(), corpus.class_of_each_text().astype(np.intp)
    fold_of, hyper = assign_folds(normalised, classes.tolist(), _FOLDS), hyperparameters.DEFAULTS
    fold_of[classes == len(corpus.intents)] = UNTESTED
    fold_of[[text not in sentences for text in normalised]] = UNTESTED  # a name is like no query
    numbers = np.unique(fold_of[fold_of >= 0])[: 1 + _FOLDS * _ENOUGH_HELD_OUT // len(classes)]

    folds, is_distinct = [], are_distinct(corpus)
    for done, number in enumerate(numbers):
        fold_progress = part(progress, done / len(numbers), (done + 1) / len(numbers))
        is_kept, held = fold_of != number, np.flatnonzero(fold_of == number)
        held = held[:: 1 + len(held) * len(corpus.intents) // _MAX_HELD_OUT_SCORES]
        sizes = np.bincount(classes[is_kept], minlength=len(corpus.class_sizes))
        kept = iter(compress(normalised, is_kept))
        groups: Groups = {label: [*islice(kept, n)] for label, n in enumerate(sizes.tolist())}
        table, _ = fit_scorer(groups, tokeniser, table_hyper, seed, part(fold_progress, 0, 0.3))
        learnt = _grouped(corpus, vectors, is_kept & is_distinct)
        logits, _ = fit_intents(*learnt, probes, hyper, part(fold_progress, 0.3, 1))
        texts, kernel = [normalised[row] for row in held], table.kernel
        sure = np.vectorize(sureness)(*kernel.best_of_batch(texts)[1:])
        folds.append(HeldOut(kernel.scores(texts), logits(vectors[held]), sure, classes[held]))
    return folds
