"""Scores to labels and probabilities.

A text is in scope when its scope score, the lead of its best intent over the OOS score, is above
that intent's threshold. Probabilities come from three odds: the best intent's, which are 1, the
other intents', and those of OOS. Until a calibration scales them, they are one softmax over the
intents and the OOS score raised by the threshold. The likeliest class is always the predicted one.

`Decision._odds` gives those odds for one text, and `Decision._odds_of_many` for arrays. The scalar
code writes its constants as floats, because CPython has fast paths only for operands of one type.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import exp, inf, log1p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._model import hyperparameters
from hbbp._model.answers import Prediction, Predictions
from hbbp._model.hyperparameters import Dialogue
from hbbp._scoring.kernel import NO_WORDS_SCORE
from hbbp._scoring.scorer import Among, Leaders, Ranking
from hbbp._utils.display import shown
from hbbp._utils.validation import Label, in_order

Floats = NDArray[np.float64]

MIN_THRESHOLD = -NO_WORDS_SCORE / 2
"""Rejects only a text without words."""
MAX_THRESHOLD = 1e30

_new_tuple = tuple.__new__  # takes half as long as a named tuple's own constructor
_MAX_LOG_ODDS = 300.0
_TIE_BREAK = 1e-9
_MAX_REMEMBERED = 1024  # sets of allowed intents


class Scaling(NamedTuple):
    """Platt scaling, which makes probabilities fit the rows that a model was calibrated on."""

    weight: float  # of the odds of the intents after the best
    power: float  # of the same; neither is above 1, so the best intent stays the likeliest
    slope: float = 1.0  # the odds of OOS are `floor + exp(offset - slope * scope score)`
    offset: float | None = None  # without OOS rows to fit it on, the threshold
    floor: float = 0.0  # some OOS queries look exactly like an intent's
    min_odds: float = 1e-3  # or a power would magnify the noise in the kernel's 6-digit total

    def others[Real: (float, Floats)](self, total: Real) -> Real:
        """The odds of all the intents after the best."""
        odds: Real = (total - 1.0 + self.min_odds) ** self.power - self.min_odds**self.power
        return self.weight * odds


def label_array(labels: Sequence[Label]) -> NDArray[Any]:
    """Labels as they were given: in a numeric array only where that changes none of them."""
    kinds = set(map(type, labels))
    array = np.array(labels, None if kinds in ({int}, {float}, {bool}) else object)
    return array if kinds != {int} or array.dtype.kind == "i" else np.array(labels, object)


def _exp(values: Floats) -> Floats:
    """Without overflow, or underflow, which is slow and which a caller may have made an error."""
    return np.exp(np.minimum(np.maximum(values, -_MAX_LOG_ODDS), _MAX_LOG_ODDS))


def leaders_and_odds(scores: NDArray[np.float32]) -> tuple[Leaders, Floats]:
    """From whole rows of scores: what the kernel reports, and each intent's odds to the best."""
    best = scores[:, :-1].argmax(axis=1)
    highest = scores[np.arange(len(best)), best].astype(np.float64)
    odds = _exp(scores[:, :-1] - highest[:, None])
    return (best, highest - scores[:, -1], odds.sum(axis=1)), odds


class Decision:
    """The labels of a table's columns, and what turns their scores into answers.

    Without an `oos_label` the set is closed, and nothing is rejected. `unseen` labels are classes
    that have no examples yet, and so no column.
    """

    def __init__(
        self,
        intents: list[Label],
        oos_label: Label | None,
        threshold: float,
        intent_thresholds: Mapping[Label, float] | None = None,
        scaling: Scaling | None = None,
        unseen: Sequence[Label] = (),
        dialogue: Dialogue | None = None,
    ) -> None:
        self.intents, self.oos_label = intents, oos_label
        self.scaling, self.unseen = scaling, list(unseen)
        self.dialogue = dialogue or hyperparameters.DIALOGUE
        self.threshold = -inf if oos_label is None else threshold
        own = intent_thresholds or {}
        self.intent_thresholds = {intent: own[intent] for intent in intents if intent in own}
        self.columns = intents if oos_label is None else [*intents, oos_label]
        self.column_of = dict(zip(self.columns, range(len(self.columns)), strict=True))
        self._outcomes = label_array(self.columns)
        classes = in_order([*self.columns, *unseen])
        self.classes, no_intents = label_array(classes), {oos_label, *unseen}
        self._gaps = [(place, label) for place, label in enumerate(classes) if label in no_intents]

        self._thresholds = [own.get(intent, self.threshold) for intent in intents]
        self.thresholds = np.array(self._thresholds)
        self._slope, self._offsets, self._floor = 1.0, self._thresholds, 0.0
        if scaling is not None and scaling.offset is not None:
            self._slope, self._floor = scaling.slope, scaling.floor
            self._offsets = [scaling.offset] * len(intents)
        self._offset_array = np.array(self._offsets)
        self._min_confidence, self._excluded_prior = 0.0, 0.0
        if oos_label is not None:
            self._min_confidence = (1 + _TIE_BREAK) / len(self.columns)
            self._excluded_prior = self.dialogue.excluded_prior
        # Above this scope score the odds are a plain softmax's, with nothing to scale or clip.
        self._plain_above = inf if scaling or own else self.threshold - _MAX_LOG_ODDS
        self._allowed: dict[tuple[Label, ...], Among] = {}

    def _arguments(self) -> dict[str, Any]:
        names = "intents", "oos_label", "threshold", "intent_thresholds", "scaling", "unseen"
        return {name: getattr(self, name) for name in (*names, "dialogue")}

    def replace(self, **changes: Any) -> Decision:
        return Decision(**self._arguments() | changes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Decision, tuple(self._arguments().values())

    def column(self, intent: Label) -> int:
        if intent not in self.column_of or intent == self.oos_label:
            raise ValueError(f"the model has no intent {shown(intent)}")
        return self.column_of[intent]

    def allowed(self, among: Iterable[Label]) -> Among:
        """A dialogue has few states, so their columns are remembered."""
        if type(among) is not list and isinstance(among, str | bytes):
            raise TypeError(f"among must be a list, not one string: pass [{shown(among)}]")
        try:
            return self._allowed[(key := tuple(among))]
        except TypeError:
            raise TypeError(f"among must be a list of intents, not {shown(among)}") from None
        except KeyError:
            pass
        if not (columns := {self.column(label) for label in key if label != self.oos_label}):
            raise ValueError("among has no intent: give at least one, or None for all")
        if len(self._allowed) >= _MAX_REMEMBERED:
            self._allowed.clear()
        self._allowed[key] = packed = np.array(sorted(columns), np.int32).tobytes()
        return packed

    # One text. `excluded` is as in `Shortlist`: an intent that is not allowed counts as OOS.

    def _odds(
        self, best: int, scope: float, total: float, excluded: float
    ) -> tuple[float, float, float]:
        """The scope score, and the odds of all the intents and of OOS against the best intent."""
        log_odds = self._offsets[best] - self._slope * scope
        oos = exp(log_odds if log_odds < _MAX_LOG_ODDS else _MAX_LOG_ODDS) + self._floor
        excluded *= self._excluded_prior
        if excluded >= 1.0:  # it is likelier than the best allowed intent, so the text is rejected
            cap = self._thresholds[best] - log1p(excluded - 1.0)  # `log` is slower to call
            scope = cap if cap < scope else scope
        if self.scaling is not None:
            total = 1.0 + self.scaling.others(total)
        return scope, total, oos + excluded

    def prediction(
        self, best: int, scope: float, total: float, excluded: float = 0.0
    ) -> Prediction:
        intent, threshold, least = self.intents[best], self._thresholds[best], self._min_confidence
        if scope > self._plain_above and not excluded:  # spares the usual query a call
            oos = exp(threshold - scope)
        else:
            scope, total, oos = self._odds(best, scope, total, excluded)
        if scope > threshold:
            own = 1.0 / (total + oos)
            return _new_tuple(
                Prediction, (intent, intent, own if own > least else least, False, scope)
            )
        own = oos / (total + oos)
        return _new_tuple(
            Prediction, (self.oos_label, intent, own if own > least else least, True, scope)
        )

    def ranked(self, ranking: Ranking) -> list[tuple[Label, float]]:
        """Each intent of a ranking, with its probability."""
        leaders, scope, total, excluded = ranking
        best, intents = leaders[0][0], self.intents
        scope, scaled, oos = self._odds(best, scope, total, excluded)
        of_best, base = 1.0 / (scaled + oos), 0.0
        factor = of_best * (scaled - 1.0) / (total - 1.0) if total > 1.0 else of_best
        is_accepted = scope > self._thresholds[best]
        if is_accepted != (oos < 1.0):
            of_best, _, base, shrink = self._levelled(of_best, oos * of_best, is_accepted)
            factor *= shrink
        ranked = [(intents[best], of_best)]
        for column, odds in leaders[1:]:  # a comprehension takes longer for a few
            ranked.append((intents[column], base + factor * odds))
        return ranked

    def lone_label(self, best: int, scope: float, _: float) -> NDArray[Any]:
        return self._outcomes[best if scope > self._thresholds[best] else -1, None].copy()

    def _levelled(
        self, of_best: float, of_oos: float, is_accepted: bool
    ) -> tuple[float, float, float, float]:
        """For a text whose threshold overrules the likeliest class.

        The label keeps its probability, which is its confidence. The other classes are mixed with
        a uniform distribution until none is above it. Returns the probabilities of the best intent
        and of OOS, and the `base` and `shrink` that make any other p into `base + shrink * p`.
        """
        label, rival = (of_best, of_oos) if is_accepted else (of_oos, of_best)
        own, others = max(label, self._min_confidence), len(self.columns) - 1
        mean, level = (1 - label) / others, (1 - own) / others
        room = own * (1 - _TIE_BREAK / 10) - level
        shrink = min(room / max(rival - mean, _TIE_BREAK), level / mean)
        base = level - shrink * mean
        rival = base + shrink * rival
        return (own, rival, base, shrink) if is_accepted else (rival, own, base, shrink)

    # Arrays of texts

    def _odds_of_many(
        self, leaders: Leaders, excluded: Floats | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """As `_odds`."""
        best, scopes, totals = leaders
        oos = _exp(self._offset_array.take(best) - self._slope * scopes) + self._floor
        if excluded is not None:
            excluded = excluded * self._excluded_prior
            caps = self._thresholds_of(best) - np.log(np.maximum(excluded, 1))
            oos, scopes = oos + excluded, np.where(excluded >= 1, np.minimum(scopes, caps), scopes)
        return scopes, totals if self.scaling is None else 1 + self.scaling.others(totals), oos

    def predictions(self, leaders: Leaders, excluded: Floats | None = None) -> Predictions:
        best, (scopes, totals, oos) = leaders[0], self._odds_of_many(leaders, excluded)
        rejected = scopes <= self._thresholds_of(best)
        confidences = np.where(rejected, oos, 1) / (totals + oos)
        return Predictions(
            self._outcomes.take(np.where(rejected, -1, best)),
            self._outcomes.take(best),
            np.maximum(confidences, self._min_confidence),
            rejected,
            scopes,
        )

    def labels(self, leaders: Leaders) -> NDArray[Any]:
        best, scopes, _ = leaders
        places = np.where(scopes > self._thresholds_of(best), best, -1)
        labels: NDArray[Any] = self._outcomes.take(places)
        return labels

    def probabilities(self, scores: NDArray[np.float32]) -> tuple[Floats, Floats]:
        """Of each intent, with shape (texts, intents), and of OOS, with shape (texts,)."""
        leaders, odds = leaders_and_odds(scores)
        (best, _, totals), (scopes, scaled, oos) = leaders, self._odds_of_many(leaders)
        of_best = 1 / (scaled + oos)
        of_oos, is_accepted = oos * of_best, scopes > self._thresholds_of(best)
        factors = np.divide(scaled - 1, totals - 1, out=np.ones(len(best)), where=totals > 1)
        odds *= (of_best * factors)[:, None]
        is_overruled = np.where(is_accepted, oos > 1 - _TIE_BREAK, oos < 1 + _TIE_BREAK)
        for row in np.flatnonzero(is_overruled).tolist():
            of_best[row], of_oos[row], base, shrink = self._levelled(
                of_best[row], of_oos[row], is_accepted[row]
            )
            odds[row] = base + shrink * odds[row]
        odds[np.arange(len(best)), best] = of_best
        return odds, of_oos

    def fill_probabilities(self, scores: NDArray[np.float32], out: Floats) -> None:
        """Write a column for each of `classes`."""
        intents, oos = self.probabilities(scores)
        done = 0  # runs of intents are copied whole, which is faster than one column at a time
        for gaps, (place, label) in enumerate(self._gaps):
            out[:, done + gaps : place] = intents[:, done : place - gaps]
            out[:, place], done = oos if label == self.oos_label else 0, place - gaps
        out[:, done + len(self._gaps) :] = intents[:, done:]

    def _thresholds_of(self, best: NDArray[np.integer]) -> Floats | float:
        return self.thresholds.take(best) if self.intent_thresholds else self.threshold
