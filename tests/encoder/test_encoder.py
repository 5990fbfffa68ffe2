"""The classifier with an encoder, which here is a callable."""

import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from encoders import BOT, LABELS, QUERIES, TEXTS, Recorder, thesaurus, word_vector
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

import hbbp
from hbbp._encoder import head, hyperparameters
from hbbp._encoder.encoder import PROBES, Encoder
from hbbp._encoder.hyperparameters import DEFAULTS

PLAIN = DEFAULTS._replace(within_shrinkage=1e9, max_stress=1)  # softmax regression alone


def fit(texts=TEXTS, labels=LABELS, encoder=thesaurus, **arguments):
    return hbbp.IntentClassifier(encoder=encoder, **arguments).fit(texts, labels)


@pytest.fixture(scope="module", params=[False, True], ids=["close calls", "always"])
def model(request):
    return fit(always_encode=request.param)


def test_synonyms_that_no_example_has_are_understood(model):
    synonyms = ["wealth", "plastic", "wire"]
    assert hbbp.IntentClassifier().fit(TEXTS, LABELS).predict(synonyms).tolist() == ["oos"] * 3
    assert model.predict(synonyms).tolist() == list(BOT)


@pytest.mark.parametrize(
    "text", ["vrkq zzpt wmmf", "how do i repot a fern", "can you please the my", "", "  ", "?!"]
)
def test_unrelated_and_wordless_texts_are_rejected(model, text):
    assert model.classify(text).out_of_scope


@given(st.lists(st.sampled_from(QUERIES) | st.text(), min_size=1, max_size=6))
def test_every_method_agrees_in_any_batch(model, texts):
    probabilities = model.predict_proba(texts)
    rows = zip(texts, model.predict(texts), model.scope_score(texts), probabilities, strict=True)
    for text, label, scope, row in rows:
        answer, explanation = model.classify(text), model.explain(text)
        assert answer.label == explanation.label == label == model.classes_[row.argmax()]
        assert answer.scope_score == explanation.scope_score == scope
        assert [answer.confidence, explanation.confidence] == pytest.approx([row.max()] * 2, 1e-4)
        assert np.array_equal(model.predict_proba([text])[0], row)


def test_a_very_long_query_has_finite_scores(model):
    answer = model.classify("block my card " * 3600)
    assert answer.label == "block_card"
    assert 0 < answer.confidence <= 1


def test_the_encoder_is_asked_only_about_close_calls_unless_always():
    for always, expected in [(False, ["Wire!"]), (True, ["block my stolen card", "Wire!"])]:
        model = fit(encoder=(recorder := Recorder()), always_encode=always)
        recorder.texts.clear()
        model.predict(["block my stolen card", "Wire!", "", "can you please the my"])
        assert recorder.texts == expected
        assert model.explain("block my stolen card").encoder_used == always


@pytest.mark.parametrize("always", [False, True])
def test_the_table_rejects_alone_only_if_it_knows_the_words(always, monkeypatch):
    lowest = DEFAULTS._replace(min_rejection_gate=(0, 0), missed_share=1)
    monkeypatch.setattr(hyperparameters, "DEFAULTS", lowest)
    texts, labels = [*TEXTS, "tell a joke", "sing a song"], [*LABELS, "oos", "oos"]
    model = fit(texts, labels, always_encode=always)
    assert model.classify("sing a joke").out_of_scope
    assert model.explain("sing a joke").encoder_used == always
    assert model.classify("plastic").label == "block_card"


def test_an_explanation_adds_up(model):
    explanation = model.explain("wire it")
    best = explanation.intents[0]
    assert explanation.encoder_used
    assert best.encoder > 0
    assert sum(best.words.values()) + best.baseline + best.encoder == pytest.approx(best.score)


def test_symbols_that_the_encoder_cannot_read_are_left_to_the_table():
    model = fit([*TEXTS, "👌", "🚫"], [*LABELS, "yes", "no"], always_encode=True)
    assert model.predict(["👌", "🚫"]).tolist() == ["yes", "no"]
    assert not model.explain("🍕").encoder_used
    assert not model.explain("🍕!").encoder_used


@pytest.mark.parametrize(
    "rows",
    [slice(5), slice(1), slice(0, None, 5), slice(6)],
    ids=["one intent", "one example", "one example an intent", "uneven"],
)
@pytest.mark.parametrize("oos", [[], ["tell me a joke"]])
def test_tiny_bots_accept_their_own_and_reject_the_rest(rows, oos):
    texts, labels = TEXTS[rows] + oos, LABELS[rows] + ["oos"] * len(oos)
    model = fit(texts, labels, always_encode=True)
    assert model.predict(texts).tolist() == labels
    assert model.predict(["my balance", "repot a fern"]).tolist() == ["balance", "oos"]


def test_row_order_and_repeats_change_nothing(model):
    other = clone(model).fit(TEXTS[::-1] * 2, LABELS[::-1] * 2)
    assert np.array_equal(other.predict_proba(QUERIES), model.predict_proba(QUERIES))


def test_updates_encode_only_new_rows_and_equal_a_fit(model):
    grown = clone(model).set_params(encoder=(recorder := Recorder())).fit(TEXTS[:9], LABELS[:9])
    recorder.texts.clear()
    grown.partial_fit([*TEXTS[9:], "hello"], [*LABELS[9:], "greet"]).remove_intent("greet")
    assert sorted(t for t in recorder.texts if t not in PROBES) == sorted(
        [*TEXTS[9:], "hello", "greet", "transfer"]
    )
    assert np.array_equal(grown.predict_proba(QUERIES), model.predict_proba(QUERIES))


def test_a_callable_that_changed_is_asked_again():
    shift = [0]

    def encoder(texts):
        return np.roll(thesaurus(texts), shift[0], axis=1)

    model = fit(encoder=encoder)
    shift[0] = 1
    assert model.fit(TEXTS, LABELS).classify("wire") == fit(encoder=encoder).classify("wire")


def test_calibration_moves_the_threshold_and_no_score(model):
    model, held_out = copy.deepcopy(model), [f"wire {'x' * length}" for length in range(1, 20)]
    before = model.scope_score(QUERIES)
    model.calibrate(held_out, ["transfer"] * 19, max_false_rejection=0.2)
    assert (model.predict(held_out) == "oos").sum() == 3
    assert np.array_equal(model.scope_score(QUERIES), before)


def test_the_weight_of_an_encoder_is_learnt():
    rng = np.random.default_rng(0)
    cues = ["balance", "card", "transfer"]
    labels = rng.integers(3, size=600)
    names = map("".join, product("bcdfghjkl", repeat=3))
    texts = [
        f"{cues[(label + (rng.random() < 0.2)) % 3]} {name}"
        for name, label in zip(names, labels, strict=False)
    ]
    truth = dict(zip(texts, labels, strict=True))

    def noise(batch):
        return [word_vector(text) for text in batch]

    def oracle(batch):
        return [word_vector(str(truth.get(text, text))) for text in batch]

    weights = [fit(texts, labels, e)._model.scorer.head.blend for e in (noise, oracle)]
    assert weights[0].encoder_weight < 0.25 < 1 < weights[1].encoder_weight


def test_the_head_matches_scikit_learn():
    encoder = Encoder(thesaurus)
    vectors, probes, sizes = encoder(TEXTS), encoder.identity.probes, np.array([5, 5, 5])
    logits = head.fit_logits(vectors, sizes, probes, PLAIN, lambda done: None)(encoder(QUERIES))
    scale = (1 - head.background(vectors, probes)) ** -0.5
    oracle = LogisticRegression(alpha=5**0.5 / DEFAULTS.cost, tol=1e-8).fit(vectors * scale, LABELS)
    expected = oracle.decision_function(encoder(QUERIES) * scale)
    assert logits == pytest.approx(expected, abs=0.15)


def test_the_head_learns_from_all_the_intents_which_directions_matter():
    rng = np.random.default_rng(0)
    means = np.pad(rng.normal(size=(40, 6)), [(0, 0), (0, 58)])

    def drawn(count):
        vectors = means.repeat(count, axis=0) + 0.4 * rng.normal(size=(40 * count, 64))
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    examples, asked, probes = drawn(3), drawn(50), np.zeros((len(PROBES), 64), np.float32)

    def accuracy(hyper):
        logits = head.fit_logits(examples, np.full(40, 3), probes, hyper, lambda done: None)
        return np.mean(logits(asked).argmax(axis=1) == np.arange(40).repeat(50))

    assert accuracy(DEFAULTS) > accuracy(PLAIN) + 0.05


def test_a_name_counts_as_one_example_of_its_intent():
    named = fit()._model.scorer.head.closeness
    listed = fit([*TEXTS, "balance", "block card", "transfer"], [*np.repeat(range(3), 5), 0, 1, 2])
    assert named.weights == pytest.approx(listed._model.scorer.head.closeness.weights, abs=1e-3)


def test_progress_covers_encoding_and_can_stop_it():
    recorder, seen = Recorder(), []
    texts, labels = [f"{text} {n}" for text in TEXTS for n in range(80)], np.repeat(LABELS, 80)
    model = hbbp.IntentClassifier(encoder=recorder)
    model.fit(texts, labels, progress=lambda done: seen.append((done, len(recorder.texts))))
    shares = [done for done, _ in seen]
    assert np.diff(shares).min() > -1e-12
    assert (shares[0], shares[-1]) == (0, 1)
    assert any(len(PROBES) < count < len(texts) for _, count in seen)

    before = model.classify("wire")
    with pytest.raises(ZeroDivisionError):
        model.partial_fit(["hello"], ["greet"], progress=lambda done: 1 / (done < 0.5))
    assert model.classify("wire") == before


def test_copies_and_threads_give_the_same_answers(model):
    expected = list(map(model.classify, QUERIES))
    for other in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(other.classify, QUERIES * 8)) == expected * 8


def test_the_fitted_encoder_gives_unit_rows(model):
    vectors = model.encoder_(["block my card", ""])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1])
    assert model.encoder_([]).shape == (0, 96)
    assert hbbp.IntentClassifier().fit(TEXTS, LABELS).encoder_ is None


@pytest.mark.parametrize(
    ("encoder", "error", "message"),
    [
        (3, TypeError, "encoder must be a model's name, a folder or a callable"),
        ("", FileNotFoundError, "neither a folder nor a name"),
        ("./no/such/folder", FileNotFoundError, "neither a folder nor a name"),
        (lambda texts: None, TypeError, "dense row of numbers"),
        (lambda texts: [[1] * len(text) for text in texts], TypeError, "dense row of numbers"),
        (lambda texts: np.ones((1, 4)), ValueError, r"the shape \(1, 4\)"),
        (lambda texts: np.ones((len(texts), 0)), ValueError, "have 0 numbers"),
        (lambda texts: np.eye(len(texts)), ValueError, "and now of 18"),
        (
            lambda texts: [[np.nan if "rent" in text else 1] for text in texts],
            ValueError,
            "'pay rent to my landlord' is not finite",
        ),
    ],
)
def test_a_bad_encoder_is_named(encoder, error, message):
    with pytest.raises(error, match=message):
        fit(encoder=encoder)


def test_always_encode_must_be_a_truth_value():
    with pytest.raises(TypeError, match="always_encode must be True or False, not 'no'"):
        fit(always_encode="no")


def test_an_encoder_that_says_nothing_changes_nothing():
    model = fit(encoder=lambda texts: np.zeros((len(texts), 3)), always_encode=True)
    plain = hbbp.IntentClassifier().fit(TEXTS, LABELS)
    assert np.array_equal(model.predict_proba(QUERIES), plain.predict_proba(QUERIES))


def test_only_what_is_used_is_imported():
    script = """
import io, sys, hbbp
def use(**encoder):
    hbbp.IntentClassifier(**encoder).fit(["a b"], ["c"]).save(file := io.BytesIO())
    hbbp.load(io.BytesIO(file.getvalue()), **encoder).explain("a")
use()
assert "hbbp._encoder" not in sys.modules
use(encoder=lambda texts: [[1, len(text)] for text in texts])
assert not {"onnxruntime", "tokenizers", "huggingface_hub", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_loading_and_answering_never_imports_scipy(model, tmp_path):
    model.save(tmp_path / "m")
    script = """
import sys, hbbp
sys.path.insert(0, sys.argv[2])
from encoders import thesaurus
assert hbbp.load(sys.argv[1], encoder=thesaurus).explain("wire").encoder_used
assert "scipy" not in sys.modules
"""
    tests = Path(__file__).parents[1]
    subprocess.run([sys.executable, "-c", script, tmp_path / "m", tests], check=True)
