"""Learning from a log, with and without an encoder."""

import io
import pickle
import random

import numpy as np
import pytest
from encoders import LABELS, QUERIES, TEXTS, thesaurus

import hbbp
from hbbp._model import log as logs
from hbbp._scoring.scorer import TableScorer
from hbbp._storage import archive

# Model-written. Only the log ties "overdraft" and "chip" to an intent.
LOG = [
    *(f"{text} overdraft" for text in TEXTS[:5]),
    *(f"{text} chip" for text in TEXTS[5:10]),
    *(f"{text} abroad" for text in TEXTS[10:]),
    "who won the football",
    "",
    TEXTS[0],
]
ASKED = [*QUERIES, *LOG, "overdraft", "hi, blokc my card please, thanks", "not my card"]
WAYS = {
    "alone": {},
    "teacher": {"teacher": thesaurus},
    "encoder": {"encoder": thesaurus, "always_encode": True},
    "both": {"teacher": thesaurus, "encoder": thesaurus},
}


@pytest.fixture(params=WAYS)
def way(request):
    return WAYS[request.param]


def fit(log=LOG, **arguments):
    return hbbp.IntentClassifier(**arguments).fit(TEXTS, LABELS, unlabelled=log)


def saved(model, **options):
    model.save(file := io.BytesIO(), **options)
    return file.getvalue()


@pytest.mark.parametrize("teacher", [None, thesaurus])
def test_it_learns_words_that_only_the_log_has(teacher):
    intents = fit(teacher=teacher).classify_batch(["overdraft", "chip", "abroad"]).intent
    assert intents.tolist() == ["balance", "block_card", "transfer"]


def test_no_scope_score_changes(way):
    without, with_log = (fit(log, **way).classify_batch(ASKED) for log in (None, LOG))
    assert with_log.scope_score == pytest.approx(without.scope_score, abs=1e-4)
    assert with_log.confidence != pytest.approx(without.confidence)


def test_the_ranker_has_a_share_in_doubtful_answers_alone():
    scorer = fit()._model.table_scorer
    costs, ranker = scorer.table.messages.costs, TableScorer(scorer.table.ranker, scorer.tokeniser)
    texts = [text for text in ASKED if text.strip("?!") and not scorer.trace(text, []).is_example]
    own, ranked, both = (s.scores(texts)[:, :-1] for s in (scorer.without_ranker(), ranker, scorer))
    highest = own.max(axis=1, keepdims=True)
    is_doubtful = np.exp(own - highest).sum(axis=1, keepdims=True) - 1 >= costs.ranker_odds
    mixed = costs.ranker_share * ranked + (1 - costs.ranker_share) * own
    mixed += highest - mixed.max(axis=1, keepdims=True)
    assert 0 < is_doubtful.mean() < 1
    assert both == pytest.approx(np.where(is_doubtful, mixed, own), abs=1e-4)


def test_it_says_how_much_it_used():
    rows, read, used = fit(LOG * 2).unlabelled_
    assert (rows, read) == (2 * len(LOG), len(LOG) - 2)
    assert 15 <= used <= read
    assert fit(None).unlabelled_ is None


@pytest.mark.parametrize("log", [[], ["", "?!"], TEXTS])
def test_a_log_with_nothing_new_changes_no_answer(way, log):
    model = fit(log, **way)
    assert model.unlabelled_ == (len(log), 0, 0)
    assert np.array_equal(model.predict_proba(ASKED), fit(None, **way).predict_proba(ASKED))


@pytest.mark.parametrize("log", ["one text", [1, 2], [b"bytes"]])
def test_a_log_must_be_texts(log):
    with pytest.raises(TypeError, match="unlabelled"):
        fit(log)


def test_a_large_log_is_sampled_whatever_its_order(monkeypatch):
    monkeypatch.setattr(logs, "MAX_SAMPLE", 6)
    model = fit(iter(random.Random(0).sample(LOG, len(LOG))))
    assert model.unlabelled_.read <= 6
    assert saved(model) == saved(fit())


def test_every_way_of_asking_agrees(way):
    model = fit(**way)
    for text, intent in zip(ASKED, model.classify_batch(ASKED).intent, strict=True):
        assert model.classify(text).intent == model.rank(text)[0][0] == intent
        assert model.classify(text, among=set(LABELS)).intent == intent
        best, *_ = evidence = model.explain(text).intents
        assert best.intent == intent
        for own in evidence:
            assert sum(own.words.values()) + own.baseline + own.encoder == pytest.approx(own.score)


def test_files_and_pickles_give_the_same_answers(way):
    model = fit(**way)
    loaded = hbbp.load(io.BytesIO(saved(model)), encoder=way.get("encoder"))
    for other in loaded, pickle.loads(pickle.dumps(model)):
        assert np.array_equal(other.predict_proba(ASKED), model.predict_proba(ASKED))
        assert other.unlabelled_ == model.unlabelled_


@pytest.mark.parametrize("keep", [saved, pickle.dumps])
def test_no_sentence_or_identifier_of_the_log_is_kept(way, keep):
    line = "block my stolen card {} zorblat quillfeather or write to {}"
    secrets = ("4111 1111 1111 1111", "zq@example.com"), ("5500005555555559", "b@mail.test")
    models = [fit([*LOG, line.format(*own)], **way) for own in secrets]
    assert b"zorblat" in models[0]._model.table_scorer.table.ranker.vocabulary
    assert keep(models[0]) == keep(models[1])
    arrays = archive.read(io.BytesIO(saved(models[0])))[1]
    for content in keep(models[0]), *(values.tobytes() for values in arrays.values()):
        assert b"zorblat quillfeather" not in content


def test_updates_keep_the_log(way):
    new = ["when do you open", "opening hours"], ["hours"] * 2
    whole = hbbp.IntentClassifier(**way).fit(TEXTS + new[0], LABELS + new[1], unlabelled=LOG)
    file = io.BytesIO(saved(fit(**way), keep_examples=True))
    for model in fit(**way), hbbp.load(file, encoder=way.get("encoder")).set_params(**way):
        assert saved(model.partial_fit(*new)) == saved(whole)
        assert saved(model.remove_intent("hours")) == saved(fit(**way))
        assert model.fit(TEXTS, LABELS).unlabelled_ is None


def test_a_damaged_ranker_is_refused():
    header, arrays = archive.read(io.BytesIO(saved(fit())))
    names = [name for name in arrays if name.startswith("ranker_") and len(arrays[name])]
    damaged = [(header, {k: v for k, v in arrays.items() if k != name}) for name in names]
    damaged += [(header, arrays | {name: arrays[name][:0]}) for name in names]
    damaged += [(header | {"ranker": entry}, arrays) for entry in (None, [], {"costs": {}})]
    for content in damaged:
        archive.write(file := io.BytesIO(), *content)
        with pytest.raises(hbbp.ModelFileError):
            hbbp.load(io.BytesIO(file.getvalue()))
