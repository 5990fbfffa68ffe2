"""What the encoder is given to read, and the promises of the table that it must keep."""

import io
import pickle

import numpy as np
import pytest
from encoders import LABELS, TEXTS, Recorder, thesaurus, word_vector
from hypothesis import given
from hypothesis import strategies as st

import hbbp
from hbbp._encoder.small_talk import SMALL_TALK
from hbbp._features import phrasing
from hbbp._features.literals import learn_tokeniser
from hbbp._features.offsets import word_offsets

TOKENISER = learn_tokeniser(["c++ :) ?", "?", "+1"], ["a", "b", "c"], phrasing.DEFAULT)
THANKS = ["thanks", "thank you", "thank you so much", "many thanks", "thanks a lot"]
IDENTIFIERS = [
    ("#48151623", "90210777"),
    ("ZX81-4477-QQ", "AB12CD34EF"),
    ("jo@example.com", "wealth.plastic@bank.org"),
    ("https://a.example/x?y=1", "www.plastic.example/wealth"),
    ("+44 7700 900123", "(020) 7946-0958"),
]


def fit(texts=TEXTS, labels=LABELS, encoder=thesaurus):
    return hbbp.IntentClassifier(encoder=encoder, always_encode=True).fit(texts, labels)


@pytest.fixture(scope="module")
def model():
    return fit(TEXTS + THANKS, LABELS + ["thanks"] * len(THANKS), Recorder())


def asked(model, text):
    model.encoder.texts.clear()
    model.classify(text)
    return model.encoder.texts.copy()


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("  Don't pay, Jo!", ["Don't", "Don't", "pay", "Jo"]),
        ("C++ :-) to a.b@c.de, 1234 5678", ["C++", ":-)", "to", "a.b@c.de", "1234 5678"]),
        ("İyi ﬁkir: Straße’s e\u0301té", ["İyi", "ﬁkir", "Straße’s", "e\u0301té"]),
        ("打开WiFi。１２３４５６ 👌", ["打", "开", "WiFi", "１２３４５６", "👌"]),
        ("เปิดไฟ 한글", ["เปิ", "ด", "ไฟ", "한글"]),
        ("", []),
    ],
)
def test_offsets_find_each_word_as_it_was_written(text, pieces):
    assert [text[start:end] for start, end in word_offsets(TOKENISER, text)] == pieces


@given(st.lists(st.text() | st.sampled_from(["dont ", "x@y.z", " 12345", "เปิ", "c++", "'", "?"])))
def test_offsets_are_in_order_and_hold_their_word(parts):
    text = "".join(parts)
    offsets, words = word_offsets(TOKENISER, text), TOKENISER.words(text)
    assert offsets == sorted(offsets)
    for (start, end), word in zip(offsets, words, strict=True):
        assert 0 <= start < end <= len(text)
        if word.isalnum():
            assert word in b" ".join(TOKENISER.words(text[start:end]))


@pytest.mark.parametrize(
    "text",
    ["I'll wire it", "Yarın ödeyeceğim", "Πόσος είναι ο φόρος;", "打开 WiFi 设置", "¿Wire it?"],
)
def test_queries_and_examples_are_read_as_written(model, text):
    assert asked(model, text) == [text]
    fit([*TEXTS, text], [*LABELS, "transfer"], recorder := Recorder())
    assert text in recorder.texts


def test_a_document_is_read_in_written_pieces():
    document = " ".join(f"I'll Pay {a}{b}," for a in "bcdfg" for b in "aeiou")
    fit([*TEXTS, document], [*LABELS, "x1"], recorder := Recorder())
    pieces = {text for text in recorder.texts if "Pay" in text and len(text) < len(document) / 2}
    assert len(pieces) > 1
    assert all(piece in document for piece in pieces)


def test_the_order_of_spellings_changes_nothing():
    def cased(texts):
        return [
            word_vector(text) + vector for text, vector in zip(texts, thesaurus(texts), strict=True)
        ]

    texts, labels = [*TEXTS, "Block my card!", "BLOCK my card"], LABELS + ["block_card"] * 2
    scores = [fit(texts[::k], labels[::k], cased).scope_score(["plastic"]) for k in (1, -1)]
    assert scores[0] == scores[1]


@pytest.mark.parametrize("pair", IDENTIFIERS)
def test_an_identifier_counts_by_its_kind(model, pair):
    for one, other in pair, pair[::-1]:
        assert model.classify(f"wire it {one}") == model.classify(f"wire it {other}")
        assert model.classify(f"wire it {one}").label == "transfer"
    trained = [fit([*TEXTS, f"pay {one} now"], [*LABELS, "transfer"]) for one in pair]
    assert trained[0].classify(f"wire {pair[0]}") == trained[1].classify(f"wire {pair[1]}")


def test_a_typo_is_read_both_ways(model):
    assert asked(model, "Please trasnfer money!") == [
        "Please trasnfer money!",
        "Please transfer money!",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Hello! Wire money to my brother. Thanks a lot!",
        "transfer please thank you so much",
        "Thanks a lot, many thanks, pay rent, thank you so much",
        "Sorry to bother you. I've had a really long day. Wire it. Best wishes, Anna",
    ],
)
def test_courtesies_neither_outvote_a_request_nor_get_it_rejected(model, text):
    explanation = model.explain(text)
    best = explanation.intents[0]
    assert explanation.label == "transfer"
    assert sum(best.words.values()) + best.baseline + best.encoder == pytest.approx(best.score)


def test_courtesies_alone_or_around_another_topic_keep_their_answer(model):
    assert model.classify("Thanks, many thanks!").label == "thanks"
    assert model.classify("Sorry to bother you. How do I repot a fern? No rush.").out_of_scope


def test_a_courtesy_that_the_table_is_sure_of_does_not_hide_a_request():
    rows, text = (TEXTS + THANKS, LABELS + ["thanks"] * 5), "Plastic. Thank you so much!"
    model = hbbp.IntentClassifier(encoder=Recorder()).fit(*rows)
    assert hbbp.IntentClassifier().fit(*rows).classify(text).scope_score > 4
    assert "Plastic." in asked(model, text)
    assert asked(model, "Thank you so much!") == []


def test_small_talk_is_set_aside_and_the_rest_is_read_together(model):
    request = "My card is lost. Can I wire it?"
    assert asked(model, f"{SMALL_TALK[0]} {request} {SMALL_TALK[-3]}")[-1] == request


@pytest.mark.parametrize(
    "text", ["do not block my card", "Please don't wire it", "never freeze it"]
)
def test_a_refusal_is_not_the_request(model, text):
    assert model.classify(text).out_of_scope


def test_an_intent_of_refusals_is_learnt():
    refusals = ["do not block my card", "don't freeze my card", "do not lock the card"]
    model = fit(TEXTS + refusals, LABELS + ["keep_card"] * 3)
    assert model.classify("please don't block the card").label == "keep_card"


def test_the_encoder_does_not_get_an_accepted_refusal_rejected():
    def misled(texts):
        return thesaurus(["repot a fern" if "don't block" in text else text for text in texts])

    refusals = ["do not block my card", "don't freeze my card", "do not lock the card"]
    model = fit(TEXTS + refusals, LABELS + ["keep_card"] * 3, misled)
    assert model.classify("please don't block the card").label == "keep_card"


@pytest.mark.parametrize("text", ["200", "50", "48151623"])
def test_a_bare_number_is_left_to_the_table(model, text):
    assert asked(model, text) == []
    assert model.classify(text).out_of_scope


@pytest.mark.parametrize("label", ["balance", "oos"])
def test_an_example_keeps_its_label_against_the_encoder(label):
    model = fit([*TEXTS, "plastic"], [*LABELS, label])
    assert model.predict([*TEXTS, "Plastic!"]).tolist() == [*LABELS, label]


def test_no_sentence_leaves_the_process():
    model = fit([*TEXTS, "I'll pay Quentin, OK?"], [*LABELS, "transfer"])
    model.save(file := io.BytesIO())
    assert b"pay quentin" not in (file.getvalue() + pickle.dumps(model)).lower()


def test_a_language_that_only_the_encoder_knows_is_answered():
    words = {"财富": "wealth", "塑料": "plastic", "电汇": "wire", "蕨类": "fern"}
    model = fit(encoder=lambda texts: thesaurus([words.get(text, text) for text in texts]))
    assert model.predict(list(words)).tolist() == ["balance", "block_card", "transfer", "oos"]


def test_an_encoder_that_sees_only_the_language_leaves_scope_to_the_table():
    def foreign(texts):  # to which all these texts look much alike
        known = {*TEXTS, "balance", "block card", "transfer", "repot a fern"}
        return [word_vector(text) + 2 * word_vector("x") * (text in known) for text in texts]

    model = fit(encoder=foreign)
    assert model._model.scorer.head.blend.takeover == 0
    assert model.classify("repot a fern").out_of_scope
    assert np.isclose(fit()._model.scorer.head.blend.takeover, 1)
