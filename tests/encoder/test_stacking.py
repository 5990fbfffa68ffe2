import numpy as np
import pytest

from hbbp._encoder.encoder import PROBES
from hbbp._encoder.hyperparameters import DEFAULTS
from hbbp._encoder.stacking import HeldOut, fit_blend

ROWS, INTENTS = 1000, 5
SURENESS = np.linspace(0, 20, ROWS)


def blend(table_is_right, encoder_is_right, oos_scores=0):
    """From held-out rows on which each of the two is right, or else picks a random intent."""
    generator = np.random.default_rng(0)
    truth = generator.integers(INTENTS, size=ROWS)

    def scores(is_right, columns):
        guesses = np.where(is_right, truth, generator.integers(INTENTS, size=ROWS))
        return 4 * np.eye(columns)[guesses]

    table, logits = scores(table_is_right, INTENTS + 1), scores(encoder_is_right, INTENTS)
    table[:, -1] = oos_scores
    probes = np.eye(len(PROBES), dtype=np.float32)
    return fit_blend([HeldOut(table, logits, SURENESS, truth)], 10_000, probes, 1.0, DEFAULTS)


@pytest.mark.parametrize("limit", [5, 12])
def test_the_gate_is_where_the_encoder_stops_correcting_the_table(limit):
    assert blend(limit < SURENESS, True).gate == pytest.approx(limit, abs=0.3)


def test_a_table_that_needs_no_correcting_gets_the_lowest_gates():
    found = blend(True, True)
    assert found.gate == DEFAULTS.min_gate[1]
    assert found.rejection_gate == DEFAULTS.min_rejection_gate[1]


@pytest.mark.parametrize("limit", [5, 12])
def test_the_rejection_gate_is_where_the_encoder_stops_correcting_the_table(limit):
    found = blend(limit < SURENESS, True, oos_scores=4 + SURENESS)
    assert found.rejection_gate == pytest.approx(limit, abs=0.3)


def test_an_encoder_that_guesses_gets_little_weight_and_little_say_in_the_scope():
    useless, useful = blend(SURENESS > 2, False), blend(SURENESS > 2, True)
    assert useless.encoder_weight < 0.2 < 1 < useful.encoder_weight
    assert useless.scope_share < useful.scope_share / 4
    assert useless.takeover < useful.takeover
