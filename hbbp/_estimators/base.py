"""What the two classifiers share: everything but how the score table is filled."""

import copy
import math
import numbers
import os
import threading
from collections.abc import Iterable
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from hbbp._estimators.answering import Predictor
from hbbp._estimators.weights import Rows, repeated
from hbbp._model.calibration import Calibration, goal_of
from hbbp._model.decision import MAX_THRESHOLD, MIN_THRESHOLD, Decision
from hbbp._model.log import Log
from hbbp._model.state import Examples, Model
from hbbp._storage.model import checked_metadata, fingerprint_of, write_model
from hbbp._utils.display import shown
from hbbp._utils.labels import check_oos_lookalikes
from hbbp._utils.progress import Progress, silent
from hbbp._utils.validation import (
    Label,
    check_label,
    check_labels,
    in_order,
    labelled,
    warn,
)

_NO_LABEL = math.inf  # which no row can have: a closed set trains with an empty OOS class


class Classifier(Predictor):
    """The interface of `IntentClassifier` and `HBBPClassifier`."""

    oos_label: Label | None
    _kind: str  # the name that model files give the class
    _weighed = staticmethod(repeated)

    def _train(
        self,
        examples: Examples,
        oos_label: Label,
        log: Log | None,
        progress: Progress,
        *,
        is_update: bool,
    ) -> Model:
        raise NotImplementedError

    @classmethod
    def _arguments(cls, model: Model) -> dict[str, Any]:
        """The constructor's arguments for a loaded model."""
        raise NotImplementedError

    # Learning

    def fit(
        self,
        texts: Iterable[str],
        labels: Iterable[Label],
        sample_weight: Iterable[float] | None = None,
        *,
        unlabelled: Iterable[str] | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from texts and their labels, forgetting all else.

        Args:
            texts: The examples, in a list, array, Series or other ordered iterable.
            labels: The label of each, a string or a number. Rows labelled `oos_label` are optional.
            sample_weight: How many copies of itself each row counts as. 0 leaves it out.
                `IntentClassifier` uses copies only to choose among the labels of one text.
            unlabelled: Raw traffic, from which `IntentClassifier` learns to tell its intents
                apart. It may hold anything, and changes no scope score.
            progress: Called with the share of the work that is done, from 0 to 1. If it raises,
                the model is left as it was.
        """
        rows = Rows.checked(texts, labels, sample_weight)
        if unlabelled is not None:
            rows = rows._replace(log=Log.sampled(unlabelled))
        with self._updating():
            self._model = self._learn(rows, progress, is_update=False)
        return self

    def partial_fit(
        self,
        texts: Iterable[str],
        labels: Iterable[Label],
        classes: Iterable[Label] | None = None,
        sample_weight: Iterable[float] | None = None,
        *,
        progress: Progress | None = None,
    ) -> Self:
        """Add examples, of new intents too. The result is that of `fit` on all the rows.

        Args:
            texts: The new examples.
            labels: The label of each.
            classes: Every label that there will be. One without examples yet is in `classes_`,
                with probability 0. It is never needed.
            sample_weight: As in `fit`.
            progress: As in `fit`.
        """
        rows = Rows.checked(texts, labels, sample_weight)
        declared = [] if classes is None else check_labels(classes, "classes")
        if classes is not None and (extra := {*rows.examples.labels} - {*declared, self.oos_label}):
            raise ValueError(f"the label {shown(in_order(extra)[0])} is not in classes")
        with self._updating():
            if self.__sklearn_is_fitted__():
                rows, declared = Rows.of(self._model).then(rows), declared + self._unseen()
            self._update(rows, declared, progress)
        return self

    def remove_intent(self, intent: Label, *, progress: Progress | None = None) -> Self:
        """Forget an intent and its examples.

        Args:
            intent: One of the model's intents.
            progress: As in `fit`.
        """
        with self._updating():
            self._model.decision.column(intent)
            if len(self._model.decision.intents) == 1:
                raise ValueError(f"{intent!r} is the only intent, and a model needs one")
            rows = Rows.of(self._model)
            kept = rows.where([label != intent for label in rows.examples.labels])
            self._update(kept, self._unseen(), progress)
        return self

    def calibrate(
        self,
        texts: Iterable[str],
        labels: Iterable[Label],
        *,
        min_precision: float | None = None,
        oos_recall: float | None = None,
        max_false_rejection: float | None = None,
    ) -> Calibration:
        """Set the threshold and the confidences from held-out rows, and report what they reach.

        Give one goal, or none for the best overall accuracy. A goal holds on average for new
        queries that come from the same source as these rows. Rows that the model was trained on
        are left out. Intents keep any thresholds of their own.

        Args:
            texts: Held-out queries, best of all a random sample of real traffic.
            labels: The right label of each: one of the model's intents, or `oos_label`.
            min_precision: The share of answers that must be right. A rejection is no answer.
            oos_recall: The share of OOS queries to reject.
            max_false_rejection: The share of in-scope queries that may be rejected.

        Raises:
            ValueError: The goal cannot be reached, or there are too few new rows for it. The
                model is left as it was.
        """
        from hbbp._model import platt, thresholds  # noqa: PLC0415  (0.3 s, for SciPy)

        goal = goal_of(
            min_precision=min_precision,
            oos_recall=oos_recall,
            max_false_rejection=max_false_rejection,
        )
        texts, labels = labelled(texts, labels)
        with self._updating():
            model, decision = self._model, self._model.decision
            oos_label, truth = _oos_label(decision), _columns(labels, decision)
            best, scopes, totals = model.leaders(texts)
            is_oos, is_right = truth == len(decision.intents), truth == best
            is_new = ~model.trained_on(texts, labels)
            is_settled = np.isin(best, [*map(decision.column, decision.intent_thresholds)])
            settled = np.where(scopes > decision.thresholds[best], np.inf, -np.inf)
            calibration = thresholds.calibrate(
                goal, np.where(is_settled, settled, scopes), is_oos, is_right, is_new, oos_label
            )
            scaling = platt.fit_scaling(
                scopes[is_new], totals[is_new], is_oos[is_new], is_right[is_new]
            )
            self._model = model.calibrated(calibration, scaling)
        return calibration

    def set_threshold(self, threshold: float | None, intent: Label | None = None) -> Self:
        """Choose by hand the scope score above which a text is accepted.

        It is saved with the model and survives updates. `calibration_` becomes None, because its
        figures were measured with other thresholds.

        Args:
            threshold: Higher is stricter. For an intent, None returns it to the model's own.
            intent: Set it only for the queries whose best guess is this intent.
        """
        with self._updating():
            model = self._model
            _oos_label(model.decision)
            if intent is None:
                self._model = model.with_threshold(_checked_threshold(threshold))
                return self
            model.decision.column(intent)
            own = self.intent_thresholds_
            own.pop(intent, None)
            if threshold is not None:
                own[intent] = _checked_threshold(threshold)
            self._model = model.deciding(intent_thresholds=own)
        return self

    def _learn(self, rows: Rows, progress: Progress | None, *, is_update: bool) -> Model:
        progress = progress or silent
        progress(0.0)
        oos_label = None if self.oos_label is None else check_label(self.oos_label, "oos_label")
        settled = self._model.decision.intents if is_update else []
        check_oos_lookalikes(rows.examples.labels, oos_label, settled)
        examples = self._weighed(rows.examples, rows.weights) if rows.weights else rows.examples
        model = self._train(
            examples,
            _NO_LABEL if oos_label is None else oos_label,
            rows.log,
            progress,
            is_update=is_update,
        )
        if oos_label is None:
            model = model.deciding(oos_label=None)
        progress(1.0)
        return model._replace(examples=rows.examples, weights=rows.weights, log=rows.log)

    def _update(self, rows: Rows, classes: list[Label], progress: Progress | None) -> None:
        model = self._learn(rows, progress, is_update=self.__sklearn_is_fitted__())
        if unseen := in_order(set(classes) - model.decision.column_of.keys()):
            model = model.deciding(unseen=unseen)
        if self.__sklearn_is_fitted__():
            model = model.with_choices_of(self._model)
        if model.outdated_goal:
            warn(
                "the calibrated threshold is kept, but it was measured on the model as it was, so "
                f"calibration_ is now None: calibrate again for {model.outdated_goal}"
            )
        self._model = model

    def _unseen(self) -> list[Label]:
        return self._model.decision.unseen

    def _updating(self) -> threading.RLock:
        """Updates take turns. The lock is this process's own: a fork may copy one that is held."""
        locks: dict[int, threading.RLock] = vars(self).setdefault("_locks", {})
        return locks.setdefault(os.getpid(), threading.RLock())

    # What it has learnt

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels in sorted order, `oos_label` among them."""
        return self._model.decision.classes.copy()

    @property
    def threshold_(self) -> float:
        """The scope score above which a text is accepted, unless its intent has its own."""
        return self._model.decision.threshold

    @property
    def intent_thresholds_(self) -> dict[Label, float]:
        """The intents that `set_threshold` gave a threshold of their own."""
        return dict(self._model.decision.intent_thresholds)

    @property
    def calibration_(self) -> Calibration | None:
        """What `calibrate` measured on this model. None before that, and after any change."""
        return self._model.calibration

    @property
    def example_counts_(self) -> dict[Label, int]:
        """How many examples of each label the model learnt from."""
        model = self._model
        return dict(zip(model.decision.columns, model.class_sizes, strict=False))

    @property
    def fingerprint_(self) -> str:
        """16 hex digits that change with anything that decides answers, but not with metadata."""
        model = self._model
        return model.digest or fingerprint_of(self._kind, model)

    @property
    def metadata_(self) -> dict[str, Any]:
        """What was given to `save` as `metadata`."""
        return copy.deepcopy(self._model.metadata or {})

    # Keeping

    def save(
        self,
        file: str | os.PathLike[str] | IO[bytes],
        *,
        keep_examples: bool = False,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        """Write the model for `hbbp.load`. A path is replaced whole or not at all.

        Args:
            file: A path, or a binary file object.
            keep_examples: Also save the training sentences, which updates after loading need.
            metadata: Anything that JSON can hold, such as a version. It becomes `metadata_`,
                which is saved as it is if none is given.
        """
        if metadata is None:
            write_model(file, self._kind, self._model, keep_examples)
            return
        with self._updating():
            model = self._model._replace(metadata=checked_metadata(metadata))
            write_model(file, self._kind, model, keep_examples)
            self._model = model

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is a way to ship a model, so like `save` it holds no training sentences."""
        state = vars(copy.copy(self))
        if "_model" in state:
            state["_model"] = state["_model"].without_examples()
        return state

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        vars(twin).pop("_locks", None)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = copy.copy(self)
        for name in vars(twin).keys() - {"_model"}:  # which never changes, so can be shared
            vars(twin)[name] = copy.deepcopy(vars(twin)[name], memo)
        return twin


def fitted_model(classifier: Classifier) -> Model:
    """A classifier's present state, for the packages that work on it. It never changes."""
    return classifier._model


def check_classifier(value: object, name: str) -> Classifier:
    if not isinstance(value, Classifier):
        raise TypeError(f"{name} must be a classifier, as from hbbp.load, but it is {shown(value)}")
    return value


def _oos_label(decision: Decision) -> Label:
    if decision.oos_label is None:
        raise ValueError("this model has oos_label=None, so it never rejects and has no threshold")
    return decision.oos_label


def _checked_threshold(threshold: object) -> float:
    """An infinite one becomes the finite one with the same effect, which a file can hold."""
    if not isinstance(threshold, numbers.Real) or math.isnan(threshold):
        raise TypeError(f"threshold must be a number, not {shown(threshold)}")
    return min(max(float(threshold), MIN_THRESHOLD), MAX_THRESHOLD)


def _columns(labels: list[Label], decision: Decision) -> NDArray[np.intp]:
    for row, label in enumerate(labels):
        if label not in decision.column_of:
            raise ValueError(
                f"labels[{row}] is {shown(label)}, which is not one of the model's intents; "
                f"label it {decision.oos_label!r} if it should be rejected"
            )
    return np.array([decision.column_of[label] for label in labels])
