"""What a saved or pickled model reveals of its examples."""

import io
import pickle

import numpy as np
import pytest

from hbbp._storage import archive, bits

TEMPLATES = [
    "this is zorblat quillfeather card {} vexing code {} thanks",
    "call me on {} or write to {}",
    "account {} see {}",
]
SECRETS = [
    [("4111 1111 1111 1111", "737"), ("+44 20 7946 0958", "zq@example.com"),
     ("GB82 WEST 1234 5698 7654 32", "https://example.com/secret/x9")],
    [("5500005555555559", "104"), ("5550142233", "other.name@mail.test"),
     ("AB-99120-XY", "www.private.test/a")],
]  # fmt: skip


def fitted(kind, bank, secrets):
    texts = [template.format(*own) for template, own in zip(TEMPLATES, secrets, strict=True)]
    return kind().fit(bank[0] + texts, bank[1] + ["block_card"] * 3)


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("keep", [saved, pickle.dumps])
def test_other_identifiers_give_the_same_bytes_so_none_can_be_read_or_tested(kind, bank, keep):
    first, second = (keep(fitted(kind, bank, secrets)) for secrets in SECRETS)
    assert first == second


@pytest.mark.parametrize("keep", [saved, pickle.dumps])
def test_no_order_follows_the_sentences(kind, bank, keep):
    model = fitted(kind, bank, SECRETS[0])
    assert b"zorblat quillfeather" not in keep(model)
    table = pickle.loads(pickle.dumps(model))._model.table_scorer.table
    arrays = archive.read(io.BytesIO(saved(model)))[1]
    for words in table.vocabulary, arrays["vocabulary"].tobytes().split():
        assert words.index(b"quillfeather") < words.index(b"vexing") < words.index(b"zorblat")
    for keys in table.keys, bits.unpack_rising(arrays["keys"]):
        assert np.array_equal(keys, np.sort(keys))
