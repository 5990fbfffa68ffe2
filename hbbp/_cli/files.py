"""The options and checks for the files that commands name."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any

import click

from hbbp._estimators.base import Classifier
from hbbp._utils.validation import Label

EXISTING = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
LOG = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
SHARE = click.FloatRange(0, 1)


def source(log: Path) -> Path | IO[bytes]:
    return log if files_of(log) else sys.stdin.buffer


def files_of(log: Path) -> list[Path]:
    """None, for standard input."""
    return [] if str(log) == "-" else [log]


def labels_named(model: Classifier, names: Iterable[str]) -> list[Label]:
    """The model's own labels for these, where those are numbers."""
    own = {str(label): label for label in model.example_counts_}
    return [own.get(name, name) for name in names]


def options[Command: Callable[..., Any]](
    *decorators: Callable[[Any], Any],
) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


encoder_option = click.option(
    "--encoder", metavar="NAME", help="A sentence encoder: a Hugging Face name or a folder."
)
teacher_option = click.option(
    "--teacher", metavar="NAME", help="An encoder that only training uses; the model needs none."
)
model_argument = click.argument("model_file", metavar="MODEL", type=EXISTING_FILE)
model_options = options(
    model_argument,
    click.option("--encoder", metavar="NAME", help="Where the model's encoder is, if it has one."),
)
files_argument = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
top_option = click.option(
    "--top", default=10, type=click.IntRange(0), show_default=True, help="Rows of each table."
)
oos_label_option = click.option(
    "--oos-label", default="oos", show_default=True, help="The label of out-of-scope rows."
)
closed_option = click.option(
    "--closed",
    is_flag=True,
    help="A closed set: every label is an intent, and nothing is rejected.",
)
