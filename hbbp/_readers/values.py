"""Parse JSON and JSON Lines, and check the values of any parsed document."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from hbbp._readers.archives import Files
from hbbp._readers.dataset import ReadError
from hbbp._readers.reading import Reading
from hbbp._readers.text import decode
from hbbp._utils.display import shown


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ReadError(f"the key {shown(key)} appears twice in one object")
    return fields


# Numbers keep their spelling, and NaN, which pandas leaves in empty cells, is a missing value.
_decode = json.JSONDecoder(
    object_pairs_hook=_without_repeats,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda _: None,
    strict=False,
).decode


def parse_json(text: str, name: str, line: int | None = None) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        line, cause = line or error.lineno, f"not valid JSON ({error.msg}: column {error.colno})"
    except RecursionError:
        cause = "nested too deeply"
    except ReadError as error:
        cause = str(error)
    raise ReadError(f"{name}{f', line {line}' if line else ''}: {cause}")


def load_json(files: Files, path: str, name: str, reading: Reading) -> Any:
    """One file of the folder or zip called `name`."""
    if path not in files:
        raise ReadError(f"{name}: {path} is missing from the export")
    return parse_json(decode(files[path](), f"{name}/{path}", reading), f"{name}/{path}")


def parse_lines(lines: Iterable[str], name: str, start: int = 1) -> Iterator[tuple[str, Any]]:
    """The place and the value of each line, which is None for a blank one."""
    for number, line in enumerate(lines, start):
        yield f"{name}, line {number}", parse_json(line, name, number) if line.strip() else None


def numbered(records: object, where: str) -> Iterator[tuple[str, Any]]:
    """The place and the value of each item of a JSON array."""
    for number, record in enumerate(expect(records, list, f"{where}s"), 1):
        yield f"{where} {number}", record


def expect[T](value: object, kind: type[T], place: str) -> T:
    if not isinstance(value, kind):
        wanted = {list: "an array", dict: "an object", str: "text"}[kind]  # type: ignore[index]
        raise ReadError(f"{place}: expected {wanted}, found {shown(value)}")
    return value


def as_text(value: object, place: str) -> str:
    if value is None or value != value:  # NaN is pandas' missing value
        return ""
    if isinstance(value, int | float):
        return json.dumps(value)
    text = expect(value, str, place)
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        raise ReadError(f"{place}: {shown(text)} holds half of a surrogate pair") from None
    return text


def text_at(record: object, key: str, place: str) -> str:
    """A field of an object, which is empty if it is missing."""
    return as_text(expect(record, dict, place).get(key), place).strip()
