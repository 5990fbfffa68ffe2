"""The `hbbp` command: a thin layer over the library."""

import io
import os
import sys
import traceback
import warnings
from typing import Any

import click

from hbbp import DataWarning, __version__
from hbbp._cli import (
    assessing,
    comparing,
    demo,
    discovering,
    labelling,
    querying,
    terminal,
    training,
)


class Mistake(click.ClickException):
    """Something that the user can mend. Exit code 1 is kept for a gate that is not met."""

    exit_code = 2


class Failure(click.ClickException):
    """The command could not finish, though its input may be sound."""

    exit_code = 3


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of a first use, not of the alphabet

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", DataWarning)
                warnings.showwarning = lambda message, *_, **__: terminal.note(
                    f"Warning: {terminal.in_flags(message)}"
                )
                super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # exit flushes again
            sys.exit(141)
        except KeyboardInterrupt:
            sys.exit(130)
        except OSError as error:
            problem = f"{error.filename}: {error.strerror}" if error.filename else error
            raise Mistake(terminal.message(problem)) from None
        except (ValueError, ImportError) as error:
            raise Mistake(terminal.in_flags(error)) from None
        except MemoryError:
            raise Failure("out of memory: use fewer rows, or allow the process more") from None
        except click.ClickException, click.exceptions.Exit:
            raise
        except Exception:  # Python's own exit code would read as a failed gate
            for line in traceback.format_exc().splitlines():
                terminal.note(line)
            raise Failure("this is a fault in hbbp: please report it") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="hbbp")
def main() -> None:
    """Tell which intent a short query has, or that it is out of scope (OOS).

    \b
    A first model:
      hbbp check intents.csv
      hbbp evaluate intents.csv
      hbbp train intents.csv -o bot.hbbp
      hbbp predict bot.hbbp "my card was stolen"

    Exit codes: 0 done, 1 a gate was not met, 2 bad input, 3 out of memory or a fault in hbbp.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


for command in (
    demo.demo,
    assessing.check,
    training.train,
    assessing.evaluate,
    training.calibrate,
    training.set_threshold,
    querying.predict,
    querying.explain,
    labelling.suggest,
    labelling.label,
    discovering.discover,
    comparing.compare,
    querying.info,
):
    main.add_command(command)
