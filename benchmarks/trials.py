"""The rows that defaults are chosen on: validation splits, cross-validation and random bots."""

import random
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import rough
from common import read, read_log


class Trial(NamedTuple):
    train: list[tuple[str, str]]
    asked: list[tuple[str, str]]


class Logged(NamedTuple):
    """A trial with unlabelled texts."""

    train: list[tuple[str, str]]
    asked: list[tuple[str, str]]
    log: list[str]


@cache
def rows(name):
    return list(zip(*read(name), strict=True))


def by_label(own):
    groups = defaultdict(list)
    for row in own:
        groups[row[1]].append(row)
    return groups


def far_oos(name):
    """CLINC150's OOS rows, for the English sets that have none."""
    is_english = name.split("/")[0] not in ("thai", "xsid_de", "xsid_zh")
    return by_label(rows("clinc150/train") + rows("clinc150/val"))["oos"] * is_english


def validated(name):
    """A training file, and the validation file beside it."""
    asked = rows(name.split("/")[0] + "/val")
    if name.startswith("clinc150"):  # its 100 OOS rows are too few, so add those not trained on
        spare = set(by_label(rows("clinc150/train_oos_plus"))["oos"]) - set(rows(name))
        asked = asked + sorted(spare - set(asked))
    return [Trial(rows(name), asked)]


def cross_validated(name, seed, folds=5, used=5, withheld=0.0):
    """Each fold also withholds a share of the intents, whose rows are then asked as OOS."""
    generator, groups, trials = random.Random(seed), by_label(rows(name)), []
    groups = {label: generator.sample(own, len(own)) for label, own in groups.items()}
    for fold in range(used):
        absent = generator.sample(sorted(groups), round(withheld * len(groups)))
        train, asked = [], far_oos(name)[fold::used]
        for label, own in groups.items():
            held = own[fold::folds] if len(own) > 1 else []
            asked += [(text, "oos" if label in absent else label) for text, _ in held]
            train += [row for row in own if row not in held and label not in absent]
        trials.append(Trial(train, asked))
    return trials


def random_bots(name, intents, examples, seed, count=12):
    """Bots of a few intents, asked those intents' validation rows and some of the others'."""
    generator, trials = random.Random(f"{seed} {intents} {examples}"), []
    known, held = by_label(rows(f"{name}/train")), by_label(rows(f"{name}/val"))
    for _ in range(count):
        chosen = generator.sample(sorted(known.keys() - {"oos"}), intents)
        train = [row for intent in chosen for row in generator.sample(known[intent], examples)]
        others = [(text, "oos") for text, label in rows(f"{name}/val") if label not in chosen]
        oos = generator.sample(others, 30) + generator.sample(far_oos(name), 30)
        trials.append(Trial(train, [row for intent in chosen for row in held[intent]] + oos))
    return trials


def few_shots(name, examples, seed, count=2):
    """A few examples of every intent, asked some of the other training rows."""
    generator, trials = random.Random(f"{seed} {name} {examples}"), []
    groups = [own for label, own in by_label(rows(f"{name}/train")).items() if label != "oos"]
    for _ in range(count):
        drawn = [generator.sample(own, len(own)) for own in groups]
        train = [row for own in drawn for row in own[:examples]]
        trials.append(Trial(train, [row for own in drawn for row in own[examples:][:40]]))
    return trials


def roughened(group, kind, seed, language="en", count=1500):
    generator, change = random.Random(f"{seed} {kind}"), rough.KINDS[kind]
    step = 1 + sum(len(trial.asked) for trial in group) // count
    return [
        Trial(
            train, [(change(t, generator, language), label) for t, label in in_scope[::step] + oos]
        )
        for train, asked in group
        for oos in [[row for row in asked if row[1] == "oos"]]
        for in_scope in [[row for row in asked if row[1] != "oos"]]
    ]


def social_bots(seed):
    """Bots that also have terse intents for greetings, thanks, goodbyes, yes and no."""
    social = ["greeting", "thank_you", "goodbye", "yes", "no"]
    terse = by_label(row for row in rows("clinc150/train") if row[0].count(" ") < 3)
    held = [r for r in rows("clinc150/val") if r[1] in social and r[0].count(" ") < 4][::3]
    trials = []
    for train, asked in random_bots("hwu64", 8, 10, seed):
        own = [row for label in social for row in random.Random(seed).sample(terse[label], 6)]
        trials.append(Trial(train + own, asked + held))
    return trials


def with_documents(seed, intents=20):
    """Intents whose examples are 20 queries joined, asked single queries and joined ones."""
    generator, (bot,) = random.Random(seed), random_bots("clinc150", intents, 100, seed, count=1)

    def joined(own, count, length):
        return [
            (". ".join(text for text, _ in generator.sample(texts, length)), label)
            for label, texts in by_label(own).items()
            for _ in range(count * (4 if label == "oos" else 1))
        ]

    asked = bot.asked + [(text, "oos") for text, _ in far_oos("clinc150")]
    return [Trial(joined(bot.train, 5, 20), asked + joined(asked, 5, 8))]


def with_near_oos():
    """Half of banking77_open's OOS validation rows are trained on."""
    ((train, asked),) = validated("banking77_open/train")
    oos = dict.fromkeys(by_label(asked)["oos"][::2])
    return [Trial([*train, *oos], [row for row in asked if row not in oos])]


def flooded(seed, sizes=(300, 1500, 6000, 12_000)):
    """Bots of 10 × 20, beside many OOS rows from the other intents."""
    trials = []
    bots = random_bots("clinc150", 10, 20, seed, len(sizes))
    for (train, asked), size in zip(bots, sizes, strict=True):
        own = by_label(train)
        others = [(text, "oos") for text, label in rows("clinc150/train") if label not in own]
        trials.append(Trial(train + random.Random(seed).sample(others, size), asked))
    return trials


def with_noise(group, seed):
    """The OOS rows are runs of stop words, and gibberish."""
    generator, stops = (
        random.Random(seed),
        ["can", "you", "please", "the", "my", "to", "of", "and", "is", "it", "a", "i", "me"],
    )

    def noise():
        letters = generator.choices("abcdefghijklmnopqrstuvwxyz   ", k=generator.randint(2, 20))
        return "".join(letters), " ".join(generator.sample(stops, generator.randint(1, 5)))

    return [
        Trial(
            train,
            [r for r in asked if r[1] != "oos"] + [(t, "oos") for _ in range(30) for t in noise()],
        )
        for train, asked in group
    ]


def with_stray_sentences(group, seed):
    """The OOS rows are long sentences from newsgroups, in which some word may fit an intent."""
    sentences = [s for text, _ in rows("newsgroups/train") for s in text.split(". ")]
    oos = [(text, "oos") for text in sentences if 8 <= text.count(" ") <= 40]
    return [
        Trial(train, [r for r in asked if r[1] != "oos"] + random.Random(seed).sample(oos, 400))
        for train, asked in group
    ]


def with_log(name):
    """The log beside a training file, less any validation texts."""
    ((train, asked),) = validated(name)
    held = dict(asked)
    return [Logged(train, asked, [t for t in read_log(name.split("/")[0]) if t not in held])]


def logged_bots(name, intents, examples, seed):
    """Half of each bot's log is out of scope."""
    generator, trials = random.Random(seed), []
    for train, asked in random_bots(name, intents, examples, seed):
        labels, traffic = by_label(train), rows(f"{name}/train")
        own = [text for text, label in traffic if label in labels][::2]
        others = [text for text, label in traffic if label not in labels]
        trials.append(Logged(train, asked, own + generator.sample(others, len(own))))
    return trials


def asked_as_log(group):
    """A small log, much of it out of scope, that holds the very queries that are then asked."""
    return [Logged(train, asked, [text for text, _ in asked]) for train, asked in group]


def log_groups(seed):
    """As `groups`, for the constants of self-training."""
    names = [f"fewshot_{name}/train_10" for name in ("banking77", "clinc150", "hwu64")]
    names += ["fewshot_hwu64/train_5", "banking77_open/train_10shot"]
    found = {name: lambda name=name: with_log(name) for name in names}
    found["hwu64 bots of 10 × 5"] = lambda: logged_bots("hwu64", 10, 5, seed)
    for name in "hint3_curekart", "xsid_de":
        found[f"{name} folds, small log"] = lambda n=name: asked_as_log(
            trial
            for draw in range(4)
            for trial in cross_validated(f"{n}/train", seed + draw, folds=2, used=2, withheld=0.3)
        )
    found["banking77_open, small log"] = lambda: asked_as_log(validated("banking77_open/train"))
    found["hwu64 bots, small log"] = lambda: asked_as_log(random_bots("hwu64", 20, 20, seed))
    return found


def groups(seed):
    """Each group's name, and a function that makes its trials. A group's answers are pooled."""
    validation = [
        "clinc150/train",
        "clinc150/train_10shot",
        "clinc150/train_imbalanced",
        "banking77_open/train",
        "banking77_open/train_10shot",
        "hwu64/train",
        "thai/train",
        "fewshot_banking77/train_5",
        "fewshot_clinc150/train_5",
        "fewshot_hwu64/train_10",
        "banking77_long/train",
        "newsgroups/train",
    ]
    found = {name: lambda name=name: validated(name) for name in validation}
    found["banking77 folds"] = lambda: cross_validated("banking77/train", seed, used=1)
    for name in "hint3_curekart", "xsid_de", "xsid_zh":
        found[f"{name} folds"] = lambda n=name: cross_validated(f"{n}/train", seed, withheld=0.15)
    for name, *shape in [
        ("clinc150", 3, 1),
        ("clinc150", 3, 5),
        ("clinc150", 10, 5),
        ("clinc150", 10, 25),
        ("hwu64", 20, 10),
    ]:
        title = "{} bots of {} × {}".format(name, *shape)
        found[title] = lambda name=name, shape=shape: random_bots(name, *shape, seed)
    for name, examples in ("banking77", 10), ("clinc150", 10), ("hwu64", 10), ("hwu64", 5):
        title = f"{name} draws of {examples}"
        found[title] = lambda n=name, k=examples: few_shots(n, k, seed)
    found["documents"] = lambda: with_documents(seed)
    found["near OOS rows"] = with_near_oos
    found["flood of OOS rows"] = lambda: flooded(seed)
    found["noise"] = lambda: with_noise(random_bots("clinc150", 5, 10, seed), seed)
    found["stray sentences"] = lambda: with_stray_sentences(found["hwu64 bots of 20 × 10"](), seed)
    found["social bots"] = lambda: social_bots(seed)
    made_rough = ["clinc150/train", "clinc150/train_10shot", "banking77_open/train"]
    for name in [*made_rough, "hint3_curekart folds", "clinc150 bots of 10 × 5", "social bots"]:
        for kind in rough.KINDS:
            found[f"{name}, {kind}"] = lambda n=name, k=kind: roughened(found[n](), k, seed)
    for name, language in {
        "xsid_de folds": "de",
        "xsid_zh folds": "zh",
        "thai/train": "th",
    }.items():
        found[f"{name}, chatty"] = lambda n=name, k=language: roughened(
            found[n](), "chatty", seed, k
        )
    return found
