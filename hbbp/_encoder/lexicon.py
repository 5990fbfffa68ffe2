"""The words that a teacher knows, and their vectors, which are computed once for each encoder."""

import unicodedata
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from hbbp._encoder.encoder import Encoder, Vectors
from hbbp._encoder.hub import from_extra
from hbbp._features.everyday import everyday_words
from hbbp._features.folding import readable
from hbbp._features.tokeniser import Tokeniser
from hbbp._utils.atomic import replacing
from hbbp._utils.progress import Progress

_MAX_WORDS = 30_000
_WORD_STARTS = "▁Ġ"  # SentencePiece's and byte-level BPE's; WordPiece marks the other pieces
_ENCODED_AT_ONCE = 512


def word_vectors(encoder: Encoder, progress: Progress) -> tuple[list[bytes], Vectors]:
    """A callable has no digest to know it again by, so its words are not cached."""
    pieces = encoder.pieces()
    words = _whole_words(pieces) if pieces else everyday_words()
    path = None
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):  # only a cache
        if pieces:
            folder = from_extra("huggingface_hub").cached_assets_path("hbbp", "word-vectors")
            with np.load(path := Path(folder, f"{encoder.identity.digest}.npz")) as cached:
                if cached["words"].tobytes() == b" ".join(words):
                    return words, cached["vectors"].astype(np.float32)
    vectors = encode(encoder, words, progress).astype(np.float16)
    if path is not None:
        with suppress(OSError), replacing(path) as stream:
            np.savez(stream, words=np.frombuffer(b" ".join(words), np.uint8), vectors=vectors)
    return words, vectors.astype(np.float32)


def encode(encoder: Encoder, words: list[bytes], progress: Progress) -> Vectors:
    blocks = [encoder([])]
    for start in range(0, len(words), _ENCODED_AT_ONCE):
        blocks.append(encoder(map(readable, words[start : start + _ENCODED_AT_ONCE])))
        progress(min((start + _ENCODED_AT_ONCE) / len(words), 1))
    return np.concatenate(blocks)


def is_alphabetic(word: str) -> bool:
    """As `str.isalpha`, but with the vowel signs that Hindi, for one, writes as marks."""
    return word[:1].isalpha() and all(unicodedata.category(own)[0] in "LM" for own in word)


def _whole_words(pieces: list[str]) -> list[bytes]:
    """A tokenizer lists its pieces with the commonest first."""
    if starts := [piece[1:] for piece in pieces if piece[:1] and piece[0] in _WORD_STARTS]:
        pieces = starts if len(starts) > len(pieces) / 10 else pieces
    normalised = Tokeniser().normalise([piece for piece in pieces if is_alphabetic(piece)])
    words = (word for word in normalised if b" " not in word and len(readable(word)) > 1)
    return list(dict.fromkeys(words))[:_MAX_WORDS]
