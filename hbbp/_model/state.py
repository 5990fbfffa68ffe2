"""Everything that fitting produces."""

import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hbbp._model.calibration import Calibration, Goal
from hbbp._model.decision import Decision, Scaling
from hbbp._model.log import Log
from hbbp._scoring.scorer import Among, Leaders, Ranking, Shortlist, TableScorer, shortlist_of
from hbbp._utils.validation import Label, batches

EncoderSource = str | os.PathLike[str] | Callable[[list[str]], Any]
"""A Hugging Face model's name, a folder, or a function from texts to vectors."""


class TextScorer(Protocol):
    """`TableScorer`, or something that improves on its scores. The encoder plugs in here."""

    @property
    def best(self) -> Callable[[str], tuple[int, float, float]]: ...

    def best_of_batch(self, texts: list[str], with_totals: bool = True) -> Leaders:
        """Without `with_totals`, the last array may be empty."""

    def scores(self, texts: list[str]) -> NDArray[np.float32]: ...


class Examples(NamedTuple):
    texts: list[str]
    labels: list[Label]


class Model(NamedTuple):
    """Never changed in place: an update builds a new one, so a reader sees the old or the new."""

    scorer: TextScorer
    table_scorer: TableScorer
    decision: Decision
    class_sizes: list[int]  # of the intents, then OOS
    settings: dict[str, Any]  # the constructor's arguments and what was learnt about them, as JSON
    calibration: Calibration | None = None
    examples: Examples | None = None
    fingerprints: NDArray[np.uint32] | None = None  # of the examples, which outlast them
    outdated_goal: str | None = None  # what the threshold was calibrated for, before a change
    is_threshold_set: bool = False  # by hand
    weights: list[float] | None = None  # of the examples
    metadata: dict[str, Any] | None = None  # the user's, as JSON
    digest: str | None = None  # the `fingerprint_` that its file records, until it is changed
    log: Log | None = None  # kept and dropped with the examples

    def leaders(self, texts: Iterable[str]) -> Leaders:
        found = [*map(self.scorer.best_of_batch, batches(texts))] or [self.scorer.best_of_batch([])]
        best, scopes, totals = map(np.concatenate, zip(*found, strict=True))
        return best, scopes, totals

    def shortlist(self, texts: Iterable[str], top: int, among: Among | None = None) -> Shortlist:
        found = [self._shortlist(batch, top, among) for batch in batches(texts)]
        found = found or [self._shortlist([], top, among)]
        return Shortlist(*map(np.concatenate, zip(*found, strict=True)))

    def ranking(self, text: str, top: int, among: Among | None) -> Ranking:
        return self._shortlist([text], top, among).rankings()[0]

    def _shortlist(self, texts: list[str], top: int, among: Among | None) -> Shortlist:
        if self.scorer is self.table_scorer:
            return self.table_scorer.shortlist(texts, top, among)
        return shortlist_of(self.scorer.scores(texts), top, among)

    def deciding(self, **changes: Any) -> Model:
        """With a changed decision, and so without the figures that were measured on the old one."""
        return self._replace(
            decision=self.decision.replace(**changes),
            calibration=None,
            outdated_goal=self.threshold_goal(),
            digest=None,
        )

    def calibrated(self, calibration: Calibration, scaling: Scaling) -> Model:
        model = self.deciding(threshold=calibration.threshold, scaling=scaling)
        return model._replace(calibration=calibration, outdated_goal=None, is_threshold_set=False)

    def with_threshold(self, threshold: float) -> Model:
        model = self.deciding(threshold=threshold)
        return model._replace(outdated_goal=None, is_threshold_set=True)

    def with_choices_of(self, earlier: Model) -> Model:
        """With what the user chose for an earlier model, but not the figures measured on that."""
        old, goal = earlier.decision, earlier.threshold_goal()
        model = self._replace(metadata=earlier.metadata)
        if None in (old.oos_label, self.decision.oos_label):
            return model
        threshold = old.threshold if goal or earlier.is_threshold_set else self.decision.threshold
        return model.deciding(
            threshold=threshold, intent_thresholds=old.intent_thresholds, scaling=old.scaling
        )._replace(outdated_goal=goal, is_threshold_set=earlier.is_threshold_set)

    def threshold_goal(self) -> str | None:
        """What the threshold was calibrated for, on this model or an earlier one."""
        if self.calibration is None:
            return self.outdated_goal
        return str(Goal(self.calibration.goal, self.calibration.target))

    def needed_examples(self) -> Examples:
        if self.examples is None:
            raise ValueError(
                "this model was saved or pickled without its examples, so it cannot be updated: "
                "fit on all the rows, and save with keep_examples=True to allow updates"
            )
        return self.examples

    def without_examples(self) -> Model:
        """What may leave the process."""
        if self.examples is None:
            return self
        if (distinct := self.fingerprints) is None:
            from hbbp._model.overlap import distinct_fingerprints  # noqa: PLC0415  (1 ms)

            distinct = distinct_fingerprints(self.table_scorer.normalise(self.examples.texts))
        return self._replace(examples=None, weights=None, log=None, fingerprints=distinct)

    def knows_its_rows(self) -> bool:
        """Whether `trained_on` is exact. Format 1 files have no fingerprints."""
        return self.examples is not None or self.fingerprints is not None

    def trained_on(self, texts: list[str], labels: list[Label]) -> NDArray[np.bool_]:
        """Which rows are among the examples, whatever their case and punctuation."""
        from hbbp._model.overlap import could_be_trained_on, fingerprints  # noqa: PLC0415  (1 ms)

        known = self.without_examples().fingerprints
        if known is not None:
            return np.isin(fingerprints(self.table_scorer, texts), known)
        columns = self.decision.column_of
        return could_be_trained_on(self.table_scorer, texts, [columns.get(k, -1) for k in labels])
