import io
import json
import os
import pickle
import random
import stat
import zipfile
from pathlib import Path

import numpy as np
import pytest

import hbbp
from hbbp._storage import archive, bits

RELEASED = Path(__file__).with_name("released_models")


def letter_counts(texts):
    """The encoder of the released models that have one."""
    return [[text.count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in texts]


def saved(model):
    stream = io.BytesIO()
    model.save(stream, keep_examples=True)
    return stream.getvalue()


def refusal(content):
    with pytest.raises(hbbp.ModelFileError) as caught:
        hbbp.load(io.BytesIO(content))
    return str(caught.value)


def rewritten(content, change):
    """A file with valid checksums, after `change(header, arrays)`."""
    header, arrays = archive.read(io.BytesIO(content))
    arrays = {name: array.copy() for name, array in arrays.items()}
    change(header, arrays)
    stream = io.BytesIO()
    archive.write(stream, header, arrays)
    return stream.getvalue()


@pytest.fixture(scope="module", params=[hbbp.IntentClassifier, hbbp.HBBPClassifier])
def content(request):
    model = request.param().fit(["red apple", "blue sky", "wet fish"], ["fruit", "weather", "oos"])
    model.calibrate(["an apple", "cod"], ["fruit", "oos"], oos_recall=0.5)
    return saved(model)


def test_a_loaded_model_is_the_saved_one(model, held_back):
    loaded = hbbp.load(io.BytesIO(saved(model)))
    assert type(loaded) is type(model)
    assert np.array_equal(loaded.predict_proba(held_back[0]), model.predict_proba(held_back[0]))
    assert loaded.get_params() == model.get_params()
    assert saved(loaded) == saved(model)


def test_the_same_seed_gives_the_same_file(kind, bank):
    first, second, third = (saved(kind(seed=seed).fit(*bank)) for seed in (1, 1, 2))
    assert first == second != third


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.hbbp")), ids=lambda path: path.stem)
def test_models_of_released_formats_keep_their_answers(path):
    model = hbbp.load(path, letter_counts if "encoder" in path.stem else None)
    for text, expected in json.loads(path.with_suffix(".json").read_text("utf-8")).items():
        assert list(model.classify(text)) == pytest.approx(expected, abs=1e-2), text
    assert model.calibration_.goal == "oos_recall"
    with pytest.warns(hbbp.DataWarning, match="calibrate again"):
        assert "music" in model.partial_fit(["play jazz"], ["music"]).classes_


def test_every_truncation_is_refused(content):
    for length in range(1, len(content), 37):
        assert "truncated" in refusal(content[:length])
    assert "empty" in refusal(b"")


def test_a_damaged_byte_is_refused_or_changes_nothing(content):
    generator, refused = random.Random(0), 0
    for _ in range(400):
        damaged = bytearray(content)
        damaged[generator.randrange(len(damaged))] ^= generator.randrange(1, 256)
        try:
            assert saved(hbbp.load(io.BytesIO(damaged))) == content
        except hbbp.ModelFileError:
            refused += 1
    assert refused > 300


def test_an_edit_made_with_numpy_is_refused(content):
    arrays, stream = dict(np.load(io.BytesIO(content))), io.BytesIO()
    np.savez(stream, **arrays | {"weight_levels": arrays["weight_levels"] * 2})
    assert "altered" in refusal(stream.getvalue())


def test_a_pickle_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (tmp_path / "ran",)

    stream = io.BytesIO()
    np.savez(stream, header=np.array([Trap()]))
    assert "pickle" in refusal(pickle.dumps(Trap()))
    assert "pickle" in refusal(stream.getvalue())
    assert not (tmp_path / "ran").exists()


def test_other_files_are_refused_by_name(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\n")
    np.savez(tmp_path / "b.npz", x=np.zeros(3))
    for name in ("a.csv", "b.npz"):
        with pytest.raises(hbbp.ModelFileError, match=f"{name}: .*not (of )?an hbbp model"):
            hbbp.load(tmp_path / name)
    with pytest.raises(TypeError, match="path or a binary file"):
        hbbp.load(io.StringIO("text"))


def test_absurd_sizes_are_refused_before_they_are_allocated():
    member, plain, bomb = io.BytesIO(), io.BytesIO(), io.BytesIO()
    declared = {"descr": "<f8", "fortran_order": False, "shape": (10**13,)}
    np.lib.format.write_array_header_1_0(member, declared)
    with zipfile.ZipFile(plain, "w") as file:
        file.writestr("weights.npy", member.getvalue())
    np.savez_compressed(bomb, weights=np.zeros(10**6))
    assert "absurd sizes" in refusal(plain.getvalue())
    assert "compressed" in refusal(bomb.getvalue())


def test_a_file_past_the_limit_is_refused(content, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    assert "limit of 1,000 bytes" in refusal(content)


@pytest.mark.parametrize("field", ["format", "tokeniser"])
def test_a_newer_release_is_named(content, field):
    assert "newer release" in refusal(rewritten(content, lambda h, _: h.update({field: 99})))


@pytest.mark.parametrize(
    "change",
    [
        lambda _, a: a.update(cells=bits.pack_rising(bits.unpack_rising(a["cells"]) + 10**6)),
        lambda _, a: a.update(cells=bits.pack_rising(bits.unpack_rising(a["cells"]) * 0)),
        lambda _, a: a.update(cells=a["cells"][:-1]),
        lambda _, a: a.update(cells=a["cells"].astype(np.float32)),
        lambda _, a: a["cells"].put(6, 1),
        lambda _, a: a["size_codes"].put(0, 57),
        lambda _, a: a.update(weight_codes=bits.pack_fixed(np.zeros(1, np.uint32), 1)),
        lambda _, a: a.update(weight_levels=a["weight_levels"][:-1]),
        lambda _, a: a["weight_levels"].put(0, np.nan),
        lambda _, a: a.update(fingerprints=bits.pack_rising(np.uint64([2**32]))),
        lambda _, a: a["slopes"].put(0, np.inf),
        lambda _, a: a["constants"].fill(1e38),
        lambda _, a: a["size_levels"].fill(-1),
        lambda _, a: a["padding"].fill(1e-300),
        lambda _, a: a.update(is_filler=a["is_filler"][1:]),
        lambda _, a: a.update(keys=bits.pack_rising(np.zeros(1, np.uint64))),
        lambda _, a: a["vocabulary"].put(0, 255),
        lambda _, a: a.pop("intercepts"),
        lambda _, a: a.update(examples=np.frombuffer(b'[["a"], ["b"]]', np.uint8)),
        lambda h, _: h["intents"].append("zebra"),
        lambda h, _: h["intents"].reverse(),
        lambda h, _: h.update(intents=["fruit", None]),
        lambda h, _: h.update(oos_label="fruit"),
        lambda h, _: h.update(threshold="high"),
        lambda h, _: h.update(kind="os.system"),
        lambda h, _: h.update(settings={}),
        lambda h, _: h["calibration"].update(accuracy="most"),
        lambda h, _: h["calibration"].update(oos_rows=[]),
    ],
)
def test_inconsistent_contents_are_refused_despite_a_valid_checksum(content, change):
    assert "inconsistent" in refusal(rewritten(content, change))


@pytest.mark.parametrize(
    "change",
    [
        lambda _, a: a["columns"].fill(200),
        lambda _, a: a["columns"].fill(0),
        lambda _, a: a.update(columns=-1 - a["columns"].astype(np.int8)),
        lambda _, a: a["row_lengths"].fill(3),
        lambda _, a: a["weights"].put(2, np.nan),
        lambda _, a: a["sizes"].fill(-1),
    ],
)
def test_inconsistent_rows_of_format_1_are_refused(change):
    content = (RELEASED / "format1_default.hbbp").read_bytes()
    assert hbbp.load(io.BytesIO(rewritten(content, lambda *_: None))).classes_.size
    assert "inconsistent" in refusal(rewritten(content, change))


def test_a_published_model_without_concentrations_is_refused(bank):
    content = saved(hbbp.HBBPClassifier().fit(*bank))
    changed = rewritten(content, lambda h, _: h["settings"].update(concentrations=[]))
    assert "inconsistent" in refusal(changed)


def test_a_mutated_file_with_valid_checksums_is_refused_or_works(content):
    generator, opened = random.Random(0), 0
    oddities = [None, True, -1, 0, 2**70, 1e308, "", "oos", [], [[]], {}, {"": None}, [1, "a"]]

    def mutate(header, arrays):
        name, choice = generator.choice(sorted(arrays)), generator.random()
        if choice < 0.3:
            fields = generator.choice([header, header["settings"], header["calibration"]])
            fields[generator.choice(sorted(fields))] = generator.choice(oddities)
        elif choice < 0.5:
            with np.errstate(all="ignore"):
                kept = arrays[name][: generator.choice([None, 0, 1, -1])]
                arrays[name] = kept.astype(generator.choice(["?", "i1", ">i8", "u8", "f2", "g"]))
        elif len(raw := arrays[name].view(np.uint8)):
            raw[generator.randrange(len(raw))] = generator.choice([0, 1, 3, 32, 127, 128, 254, 255])

    for _ in range(int(os.environ.get("HBBP_MUTATIONS", 300))):
        try:
            model = hbbp.load(io.BytesIO(rewritten(content, mutate)))
        except hbbp.ModelFileError:
            continue
        texts = ["red apple", "wet sky zzz", ""]
        assert model.predict_proba(texts).sum(axis=1) == pytest.approx(1)
        assert model.explain(texts[1]).label == model.predict(texts)[1]
        assert saved(model)
        opened += 1
    assert opened > 20


def test_a_file_that_takes_a_little_at_a_time_gets_it_all(bot):
    class Slow(io.BytesIO):
        def write(self, data):
            return super().write(data[:10_000])

    bot.save(stream := Slow(), keep_examples=True)
    assert stream.getvalue() == saved(bot)


def test_a_failed_save_leaves_the_earlier_file(bot, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "m").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        bot.save(tmp_path / "m")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")
def test_saving_over_a_file_keeps_its_mode_and_links(bot, tmp_path):
    (tmp_path / "m").touch(0o600)
    (tmp_path / "link").symlink_to("m")
    bot.save(tmp_path / "link")
    assert stat.S_IMODE((tmp_path / "m").stat().st_mode) == 0o600
    assert hbbp.load(tmp_path / "m").example_counts_ == bot.example_counts_
