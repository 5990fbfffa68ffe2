"""`hbbp.discover`."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hbbp._discovery import hyperparameters
from hbbp._discovery.description import describe
from hbbp._discovery.grouping import find_topics
from hbbp._discovery.reading import requests
from hbbp._discovery.result import Discovery
from hbbp._discovery.tree import grow
from hbbp._discovery.vectors import Numbers
from hbbp._discovery.weighting import weigh, with_encoder
from hbbp._estimators.base import Classifier, check_classifier, fitted_model
from hbbp._model.state import Model
from hbbp._utils.progress import Progress, part, silent
from hbbp._utils.validation import batches, check_count


def discover(
    texts: Iterable[str],
    model: Classifier | None = None,
    *,
    min_size: int | None = None,
    progress: Progress | None = None,
) -> Discovery:
    """Group texts into topics, choosing how many. The same texts in any order give the same topics.

    Args:
        texts: Usually the queries that a model rejected. All are grouped; none is classified.
        model: A fitted classifier. It lends its knowledge of words and its encoder, if it
            has one, and gives each topic a nearest intent.
        min_size: The fewest texts that make a topic. By default from 3 to 7, rising with the size
            of the log's typical topic.
        progress: Called with the share of the work that is done, from 0 to 1.
    """
    fitted = None if model is None else fitted_model(check_classifier(model, "model"))
    if min_size is not None:
        min_size = check_count(min_size, "min_size", 2, 10**9)
    progress, hyper = progress or silent, hyperparameters.DEFAULTS
    progress(0.0)
    distinct, leaves, leaf_of_text = _distinct(texts, fitted)
    no_tree = np.empty((0, 4))
    if not leaves:
        progress(1.0)
        return Discovery(leaf_of_text.copy(), [], no_tree, leaves, leaf_of_text, no_tree)

    vectors = weigh(distinct, None if fitted is None else fitted.table_scorer.table, hyper)
    if (encoder := getattr(model, "encoder_", None)) is not None:
        vectors = with_encoder(
            vectors, leaves, encoder, hyper.encoder_share, part(progress, 0, 0.7)
        )
        progress = part(progress, 0.7, 1)
    progress(0.05)
    linkage = grow(vectors, part(progress, 0.05, 0.7))
    repeats = np.bincount(leaf_of_text[leaf_of_text >= 0])
    groups = find_topics(vectors, linkage, repeats, min_size, hyper, part(progress, 0.7, 0.95))
    groups = _largest_first(groups, repeats)

    topics, topic_linkage = [], no_tree
    if groups.max() >= 0:
        topics = list(describe(leaves, repeats, vectors, groups, fitted))
        topic_linkage = grow(vectors.sums(groups).unit())
    progress(1.0)
    labels = np.append(groups, -1)[leaf_of_text]
    return Discovery(labels, topics, linkage, leaves, leaf_of_text, topic_linkage)


def _distinct(
    texts: Iterable[str], model: Model | None
) -> tuple[list[bytes], list[str], NDArray[np.intp]]:
    """The sorted normalised texts, the commonest way each was written, and each row's place."""
    rows = [text for batch in batches(texts) for text in batch]
    counts = Counter(rows)
    written = sorted(counts, key=lambda text: (counts[text], text))  # so the commonest is last
    normalised = requests(written, model)
    commonest = dict(zip(normalised, written, strict=True))
    distinct = sorted(filter(None, commonest))
    numbers = {text: number for number, text in enumerate(distinct)} | {b"": -1}
    places = dict(zip(written, map(numbers.__getitem__, normalised), strict=True))
    leaf_of_text = np.fromiter(map(places.__getitem__, rows), np.intp, len(rows))
    return distinct, [commonest[text] for text in distinct], leaf_of_text


def _largest_first(groups: Numbers, repeats: Numbers) -> Numbers:
    sizes = np.bincount(groups + 1, repeats)[1:]
    ranks: Numbers = np.append(np.argsort(np.argsort(-sizes, kind="stable")), -1)
    return ranks[groups]
