"""A model file's fields: compact forms, and checked reading. The kernels trust what passes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbbp._storage import bits
from hbbp._storage.archive import Arrays

_MAX_MAGNITUDE = 1e9  # no sum of such numbers overflows a float32


def require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def number(
    value: Any, name: str, low: float = -_MAX_MAGNITUDE, high: float = _MAX_MAGNITUDE
) -> float:
    require(isinstance(value, int | float) and low <= value <= high, f"{name} is out of range")
    return float(value)


def array[Scalar: np.generic](
    arrays: Arrays,
    name: str,
    dtype: type[Scalar],
    length: int | None = None,
    low: float = -_MAX_MAGNITUDE,
    high: float = _MAX_MAGNITUDE,
) -> NDArray[Scalar]:
    """A copy of an array as `dtype`, whose values are finite and from `low` to `high`."""
    stored = arrays[name]
    require((stored.dtype.kind == "f") == (np.dtype(dtype).kind == "f"), f"{name} has a wrong type")
    require(length in (None, len(stored)), f"{name} has {len(stored):,} values, not {length}")
    values = stored.astype(np.float32) if stored.dtype.char == "e" else stored  # halves are slow
    in_range = not len(values) or low <= values.min().item() <= values.max().item() <= high
    require(in_range, f"{name} has a value that is not finite or is out of range")
    return values.astype(dtype, copy=values is stored)


def compact(values: NDArray[Any]) -> NDArray[Any]:
    """The narrowest type that loses nothing, for floats or for integers that are not negative."""
    if values.dtype.kind != "f":
        return values.astype(np.min_scalar_type(values.max(initial=0)))
    with np.errstate(over="ignore", under="ignore"):
        halves = values.astype(np.float16)
    return halves if np.array_equal(halves.astype(values.dtype), values) else values


def with_levels(name: str, values: NDArray[np.float32]) -> Arrays:
    """Floats as a list of the distinct ones, and the place of each in that list."""
    levels = np.unique(values) + np.float32(0)  # -0.0 becomes 0.0, whichever the sort put first
    width = max(len(levels) - 1, 1).bit_length()
    codes = bits.pack_fixed(bits.codes_of(values, levels), width)
    return {f"{name}_levels": compact(levels), f"{name}_codes": codes}


def from_levels(
    arrays: Arrays, name: str, length: int, low: float = -_MAX_MAGNITUDE
) -> NDArray[np.float32]:
    """What `with_levels` was given."""
    levels = array(arrays, f"{name}_levels", np.float32, low=low)
    values = bits.unpack_levels(packed(arrays, f"{name}_codes"), levels)
    require(len(values) == length, f"{name}_codes has {len(values):,} values, not {length}")
    return values


def packed(arrays: Arrays, name: str) -> NDArray[np.uint8]:
    """Bytes for a reader in `bits`, which checks them."""
    require(arrays[name].dtype == np.uint8, f"{name} has a wrong type")
    return arrays[name]
