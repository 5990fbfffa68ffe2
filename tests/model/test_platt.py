"""The scaling that is fitted to rows which were drawn from a known one."""

import numpy as np
import pytest

from hbbp._model.decision import MIN_THRESHOLD, Scaling
from hbbp._model.platt import fit_scaling

TRUTH = Scaling(weight=0.4, power=0.6, slope=0.7, offset=1.5, floor=0.05)


def drawn(rows):
    generator = np.random.default_rng(0)
    scopes, totals = generator.uniform(-4, 12, rows), 1 + np.exp(generator.uniform(-4, 2, rows))
    others, oos = TRUTH.others(totals), TRUTH.floor + np.exp(TRUTH.offset - TRUTH.slope * scopes)
    draws = generator.random(rows) * (1 + others + oos)
    return scopes, totals, draws > 1 + others, draws < 1


def test_the_scaling_is_recovered():
    assert fit_scaling(*drawn(20_000)) == pytest.approx(TRUTH, rel=0.2)


def test_rows_without_words_are_left_out():
    rows = drawn(300)
    wordless = [2 * MIN_THRESHOLD] * 20, [9.0] * 20, [False, True] * 10, [False] * 20
    assert fit_scaling(*map(np.append, rows, wordless, strict=True)) == fit_scaling(*rows)


def test_without_oos_rows_the_odds_of_oos_are_not_fitted():
    rows = drawn(300)
    assert fit_scaling(*(values[~rows[2]] for values in rows)).offset is None
