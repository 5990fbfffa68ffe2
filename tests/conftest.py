import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import hbbp
from hbbp import _demo
from hbbp._features.corpus import corpus_of, grouped
from hbbp._features.tokeniser import Tokeniser
from hbbp._utils.csr import CSR, indptr_of

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # some tests import onnxruntime themselves

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not os.environ.get("HBBP_DATA"):
        pytest.skip("set HBBP_DATA to the folder of public data sets (see docs/accuracy.md)")
    return Path(os.environ["HBBP_DATA"])


def read_tsv(path):
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n")[1:] if line]
    return [text for text, _ in rows], [label for _, label in rows]


@pytest.fixture(scope="session")
def bank():
    """The demo's ten intents, as texts and labels."""
    return read_tsv(_demo.TRAIN)


@pytest.fixture(scope="session")
def held_back():
    """More queries for those intents, and OOS ones."""
    return read_tsv(_demo.HELD_BACK)


@pytest.fixture(scope="session")
def bot(bank):
    """Shared by many tests, so never to be updated."""
    return hbbp.IntentClassifier().fit(*bank)


@pytest.fixture(params=[hbbp.IntentClassifier, hbbp.HBBPClassifier])
def kind(request):
    return request.param


@pytest.fixture
def model(kind, bank):
    """A fresh model of each kind, trained with a few OOS rows."""
    oos = ["sing me a song", "how far away is the moon", "what do otters eat", "start the oven"]
    return kind().fit(bank[0] + oos, bank[1] + ["oos"] * len(oos))


@pytest.fixture
def word_cache(tmp_path, monkeypatch):
    """An empty folder for teachers' word vectors."""
    hub, folder = pytest.importorskip("huggingface_hub"), tmp_path / "assets"
    monkeypatch.setattr(
        hub, "cached_assets_path", partial(hub.cached_assets_path, assets_dir=folder)
    )
    return folder


def corpus_of_rows(texts, labels):
    return corpus_of(grouped(list(texts), list(labels), "oos", Tokeniser()))


def csr_of(rows):
    """From each row's indices and data."""
    indices, data = zip(*rows, strict=True)
    return CSR(indptr_of(list(map(len, indices))), *map(np.concatenate, (indices, data)))
