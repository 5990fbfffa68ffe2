"""A transformer on ONNX Runtime."""

import hashlib
import json
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder import graph
from hbbp._encoder.configuration import Configuration, read_configuration, read_json
from hbbp._encoder.hub import from_extra

_BATCH_TOKENS = 512
_MAX_BYTES = 16_000  # on a longer text, tokenizers starts a pool of threads
_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
_INPUT_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}

_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"


class Transformer:
    """Texts to vectors, on the calling thread. A vector does not depend on its batch.

    Attributes:
        graph: The name of the one that runs.
        digest: Of all that shapes a vector: the tokenizer, graph, weights and configuration.
        format_1_digest: Of the files that format 1 covered.
    """

    def __init__(
        self, settings: Path, network: Path, graphs: Sequence[str], prompt: str | None
    ) -> None:
        path = next(filter(None, (graph.find(network, name) for name in graphs)), None)
        vocabulary = network / "tokenizer.json"
        if path is None or not vocabulary.is_file():
            raise FileNotFoundError(
                f"an encoder needs tokenizer.json and an ONNX export, {' or '.join(graphs)}, and "
                f"{network} lacks one: export the model as the manual's page on encoders shows, "
                "or pass a callable such as SentenceTransformer(name).encode"
            )
        files = [vocabulary, path, *(path.parent / name for name in graph.external_data(path))]
        hashes = {file: _hash(file) for file in files}
        try:
            self._configuration = read_configuration(settings, prompt)
            self._tokenizer = _tokenizer(vocabulary, self._configuration)
            self._session = _session(path)
            self._inputs = {n.name: _INPUT_TYPES[n.type] for n in self._session.get_inputs()}
            if unknown := self._inputs.keys() - set(_INPUTS):
                raise ValueError(f"its graph takes {min(unknown)}, and hbbp gives only {_INPUTS}")
            self._output = self._session.get_outputs()[0].name
            # Dynamic quantisation, for one, scales a text by the others in its batch.
            ids = np.linspace(0, self._tokenizer.get_vocab_size() - 1, 24, dtype=np.int64)
            ids = ids.reshape(8, 3)
            is_alike = np.array_equal(self._run(ids), [self._run(row[None])[0] for row in ids])
        except ImportError, MemoryError:
            raise
        except Exception as error:  # both libraries raise direct subclasses of Exception
            raise ValueError(f"the encoder in {network} cannot be run: {error!r}") from error
        self._batch_tokens = _BATCH_TOKENS if is_alike else 1
        self.graph = path.name
        self.digest = _digest([*hashes.values(), json.dumps(self._configuration).encode()])
        covered = (vocabulary, path, path.with_name(f"{path.name}_data"))
        self.format_1_digest = _digest([hashes[file] for file in covered if file in hashes])

    def __call__(self, texts: list[str]) -> list[NDArray[np.float32]]:
        # Texts of one length run together: padding costs time, and changes the rounding.
        ids, by_length = list(map(self._ids, texts)), defaultdict(list)
        vectors: dict[int, NDArray[np.float32]] = {}
        for row, tokens in enumerate(ids):
            by_length[len(tokens)].append(row)
        for length, rows in by_length.items():
            step = max(1, self._batch_tokens // length)
            for start in range(0, len(rows), step):
                batch = rows[start : start + step]
                outputs = self._run(np.array([ids[row] for row in batch]))
                vectors.update(zip(batch, outputs, strict=True))
        return [vectors[row] for row in range(len(texts))]

    def pieces(self) -> list[str]:
        numbers = self._tokenizer.get_vocab()
        return sorted(numbers, key=numbers.get)

    def _ids(self, text: str) -> list[int]:
        prompt, lower_case, _, side, *_ = self._configuration
        text = (prompt + text).lower() if lower_case else prompt + text
        utf8 = text.encode(errors="replace")  # of lone surrogates
        utf8 = utf8[:_MAX_BYTES] if side == "right" else utf8[-_MAX_BYTES:]
        return self._tokenizer.encode(utf8.decode(errors="ignore")).ids or [0]

    def _run(self, ids: NDArray[np.int64]) -> list[NDArray[np.float32]]:
        feed = {name: self._input(name, ids, kind) for name, kind in self._inputs.items()}
        outputs = self._session.run([self._output], feed)[0].astype(np.float32, copy=False)
        is_pooled = outputs.ndim == 2
        return list(outputs if is_pooled else map(self._configuration.pool, outputs))

    def _input(self, name: str, ids: NDArray[np.int64], kind: Any) -> NDArray[Any]:
        values = np.empty(ids.shape, kind)
        if name == "position_ids":
            values[:] = self._configuration.first_position + np.arange(ids.shape[1])
        else:  # one segment, with no padding
            values[:] = ids if name == "input_ids" else name == "attention_mask"
        return values


def _hash(path: Path) -> bytes:
    if not path.is_file():
        raise FileNotFoundError(f"the encoder's graph keeps weights in {path}, which is missing")
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _digest(parts: list[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _tokenizer(path: Path, configuration: Configuration) -> Any:
    truncation = {
        "max_length": configuration.max_tokens,
        "direction": configuration.truncation_side.title(),
        "strategy": "LongestFirst",
        "stride": 0,
    }
    description = read_json(path) | {"padding": None, "truncation": truncation}
    tokenizer = from_extra("tokenizers").Tokenizer.from_str(json.dumps(description))
    # Version 1 needs compiling. Beside transformers, pip installs an earlier one, which does not.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _runtime() -> Any:
    """ONNX Runtime, without its telemetry unless the program has made that choice itself.

    The only switch is a variable that it reads on import, so that is set for the import alone.
    """
    if "onnxruntime" in sys.modules or _NO_TELEMETRY in os.environ:
        return from_extra("onnxruntime")
    os.environ[_NO_TELEMETRY] = "1"
    try:
        return from_extra("onnxruntime")
    finally:
        os.environ.pop(_NO_TELEMETRY, None)


def _session(path: Path) -> Any:
    runtime = _runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # no pool, so a fork is safe
    options.log_severity_level = 4  # errors are raised as well
    # Without this, 8-bit products overflow on x86-64 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return runtime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
