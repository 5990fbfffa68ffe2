"""A soft form of Fisher's linear discriminant, which tells a regression where to look.

A few examples cannot show which directions matter to one intent, but all the intents together
can: those in which their means differ, and not those in which each one's examples do.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder.encoder import Vectors
from hbbp._encoder.hyperparameters import Hyperparameters
from hbbp._encoder.optimisation import Array

_MAX_CELLS = 1 << 21  # of the rows that a covariance is estimated from


class Stretch(NamedTuple):
    """A symmetric linear map, which scales some orthonormal axes and leaves the rest alone."""

    axes: Vectors
    factors: Array

    def __call__(self, vectors: Vectors) -> Vectors:
        changes: Vectors = (vectors @ self.axes.T * (self.factors - 1)) @ self.axes
        return vectors + changes


def class_means(vectors: Vectors, sizes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Of vectors that are grouped in classes of these sizes."""
    return np.add.reduceat(vectors, np.cumsum(sizes) - sizes, dtype=np.float64) / sizes[:, None]


def discriminant(
    vectors: Vectors, sizes: NDArray[np.int64], hyper: Hyperparameters
) -> tuple[Stretch, Stretch]:
    """The map that damps variation within classes, then the one that stresses that between them."""
    means = class_means(vectors, sizes).astype(np.float32)
    axes, variances = _principal_axes(vectors - means.repeat(sizes, axis=0))
    shrinkage = hyper.within_shrinkage + hyper.within_rows / len(vectors)
    within = Stretch(axes, (1 + variances / shrinkage) ** -0.5)
    axes, variances = _principal_axes(within(means - means.mean(axis=0)))
    gains = (1 + variances) / (1 + variances / hyper.max_between_gain)
    return within, Stretch(axes, gains**0.5)


def _principal_axes(rows: Vectors) -> tuple[Vectors, Array]:
    """With the variance along each, in units of the mean over all dimensions."""
    sample = rows[:: 1 + rows.size // _MAX_CELLS]
    _, lengths, axes = np.linalg.svd(sample, full_matrices=False)
    return axes, lengths**2 * rows.shape[1] / max(lengths @ lengths, 1e-6)
