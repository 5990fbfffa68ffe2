"""The methods that ask a fitted model."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hbbp._estimators.protocol import Estimator
from hbbp._model.answers import Part, Prediction, Predictions
from hbbp._model.state import Model
from hbbp._utils.labels import check_oos_lookalikes
from hbbp._utils.validation import (
    MAX_CHARACTERS,
    MAX_INTENTS,
    Label,
    NotFittedError,
    batches,
    check_count,
    check_text,
    check_weights,
    labelled,
)

if TYPE_CHECKING:
    from hbbp._model.explanation import Explanation


class _Unfitted:
    """Stands in for the model until an instance has its own, at no cost to fitted ones."""

    def __get__(self, classifier: object, owner: type) -> Model:
        raise NotFittedError(f"this {owner.__name__} is not fitted: call fit, or use hbbp.load")


class Predictor(Estimator):
    """Each method reads `_model` once and each update replaces it whole, so none needs a lock."""

    _model: Model = _Unfitted()  # type: ignore[assignment]

    def classify(self, text: str, among: Iterable[Label] | None = None) -> Prediction:
        """The answer for one query.

        Args:
            text: The query.
            among: The only intents that are allowed now. A query for another one is rejected.
        """
        if type(text) is not str or len(text) > MAX_CHARACTERS:
            check_text(text, "text")
        model = self._model
        if among is None:
            best, scope, total = model.scorer.best(text)
            return model.decision.prediction(best, scope, total)
        decision = model.decision
        if model.scorer is model.table_scorer:
            best, scope, total, excluded = model.table_scorer.best_among(
                text, decision.allowed(among)
            )
        else:
            ((best, _),), scope, total, excluded = model.ranking(text, 1, decision.allowed(among))
        return decision.prediction(best, scope, total, excluded)

    def classify_batch(
        self, texts: Iterable[str], among: Iterable[Label] | None = None
    ) -> Predictions:
        """The answers for many queries, as an array for each field.

        Args:
            texts: The queries.
            among: As in `classify`, for all of them.
        """
        model = self._model
        if among is None:
            return model.decision.predictions(model.leaders(texts))
        found = model.shortlist(texts, 1, model.decision.allowed(among))
        leaders = found.columns[:, 0], found.scopes, found.totals
        return model.decision.predictions(leaders, found.excluded)

    def classify_parts(self, text: str) -> list[Part]:
        """Each request in a message, in order, with its span.

        A message without two requests is one part, with the answer of `classify`.

        Args:
            text: The message.
        """
        from hbbp._model.parts import parts_of  # noqa: PLC0415  (9 ms, for regex)

        check_text(text, "text")
        return parts_of(self._model, text)

    def rank(
        self, text: str, top: int = 3, among: Iterable[Label] | None = None
    ) -> list[tuple[Label, float]]:
        """The likeliest intents, the best first, each with its probability. OOS is not listed.

        Args:
            text: The query.
            top: The most intents to list.
            among: As in `classify`.
        """
        if type(text) is not str or len(text) > MAX_CHARACTERS:
            check_text(text, "text")
        if type(top) is not int or not 0 < top <= MAX_INTENTS:
            top = check_count(top, "top", 1, MAX_INTENTS)
        model = self._model
        allowed = None if among is None else model.decision.allowed(among)
        ranker = model.table_scorer if model.scorer is model.table_scorer else model
        return model.decision.ranked(ranker.ranking(text, top, allowed))

    def predict(self, texts: Iterable[str], among: Iterable[Label] | None = None) -> NDArray[Any]:
        """The label of each text, `oos_label` among them. Shape (texts,).

        Args:
            texts: The queries.
            among: As in `classify`, for all of them.
        """
        if among is not None:
            return self.classify_batch(texts, among).label
        model = self._model
        if type(texts) is list and len(texts) == 1:  # setting up a batch would double the time
            check_text(texts[0], "texts[0]")
            return model.decision.lone_label(*model.scorer.best(texts[0]))
        labels = [
            model.decision.labels(model.scorer.best_of_batch(batch, with_totals=False))
            for batch in batches(texts)
        ]
        if len(labels) == 1:  # copying labels touches each one
            return labels[0]
        return np.concatenate([model.decision.classes[:0], *labels])

    def predict_proba(self, texts: Iterable[str]) -> NDArray[np.float64]:
        """The probability of each of `classes_`. Shape (texts, classes).

        Args:
            texts: The queries.
        """
        model = self._model
        blocks, done = list(batches(texts)), 0
        probabilities = np.empty((sum(map(len, blocks)), len(model.decision.classes)))
        for block in blocks:
            out = probabilities[done : done + len(block)]
            model.decision.fill_probabilities(model.scorer.scores(block), out)
            done += len(block)
        return probabilities

    def decision_function(self, texts: Iterable[str]) -> NDArray[np.float64]:
        """The log of `predict_proba`. With two classes, the second's log-odds: shape (texts,).

        Args:
            texts: The queries.
        """
        logs: NDArray[np.float64] = np.log(np.maximum(self.predict_proba(texts), 1e-300))
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs

    def scope_score(self, texts: Iterable[str]) -> NDArray[np.float64]:
        """Higher is more in scope; a text is accepted above its threshold. Shape (texts,).

        Args:
            texts: The queries.
        """
        scorer = self._model.scorer
        found = (scorer.best_of_batch(batch, with_totals=False) for batch in batches(texts))
        return np.concatenate([[], *(scopes for _, scopes, _ in found)])

    def score(
        self,
        texts: Iterable[str],
        labels: Iterable[Label],
        sample_weight: Iterable[float] | None = None,
    ) -> float:
        """The share of texts, OOS ones included, that get their label.

        Args:
            texts: The queries.
            labels: The right label of each.
            sample_weight: How much each counts.
        """
        texts, labels = labelled(texts, labels)
        decision = self._model.decision
        check_oos_lookalikes(labels, decision.oos_label, decision.intents)
        is_right = self.predict(texts).astype(object) == np.array(labels, object)
        return float(np.average(is_right, weights=check_weights(sample_weight, len(texts))))

    def explain(self, text: str, top: int = 3) -> "Explanation":
        """The answer for one query, with each word's evidence for the `top` intents.

        Args:
            text: The query.
            top: How many intents to explain.
        """
        from hbbp._model.explanation import explain  # noqa: PLC0415  (0.5 ms)

        check_text(text, "text")
        return explain(self._model, text, check_count(top, "top", 1, MAX_INTENTS))
