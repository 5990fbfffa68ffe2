"""The interface that both classifiers share."""

import inspect
import subprocess
import sys
import tracemalloc
from itertools import count, islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import hbbp


def assert_calls_agree(model, texts):
    answers, probabilities = list(map(model.classify, texts)), model.predict_proba(texts)
    labels = [answer.label for answer in answers]
    assert labels == model.predict(texts).tolist() == [model.predict([t])[0] for t in texts]
    assert labels == model.classes_[probabilities.argmax(axis=1)].tolist()
    assert [a.scope_score for a in answers] == model.scope_score(texts).tolist()
    assert [a.out_of_scope for a in answers] == [a.scope_score <= model.threshold_ for a in answers]
    assert [a.confidence for a in answers] == pytest.approx(probabilities.max(axis=1), abs=1e-5)
    for one, many in zip(zip(*answers, strict=True), model.classify_batch(texts), strict=True):
        assert many.tolist() == pytest.approx(one)
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("goal", [None, {"oos_recall": 0.9}, {"max_false_rejection": 0.3}])
def test_every_call_gives_the_same_answer(model, held_back, goal):
    if goal:
        model.calibrate(*held_back, **goal)  # which puts one of these texts on the threshold
    assert_calls_agree(model, [*held_back[0], "", "é"])


odd_text = st.text(st.characters(), max_size=20) | st.text("ab ", max_size=6)


@pytest.mark.filterwarnings("ignore::hbbp.DataWarning")
@pytest.mark.parametrize("kind", [hbbp.IntentClassifier, hbbp.HBBPClassifier])
@given(
    rows=st.lists(st.tuples(odd_text, st.sampled_from(["a", "z", "oos", 3])), max_size=8),
    queries=st.lists(odd_text, min_size=1, max_size=5),
)
def test_any_corpus_gives_coherent_answers(kind, rows, queries):
    rows = [("a", "a"), *((text + " b", label) for text, label in rows)]
    model = kind().fit(*zip(*rows, strict=True))
    assert_calls_agree(model, queries + [text for text, _ in rows])
    assert np.isfinite(model.scope_score(queries)).all()
    assert model.explain(queries[0]).label == model.classify(queries[0]).label


def test_no_texts_give_empty_results(model):
    assert model.predict([]).shape == model.scope_score([]).shape == (0,)
    assert model.classify_batch([]).confidence.shape == (0,)
    assert model.predict_proba([]).shape == (0, 11)


@pytest.mark.parametrize(
    "container",
    [tuple, iter, np.array, lambda rows: pd.Series(rows, index=range(len(rows), 0, -1))],
)
def test_any_ordered_container_is_accepted(bot, bank, container):
    model = hbbp.IntentClassifier().fit(container(bank[0]), container(bank[1]))
    texts = bank[0] * 40  # several batches
    assert np.array_equal(model.scope_score(container(texts)), bot.scope_score(texts))
    assert type(model.classify("pay my bill").label) is str


@pytest.mark.parametrize(
    ("labels", "oos_label"),
    [([7, 3], "oos"), ([7, 3], -1), (["7", 7], "none"), ([True, False], "oos"), ([2**63, 1], -1)],
)
def test_labels_come_back_as_given(kind, labels, oos_label, tmp_path):
    kind(oos_label=oos_label).fit(["red apple", "blue sky"], labels).save(tmp_path / "m")
    predicted = hbbp.load(tmp_path / "m").predict(["red apple", "blue sky", ""]).tolist()
    assert [(type(a), a) for a in predicted] == [(type(a), a) for a in [*labels, oos_label]]


@pytest.mark.parametrize(
    ("texts", "labels", "error", "message"),
    [
        ("hello", ["a"], TypeError, "texts must be a list, not one string"),
        (["hi"], "a", TypeError, "labels must be a list, not one string"),
        (None, ["a"], TypeError, "texts must be a list"),
        (b"hi", ["a", "b"], TypeError, "texts must be a list"),
        ({"hi", "yo"}, ["a", "b"], TypeError, "ordered"),
        (["hi", None], ["a", "b"], TypeError, r"texts\[1\] must be a str, but it is None"),
        (["hi"] * 700 + [float("nan")], ["a"] * 701, TypeError, r"texts\[700\].*nan"),
        (["hi", b"yo"], ["a", "b"], TypeError, r"texts\[1\].*bytes"),
        (pd.DataFrame({"text": ["hi"]}), ["a"], ValueError, "texts must be one column"),
        (["hi", "yo"], ["a", None], TypeError, r"labels\[1\]"),
        (["hi", "yo"], pd.Series([1, None]), TypeError, r"labels\[1\].*nan"),
        (["hi", "yo"], ["a"], ValueError, "texts has 2 rows and labels has 1"),
        ([], [], ValueError, "empty"),
        (["hi"], ["oos"], ValueError, "at least one intent"),
        (["hi", " "], ["a", "b"], ValueError, r"no example of 'b' has a word in it: texts\[1\]"),
        (["x" * 1_000_001], ["a"], ValueError, r"texts\[0\] has 1,000,001 characters"),
        (["hi"] * 20_001, range(20_001), ValueError, "20,001 intents"),
    ],
    ids=count(),
)
def test_bad_rows_are_named_and_leave_the_model_alone(model, texts, labels, error, message):
    before = model.classify("pay my bill")
    with pytest.raises(error, match=message):
        model.fit(texts, labels)
    assert model.classify("pay my bill") == before


@pytest.mark.parametrize("call", ["predict", "predict_proba", "scope_score"])
@pytest.mark.parametrize(
    ("texts", "message"), [("hi", "one string"), (["a", 5], r"texts\[1\]"), ([5], r"texts\[0\]")]
)
def test_bad_queries_are_named(bot, call, texts, message):
    with pytest.raises(TypeError, match=message):
        getattr(bot, call)(texts)


@pytest.mark.parametrize("call", ["classify", "explain"])
@pytest.mark.parametrize("text", [None, b"hi", ["hi"], float("nan"), "x" * 1_000_001], ids=type)
def test_a_bad_query_is_refused(bot, call, text):
    with pytest.raises((TypeError, ValueError), match=r"^text "):
        getattr(bot, call)(text)


def test_an_unfitted_model_says_so(kind):
    with pytest.raises(hbbp.NotFittedError, match="call fit"):
        kind().classify("hi")
    assert not hasattr(kind(), "classes_")


def test_an_example_without_words_is_warned_of(kind):
    with pytest.warns(hbbp.DataWarning, match=r"texts\[1\] is ' '"):
        kind().fit(["great", " "], ["happy", "happy"])


def test_progress_rises_to_one_and_can_stop_the_fit(model, bank):
    def stop(done):
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.fit(*bank, progress=stop)
    assert model.example_counts_["oos"] == 4
    reports = []
    model.fit(*bank, progress=reports.append)
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)
    assert len(set(reports)) > 10


def test_new_words_leave_memory_flat(bot):
    texts = (f"word{n} wört{n}" for n in count())
    bot.predict(islice(texts, 1000))
    tracemalloc.start()
    bot.predict(islice(texts, 20_000))
    for text in islice(texts, 5000):
        bot.classify(text)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 50_000


def test_scikit_learns_tools_accept_it(kind, bank):
    assert is_classifier(kind())
    assert clone(kind(seed=3).fit(*bank)).get_params() == kind(seed=3).get_params()
    assert cross_val_score(kind(), *bank, cv=5).mean() > 0.5  # sorted rows: folds are stratified
    pipeline = make_pipeline(FunctionTransformer(lambda texts: [t[::-1] for t in texts]), kind())
    assert pipeline.fit(*bank).predict(["block my card"]).tolist() == ["block_card"]
    search = GridSearchCV(kind(), {"seed": [1, 2]}, cv=2, scoring="f1_macro").fit(*bank)
    assert search.best_estimator_.seed == search.best_params_["seed"]


def test_tools_that_number_the_labels_work_as_documented(kind, held_back):
    model = kind(oos_label=sorted(set(held_back[1])).index("oos"))
    assert cross_val_predict(model, *held_back, cv=2, method="predict_proba").shape == (60, 11)


def test_an_unknown_parameter_is_refused(kind):
    with pytest.raises(ValueError, match="no parameter 'alpha'"):
        kind().set_params(alpha=1)


def test_the_core_is_quiet_and_needs_only_numpy_and_regex(tmp_path):
    program = """
import os, random, sys, warnings, numpy
state = lambda: (random.getstate(), numpy.geterr(), warnings.filters[:], dict(os.environ))
before, modules = state(), set(sys.modules)
import hbbp
for kind in (hbbp.IntentClassifier, hbbp.HBBPClassifier):
    kind().fit(["red apple", "blue sky"], ["fruit", "weather"]).save(sys.argv[1])
    hbbp.load(sys.argv[1]).explain("an apple")
added = {name.partition(".")[0] for name in set(sys.modules) - modules} - sys.stdlib_module_names
assert {name for name in added if "cython" not in name} <= {"hbbp", "numpy", "regex"}, added
assert state() == before
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "m"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_every_public_call_has_a_signature(kind):
    members = inspect.getmembers(kind, inspect.isfunction)
    methods = [method for name, method in members if not name.startswith("__annotate")]
    functions = [*filter(inspect.isfunction, (getattr(hbbp, name) for name in hbbp.__all__))]
    for call in methods + functions:
        assert inspect.signature(call).return_annotation is not inspect.Signature.empty
