"""Every public call and command, on small and large inputs. Name some parts to run only those."""

import copy
import csv
import pickle
import random
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from common import duration, print_header, print_row, read
from speed import distinct, recombined

import hbbp

SPLITS = "train", "val", "test"


def median_time(call, arguments):
    times = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        times.append(time.perf_counter() - start)
    return np.median(times)


def calls(model, rows, path):
    queries = distinct("clinc150/test", "clinc150/val")
    batches = [queries[start::5] for start in range(5)]
    own = {*rows[1], "oos"}
    texts, labels = read("clinc150/val")
    labels = [label if label in own else "oos" for label in labels]
    times = {"`fit`": median_time(lambda _: model.fit(*rows), range(3))}
    times["`classify`"] = median_time(model.classify, queries)
    times["`predict`, one text"] = median_time(model.predict, ([text] for text in queries))
    times["`rank`"] = median_time(model.rank, queries)
    times["`classify_parts`"] = median_time(model.classify_parts, queries)
    for name in ("predict", "classify_batch", "scope_score", "predict_proba", "decision_function"):
        each = median_time(getattr(model, name), batches) / len(batches[0])
        times[f"`{name}`, each of a batch"] = each
    times["`explain`"] = median_time(model.explain, queries[:500])
    times["`partial_fit`, one row"] = median_time(
        lambda twin: twin.partial_fit(["play a song"], ["music"]), map(copy.copy, [model] * 3)
    )
    times["`calibrate`, 3,100 rows"] = median_time(
        lambda _: model.calibrate(texts, labels, oos_recall=0.9), range(5)
    )
    times["`save`"] = median_time(model.save, [path] * 5)
    times["`load`"] = median_time(hbbp.load, [path] * 5)
    return times


def grown(name, times):
    """A data set and more rows like its own, each joined from two texts of one label."""
    (texts, labels), generator, words = read(name), random.Random(0), defaultdict(list)
    for text, label in zip(texts, labels, strict=True):
        words[label].append(text.split())
    for label in labels * (times - 1):
        first, second = generator.choices(words[label], k=2)
        texts.append(" ".join(first[: len(first) // 2] + second[len(second) // 2 :]))
    return texts, labels * times


def sizes():
    """For each size: training rows, held-out rows and a log."""
    usual, tenfold = ([grown(f"clinc150/{own}", n) for own in SPLITS] for n in (1, 10))
    train = usual[0][0][:300:20], usual[0][1][:300:20]
    rows = [row for row in zip(*usual[1], strict=True) if row[1] in {*train[1], "oos"}]
    tiny = [train, tuple(map(list, zip(*rows, strict=True))), (usual[2][0][:300], None)]
    found = {"3 × 5": tiny, "CLINC150": usual, "10 × CLINC150": tenfold}
    return {size: (train, held_out, log) for size, (train, held_out, (log, _)) in found.items()}


def timed(jobs):
    """A quick job is run again, so that its imports and a cold cache do not count."""
    times = {}
    for name, job in jobs.items():
        times[name] = median_time(lambda job: job(), [job])
        if times[name] < 1:
            times[name] = median_time(lambda job: job(), [job] * 3)
    return times


def workflow(folder, train, held_out, log):
    new = hbbp.IntentClassifier
    model, other = new().fit(*train), new(seed=1).fit(*train)
    write_rows(folder / "train.csv", *train)
    return timed(
        {
            "`read_examples`, CSV": lambda: hbbp.read_examples(folder / "train.csv"),
            "`fit`": lambda: new().fit(*train),
            "`fit` with a log": lambda: new().fit(*train, unlabelled=log),
            "`remove_intent`": lambda: copy.copy(model).remove_intent(train[1][0]),
            "`check`": lambda: hbbp.check(*train),
            "`evaluate`, 5 folds": lambda: hbbp.evaluate(new(), *train),
            "`evaluate`": lambda: hbbp.evaluate(model, *held_out),
            "`evaluate` with a report": lambda: hbbp.evaluate(
                model, *held_out, report=folder / "report.html"
            ),
            "`score`": lambda: model.score(*held_out),
            "`compare`": lambda: hbbp.compare(model, other, *held_out),
            "`calibrate`": lambda: copy.copy(model).calibrate(*held_out),
            "`set_threshold`": lambda: copy.copy(model).set_threshold(1),
            "`suggest`": lambda: hbbp.suggest(model, log),
            "`discover`": lambda: hbbp.discover(log, model),
            "`fingerprint_`": lambda: model.fingerprint_,
            "`pickle.dumps`": lambda: pickle.dumps(model),
            "`save`": lambda: model.save(folder / "model"),
            "`load`": lambda: hbbp.load(folder / "model"),
        }
    )


def commands(folder, train, held_out, log):
    """From start to exit."""
    write_rows(folder / "train.csv", *train)
    write_rows(folder / "test.csv", *held_out)
    (folder / "log.txt").write_text("\n".join(log), encoding="utf-8")
    hbbp.IntentClassifier(seed=1).fit(*train).save(folder / "other")
    lines = [
        "train train.csv -o bot --force",
        "check train.csv",
        "evaluate train.csv",
        "evaluate bot test.csv",
        "compare bot other test.csv",
        "calibrate bot test.csv -o calibrated --force",
        "set-threshold bot 1 -o strict --force",
        "predict bot -i log.txt",
        "explain bot hello",
        "suggest bot log.txt",
        "discover bot log.txt",
        "info bot",
    ]
    return timed({f"`hbbp {line}`": partial(run, folder, line.split()) for line in lines})


def write_rows(path, texts, labels):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])


def run(folder, arguments):
    line, quiet = [sys.executable, "-m", "hbbp", *arguments], subprocess.DEVNULL
    subprocess.run(line, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, check=True)


def print_columns(columns):
    print_header("call", *columns)
    for name in next(iter(columns.values())):
        print_row(name, *(duration(column[name]) for column in columns.values()))


def by_size(measure, folder):
    print_columns({size: measure(folder, *data) for size, data in sizes().items()})


def by_classifier(folder):
    large = read("clinc150/train")
    data = {"3 × 5": (large[0][:300:20], large[1][:300:20]), "CLINC150": large}
    kinds = {"default": hbbp.IntentClassifier, "published": hbbp.HBBPClassifier}
    print_columns(
        {
            f"{name}, {size}": calls(kind(), rows, folder / "model")
            for name, kind in kinds.items()
            for size, rows in data.items()
        }
    )


def stream(folder):
    """`hbbp predict` from start to exit, against `predict` on the same texts in memory."""
    model = hbbp.IntentClassifier().fit(*read("clinc150/train"))
    model.save(folder / "model")
    texts = recombined("clinc150/test", 2_000_000)
    (folder / "q.txt").write_text("\n".join(texts), encoding="utf-8")
    with (folder / "q.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    library = median_time(model.predict, [texts] * 3)
    print_header("2,000,000 queries", "time", "share of the library's speed")
    print_row("`predict`", duration(library), "")
    for options in (["-i", "q.txt"], ["-i", "q.txt", "--json"], ["-i", "q.csv"]):
        seconds = median_time(partial(run, folder), [["predict", "model", *options]] * 3)
        print_row(
            f"`hbbp predict {' '.join(options)}`", duration(seconds), f"{library / seconds:.0%}"
        )


PARTS = {
    "calls": by_classifier,
    "workflow": partial(by_size, workflow),
    "commands": partial(by_size, commands),
    "stream": stream,
}


def main():
    warnings.simplefilter("ignore", hbbp.DataWarning)
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"There is no part {min(unknown)!r}. The parts are {', '.join(PARTS)}.")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()
