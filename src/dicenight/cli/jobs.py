"""The commands that answer a question: the jobs, `report`, `exact` and `replay`."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dicenight.basics.errors import InputError, Problem
from dicenight.cli import options
from dicenight.cli.options import (
    AsJson,
    Plugins,
    Replications,
    RunNumber,
    ScenarioName,
    Seed,
    Settings,
)
from dicenight.report import Format, read_formats

if TYPE_CHECKING:
    from dicenight.execution.options import Progress
    from dicenight.storage.runs import StoredRun

Details = Annotated[bool, Option("--details", help="Print all the sentences and tables.")]
Figures = Annotated[
    list[str] | None, Option(metavar="png|pdf", help="Save the figures in this format too.")
]


def job_command(job: str) -> Callable[..., None]:
    def command(
        scenario: ScenarioName,
        replications: Replications = None,
        seed: Seed = None,
        settings: Settings = None,
        engine: Annotated[
            str, Option(metavar="auto|simpy|fast", help="auto is fast, audited by SimPy.")
        ] = "auto",
        workers: Annotated[int | None, Option(metavar="N", help="All cores, if left out.")] = None,
        scheduler: Annotated[
            str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
        ] = None,
        out: Annotated[
            Path | None, Option(metavar="DIR", help="results/<scenario name>, if left out.")
        ] = None,
        no_report: Annotated[bool, Option("--no-report", help="Write no report.html.")] = False,
        details: Details = False,
        figures: Figures = None,
        as_json: AsJson = False,
        plugins: Plugins = None,
    ) -> None:
        from dicenight.cli import terminal
        from dicenight.jobs.common.job import load

        formats = read_formats(figures or (), "--figures")
        if formats and no_report:
            raise InputError(
                Problem("are part of the report; leave out --no-report", key="--figures")
            )
        changes = options.overrides(settings, replications=replications, seed=seed)
        with terminal.log_to_stderr():
            loaded = load(scenario, changes, plugins or ())
            with terminal.progress_of(loaded.base.game.noun) as progress:
                from dicenight.execution.options import Execution
                from dicenight.jobs.common.answering import answer_and_store

                if not no_report:
                    progress = _importing_meanwhile(progress)
                execution = Execution(engine, workers, scheduler, progress)
                run = answer_and_store(job, loaded, out, execution, ["dicenight", *sys.argv[1:]])
        try:
            if as_json:
                terminal.print_json(run.summary)
            else:
                _print_answer(run, details=details)
        finally:  # also when a reader such as `head` has left early
            if not no_report:
                _write_report(run, formats, quietly=as_json)

    return command


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A results folder.")],
    number: RunNumber = None,
    listing: Annotated[bool, Option("--list", help="Only list the runs in the folder.")] = False,
    details: Details = False,
    figures: Figures = None,
) -> None:
    """Rebuild the report from stored results, without simulating."""
    from dicenight.storage.runs import find_run, runs_in

    formats = read_formats(figures or (), "--figures")
    run = find_run(folder, number)
    if not listing:
        _print_answer(run, details=details)
        _write_report(run, formats, quietly=False)
        return
    for each in runs_in(run.results_folder):
        about = "{created}  {job}  {replications:,} replications  seed {seed}  {title}"
        print(f"{each.number:3}  {about.format_map(each.record)}")


def _print_answer(run: "StoredRun", *, details: bool) -> None:
    from dicenight.cli import terminal
    from dicenight.report.base import report_of

    (terminal.print_details if details else terminal.print_answer)(report_of(run.summary))
    print(f"Results: {run.folder}", flush=True)


def _write_report(run: "StoredRun", formats: list[Format], *, quietly: bool) -> None:
    from dicenight.report.page import FIGURES, write_report

    page = write_report(run, formats)
    if not quietly:
        print(f"Report:  {page}")
    if formats and not quietly:
        print(f"Figures: {run.folder / FIGURES}")


def _importing_meanwhile(progress: "Progress") -> "Progress":
    """Loads matplotlib once play is under way, when the compiled engine leaves Python idle."""

    def load() -> None:
        with suppress(Exception):  # It is imported again where it is needed, and fails there.
            import_module("dicenight.report.canvas")

    loader = threading.Thread(target=load)

    def tell(done: int, wanted: int) -> None:
        if done and loader.ident is None:
            loader.start()
        progress(done, wanted)

    return tell


def exact(
    scenario: ScenarioName,
    settings: Settings = None,
    as_json: AsJson = False,
    plugins: Plugins = None,
) -> None:
    """Solve the game's Markov chain, with no sampling."""
    from dicenight.answers.exact import solve
    from dicenight.cli import terminal
    from dicenight.jobs.common.job import load

    with terminal.log_to_stderr():
        found = solve(load(scenario, options.overrides(settings), plugins or ()))
    if as_json:
        terminal.print_json(found)
    else:
        terminal.print_sentences(found["findings"])
        terminal.say("--json gives all digits, and the whole distributions.", "dim")


def replay(
    scenario: Annotated[
        str, Argument(metavar="SCENARIO", help="A YAML file, a bundled name or a results folder.")
    ],
    replication: Annotated[
        int, Option("--replication", "-k", metavar="K", help="As in the stored tables, from 0.")
    ] = 0,
    variant: Annotated[
        str | None, Option(metavar="NAME", help="A variant of `compare`, or of a stored run.")
    ] = None,
    point: Annotated[int | None, Option(metavar="N", help="A point of `sweep`, from 0.")] = None,
    run: RunNumber = None,
    table: Annotated[int | None, Option(metavar="N", help="Tell of this table only.")] = None,
    page: Annotated[
        Path | None, Option("--html", metavar="FILE", help="Write a page that plays it.")
    ] = None,
    as_lines: Annotated[bool, Option("--jsonl", help="Print one JSON event a line.")] = False,
    as_json: AsJson = False,
    seed: Seed = None,
    settings: Settings = None,
    plugins: Plugins = None,
) -> None:
    """Show one replication, event by event."""
    from dicenight.answers.replay import play_again, scenario_to_replay
    from dicenight.cli import terminal
    from dicenight.report.replay import Replay, totals
    from dicenight.storage.files import write_own

    with terminal.log_to_stderr():
        loaded, found = scenario_to_replay(
            scenario, run, options.overrides(settings, seed=seed), plugins or ()
        )
        played = play_again(loaded, replication, variant, point, found)
    shown = Replay(played)
    if page:
        write_own(page, shown.html())
    if as_json:
        terminal.print_json(shown.to_dict())
    elif as_lines:
        for event in shown.events:
            terminal.print_json(event)
    elif page:
        print(f"Replay: {page}")
    else:
        print(shown.text(table), end="\n\n")
        terminal.print_table(totals(played))
