"""Ranking the classes of each text, exactly and from each feature's strongest coefficients."""

import numpy as np
import pytest
from conftest import corpus_of_rows
from oracles import dense_counts
from scipy.sparse import csr_array

import hbbp
from hbbp._features.features import features_of
from hbbp._training.default import examples, hard_negatives, svm
from hbbp._training.default.mining import strongest, top_other_classes
from hbbp._utils.csr import CSR

WIDTH = 40


def sparse(dense):
    matrix = csr_array(np.float32(dense))
    return CSR(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)


@pytest.mark.parametrize("floor", [-np.inf, 1.5])
@pytest.mark.parametrize("limits", [(WIDTH, 0), (WIDTH - 1, 0), (WIDTH - 1, 20 * WIDTH)])
def test_hard_negatives_are_the_highest_other_classes_above_the_floor(bank, floor, limits):
    corpus, generator = corpus_of_rows(bank[0][::5], bank[1][::5]), np.random.default_rng(0)
    features = features_of(corpus.vocabulary, corpus.tokens, words_only=False)
    shape, owners = (features.width, WIDTH), corpus.class_of_each_text()
    cells = generator.normal(size=shape) * (generator.random(shape) < 0.5)
    constants, intercepts = generator.normal(size=(2, WIDTH)).astype(np.float32)
    cells[:, 20], intercepts[20] = 0, -99  # so no row exceeds the limit
    scales = generator.uniform(0.1, 0.2, len(owners)).astype(np.float32)
    scores = (dense_counts(features) @ cells + constants) * scales[:, None] + intercepts
    scores[np.arange(len(owners)), owners] = -np.inf
    best = np.argsort(-scores, axis=1)[:, :5]
    expected = np.where(np.take_along_axis(scores, best, 1) > floor, best, -1)
    found = top_other_classes(
        features, scales, owners, sparse(cells), constants, intercepts, 5, floor, *limits
    )
    assert found.tolist() == expected.tolist()


def test_the_strongest_cells_are_the_largest_and_that_of_oos():
    rows = [[1, -8, 0.5, 4, 2, 0.01], [0, 3, 3, 3, 3, 0], [0, 1, 0, 0, 0, 0], [0] * 6]
    indptr, indices, data = strongest(sparse(rows), 6, 3)
    assert csr_array((data, indices, indptr), (4, 6)).toarray() == pytest.approx(
        np.array([[0, -8, 0, 4, 0, 0.01], [0, 3, 3, 3, 0, 0], *rows[2:]])
    )


def test_the_shortcuts_for_very_many_intents_keep_the_answers(bot, bank, held_back, monkeypatch):
    monkeypatch.setattr(hard_negatives, "_MAX_EXACT_CLASSES", 1)
    monkeypatch.setattr(hard_negatives, "_STRONGEST_CELLS", 5)
    monkeypatch.setattr(examples, "_MAX_CHECKED_INTENTS", 1)
    texts, labels = [*bank[0], "the"], [*bank[1], bank[1][0]]
    model = hbbp.IntentClassifier().fit(texts, labels)
    assert model.predict(texts).tolist() == labels
    assert len(model._model.table_scorer.table.messages.example_keys) == len(texts)
    assert np.mean(model.predict(held_back[0]) == bot.predict(held_back[0])) > 0.9
    assert hbbp.IntentClassifier().fit(texts[::-1], labels[::-1]).fingerprint_ == model.fingerprint_


def test_very_many_intents_prune_frequent_features_harder(bot, bank, monkeypatch):
    monkeypatch.setattr(svm, "_PRUNED_AS", 1)
    usual, pruned = (
        np.diff(model._model.table_scorer.table.coefficients.indptr)[:50].sum()
        for model in (bot, hbbp.IntentClassifier().fit(*bank))
    )
    assert pruned < 0.95 * usual
