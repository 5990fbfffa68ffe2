"""Which intents are neighbours, and what they learn from each other."""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from conftest import corpus_of_rows
from oracles import dense_counts
from scipy.sparse import csr_array

import hbbp
from hbbp._features.corpus import number_words
from hbbp._features.features import features_of
from hbbp._training.default import hyperparameters, neighbours, svm
from hbbp._training.default.fit import fit_table
from hbbp._training.default.hard_negatives import HardNegatives
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._utils.progress import silent

HYPER = Hyperparameters()
TOPICS = {
    "alarm": ["alarm", "wake", "clock", "morning"],
    "music": ["song", "album", "playlist", "jazz"],
    "mail": ["inbox", "letter", "email", "sender"],
    "taxi": ["driver", "ride", "cab", "fare"],
    "bank": ["account", "loan", "deposit", "interest"],
}
ACTIONS = ["create", "remove", "show"]
# Each intent's examples lack one word of its topic, which the topic's other intents have.
ROWS = [
    (f"{action}{topic} {first} {second}", f"{topic} {action}")
    for topic, words in TOPICS.items()
    for lacking, action in zip(words, ACTIONS, strict=False)
    for first in words
    for second in words
    if first != second and lacking not in (first, second)
]


@pytest.fixture(scope="module")
def corpus():
    texts, labels = zip(*ROWS, ("who wrote moby dick", "oos"), strict=True)
    return corpus_of_rows(list(texts), list(labels))


@pytest.fixture(scope="module")
def scoring(corpus):
    """The features, and the table of the likelihood ratio: what the first mining is given."""
    with patch.object(svm, "HardNegatives", wraps=HardNegatives) as mine:
        fit_table(corpus, HYPER, 0, silent)
    return mine.call_args_list[0].args[1:3]


@pytest.mark.parametrize("floor", [-np.inf, 0])
def test_confusion_sums_the_reciprocal_ranks_of_hard_negatives_both_ways(corpus, scoring, floor):
    (features, table), classes = scoring, len(corpus.class_sizes)
    counts, (indptr, indices, data) = dense_counts(features), table.coefficients
    scores = counts @ csr_array((data, indices, indptr), (features.width, classes))
    scores += table.constants
    scores = (scores / np.sqrt(counts @ table.feature_weights + table.padding)[:, None]).round(9)
    expected = np.zeros((len(corpus.class_sizes),) * 2)
    for owner, row in zip(corpus.class_of_each_text(), scores, strict=True):
        others = [j for j in np.argsort(-row, kind="stable") if j != owner and row[j] > floor]
        for rank, other in enumerate(others[:6], 1):
            expected[owner, other] += 1 / rank
    expected += expected.T
    negatives = HardNegatives(corpus, *scoring, 6, floor)
    assert expected.any()
    found = [np.bincount(*negatives.confusion(j), classes) for j in range(classes)]
    assert np.allclose(found, expected)
    assert np.allclose(negatives.total_confusions(), expected.sum(axis=1))


@pytest.fixture(scope="module")
def fitter(corpus, scoring):
    """A `Topics`, and the vectors that its weights apply to."""
    features = features_of(corpus.vocabulary, corpus.tokens, words_only=False)
    vectors = 0.2 * dense_counts(features)
    sizes, scales = np.ones(features.width, np.float32), np.full(len(vectors), 0.2, np.float32)
    negatives = HardNegatives(corpus, *scoring, 6, -np.inf)
    return neighbours.Topics(corpus, features, sizes, scales, negatives, HYPER), vectors


def test_the_nearest_neighbours_are_the_intents_of_the_same_topic(corpus, fitter):
    topics = [intent.split()[0] for intent in corpus.intents]
    for number, topic in enumerate(topics):
        assert [topics[other] for other in fitter[0].neighbours_of(number)[:2]] == [topic] * 2


def test_a_topic_scores_own_texts_then_neighbours_by_nearness_then_negatives(corpus, fitter):
    (found, vectors), owners = fitter, corpus.class_of_each_text()
    for number, weight in enumerate(neighbours.topic_weights(corpus, HYPER)[:-1]):
        (columns, weights), intercept = found.fit(number, seed=0)
        scores = (vectors[:, columns] @ weights + intercept) / weight
        group = [number, *found.neighbours_of(number)]
        means = [scores[owners == member].mean() for member in group]
        assert means == pytest.approx([2, 1.47, 0.93, 0.4], abs=0.25)
        assert scores[~np.isin(owners, group)].mean() < 0.1


def test_a_topic_needs_neighbours_and_counts_less_with_few_examples(corpus):
    def weights(*sizes):
        intents, starts = list(range(len(sizes))), np.cumsum([0, *sizes, 50])
        return neighbours.topic_weights(
            corpus._replace(intents=intents, class_starts=starts), HYPER
        )

    assert not weights(100, 100, 100, 100).any()
    one, few, many, *_, oos = weights(1, 5, 100, 100, 100)
    assert oos == 0 < one < few < many


def test_an_intent_gains_from_a_word_that_only_its_neighbours_have(monkeypatch):
    def evidence():
        model = hbbp.IntentClassifier().fit(*zip(*ROWS, strict=True))
        return [
            model.explain(f"{action}{topic} {lacking}").intents[0].words[lacking]
            for topic, words in TOPICS.items()
            for lacking, action in zip(words, ACTIONS, strict=False)
        ]

    with_neighbours = evidence()
    monkeypatch.setattr(hyperparameters, "DEFAULTS", HYPER._replace(max_neighbours=0))
    assert np.subtract(with_neighbours, evidence()).min() > 0.3


def test_a_sample_spreads_over_long_runs_and_takes_all_of_short_ones():
    places, counts = neighbours._sample(np.array([0, 2, 2, 12, 20]), np.array([2, 1, 0]), 5)
    assert (places.tolist(), counts.tolist()) == ([2, 4, 6, 8, 10, 0, 1], [5, 0, 2])


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [("transfer", "transit", 2), ("track", "train", 1), ("über", "übel", 1), ("lend", "blend", 0)],
)
def test_stems_are_the_first_three_and_four_characters(first, second, shared):
    features = features_of(*number_words([first.encode(), second.encode()]), words_only=False)
    _, _, starts, stems, *_ = features.with_stems_alone()
    assert starts.tolist() == [0, 2, 4]
    assert len(set(stems[:2]) & set(stems[2:])) == shared


def test_an_intent_that_is_confused_with_all_counts_for_less(corpus):
    confusions = np.zeros((2, len(corpus.class_sizes)))
    confusions[:, 1:3] = [5, 4], [100, 4]  # with the first intent, and with all
    negatives = SimpleNamespace(
        confusion=lambda _: (np.array([1, 2]), confusions[0, 1:3]),
        total_confusions=lambda: confusions[1],
    )
    features = features_of(corpus.vocabulary, corpus.tokens, words_only=False)
    weights, scales = np.ones(features.width, np.float32), np.ones(len(ROWS) + 1, np.float32)
    topics = neighbours.Topics(corpus, features, weights, scales, negatives, HYPER)
    assert topics.neighbours_of(0).tolist() == [2, 1]
