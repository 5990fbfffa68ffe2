"""Distil an encoder into the table, in `fit` alone. See docs/few-examples.md.

A text is taken as a weighted sum of its words' vectors, and scored by a linear head. The head's
product with each word's vector is then just one more term in that word's row of the table, for the
examples' words and for all the others that the encoder knows.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hbbp._encoder import hyperparameters, lexicon
from hbbp._encoder.encoder import Vectors, is_read, unreadable_cosine
from hbbp._encoder.examples import Sentences, are_distinct
from hbbp._encoder.head import contrast, fit_logits
from hbbp._encoder.hyperparameters import Hyperparameters
from hbbp._encoder.regression import class_means, regress
from hbbp._encoder.training import Remembering
from hbbp._features.corpus import Corpus
from hbbp._features.features import features_of
from hbbp._features.folding import readable
from hbbp._features.stop_words import unshadowing
from hbbp._scoring.table import EXACT, Table, rounded
from hbbp._training.default.fit import for_size
from hbbp._training.default.unlabelled import Opinion, Rows
from hbbp._utils.csr import CSR
from hbbp._utils.progress import Progress, parts, silent
from hbbp._utils.validation import warn

_MAX_EXAMPLES = 100  # of an intent, that are encoded
_IMITATION_STEPS = 10
_BLOCK_CELLS = 1 << 22
_USELESS = (
    "the teacher taught nothing: it cannot tell the intents apart. Either they are all about one "
    "thing, or it does not know their language"
)
_UNREAD = "the teacher taught nothing: the examples have too few words that it can read"


class Teacher:
    def __init__(self, encoder: Remembering, sentences: Sentences, *, teaches_words: bool) -> None:
        self._encoder, self._sentences, self._teaches_words = encoder, sentences, teaches_words
        self._lexicon: tuple[list[bytes], Vectors] | None = None  # a ranker is taught it too

    def teach(self, table: Table, corpus: Corpus, progress: Progress) -> Table:
        if not self._teaches_words:
            return table
        hyper = hyperparameters.DEFAULTS
        of_examples, of_lexicon, of_words = parts(progress, 5, 10, 1)
        rows, classes, sentences = self._examples(corpus, of_examples)
        if not (trust := self._trust(classes, sentences)):
            warn(_USELESS)
            return table
        words, vectors = self._word_vectors(table, corpus, of_lexicon, of_words)

        # Frequent words weigh less, as in Arora et al.'s smooth inverse frequency.
        bags = _bags(corpus, table, len(words))[rows]
        shares = np.bincount(bags.indices, minlength=len(words)) / (len(rows) + hyper.prior_rows)
        weights = hyper.word_smoothing / (hyper.word_smoothing + shares)
        weights[: len(table.vocabulary)][table.is_uninformative] *= hyper.stop_word_factor
        usual = _length(vectors) * np.sqrt((bags * weights).power(2).sum(axis=1).mean())
        vectors *= weights[:, None].astype(np.float32)
        # Short sums mean that few of the examples' words have vectors. Scaled up, they would
        # magnify all the other words, and say nothing of how far the OOS score should rise.
        length = _length(bags @ vectors)
        if not (trust := trust * float(np.interp(length / usual, hyper.teacher_coverage, [0, 1]))):
            warn(_UNREAD)
            return table
        vectors /= length
        centred = sentences - sentences.mean(axis=0)
        _imitate(centred / _length(centred), bags, vectors, hyper.word_prior_rows)
        sums = bags @ vectors

        head = _regression(sums, centred, classes, hyper)
        probes = self._encoder.identity.probes
        head += hyper.centroid_weight * _directions(sentences, classes, probes)
        head *= trust * for_size(corpus, hyper.teacher_weight)
        terms = _strongest(vectors, head, hyper.max_word_terms)

        # The OOS score rises too. Part of that goes with each word's highest term, so that a text
        # gains little from words that speak for different intents.
        gain = float(np.einsum("nd,nd->n", sums, head[classes]).mean())
        highest, by_word = terms.max(axis=1).toarray().ravel(), for_size(corpus, hyper.word_level)
        of_oos = highest * (by_word * gain / max(float((bags @ highest).mean()), 1e-6))
        table = _with_terms(table, words, sparse.hstack([terms, of_oos[:, None]], format="csr"))
        raised = table.intercepts.copy()
        raised[-1] += (for_size(corpus, hyper.teacher_level) - by_word) * gain
        return table._replace(intercepts=raised)

    def opinion(self, corpus: Corpus, log: list[bytes], progress: Progress) -> Opinion:
        of_examples, of_log = parts(progress, 1, 10)
        _, classes, examples = self._examples(corpus, of_examples)
        vectors, hyper = self._vectors(log, of_log), hyperparameters.DEFAULTS
        weight = hyper.prior_encoder_weight * self._trust(classes, examples)

        def learn(rows: Rows, intents: Rows) -> Callable[[Rows], NDArray[np.float32]]:
            truth = np.append(classes, intents)
            both = np.concatenate([examples, vectors[rows]])[np.argsort(truth, kind="stable")]
            head = fit_logits(
                both, np.bincount(truth), self._encoder.identity.probes, hyper, silent
            )
            return lambda asked: weight * head(vectors[asked])

        return learn

    def _trust(self, classes: Rows, examples: Vectors) -> float:
        """From 1 down to 0, for an encoder that sees little in the examples but their language."""
        hyper, probes = hyperparameters.DEFAULTS, self._encoder.identity.probes
        found = contrast(examples, np.bincount(classes), probes, hyper)
        return float(np.interp(found, hyper.teacher_contrast, [0, 1]))

    def _vectors(self, texts: list[bytes], progress: Progress) -> Vectors:
        return self._encoder(self._sentences(texts), progress)

    def _examples(self, corpus: Corpus, progress: Progress) -> tuple[Rows, Rows, Vectors]:
        """An even sample of each intent's texts: their rows, intents and vectors."""
        classes, texts = corpus.class_of_each_text().astype(np.intp), corpus.texts()
        rows = np.flatnonzero(are_distinct(corpus)[: corpus.class_starts[-2]])
        sizes = np.bincount(classes[rows])
        strides = 1 + (sizes - 2) // _MAX_EXAMPLES  # the name is one more
        places = np.arange(len(rows)) - (np.cumsum(sizes) - sizes).repeat(sizes)
        rows = rows[places % strides.clip(1).repeat(sizes) == 0]
        return rows, classes[rows], self._vectors([texts[row] for row in rows], progress)

    def _word_vectors(
        self, table: Table, corpus: Corpus, of_lexicon: Progress, of_words: Progress
    ) -> tuple[list[bytes], Vectors]:
        """The table's words, then the teacher's others, centred. An unreadable one gets zeros."""
        self._lexicon = self._lexicon or lexicon.word_vectors(self._encoder.encoder, of_lexicon)
        listed, listed_vectors = self._lexicon
        known = dict(zip(listed, listed_vectors, strict=True))
        new = [w for w in table.vocabulary if w not in known and lexicon.is_alphabetic(readable(w))]
        known |= zip(new, lexicon.encode(self._encoder.encoder, new, of_words), strict=True)
        words = list(dict.fromkeys(table.vocabulary + unshadowing(listed, corpus)))
        centre, probes = listed_vectors.mean(axis=0), self._encoder.identity.probes
        vectors = np.array([known.get(word, centre) for word in words])
        cutoff = unreadable_cosine(probes, hyperparameters.DEFAULTS.unreadable_similarity)
        vectors[~is_read(vectors, probes, cutoff)] = centre
        return words, vectors - centre


def _bags(corpus: Corpus, table: Table, width: int) -> sparse.csr_array:
    """Texts × words, each text scaled about as the table scales it."""
    held = features_of(corpus.vocabulary, corpus.tokens, words_only=True)
    word, pair, subword = table.unknown_weights
    lengths = np.array([len(readable(own)) for own in corpus.vocabulary])
    totals = np.add.reduceat((word + pair + 4 * subword * lengths)[held.indices], held.indptr[:-1])
    scales = (totals + table.padding) ** -0.5
    cells = scales.repeat(np.diff(held.indptr)).astype(np.float32), held.indices, held.indptr
    return sparse.csr_array(cells, shape=(len(scales), width))


def _length(vectors: Vectors) -> float:
    """Their root mean square length."""
    return max(float(np.sqrt((vectors**2).sum(axis=1).mean())), 1e-6)


def _imitate(centred: Vectors, bags: sparse.csr_array, vectors: Vectors, prior_rows: float) -> None:
    """Move the words' vectors so that each text's sum is nearer to its centred sentence vector.

    So a word takes on the sense that it has in the examples. This is ridge regression, by the
    simultaneous iterative reconstruction technique.
    """
    sums, used = bags @ vectors, np.unique(bags.indices)
    targets, bags = centred - (sums - sums.mean(axis=0)), bags[:, used]
    ridge = prior_rows * np.mean(bags.data**2)
    steps, moves = 1 / (bags.T @ bags.sum(axis=1) + ridge), np.zeros_like(vectors[used])
    for _ in range(_IMITATION_STEPS):
        moves += steps[:, None] * (bags.T @ (targets - bags @ moves) - ridge * moves)
    vectors[used] += moves


def _regression(sums: Vectors, centred: Vectors, classes: Rows, hyper: Hyperparameters) -> Vectors:
    """Softmax regression, which sees each example as a sum of words and as a sentence."""
    both = np.stack([sums, centred + sums.mean(axis=0)], axis=1).reshape(-1, sums.shape[1])
    sizes = 2 * np.bincount(classes)
    return regress(both, sizes, np.full(len(sizes), hyper.word_head_cost), 0, hyper, silent)[0]


def _directions(sentences: Vectors, classes: Rows, probes: Vectors) -> NDArray[np.float64]:
    """From the mean of the intents to each. Unrelated texts count as one, for a lone intent."""
    means = class_means(sentences, np.bincount(classes))
    means -= np.vstack([means, probes.mean(axis=0)]).mean(axis=0)
    means /= np.linalg.norm(means, axis=1, keepdims=True).clip(1e-6)
    return means


def _strongest(vectors: Vectors, head: Vectors, count: int) -> sparse.csr_array:
    """Each word's product with the head, for the `count` intents where that is largest."""
    blocks, step = [], 1 + _BLOCK_CELLS // len(head)
    for start in range(0, len(vectors), step):
        terms = vectors[start : start + step] @ head.T
        if len(head) > count:
            weakest = np.argpartition(np.abs(terms), -count, axis=1)[:, :-count]
            np.put_along_axis(terms, weakest, 0, axis=1)
        blocks.append(sparse.csr_array(terms))
    return sparse.vstack(blocks, format="csr")


def _with_terms(table: Table, words: list[bytes], terms: sparse.csr_array) -> Table:
    table = table.with_words(words[len(table.vocabulary) :], EXACT)
    indptr, indices, data = table.coefficients
    shape = len(indptr) - 1, len(table.constants)
    terms.resize(shape)
    total = sparse.csr_array((data, indices, indptr), shape=shape) + terms
    cells = CSR(total.indptr.astype(np.int64), total.indices.astype(np.int32), rounded(total.data))
    return table._replace(coefficients=cells)
