"""Softmax regression on vectors, with a prior that all the classes share.

A few examples cannot show which directions matter to one class, but all the classes together can.
As in Fisher's linear discriminant, those in which a class's own examples differ are damped, and
those that tell classes apart are stressed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder.encoder import Vectors
from hbbp._encoder.hyperparameters import Hyperparameters
from hbbp._encoder.optimisation import Array, cross_entropy, minimise
from hbbp._utils.progress import Progress, part

_TOLERANCE = 1e-4
_BLOCK_CELLS = 1 << 18
_MAX_COVARIANCE_CELLS = 1 << 21  # of the rows that one is estimated from
_MAX_REFITTED_ROWS = 4000  # with more, a second round only costs time


class _Stretch(NamedTuple):
    """A symmetric linear map, which scales some orthonormal axes and leaves the rest alone."""

    axes: Vectors
    factors: Array

    def __call__(self, vectors: Vectors) -> Vectors:
        changes: Vectors = (vectors @ self.axes.T * (self.factors - 1)) @ self.axes
        return vectors + changes


def class_means(vectors: Vectors, sizes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Of vectors that are grouped in classes of these sizes."""
    return np.add.reduceat(vectors, np.cumsum(sizes) - sizes, dtype=np.float64) / sizes[:, None]


def regress(
    vectors: Vectors,
    sizes: NDArray[np.int64],
    costs: Array,
    intercept_scaling: float,
    hyper: Hyperparameters,
    progress: Progress,
) -> tuple[Vectors, Array]:
    """Each class's weights and intercept. `costs` is each class's C."""
    means = class_means(vectors, sizes).astype(np.float32)
    axes, variances = _principal_axes(vectors - means.repeat(sizes, axis=0))
    shrinkage = hyper.within_shrinkage + hyper.within_rows / len(vectors)
    within = _Stretch(axes, (1 + variances / shrinkage) ** -0.5)

    truth, whitened = np.repeat(np.arange(len(sizes)), sizes), within(vectors)
    constant = np.full(len(vectors), intercept_scaling, np.float32)
    # The means show which directions to stress, and then the weights show it better.
    weights, rounds = within(means - means.mean(axis=0)), 1 + (len(truth) <= _MAX_REFITTED_ROWS)
    for done in range(rounds):
        axes, variances = _principal_axes(weights)
        between = _Stretch(axes, np.sqrt((1 + variances) / (1 + variances / hyper.max_stress)))
        inputs = np.column_stack([between(whitened), constant])
        share = part(progress, done / rounds, (done + 1) / rounds)
        solution = _softmax_regression(inputs, truth, costs.astype(np.float32), share)
        weights = between(solution[:, :-1])
    return within(weights), solution[:, -1] * intercept_scaling


def _principal_axes(rows: Vectors) -> tuple[Vectors, Array]:
    """With the variance along each, in units of the mean over all dimensions."""
    sample = rows[:: 1 + rows.size // _MAX_COVARIANCE_CELLS]
    _, lengths, axes = np.linalg.svd(sample, full_matrices=False)
    return axes, lengths**2 * rows.shape[1] / max(lengths @ lengths, 1e-6)


def _softmax_regression(
    inputs: Array, truth: NDArray[np.intp], class_costs: Array, progress: Progress
) -> Array:
    """The weights, with shape (classes, inputs)."""
    classes, costs = len(class_costs), class_costs[truth]
    step = max(256, _BLOCK_CELLS // classes)

    def objective(weights: Array) -> tuple[float, Array]:
        value, gradient = float(np.vdot(weights, weights)) / 2, weights.copy()
        for start in range(0, len(inputs), step):
            rows = slice(start, start + step)
            losses, errors = cross_entropy(inputs[rows] @ weights.T, truth[rows])
            errors *= costs[rows, None]
            value += float(losses @ costs[rows])
            gradient += errors.T @ inputs[rows]
        return value, gradient

    start = np.zeros((classes, inputs.shape[1]), np.float32)
    return minimise(objective, start, _TOLERANCE, progress)
