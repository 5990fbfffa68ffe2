"""Time and peak memory against size, on generated queries. Linux only. It draws docs/scale.svg."""

import multiprocessing
import signal
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from generated import queries

import hbbp

SIZES = {  # intents: examples
    20: [500],
    150: [1500, 15_000, 150_000, 1_000_000],
    1500: [15_000, 50_000, 150_000],
    2000: [20_000],
    20_000: [200_000],
}


def megabytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1000


def fit(examples, intents):
    """Seconds, the longest that Ctrl-C would wait, peak memory, words and accuracy."""
    warnings.simplefilter("ignore", hbbp.DataWarning)
    rows, handled = queries(examples, intents), [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: handled.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    handled[0] = time.perf_counter()
    model = hbbp.IntentClassifier().fit(*rows)
    signal.setitimer(signal.ITIMER_REAL, 0)
    times, peak = [*handled, time.perf_counter()], megabytes("VmHWM")
    words = len({word for text in rows[0] for word in text.split()})
    accuracy = hbbp.evaluate(model, *queries(5000, intents, seed=1)).closed_accuracy
    return times[-1] - times[0], np.diff(times).max(), peak, words, accuracy


def predict(count):
    """Seconds, and peak memory beyond the input and the output."""
    warnings.simplefilter("ignore", hbbp.DataWarning)
    model = hbbp.IntentClassifier().fit(*queries(15_000, 150))
    texts, _ = queries(count, 150, seed=1)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = megabytes("VmRSS"), time.perf_counter()
    labels = model.predict(texts)
    return time.perf_counter() - start, megabytes("VmHWM") - before - labels.nbytes / 1e6


def new_words(count):
    """How much memory grows over `count` queries, each with words never seen before."""
    model = hbbp.IntentClassifier().fit(*queries(500, 20))
    model.classify("warm é")
    before = megabytes("VmRSS")
    for number in range(count):
        model.classify(f"a{number} é{number:x}")
    return megabytes("VmRSS") - before


def alone(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    # Imported here, so that the measured processes stay free of scikit-learn and matplotlib.
    from common import duration, print_header, print_row
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    time_axes, memory_axes = figure.subplots(1, 2)
    print_header(
        "examples", "intents", "words", "fit", "peak memory", "longest Ctrl-C wait", "closed"
    )
    times = {}
    for intents, sizes in SIZES.items():
        runs = [alone(fit, examples, intents) for examples in sizes]
        times[intents] = runs[0][0]
        for examples, (seconds, wait, peak, words, accuracy) in zip(sizes, runs, strict=True):
            counts = map("{:,}".format, (examples, intents, words))
            print_row(
                *counts, duration(seconds), f"{peak:,.0f} MB", duration(wait), f"{accuracy:.1%}"
            )
        time_axes.loglog(sizes, [run[0] for run in runs], "o-", label=f"{intents:,} intents")
        memory_axes.loglog(sizes, [run[2] for run in runs], "o-")
    time_axes.set(xlabel="examples", ylabel="fit, seconds")
    memory_axes.set(xlabel="examples", ylabel="peak memory, MB")
    time_axes.legend(frameon=False)
    figure.savefig(Path(__file__).parents[1] / "docs/scale.svg", metadata={"Date": None})

    print(f"\nfit time from 2,000 to 20,000 intents: {times[20_000] / times[2000]:.1f}×")
    seconds, extra = alone(predict, 5_000_000)
    print(f"predict on 5,000,000 texts: {duration(seconds)}, {extra:.0f} MB of working memory")
    print(f"10,000,000 queries of new words: memory grew by {alone(new_words, 10**7):.1f} MB")


if __name__ == "__main__":
    main()
