"""The inference kernels, against quadrature."""

import numpy as np
import oracles
import pytest
from conftest import csr_of
from scipy.optimize import brentq

from hbbp._core import Hierarchy, random_stream
from hbbp._training.posterior import Sampling, infer, root_concentration

CASES = {  # c0, b0, c_j, n_j, m_j
    "rare word": (160, 1e-4, [2] * 40, [100] * 40, [1, 3] + [0] * 38),
    "mode at zero": (160, 0, [2] * 40, [100] * 40, [1] + [0] * 39),
    "stop word": (160, 1e-3, [50] * 30, [100] * 30, list(range(20, 80, 2))),
    "uneven classes": (20, 0.01, [0.1, 3, 80, 400], [1, 7, 120, 900], [1, 0, 17, 2]),
    "one class, mode inside": (5, 0, [100, 100], [100, 100], [60, 0]),
    "c0 below one": (0.3, 0, [1, 1], [2, 3], [1, 2]),
    "nearly every example": (4, 0.2, [5] * 6, [20] * 6, [20, 20, 19, 20, 20, 20]),
    "every example": (2, 0, [3] * 4, [10] * 4, [10] * 4),
    "every example, c0 below one": (0.5, 0, [1], [1], [1]),
    "flat": (1, 0, [1], [1], [1]),
    "an empty class": (8, 0, [1, 2, 1], [5, 5, 0], [2, 1, 0]),
    "tiny concentrations": (10, 0, [1e-4] * 3, [30] * 3, [30, 2, 0]),
    "huge concentrations": (10, 0, [1e5] * 3, [30] * 3, [9, 2, 0]),
}
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def cells(counts):
    classes = np.flatnonzero(counts).astype(np.int32)
    return classes, np.array(counts, np.float32)[classes]


def estimate(case, draws, seed):
    c0, b0, concentrations, sizes, counts = case
    hierarchy, matrix = Hierarchy(c0, concentrations, sizes), csr_of([cells(counts)])
    sampling = Sampling(draws, 1, 0, seed)
    return infer(hierarchy, matrix, np.zeros(1, np.int64), np.array([b0], float), sampling).means[0]


def trace(case, draws=1):
    c0, b0, concentrations, sizes, counts = case
    return Hierarchy(c0, concentrations, sizes).trace(*cells(counts), b0, draws, 7)


def test_the_generator_gives_splitmix64s_known_answers():
    assert random_stream(1234567, 3) == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]
    assert random_stream(0, 1) == [0xE220A8397B1DCDAF]


@every_case
def test_the_posterior_mean_converges_to_quadrature(case):
    assert estimate(case, 50_000, 1) == pytest.approx(oracles.posterior_mean(*case), rel=0.01)


@every_case
def test_thirty_draws_are_close(case):
    errors = [estimate(case, 30, seed) / oracles.posterior_mean(*case) - 1 for seed in range(40)]
    assert np.sqrt(np.mean(np.square(errors))) < 0.07  # a plain mean is off by 0.18 when α = 1


@every_case
def test_the_chain_is_distributed_as_the_posterior(case):
    chain = np.sort(trace(case, 40_000)[2])
    weights = oracles.posterior_weights(*case)
    true_quantiles = np.interp(chain, oracles.B, np.cumsum(weights) - weights / 2)
    assert np.abs(true_quantiles - np.linspace(0, 1, len(chain))).max() < 0.02
    assert 0 < chain[0] <= chain[-1] < 1


@pytest.mark.parametrize("name", ["rare word", "mode at zero"])
def test_the_proposal_is_the_papers_gamma(name):
    c0, b0, concentrations, sizes, counts = CASES[name]
    shape = c0 * b0 + np.count_nonzero(counts)

    def rate(b):
        total = (c0 * (1 - b0) - 1) / (1 - b)
        for c, n, m in zip(concentrations, sizes, counts, strict=True):
            total -= sum(c / (c * b + i) for i in range(1, m))
            total += sum(c / (c * (1 - b) + i) for i in range(n - m))
        return total

    true_mode = brentq(lambda b: shape - 1 - b * rate(b), 0, 0.5, xtol=1e-15)
    mode, proposal, _ = trace(CASES[name])
    assert mode == pytest.approx(true_mode, rel=1e-6)
    assert proposal["is_gamma"]
    assert (proposal["first"], proposal["second"]) == pytest.approx((shape, rate(true_mode)))


@every_case
@pytest.mark.parametrize("terms", [0, 1, 20, 500])
def test_the_unseen_rate_matches_quadrature_for_any_number_of_terms(case, terms):
    c0, _, concentrations, sizes, _ = case
    rate = Hierarchy(c0, concentrations, sizes).unseen_rate(terms, 1000, 3)
    assert rate == pytest.approx(oracles.unseen_rate(c0, concentrations, sizes), rel=0.01)


def test_the_seed_decides_the_estimate():
    case = CASES["uneven classes"]
    assert estimate(case, 30, 5) == estimate(case, 30, 5) != estimate(case, 30, 6)


def test_only_words_with_the_same_counts_share_a_posterior():
    rows = [[3, 1, 0], [1, 3, 0], [3, 0, 1], [3, 1, 0]]
    hierarchy = Hierarchy(5, [2, 2, 9], [10, 10, 10])
    matrix, masses = csr_of([cells(row) for row in rows]), np.array([0, 0, 0, 0.1])
    means = infer(hierarchy, matrix, np.arange(4), masses, Sampling(30, 1, 0, 0)).means
    assert means[0] == means[1]
    assert len(set(means)) == 3


def test_the_root_concentration_solves_the_papers_equation():
    c0 = root_concentration(6000, 8.13, 15_100)
    assert c0 == pytest.approx((6000 - 8.13) / (8.13 * np.log((c0 + 15_100) / (c0 + 1))))


@pytest.mark.parametrize(("words", "texts", "edge"), [(30, 10, 1000), (3, 10, 0.01), (3, 1, 0.01)])
def test_the_root_concentration_stays_in_range_without_a_root(words, texts, edge):
    assert root_concentration(words, 3.0, texts) == pytest.approx(edge)
