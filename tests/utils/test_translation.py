"""The translator, against `str.translate` and `bytes.translate`."""

from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st

from hbbp._utils.hints import Hints
from hbbp._utils.translation import Characters, Translator

WIDE = "éĀ卡😀\ud800\U0010ffff"  # every width of str, a surrogate and the last code point
IDENTITY = bytes(range(256))

# A translation of over 13 bytes is not remembered, and a result of over 2,048 leaves the stack.
pieces = st.sampled_from([0, 1, 7, 8, 9, 13, 14, 40]).flatmap(
    lambda size: st.text("abw. ", min_size=size, max_size=size)
)
mappings = st.fixed_dictionaries(dict.fromkeys(map(ord, WIDE), pieces))
texts = st.builds(str.__mul__, st.text(WIDE + "abw. ", max_size=12), st.sampled_from([1, 2, 700]))


def characters(mapping):
    return Characters(lambda character: character.translate(mapping).encode())


@given(mappings, st.binary(min_size=256, max_size=256), st.sampled_from([b"", b"a", b". "]), texts)
def test_it_is_translate_encode_and_translate(mapping, table, dropped, text):
    translator = Translator(characters(mapping), table, dropped)
    for own in text, text, text.encode("ascii", "ignore").decode():  # new, remembered, and ASCII
        assert translator.translate(own) == own.translate(mapping).encode().translate(
            table, dropped
        )


@given(
    mappings, st.lists(st.sampled_from(["w", "ww", "W", ".", "w.", "a", "#", *WIDE])).map("".join)
)
def test_a_text_with_a_hint_goes_to_the_fallback(mapping, text):
    hints = Hints([[b"#"], [b"wW", b"wW", b"wW", b"."]])
    translator = Translator(characters(mapping), IDENTITY.lower(), b"", hints, str)
    for own in text, f"{text}wWw.", f"ww{text}w.":
        result = own.translate(mapping).encode().lower()
        assert translator.translate(own) == (own if b"#" in result or b"www." in result else result)


@given(st.text("αβγ", min_size=1))
def test_a_text_whose_ranks_fall_goes_to_the_fallback(text):
    ranked = Characters(str.encode, lambda character: (ord(character) % 16,) * 2)
    result = Translator(ranked, IDENTITY, fallback=str).translate(text)
    assert result == (text.encode() if list(text) == sorted(text) else text)


@given(st.lists(st.builds(bytes.__mul__, st.binary(max_size=5), st.sampled_from([1, 900]))))
def test_spliced_words_take_the_place_of_their_bytes(parts):
    starts = [0, *accumulate(map(len, parts))]
    words = [(start, end, b"WORD") for start, end in pairwise(starts)][1::2]
    expected = (b" WORD " if k % 2 else own.translate(None, b"\0").lower()
                for k, own in enumerate(parts))  # fmt: skip
    translator = Translator(characters({}), IDENTITY.lower(), b"\0")
    assert translator.spliced(b"".join(parts), words) == b"".join(expected)


@given(st.text("เกาำa ", max_size=12))
def test_glue_swallows_a_space_beside_it(text):
    """The shapes that `folding` gives a leading vowel, a letter, and one or two marks."""
    mapping = str.maketrans({"เ": " e\x7f", "ก": " k ", "า": "\x7fa ", "ำ": "\x7fm \x7fa "})
    expected = text.translate(mapping).replace(" \x7f", "").replace("\x7f ", "")
    assert Translator(characters(mapping), IDENTITY).translate(text) == expected.encode()
