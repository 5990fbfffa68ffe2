"""Text in any script to case-folded, decomposed UTF-8, in which only ASCII separates words."""

from functools import cache, partial
from typing import TYPE_CHECKING
from unicodedata import combining, decimal, is_normalized, normalize

from hbbp._utils.translation import Characters, Translator

if TYPE_CHECKING:
    import regex

_GLUE = "\x7f"  # swallows the space beside it
SPACELESS = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3099\u309a\u30fc]"
)
_REWRITES = (  # of a decomposed, lower-case character: the first pattern that matches decides
    (r"[\x00-\x7e]", "{}"),
    (r"[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}\p{Me}]", ""),
    (r"[\p{P}\p{Z}\p{Cc}\p{Cs}\p{Cf}\p{Sk}]", " "),
    # Scripts without spaces: a word is one letter with the marks and vowels that lean on it.
    (r"\p{Logical_Order_Exception}", " {}" + _GLUE),
    (rf"(?={SPACELESS})[\p{{M}}\u0e30\u0e32\u0eb0\u0eb2]", _GLUE + "{} "),
    (SPACELESS, " {} "),
    (r"[\p{L}\p{M}\p{N}]", "{}"),
    (r".", " {} "),  # emoji and other symbols, including those Unicode has yet to assign
)
_EXCEPTIONS = {
    **dict.fromkeys("’‘ʼ´", ""),
    **dict.fromkeys("İı", "i"),  # so that Turkish is the same in either case
    "\u200b": " ",
}
_ASCII_PUNCTUATION = dict(zip("。、،؛؟।—‐‑–−", ".,,;?.,----", strict=True))
_MAX_UNGUARDED_LENGTH = 256


@cache
def _rule_finder() -> regex.Pattern[str]:
    import regex  # noqa: PLC0415  (17 ms, and ASCII has no need of it)

    return regex.compile("|".join(f"({pattern})" for pattern, _ in _REWRITES))


def _rewrite(character: str, rules: int) -> str:
    if character in _EXCEPTIONS:
        return _EXCEPTIONS[character]
    if rules > 1 and character.isdecimal():
        return str(decimal(character))
    if rules > 1 and character in _ASCII_PUNCTUATION:
        return _ASCII_PUNCTUATION[character]
    folded = normalize("NFKD", normalize("NFKD", character).casefold())
    found = _rule_finder().finditer(folded)
    return "".join(_REWRITES[(rule.lastindex or 0) - 1][1].format(rule[0]) for rule in found)


def _encoded(rules: int, character: str) -> bytes:
    return _rewrite(character, rules).encode()


def _ranks(character: str) -> tuple[int, int]:
    """Composing changes a text's words only at İ, and where it reorders a run of marks.

    So a mark must follow a plain letter, but for Thai's tones, which usually follow a vowel sign.
    """
    first, last = (combining(normalize("NFD", character)[end]) for end in (0, -1))
    if "\u0e48" <= character <= "\u0e4b":
        return first, last + 1
    return 0 if character == "\u0307" else 1 if first else 255, last + 1


STABLE_CHARACTERS = {rules: Characters(partial(_encoded, rules), _ranks) for rules in (1, 2)}
"""For each version of the rules. They spare most texts `_composed`, which is slow."""

_FOLDERS = {
    rules: Translator(Characters(partial(_encoded, rules)), bytes(range(256))) for rules in (1, 2)
}


def _composed(text: str) -> str:
    if len(text) > _MAX_UNGUARDED_LENGTH and not is_normalized("NFD", text):
        import regex  # noqa: PLC0415

        # Normalising a run of marks takes quadratic time, and no language stacks thirty.
        text = regex.sub(r"(\p{M}{30})\p{M}+", r"\1", text)
    return normalize("NFC", text)


def fold(text: str, rules: int) -> bytes:
    """Punctuation stays, as ASCII or as a space."""
    if text.isascii():
        return text.encode().lower()
    return _FOLDERS[rules].translate(_composed(text))


def readable(word: bytes) -> str:
    """A word as people would write it."""
    return normalize("NFC", word.decode(errors="replace"))
