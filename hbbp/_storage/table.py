"""A score table as arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbbp._features.identifiers import KINDS
from hbbp._features.phrasing import Phrasing
from hbbp._features.tokeniser import END, RULES, Tokeniser
from hbbp._scoring.scorer import TableScorer
from hbbp._scoring.table import (
    BARE_NUMBER,
    COURTESY,
    EXACT,
    IGNORED,
    ROLE_FIELDS,
    UNSEEN,
    Costs,
    Messages,
    Table,
)
from hbbp._storage import bits
from hbbp._storage.archive import Arrays, ModelFileError
from hbbp._storage.fields import array, compact, from_levels, number, packed, require, with_levels
from hbbp._utils.csr import CSR, indptr_of
from hbbp._utils.display import shown

_RANKER = "ranker_"

_Rows = tuple[NDArray[np.uint64], NDArray[np.float32], CSR]  # keys, feature weights, coefficients
_RowReader = Callable[[Arrays, int, int], _Rows]


def pack(scorer: TableScorer) -> tuple[dict[str, Any], Arrays]:
    """The header's entries, and the arrays."""
    table, tokeniser = scorer.table.in_key_order(), scorer.tokeniser
    entries: dict[str, Any] = {
        "tokeniser": tokeniser.rules,
        "phrasing": tokeniser.phrasing._asdict(),
        "literals": sorted(word.decode() for word in tokeniser.literals),
        "stand_ins": {old.decode(): new.decode() for old, new in tokeniser.stand_ins.items()},
    }
    own, arrays = _pack(table)
    if table.ranker is not None:
        own["ranker"], of_ranker = _pack(table.ranker)
        arrays |= {_RANKER + name: values for name, values in of_ranker.items()}
    return entries | own, arrays


def _pack(table: Table) -> tuple[dict[str, Any], Arrays]:
    entries, coefficients = {}, table.coefficients.data
    places = _places(table.coefficients, len(table.constants))
    if (places[1:] < places[:-1]).any():
        places, coefficients = np.sort(places), coefficients[np.argsort(places)]
    arrays = {
        "vocabulary": np.frombuffer(b" ".join(table.vocabulary), np.uint8),
        "is_filler": table.is_uninformative,
        "keys": bits.pack_rising(table.keys),
        **with_levels("size", table.feature_weights),
        "unknown_sizes": table.unknown_weights,
        "cells": bits.pack_rising(places),
        **with_levels("weight", coefficients),
        "constants": table.constants,
        "slopes": table.slopes,
        "intercepts": table.intercepts,
        "padding": np.array([table.padding], np.float64),
        "vagueness_penalties": table.vagueness_penalties,
    }
    if table.messages is not None:
        fields = table.messages._asdict()
        entries["costs"] = {name: float(x) for name, x in fields.pop("costs")._asdict().items()}
        arrays |= {name: compact(values.ravel()) for name, values in fields.items()}
    return entries, arrays


def _places(cells: CSR, columns: int) -> NDArray[np.uint64]:
    """Each cell's place in the matrix, counted row by row."""
    places = np.arange(0, cells.height * columns, columns, dtype=np.int64).repeat(
        np.diff(cells.indptr)
    )
    places += cells.indices
    return places.view(np.uint64)


def check_tokeniser(header: dict[str, Any]) -> None:
    if header.get("tokeniser") not in range(1, RULES + 1):
        raise ModelFileError(
            f"it needs tokenisation rules {shown(header.get('tokeniser'))}, from a newer release: "
            "upgrade hbbp"
        )


def unpack(header: dict[str, Any], arrays: Arrays, columns: int) -> TableScorer:
    table = _table(arrays, columns, _rows if header["format"] > 1 else _format_1_rows)
    if "costs" in header:
        table = table._replace(messages=_messages(header["costs"], arrays, table))
    if "ranker" in header:
        require(table.messages is not None, "only the default model has a ranker")
        own = {name.removeprefix(_RANKER): arrays[name] for name in arrays if _RANKER in name}
        ranker = _table(own, columns, _rows)
        messages = _messages(header["ranker"]["costs"], own, ranker)
        table = table._replace(ranker=ranker._replace(messages=messages))
    return TableScorer(table, _tokeniser(header) if header["format"] > 1 else Tokeniser(rules=1))


def _tokeniser(header: dict[str, Any]) -> Tokeniser:
    phrasing, stand_ins = Phrasing(**header["phrasing"]), dict(header["stand_ins"])
    texts = [*phrasing, *header["literals"], *stand_ins, *stand_ins.values()]
    require(all(isinstance(text, str) for text in texts), "a word of the tokeniser is not text")
    literals, pairs = map(str.encode, header["literals"]), stand_ins.items()
    kinds = [(old.encode(), new.encode()) for old, new in pairs]
    require({kind for pair in kinds for kind in pair} <= set(KINDS), "a kind is unknown")
    return Tokeniser(int(header["tokeniser"]), phrasing, literals, kinds)


def _messages(fields: dict[str, Any], arrays: Arrays, table: Table) -> Messages:
    words, intents = len(table.vocabulary), len(table.constants) - 1
    costs = Costs(*(number(fields[name], name, -1e3, 1e3) for name in Costs._fields))
    require(costs.set_aside_scale >= 0.01, "set_aside_scale is out of range")
    role_costs = array(arrays, "role_costs", np.float32, low=-1, high=1e3).reshape(-1, ROLE_FIELDS)
    keys = array(arrays, "example_keys", np.uint64, low=1, high=2**64)
    letters = array(arrays, "base_letters", np.uint16, low=0, high=2**16 - 1)
    require(len(letters), "base_letters is empty")
    return Messages(
        costs,
        role_costs,
        array(arrays, "word_roles", np.uint8, words, 0, len(role_costs) - 1),
        array(arrays, "word_flags", np.uint8, words, 0, UNSEEN | BARE_NUMBER | IGNORED | EXACT),
        array(arrays, "word_intents", np.uint16, words, 0, intents - 1),
        array(arrays, "word_leads", np.uint16, words, 0, 2**16 - 1),
        array(arrays, "intent_tiers", np.uint8, intents, 0, COURTESY),
        letters,
        keys,
        array(arrays, "example_columns", np.int32, len(keys), 0, intents),
    )


def _table(arrays: Arrays, columns: int, read_rows: _RowReader) -> Table:
    joined = array(arrays, "vocabulary", np.uint8, low=1, high=END[0] - 1).tobytes()
    vocabulary = joined.split(b" ")
    require(all(vocabulary), "the vocabulary has an empty word")
    keys, feature_weights, coefficients = read_rows(arrays, len(vocabulary), columns)
    families = keys.astype(np.uint8) & 3
    require(((families == 1) | (families == 2)).all(), "a key is of no known family")
    padding = array(arrays, "padding", np.float64, 1, low=0).item()
    require(padding == 0 or padding >= 1, "padding is out of range")
    return Table(
        vocabulary,
        keys,
        feature_weights,
        array(arrays, "unknown_sizes", np.float32, 3, low=0),
        coefficients,
        array(arrays, "constants", np.float32, columns),
        array(arrays, "slopes", np.float32, columns),
        array(arrays, "intercepts", np.float32, columns),
        padding,
        array(arrays, "is_filler", np.bool_, len(vocabulary), 0, 1),
        array(arrays, "vagueness_penalties", np.float32, 2),
    )


def _rows(arrays: Arrays, words: int, columns: int) -> _Rows:
    keys = bits.unpack_rising(packed(arrays, "keys"))
    weights = from_levels(arrays, "size", words + len(keys), low=0)
    indptr, indices = bits.unpack_cells(packed(arrays, "cells"), len(weights), columns)
    return keys, weights, CSR(indptr, indices, from_levels(arrays, "weight", len(indices)))


def _format_1_rows(arrays: Arrays, words: int, columns: int) -> _Rows:
    keys = array(arrays, "keys", np.uint64, low=1, high=2**64)
    weights = array(arrays, "sizes", np.float32, words + len(keys), low=0)
    indptr = indptr_of(array(arrays, "row_lengths", np.int64, len(weights), 0, columns))
    indices = array(arrays, "columns", np.int32, int(indptr[-1]), 0, columns - 1)
    cells = CSR(indptr, indices, array(arrays, "weights", np.float32, len(indices)))
    places = _places(cells, columns)
    require((places[1:] > places[:-1]).all(), "the cells are out of order")
    return keys, weights, cells
