"""Raw string to label, beside fasttext-turbo, fastText and TF-IDF + LinearSVC, on one thread.

Each contender lives in a process of its own, and they take turns on one core, so that a change
in the machine's load falls on all alike. No query is given to a contender twice.
The row with a teacher downloads MiniLM.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import compileall
import gc
import multiprocessing
import random
import string
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from common import duration, print_header, print_row, read
from peers import CONTENDERS, Hbbp

ROUNDS = 6  # after one that warms up
PEER = "fasttext-turbo"
SLOW = "TF-IDF + LinearSVC"
ROUGH = {"typos": "typos", "identifiers": "identifiers", "small talk": "chatty"}

_contender = None


class Among(Hbbp):
    def fit(self, texts, labels):
        self.allowed = sorted(set(labels) - {"oos"})[::15]
        return super().fit(texts, labels)

    def one(self, text):
        return self.model.classify(text, self.allowed).label

    def batch(self, texts):
        return self.model.predict(texts, self.allowed)


class Taught(Hbbp):
    def fit(self, texts, labels):
        self.model.set_params(teacher="sentence-transformers/all-MiniLM-L6-v2")
        return super().fit(texts, labels)


VARIANTS = {"CLINC150, `among=` 10 intents": Among, "CLINC150, with a teacher": Taught}
OWN_MODELS = {"BANKING77": "banking77", "German": "xsid_de", "Chinese": "xsid_zh", "Thai": "thai"}


def new_worker(stack):
    context = multiprocessing.get_context("spawn")
    return stack.enter_context(ProcessPoolExecutor(1, context, initializer=take_the_last_core))


def take_the_last_core():
    """A virtual machine's cores differ in speed from minute to minute."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def time_fit(name, texts, labels):
    global _contender
    _contender = (CONTENDERS | VARIANTS)[name]()
    start = time.perf_counter()
    _contender.fit(texts, labels)
    seconds = time.perf_counter() - start
    gc.collect()
    return seconds


def time_round(singles, batch):
    one, clock, times = _contender.one, time.perf_counter, []
    for text in singles:
        start = clock()
        one(text)
        times.append(clock() - start)
    start = clock()
    _contender.batch(batch)
    return times, (clock() - start) / len(batch)


def race(workers, queries):
    """Each contender's p50 and p99 for one query, and its median time for each query of a batch."""
    results = {name: [] for name in workers}
    for turn in range(ROUNDS + 1):
        own = queries[turn :: ROUNDS + 1]
        singles, batch = own[: len(own) // 2], own[len(own) // 2 :]
        for name, worker in workers.items():
            few = singles[:50] if name == SLOW else singles
            results[name].append(worker.submit(time_round, few, batch).result())
    return {
        name: (
            *np.percentile([t for times, _ in rounds[1:] for t in times], [50, 99]),
            np.median([each for _, each in rounds[1:]]),
        )
        for name, rounds in results.items()
    }


def fit_all(workers, name):
    rows = read(name)
    return {own: worker.submit(time_fit, own, *rows).result() for own, worker in workers.items()}


def distinct(*names):
    queries = sorted({text for name in names for text in read(name)[0]})
    random.Random(0).shuffle(queries)
    return queries


def recombined(name, count=7000):
    """More queries than a small test set has: the start of one joined to the end of another."""
    texts, generator, queries = distinct(name), random.Random(0), {}
    while len(queries) < count:
        first, second = generator.sample(texts, 2)
        cut = first.rfind(" ", 0, len(first) // 2) + 1 or len(first) // 2
        queries[first[:cut] + second[second.rfind(" ", 0, len(second) // 2) + 1 or cut :]] = None
    return list(queries)


def hard_english(queries):
    generator = random.Random(0)

    def unknown_word():
        return "".join(generator.choices(string.ascii_lowercase, k=generator.randint(3, 9)))

    words = " ".join(queries).split()
    return {
        "another domain (BANKING77)": distinct("banking77/test", "banking77/train")[:8000],
        "CLINC150, 100,000 recombined": recombined("clinc150/test", 100_000),
        "unknown words": [" ".join(unknown_word() for _ in text.split()) for text in queries],
        "2,000-word documents": [" ".join(generator.choices(words, k=2000)) for _ in range(280)],
        **{
            f"CLINC150 with {kind}": distinct(f"clinc150/test_{name}")
            for kind, name in ROUGH.items()
        },
        "an emoji in every query": [f"{text} 🙂" for text in queries],
        "one non-ASCII row in 500": [t + "é" * (row % 499 == 0) for row, t in enumerate(queries)],
    }


def print_ratios(title, results):
    ours, peer = results["hbbp"], results[PEER]
    cells = [f"{duration(ours[i])} ({peer[i] / ours[i]:.1f}×)" for i in (0, 2)]
    print_row(title, *cells, duration(ours[1]))


def beside_peers():
    with ExitStack() as stack:
        workers = {name: new_worker(stack) for name in CONTENDERS}
        fits, queries = (
            fit_all(workers, "clinc150/train"),
            distinct("clinc150/test", "clinc150/val"),
        )
        results = race(workers, queries)
        print_header("CLINC150", "one query, p50", "p99", "each query of a batch", "fit")
        for name, times in results.items():
            print_row(name, *map(duration, times), duration(fits[name]))
        one, _, batch = np.divide(results[PEER], results["hbbp"])
        fit = min(fits[name] for name in (PEER, "fastText", SLOW)) / fits["hbbp"]
        title = "**lead over the best fastText or LinearSVC**"
        print_row(title, f"{one:.1f}×", "", f"{batch:.1f}×", f"{fit:.1f}×")

        pair = {name: workers[name] for name in ("hbbp", PEER)}
        print_header(f"text (lead over {PEER})", "one query, p50", "each of a batch", "p99")
        for title, hard in hard_english(queries).items():
            print_ratios(title, race(pair, hard))
        for title in VARIANTS:
            worker = new_worker(stack)
            fit_all({title: worker}, "clinc150/train")
            print_ratios(title, race(pair | {"hbbp": worker}, queries))
        for title, name in OWN_MODELS.items():
            fit_all(pair, f"{name}/train")
            print_ratios(title, race(pair, recombined(f"{name}/test")))


def two_threads():
    """The best of several tries, since another process may take the second core."""
    batch = Hbbp().fit(*read("clinc150/train")).batch
    queries = recombined("clinc150/test", 200_000)
    print_header("batches of", "each query, one thread", "two threads", "gain")
    for size in 1000, 100_000:
        batches, seconds = [queries[k : k + size] for k in range(0, len(queries), size)], {}
        for threads in [1, 2] * ROUNDS:
            with ThreadPoolExecutor(threads) as pool:
                start = time.perf_counter()
                list(pool.map(batch, batches))
                each = (time.perf_counter() - start) / len(queries)
            seconds[threads] = min(each, seconds.get(threads, each))
        print_row(f"{size:,}", *map(duration, seconds.values()), f"{seconds[1] / seconds[2]:.1f}×")


def start_up():
    """In new processes, with NumPy already imported, and bytecode compiled as pip does.

    They skip `site`, where an editable install's hook would import part of what hbbp needs.
    """
    packages = [Path(find_spec(name).origin).parent for name in ("hbbp", "numpy", "regex")]
    compileall.compile_dir(packages[0], quiet=1)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(p.parent) for p in packages)}
    program = (
        "import sys, time, numpy; start = time.perf_counter(); import hbbp; "
        "hbbp.load(sys.argv[1]).classify('hi'); print(time.perf_counter() - start)"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clinc150.hbbp")
        CONTENDERS["hbbp"]().fit(*read("clinc150/train")).model.save(path)
        command = [sys.executable, "-S", "-c", program, path]
        times = [float(subprocess.check_output(command, env=environment)) for _ in range(31)]
        print_header("CLINC150", "")
        print_row("`import hbbp`, `load` and a first answer", duration(np.median(times)))
        print_row("model file", f"{path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    beside_peers()
    two_threads()
    start_up()
