"""The `dicenight` command. Each subcommand imports what it needs, so that all start quickly."""

import gc
import os
import sys
import threading
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from dicenight.basics.errors import DicenightError, InputError, describe_fault
from dicenight.cli import authoring, jobs, serve
from dicenight.cli.output import prepare_output
from dicenight.jobs import purpose_of, spellings

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for spelling, job in spellings().items():
    app.command(spelling, help=purpose_of(job), hidden=spelling != job)(jobs.job_command(job))
for command in (
    jobs.exact,
    jobs.replay,
    jobs.report,
    authoring.check,
    authoring.new,
    authoring.games,
    authoring.schema,
    authoring.fit,
    serve.serve,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from dicenight.basics.version import own_version

        print(f"dicenight {own_version()}")
        raise typer.Exit


@app.callback()
def _start(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Simulate dice games that are played against the clock."""


def main() -> NoReturn:
    # Imports make many objects and no garbage, so collect less often.
    gc.set_threshold(50_000)
    prepare_output()
    status = run_command()
    if status == INTERRUPTED:
        print("Interrupted. The same command goes on from what is stored.", file=sys.stderr)
    with suppress(OSError):
        sys.stdout.flush()
    if status != DONE and threading.active_count() > 1:
        os._exit(status)  # Python would wait for a kernel that is in the middle of a batch.
    gc.freeze()
    sys.exit(status)


def run_command() -> int:
    """Returns the exit status."""
    try:
        app(prog_name="dicenight")
    except SystemExit as ending:
        return int(ending.code or DONE)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("DICENIGHT_TRACEBACK"):
            raise
        print(_explained(error), file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    return DONE


def _explained(error: Exception) -> str:
    if isinstance(error, DicenightError | OSError):
        return str(error)
    return (
        f"Unexpected {describe_fault(error)}\nSet DICENIGHT_TRACEBACK=1 to see where it came from."
    )
