"""`hbbp compare`."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import hbbp
from hbbp._cli import files as shared
from hbbp._cli import outputs, terminal
from hbbp._cli.reading import example_options, queries, read_for
from hbbp._estimators.base import Classifier
from hbbp._storage.model import naming, read_model
from hbbp._utils.validation import Label

_LABEL_OPTIONS = ("label_column", "split", "language", "first_label")


@click.command()
@click.argument("old_file", metavar="OLD", type=shared.EXISTING_FILE)
@click.argument("new_file", metavar="NEW", type=shared.EXISTING_FILE)
@shared.files_argument
@click.option(
    "--unlabelled", is_flag=True, help="FILE is a log. A .txt or .log file needs no flag."
)
@click.option("--fail-if-worse", is_flag=True, help="Exit with 1 if NEW is worse beyond noise.")
@click.option("--max-broken", type=click.IntRange(0), help="Exit with 1 if more rows are broken.")
@click.option("--max-changed", type=shared.SHARE, help="Exit with 1 if a larger share changes.")
@click.option("--report", type=shared.NEW_FILE, help="Write an HTML page here.")
@outputs.force_option
@shared.top_option
@shared.json_option
@click.option("--encoder", metavar="NAME", help="Where the encoder is, for a model that has one.")
@example_options
def compare(
    old_file: Path,
    new_file: Path,
    files: tuple[Path, ...],
    unlabelled: bool,
    fail_if_worse: bool,
    max_broken: int | None,
    max_changed: float | None,
    report: Path | None,
    force: bool,
    top: int,
    as_json: bool,
    encoder: str | None,
    **reading: Any,
) -> None:
    """Show what a new model fixes and breaks, or which answers change.

    \b
      hbbp compare bot.hbbp new.hbbp test.csv --fail-if-worse
      hbbp compare bot.hbbp new.hbbp log.txt --report changes.html
    """
    outputs.check(report, outputs.unless_unedited_page, force)
    if report:
        import_module("hbbp._report")  # a missing extra is said before the work
    old, new = (_load(file, encoder) for file in (old_file, new_file))
    texts, labels = _rows(new, files, unlabelled, reading)
    if labels is None and (fail_if_worse or max_broken is not None):
        raise click.UsageError("That gate needs labelled rows; a log has only --max-changed.")
    with terminal.progress_bar("Comparing", is_measured=False):
        found = hbbp.compare(old, new, texts, labels)
    found.old_name, found.new_name = (
        f"{old_file}: {found.old_name}",
        f"{new_file}: {found.new_name}",
    )
    found.data_name = f"{', '.join(map(str, files))}: {found.data_name}"

    for note in found.notes:
        terminal.note(note)
    if as_json:
        names = "rows", "verdict", "p_value", "figures", "by_intent", "fixed", "broken", "changed"
        terminal.say_json({name: getattr(found, name) for name in names})
    else:
        _show(found, top)
    if report:
        outputs.write_report(report, found.save_report, files, force)

    share = len(found.changed) / found.rows
    failures = {
        "the new model is worse": fail_if_worse and found.verdict == "worse",
        f"{len(found.broken):,} rows are broken, over --max-broken": (
            max_broken is not None and len(found.broken) > max_broken
        ),
        f"{share:.2%} of answers changed, over --max-changed": (
            max_changed is not None and share > max_changed
        ),
    }
    for failure in filter(failures.get, failures):
        terminal.note(f"Failed: {failure}.")
    if any(failures.values()):
        sys.exit(1)


def _load(file: Path, encoder: str | None) -> Classifier:
    """Only one of the two models may have the encoder."""
    with naming(file):
        has_encoder = encoder is not None and read_model(file).encoder is not None
    return hbbp.load(file, encoder=encoder if has_encoder else None)


def _rows(
    model: Classifier, files: tuple[Path, ...], unlabelled: bool, reading: dict[str, Any]
) -> tuple[list[str], list[Label] | None]:
    if not unlabelled:
        try:
            return read_for(model, files, default_split="test", **reading)
        except hbbp.ReadError:
            if not all(file.suffix in (".txt", ".log") for file in files):
                terminal.note("If the rows have no labels, pass --unlabelled.")
                raise
    own = {name: value for name, value in reading.items() if name not in _LABEL_OPTIONS}
    return [text for file in files for batch in queries(file, **own) for text in batch], None


def _show(found: hbbp.Comparison, top: int) -> None:
    terminal.say(found.summary())
    terminal.table("Figures", ["", "old>", "new>"], found.figure_rows())
    if not top:
        return
    first = 0 if found.verdict else 2  # a log has nothing fixed or broken
    terminal.table(
        "By label, the largest losses first",
        ["label", *["fixed>", "broken>", "answers gained>", "answers lost>"][first:]],
        [(label, *own[first:]) for label, own in found.by_intent.items()],
        top,
    )
    for title, changes in found.groups().items():
        rows = [(change.text, change.old, change.new, count) for change, count in changes]
        terminal.table(title, ["text", "old", "new", "rows>"], rows, top)
