"""Choose the threshold from held-out rows."""

import math

import numpy as np
from numpy.typing import NDArray

from hbbp._model import hyperparameters
from hbbp._model.calibration import Calibration, Goal, left_out_note
from hbbp._model.decision import MIN_THRESHOLD, Floats
from hbbp._utils.validation import Label

MIN_ROWS_OF_A_KIND = 5
"""In scope and OOS, to say anything of how they mix."""

Mask = NDArray[np.bool_]


class _TooFewRowsError(ValueError):
    pass


def calibrate(
    goal: Goal, scopes: Floats, is_oos: Mask, is_right: Mask, is_new: Mask, oos_label: Label
) -> Calibration:
    """`is_right` is of the best intent. A scope score of ±∞ is one that no threshold will change.

    A row that was trained on scores better than a new one would, so only `is_new` rows count.
    """
    left_out = int((~is_new).sum())
    scopes = np.where(is_new, scopes, np.nan)  # so that a message can name a row by its place
    try:
        threshold = max(_threshold(goal, scopes, is_oos, is_right, oos_label), MIN_THRESHOLD)
    except _TooFewRowsError as error:
        advice = f"; {left_out_note(left_out)}: use held-out rows" if left_out else ""
        if "out-of-scope" in str(error):
            advice += "; min_precision and max_false_rejection need none"
        raise ValueError(f"too few rows: {goal} needs {error}{advice}") from None
    in_scope, oos = is_new & ~is_oos, is_new & is_oos
    return Calibration(
        *goal,
        threshold,
        int(in_scope.sum()),
        int(oos.sum()),
        accuracy=_rate(is_right[in_scope] & (scopes[in_scope] > threshold)),
        false_rejection=_rate(scopes[in_scope] <= threshold),
        oos_recall=_rate(scopes[oos] <= threshold),
        left_out_rows=left_out,
    )


def _threshold(goal: Goal, scopes: Floats, is_oos: Mask, is_right: Mask, oos_label: Label) -> float:
    is_new, oos_rows = ~np.isnan(scopes), f"out-of-scope rows (labelled {oos_label!r})"
    in_scope, oos = scopes[is_new & ~is_oos], scopes[is_new & is_oos]
    rows = scopes[is_new], is_oos[is_new], is_right[is_new]
    if goal.target is None:
        _need(MIN_ROWS_OF_A_KIND, len(in_scope), "in-scope rows")
        _need(MIN_ROWS_OF_A_KIND, len(oos), oos_rows)
        return _most_accurate(*rows)
    if goal.name == "min_precision":
        return _precise_enough(goal.target, *rows)
    if goal.name == "oos_recall":
        threshold = -_conformal_quantile(-oos, 1 - goal.target, oos_rows)
    else:
        threshold = _conformal_quantile(in_scope, goal.target, "in-scope rows")
        if -math.inf < threshold < MIN_THRESHOLD:
            wordless = np.flatnonzero(~is_oos & (scopes < MIN_THRESHOLD) & np.isfinite(scopes))
            raise ValueError(
                f"{goal} cannot be met: a text without words is always rejected, and "
                f"{len(wordless):,} in-scope rows have none, such as texts[{wordless[0]}]"
            )
    if math.isinf(threshold):
        raise ValueError(f"the intents' own thresholds decide too many rows to aim for {goal}")
    return threshold if goal.name == "oos_recall" else math.nextafter(threshold, -math.inf)


def _need(needed: int, rows: int, kind: str) -> None:
    if rows < needed:
        raise _TooFewRowsError(f"at least {needed:,} {kind}, and there are {rows:,}")


def _rows_for(share: float) -> int:
    """The fewest rows among which a new one is the lowest with a chance of `share` or less."""
    return max(math.ceil(round(1 / share, 6)) - 1, 1)


def _conformal_quantile(values: Floats, share: float, kind: str) -> float:
    """The value that a new one falls below with a chance of at most `share`.

    A new query ranks evenly among n held-out ones, so is below the k-th with chance k/(n+1).
    """
    _need(_rows_for(share), len(values), kind)
    rank = math.floor(round(share * (len(values) + 1), 9))  # 0.29 · 100 is under 29 in binary
    rank = min(max(rank, 1), len(values))
    return float(np.partition(values, rank - 1)[rank - 1])


def _cuts(scopes: Floats) -> Floats:
    """The default threshold, one below each row that a threshold can move, and one above all."""
    movable = np.unique(scopes[np.isfinite(scopes) & (scopes > MIN_THRESHOLD)])
    return np.unique(np.concatenate([[0], np.nextafter(movable, -np.inf), movable[-1:]]))


def _above(scopes: Floats, cuts: Floats) -> NDArray[np.intp]:
    return len(scopes) - np.searchsorted(np.sort(scopes), cuts, "right")


def _most_accurate(scopes: Floats, is_oos: Mask, is_right: Mask) -> float:
    """The mean of the cuts, each weighted by e^(rows right): the single best one is noisier."""
    cuts = _cuts(scopes)
    right = _above(scopes[is_right], cuts) - _above(scopes[is_oos], cuts)
    widths = np.diff(cuts, prepend=cuts[0] - 1)  # each cut stands for the gap below it
    weights = widths * np.exp(np.maximum(right - right.max(), -300.0))
    return float(np.average(cuts - widths / 2, weights=weights))


def _precise_enough(target: float, scopes: Floats, is_oos: Mask, is_right: Mask) -> float:
    """The lowest cut at which a lower bound on precision meets the target.

    The rows' own precision would flatter, because the cut is chosen where it happens to be high.
    """
    hyper = hyperparameters.MARGINS
    needed = math.ceil(hyper.reach_margin**2 * target / (1 - target))
    _need(needed, int((~is_oos).sum()), "in-scope rows")
    # Below the most accurate cut, most of the answers gained are wrong. Without OOS rows nothing
    # shows where that is, so the default threshold stands in.
    lowest = _most_accurate(scopes, is_oos, is_right) if is_oos.sum() >= MIN_ROWS_OF_A_KIND else 0
    cuts = _cuts(scopes)
    cuts = np.append(lowest, cuts[cuts > lowest])
    counts = _above(scopes[is_right], cuts), _above(scopes, cuts)
    if (most := _wilson_bound(*counts, hyper.reach_margin).max()) < target:
        raise ValueError(
            f"min_precision={target:g} cannot be reached: these rows support at most "
            f"{math.floor(100 * max(most, 0)) / 100:g}, allowing for sampling error. Ask for less, "
            "use more rows, or add examples for the mistakes that evaluation shows"
        )
    return float(cuts[np.argmax(_wilson_bound(*counts, hyper.precision_margin) >= target)])


def _wilson_bound(hits: NDArray[np.intp], rows: NDArray[np.intp], z: float) -> Floats:
    """The lower end of Wilson's score interval, `z` standard errors wide."""
    spread = z * np.sqrt(hits * (rows - hits) / np.maximum(rows, 1) + z * z / 4)
    bound: Floats = (hits + z * z / 2 - spread) / (rows + z * z)
    return bound


def _rate(hits: Mask) -> float | None:
    return float(hits.mean()) if len(hits) else None
