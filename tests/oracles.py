"""Slow, direct transcriptions of the formulas. They share no numerics with the package."""

import numpy as np
from scipy.special import expit, gammaln, log_expit, logsumexp

# In t = logit b every density here is smooth and dies away, so a plain sum converges very fast.
_T = np.sinh(np.linspace(-7.2, 7.2, 6001))
_LOG_STEP = np.log(np.gradient(_T))
B, _LOG_B, _LOG_REST = expit(_T), log_expit(_T), log_expit(-_T)


def log_likelihood(concentrations, sizes, counts):
    """Of each b on the grid: the product of the classes' Beta-Bernoulli likelihoods."""
    total = 0
    for c, n, m in zip(concentrations, sizes, counts, strict=True):
        total += gammaln(m + c * B) - gammaln(c * B) + gammaln(c) - gammaln(c + n)
        total += gammaln(n - m + c * expit(-_T)) - gammaln(c * expit(-_T))
    return total


def posterior_weights(c0, b0, concentrations, sizes, counts):
    """The posterior mass at each b of the grid."""
    log_density = c0 * b0 * _LOG_B + c0 * (1 - b0) * _LOG_REST + _LOG_STEP
    log_density = log_density + log_likelihood(concentrations, sizes, counts)
    return np.exp(log_density - logsumexp(log_density))


def posterior_mean(*arguments):
    return posterior_weights(*arguments) @ B


def unseen_rate(c0, concentrations, sizes):
    """c0 ∫ (1 - b)^(c0 - 1) q(b) db: the whole of the paper's sum over k."""
    log_q = log_likelihood(concentrations, sizes, [0] * len(sizes))
    return c0 * np.exp(logsumexp(_LOG_B + c0 * _LOG_REST + log_q + _LOG_STEP))


def dense_counts(features):
    """Texts × features: how often each text lists each feature."""
    counts = np.zeros((len(features.indptr) - 1, features.width))
    subwords = np.split(features.subwords, features.subword_indptr[1:-1])
    for row, members in zip(counts, np.split(features.indices, features.indptr[1:-1]), strict=True):
        np.add.at(row, members, 1)
        for word in members[members < len(subwords)]:
            np.add.at(row, subwords[word], 1)
    return counts
