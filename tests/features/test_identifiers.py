import random
import re
import string
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbbp._features import identifiers, phrasing
from hbbp._features.folding import fold
from hbbp._features.literals import learn_tokeniser
from hbbp._features.tokeniser import Tokeniser


def read(text, tokeniser=Tokeniser()):  # noqa: B008
    return tokeniser.normalise([text])[0].decode()


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("url", "https://example.com/a?b=1|HTTP://EXAMPLE.COM|www.example.org|example.com/orders"),
        ("url", "ftp://host|(https://example.com)|shop.example.com:8080/x|https://пример.test/я"),
        ("email", "ana@example.com|A.B+tag@mail.example.org|<bo@example.net>|josé@example.com"),
        ("email", "o'hara@example.com|name@bank|@somebody|5550123@example.com|ana@163.example"),
        (
            "code",
            "1Z999AA10123456784|AB-1234-XY|X7K9P2|ORD_2024_17|abc123|#A1234|12345ab|123e4567-e89b",
        ),
        ("code", "GB82 WEST 1234 5698 7654 32|de89 3704 0044 0532 0130 00|DE89370400440532013000"),
        ("number", "200|1000|$250|4.99|1,000|٤٠٤|１２３"),
        ("long-number", "48213|#48213|12/03/2019|555-0123|10,000|१२३४५"),
        ("phone", "5550142233|+44 20 7946 0958|(555) 014-2233|06 12 34 56 78|555.014.2233"),
        ("card", "4111111111111111|4111 1111 1111 1111|4111-1111-1111-1111|3782 822463 10005"),
        ("card", "|".join(gap.join(["4111"] * 4) for gap in ("\u00a0", "\u2013", "  ", "\n"))),
        ("code", "X7KQPZ|AB12CD|LD51SMR|QWZT4RPLMKXV|cus_NffrFeUfNV2Hib|K9XQ-PLMW-ZRTV-BNHG"),
        ("url", "portal.example.com?user=jane|example.org#id=jane|bit.ly/abc|my.agency/u/jane"),
    ],
)
def test_identifiers_are_read_as_their_kind(kind, texts):
    for text in texts.split("|"):
        assert read(text) == f"<{kind}>", text
        assert read(f"Is it {text} then") == f"is it <{kind}> then", text


def test_any_uuid_is_one_code():
    generator = random.Random(0)
    for _ in range(3000):
        assert read(f"see {uuid.UUID(int=generator.getrandbits(128))}.") == "see <code>"


@pytest.mark.parametrize("shape", ["x" * 6, "x" * 8, "x" * 14, "xxxx-xxxx-xxxx", "cus_xxxxxxxx"])
def test_random_codes_with_a_digit_are_codes(shape):
    generator, alphabet = random.Random(0), string.ascii_uppercase + string.digits
    codes = ["".join(generator.choice(alphabet) if c == "x" else c for c in shape)
             for _ in range(2000)]  # fmt: skip
    missed = [code for code in codes if set(code) & set(string.digits) and "<" not in read(code)]
    assert len(missed) <= 4  # such as 1234KG


def test_quantities_and_run_on_words_are_no_identifiers():
    quantities = b"5pm 615am 3rd 10minutes 256gb 4x4 10h30 1-on-1 3-year-old 100-day b2b-sales w-2"
    assert not identifiers.find(quantities + b" e-mail refund.return/exchange size=large 2fa")


@given(st.lists(st.sampled_from(["ab", "com", "www", *"a7./?=#@-_ "]), max_size=12).map("".join))
def test_the_fast_path_misses_no_identifier(text):
    assert ("<" in read(text)) == bool(identifiers.find(fold(text, 2)))


@given(st.lists(st.sampled_from(["ab", "www", "12", *"a7./=,(@-_   "]), max_size=14).map("".join))
def test_the_hints_find_what_a_search_of_the_whole_text_does(text):
    matches = re.finditer(identifiers._PATTERN, text.encode())
    assert identifiers.find(text.encode()) == [*filter(None, map(identifiers._identifier, matches))]


@pytest.mark.parametrize(
    "text", ["401k", "ps5", "b2b", "1080p", "mp3", "option 1", "at 10 30", "5th", "covid 19", "a b"]
)
def test_short_names_and_small_numbers_stay_words(text):
    assert read(text) == read(text.upper()) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my 401k 5550142233", "my 401k <phone>"),
        ("covid-19 and/or flu at 10:30", "covid 19 and or flu at 10 30"),
        ("meet @5pm", "meet 5pm"),
        ("订单48213在哪", "订 单 <long-number> 在 哪"),
        ("id:48213,thanks", "id <long-number> thanks"),
        ("<email> ~not", "email not"),
    ],
)
def test_the_words_around_an_identifier_are_kept(text, expected):
    assert read(text) == expected


@given(st.text(string.digits + "ab -./@(),_:", max_size=40))
def test_no_long_run_of_digits_is_ever_a_word(text):
    for word in read(text).split():
        assert sum(map(str.isdigit, word)) <= identifiers.MAX_NAME_DIGITS


@pytest.mark.parametrize(
    "unit",
    ["1", "1 ", "a1-", "a.", "1-", "a@", "ab12 ", "1-a", "a-", "1_", "a.bc?d", "a.bc?-", "="],
)
def test_the_search_does_not_backtrack(unit):
    """Quadratic time would take minutes here."""
    text = fold(f"1 {unit * 100_000}x /", 2)
    assert len(list(identifiers.find(text))) <= 100_001


def learnt(examples):
    rows = [(text, label) for label, texts in examples.items() for text in texts]
    return learn_tokeniser(*zip(*rows, strict=True), phrasing.NONE)


def test_a_number_stays_a_word_only_where_intents_depend_on_it():
    tokeniser = learnt(
        {
            "missing": ["error 404"],
            "broken": ["error 500"],
            "tax": ["form 1099", "where is my 1099", "tax papers"],
            "pay": ["send 250", "send 300", "pay with code 737", "pay 5550142233", "to 5550142233"],
        }
    )
    assert tokeniser.literals == {b"404", b"500", b"1099"}
    assert read("404, 737 and 1099", tokeniser) == "404 <number> and 1099"


def test_a_label_may_have_a_few_numbers_where_another_has_its_own():
    forms = {"a": ["form 1099"], "b": ["form 1040", "form 1098"]}
    assert learnt(forms).literals == {b"1099", b"1040", b"1098"}
    assert learnt(forms | {"b": [f"form {n}" for n in range(2000, 2009)]}).literals == {b"1099"}


def test_a_numbered_word_is_kept_if_several_texts_share_it():
    others = [f"something {letter}" for letter in string.ascii_lowercase]
    texts = [f"{verb} {name}" for verb in ("buy", "fix", "sell")
             for name in ("iphone15", "windows11", "X7KQPZ", "KQPZX7")]  # fmt: skip
    tokeniser = learnt({"a": [*texts, *others, "i am jane88"]})
    assert tokeniser.literals == {b"iphone15", b"windows11"}


@pytest.mark.parametrize(
    "examples",
    [
        {"a": ["my pin is 4821", "4821 does not work", "unblock it"]},
        {"a": ["card ending in 4821", "block 4821"], "b": ["cvv: 737", "737 is refused"]},
        {"a": ["password hunter22", "hunter22 fails", "is it hunter22"]},
        {"a": ["find X7KQPZ", "where is X7KQPZ"], "b": ["find AB12CD"]},
        {"a": ["4821", "9034"], "b": ["250", "1200", "300"]},
    ],
)
def test_secrets_and_codes_are_not_kept_however_many_rows_have_them(examples):
    assert not learnt(examples).literals


def test_symbols_count_only_where_the_examples_use_them():
    tokeniser = learnt({"a": ["learn C++", "+1", "nice :-)", "??", "c# too", "is it on?"]})
    text = "C++, c#, f# or c? +1 -1 :) :("
    assert read(text, tokeniser) == "c++ c# f or c +1 1 :)"
    assert read("c++17 or c#12, order#12", tokeniser) == "c++ 17 or c# 12 order 12"
    assert read(text) == "c c f or c 1 1"
    assert [read(text, tokeniser) for text in ("?", " ???", "!", "on?")] == ["?", "?", "", "on"]
