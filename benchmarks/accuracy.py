"""Accuracy of the default model beside its peers, on every public test set."""

import random

from common import accuracy_and_recall, measures, print_header, print_row, read, slashed
from peers import CONTENDERS

import hbbp

TRAINING_SETS = [
    "clinc150/train",
    "clinc150/train_10shot",
    "clinc150/train_small",
    "clinc150/train_imbalanced",
    "clinc150/train_oos_plus",
    "banking77/train",
    "banking77_open/train",
    "hwu64/train",
    "hint3_curekart/train",
    "thai/train",
    "xsid_zh/train",
    "xsid_de/train",
]
PEERS = [
    "hbbp",
    "TF-IDF + LinearSVC",
    "fastText",
    "microresolve",
    "WordLlama + logistic regression",
]


def test_rows(name):
    return read(name.split("/")[0] + "/test")


def beside_peers():
    print_header("data", *PEERS)
    for name in TRAINING_SETS:
        texts, labels = test_rows(name)
        models = (CONTENDERS[peer]().fit(*read(name)) for peer in PEERS)
        print_row(name, *(slashed(measures(*m.best_and_scope(texts), labels)) for m in models))


def plain_predict():
    print_header("data", "in-scope accuracy", "OOS recall", "calibration error")
    cases = [(name, name, True) for name in TRAINING_SETS]
    cases.insert(1, ("clinc150/train without its OOS rows", "clinc150/train", False))
    for title, name, oos in cases:
        found = hbbp.evaluate(hbbp.IntentClassifier().fit(*read(name, oos=oos)), *test_rows(name))
        figures = found.accuracy, found.oos_recall, found.calibration_error
        print_row(title, *("" if share is None else f"{100 * share:.1f}" for share in figures))


def first_bots(draws=50):
    """Bots of a few CLINC150 intents, asked those intents' test queries and the OOS ones."""
    print_header("intents × examples", "in-scope accuracy", "OOS recall")
    train = list(zip(*read("clinc150/train", oos=False), strict=True))
    test = list(zip(*read("clinc150/test"), strict=True))
    intents, generator = sorted({label for _, label in train}), random.Random(0)
    for count, examples in [(1, 5), (3, 1), (3, 5), (10, 5), (10, 25)]:
        predicted, labels = [], []
        for _ in range(draws):
            chosen, rows = generator.sample(intents, count), []
            for intent in chosen:
                rows += generator.sample([row for row in train if row[1] == intent], examples)
            asked = [row for row in test if row[1] in [*chosen, "oos"]]
            model = hbbp.IntentClassifier().fit(*zip(*rows, strict=True))
            predicted += model.predict(text for text, _ in asked).tolist()
            labels += [label for _, label in asked]
        figures = accuracy_and_recall(predicted, labels)
        print_row(f"{count} × {examples}", *(f"{figure:.1f}" for figure in figures))


def mislabelled_rows(draws=3):
    """Change 2% of CLINC150's training labels, and look for them in the top 3% of `check`."""
    print_header("draw", "changed rows in the top 3%")
    for draw in range(draws):
        (texts, labels), generator = read("clinc150/train"), random.Random(draw)
        names = sorted(set(labels))
        changed = set(generator.sample(range(len(texts)), len(texts) * 2 // 100))
        for row in sorted(changed):
            labels[row] = generator.choice([name for name in names if name != labels[row]])
        top = hbbp.check(texts, labels).suspects[: len(texts) * 3 // 100]
        print_row(draw, f"{len(changed & {suspect.row for suspect in top}) / len(changed):.1%}")


if __name__ == "__main__":
    beside_peers()
    plain_predict()
    first_bots()
    mislabelled_rows()
