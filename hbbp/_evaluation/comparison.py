"""`hbbp.compare`: what a new model changes."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hbbp._estimators.base import Classifier, check_classifier, fitted_model
from hbbp._evaluation import metrics
from hbbp._evaluation.evaluation import FIGURES, HEADLINE, headline
from hbbp._evaluation.naming import name_of_model, name_of_rows, notes_on_test_set
from hbbp._utils.display import counted
from hbbp._utils.labels import check_oos_lookalikes
from hbbp._utils.validation import Label, batches, in_order, labelled

SIGNIFICANCE = 0.05


class Change(NamedTuple):
    """A row that two models answer differently. Rows count from 0."""

    row: int
    text: str
    label: Label | None
    """The right answer, if labels were given."""
    old: Label
    new: Label


class IntentChanges(NamedTuple):
    """What changed for one label."""

    fixed: int
    """Rows that have it, which only the new model gets right."""
    broken: int
    """Rows that have it, which only the old model gets right."""
    gained: int
    """Rows that only the new model answers with it."""
    lost: int
    """Rows that only the old model answers with it."""


def compare(
    old: Classifier,
    new: Classifier,
    texts: Iterable[str],
    labels: Iterable[Label] | None = None,
    *,
    report: str | os.PathLike[str] | None = None,
) -> Comparison:
    """What a new model fixes and breaks or, without labels, which answers change.

    Args:
        old: The fitted classifier in use.
        new: The one that may replace it.
        texts: Queries that neither was trained on, or a log.
        labels: The right label of each, if known.
        report: Where to write an HTML report. It needs the extra `hbbp[report]`.
    """
    old, new = check_classifier(old, "old"), check_classifier(new, "new")
    if labels is not None:
        texts, labels = labelled(texts, labels)
    elif not (texts := [text for batch in batches(texts) for text in batch]):
        raise ValueError("texts is empty")
    comparison = Comparison(old, new, texts, labels)
    if report is not None:
        comparison.save_report(report)
    return comparison


class Comparison:
    """What `hbbp.compare` found. `print` it for a summary.

    Attributes:
        rows: How many rows were compared.
        changed: The rows whose answer differs.
        fixed: Those that only the new model gets right.
        broken: Those that only the old model gets right.
        by_intent: The counts of each label that has a change, the largest losses first.
        figures: The old and the new coverage and, given labels, precision and overall accuracy.
        p_value: The chance of so uneven a split into fixed and broken if the models were equally
            good, by McNemar's exact test on distinct rows. None without labels.
        verdict: "better" or "worse" if `p_value` is below 0.05, and otherwise "within noise".
            None without labels.
        notes: Anything that limits what the figures mean.
    """

    def __init__(
        self, old: Classifier, new: Classifier, texts: list[str], labels: list[Label] | None
    ) -> None:
        self.rows, self.notes = len(texts), []
        self.old_name, self.new_name = name_of_model(old), name_of_model(new)
        self.data_name = name_of_rows(texts, labels)
        before, after = old.classify_batch(texts), new.classify_batch(texts)
        was, now = before.label.astype(object), after.label.astype(object)
        old_oos, new_oos = (fitted_model(model).decision.oos_label for model in (old, new))
        if new_oos is not None:  # a rejection is the same answer under any name
            was[before.out_of_scope] = new_oos

        if labels is None:
            coverages = (float(1 - answers.out_of_scope.mean()) for answers in (before, after))
            self.figures: dict[str, tuple[float | None, ...]] = {"coverage": tuple(coverages)}
        else:
            decision = fitted_model(new).decision
            if None not in (old_oos, new_oos) and old_oos not in decision.column_of:
                labels = [decision.columns[-1] if k == old_oos else k for k in labels]
            check_oos_lookalikes(labels, new_oos, decision.intents)
            truth = np.array(labels, object)
            pairs = (
                headline(was == truth, before.out_of_scope),
                headline(now == truth, after.out_of_scope),
            )
            self.figures = dict(zip(HEADLINE, zip(*pairs, strict=True), strict=True))
            for name, model, oos in ("old", old, old_oos), ("new", new, new_oos):
                own = [oos if k == new_oos and oos is not None else k for k in labels]
                self.notes += notes_on_test_set(model, texts, own, f"the {name} model")

        self.changed = [
            Change(row, texts[row], None if labels is None else labels[row], was[row], now[row])
            for row in np.flatnonzero(was != now).tolist()
        ]
        self.fixed = [change for change in self.changed if change.new == change.label]
        self.broken = [change for change in self.changed if change.old == change.label]
        self.by_intent = self._by_intent()
        self.p_value: float | None = None
        self.verdict: str | None = None
        if labels is not None:
            # A repeated row is one observation, however often it comes.
            scorer = fitted_model(new).table_scorer
            wins, losses = (
                len(set(scorer.normalise([change.text for change in changes])))
                for changes in (self.fixed, self.broken)
            )
            self.p_value = metrics.mcnemar(wins, losses)
            direction = "better" if wins > losses else "worse"
            self.verdict = direction if self.p_value < SIGNIFICANCE else "within noise"

    def _by_intent(self) -> dict[Label, IntentChanges]:
        counters = (
            Counter(change.new for change in self.fixed),
            Counter(change.old for change in self.broken),
            Counter(change.new for change in self.changed),
            Counter(change.old for change in self.changed),
        )
        found = [
            (label, IntentChanges(*(counter[label] for counter in counters)))
            for label in in_order(counters[2] + counters[3])
        ]
        return dict(sorted(found, key=lambda own: (own[1].fixed - own[1].broken, -own[1].lost)))

    def summary(self) -> str:
        """The counts and the verdict, in a sentence or two."""
        changed = f"{len(self.changed):,} of {counted(self.rows, 'answer')} changed"
        if self.verdict is None:
            return f"{changed}."
        subject = "The difference is" if self.verdict == "within noise" else "The new model is"
        return (
            f"{changed}: {len(self.fixed):,} fixed and {len(self.broken):,} broken. "
            f"{subject} {self.verdict} (p = {self.p_value:.3g})."
        )

    def figure_rows(self) -> list[list[str]]:
        """Each figure's title, and its old and new values, for a table."""
        return [
            [FIGURES[name][0], *("none" if value is None else f"{value:.1%}" for value in values)]
            for name, values in self.figures.items()
        ]

    def groups(self) -> dict[str, list[tuple[Change, int]]]:
        """The distinct changes under their titles, each with its repeats, the commonest first."""
        others = [change for change in self.changed if change.label not in (change.old, change.new)]
        title = "Changed" if self.verdict is None else "Wrong before and after"
        groups = {"Broken": self.broken, "Fixed": self.fixed, title: others}
        return {title: _distinct(changes) for title, changes in groups.items() if changes}

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Write one self-contained HTML page. It needs the extra `hbbp[report]`.

        Args:
            path: Where to write it.
        """
        from hbbp._report import pages  # noqa: PLC0415  (an extra, and 0.6 s)

        pages.write("comparison.html", path, found=self)

    def __repr__(self) -> str:
        lines = [f"{title:<18}{old:>7} →{new:>7}" for title, old, new in self.figure_rows()]
        return "\n".join([self.summary(), *lines, *self.notes])


def _distinct(changes: list[Change]) -> list[tuple[Change, int]]:
    firsts = {change[1:]: change for change in reversed(changes)}
    return [(firsts[key], rows) for key, rows in Counter(c[1:] for c in changes).most_common()]
