"""The subcommands. Each imports what it needs, so that all start quickly."""

import json
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dicenight.basics.errors import DicenightError, InputError, Problem, suggest
from dicenight.report import Format, read_formats

if TYPE_CHECKING:
    from dicenight.scenario.overrides import Override
    from dicenight.storage.runs import StoredRun

ScenarioName = Annotated[
    str, Argument(metavar="SCENARIO", help="A YAML file, or the name of a bundled scenario.")
]
# Text, so that 1e5 and 10,000 are read as they are in a scenario.
Replications = Annotated[
    str | None, Option("--replications", "-n", metavar="N", help="How many nights or games.")
]
Seed = Annotated[str | None, Option("--seed", metavar="N", help="Another seed.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Override a value, such as players.Ann.speed=2."),
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A Python file that declares a game."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
RunNumber = Annotated[
    int | None, Option("--run", metavar="N", help="A run in the folder other than the latest.")
]
Details = Annotated[bool, Option("--details", help="Print all the sentences and tables.")]
Figures = Annotated[
    list[str] | None, Option(metavar="png|pdf", help="Save the figures in this format too.")
]

_SECONDS_TO_END = 2
_EXISTS = "exists already, and is left as it is"
_STARTER_GAME = "drop_dead"
_SCENARIO_OF_A_NEW_GAME = """\
game: "{name}"
replications: 2,000
players:
  - {{name: Ann, speed: 1.5}}
  - {{name: Guest, count: 3}}
rules: {{timer: 1 min}}
sweep:
  players.Ann.speed: [0.5, 1, 2]
"""


def _overrides(settings: list[str] | None, **keys: str | None) -> list["Override"]:
    from dicenight.scenario.overrides import given_by_hand, parse_override

    return [*map(parse_override, settings or ()), *given_by_hand({}, "", **keys)]


# The commands that answer a question.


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
            cause = "are part of the report; leave out --no-report"
            raise InputError(Problem(cause, key="--figures"))
        changes = _overrides(settings, replications=replications, seed=seed)
        with terminal.log_to_stderr():
            loaded = load(scenario, changes, plugins or ())
            with terminal.progress_of(loaded.base.game.noun) as progress:
                from dicenight.execution.options import Execution
                from dicenight.jobs.common.answering import answer_and_store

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
        found = solve(load(scenario, _overrides(settings), plugins or ()))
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
            scenario, run, _overrides(settings, seed=seed), plugins or ()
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


# The commands that help to write a scenario or a game.


def check(
    scenario: ScenarioName,
    replications: Replications = None,
    seed: Seed = None,
    settings: Settings = None,
    as_json: AsJson = False,
    plugins: Plugins = None,
) -> None:
    """Validate a scenario, and show it resolved, with the size of the job."""
    from dicenight.jobs.common.job import job_of, load

    changes = _overrides(settings, replications=replications, seed=seed)
    loaded = load(scenario, changes, plugins or ())
    jobs = {name: job_of(loaded, name) for name in loaded.jobs}
    sizes = {name: job.size() for name, job in jobs.items()}
    if as_json:
        print(json.dumps({"scenario": loaded.to_dict(), "jobs": sizes}))
        return
    print(loaded.to_yaml())
    # The rest is printed as comments, so that the whole output is a scenario too.
    for number, point in enumerate(jobs["sweep"].variations if "sweep" in jobs else ()):
        values = ", ".join(f"{path}={value}" for path, value in point.values.items())
        print(f"# point {number}: {' '.join(values.split())}")
    noun, at_most = loaded.base.game.noun, "at most " if loaded.questions.precision else ""
    for name, size in sizes.items():
        points = f"{size['points']:,} × " if name in loaded.blocks else ""
        rolls = f"about {round(size['rolls'], 2 - len(str(size['rolls']))):,} rolls"
        print(f"# {name}: {points}{at_most}{size['replications']:,} {noun}s, {rolls}")
    print("# The scenario is valid.")


def new(
    name: Annotated[
        str | None, Argument(metavar="NAME", help="A bundled scenario, or a name of your own.")
    ] = None,
    source: Annotated[
        str | None, Option("--from", metavar="BUNDLED", help="The scenario to copy under NAME.")
    ] = None,
    game: Annotated[bool, Option("--game", help="Write a small game to NAME.py too.")] = False,
    listing: Annotated[bool, Option("--list", help="List the bundled scenarios.")] = False,
) -> None:
    """Copy a commented scenario to NAME.yaml, to make it your own."""
    from dicenight.scenario import inheritance

    if game:
        if source or listing or not name:
            raise InputError(Problem("takes a NAME, and no other option", key="--game"))
        _new_game(Path(re.sub(r"(?i)\.(py|ya?ml)$", "", name)))
        return
    bundled = inheritance.bundled_scenarios()
    if listing or not name:
        for each, file in bundled.items():
            print(f"{each:<{max(map(len, bundled))}}  {inheritance.description_of(file)}")
        return
    target = Path(name if name.lower().endswith((".yaml", ".yml")) else f"{name}.yaml")
    source = source or (target.stem if target.stem in bundled else inheritance.STARTER)
    if source not in bundled:
        cause = f"{source!r} is no bundled scenario; {suggest(source, bundled)}"
        raise InputError(Problem(cause, key="--from"))
    _write_new_file(target, inheritance.as_a_start(bundled[source]))
    print(f"Copied the scenario {source} to {target}. Edit it, then: dicenight check {target}")


def _new_game(stem: Path) -> None:
    from dicenight.basics.shell import command_line
    from dicenight.basics.values import read_word
    from dicenight.games.registry import Registry

    name, code, scenario = read_word(stem.name), Path(f"{stem}.py"), Path(f"{stem}.yaml")
    if not re.fullmatch(r"\w+", name):
        raise InputError(Problem(f"{stem.name!r} cannot name a game; use letters and digits"))
    if name in Registry().names():
        raise InputError(Problem(f"there is a game called {name} already; choose another name"))
    if scenario.exists():
        raise InputError(Problem(_EXISTS, str(scenario)))
    starter = Path(__file__).with_name("starter_game.py").read_text("utf-8")
    _write_new_file(code, starter.replace(f'"{_STARTER_GAME}"', f'"{name}"'))
    _write_new_file(scenario, _SCENARIO_OF_A_NEW_GAME.format(name=name))
    play = command_line(["dicenight", "run", scenario.as_posix(), "--plugin", code.as_posix()])
    print(f"Wrote a small game to {code}, and a scenario to {scenario}. To play it:\n{play}")


def _write_new_file(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        cause = _EXISTS if file.exists() else error.strerror
        raise InputError(Problem(str(cause), str(file))) from error


def games(as_json: AsJson = False, plugins: Plugins = None) -> None:
    """List the games."""
    from dicenight.games.registry import Registry

    registry = Registry(plugins or ())
    found = {}
    for name in registry.names():
        try:
            game = registry.find(name)
        except DicenightError as error:
            print(error, file=sys.stderr)
            continue
        engines, exact = ["simpy", "fast"] if game.kernel else ["simpy"], bool(game.exact)
        found[name] = {"description": game.description, "engines": engines, "exact": exact}
        if not as_json:
            exactly = "; has exact answers" if exact else ""
            print(f"{name}\n  {game.description}\n  Engines: {', '.join(engines)}{exactly}.")
    if as_json:
        print(json.dumps(found))


def schema(plugins: Plugins = None) -> None:
    """Print the JSON Schema of a scenario, for editors."""
    from dicenight.games.registry import Registry
    from dicenight.jobs.common.job import schema_of_scenarios

    print(json.dumps(schema_of_scenarios(Registry(plugins or ())), indent=2))


def fit(
    file: Annotated[Path, Argument(metavar="TIMES", help="Stopwatch times: CSV, .xlsx or .ods.")],
    per_player: Annotated[
        bool, Option("--per-player", help="Also give each player a timing of their own.")
    ] = False,
    unit: Annotated[
        str | None, Option(metavar="s|cs|ms|min|day", help="Of times that name no unit.")
    ] = None,
    totals: Annotated[
        bool | None, Option("--totals/--no-totals", help="Whether the times are running totals.")
    ] = None,
    phases: Annotated[
        str | None, Option(metavar="LIST", help="What laps are in turn: grab,roll,score or whole.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the YAML to this new file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fit distributions to stopwatch times, and write a `timing` block."""
    from dicenight.answers.fit import fit
    from dicenight.report.fit import fit_as_yaml, notes_as_comments

    found = fit(file, per_player=per_player, unit=unit, totals=totals, phases=phases)
    if out:
        _write_new_file(out, notes_as_comments(found) + fit_as_yaml(found))
    written = f"# Written to {out}. Paste it, or use `extends`.\n" if out else ""
    print(
        f"{json.dumps(found, allow_nan=False)}\n" if as_json else fit_as_yaml(found) + written,
        end="",
    )


def serve(
    scenario: Annotated[
        str, Argument(metavar="[SCENARIO]", help="A YAML file or a bundled name to start from.")
    ] = "fast-roller",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8421,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    plugins: Plugins = None,
) -> None:
    """Open the workbench: a local page where the answer follows each change."""
    if not all(map(find_spec, ("starlette", "uvicorn"))):
        raise DicenightError("The workbench needs an extra: pip install 'dicenight[web]'")
    with suppress(KeyboardInterrupt):
        from dicenight.web.server import Server

        server = Server(scenario, port, plugins or ())
        print(server.address, flush=True)
        print("The workbench is at this address. Ctrl-C ends it.", file=sys.stderr)
        if sys.stdout.isatty() and not no_browser:
            _open_browser(server.address)
        server.answer()
    _end_threads()


def _open_browser(address: str) -> None:
    import webbrowser

    # With no display, a text browser would take over the terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _end_threads() -> None:
    """Cancelled work ends within a batch, but Python would also wait for a whole compile."""
    deadline = time.monotonic() + _SECONDS_TO_END
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join(max(0, deadline - time.monotonic()))
            if thread.is_alive():
                os._exit(0)


OTHERS = (exact, replay, report, check, new, games, schema, fit, serve)
