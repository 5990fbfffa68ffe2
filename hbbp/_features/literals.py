"""Learn from a model's examples which symbols and numbers are words."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from hbbp._features import identifiers, symbols
from hbbp._features.folding import fold
from hbbp._features.phrasing import Phrasing
from hbbp._features.tokeniser import RULES, Tokeniser, without_overlaps, words_of

# The identifiers that examples can show to be names: 404, rtx4090, log4j, but not x7kqpz
_NAME = rb"(?=.{,8}\Z)(?:[a-z]+-?\d{1,4}[a-z]?|\d{1,4}-?[a-z]*|[\d.,/-]{,5})"
# Those that are a word and a small number, as few random codes are: iphone15, 2player
_WORD = rb"(?![a-z]*[^aeiouy\d]{4})[a-z]{3,12}"
_NUMBERED_WORD = rb"%s\d\d?|\d\d?%s" % (_WORD, _WORD)
# Nothing else tells "pin 4821" from "form 1099".
_SECRET = (
    rb"\b(?:pin|cv[vc]2?|otp|pass(?:word|code)|security code|card|account|ending|ends|digits)"
    rb"(?:\W{1,3}(?:is|was|are|in|with|to|no|number|code))*+\W{1,4}(?=(\w++))"
)
_MIN_SHARING_TEXTS = 3  # of a numbered word
_MAX_RIVALS = 3  # a label with more numbers in one place takes any number there

_Names = defaultdict[bytes, defaultdict[Hashable, set[bytes]]]
"""For each name, each label's texts that have it, with their identifiers masked. Or the reverse."""


def learn_tokeniser(
    texts: Sequence[str], labels: Sequence[Hashable], phrasing: Phrasing
) -> Tokeniser:
    """A tokeniser that keeps the symbols that these rows use, and the numbers that they rely on."""
    plain = Tokeniser(RULES, _folded(phrasing))
    literals: set[bytes] = set()
    kinds: set[bytes] = set()
    secrets: set[bytes] = set()
    names: _Names = defaultdict(lambda: defaultdict(set))
    is_plain = re.compile(r"[A-Za-z][A-Za-z ,.?!']*+").fullmatch
    rows = zip(texts, labels, strict=True)
    for text, label in {row for row in rows if not is_plain(row[0]) or "www." in row[0]}:
        encoded = fold(text, RULES)
        found = list(identifiers.find(encoded))
        kinds.update(kind for _, _, kind in found)
        special = without_overlaps(found + list(symbols.find(encoded)))
        literals.update(word for _, _, word in special if word not in identifiers.KINDS)
        spellings = (encoded[start:end] for start, end, _ in found)
        if own := list(filter(_may_be_name, spellings)):
            (normalised,) = plain.normalise([text])
            secrets.update(re.findall(_SECRET, encoded))
            for name in own:
                names[name][label].add(normalised)

    naming = {label for own in names.values() for label in own}
    distinct = {row for row in zip(texts, labels, strict=True) if row[1] in naming}
    sizes = Counter(label for _, label in distinct)
    literals |= {*_shared(names, sizes), *_rivals(names)} - secrets
    stand_ins = {
        kind: other
        for kind, others in identifiers.STAND_INS.items()
        for other in reversed(others)
        if kind not in kinds and other in kinds
    }
    return Tokeniser(RULES, plain.phrasing, literals, stand_ins.items())


def _may_be_name(spelling: bytes) -> bool:
    is_short = sum(map(spelling.count, b"0123456789")) <= identifiers.MAX_NAME_DIGITS
    return is_short and bool(re.fullmatch(_NAME + b"|" + _NUMBERED_WORD, spelling))


def _shared(names: _Names, sizes: Counter[Hashable]) -> Iterator[bytes]:
    """The names in half of a label's rows, and the numbered words in several texts."""
    for name, texts in names.items():
        is_common = len(set.union(*texts.values())) >= _MIN_SHARING_TEXTS
        is_typical = any(len(own) >= max(2, sizes[label] / 2) for label, own in texts.items())
        if is_typical or (is_common and re.fullmatch(_NUMBERED_WORD, name)):
            yield name


def _rivals(names: _Names) -> Iterator[bytes]:
    """The names that alone tell apart texts with different labels."""
    places: _Names = defaultdict(lambda: defaultdict(set))
    for name, texts in names.items():
        for label, own in texts.items():
            for text in own:
                places[text][label].add(name)
    for text, rivals in places.items():
        if len(rivals) > 1:
            counts = Counter(name for own in rivals.values() for name in own)
            most = 1 if text in identifiers.KINDS else _MAX_RIVALS  # bare ones are likelier data
            for own in rivals.values():
                if len(own) <= most:
                    yield from (name for name in own if counts[name] == 1)


@cache
def _folded(phrasing: Phrasing) -> Phrasing:
    return Phrasing(*(b" ".join(words_of(listed)).decode() for listed in phrasing))
