"""Any kind of encoder behind one checked interface, and how to tell one from another."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hbbp._encoder import graph, hub
from hbbp._encoder.source import Options, is_folder, joined, split
from hbbp._encoder.transformer import Transformer
from hbbp._model.state import EncoderSource
from hbbp._scoring.table import rounded
from hbbp._utils.display import shown
from hbbp._utils.validation import batches

Vectors = NDArray[np.float32]

MAX_DIMENSIONS = 16_384

# Saved models hold the vectors of these texts, so they must never change. They are model-written.
UNRELATED = [
    "the glacier carved a valley over many centuries",
    "who painted the ceiling of that old chapel",
    "owls can turn their heads a long way",
    "prove that the square root of two is irrational",
    "my uncle keeps bees behind the barn",
    "why do violins have four strings",
    "knit two rows and then change colour",
    "tell me about the fall of carthage",
]
UNREADABLE = [" ".join("\U0001f701" * count) for count in (1, 2, 3, 5, 9)]  # in no vocabulary
PROBES = UNRELATED + UNREADABLE

_MAX_DRIFT = 0.01  # above what half precision or another processor does to a unit vector
_MAX_QUANTISED_DRIFT = 0.3  # likewise for 8 bits, as a share of the distance of unrelated texts


def background(vectors: Vectors, probes: Vectors) -> float:
    """The cosine of unrelated texts: about 0 for some encoders, and 0.7 for others."""
    cosine = vectors.mean(axis=0) @ probes[: len(UNRELATED)].mean(axis=0)
    return min(float(cosine), 0.95)


def unreadable_cosine(probes: Vectors, similarity: float) -> float:
    """The cosine to an unreadable probe that is this far along the way from unrelated to equal."""
    probes = rounded(probes)
    floor = background(probes[len(UNRELATED) :], probes)
    return floor + (1 - floor) * similarity


def is_read(vectors: Vectors, probes: Vectors, cutoff: float) -> NDArray[np.bool_]:
    """An encoder gives every text of unknown symbols one vector, which says nothing."""
    cosines = np.einsum("...d,kd->...k", vectors, probes[len(UNRELATED) :])
    found: NDArray[np.bool_] = cosines.max(axis=-1) < cutoff
    return found


class Identity(NamedTuple):
    kind: str  # "hub", "folder" or "callable"
    name: str  # of a folder, only its last part
    commits: list[str]  # of a hub model's repositories
    digest: str  # of all that shapes a vector; empty for a callable
    graph: str  # its file's name; empty for a callable
    options: Options  # those that the user chose
    probes: Vectors

    def difference(self, other: Self) -> str | None:
        """Why the two are not one encoder, wherever each is kept and whatever runs it."""
        if self.digest and other.digest and self.digest != other.digest:
            return "its files differ, or its graph, pooling, prompt or length limit"
        if self.probes.shape != other.probes.shape:
            return f"its vectors have {other.probes.shape[1]} numbers, not {self.probes.shape[1]}"
        drifts = np.linalg.norm(self.probes - other.probes, axis=1)
        is_near = drifts.max() <= _MAX_DRIFT
        if {self.graph, other.graph} - {"", graph.FULL_PRECISION}:
            unrelated = self.probes[: len(UNRELATED)]
            spread = np.linalg.norm(np.diff(unrelated, axis=0), axis=1).mean()
            is_near |= drifts[: len(UNRELATED)].mean() <= _MAX_QUANTISED_DRIFT * spread
        return None if is_near else "it gives other vectors"


class Encoder:
    """A callable from texts to float32 rows of length 1. Shape (texts, dimensions).

    Args:
        source: A callable, or a name or folder with any options.
        commits: Of a name's repositories, in place of its revision.
        download: Whether files that the hub's cache lacks may be fetched.
        graphs: Those to look for, in order, unless the source names one.
    """

    def __init__(
        self,
        source: EncoderSource,
        commits: Iterable[str] = (),
        download: bool = True,
        graphs: Sequence[str] = graph.DEFAULTS,
    ) -> None:
        self.source = source
        self._function: Callable[[list[str]], Any]
        self._location: EncoderSource  # the source, wherever the working folder is
        if callable(source):
            self._function = self._location = source
            name = getattr(source, "__name__", type(source).__name__)
            self.identity = Identity("callable", name, [], "", "", {}, self._encode(PROBES))
        elif isinstance(source, str | os.PathLike):
            self.identity = self._open(*split(source), list(commits), download, graphs)
        else:
            raise TypeError(
                "a teacher or an encoder must be a model's name, a folder or a callable, "
                f"not {shown(source)}"
            )
        self.recorded = self.identity  # what a model file says: the one that it was trained with

    def _open(
        self,
        location: str | os.PathLike[str],
        options: Options,
        commits: list[str],
        download: bool,
        graphs: Sequence[str],
    ) -> Identity:
        graphs = [options["graph"]] if "graph" in options else graphs
        revision = [options["revision"]] if "revision" in options else []
        if not commits and is_folder(location):
            if revision:
                raise ValueError(f"the encoder {location} is a folder, which has no revisions")
            self._location = Path(location).expanduser().resolve()
            kind, name, folders = "folder", self._location.name, [self._location]
        elif isinstance(location, str) and hub.NAME.fullmatch(location):
            kind, name, self._location = "hub", location, location
            folders = hub.fetch(location, commits or revision, graphs, download=download)
            commits = [folder.name for folder in folders]
        else:
            raise FileNotFoundError(
                f"the encoder {os.fspath(location)!r} is neither a folder nor a name like "
                "'sentence-transformers/all-MiniLM-L6-v2'"
            )
        self._function = own = Transformer(folders[0], folders[-1], graphs, options.get("prompt"))
        return Identity(kind, name, commits, own.digest, own.graph, options, self._encode(PROBES))

    def __call__(self, texts: Iterable[str]) -> Vectors:
        blocks = [self.identity.probes[:0]]
        for batch in batches(texts):
            blocks.append(self._encode(batch))
            if blocks[-1].shape[1] != blocks[0].shape[1]:
                raise ValueError(
                    f"the encoder gave vectors of {blocks[0].shape[1]} numbers, and now of "
                    f"{blocks[-1].shape[1]}"
                )
        return np.concatenate(blocks)

    def pieces(self) -> list[str]:
        """Its tokenizer's vocabulary, in order. A callable shows none."""
        return self._function.pieces() if isinstance(self._function, Transformer) else []

    def _encode(self, texts: list[str]) -> Vectors:
        output = self._function(texts.copy())
        try:
            vectors = np.asarray(output if hasattr(output, "shape") else list(output), np.float64)
        except TypeError, ValueError:
            raise TypeError(
                f"the encoder must return a dense row of numbers for each text, not {shown(output)}"
            ) from None
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise ValueError(
                f"the encoder must return a row for each text, but for {len(texts)} texts it "
                f"returned the shape {vectors.shape}"
            )
        if not 0 < vectors.shape[1] <= MAX_DIMENSIONS:
            raise ValueError(
                f"the encoder's vectors have {vectors.shape[1]:,} numbers; "
                f"they must have from 1 to {MAX_DIMENSIONS:,}"
            )
        vectors = np.where(vectors.any(axis=1, keepdims=True), vectors, 1)  # 0 has no direction
        lengths = np.linalg.norm(np.ascontiguousarray(vectors), axis=1, keepdims=True)
        if not np.isfinite(lengths).all():
            text = texts[np.isfinite(lengths).argmin()]
            raise ValueError(f"the encoder's vector for {shown(text)} is not finite")
        units: Vectors = (vectors / lengths).astype(np.float32)
        return units

    def matching(self, identity: Identity) -> Self:
        """This encoder, if it is the one that a model was trained with."""
        own = self.identity
        if identity.digest == getattr(self._function, "format_1_digest", None):
            own = own._replace(digest=identity.digest)
        if difference := identity.difference(own):
            revision = f" at revision {identity.commits[0]}" if identity.commits else ""
            raise ValueError(
                f"the model was trained with the encoder {identity.name!r}{revision}, and "
                f"{self.identity.name!r} is a different encoder or revision: {difference}"
            )
        self.recorded = identity
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.identity.kind == "callable":  # which may not be ready to run while it is unpickled
            return object.__new__, (Encoder,), vars(self)
        return (
            reopen,
            (self._location, self.identity),
            {"source": self.source, "recorded": self.recorded},
        )

    def __repr__(self) -> str:
        return f"<encoder {self.identity.name!r}>"


def reopen(source: EncoderSource, identity: Identity, download: bool = True) -> Encoder:
    """A model's own encoder, with the recorded graph and options unless the source has its own.

    Under its own name that is the recorded revision, from the cache if it is there.
    """
    if not isinstance(source, str | os.PathLike):
        return Encoder(source).matching(identity)
    location, chosen = split(source)
    is_own = identity.kind == "hub" and location == identity.name
    recorded = {k: value for k, value in identity.options.items() if is_own or k != "revision"}
    source = joined(location, recorded | chosen)
    graphs = [identity.graph or graph.FULL_PRECISION]
    if not is_own or (recorded | chosen).get("revision") != recorded.get("revision"):
        return Encoder(source, graphs=graphs).matching(identity)
    try:
        encoder = Encoder(source, identity.commits, download=False, graphs=graphs)
    except OSError:
        if not download:
            raise
        encoder = Encoder(source, identity.commits, graphs=graphs)
    return encoder.matching(identity)
