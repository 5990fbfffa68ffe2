"""An encoder that only `fit` uses."""

import io
import pickle
import subprocess
import sys
import zlib
from itertools import pairwise

import numpy as np
import pytest
from encoders import LABELS, QUERIES, TEXTS, Recorder, thesaurus, write_folder
from scipy import sparse
from sklearn.linear_model import Ridge

import hbbp
from hbbp._encoder.teacher import _imitate
from hbbp._encoder.transformer import Transformer
from hbbp._storage import archive

SYNONYMS = {"wealth": "balance", "plastic": "block_card", "wire": "transfer"}


def fit(teacher):
    return hbbp.IntentClassifier(teacher=teacher).fit(TEXTS, LABELS)


def saved(model, **options):
    model.save(file := io.BytesIO(), **options)
    return io.BytesIO(file.getvalue())


@pytest.mark.usefixtures("word_cache")
def test_it_teaches_words_that_no_example_has(tmp_path):
    model = fit(write_folder(tmp_path / "tiny"))
    assert model.classify_batch(list(SYNONYMS)).intent.tolist() == list(SYNONYMS.values())
    assert model.predict(TEXTS).tolist() == LABELS
    assert model.predict(["repot a fern"]).tolist() == ["oos"]


def test_explain_credits_a_taught_word():
    explanation = fit(thesaurus).explain("wire it")
    best = explanation.intents[0]
    assert (best.intent, best.encoder, explanation.unknown_words) == ("transfer", 0, [])
    assert best.words["wire"] > fit(None).explain("wire it").intents[0].words["wire"] + 1
    assert sum(best.words.values()) + best.baseline == pytest.approx(explanation.scope_score)


def test_a_word_takes_on_its_sense_in_the_examples():
    bags = sparse.csr_array(np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 1, 0]], np.float32))
    generator = np.random.default_rng(0)
    before, sentences = generator.normal(size=(3, 5)), generator.normal(size=(4, 5))
    sums, vectors = bags @ before, before.copy()
    _imitate(sentences, bags, vectors, prior_rows=2)
    ridge = Ridge(2, fit_intercept=False).fit(bags.toarray(), sentences - sums + sums.mean(axis=0))
    assert vectors == pytest.approx(before + ridge.coef_.T, abs=1e-3)


def test_queries_never_reach_the_teacher():
    model = fit(teacher := Recorder())
    teacher.texts.clear()
    model.predict(QUERIES)
    assert teacher.texts == []
    assert model.encoder_ is None


@pytest.mark.usefixtures("word_cache")
def test_the_model_loads_and_answers_without_the_extra(tmp_path):
    model = fit(write_folder(tmp_path / "private" / "tiny"))
    model.save(tmp_path / "bot.hbbp")
    assert "private" not in str(archive.read(tmp_path / "bot.hbbp")[0])
    code = (
        "import sys; sys.modules.update(onnxruntime=None, tokenizers=None, huggingface_hub=None, "
        "scipy=None); import hbbp; print(hbbp.load(sys.argv[1]).classify('plastic').intent)"
    )
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "bot.hbbp"], capture_output=True)
    assert done.stdout.strip() == b"block_card", done.stderr
    for other in hbbp.load(saved(model)), pickle.loads(pickle.dumps(model)):
        assert np.array_equal(other.predict_proba(QUERIES), model.predict_proba(QUERIES))


def test_word_vectors_are_cached_and_a_damaged_cache_is_replaced(tmp_path, word_cache, monkeypatch):
    folder, asked, encode = write_folder(tmp_path / "tiny"), [], Transformer.__call__
    monkeypatch.setattr(Transformer, "__call__", lambda s, t: asked.extend(t) or encode(s, t))

    def encodes_words():
        asked.clear()
        assert saved(fit(folder)).getvalue() == first
        return "plastic" in asked

    first = saved(fit(folder)).getvalue()
    assert not encodes_words()
    (file,) = word_cache.rglob("*.npz")
    file.write_bytes(file.read_bytes()[:100])
    assert encodes_words()
    assert not encodes_words()


def test_an_update_needs_the_teacher_again():
    loaded = hbbp.load(saved(fit(thesaurus), keep_examples=True))
    with pytest.raises(ValueError, match="needs this model's teacher, 'thesaurus'"):
        loaded.partial_fit(["opening hours"], ["hours"])
    loaded.set_params(teacher=thesaurus).partial_fit(["opening hours"], ["hours"])
    assert loaded.classify("wire").intent == "transfer"


@pytest.mark.parametrize("entry", [None, "x", {}, {"name": 1, "hub_name": None, "commits": []}])
def test_a_damaged_record_of_the_teacher_is_refused(entry):
    header, arrays = archive.read(saved(fit(thesaurus)))
    header["settings"]["teacher"] = entry
    archive.write(file := io.BytesIO(), header, arrays)
    with pytest.raises(hbbp.ModelFileError):
        hbbp.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize(
    "rows", [{"block my card": "a"}, {"block my card": "a", "sing": "oos"}, {"是": 1, "👌": 2}]
)
@pytest.mark.parametrize("log", [None, ["lock the card", "是 的"]])
@pytest.mark.filterwarnings("ignore:the teacher taught nothing")
def test_the_smallest_bots(rows, log):
    model = hbbp.IntentClassifier(teacher=thesaurus).fit([*rows], [*rows.values()], unlabelled=log)
    assert model.predict(list(rows)).tolist() == list(rows.values())
    assert np.isfinite(model.predict_proba(QUERIES)).all()


def test_progress_rises_to_the_end():
    shares = []
    model = hbbp.IntentClassifier(teacher=thesaurus)
    model.fit(TEXTS, LABELS, unlabelled=QUERIES, progress=shares.append)
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == 1


def test_a_log_leaves_the_taught_words_their_meaning():
    model = hbbp.IntentClassifier(teacher=thesaurus)
    model.fit(TEXTS, LABELS, unlabelled=[f"{text} today" for text in TEXTS])
    assert model.unlabelled_.used
    plain = fit(thesaurus).classify_batch(list(SYNONYMS)).intent.tolist()
    assert model.classify_batch(list(SYNONYMS)).intent.tolist() == plain == [*SYNONYMS.values()]


def test_a_teacher_that_cannot_read_the_examples_changes_nothing():
    rows = ["票价是多少", "多少钱", "取消订单", "我要取消"], list("aabb")
    with pytest.warns(hbbp.DataWarning, match="taught nothing"):
        model = hbbp.IntentClassifier(teacher=thesaurus).fit(*rows)
    assert model.classify("请取消订单") == hbbp.IntentClassifier().fit(*rows).classify("请取消订单")


def letter_pairs(texts):
    """A teacher of any script."""
    vectors = np.zeros((len(texts), 256))
    for row, text in zip(vectors, texts, strict=True):
        np.add.at(
            row, [zlib.crc32("".join(pair).encode()) % 256 for pair in pairwise(f" {text} ")], 1
        )
    return vectors


def test_examples_without_readable_words_are_not_taught():
    rows = ["ps5", "ps4", "x1", "x2"], [0, 0, 1, 1]
    with pytest.warns(hbbp.DataWarning, match="too few words"):
        taught = hbbp.IntentClassifier(teacher=letter_pairs).fit(*rows)
    plain = hbbp.IntentClassifier().fit(*rows)
    assert np.array_equal(taught.scope_score(QUERIES), plain.scope_score(QUERIES))


def test_words_with_vowel_signs_are_taught():
    rows = ["कार्ड रोको", "कार्ड खोया", "पैसे भेजो", "पैसे भेजिए"], [0, 0, 1, 1]
    taught = hbbp.load(saved(hbbp.IntentClassifier(teacher=letter_pairs).fit(*rows)))
    assert taught.predict(["कार्ड", "पैसे"]).tolist() == [0, 1]
    assert taught.scope_score(["पैसे"]) != hbbp.IntentClassifier().fit(*rows).scope_score(["पैसे"])
