import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbbp._features.folding import readable
from hbbp._features.tokeniser import Tokeniser

tokeniser = Tokeniser()
any_text = st.text(st.characters(), max_size=30)


def words(text):
    return [readable(word) for word in tokeniser.words(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Block my\ncard!", "block my card"),
        ("what's what’s what`s", "whats whats whats"),
        ("e-mail snake_case 3.5", "e mail snake case 3 5"),
        ("ＷｉＦｉ ﬁne", "wifi fine"),
        ("STRASSE straße", "strasse strasse"),
        ("İPTAL iptal KAPI kapı", "iptal iptal kapi kapi"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("¿Qué pasó?", "qué pasó"),
        ("मेरा खाता दिखाओ।", "मेरा खाता दिखाओ"),
        ("打开WiFi设置。", "打 开 wifi 设 置"),
        ("ｶﾞｲﾄﾞを見る", "ガ イ ド を 見 る"),
        ("계좌 잔액", "계좌 잔액"),
        ("เตือนฉันตี5", "เตื อ น ฉั น ตี 5"),
        ("ok👍🏽🚫 ❤️ 5€", "ok 👍 🚫 ❤ 5 €"),
        ("soft\u00adware\u200bbug\u00a0fix", "software bug fix"),
        ("a\x00b\x7fc \ud800 é\x7f d", "a b c é d"),
        (" \t?! ", ""),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()
    assert Tokeniser(rules=1).words(text) == tokeniser.words(text)


@given(any_text)
def test_composed_and_decomposed_text_has_the_same_words(text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert tokeniser.words(composed) == tokeniser.words(decomposed) == tokeniser.words(text)


@given(
    st.text("Iéệαᾳかกเา\u0627\u0301\u0307\u0323\u0345\u0653\u0e38\u0e48\u0f73\u3099", max_size=6)
)
def test_the_fast_path_orders_marks_as_composing_does(text):
    assert tokeniser.mark(text) == tokeniser._mark_with_care(text)


@given(st.lists(any_text, max_size=5))
def test_a_batch_is_its_texts_one_after_another(texts):
    each = [tokeniser.words(text) for text in texts]
    assert tokeniser.normalise(texts) == [b" ".join(one) for one in each]


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_is_cut_alike_beside_other_scripts(text):
    assert tokeniser.words(text + " é")[:-1] == tokeniser.words(text)


def test_a_tower_of_marks_is_cut_short():
    assert len(tokeniser.words("a" + "\u0301\u0316" * 400_000)[0]) < 100
