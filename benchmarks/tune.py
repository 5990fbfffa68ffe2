"""Score, search and ablate a record of hyperparameters, without ever reading a test split.

    python benchmarks/tune.py score cost=4 threshold=-0.6,0.1   # the defaults, then the change
    python benchmarks/tune.py search cost padding               # every field, if none is named
    python benchmarks/tune.py ablate
    python benchmarks/tune.py score --record encoder --only 10shot
    python benchmarks/tune.py search teacher_level --record teacher --only bots

A classifier's merit on a group of trials is the mean of its closed accuracy, its accuracy while
catching 79.5% of OOS rows, and plain `predict`'s accuracy on traffic that is a third OOS, less a
tenth of its calibration error. Discovery's is the adjusted Rand index. The figure is the mean over
the groups, in points. Its noise is the standard deviation over bootstrap resamples of the rows,
which are the same for every record, so the noise of a difference is a paired one.
"""

import argparse
import os
import re
import sys
import warnings
from unittest.mock import patch

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import encoder_trials
import numpy as np
import trials
from common import accuracy_and_recall, measures, print_header, print_row, slashed
from sklearn.metrics import adjusted_rand_score

import hbbp
from hbbp._discovery import hyperparameters as discovery
from hbbp._encoder import fitting
from hbbp._encoder import hyperparameters as encoder
from hbbp._evaluation.metrics import reliability
from hbbp._training.default import hyperparameters as default

RESAMPLES = 20
OOS_SHARE = 1 / 3

RECORDS = {  # where each record in use is kept
    "default": (default, "DEFAULTS"),
    "published": (hbbp.HBBPClassifier, "_hyperparameters"),
    "encoder": (encoder, "DEFAULTS"),
    "discovery": (discovery, "DEFAULTS"),
    "teacher": (encoder, "DEFAULTS"),
    "log": (default, "DEFAULTS"),
    "taught-log": (default, "DEFAULTS"),
}
GROUPS = {  # where they are not `trials.groups`
    "encoder": encoder_trials.groups,
    "teacher": encoder_trials.groups,
    "log": trials.log_groups,
    "taught-log": trials.log_groups,
}
ABLATIONS = {  # the values that switch each part off
    "default": {
        "word pairs": {"pair_weight": 1e-3},
        "subwords": {"subword_weight": 1e-3},
        "lighter stop words": {"stop_word_factor": (1.0, 1.0)},
        "heavier stems and bursty features": {
            "stem_factor": (1.0, 1.0),
            "burstiness_power": (0.0, 0.0),
        },
        "padding": {"padding": 1.0},
        "the likelihood ratio": {"likelihood_weight": (1e-4, 1e-4)},
        "the SVMs": {"cost": 1e-4},
        "the second mining of negatives": {"draft_epochs": 0},
        "topic models": {"max_neighbours": 0},
        "pruning": {"pruning_threshold": 0.0},
        "leaving long outliers uncounted": {"outlier_length_slack": 10**9},
        "OOS rows in the OOS score": {"oos_share": 0.0},
        "the bonus for small intents": {"small_intent_bonus": 0.0},
        "lenience for one-shot bots": {"one_shot_lenience": 0.0},
        "the thresholds for vague texts": {
            "vague_threshold": (-9.0, -9.0),
            "vague_unknown_threshold": (-9.0, -9.0),
        },
        "the cap on an empty text's score": {"min_shortfall": -9.0},
        "lenience for many OOS rows": {"oos_excess_lenience": 0.0},
        "label names": {"min_apt_names": 2.0},
        "pieces of long examples": {"document_words": 10**9},
        "spelling correction": {"min_corrected_letters": 99},
        "the cost of unknown words": {"unknown_cost": (0.0, 0.0)},
        "the keyword discount": {"keyword_discount": (0.0, 0.0)},
        "the length bonus": {"length_bonus": (0.0, 0.0), "document_length_bonus": 0.0},
        "spans": {"max_searched_words": 0, "document_searched_words": 0},
        "the cost of a courtesy beside content": {"secondary_cost": 0.0},
    },
    "published": {
        "the search": {"steps": 0},
        "a concentration for each intent": {"shrinkage": 1e6},
        "tempering": {"temperature": 1.0},
    },
    "encoder": {
        "closeness in the scope score": {"scope_share": 0.0},
        "learnt weights": {"prior_precision": 1e6},
        "the takeover": {"takeover_contrast": (8.0, 9.0)},
        "distrust of a foreign language": {"takeover_contrast": (-9.0, -8.0)},
        "setting small talk aside": {"max_sentences": 0},
        "closeness in the logits": {"closeness_weight": 0.0},
        "the learnt gate": {"missed_share": 1.0},
    },
    "teacher": {
        "word vectors": {"teacher_weight": (0.0, 0.0)},
        "the regression": {"word_head_cost": 1e-4},
        "centroids": {"centroid_weight": 0.0},
        "lighter frequent words": {"word_smoothing": 1e3},
    },
    "log": {"relabelling": {"log_rounds": (0, 0)}, "the least lead": {"log_min_lead": -1e3}},
    "taught-log": {"relabelling": {"log_rounds": (0, 0)}, "the table": {"log_table_weight": 0.0}},
    "discovery": {
        "word pairs": {"pair_weight": 1e-3},
        "subwords": {"subword_weight": 1e-3},
        "lighter stop words": {"stop_word_factor": 1.0},
        "joining": {"join_similarity": (9.0, 9.0)},
        "the crowd's discount": {"crowd_weight": 0.0},
    },
}


def refuse_test_splits(event, arguments):
    if event == "open" and re.search(r"(^|[/\\])test[^/\\]*\.tsv$", str(arguments[0])):
        raise PermissionError(f"{arguments[0]} is a test split, which tuning may not read")


def classifier(record, seed, trial):
    if record == "published":
        return hbbp.HBBPClassifier(seed=seed)
    source = encoder_trials.encoder_of(trial) if record == "encoder" else None
    teacher = encoder_trials.MINILM if record in ("teacher", "taught-log") else None
    return hbbp.IntentClassifier(seed=seed, encoder=source, teacher=teacher)


def figures(labels, label, intent, confidence, scope):
    """Merit, then closed / at 79.5 / AUROC, then plain accuracy / OOS recall."""
    in_scope, ranking = labels != "oos", measures(intent, scope, labels)
    error = reliability(confidence[in_scope], (label == labels)[in_scope]).calibration_error()
    if in_scope.all():  # plain accuracy alone would only pull the threshold down
        return ranking[0] - 10 * error, ranking, [100 * np.mean(label == labels)]
    plain = accuracy_and_recall(label, labels)
    mixed = np.dot(plain, [1 - OOS_SHARE, OOS_SHARE])
    return np.mean([*ranking[:2], mixed]) - 10 * error, ranking, plain


def classifier_merits(record, group, seed, models):
    """On all the rows and then on each resample, and the figures behind the first."""
    parts = []
    for trial in group:
        if (rows := (type(trial), *trial.train)) not in models:
            model, log = classifier(record, seed, trial), getattr(trial, "log", None)
            with patch.object(fitting, "Encoder", encoder_trials.remembering_teacher):
                models[rows] = model.fit(*zip(*trial.train, strict=True), unlabelled=log)
        texts, labels = zip(*trial.asked, strict=True)
        label, intent, confidence, _, scope = models[rows].classify_batch(texts)
        parts.append((np.array(labels), label.astype(str), intent.astype(str), confidence, scope))
    columns = list(map(np.concatenate, zip(*parts, strict=True)))
    merit, *details = figures(*columns)
    samples = resamples(len(columns[0]))
    others = [figures(*(column[rows] for column in columns))[0] for rows in samples]
    return np.array([merit, *others]), list(map(slashed, details))


def discovery_merits(_, group, *__):
    indices = []
    for trial in group:
        texts, labels = map(np.array, zip(*trial.asked, strict=True))
        found, planted = hbbp.discover(texts.tolist()).labels, labels != "oos"
        found = np.where(found < 0, -1 - np.arange(len(found)), found)
        indices.append(100 * adjusted_rand_score(labels[planted], found[planted]))
    others = [np.mean(np.take(indices, logs)) for logs in resamples(len(indices))]
    return np.array([np.mean(indices), *others]), ["", ""]


def resamples(count):
    return np.random.default_rng(count).integers(count, size=(RESAMPLES, count))


class Judge:
    def __init__(self, record, only, seed):
        self.record, self.seed, self.defaults = record, seed, getattr(*RECORDS[record])
        found = GROUPS.get(record, trials.groups)(seed).items()
        self.groups = {name: make() for name, make in found if re.search(only, name)}
        self._merits = discovery_merits if record == "discovery" else classifier_merits

    def by_group(self, values):
        models = {}  # groups with the same training rows share them
        with patch.object(*RECORDS[self.record], values):
            return {
                name: self._merits(self.record, group, self.seed, models)
                for name, group in self.groups.items()
            }

    def __call__(self, values):
        """The figure, and then that of each resample."""
        return overall(self.by_group(values))


def overall(by_group):
    return np.mean([merits for merits, _ in by_group.values()], axis=0)


def with_noise(merits, sign=""):
    return f"{merits[0]:{sign}.2f} ± {merits[1:].std():.2f}"


def score(judge, changes):
    base = judge.by_group(judge.defaults)
    new = judge.by_group(judge.defaults._replace(**changes)) if changes else base
    print_header("group", "merit", "change", "closed / at 79.5 / AUROC", "plain")
    for name, (merits, details) in new.items():
        print_row(name, with_noise(merits), with_noise(merits - base[name][0], "+"), *details)
    change = with_noise(overall(new) - overall(base), "+")
    print_row("**all**", with_noise(overall(new)), change, "", "")


def ablate(judge, parts):
    base = judge.by_group(judge.defaults)
    print_header("without", "change in merit", "worst hit", "its change")
    for part, changes in ABLATIONS[judge.record].items():
        if not parts or any(word in part for word in parts):
            new = judge.by_group(judge.defaults._replace(**changes))
            gaps = {name: new[name][0] - base[name][0] for name in base}
            worst = min(gaps, key=lambda name: gaps[name][0])
            change = with_noise(overall(new) - overall(base), "+")
            print_row(part, change, worst, with_noise(gaps[worst], "+"))


def neighbours(value, direction):
    """The value a step away, or one such for each of its parts."""
    if isinstance(value, tuple):
        return [
            (*value[:k], *neighbours(part, direction), *value[k + 1 :])
            for k, part in enumerate(value)
        ]
    if isinstance(value, int):
        return [max(value + direction * max(value // 4, 1), 1)]
    return [float(f"{value + direction * max(abs(value) / 4, 0.03):.3g}")]


def search(judge, fields):
    """Coordinate ascent, which takes only the steps that gain more than their noise."""
    best, merits, has_moved = judge.defaults, judge(judge.defaults), True
    print("defaults:", with_noise(merits), flush=True)
    while has_moved:
        has_moved = False
        for field in fields or best._fields:
            steps = [step for way in (1, -1) for step in neighbours(getattr(best, field), way)]
            for value in steps:
                gain = judge(tried := best._replace(**{field: value})) - merits
                if gain[0] > max(gain[1:].std(), 0.01):
                    best, merits, has_moved = tried, merits + gain, True
                    print(f"{field}={value}:", with_noise(gain, "+"), flush=True)
                    break
    print("best:", with_noise(merits), best)


def parsed(change, defaults):
    field, _, text = change.partition("=")
    old = getattr(defaults, field)
    if isinstance(old, tuple):
        return field, tuple(map(type(old[0]), text.split(",")))
    return field, type(old)(text)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", nargs="?", default="score", choices=["score", "search", "ablate"])
    parser.add_argument("names", nargs="*", help="changes to score, fields to search, or parts")
    parser.add_argument("--record", default="default", choices=RECORDS)
    parser.add_argument("--only", default="", help="a regular expression for the groups to use")
    parser.add_argument("--seed", default=0, type=int, help="of the folds, bots and models")
    options = parser.parse_intermixed_args()
    sys.addaudithook(refuse_test_splits)
    warnings.simplefilter("ignore", hbbp.DataWarning)
    judge = Judge(options.record, options.only, options.seed)
    if options.action == "score":
        score(judge, dict(parsed(change, judge.defaults) for change in options.names))
    else:
        {"search": search, "ablate": ablate}[options.action](judge, options.names)


if __name__ == "__main__":
    main()
