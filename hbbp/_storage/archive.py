"""The container of a model file: NumPy's .npz, holding a JSON header and flat arrays of numbers."""

import io
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from hbbp._utils.atomic import replacing

FORMAT = 2
MAX_BYTES = 4 << 30

File = str | os.PathLike[str] | IO[bytes]
Arrays = dict[str, NDArray[Any]]

_MAX_ARRAYS = 96
_ZIP_MAGIC = b"PK\x03\x04"
_NPY_MAGIC = b"\x93NUMPY\1\0"


class ModelFileError(ValueError):
    """The file is not a model that this release can trust."""


def write(file: File, header: dict[str, Any], arrays: Arrays) -> None:
    text = json.dumps({"format": FORMAT, **header}, allow_nan=False)
    arrays = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    arrays["checksum"] = np.array([_checksum(arrays)], "<u4")
    content = io.BytesIO()
    np.savez(content, **arrays)  # type: ignore[arg-type]
    if content.tell() > MAX_BYTES:
        raise ValueError(f"the model takes {content.tell():,} bytes; the limit is {MAX_BYTES:,}")
    if isinstance(file, str | os.PathLike):
        with replacing(file) as stream:
            stream.write(content.getbuffer())
    else:
        rest = content.getvalue()
        while rest:  # an unbuffered file may take only a part
            rest = rest[file.write(rest) or len(rest) :]


def is_model(path: Path) -> bool:
    """Whether a file is named or begins like a model, sound or not."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        start = stream.read(40)
    return path.suffix == ".hbbp" or (start.startswith(_ZIP_MAGIC) and start[30:] == b"header.npy")


def read(file: File) -> tuple[dict[str, Any], Arrays]:
    """The header and arrays of a whole, unaltered file in a known format."""
    if isinstance(file, str | os.PathLike):
        with Path(file).open("rb") as stream:
            _check_size(os.fstat(stream.fileno()).st_size)
            content = _content(stream)
    elif hasattr(file, "read") and not isinstance(file, io.TextIOBase):
        content = _content(file)
    else:
        raise TypeError(f"file must be a path or a binary file object, not {type(file).__name__}")

    arrays = _arrays(content)
    if "header" not in arrays:
        raise ModelFileError("it is an archive, but not of an hbbp model")
    try:
        header = json.loads(arrays["header"].tobytes())
        version = header["format"]
    except ValueError, TypeError, KeyError, RecursionError:
        raise ModelFileError("it was altered: its header cannot be read") from None
    if isinstance(version, int) and version > FORMAT:
        raise ModelFileError(
            f"it is from a newer release, in format {version}, and this one reads up to format "
            f"{FORMAT}: upgrade hbbp"
        )
    stated = arrays.pop("checksum", np.zeros(0)).tolist()
    if stated != [_checksum(arrays)] or version not in range(1, FORMAT + 1):
        raise ModelFileError("it was altered: its checksum does not match its contents")
    del arrays["header"]
    return header, arrays


def _checksum(arrays: Arrays) -> int:
    """The zip's own checksums catch damage. This one also catches an edit that renewed them."""
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype.str} {len(array)}".encode(), checksum)
        checksum = zlib.crc32(array.data, checksum)
    return checksum


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ModelFileError(f"it is larger than the limit of {MAX_BYTES:,} bytes")


def _content(stream: IO[bytes]) -> bytes:
    blocks, size = [], 0
    while block := stream.read(1 << 24):
        if not size and block.startswith(b"\x80"):
            raise ModelFileError("it is a pickle, which hbbp never loads: use the model's save()")
        if not size and not _ZIP_MAGIC.startswith(block[:4]):
            raise ModelFileError("it is not an hbbp model")
        blocks.append(block)
        _check_size(size := size + len(block))
    return b"".join(blocks)  # which copies nothing if there is one


def _arrays(content: bytes) -> Arrays:
    try:
        if not zipfile.is_zipfile(io.BytesIO(content)):
            raise ModelFileError("it is truncated" if content else "it is empty")
        with zipfile.ZipFile(io.BytesIO(content), metadata_encoding="utf-8") as archive:
            members = archive.infolist()
            if any(member.compress_type != zipfile.ZIP_STORED for member in members):
                raise ModelFileError("it is a compressed archive, which an hbbp model never is")
            declared = sum(member.file_size for member in members)
            if len(members) > _MAX_ARRAYS or declared > len(content):
                raise ModelFileError("it declares absurd sizes: more than the file holds")
            return {
                member.filename.removesuffix(".npy"): _array(archive.read(member))
                for member in members
            }
    except ModelFileError, MemoryError:
        raise
    except Exception as error:  # zipfile and NumPy raise a dozen types for damaged headers
        raise ModelFileError(f"it was altered or damaged: {error!r}") from None


def _array(member: bytes) -> NDArray[Any]:
    """Like np.load, which is slow to parse the header, and would allocate whatever it declares."""
    start = 10 + int.from_bytes(member[8:10], "little")
    # {'descr': '<f4', 'fortran_order': False, 'shape': (3,), }
    parts = member[10:start].decode().split("'")
    if member[:8] != _NPY_MAGIC or parts[1::2] != ["descr", parts[3], "fortran_order", "shape"]:
        raise ModelFileError("it holds something that is not a plain array")
    if parts[3][1:2] not in tuple("buif") or not parts[3][2:].isdigit():
        raise ModelFileError("it holds a pickle or other array that is not of numbers")
    dtype, shape = np.dtype(parts[3]), parts[8].strip(":,} \n")
    length, rest = divmod(len(member) - start, dtype.itemsize)
    if rest or shape != f"({length},)":
        raise ModelFileError(f"it declares absurd sizes: {shape:.40} in {len(member):,} bytes")
    return np.frombuffer(member, dtype, offset=start)
