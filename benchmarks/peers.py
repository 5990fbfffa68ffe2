"""The classifiers that hbbp is measured beside, behind one interface.

`make peers` puts each package in a folder of its own. fastText and fasttext-turbo are both the
module `fasttext`, so a process can use only one of them.
"""

import os
import re
import sys
import tempfile
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np

PEERS = Path(os.environ.get("HBBP_PEERS", Path(__file__).parents[1] / ".venv/peers"))


def imported(package, module):
    if not (PEERS / package).is_dir():
        sys.exit(f"{package} is not in {PEERS}: run `make peers`.")
    sys.path.insert(0, str(PEERS / package))
    return import_module(module)


def best_intents(classes, scores):
    """Of each row of scores, the best class other than OOS, and its score."""
    in_scope = classes != "oos"
    return classes[in_scope][scores[:, in_scope].argmax(axis=1)], scores[:, in_scope].max(axis=1)


class Hbbp:
    def __init__(self, kind="IntentClassifier"):
        import hbbp

        warnings.simplefilter("ignore", hbbp.DataWarning)
        self.model = getattr(hbbp, kind)()

    def fit(self, texts, labels):
        self.model.fit(texts, labels)
        return self

    def one(self, text):
        return self.model.classify(text).label

    def batch(self, texts):
        return self.model.predict(texts)

    def best_and_scope(self, texts):
        answers = self.model.classify_batch(texts)
        return answers.intent, answers.scope_score


class LinearSvc:
    """Sublinear TF-IDF of word 1-2-grams and of 2-5-grams within words, and a default LinearSVC."""

    def __init__(self):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline, make_union
        from sklearn.svm import LinearSVC

        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        subwords = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        self.model = make_pipeline(make_union(words, subwords), LinearSVC(random_state=0))

    def fit(self, texts, labels):
        self.model.fit(texts, labels)
        return self

    def one(self, text):
        return self.model.predict([text])[0]

    def batch(self, texts):
        return self.model.predict(texts)

    def best_and_scope(self, texts):
        return best_intents(self.model.classes_, self.model.decision_function(texts))


class FastText:
    """50 epochs (200 under 2,000 rows), rate 0.5, word pairs, 100 dimensions, 200,000 buckets."""

    _words = re.compile(r"\w+").findall

    def __init__(self, package):
        self._train = imported(package, "fasttext").train_supervised

    def _line(self, text):
        return " ".join(self._words(text.lower())) + "\n"

    def fit(self, texts, labels):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            order = np.random.default_rng(0).permutation(len(texts)).tolist()
            lines = (f"__label__{labels[row]} {self._line(texts[row])}" for row in order)
            path.write_text("".join(lines), encoding="utf-8")
            self.model = self._train(
                str(path),
                epoch=50 if len(texts) >= 2000 else 200,
                lr=0.5,
                wordNgrams=2,
                dim=100,
                bucket=200_000,
                thread=1,
                verbose=0,
            )
        return self

    # These call the binding beneath `predict`, which is faster and, in fastText 0.9.3, the only
    # way that works on NumPy 2.

    def one(self, text):
        return self.model.f.predict(self._line(text), 1, 0.0, "strict")[0][1]

    def batch(self, texts):
        return self.model.f.multilinePredict(list(map(self._line, texts)), 1, 0.0, "strict")[0]

    def best_and_scope(self, texts):
        tops = (self.model.f.predict(self._line(text), 2, 0.0, "strict") for text in texts)
        best = [next(pair for pair in top if pair[1] != "__label__oos") for top in tops]
        return [label.removeprefix("__label__") for _, label in best], [p for p, _ in best]


class MicroResolve:
    """Its defaults, in memory. OOS rows are one more intent."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()  # or it may open the user's own data
        self._engine = imported("microresolve", "microresolve").MicroResolve(self._folder.name)

    def fit(self, texts, labels):
        self.model, phrases = self._engine.namespace(f"n{len(self._engine.namespaces())}"), {}
        for text, label in zip(texts, labels, strict=True):
            phrases.setdefault(label, []).append(text)
        for label, own in phrases.items():
            self.model.add_intent(label, own)
        return self

    def one(self, text):
        intents = self.model.resolve(text).intents
        return intents[0].id if intents else "oos"

    def batch(self, texts):
        return list(map(self.one, texts))

    def best_and_scope(self, texts):
        """From the trace, since `resolve` gives no guess below its threshold."""
        traces = (self.model.resolve_with_trace(text)[1].all_scores for text in texts)
        best = [max(((s, i) for i, s in own if i != "oos"), default=(0, "")) for own in traces]
        return [intent for _, intent in best], [score for score, _ in best]


class WordLlama:
    """The mean of WordLlama's 256-dimensional token vectors, and a logistic regression, C = 10."""

    def __init__(self):
        from sklearn.linear_model import LogisticRegression

        os.environ["TOKENIZERS_PARALLELISM"] = "false"  # one thread, like the others
        package = imported("wordllama", "wordllama")
        # Its wheel has the tokeniser, but only where a cache would keep it.
        folder = Path(package.__file__).parent
        self._vectors = package.WordLlama.load(cache_dir=folder, disable_download=True)
        self.model = LogisticRegression(alpha=0.1, max_iter=1000)

    def _embed(self, texts):
        return self._vectors.embed(list(texts), norm=True)

    def fit(self, texts, labels):
        self.model.fit(self._embed(texts), labels)
        self._weights = self.model.coef_.astype(np.float32)
        return self

    # These skip the checks of scikit-learn and, for one text, the batching of `embed`.

    def one(self, text):
        tokens = self._vectors.tokenizer.encode(text, add_special_tokens=False).ids
        vector = self._vectors.embedding[tokens].sum(axis=0)
        scores = self._weights @ vector / (vector @ vector) ** 0.5 + self.model.intercept_
        return self.model.classes_[scores.argmax()]

    def batch(self, texts):
        scores = self._embed(texts) @ self._weights.T + self.model.intercept_
        return self.model.classes_[scores.argmax(axis=1)]

    def best_and_scope(self, texts):
        return best_intents(self.model.classes_, self.model.predict_proba(self._embed(texts)))


CONTENDERS = {
    "hbbp": Hbbp,
    "hbbp, published": lambda: Hbbp("HBBPClassifier"),
    "fasttext-turbo": lambda: FastText("fasttext-turbo"),
    "fastText": lambda: FastText("fasttext"),
    "TF-IDF + LinearSVC": LinearSvc,
    "microresolve": MicroResolve,
    "WordLlama + logistic regression": WordLlama,
}
