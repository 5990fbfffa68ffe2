"""Coverage-guided fuzzing with atheris, for `make fuzz`.

Each target returns its seeds and a function that must raise nothing, whatever bytes it is given.
"""

import io
import json
import math
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np
import openpyxl

with atheris.instrument_imports(include=["hbbp"]):
    import hbbp
    import hbbp._encoder.training
    import hbbp._storage.encoder
    import hbbp._training.default.fit
    from hbbp import HBBPClassifier, IntentClassifier, read_examples
    from hbbp._readers import stream_texts
    from hbbp._storage import archive

TEXTS, LABELS = ["red apple", "blue sky", "wet fish"], ["fruit", "weather", "oos"]
SEPARATOR = b"<=>"


def letter_counts(texts):
    return [[text.count(letter) for letter in "aeiou"] for text in texts]


def saved(model, **options):
    model.save(stream := io.BytesIO(), **options)
    return stream.getvalue()


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as file:
        for name, content in files.items():
            file.writestr(name, content)
    return stream.getvalue()


def check_answers(model, text):
    answer, why = model.classify(text), model.explain(text)
    assert 0 <= answer.confidence <= 1
    assert math.isclose(model.predict_proba([text]).sum(), 1, rel_tol=1e-6)
    assert answer.label == why.label == model.predict(["", text])[1]
    str(why).encode()


def loader():
    """The first byte picks a model. The rest is its fields, given valid checksums, or a file."""
    models = [IntentClassifier(), HBBPClassifier(), IntentClassifier(encoder=letter_counts)]
    for model in models:
        model.fit(TEXTS, LABELS).calibrate(["an apple", "cod"], ["fruit", "oos"], oos_recall=0.5)
    files = [saved(model, keep_examples=keep) for model in models for keep in (False, True)]
    contents = [archive.read(io.BytesIO(file)) for file in files]
    seeds = [bytes([len(files)]) + files[0]]
    for number, (header, arrays) in enumerate(contents):
        parts = [json.dumps(header).encode(), *(array.tobytes() for array in arrays.values())]
        seeds.append(bytes([number]) + SEPARATOR.join(parts))

    def with_checksums(data, template):
        header, *parts = data.split(SEPARATOR)
        arrays = {
            name: np.frombuffer(part, array.dtype, len(part) // array.itemsize)
            for (name, array), part in zip(template.items(), parts, strict=False)
        }
        archive.write(stream := io.BytesIO(), dict(json.loads(header)), arrays)
        return stream.getvalue()

    def run(number, data):
        encoder = None
        if number < len(files):
            encoder = models[number // 2].get_params().get("encoder")
            try:
                data = with_checksums(data, contents[number][1])
            except ValueError, TypeError, RecursionError:
                return
        try:
            model = hbbp.load(io.BytesIO(data), encoder)
        except hbbp.ModelFileError:
            return
        except ValueError:
            assert encoder  # which the file says is not its own
            return
        for text in ("red apple", "wet sky zzz", ""):
            check_answers(model, text)
        hbbp.evaluate(model, TEXTS, [model.oos_label] * 3)
        hbbp.load(io.BytesIO(saved(model)), encoder)

    return seeds, lambda data: data and run(data[0] % (len(files) + 1), data[1:])


def tokeniser():
    """The first byte picks an encoding, since UTF-16 reaches far more of Unicode by chance."""
    models = [kind().fit(TEXTS, LABELS) for kind in (IntentClassifier, HBBPClassifier)]
    texts = [
        "What's my RED apple?",
        "ẞİﬁ é́ 👍🏽 \u200b\x7f",
        "เปิดไฟ 你好 ガ",
        "a@b.co +1 415-555-0100",
    ]
    encodings = ["utf-8", "utf-16-le"]
    seeds = [bytes([n]) + text.encode(name) for n, name in enumerate(encodings) for text in texts]

    def run(number, data):
        try:
            text = data.decode(encodings[number], "surrogatepass")
        except UnicodeDecodeError:
            text = data.decode(encodings[number], "replace")
        for model in models:
            check_answers(model, text)
        if len(data) % 8 == 0:  # fitting is far slower
            kind = IntentClassifier if len(data) % 16 else HBBPClassifier
            model = kind().fit([*TEXTS, text], [*LABELS, "fruit"])
            assert hbbp.load(io.BytesIO(saved(model))).classify(text) == model.classify(text)

    return seeds, lambda data: data and run(data[0] % 2, data[1:])


def readers():
    """The first byte picks a sample. The rest replaces it, or its last member if it is a zip."""
    book = openpyxl.Workbook()
    for row in [("text", "label"), ("hi", "greet"), (7, "number")]:
        book.active.append(row)
    book.save(stream := io.BytesIO())
    with zipfile.ZipFile(stream) as file:
        members = {name: file.read(name) for name in sorted(file.namelist())}
    agent = {
        "agent.json": b'{"language": "en"}',
        "intents/a.json": b'{"name": "greet", "fallbackIntent": false}',
        "intents/a_usersays_en.json": b'[{"data": [{"text": "hello"}], "isTemplate": false}]',
    }
    samples = [
        ("a.csv", b'text,label,split\n"hi, you",greet,train\nbye,leave,test\n'),
        ("a.tsv", "text\tlabel\nété\tsummer\n".encode("utf-16")),
        ("a.jsonl", b'{"text": "hi", "label": "greet"}\n["bye", "leave"]\n'),
        ("a.json", b'{"train": [["hi", "greet"]], "oos_train": [["x", "oos"]]}'),
        ("a.json", b'{"luis_schema_version": "7", "utterances": [{"text": "a", "intent": "b"}]}'),
        ("a.json", b'{"rasa_nlu_data": {"common_examples": [{"text": "a", "intent": "b"}]}}'),
        ("a.yml", b"nlu:\n- intent: greet\n  examples: |\n    - hi [Al](name)\n"),
        ("a.txt", b"__label__greet hi\n"),
        ("a.zip", zipped(agent)),
        ("a.zip", agent),
        ("a.xlsx", zipped(members)),
        ("a.xlsx", members),
    ]
    seeds = [
        bytes([number]) + (sample if isinstance(sample, bytes) else sample[max(sample)])
        for number, (_, sample) in enumerate(samples)
    ]
    folder = tempfile.TemporaryDirectory()

    def run(number, data):
        name, sample = samples[number]
        path = Path(folder.name, name)
        path.write_bytes(
            data if isinstance(sample, bytes) else zipped(sample | {max(sample): data})
        )
        with suppress(hbbp.ReadError):
            texts, labels = read_examples(path)
            assert len(texts) == len(labels) > 0
            assert all(isinstance(value, str) and value for value in texts + labels)
        with suppress(hbbp.ReadError):
            assert all(isinstance(text, str) for batch in stream_texts(path) for text in batch)

    return seeds, lambda data: data and run(data[0] % len(samples), data[1:])


def main():
    targets = {target.__name__: target for target in (loader, tokeniser, readers)}
    if len(sys.argv) < 3 or sys.argv[1] not in targets:
        sys.exit(f"usage: fuzz.py {'|'.join(targets)} CORPUS|INPUT [libFuzzer's flags]")
    warnings.simplefilter("ignore", hbbp.DataWarning)
    warnings.simplefilter("error", RuntimeWarning)
    seeds, run = targets[sys.argv.pop(1)]()
    if (corpus := Path(sys.argv[1])).is_dir():
        for number, seed in enumerate(seeds):
            (corpus / f"seed-{number}").write_bytes(seed)
    atheris.Setup(sys.argv, run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
