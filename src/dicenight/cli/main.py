"""The `dicenight` command: its start, its errors and its exit status."""

import gc
import io
import os
import sys
import threading
from contextlib import suppress
from typing import Annotated, Any, NoReturn, TextIO

import typer

from dicenight.basics.errors import DicenightError, InputError, describe_fault, printable
from dicenight.cli import commands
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
    app.command(spelling, help=purpose_of(job), hidden=spelling != job)(commands.job_command(job))
for command in commands.OTHERS:
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from dicenight.basics.version import own_version

        print(f"dicenight {own_version()}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, help="Print the version.")


@app.callback()
def _start(_: Annotated[bool, _VERSION] = False) -> None:
    """Simulate dice games that are played against the clock."""


def main() -> NoReturn:
    # Imports make many objects and no garbage, so collect less often.
    gc.set_threshold(50_000)
    _prepare_output()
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
        if isinstance(error, DicenightError | OSError):
            print(error, file=sys.stderr)
        else:
            hint = "Set DICENIGHT_TRACEBACK=1 to see where it came from."
            print(f"Unexpected {describe_fault(error)}\n{hint}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    return DONE


class _WithoutEscapeCodes:
    """Shows control characters instead of passing them on."""

    def __init__(self, stream: TextIO) -> None:
        # rich writes its own codes past us, to the stream that it finds under this name.
        self.rich_proxied_file = stream

    def write(self, text: str) -> int:
        self.rich_proxied_file.write(printable(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.rich_proxied_file, name)


def _prepare_output() -> None:
    """Gives the output streams an encoding that loses nothing, and filters escape codes."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            # What is redirected may be read again, where a code page would change names.
            # An ASCII locale is nearly always an unset one.
            redirected = name == "stdout" and not stream.isatty()
            encoding = "utf-8" if redirected or stream.encoding == "ascii" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
            setattr(sys, name, _WithoutEscapeCodes(stream))
