"""What is learnt from the examples' vectors: which class a text is, and how close it is to it."""

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder.blend import Linear
from hbbp._encoder.encoder import UNRELATED, Vectors, background
from hbbp._encoder.hyperparameters import Hyperparameters
from hbbp._encoder.optimisation import Array
from hbbp._encoder.regression import class_means, regress
from hbbp._scoring.table import rounded
from hbbp._utils.progress import Progress, silent

_INTERCEPT_SCALING = 0.2
_MAX_REQUESTS = 3000  # that small talk is told from


def fit_intents(
    vectors: Vectors,
    sizes: NDArray[np.int64],
    probes: Vectors,
    hyper: Hyperparameters,
    progress: Progress,
) -> tuple[Linear, Linear]:
    """The logits and the closeness. The last class is OOS, which may be empty."""
    weights, intercepts = fit_logits(vectors, sizes[sizes > 0], probes, hyper, progress)
    closeness = fit_closeness(vectors[: sizes[:-1].sum()], sizes[:-1], probes, hyper)
    weights[: len(sizes) - 1] += hyper.closeness_weight * closeness.weights
    intercepts[: len(sizes) - 1] += hyper.closeness_weight * closeness.intercepts
    return Linear(rounded(weights), intercepts), closeness


def fit_small_talk(
    requests: Vectors, small_talk: Vectors, probes: Vectors, hyper: Hyperparameters
) -> Linear:
    """Logistic regression. The unrelated probes stand for requests that are out of scope."""
    sample = requests[:: 1 + len(requests) // _MAX_REQUESTS]
    vectors = np.concatenate([sample, probes[: len(UNRELATED)], small_talk])
    sizes = np.array([len(vectors) - len(small_talk), len(small_talk)])
    weights, intercepts = fit_logits(vectors, sizes, probes, hyper, silent)
    return Linear(rounded(np.diff(weights, axis=0)), np.diff(intercepts) - hyper.small_talk_margin)


def fit_logits(
    vectors: Vectors,
    sizes: NDArray[np.int64],
    probes: Vectors,
    hyper: Hyperparameters,
    progress: Progress,
) -> Linear:
    """Softmax regression, on vectors grouped in classes of these sizes."""
    centre, scale = vectors.mean(axis=0), (1 - background(vectors, probes)) ** -0.5
    inputs, costs = (vectors - centre) * scale, hyper.cost / np.sqrt(sizes)
    weights, intercepts = regress(inputs, sizes, costs, _INTERCEPT_SCALING, hyper, progress)
    weights = rounded(weights * scale)
    return Linear(weights, intercepts - weights @ centre)


def fit_closeness(
    vectors: Vectors, sizes: NDArray[np.int64], probes: Vectors, hyper: Hyperparameters
) -> Linear:
    """A text's mean cosine to each intent's examples, in units of theirs to one another.

    So a tight intent asks for more than a loose one. Zero is the border of the intent. An encoder
    that finds all the examples alike, as it does in a script it cannot read, gives about zero.
    """
    means, floor, cohesion, others = _similarities(vectors, sizes, probes, hyper)
    border = others + hyper.border * np.maximum(cohesion - others, 0)
    unit = (1 - floor) * np.maximum(cohesion, hyper.min_cohesion)
    intercepts = -(floor + (1 - floor) * border) / unit
    return Linear(rounded(means / unit[:, None]), intercepts.astype(np.float32))


def contrast(
    vectors: Vectors, sizes: NDArray[np.int64], probes: Vectors, hyper: Hyperparameters
) -> float:
    """The share of an intent's cohesion that other intents' examples lack, on average.

    It is low where the encoder does not know the language, and sees little but that language.
    """
    _, _, cohesion, others = _similarities(vectors, sizes, probes, hyper)
    return float(np.mean((cohesion - others) / np.maximum(cohesion, hyper.min_cohesion)))


def _similarities(
    vectors: Vectors, sizes: NDArray[np.int64], probes: Vectors, hyper: Hyperparameters
) -> tuple[Array, float, Array, Array]:
    """Each intent's mean vector, the cosine of unrelated texts, and on a scale from that to 1,
    the similarity of an intent's examples to one another and to other intents'."""
    floor = background(vectors, probes)
    means = class_means(vectors, sizes)
    squares = (means**2).sum(axis=1)
    # An example's summed cosine to the rest of its intent, and its mean cosine to other intents
    within = (sizes * squares - 1 - (sizes - 1) * floor) / (1 - floor)
    others = np.zeros(1)
    if len(sizes) > 1:
        others = ((means @ means.sum(axis=0) - squares) / (len(sizes) - 1) - floor) / (1 - floor)
    usual = others + hyper.prior_cohesion * (1 - others)
    cohesion = (within + hyper.prior_cohesion_rows * usual) / (
        sizes - 1 + hyper.prior_cohesion_rows
    )
    return means, floor, cohesion, others
