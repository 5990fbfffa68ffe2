"""Quality and time with a sentence encoder: the tables of docs/encoder.md.

    python benchmarks/encoder.py                              every part, with MiniLM
    python benchmarks/encoder.py fewshot clinc150 --encoder NAME_OR_FOLDER

`languages` needs a multilingual encoder's name or folder in HBBP_MULTILINGUAL.
"""

import copy
import os
import random
import time
import warnings
from functools import cache

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from common import (
    accuracy_and_recall,
    chosen_parts,
    duration,
    measures,
    print_header,
    print_row,
    read,
    slashed,
)
from encoder_trials import MINILM, MULTILINGUAL, paraphrases, remembering
from sklearn.linear_model import LogisticRegression
from trials import Trial, by_label, rows

import hbbp
from hbbp._encoder.encoder import Encoder
from hbbp._encoder.source import joined, split

BOTS = 40
TIMING_ROUNDS = 50


class Peer:
    """Logistic regression on the same runtime's vectors, with no scikit-learn in a query's way."""

    def __init__(self, encoder, texts, labels):
        head = LogisticRegression(alpha=0.05, max_iter=1000).fit(encoder(texts), labels)
        self.encoder, self.classes = encoder, head.classes_
        self.weights, self.intercepts = head.coef_.astype(np.float32), head.intercept_

    def running(self, encoder):
        """For timing, which does not depend on the head's weights."""
        other = copy.copy(self)
        other.encoder = encoder
        return other

    def classify(self, text):
        logits = self.weights @ self.encoder([text])[0] + self.intercepts
        return self.classes[logits.argmax()], logits.max()


@cache
def contenders(source, train):
    """Without the encoder, with it, and the peer."""
    encoder = remembering(source)
    models = [hbbp.IntentClassifier(encoder=own).fit(*read(train)) for own in (None, encoder)]
    return *models, Peer(encoder, *read(train, oos=False))


def rankings(source, train, test):
    """For each contender: closed accuracy and, given OOS rows, at 79.5 and AUROC."""
    (*models, peer), (texts, labels) = contenders(source, train), read(test)
    answers = [(a.intent, a.scope_score) for a in (m.classify_batch(texts) for m in models)]
    peer.encoder(texts)  # faster in batches, and remembered
    answers.append(zip(*map(peer.classify, texts), strict=True))
    return [slashed(measures(*own, labels)) for own in answers]


def paraphrase_part(source):
    generator, answers, labels = random.Random(0), {None: [], remembering(source): []}, []
    known, held = by_label(rows("clinc150/train")), by_label(rows("clinc150/test"))
    for _ in range(BOTS):
        chosen = generator.sample(sorted(known.keys() - {"oos"}), 12)
        train = [row for intent in chosen for row in generator.sample(known[intent], 4)]
        asked = [row for intent in chosen for row in held[intent]]
        _, asked = paraphrases(Trial(train, asked + generator.sample(held["oos"], 100)))
        labels += [label for _, label in asked]
        for encoder, own in answers.items():
            model = hbbp.IntentClassifier(encoder=encoder).fit(*zip(*train, strict=True))
            own += model.predict([text for text, _ in asked]).tolist()
    figures = [slashed(accuracy_and_recall(own, labels)) for own in answers.values()]
    yield "bots of 12 × 4, paraphrases: plain", *figures, ""


def language_part(_):
    title = "trained on xsid_de, asked xsid_zh, multilingual encoder: plain"
    if not MULTILINGUAL:
        yield title, "", "set HBBP_MULTILINGUAL", ""
        return
    (*models, _), (texts, labels) = contenders(MULTILINGUAL, "xsid_de/train"), read("xsid_zh/test")
    yield title, *(f"{100 * np.mean(m.predict(texts) == labels):.1f}" for m in models), ""


def fewshot_part(source):
    for name in "fewshot_banking77", "fewshot_clinc150", "fewshot_hwu64":
        yield f"{name}, 10 shots", *rankings(source, f"{name}/train_10", f"{name}/test")


def clinc150_part(source):
    for test in "test", "test_chatty":
        yield f"clinc150, {test}", *rankings(source, "clinc150/train", f"clinc150/{test}")
    (*models, _), (texts, labels) = contenders(source, "clinc150/train"), read("clinc150/test")
    plain = [slashed(accuracy_and_recall(model.predict(texts), labels)) for model in models]
    yield "clinc150, test: plain", *plain, ""


def tenshot_part(source):
    yield "clinc150, 10 shots", *rankings(source, "clinc150/train_10shot", "clinc150/test")


def others_part(source):
    for name in "hint3_curekart", "thai", "xsid_de", "xsid_zh":
        yield name, *rankings(source, f"{name}/train", f"{name}/test")


def speed_part(source):
    """CPU time. The contenders take turns, so that a busy machine slows them alike."""
    plain, model, peer = contenders(source, "clinc150/train")
    location, options = split(source)
    default, full = Encoder(source), Encoder(joined(location, options | {"graph": "model.onnx"}))
    scorer, remembered = model._model.scorer, model.encoder_
    seconds, texts = np.zeros(4), read("clinc150/test")[0]
    scorer.encoder = default  # from here nothing is remembered
    timed = [plain, model, peer.running(default), peer.running(full)]
    for turn in range(TIMING_ROUNDS):
        for place, own in enumerate(timed):
            start = time.process_time()
            for text in texts[turn::TIMING_ROUNDS]:
                own.classify(text)
            seconds[place] += (time.process_time() - start) / len(texts)
    scorer.encoder = remembered
    for encoder, slower in (full, seconds[3]), (default, seconds[2]):
        figures = [f"{duration(own)} ({slower / own:,.1f}×)" for own in seconds[:2]]
        yield f"clinc150, mean query; peer on {encoder.identity.graph}", *figures, duration(slower)
    used = np.mean([model.explain(text, 1).encoder_used for text in texts])
    yield "clinc150, queries that used the encoder", "", f"{used:.0%}", "100%"


PARTS = {
    "paraphrases": paraphrase_part,
    "languages": language_part,
    "fewshot": fewshot_part,
    "clinc150": clinc150_part,
    "speed": speed_part,
    "tenshot": tenshot_part,
    "others": others_part,
}


def main():
    parts, source = chosen_parts(__doc__, PARTS, "encoder", MINILM)
    warnings.simplefilter("ignore", hbbp.DataWarning)  # public sets have texts with two labels
    print_header("data", "no encoder", "with the encoder", "encoder + logistic regression")
    for part in parts:
        for row in part(source):
            print_row(*row)


if __name__ == "__main__":
    main()
