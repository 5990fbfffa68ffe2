"""`hbbp demo`."""

import time
from pathlib import Path

import click

import hbbp
from hbbp import _demo
from hbbp._cli import terminal
from hbbp._cli.assessing import show_evaluation
from hbbp._cli.querying import show_explanation
from hbbp._readers import write_examples


@click.command()
@click.option(
    "--write",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Only write its examples into this folder, as CSV files to practise on.",
)
@click.option("--week", is_flag=True, help="With --write, add a week of its traffic.")
def demo(folder: Path | None, week: bool) -> None:
    """Train a small banking bot and try it."""
    if folder:
        _write(folder, week)
        return
    if week:
        raise click.UsageError("--week needs --write FOLDER.")
    texts, labels = hbbp.read_examples(_demo.TRAIN)
    queries, expected = hbbp.read_examples(_demo.HELD_BACK)
    start = time.perf_counter()
    model = hbbp.IntentClassifier().fit(texts, labels)
    terminal.say(
        f"Trained on {len(texts)} model-written examples of {len(set(labels))} banking intents, "
        f"none out of scope, in {1000 * (time.perf_counter() - start):.0f} ms."
    )
    shown = [(query, model.classify(query)) for query in queries[::4]]
    terminal.table(
        "Queries it has not seen",
        ["query", "label", "confidence>"],
        [(query, answer.label, f"{answer.confidence:.0%}") for query, answer in shown],
    )
    show_explanation(model.explain("trasnfer monney to savings"))
    show_evaluation(hbbp.evaluate(model, queries, expected), top=0)
    terminal.say()
    terminal.say("Next, with a file of your own: hbbp train intents.csv -o bot.hbbp")


def _write(folder: Path, week: bool) -> None:
    sources = {"intents.csv": (_demo.TRAIN, None), "held_back.csv": (_demo.HELD_BACK, None)}
    splits = {"log.txt": "train", "labelled.csv": "train", "sample.csv": "val", "test.csv": "test"}
    later = {name: (_demo.WEEK, split) for name, split in splits.items() if week}
    files = {folder / name: source for name, source in [*sources.items(), *later.items()]}
    for path in filter(Path.exists, files):
        raise ValueError(f"{path} exists: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, (source, split) in files.items():
        texts, labels = hbbp.read_examples(source, split=split)
        if path.suffix == ".txt":  # some queries come again and again, as in any log
            path.write_text("\n".join([*texts, *texts[::3], *texts[::9] * 3, ""]), "utf-8")
        else:
            write_examples(path, texts, labels)
    *others, last = map(str, files)
    terminal.say(f"Wrote {', '.join(others)} and {last}.")
