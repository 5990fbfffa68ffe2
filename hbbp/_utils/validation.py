"""Checks on what callers pass in, and the limits."""

import math
import numbers
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import Any

import numpy as np

from hbbp._utils.display import shown
from hbbp._utils.lengths import are_short_texts

Label = str | int | float

MAX_CHARACTERS = 1_000_000
MAX_INTENTS = 20_000  # the kernel keeps a column's number in 16 bits
MAX_WEIGHT = 1e30
_BATCH_TEXTS = 1024  # enough to hide NumPy's calls, and few enough to stay in the cache
_BLOCK = 8 * _BATCH_TEXTS


class DataWarning(UserWarning):
    """The rows could be used, but something in them is probably a mistake."""


class NotFittedError(ValueError, AttributeError):
    """The classifier was used before `fit`."""


_IS_QUIET = ContextVar("is_quiet", default=False)


@contextmanager
def without_data_warnings() -> Iterator[None]:
    """For this thread alone, which `warnings.catch_warnings` is not."""
    token = _IS_QUIET.set(True)
    try:
        yield
    finally:
        _IS_QUIET.reset(token)


def is_quiet() -> bool:
    return _IS_QUIET.get()


def warn(message: str) -> None:
    """Give a `DataWarning` that points at the caller's own line."""
    if is_quiet():
        return
    frame, level = sys._getframe(), 1  # noqa: SLF001
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("hbbp."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


def check_text(text: object, name: str) -> None:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a str, but it is {shown(text)} ({type(text).__name__})")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"{name} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")


def check_label(label: object, name: str) -> Label:
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, str | int) or (isinstance(label, float) and math.isfinite(label)):
        return label
    raise TypeError(f"{name} must be a str or a finite number, but it is {shown(label)}")


def check_count(value: object, name: str, low: int, high: int) -> int:
    if not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be an integer from {low} to {high:,}, not {shown(value)}")
    return int(value)


def check_seed(seed: object) -> int:
    return check_count(seed, "seed", 0, 2**63 - 1)


def _rows(values: Any, name: str) -> Iterator[Any]:
    if type(values) is list:
        return iter(values)
    if isinstance(values, str):
        raise TypeError(f"{name} must be a list, not one string: pass [{shown(values)}]")
    if getattr(values, "ndim", 1) != 1:
        raise ValueError(f"{name} must be one column, but its shape is {values.shape}")
    if isinstance(values, bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list or other ordered iterable, not {shown(values)}")
    if isinstance(values, np.ndarray) or hasattr(values, "iloc"):  # these iterate slowly
        column: Any = getattr(values, "iloc", values)
        starts = range(0, len(values), _BLOCK)  # type: ignore[arg-type]
        return chain.from_iterable(column[start : start + _BLOCK].tolist() for start in starts)
    return iter(values)


def batches(texts: Iterable[str], name: str = "texts") -> Iterator[list[str]]:
    """The checked texts, in batches that are short in both texts and characters."""
    rows, first = _rows(texts, name), 0
    while batch := list(islice(rows, _BATCH_TEXTS)):
        if are_short_texts(batch, MAX_CHARACTERS):
            yield batch
        else:
            for row, text in enumerate(batch, first):
                check_text(text, f"{name}[{row}]")
                yield [text]
        first += len(batch)


def labelled(texts: Iterable[str], labels: Iterable[Label]) -> tuple[list[str], list[Label]]:
    """Checked copies of texts and their labels."""
    text_list = [text for batch in batches(texts) for text in batch]
    label_list = list(_rows(labels, "labels"))
    if len(text_list) != len(label_list):
        raise ValueError(
            f"texts has {len(text_list)} rows and labels has {len(label_list)}: "
            f"row {min(len(text_list), len(label_list))} is in only one of them"
        )
    if not text_list:
        raise ValueError("texts and labels are empty")
    if not set(map(type, label_list)) <= {str, int}:
        label_list = check_labels(label_list, "labels")
    return text_list, label_list


def check_labels(labels: Iterable[Label], name: str) -> list[Label]:
    return [check_label(label, f"{name}[{row}]") for row, label in enumerate(_rows(labels, name))]


def check_weights(weights: Iterable[float] | None, rows: int) -> list[float] | None:
    if weights is None:
        return None
    given = list(_rows(weights, "sample_weight"))
    if len(given) != rows:
        raise ValueError(f"texts has {rows} rows and sample_weight has {len(given)}")
    for row, weight in enumerate(given):
        if not (isinstance(weight, numbers.Real) and 0 <= float(weight) <= MAX_WEIGHT):
            raise ValueError(
                f"sample_weight[{row}] must be from 0 to {MAX_WEIGHT:g}, not {shown(weight)}"
            )
    if not any(given):
        raise ValueError("every sample_weight is zero")
    return list(map(float, given))


def in_order(labels: Iterable[Label]) -> list[Label]:
    """Distinct labels, sorted, numbers before strings."""
    return sorted(set(labels), key=lambda label: (isinstance(label, str), label))
