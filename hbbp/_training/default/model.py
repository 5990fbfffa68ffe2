"""From labelled texts to the default model."""

from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple, Protocol

from hbbp._features import phrasing
from hbbp._features.corpus import Corpus, corpus_of, grouped, normalised
from hbbp._features.literals import learn_tokeniser
from hbbp._features.tokeniser import Tokeniser
from hbbp._model.decision import Decision
from hbbp._model.log import Log, LogUse
from hbbp._model.overlap import distinct_fingerprints
from hbbp._model.state import Examples, Model
from hbbp._scoring.scorer import TableScorer
from hbbp._scoring.table import Table
from hbbp._training.default.examples import Groups, by_majority, in_pieces, look_up_misses
from hbbp._training.default.fit import fit_table
from hbbp._training.default.hyperparameters import Hyperparameters, Range
from hbbp._training.default.lookalikes import with_lookalikes
from hbbp._training.default.messages import with_messages
from hbbp._training.default.names import with_names
from hbbp._training.default.quantisation import quantised
from hbbp._training.default.unlabelled import Opinion, new_texts, self_train, with_ranker
from hbbp._utils.progress import Progress, parts
from hbbp._utils.validation import Label

_MAX_ENCODED = 20_000  # of a log's texts


class Teacher(Protocol):
    """An encoder, as the table uses one in fitting."""

    def teach(self, table: Table, corpus: Corpus, progress: Progress) -> Table:
        """The table, with what the encoder knows of words."""

    def opinion(self, corpus: Corpus, log: list[bytes], progress: Progress) -> Opinion: ...


class Fitted(NamedTuple):
    model: Model
    corpus: Corpus  # the distinct texts that it learnt from
    guessed: Groups  # the log's texts that it learnt from


def fit_model(
    examples: Examples,
    oos_label: Label,
    log: Log | None,
    teacher_of: Callable[[Tokeniser], Teacher] | None,
    hyper: Hyperparameters,
    seed: int,
    progress: Progress,
) -> Fitted:
    tokeniser = learn_tokeniser(*examples, phrasing.DEFAULT)
    groups = grouped(*examples, oos_label, tokeniser)
    fingerprints = distinct_fingerprints(chain.from_iterable(groups.values()))
    groups, certain = by_majority(groups)
    named, teacher = with_names(groups, tokeniser, hyper), teacher_of and teacher_of(tokeniser)
    fitting, encoding, labelling, ranking = parts(
        progress, 1 + 20 * bool(teacher), 20 * bool(teacher and log), 8 * bool(log), 3 * bool(log)
    )

    def fit_and_teach(groups: Groups, progress: Progress) -> tuple[Table, Corpus]:
        fitting, teaching = parts(progress, 1, 20 * bool(teacher))
        table, corpus = _fit(groups, hyper, seed, fitting)
        table = teacher.teach(table, corpus, teaching) if teacher else table
        return with_lookalikes(quantised(table), tokeniser), corpus

    table, corpus = fit_and_teach(named, fitting)
    scorer = TableScorer(table, tokeniser)
    guessed: Groups = {intent: [] for intent in corpus.intents}
    settings: dict[str, Any] = {"seed": seed}
    if log is not None:
        texts = new_texts(normalised(log.sample, tokeniser), named)
        texts = texts[: _MAX_ENCODED if teacher else None]
        guesses = self_train(
            named,
            texts,
            scorer,
            lambda grown, progress: fit_scorer(grown, tokeniser, hyper, seed, progress)[0],
            teacher.opinion(corpus, texts, encoding) if teacher and texts else None,
            hyper,
            labelling,
        )
        if len(guesses.rows):  # The ranker must know every word that can get a query accepted.
            ranker, _ = fit_and_teach(guesses.added(named, texts), ranking)
            table = with_ranker(table, ranker, hyper, is_taught=bool(teacher))
            scorer = TableScorer(table, tokeniser)
        guessed = guesses.added(guessed, texts)
        settings["log"] = LogUse(log.rows, len(texts), len(guesses.rows))._asdict()
    look_up_misses(scorer, certain)
    decision, sizes = Decision(corpus.intents, oos_label, 0.0), list(map(len, groups.values()))
    model = Model(scorer, scorer, decision, sizes, settings, fingerprints=fingerprints)
    return Fitted(model, corpus, guessed)


def fit_scorer(
    groups: Groups, tokeniser: Tokeniser, hyper: Hyperparameters, seed: int, progress: Progress
) -> tuple[TableScorer, Corpus]:
    table, corpus = _fit(groups, hyper, seed, progress)
    return TableScorer(table, tokeniser), corpus


def _fit(
    groups: Groups, hyper: Hyperparameters, seed: int, progress: Progress
) -> tuple[Table, Corpus]:
    groups, documents = in_pieces(groups, hyper)
    corpus, hyper = corpus_of(groups), _for_documents(hyper, documents)
    return with_messages(fit_table(corpus, hyper, seed, progress), corpus, hyper), corpus


def _for_documents(hyper: Hyperparameters, share: float) -> Hyperparameters:
    def mixed(of_queries: Range, of_documents: float) -> Range:
        few, many = ((1 - share) * end + share * of_documents for end in of_queries)
        return few, many

    searched = (1 - share) * hyper.max_searched_words + share * hyper.document_searched_words
    return hyper._replace(
        likelihood_weight=mixed(hyper.likelihood_weight, hyper.document_likelihood_weight),
        length_bonus=mixed(hyper.length_bonus, hyper.document_length_bonus),
        max_searched_words=round(searched),
    )
