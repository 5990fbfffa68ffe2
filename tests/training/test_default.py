"""The two halves of IntentClassifier's score against direct versions, and its quality."""

from types import SimpleNamespace

import numpy as np
import pytest
from conftest import corpus_of_rows, csr_of, read_tsv
from oracles import dense_counts
from scipy.optimize import minimize
from sklearn.metrics import roc_auc_score

import hbbp
from hbbp._features.features import features_of
from hbbp._training.default import likelihood, neighbours, svm
from hbbp._training.default.fit import _feature_weights, fit_table
from hbbp._training.default.hard_negatives import HardNegatives
from hbbp._training.default.hyperparameters import Hyperparameters
from hbbp._training.default.solver import Solver
from hbbp._utils.progress import silent


@pytest.fixture(scope="module")
def problem(bank):
    corpus = corpus_of_rows(bank[0][:90:3], bank[1][:90:3])
    features = features_of(corpus.vocabulary, corpus.tokens, words_only=False)
    return corpus, features, dense_counts(features)


def test_the_likelihood_ratio_is_the_full_bernoulli_log_ratio(problem):
    corpus, features, counts = problem
    present, ones = counts > 0, np.ones(features.width, np.float32)
    by_class = likelihood.count(corpus, features, hyper := Hyperparameters())
    found = likelihood.likelihood_ratio(
        features, *by_class, ones, np.ones(3, np.float32), hyper, seed=0
    )
    baselines, rates = likelihood._baselines(features, *by_class, hyper, seed=0)

    def log_likelihood(p):
        return np.where(present, np.log(p), np.log1p(-p)).sum(axis=1)

    for j, (columns, weights) in enumerate(found.coefficients[:-1]):
        own = present[corpus.class_of_each_text() == j]
        c = hyper.concentration_per_example * len(own)
        ratio = log_likelihood((c * baselines + own.sum(axis=0)) / (c + len(own)))
        ratio += rates.sum() * len(own) / (c + len(own)) - log_likelihood(baselines)
        sparse = present[:, columns] @ weights + present @ (found.slope - found.shared)
        assert sparse + found.constants[j] == pytest.approx(ratio, abs=1e-2)


@pytest.mark.parametrize("targets", [[], [0.8, 0.8, 0.1, -0.5, -0.9, -1.5]])
@pytest.mark.parametrize("is_shared", [False, True])
def test_the_solver_reaches_the_optimum(problem, targets, is_shared):
    corpus, features, counts = problem
    sizes = np.array([1, 0.5, 0.25], np.float32)[features.families()]
    padding, cost, intercept_size, positives = 3, 2, 0.1, int(corpus.class_sizes[0])
    scales = 1 / np.sqrt(counts @ sizes + padding)[:, None]
    vectors = np.c_[counts * np.sqrt(sizes) * scales, np.full(len(counts), intercept_size**0.5)]

    def objective(w):
        own, related, rest = np.split(vectors @ w - 1, [positives, positives + len(targets)])
        misses = np.r_[np.minimum(own - 1, 0), related - targets, np.maximum(rest + 1, 0)]
        return w @ w / 2 + cost * misses @ misses, w + 2 * cost * misses @ vectors

    best = minimize(objective, np.zeros(vectors.shape[1]), jac=True, method="L-BFGS-B", tol=1e-12).x
    own_scales = np.float32(features.totals(sizes) + padding) ** np.float32(-0.5)
    solver = Solver(features, sizes, sizes, own_scales, cost, intercept_size, is_shared)
    texts, duals = np.arange(len(counts), dtype=np.int32), np.zeros(len(counts), np.float32)
    for seed in range(4):
        intercept = solver.solve(texts, duals, positives, np.float32(targets), 30, seed)
        columns, weights = solver.take()
    margins = (counts * scales)[:, columns] @ weights + intercept
    assert margins == pytest.approx(vectors @ best - 1, abs=1e-3)


@pytest.mark.parametrize("is_shared", [False, True])
def test_merged_weights_are_summed_and_kept_by_their_importance(problem, is_shared):
    _, features, counts = problem
    ones = np.ones(features.width, np.float32)
    importances = np.r_[np.float32([1, 1, 2]), ones[3:]]
    solver = Solver(features, ones, importances, ones[: len(counts)], 1, 0, is_shared)
    solver.merge(np.int32([0, 1, 2, 3]), np.float32([0.5, 0.5, 0.5, 2]))
    solver.merge(np.int32([0, 3, 4]), np.float32([0.5, -2, -3]))
    columns, weights = solver.take(0.9)
    assert dict(zip(columns, weights, strict=True)) == {0: 1, 2: 0.5, 4: -3}
    assert not len(solver.take()[0])


def test_sharing_a_layout_changes_no_bit_of_the_table(bank, monkeypatch):
    tables = []
    for answer in (False, True):
        for module in (svm, neighbours):
            monkeypatch.setattr(module, "suits_sharing", lambda *_, answer=answer: answer)
        tables.append(fit_table(corpus_of_rows(*bank), Hyperparameters(), 0, silent))
    assert all(map(np.array_equal, tables[0].coefficients, tables[1].coefficients, strict=True))


def test_the_demo_bot_answers_its_held_back_queries(bot, held_back):
    assert bot.score(*held_back) > 0.9


def test_a_repeated_example_counts_once(bot, bank, held_back):
    repeated = hbbp.IntentClassifier().fit(bank[0] * 3, bank[1] * 3)
    assert np.array_equal(repeated.scope_score(held_back[0]), bot.scope_score(held_back[0]))


@pytest.mark.parametrize(
    ("train", "closed", "auroc"),
    [
        ("clinc150/train", 0.945, 0.975),
        ("clinc150/train_10shot", 0.82, 0.92),
        ("banking77_open/train", 0.92, 0.88),
        ("hwu64/train", 0.89, None),
        ("thai/train", 0.965, None),
    ],
)
@pytest.mark.filterwarnings("ignore::hbbp.DataWarning")
def test_quality_on_validation_rows(data, train, closed, auroc):
    model = hbbp.IntentClassifier().fit(*read_tsv(data / f"{train}.tsv"))
    texts, labels = map(np.array, read_tsv((data / train).with_name("val.tsv")))
    predicted, intents, confidences, _, scopes = map(
        np.array, zip(*map(model.classify, texts), strict=True)
    )
    in_scope = labels != "oos"
    assert (intents == labels)[in_scope].mean() > closed
    assert abs((confidences - (predicted == labels))[in_scope].mean()) < 0.05
    assert auroc is None or roc_auc_score(in_scope, scopes) > auroc


@pytest.mark.filterwarnings("ignore::hbbp.DataWarning")
def test_oos_rows_help(data):
    texts, labels = read_tsv(data / "banking77_open/train.tsv")
    rows = list(zip(*read_tsv(data / "banking77_open/val.tsv"), strict=True))
    oos = [text for text, label in rows[::2] if label == "oos"]
    queries, in_scope = [t for t, _ in rows[1::2]], [label != "oos" for _, label in rows[1::2]]
    without = hbbp.IntentClassifier().fit(texts, labels)
    helped = hbbp.IntentClassifier().fit(texts + oos, labels + ["oos"] * len(oos))
    aurocs = [roc_auc_score(in_scope, model.scope_score(queries)) for model in (without, helped)]
    assert aurocs[1] > aurocs[0] + 0.04


@pytest.mark.parametrize("intents", [1, 3, 5, 10])
@pytest.mark.filterwarnings("ignore::hbbp.DataWarning")
def test_a_few_well_filled_intents_reject_frequent_words(data, intents):
    rows = [r for r in zip(*read_tsv(data / "clinc150/train.tsv"), strict=True) if r[1] != "oos"]
    for start in range(0, len(rows), 100 * intents):
        model = hbbp.IntentClassifier().fit(*zip(*rows[start : start + 100 * intents], strict=True))
        assert set(model.predict(["can you please the my", "i you the to me"])) == {"oos"}


def test_new_hard_negatives_replace_only_those_that_are_no_support_vectors(problem):
    corpus = problem[0]
    own, is_member = svm._Problem(corpus, 0, seed=0), np.zeros(corpus.class_starts[-1], np.bool_)

    def offer(*texts):
        offered = csr_of([(np.int32(texts), np.ones(len(texts), np.float32))])
        own.renew(SimpleNamespace(texts=offered), is_member)

    offer(20, 21, 22)
    own.duals[-3:] = 0.5, 0, 0.25
    offer(22, 23)
    assert own.texts.tolist() == [*range(own.positives), 20, 22, 23]
    assert own.duals[own.positives :].tolist() == [0.5, 0.25, 0]


def test_the_second_mining_offers_negatives_that_the_first_did_not(bank, monkeypatch):
    mined = []

    def mine(*arguments):
        mined.append(HardNegatives(*arguments))
        return mined[-1]

    monkeypatch.setattr(svm, "HardNegatives", mine)
    fit_table(corpus_of_rows(*bank), Hyperparameters(hard_negatives=1), 0, silent)
    first, second = (
        {*zip(m.texts.row_of_each_cell(), m.texts.indices, strict=True)} for m in mined
    )
    assert len(second - first) > 5


@pytest.mark.parametrize("examples", [2, 100])
def test_stems_and_bursty_features_weigh_more_and_the_total_stays(problem, examples):
    corpus, features, _ = problem
    hyper = Hyperparameters(
        stem_factor=(3, 3), burstiness_power=(0.5, 0.5), burstiness_examples=examples
    )
    sparse = features.counts(corpus.class_starts)
    counts = np.zeros((len(corpus.intents), features.width))
    counts[sparse.row_of_each_cell(), sparse.indices] = sparse.data
    weights, unknown = _feature_weights(corpus, features, sparse, counts.sum(axis=0), hyper)

    shares = np.minimum(examples / corpus.class_sizes[:-1], 1)[:, None]
    burstiness = np.mean(1 + (counts - 1) * shares, axis=0, where=counts > 0)
    plain = np.array([1, hyper.pair_weight, hyper.subword_weight])[features.families()]
    expected = plain * burstiness**0.5 * np.where(features.is_stem, 3, 1)
    assert weights == pytest.approx(expected * unknown[0], rel=2e-3)
    assert weights @ counts.sum(axis=0) == pytest.approx(plain @ counts.sum(axis=0), rel=1e-3)
