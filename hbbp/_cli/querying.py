"""The commands that ask a model something."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import click

import hbbp
from hbbp._cli import files as shared
from hbbp._cli import terminal
from hbbp._cli.lines import Lines
from hbbp._cli.reading import queries, query_options
from hbbp._estimators.base import fitted_model
from hbbp._estimators.loading import load_without_encoder
from hbbp._utils.validation import MAX_INTENTS


@click.command()
@shared.model_options
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@click.option("-i", "--input", "file", type=shared.EXISTING_FILE, help="A file of queries.")
@click.option("--among", metavar="INTENT,...", multiple=True, help="Allow only these intents.")
@click.option("--top", type=click.IntRange(1, MAX_INTENTS), help="Add this many likeliest intents.")
@click.option("--parts", is_flag=True, help="Answer each request in a query, with its span.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each query.")
@query_options
def predict(
    model_file: Path,
    encoder: str | None,
    texts: tuple[str, ...],
    file: Path | None,
    among: tuple[str, ...],
    top: int | None,
    parts: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print each query's label and confidence.

    Queries are the TEXT arguments, or else the rows of --input or of standard input. One line comes
    out for each row that goes in. On a terminal with none of those, it is a prompt.
    """
    if texts and file:
        raise click.UsageError("Give TEXT or --input, not both.")
    if parts and (among or top):
        raise click.UsageError("--parts goes with neither --among nor --top.")
    model = hbbp.load(model_file, encoder=encoder)
    known = set(map(str, model.example_counts_))  # a name may have a comma in it
    names = [name for own in among for name in ([own] if own in known else own.split(","))]
    lines = Lines(model, as_json, shared.labels_named(model, names) or None, top)
    batches: Iterable[list[str]]
    if texts and texts != ("-",):
        batches = [list(texts)]
        with suppress(OSError):
            if Path(texts[0]).suffix and Path(texts[0]).is_file():
                terminal.note(f"Took {texts[0]} as a query. To read that file, use --input.")
    elif file or not sys.stdin.isatty():
        batches = queries(file or sys.stdin.buffer, **reading)
    else:
        batches = _prompt()
    is_watched = sys.stdout.isatty() or not file  # a bar would cut into the answers or a prompt
    with nullcontext() if is_watched else terminal.progress_bar("Classifying", is_measured=False):
        for batch in batches:
            print(lines.of_parts(batch) if parts else lines.of(batch), end="", flush=True)


def _prompt() -> Iterator[list[str]]:
    terminal.edit_lines()
    terminal.note("Type a query. Ctrl-C leaves.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield [input("> " if sys.stdout.isatty() else "")]
    terminal.note("")


@click.command()
@shared.model_options
@click.argument("text")
@click.option("--top", default=3, show_default=True, help="How many intents to show.")
@shared.json_option
def explain(model_file: Path, encoder: str | None, text: str, top: int, as_json: bool) -> None:
    """Show each word's evidence for and against the top intents."""
    explanation = hbbp.load(model_file, encoder=encoder).explain(text, top)
    if as_json:
        terminal.say_json(explanation)
    else:
        show_explanation(explanation)


def show_explanation(explanation: hbbp.Explanation) -> None:
    intents = explanation.intents
    if not intents[0].words:
        terminal.say(f"{explanation.label}, {explanation.reason}")
        return
    parts = {
        word + " (unknown)" * (word in explanation.unknown_words): [i.words[word] for i in intents]
        for word in intents[0].words
    }
    parts["(baseline)"] = [intent.baseline for intent in intents]
    if explanation.encoder_used:
        parts["(encoder)"] = [intent.encoder for intent in intents]
    parts["= score"] = [intent.score for intent in intents]
    rows = [[name, *(f"{value:+.2f}" for value in values)] for name, values in parts.items()]
    terminal.table(
        f"{explanation.label} ({explanation.confidence:.0%}), {explanation.reason}",
        ["evidence", *(f"{intent.intent}>" for intent in intents)],
        [*rows, ["probability", *(f"{intent.probability:.1%}" for intent in intents)]],
    )
    for line in explanation.changes():
        terminal.say(f" {line}")


@click.command()
@shared.model_argument
@shared.json_option
def info(model_file: Path, as_json: bool) -> None:
    """Describe a model."""
    model, stored = load_without_encoder(model_file)
    facts: dict[str, Any] = {
        "kind": type(model).__name__,
        # A format 1 file records none, and without its encoder the model is not whole.
        "fingerprint": fitted_model(model).digest if stored else model.fingerprint_,
        "metadata": model.metadata_,
        "bytes": model_file.stat().st_size,
        "intents": len(fitted_model(model).decision.intents),
        "oos_label": model.oos_label,
        "words": len(fitted_model(model).table_scorer.table.vocabulary),
        "holds_examples": fitted_model(model).examples is not None,
        "encoder": stored and stored.identity.name,
        "teacher": fitted_model(model).settings.get("teacher", {}).get("name"),
        "unlabelled": getattr(model, "unlabelled_", None),
        "threshold": None if model.oos_label is None else model.threshold_,
        "intent_thresholds": model.intent_thresholds_,
        "calibration": model.calibration_,
        "outdated_goal": fitted_model(model).outdated_goal,
    }
    if as_json:
        terminal.say_json(facts | {"examples": model.example_counts_})
        return
    facts["calibration"] = str(model.calibration_ or "none").replace("\n", "; ")
    facts["unlabelled"] = str(facts["unlabelled"] or "none")
    if goal := facts.pop("outdated_goal"):
        facts["calibration"] = f"none: the threshold was set for {goal}, but the model has changed"
    for name in "metadata", "intent_thresholds":
        facts[name] = ", ".join(f"{key}={value}" for key, value in facts[name].items()) or "none"
    terminal.table(str(model_file), ["", ""], facts.items())
    terminal.table("Examples", ["label", "rows>"], model.example_counts_.items())
