"""Numbers, codes and addresses, which count by their kind and not by their spelling.

The patterns read lower-case UTF-8. Each is anchored at the start of a run of like characters and
never backtracks over it, so the time is linear in the length of the text.
"""

import re
from functools import cache

from hbbp._utils.hints import Hints

URL, EMAIL, CODE = b"<url>", b"<email>", b"<code>"
NUMBER, LONG_NUMBER, PHONE, CARD = b"<number>", b"<long-number>", b"<phone>", b"<card>"
KINDS = (URL, EMAIL, CODE, NUMBER, LONG_NUMBER, PHONE, CARD)

STAND_INS = {LONG_NUMBER: [PHONE], PHONE: [LONG_NUMBER, CARD], CARD: [PHONE]}
"""Numbers are told apart by length alone, so one that no example has counts as the next kind."""

MAX_NAME_DIGITS = 4
"""Anything with more is never kept as a word, however often the examples use it."""

_PATTERN = rb"""(?x)
    (?P<url> (?<![a-z]) (?: [a-z]++:// | www\. ) \S++
           | (?<![\w.@-]) (?: [\w-]++\. )++ [a-z]{2,}+ (?::\d++)? (?:/|[?\#][\w-]++=) \S++ )
  | (?P<email> (?<![\w.+%'\x80-\xff-]) [\w.+%'\x80-\xff-]*+ @ (?!\d{1,4}(?:[ap]m)?\b(?![.-][a-z]))
               [\w\x80-\xff][\w.\x80-\xff-]*+ )
  | (?<![a-z\d]) (?:
        (?P<iban> [a-z]{2}\d\d (?:\ [a-z]{4})? (?:\ (?=[a-z]{0,3}\d)[a-z\d]{1,4}\b){3,}+ )
      | (?P<digits> (?> \d++ (?: (?:[\s./()-]{1,3}|,) \d++ (?![a-z]|[-_][\d_-]{0,40}+[a-z]) )*+ )
                    (?![a-z]|[-_][\d_-]{0,40}+[a-z]) )
      | (?P<code> (?<![a-z\d][-_]) [a-z\d]++ (?:[-_][a-z\d]++)*+ )
    )
"""
_DIGIT, _JOINER = b"0123456789", b" \t\n\r\f\v./(),-"
_LETTER = bytes(byte for byte in range(128) if chr(byte).isalpha())
HINTS = [
    [b"@/="],
    [b"wW", b"wW", b"wW", b"."],
    [_LETTER + b"_-", _DIGIT],
    [_DIGIT, b"_"],
    [_DIGIT, _LETTER, _DIGIT + b"_-"],
    [_DIGIT, _LETTER, _LETTER, _LETTER + _DIGIT + b"_-"],
    [_DIGIT, b"-", _LETTER],
    [_DIGIT, _DIGIT, _DIGIT],
    *([_DIGIT, *[_JOINER] * count, _DIGIT] for count in (1, 2, 3)),
]
"""Every identifier has one of these runs, and "12", "5th" and "9am" have none."""

_NOT_DIGITS = bytes(set(range(256)) - set(_DIGIT))
_SPACE = ord(" ")  # `in` is much faster with a number

# What has the shape of a URL or a code, but is words. Random codes must not fit by chance.
_UNIT = rb"""(?: [a-z] | [ap]m | st | nd | rd | th | [kmgt]b | [kmc][gml] | oz | ft | [kmg]?hz
    | (?: lb | hr | yr | sec | min | second | minute | hour | day | week | month | year ) s? )"""
_WORDS = rb"""(?x)
    (?= [a-z\d]{2,4} \Z ) (?: [a-z]*+ \d\d?+ [a-z]*+ | \d\d?+ [a-z]++ \d\d? )   # ps5, b2b, 4x4
  | \d{1,4}+ %(unit)s                                                           # 401k, 10minutes
  | (?: [a-z]++ [-_] )*+ (?: [a-z]++ | \d\d?+ (?: [-_] [a-z]++ )*+ )            # e-mail, covid-19
  | (?: \d{3,4}+ | \d{1,4}+ %(unit)s | (?= \w{2,3} - ) [a-z]*+ \d [a-z]*+ )
    - (?= [a-z]{0,3} [aeiouy] ) (?: day | [a-z]{4,}+ )                          # 100-day, b2b-sales
  | \d\d?+ (?: [a-z] | - [a-z]{1,3}+ - ) \d\d?                                  # 10h30, 1-on-1
  | [a-z]++ \. (?! (?: %(domains)s ) / ) [a-z]{3,}+ / [a-z]++ [.,;:!?)]*+       # sorry.and/or
""" % {
    b"unit": _UNIT,
    b"domains": b"com|org|net|edu|gov|int|info|biz|app|dev|xyz|shop|store|site|online|tech|cloud"
    b"|blog|link|page|social|example|test",
}

_hints = Hints(HINTS)


@cache
def _compiled(pattern: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern)


def find(text: bytes) -> list[tuple[int, int, bytes]]:
    """The start, end and kind of each identifier."""
    return _hints.search(text, _compiled(_PATTERN), _identifier)


def _identifier(match: re.Match[bytes]) -> tuple[int, int, bytes] | None:
    found, group, (start, end) = match[0], match.lastgroup, match.span()
    if group == "email":
        return start, end, EMAIL
    if group != "digits":
        if found.isalpha() or _compiled(_WORDS).fullmatch(found):
            return None
        return start, end, URL if group == "url" else CODE
    count = len(found) if found.isdigit() else len(found.translate(None, _NOT_DIGITS))
    if count > MAX_NAME_DIGITS:
        return start, end, LONG_NUMBER if count < 9 else PHONE if count < 13 else CARD
    if count > 2 and _SPACE not in found:
        return start, end, NUMBER
    part = _compiled(rb"\d{3}").search(match.string, start, end)  # of two numbers, as in "1 404"
    return part and (*part.span(), NUMBER)
