"""Where each of the tokeniser's words stands in the text as it was written.

The tokeniser keeps no offsets, since most queries need none. They are found here by aligning its
words with the text, so that no rule about what a word is has to be repeated.
"""

from functools import lru_cache

import regex

from hbbp._features.folding import fold
from hbbp._features.tokeniser import Tokeniser

Span = tuple[int, int]

_CLUSTER = regex.compile(r"\P{M}\p{M}*|\p{M}+")  # folding treats each of these by itself
_BLANKS = b" \x7f"  # which folding adds and removes between clusters


def word_offsets(tokeniser: Tokeniser, text: str) -> list[Span]:
    """For each of `tokeniser.words(text)`, the `start` and `end` of `text[start:end]`.

    Words that were written as one, like the "do" and "not" of "don't", share their offsets.
    """
    folded = fold(text, tokeniser.rules)
    words = tokeniser.mark(text).replace(b"\1", b" ").split()
    special = tokeniser.special_words(folded)[::-1]
    spans, end = [], 0
    for word, rewritten in zip(words, tokeniser.rewriter.rewrite(words), strict=True):
        if special and special[-1][2] == word:
            start, end, _ = special.pop()
        else:
            start = folded.index(word[0], end)
            end = start + len(word) if folded.startswith(word, start) else _end(folded, word, start)
        spans += [(start, end)] * (1 + rewritten.count(b" "))
    if text.isascii() or not spans:
        return spans
    origins = _origins(text, folded, tokeniser.rules)
    return [(origins[start][0], origins[end - 1][1]) for start, end in spans]


def _end(folded: bytes, word: bytes, place: int) -> int:
    """Of a word that was written with more inside it, such as an apostrophe."""
    for byte in word:
        place = folded.index(byte, place) + 1
    return place


def _origins(text: str, folded: bytes, rules: int) -> list[Span]:
    """The characters behind each folded byte. A blank gets those of the byte before it."""
    sources = (
        cluster.span()
        for cluster in _CLUSTER.finditer(text)
        for _ in range(_folded_length(cluster[0], rules))
    )
    origins, origin = [], (0, 0)
    for byte in folded:
        origin = origin if byte in _BLANKS else next(sources, origin)
        origins.append(origin)
    return origins


@lru_cache(maxsize=4096)
def _folded_length(cluster: str, rules: int) -> int:
    return len(fold(cluster, rules).translate(None, _BLANKS))
