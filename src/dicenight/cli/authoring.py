"""The commands that help to write a scenario or a game."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dicenight.basics.errors import DicenightError, InputError, Problem, suggest
from dicenight.cli import options
from dicenight.cli.options import AsJson, Plugins, Replications, ScenarioName, Seed, Settings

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

    changes = options.overrides(settings, replications=replications, seed=seed)
    loaded = load(scenario, changes, plugins or ())
    jobs = {name: job_of(loaded, name) for name in loaded.jobs}
    sizes = {name: job.size() for name, job in jobs.items()}
    if as_json:
        print(json.dumps({"scenario": loaded.to_dict(), "jobs": sizes}))
        return
    print(loaded.to_yaml())
    # As comments, so that the whole output is a scenario too.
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
    from dicenight.scenario.inheritance import (
        STARTER,
        as_a_start,
        bundled_scenarios,
        description_of,
    )

    if game:
        if source or listing or not name:
            raise InputError(Problem("takes a NAME, and no other option", key="--game"))
        _new_game(Path(re.sub(r"(?i)\.(py|ya?ml)$", "", name)))
        return
    bundled = bundled_scenarios()
    if listing or not name:
        for each, file in bundled.items():
            print(f"{each:<18} {description_of(file)}")
        return
    target = Path(name if name.lower().endswith((".yaml", ".yml")) else f"{name}.yaml")
    source = source or (target.stem if target.stem in bundled else STARTER)
    if source not in bundled:
        cause = f"{source!r} is no bundled scenario; {suggest(source, bundled)}"
        raise InputError(Problem(cause, key="--from"))
    _write_new_file(target, as_a_start(bundled[source]))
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
    found: dict[str, Any] = {}
    for name in registry.names():
        try:
            game = registry.find(name)
        except DicenightError as error:
            print(error, file=sys.stderr)
        else:
            engines = ["simpy", "fast"] if game.kernel else ["simpy"]
            found[name] = {
                "description": game.description,
                "engines": engines,
                "exact": bool(game.exact),
            }
    if as_json:
        print(json.dumps(found))
        return
    for name, about in found.items():
        exactly = "; has exact answers" if about["exact"] else ""
        print(
            f"{name}\n  {about['description']}\n  Engines: {', '.join(about['engines'])}{exactly}."
        )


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
        str | None,
        Option("--unit", metavar="UNIT", help="Of times that name none: s, cs, ms, min or day."),
    ] = None,
    totals: Annotated[
        bool | None,
        Option("--totals/--no-totals", help="Whether the times are running totals."),
    ] = None,
    phases: Annotated[
        str | None,
        Option(metavar="LIST", help="What unnamed laps are, in turn: grab,roll,score or whole."),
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
    if as_json:
        print(json.dumps(found, allow_nan=False))
    else:
        print(
            fit_as_yaml(found),
            end=f"# Written to {out}. Paste it, or use `extends`.\n" if out else "",
        )
