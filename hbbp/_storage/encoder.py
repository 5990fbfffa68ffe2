"""An encoder's part of a model file."""

import re
from typing import Any, NamedTuple

import numpy as np

from hbbp._encoder import hub
from hbbp._encoder.blend import Blend, Linear
from hbbp._encoder.encoder import MAX_DIMENSIONS, PROBES, Identity, reopen, unreadable_cosine
from hbbp._encoder.reading import Written, spelt
from hbbp._encoder.scorer import EncoderScorer, Head, Known
from hbbp._encoder.source import GRAPH, checked
from hbbp._model.state import EncoderSource, Model
from hbbp._storage.archive import Arrays, ModelFileError
from hbbp._storage.fields import array, compact, number, require

_MAX_NAME_LENGTH = 255


def pack(model: Model, keep_examples: bool) -> tuple[dict[str, Any], Arrays]:
    """The header's entry, and the arrays."""
    assert isinstance(model.scorer, EncoderScorer)
    (*linears, blend, reranking), identity = model.scorer.head, model.scorer.encoder.recorded
    entry: dict[str, Any] = (
        identity._asdict() | blend._asdict() | {"name": identity.name[:_MAX_NAME_LENGTH]}
    )
    arrays = {"encoder_probes": entry.pop("probes").ravel()}
    named = dict(zip(("logit", "closeness", "small_talk"), linears, strict=True))
    for name, linear in (named | ({"reranking": reranking} if reranking else {})).items():
        arrays[f"encoder_{name}_weights"] = compact(linear.weights.ravel())
        arrays[f"encoder_{name}_intercepts"] = linear.intercepts
    if keep_examples:
        # A text that was outvoted, cut in pieces or also spelt otherwise has no vector: zeros.
        missing = np.zeros(identity.probes.shape[1], np.float16)
        vectors = [model.scorer.known.get(text, missing) for text in _distinct(model)]
        arrays["encoder_vectors"] = np.concatenate(vectors)
    return entry, arrays


class StoredEncoder(NamedTuple):
    """The checked fields. Reading them opens nothing."""

    identity: Identity
    head: Head
    known: Known

    def attach(self, model: Model, source: EncoderSource | None) -> EncoderScorer:
        """With no `source`, look only in the hub's cache: a file picks no path or download."""
        kind, name = self.identity.kind, self.identity.name
        if source is not None:
            encoder = reopen(source, self.identity)
        elif kind != "hub":
            raise ModelFileError(
                f"it needs its encoder, the {kind} {name!r}: use hbbp.load(file, encoder=...)"
            )
        else:
            try:
                encoder = reopen(name, self.identity, download=False)
            except OSError:
                raise ModelFileError(
                    f"its encoder is not in the Hugging Face cache: to download it, use "
                    f"hbbp.load(file, encoder={name!r}), or pass a folder that holds it"
                ) from None
        always = model.settings["always_encode"]
        return EncoderScorer(model.table_scorer, encoder, self.head, always, self.known)


def unpack(header: dict[str, Any], arrays: Arrays, model: Model) -> StoredEncoder:
    entry = header["encoder"]
    is_format_1 = header["format"] == 1
    identity = _identity(entry | {"graph": "", "options": {}} if is_format_1 else entry, arrays)
    if is_format_1:  # which left these to the release that wrote it
        entry = entry | {
            "rejection_gate": 1e3,
            "scope_share": 0.55 * min(1, entry["encoder_weight"]),
            "log_odds_per_closeness": 10.0,
            "unreadable_cosine": unreadable_cosine(identity.probes, 0.97),
            "takeover": 0,
            "takeover_cost": 0,
            "ambiguity_cost": 1,
            "small_talk_per_lead": 0,
            "small_talk_per_closeness": 0,
            "small_talk_at_ends": 0,
            "clear_lead": 0,
            "max_sentences": 0,
        }
        arrays = arrays | {
            "encoder_small_talk_weights": np.zeros(identity.probes.shape[1], np.float32),
            "encoder_small_talk_intercepts": np.zeros(1, np.float32),
        }
    dimensions, intents = identity.probes.shape[1], len(model.decision.intents)

    def linear(name: str, outputs: int) -> Linear:
        weights = array(arrays, f"encoder_{name}_weights", np.float32, outputs * dimensions)
        intercepts = array(arrays, f"encoder_{name}_intercepts", np.float32, outputs)
        return Linear(weights.reshape(outputs, dimensions), intercepts)

    require(isinstance(model.settings["always_encode"], bool), "always_encode is not true or false")
    *weights, max_sentences = (number(entry[field], field, 0, 1e3) for field in Blend._fields)
    head = Head(
        linear("logit", intents + (model.class_sizes[-1] > 0)),
        linear("closeness", intents),
        linear("small_talk", 1),
        Blend._make([*weights, int(max_sentences)]),
        linear("reranking", intents) if "encoder_reranking_weights" in arrays else None,
    )
    known = {}
    if model.examples is not None:
        texts = _distinct(model)
        vectors = array(arrays, "encoder_vectors", np.float16, len(texts) * dimensions, -1, 1)
        pairs = zip(texts, vectors.reshape(-1, dimensions), strict=True)
        known = {text: vector for text, vector in pairs if vector.any()}
    return StoredEncoder(identity, head, known)


def _identity(entry: dict[str, Any], arrays: Arrays) -> Identity:
    kind, name, commits, digest, graph, options = (entry[field] for field in Identity._fields[:-1])
    require(kind in ("hub", "folder", "callable"), "the encoder's kind is unknown")
    is_name = isinstance(name, str) and len(name) <= _MAX_NAME_LENGTH
    require(is_name and (kind != "hub" or hub.NAME.fullmatch(name)), "the encoder's name is wrong")
    expected = len(hub.repositories(name)) if kind == "hub" else 0
    is_listed = isinstance(commits, list) and len(commits) == expected
    require(
        is_listed and all(map(hub.COMMIT.fullmatch, commits)), "the encoder's revision is wrong"
    )
    pattern = "" if kind == "callable" else "[0-9a-f]{64}"
    require(re.fullmatch(pattern, digest), "the encoder's digest is wrong")
    require(graph == "" or GRAPH.fullmatch(graph), "the encoder's graph is wrong")
    require(isinstance(options, dict), "the encoder's options are wrong")
    probes = array(arrays, "encoder_probes", np.float32, low=-1, high=1)
    dimensions, rest = divmod(len(probes), len(PROBES))
    require(0 < dimensions <= MAX_DIMENSIONS and not rest, "encoder_probes has a wrong length")
    probes = probes.reshape(-1, dimensions)
    return Identity(kind, name, commits, digest, graph, checked(options), probes)


def _distinct(model: Model) -> list[str]:
    """What the encoder reads of the examples, in the order of `encoder_vectors`."""
    tokeniser, texts = model.table_scorer.tokeniser, model.needed_examples().texts
    if tokeniser.rules == 1:
        return [spelt(text.split()) for text in sorted(set(tokeniser.normalise(texts)) - {b""})]
    written = (Written(tokeniser, text) for text in set(texts))
    return sorted({text.excerpt() for text in written if text.words})
