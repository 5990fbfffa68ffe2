"""The commands that turn a log into examples."""

import sys
from collections import Counter
from contextlib import closing, suppress
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hbbp
from hbbp._cli import files as shared
from hbbp._cli import outputs, sheets, terminal
from hbbp._cli.reading import queries, query_options, read_for
from hbbp._estimators.base import fitted_model
from hbbp._model.state import Examples
from hbbp._utils.display import counted, printable
from hbbp._utils.labels import check_oos_lookalikes
from hbbp._utils.validation import Label

if TYPE_CHECKING:
    from hbbp._labelling.session import Session

_GUESSES = 5


def _counts(log: Path, reading: dict[str, Any]) -> Counter[str]:
    counts = Counter[str]()
    with terminal.progress_bar("Reading", is_measured=False):
        for batch in queries(shared.source(log), **reading):
            counts.update(filter(sheets.fits, batch))
    return counts


@click.command()
@shared.model_options
@click.argument("log", type=shared.LOG)
@click.option("-n", "--count", default=50, show_default=True, help="How many rows.")
@click.option("--top", default=3, show_default=True, help="How many guesses for each.")
@click.option("-o", "--output", type=shared.NEW_FILE, help="Write a CSV with labels to fill in.")
@outputs.force_option
@shared.json_option
@query_options
def suggest(
    model_file: Path,
    encoder: str | None,
    log: Path,
    count: int,
    top: int,
    output: Path | None,
    force: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """List the rows of a log that are most worth labelling.

    LOG has one query a line, or a text column; - is standard input.
    """
    outputs.check(output, outputs.unless_recorded, force)
    model, counts = hbbp.load(model_file, encoder=encoder), _counts(log, reading)
    with terminal.progress_bar("Choosing", is_measured=False):
        rows = hbbp.suggest(model, counts.elements(), count, top=top)
    if not rows:
        terminal.note("The log has no row that is new to the model.")
    if as_json:
        terminal.say_json(rows)
    elif not output:
        terminal.table(
            "To label, the most useful first",
            ["text", "rows>", "answer", "guesses"],
            [(*row[:3], ", ".join(f"{k} {p:.0%}" for k, p in row.guesses)) for row in rows],
        )
    if output and rows:
        outputs.check(output, outputs.unless_recorded, force)
        guesses = [f"guess_{place + 1}" for place in range(len(rows[0].guesses))]
        cells = [
            (row.text, "", row.rows, row.predicted, *(intent for intent, _ in row.guesses))
            for row in rows
        ]
        with outputs.as_private_as(shared.files_of(log), output):
            sheets.write(output, ["rows", "predicted", *guesses], cells)
            outputs.record(output)
        terminal.note(f"Wrote {counted(len(rows), 'row')} to {output}. Fill in the label column.")


@click.command()
@shared.model_options
@click.argument("log", type=shared.EXISTING_FILE)
@click.option("-o", "--output", required=True, type=shared.NEW_FILE, help="The CSV to append to.")
@click.option(
    "--examples",
    "example_files",
    metavar="FILE",
    multiple=True,
    type=shared.EXISTING,
    help="What MODEL was trained on. With them, the guesses improve faster.",
)
@query_options
def label(
    model_file: Path,
    encoder: str | None,
    log: Path,
    output: Path,
    example_files: tuple[Path, ...],
    **reading: Any,
) -> None:
    """Label the most useful rows of a log, one key for each.

    Each label is saved at once, and shapes the next rows and their guesses. Stop at any time, and
    run it again to go on. MODEL is not changed: give the CSV to `hbbp train` with your other files.
    """
    from hbbp._labelling.session import Session  # noqa: PLC0415  (0.1 s, for SciPy)

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ValueError("this needs a terminal; `hbbp suggest -o` writes rows to label elsewhere")
    outputs.check(output, lambda _: None, force=False)
    journal = sheets.Journal(output)
    model, counts = hbbp.load(model_file, encoder=encoder), _counts(log, reading)
    examples = fitted_model(model).examples
    if example_files:
        examples = Examples(*read_for(model, example_files))
    with outputs.as_private_as([log], output):
        journal.start()
    labelled = Examples(*read_for(model, [output])) if journal.has_rows else Examples([], [])
    with terminal.progress_bar("Choosing", is_measured=False):
        session = Session(model, counts, examples, labelled)
    with closing(session), suppress(KeyboardInterrupt, EOFError):
        _ask_in_turn(session, journal)
    terminal.say()
    terminal.say(f"Added {counted(journal.added, 'row')} to {output}.")


def _ask_in_turn(session: Session, journal: sheets.Journal) -> None:
    row = session.next_row(_GUESSES)
    while row is not None:
        choices = _show(row, session, journal.added)
        while (key := click.getchar().lower()) not in {*choices, *"nsuq"}:
            pass
        if key == "q":
            return
        if key == "u":
            row = _undone(session, journal) or row
            continue
        chosen = _named(session) if key == "n" else choices.get(key)
        if chosen is not None:
            journal.append(row.text, chosen)
        elif key == "n":
            continue
        terminal.say("Skipped." if chosen is None else f"Saved as {chosen}.")
        session.answers[row.text] = chosen
        row = session.next_row(_GUESSES)
    terminal.say("The log has no more new rows.")


def _show(row: hbbp.Suggestion, session: Session, added: int) -> dict[str, Label]:
    """Returns the label that each key gives."""
    terminal.say()
    click.secho(printable(row.text, 2000), bold=True)
    terminal.say(f"  in the log {counted(row.rows, 'time')}; answered {row.predicted}")
    choices = {}
    for key, (intent, probability) in enumerate(row.guesses, 1):
        terminal.say(f"  [{key}] {intent} {probability:.0%}")
        choices[str(key)] = intent
    if session.oos_label is not None:
        choices["o"] = session.oos_label
    oos = "[o] out of scope  " * ("o" in choices)
    terminal.say(f"  [n] name an intent  {oos}[s] skip  [u] undo  [q] quit  ({added} saved)")
    return choices


def _undone(session: Session, journal: sheets.Journal) -> hbbp.Suggestion | None:
    if not session.answers:
        terminal.say("There is nothing to undo.")
    elif next(reversed(session.answers.values())) is None or journal.undo():
        terminal.say("Undone.")
        return session.row(session.undo(), _GUESSES)
    else:
        terminal.say("Something else has changed the file, so remove that row there.")
    return None


def _named(session: Session) -> Label | None:
    """An intent by its name. A new one that looks like a slip is queried."""
    known = {
        str(label): label for label in [*session.intents(), session.oos_label] if label is not None
    }
    terminal.edit_lines(completions=list(known))
    name = input("Intent (Tab completes, Enter alone goes back): ").strip()
    if not name or name in known:
        return known.get(name)
    try:
        check_oos_lookalikes([name], session.oos_label)
    except ValueError:
        return session.oos_label
    folded = {other.casefold(): other for other in known}
    for close in get_close_matches(name.casefold(), folded, 1, 0.85):
        terminal.say(f"Did you mean {folded[close]}? [y] yes  [n] no, {name} is new  [q] back")
        choices = {"y": known[folded[close]], "n": name, "q": None}
        while (key := click.getchar().lower()) not in choices:
            pass
        return choices[key]
    return name
