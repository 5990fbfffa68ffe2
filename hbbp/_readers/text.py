"""Turn bytes into blocks of whole lines."""

import codecs
import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO

from hbbp._readers.dataset import ReadError
from hbbp._readers.reading import Reading

Blocks = Callable[[], Iterator[str]]  # each call starts from the top of the file

MAX_LINE = 2**24
SAMPLE_BYTES = 2**24

# The rows of a block this small stay in the processor's cache and start no garbage collection.
_BLOCK_BYTES = 2**15
# What editors and spreadsheets save in. Fewer candidates make a better guess.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp874"]
_ENCODINGS += ["cp932", "cp949", "big5", "gb18030", *(f"cp{page}" for page in range(1250, 1258))]


def encoding_of(data: bytes, name: str, reading: Reading) -> str:
    """The encoding that the caller set, or else the one chardet finds in a file's first bytes."""
    if reading.encoding:
        return reading.encoding
    import chardet  # noqa: PLC0415  (29 ms)

    found = chardet.detect(
        data,
        max_bytes=SAMPLE_BYTES,
        include_encodings=_ENCODINGS,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    if found is None or found == "ascii":
        return "utf-8"
    if not found.startswith("utf"):
        reading.note(
            f"{name} is not valid UTF-8, so it was read as {found}. "
            "If its letters look wrong, set encoding."
        )
    return found


def blocks_of(data: bytes, name: str, reading: Reading) -> Blocks:
    encoding = encoding_of(data, name, reading)
    return lambda: decode_blocks(io.BytesIO(data), name, encoding, _BLOCK_BYTES)


def decode(data: bytes, name: str, reading: Reading) -> str:
    """The whole text, whose lines may be of any length."""
    encoding = encoding_of(data, name, reading)
    return "".join(decode_blocks(io.BytesIO(data), name, encoding, len(data)))


def decode_blocks(stream: IO[bytes], name: str, encoding: str, size: int) -> Iterator[str]:
    """Yield the whole lines that have arrived, reading up to `size` bytes at a time."""
    try:
        "".encode(encoding)  # refuses codecs that are not for text
    except LookupError, UnicodeError:
        raise ReadError(f"{name}: {encoding!r} is not a known encoding") from None
    decoder = codecs.getincrementaldecoder(encoding)()
    read = getattr(stream, "read1", stream.read)  # read1 does not wait for more
    rest: list[str] = []
    line = 1
    for chunk in chain(iter(partial(read, size), b""), [b""]):
        try:
            text = decoder.decode(chunk, not chunk)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
            raise _not_valid(name, line, encoding) from None
        if line == 1 and not any(rest):
            text = text.lstrip("\ufeff")
            if "\0" in text[:4]:  # UTF-16 of Latin letters passes for UTF-8
                raise _not_valid(name, line, encoding)
        # A final CR may be half of a CRLF.
        end = text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1
        if end or not chunk:
            block, rest = "".join([*rest, text[:end] if chunk else text]), [text[end:]]
            if block:
                yield block
                line += block.count("\n") or block.count("\r")
        else:
            rest.append(text)
            if size < MAX_LINE < sum(map(len, rest)):
                raise ReadError(f"{name}, line {line}: longer than {MAX_LINE:,} characters")


def split_lines(block: str) -> list[str]:
    """Unlike str.splitlines, leave form feeds, stray CRs and Unicode separators in their line."""
    if "\r" in block:
        block = block.replace("\r\n" if "\n" in block else "\r", "\n")
    lines = block.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def _not_valid(name: str, line: int, encoding: str) -> ReadError:
    return ReadError(
        f"{name}, line {line}: not valid {encoding}; save it as UTF-8, "
        "or set encoding to its own, such as 'cp1252' or 'utf-16'"
    )
