"""The commands that write a model."""

from functools import partial
from pathlib import Path
from typing import Any

import click

import hbbp
from hbbp._cli import files as shared
from hbbp._cli import outputs, terminal
from hbbp._cli.reading import example_options, log_column_option, log_texts, read, read_for
from hbbp._estimators.base import Classifier, fitted_model
from hbbp._model.calibration import GOALS, goal_of
from hbbp._utils.display import counted

_goal_options = shared.options(
    click.option(
        "--min-precision", type=shared.SHARE, help="The share of answers that must be right."
    ),
    click.option("--oos-recall", type=shared.SHARE, help="The share of OOS queries to reject."),
    click.option(
        "--max-false-rejection",
        type=shared.SHARE,
        help="The share of in-scope queries that may be rejected. Needs no OOS rows.",
    ),
)


def _by_name(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{bad[0]!r} is not KEY=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


def _by_intent(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str | None, float]:
    parts = (own.rpartition("=") for own in given)
    return {name or None: click.FLOAT(value, option, context) for name, _, value in parts}


@click.command()
@shared.files_argument
@click.option("-o", "--output", required=True, type=shared.NEW_FILE, help="The model to write.")
@outputs.force_option
@click.option(
    "--calibrate",
    "held_out",
    metavar="FILE",
    multiple=True,
    type=shared.EXISTING,
    help="Set the threshold from these held-out rows, for one of the next three goals "
    "or, with none, for the best overall accuracy.",
)
@_goal_options
@click.option(
    "--threshold",
    "thresholds",
    metavar="[INTENT=]VALUE",
    multiple=True,
    callback=_by_intent,
    help="Set the model's threshold, or one intent's, by hand.",
)
@click.option(
    "--metadata", metavar="KEY=VALUE", multiple=True, callback=_by_name, help="Save this with it."
)
@shared.oos_label_option
@shared.closed_option
@shared.encoder_option
@shared.teacher_option
@click.option(
    "--unlabelled",
    "logs",
    metavar="FILE",
    multiple=True,
    type=shared.EXISTING_FILE,
    help="Learn from this raw traffic too: one query a line, or a text column.",
)
@log_column_option
@click.option("--keep-examples", is_flag=True, help="Save the sentences too, to allow updates.")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same model.")
@example_options
def train(
    files: tuple[Path, ...],
    output: Path,
    force: bool,
    held_out: tuple[Path, ...],
    thresholds: dict[str | None, float],
    metadata: dict[str, str],
    oos_label: str,
    closed: bool,
    encoder: str | None,
    teacher: str | None,
    logs: tuple[Path, ...],
    log_column: str | int | None,
    keep_examples: bool,
    seed: int,
    **reading: Any,
) -> None:
    """Train a model on files of examples.

    FILE is a CSV, TSV, xlsx, Parquet, JSON or YAML file, an export from Rasa, Dialogflow, Lex,
    Alexa, Watson, LUIS or CLU, fastText lines, or a folder or zip of those.
    """
    goals = _goals(reading)
    if not held_out and any(target is not None for target in goals.values()):
        raise click.UsageError("A goal needs held-out rows: add --calibrate FILE.")
    if held_out and None in thresholds:
        raise click.UsageError("--calibrate chooses the model's threshold: give it or --threshold.")
    objection = partial(
        outputs.unless_thresholds_are_lost, given=thresholds, is_calibrated=bool(held_out)
    )
    outputs.check(output, objection, force)
    rows = read(files, oos_label=oos_label, **reading)
    model = hbbp.IntentClassifier(
        encoder=encoder, teacher=teacher, oos_label=None if closed else oos_label, seed=seed
    )
    unlabelled = log_texts(logs, log_column) if logs else None
    with terminal.progress_bar("Training") as progress:
        model.fit(rows.texts, rows.labels, unlabelled=unlabelled, progress=progress)
    if model.unlabelled_:
        terminal.say(f"{str(model.unlabelled_).capitalize()}.")
    for intent, threshold in thresholds.items():
        model.set_threshold(threshold, intent)
    if held_out:  # --split chose the training rows
        _calibrate(model, held_out, goals, reading | {"split": None})
    outputs.check(output, objection, force)
    with outputs.as_private_as([*files, *logs] if keep_examples else [], output):
        model.save(output, keep_examples=keep_examples, metadata=metadata or None)
    learnt = counted(len(fitted_model(model).decision.intents), "intent")
    if not closed:
        learnt += f" and {counted(rows.labels.count(oos_label), 'out-of-scope row')}"
    terminal.say(f"Trained on {len(rows.texts):,} rows: {learnt}. Saved {output}.")


@click.command()
@shared.model_options
@shared.files_argument
@_goal_options
@click.option("-o", "--output", type=shared.NEW_FILE, help="Write here, not over MODEL.")
@outputs.force_option
@example_options
def calibrate(
    model_file: Path,
    encoder: str | None,
    files: tuple[Path, ...],
    output: Path | None,
    force: bool,
    **reading: Any,
) -> None:
    """Set a model's threshold and confidences from rows it was not trained on.

    Give one goal, or none for the best overall accuracy.
    """
    goals = _goals(reading)
    outputs.check(output, outputs.unless_model, force)
    model = hbbp.load(model_file, encoder=encoder)
    _calibrate(model, files, goals, reading)
    _save_again(model, model_file, output or model_file)


@click.command(context_settings={"ignore_unknown_options": True})  # so that -1.5 is a value
@shared.model_options
@click.argument("threshold", type=float, required=False)
@click.option("--intent", help="Set it only for the queries whose best guess is this intent.")
@click.option("--clear", is_flag=True, help="Return the intent to the model's own threshold.")
@click.option("-o", "--output", type=shared.NEW_FILE, help="Write here, not over MODEL.")
@outputs.force_option
def set_threshold(
    model_file: Path,
    encoder: str | None,
    threshold: float | None,
    intent: str | None,
    clear: bool,
    output: Path | None,
    force: bool,
) -> None:
    """Set the scope score above which a query is accepted."""
    if clear != (threshold is None) or (clear and intent is None):
        raise click.UsageError("Give a THRESHOLD, or --clear with --intent.")
    outputs.check(output, outputs.unless_model, force)
    model = hbbp.load(model_file, encoder=encoder)
    if goal := model.calibration_ and fitted_model(model).threshold_goal():
        terminal.note(f"The calibration for {goal} had other thresholds: calibrate again.")
    model.set_threshold(
        threshold, None if intent is None else shared.labels_named(model, [intent])[0]
    )
    _save_again(model, model_file, output or model_file)


def _save_again(model: Classifier, source: Path, output: Path) -> None:
    keep_examples = fitted_model(model).examples is not None
    with outputs.as_private_as([source] if keep_examples or not output.exists() else [], output):
        model.save(output, keep_examples=keep_examples)
    terminal.say(f"Saved {output}.")


def _goals(options: dict[str, Any]) -> dict[str, float | None]:
    """Take the goals out of a command's other options, and check them before any work."""
    goals = {name: options.pop(name) for name in GOALS if name in options}
    goal_of(**goals)
    return goals


def _calibrate(
    model: Classifier,
    files: tuple[Path, ...],
    goals: dict[str, float | None],
    reading: dict[str, Any],
) -> None:
    is_open = model.oos_label is not None  # `calibrate` says what is wrong with a closed set
    texts, labels = read_for(model, files, known_only=is_open, default_split="val", **reading)
    with terminal.progress_bar("Calibrating", is_measured=False):
        calibration = model.calibrate(texts, labels, **goals)
    print(calibration)
