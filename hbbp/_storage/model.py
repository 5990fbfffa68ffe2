"""A model's state as a header and arrays."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hbbp._model.calibration import GOALS, Calibration
from hbbp._model.decision import MAX_THRESHOLD, MIN_THRESHOLD, Decision, Scaling
from hbbp._model.hyperparameters import FORMAT_1_DIALOGUE, Dialogue
from hbbp._model.log import Log
from hbbp._model.state import Examples, Model
from hbbp._storage import archive, bits, table
from hbbp._storage.archive import Arrays, File, ModelFileError
from hbbp._storage.fields import array, compact, number, packed, require
from hbbp._utils.display import shown
from hbbp._utils.validation import (
    MAX_INTENTS,
    MAX_WEIGHT,
    check_count,
    check_label,
    check_labels,
    in_order,
    labelled,
)
from hbbp._version import __version__

if TYPE_CHECKING:
    from hbbp._storage.encoder import StoredEncoder

_DIGEST_DIGITS = 16


class Contents(NamedTuple):
    """What a file holds, checked."""

    kind: str
    model: Model  # with only its table
    encoder: StoredEncoder | None


def write_model(file: File, kind: str, model: Model, keep_examples: bool) -> None:
    model = model if keep_examples else model.without_examples()
    header, arrays = _pack(kind, model, keep_examples)
    header |= {
        "written_by": f"hbbp {__version__}",
        "fingerprint": fingerprint_of(kind, model) if keep_examples else _digest(header, arrays),
        "metadata": model.metadata,
        "calibration": model.calibration and model.calibration._asdict(),
        "outdated_goal": model.outdated_goal,
        "is_threshold_set": model.is_threshold_set,
    }
    if model.fingerprints is not None and not keep_examples:
        arrays["fingerprints"] = bits.pack_rising(model.fingerprints.astype(np.uint64))
    if keep_examples:
        arrays["examples"] = np.frombuffer(json.dumps(model.needed_examples()).encode(), np.uint8)
        if model.log is not None:
            arrays["log"] = np.frombuffer(json.dumps(model.log).encode(), np.uint8)
        if model.weights:
            arrays["example_weights"] = compact(np.array(model.weights))
    archive.write(file, header, arrays)


def fingerprint_of(kind: str, model: Model) -> str:
    return _digest(*_pack(kind, model, keep_examples=False))


def _pack(kind: str, model: Model, keep_examples: bool) -> tuple[dict[str, Any], Arrays]:
    """What decides the answers."""
    entries, arrays = table.pack(model.table_scorer)
    decision = model.decision
    header = entries | {
        "kind": kind,
        "intents": decision.intents,
        "oos_label": decision.oos_label,
        "unseen_classes": decision.unseen,
        "threshold": max(decision.threshold, MIN_THRESHOLD),
        "intent_thresholds": list(decision.intent_thresholds.items()),
        "scaling": decision.scaling and decision.scaling._asdict(),
        "dialogue": decision.dialogue._asdict(),
        "settings": model.settings,
    }
    arrays["class_sizes"] = compact(np.array(model.class_sizes))
    if model.scorer is not model.table_scorer:
        from hbbp._storage.encoder import pack  # noqa: PLC0415  (25 ms)

        header["encoder"], encoder_arrays = pack(model, keep_examples)
        arrays |= encoder_arrays
    return header, arrays


def _digest(header: dict[str, Any], arrays: Arrays) -> str:
    import hashlib  # noqa: PLC0415  (3 ms, for OpenSSL)

    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, values in sorted(arrays.items()):
        digest.update(f"{name} {values.dtype.str} {len(values)}".encode())
        digest.update(values.tobytes())
    return digest.hexdigest()[:_DIGEST_DIGITS]


def checked_metadata(metadata: object) -> dict[str, Any]:
    """A copy, as `load` would give it back."""
    if not isinstance(metadata, dict) or not all(isinstance(key, str) for key in metadata):
        raise TypeError(f"metadata must be a dict whose keys are strings, not {shown(metadata)}")
    try:
        copy: dict[str, Any] = json.loads(json.dumps(metadata, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise TypeError(f"metadata must hold only what JSON can: {error}") from None
    return copy


def read_model(file: File) -> Contents:
    header, arrays = archive.read(file)
    table.check_tokeniser(header)
    with checking():
        json.dumps(header, allow_nan=False)
        model, encoder = _model(header, arrays), None
        if "encoder" in header:
            from hbbp._storage.encoder import unpack  # noqa: PLC0415  (25 ms)

            encoder = unpack(header, arrays, model)
        return Contents(header["kind"], model, encoder)


@contextmanager
def checking() -> Iterator[None]:
    """Blame the file for whatever goes wrong in using its fields."""
    try:
        yield
    except KeyError as error:
        raise ModelFileError(f"it is inconsistent: {error} is missing or unknown") from None
    except (ValueError, TypeError, IndexError, OverflowError, RecursionError) as error:
        raise ModelFileError(f"it is inconsistent: {error}") from None


@contextmanager
def naming(file: File) -> Iterator[None]:
    """Put the file's name in a `ModelFileError`."""
    try:
        yield
    except ModelFileError as error:
        name = os.fspath(file) if isinstance(file, str | os.PathLike) else "the model"
        raise ModelFileError(f"cannot load {name}: {error}") from None


def _decision(header: dict[str, Any]) -> Decision:
    intents, oos_label = header["intents"], header["oos_label"]
    require(0 < len(intents) <= MAX_INTENTS, "the number of intents is out of range")
    oos_label = None if oos_label is None else check_label(oos_label, "oos_label")
    unseen = check_labels(header.get("unseen_classes", []), "unseen_classes")
    labels = in_order(check_label(intent, "an intent") for intent in intents)
    require(
        labels == intents and len({*labels, *unseen, oos_label}) == len(labels) + len(unseen) + 1,
        "the intents are not distinct and sorted",
    )
    own = {intent: _threshold(value) for intent, value in header.get("intent_thresholds", [])}
    require(own.keys() <= set(intents), "a threshold is for an unknown intent")
    scaling = None
    if (fields := header.get("scaling")) is not None:
        scaling = Scaling(
            number(fields["weight"], "weight", 0, 1),
            number(fields["power"], "power", 0, 1),
            number(fields["slope"], "slope", 1e-9),
            None if fields["offset"] is None else number(fields["offset"], "offset"),
            number(fields["floor"], "floor", 0),
            number(fields["min_odds"], "min_odds", 1e-9, 1),
        )
    require(oos_label is not None or not (own or scaling), "a closed set has thresholds")
    threshold = _threshold(header["threshold"])
    dialogue = _dialogue(header["dialogue"]) if header["format"] > 1 else FORMAT_1_DIALOGUE
    return Decision(intents, oos_label, threshold, own, scaling, unseen, dialogue)


def _dialogue(fields: dict[str, Any]) -> Dialogue:
    """The upper limits bound the time that `classify_parts` takes."""

    def count(name: str) -> int:
        require(type(fields[name]) is int, f"{name} is not a whole number")
        return int(number(fields[name], name, 1, 32))

    def words(name: str) -> str:
        listed: str = fields[name]
        is_sound = isinstance(listed, str) and len(listed) <= 10_000 and listed.split()
        require(is_sound, f"{name} is not a short list of words")
        return listed

    return Dialogue(
        number(fields["excluded_prior"], "excluded_prior", 0, 1),
        number(fields["part_cost"], "part_cost"),
        number(fields["gap_cost"], "gap_cost"),
        count("max_clauses"),
        count("min_courtesy_words"),
        words("conjunctions"),
        words("spaceless_conjunctions"),
    )


def _threshold(value: object) -> float:
    return number(value, "threshold", MIN_THRESHOLD, MAX_THRESHOLD)


def _model(header: dict[str, Any], arrays: Arrays) -> Model:
    decision = _decision(header)
    intents, oos_label = decision.intents, decision.oos_label
    scorer = table.unpack(header, arrays, len(intents) + 1)

    digest, metadata = header.get("fingerprint"), header.get("metadata")
    is_sound = digest is None or (isinstance(digest, str) and digest.isalnum())
    require(is_sound, "the fingerprint is malformed")
    outdated_goal = header.get("outdated_goal")
    require(isinstance(outdated_goal, str | None), "outdated_goal is not text")
    examples = fingerprints = weights = log = None
    if "fingerprints" in arrays:
        crcs = bits.unpack_rising(packed(arrays, "fingerprints"))
        require(crcs.max(initial=0) < 2**32, "a fingerprint is out of range")
        fingerprints = crcs.astype(np.uint32)
    if "examples" in arrays:
        examples = Examples(*labelled(*json.loads(arrays["examples"].tobytes())))
        require({*examples.labels, oos_label} == {*intents, oos_label}, "the examples do not fit")
        if "log" in arrays:
            rows, sample = json.loads(arrays["log"].tobytes())
            log = Log(check_count(rows, "the log's rows", 0, 2**63), Log.sampled(sample).sample)
        if "example_weights" in arrays:
            rows = len(examples.texts)
            weights = array(arrays, "example_weights", np.float64, rows, 0, MAX_WEIGHT).tolist()
    return Model(
        scorer,
        scorer,
        decision,
        array(arrays, "class_sizes", np.int64, len(intents) + 1, 0, 2**31).tolist(),
        dict(header["settings"]),
        None if header["calibration"] is None else _calibration(header["calibration"]),
        examples,
        fingerprints,
        outdated_goal,
        header.get("is_threshold_set") is True,
        weights,
        None if metadata is None else checked_metadata(metadata),
        digest,
        log,
    )


def _calibration(fields: dict[str, Any]) -> Calibration:
    calibration = Calibration(**fields)
    require(calibration.goal in GOALS, "the goal is unknown")
    for name, value in list(calibration._asdict().items())[1:]:
        number(0 if value is None else value, name, MIN_THRESHOLD, 1e30)
    str(calibration)  # fails on a missing rate that there were rows for
    return calibration
