import pickle

import pytest
from encoders import LABELS, TEXTS, thesaurus

import hbbp


def test_the_same_rows_give_the_same_file(kind, bank, held_back, tmp_path):
    for name, step in ("a", 1), ("b", -1):
        model = kind().fit(bank[0][::step], bank[1][::step])
        model.calibrate(held_back[0][::step], held_back[1][::step])
        model.save(tmp_path / name, metadata={"version": "7"})
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize("encoder", [None, thesaurus])
def test_the_fingerprint_follows_the_answers_alone(encoder, tmp_path):
    model = hbbp.IntentClassifier(encoder=encoder).fit(TEXTS, LABELS)
    seen = [model.fingerprint_]
    model.save(tmp_path / "m", keep_examples=True, metadata={"by": ["é", 1]})
    loaded = hbbp.load(tmp_path / "m", encoder=encoder)
    loaded.save(tmp_path / "again")
    for own in (
        model,
        loaded,
        pickle.loads(pickle.dumps(loaded)),
        hbbp.load(tmp_path / "again", encoder=encoder),
    ):
        assert (own.fingerprint_, own.metadata_) == (seen[0], {"by": ["é", 1]})
    seen.append(loaded.set_threshold(1).fingerprint_)
    seen.append(loaded.set_threshold(2, LABELS[0]).fingerprint_)
    seen.append(loaded.partial_fit(["more wealth"], LABELS[:1]).fingerprint_)
    assert len(set(seen)) == 4


@pytest.mark.parametrize("metadata", ["7", {1: 2}, {"a": object()}, {"a": float("nan")}])
def test_bad_metadata_writes_nothing(bot, metadata, tmp_path):
    with pytest.raises(TypeError, match="metadata must"):
        bot.save(tmp_path / "m", metadata=metadata)
    assert not list(tmp_path.iterdir())


def test_examples_that_were_kept_give_the_fingerprints_that_fitting_did(bank, tmp_path):
    model = hbbp.IntentClassifier().fit([*bank[0], bank[0][0], ""], [*bank[1], bank[1][0], "oos"])
    model.save(tmp_path / "direct")
    model.save(tmp_path / "kept", keep_examples=True)
    hbbp.load(tmp_path / "kept").save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "direct").read_bytes()
