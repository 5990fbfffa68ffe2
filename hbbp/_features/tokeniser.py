"""Text to words: every rule about what a word is starts here.

A text is *marked* by turning it into lower-case, decomposed UTF-8 with a space or a pause between
its words. For most texts that is one pass through a translation table, many times faster than any
regular expression. Only a text with a hint of an identifier or a symbol is searched for them.

Saved models depend on these rules. A change to any result needs a new `RULES` number, with the
present rules kept for the models that name this one.
"""

from collections.abc import Iterable, Iterator

from hbbp._features import identifiers, symbols
from hbbp._features.folding import STABLE_CHARACTERS, fold
from hbbp._features.phrasing import NONE, Phrasing
from hbbp._features.rewriting import Rewriter
from hbbp._utils.hints import Hints
from hbbp._utils.translation import Translator

RULES = 2

END = b"\xff"
"""Closes each text of a corpus. No UTF-8 holds this byte, so no text can forge it."""

NEGATED = b"~"
"""Opens a word that a refusal negates."""

_DROPPED = b"'`"  # what's = whats
_PAUSE = 1
_MARKS = bytes(
    byte if byte > 127
    else ord(chr(byte).lower()) if chr(byte).isalnum()
    else _PAUSE if chr(byte) in ".,;:!?"
    else ord(" ")
    for byte in range(256)
)  # fmt: skip

Found = tuple[int, int, bytes]
"""The start and end of something that is read as one special word, and that word."""


class Tokeniser:
    """The rules, and what they learnt from a model's examples.

    Attributes:
        mark: From a text to its marked bytes.
        literals: The symbols, short numbers and short codes that stay words.
        stand_ins: For a kind of number that no example has, the kind that it counts as.
    """

    def __init__(
        self,
        rules: int = RULES,
        phrasing: Phrasing = NONE,
        literals: Iterable[bytes] = (),
        stand_ins: Iterable[tuple[bytes, bytes]] = (),
    ) -> None:
        self.rules, self.phrasing = rules, phrasing
        self.literals, self.stand_ins = frozenset(literals), dict(stand_ins)
        self.rewriter = Rewriter(phrasing)
        marks = {byte for word in self.literals for byte in word if not bytes([byte]).isalnum()}
        self._has_symbols = bool(marks)
        hints = Hints([*identifiers.HINTS, [bytes(marks)]] if rules > 1 else [])
        self._translator = Translator(
            STABLE_CHARACTERS[rules], _MARKS, _DROPPED, hints, fallback=self._mark_with_care
        )
        self.mark = self._translator.translate

    def __reduce__(self) -> tuple[object, ...]:
        return Tokeniser, (self.rules, self.phrasing, sorted(self.literals), self.stand_ins)

    def _mark_with_care(self, text: str) -> bytes:
        encoded = fold(text, self.rules)
        return self._translator.spliced(encoded, self.special_words(encoded))

    def normalise(self, texts: Iterable[str]) -> list[bytes]:
        """Each text's words, joined: equal exactly when a model cannot tell the texts apart."""
        return self.rewriter.rewrite(list(map(self.mark, texts)))

    def words(self, text: str) -> list[bytes]:
        return self.normalise([text])[0].split()

    def replaced(self, text: str) -> dict[bytes, bytes]:
        """The identifiers and contractions in a text, each with what it is read as."""
        encoded = fold(text, self.rules)
        special = self.special_words(encoded)
        found = {encoded[start:end].strip(): word for start, end, word in special}
        written = self.mark(text).replace(b"\1", b" ").split()
        found |= zip(written, self.rewriter.rewrite(written), strict=True)
        return {old: new for old, new in found.items() if old != new}

    def special_words(self, text: bytes) -> list[Found]:
        found = []
        for start, end, kind in identifiers.find(text) if self.rules > 1 else ():
            if text[start:end] not in self.literals:
                found.append((start, end, self.stand_ins.get(kind, kind)))
        if not self._has_symbols:
            return found
        found += [symbol for symbol in symbols.find(text) if symbol[2] in self.literals]
        return list(without_overlaps(found))


def words_of(listed: str) -> list[bytes]:
    """The words of one of the package's own lists."""
    return fold(listed, RULES).split()


def without_overlaps(found: list[Found]) -> Iterator[Found]:
    done = 0
    for start, end, word in sorted(found, key=lambda own: (own[0], -own[1])):
        if start >= done:
            done = end
            yield start, end, word
