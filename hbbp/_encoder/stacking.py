"""Learn the blend's weights and its gate from held-out rows."""

from functools import partial
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder.blend import Blend
from hbbp._encoder.encoder import Vectors, unreadable_cosine
from hbbp._encoder.hyperparameters import Hyperparameters
from hbbp._encoder.optimisation import Array, cross_entropy, minimise


class HeldOut(NamedTuple):
    """In-scope training rows, as scored by a table and a head that never saw them."""

    table: Array
    logits: Array
    sureness: Array
    truth: NDArray[np.intp]


def fit_blend(
    folds: list[HeldOut], rows: int, probes: Vectors, contrast: float, hyper: Hyperparameters
) -> Blend:
    """For a model of this many training rows."""
    table_weight, encoder_weight, gate, rejection_gate = _weights_and_gates(folds, hyper)
    takeover = float(np.interp(contrast, hyper.takeover_contrast, [0, 1]))
    for_size = partial(np.interp, log(rows), np.log([1000, 10_000]))
    return Blend(
        table_weight,
        encoder_weight,
        max(gate, float(for_size(hyper.min_gate))),
        max(rejection_gate, float(for_size(hyper.min_rejection_gate))),
        hyper.scope_share * min(1, encoder_weight / hyper.trusted_weight),
        hyper.log_odds_per_closeness,
        unreadable_cosine(probes, hyper.unreadable_similarity),
        takeover * min(1, encoder_weight / hyper.takeover_weight),
        hyper.takeover_cost,
        hyper.ambiguity_cost,
        hyper.small_talk_per_lead,
        hyper.small_talk_per_closeness,
        hyper.small_talk_at_ends,
        hyper.clear_lead,
        hyper.max_sentences,
    )


def _weights_and_gates(folds: list[HeldOut], hyper: Hyperparameters) -> tuple[float, ...]:
    """The weights that make held-out labels likeliest, and the gates that lose few of them."""
    prior = np.array([hyper.prior_table_weight, hyper.prior_encoder_weight])
    if not folds:
        return float(prior[0]), float(prior[1]), 0, 0
    table, logits, sure, truth = map(np.concatenate, zip(*folds, strict=True))
    opinions = np.stack([table[:, :-1], logits[:, : table.shape[1] - 1]], axis=2)

    def objective(weights: Array) -> tuple[float, Array]:
        losses, errors = cross_entropy(opinions @ weights, truth)
        pull = hyper.prior_precision * (weights - prior)
        value = losses.sum() + pull @ (weights - prior) / 2
        return float(value), np.tensordot(errors, opinions, 2) + pull

    weights = np.maximum(minimise(objective, prior, 1e-7), [hyper.min_table_weight, 0])
    is_corrected = ((opinions @ weights).argmax(axis=1) == truth) & (
        opinions[:, :, 0].argmax(axis=1) != truth
    )
    shortfalls, missed = table[:, -1] - table[:, :-1].max(axis=1), hyper.missed_share * len(truth)
    gates = [np.sort(own[is_corrected])[::-1][int(missed) :] for own in (sure, shortfalls)]
    return *weights.tolist(), *(float(own.max(initial=0)) for own in gates)
