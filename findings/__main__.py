"""Runs the experiments, and writes the text and the figures."""

import argparse
import math
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import NormalDist
from typing import Any

import jinja2

from dicenight.report.base import report_of
from dicenight.report.changes import row_for
from dicenight.report.figure import Figure
from dicenight.report.numbers import Unit, about, percent
from dicenight.report.words import Words
from findings import figures
from findings.experiments import (
    GAMES,
    HOUSE_RULES,
    PEOPLE,
    SCORECARD,
    SPEEDS,
    STALLS,
    Study,
    Summary,
)


def measure(study: Study) -> dict[str, Any]:
    flawless, *real = PEOPLE
    found: dict[str, Any] = {}
    steps = {
        "speeds": lambda: {people: study.speeds(people) for people in PEOPLE},
        "best_speeds": lambda: {people: study.best_speed(people) for people in real},
        "stopping": study.double_speed_if_play_stops,
        "games": lambda: {title: study.double_speed_in(game) for game, title in GAMES.items()},
        "scorecards": lambda: {people: study.scorecards(people) for people in (flawless, real[0])},
        "pace": lambda: study.best_pace(flawless),
        "real_pace": lambda: study.best_pace(real[-1]),
        "for_wins": lambda: study.equilibrium("wins", found["pace"]),
        "for_points": lambda: study.equilibrium("points", found["pace"]),
        "stalls": lambda: {rule: _best_stall(study.stalling(rule)) for rule in HOUSE_RULES},
        "speed_doubts": study.doubts_about_speed,
        "stall_doubts": study.doubts_about_stalling,
    }
    for number, (name, step) in enumerate(steps.items(), start=1):
        print(f"Experiment {number} of {len(steps)}", file=sys.stderr)
        found[name] = step()
    return found


def _best_stall(sweep: Summary) -> dict[str, Any]:
    steady, *stalled = sweep["points"]
    gains = [row_for(point["changes"], "wins") for point in stalled]
    best = max(range(len(gains)), key=lambda at: gains[at]["mean"])
    lost_turns = steady["groups"]["*"].get("timeouts", {"mean": 0})["mean"]
    return gains[best] | {"factor": STALLS[best + 1], "lost_turns": lost_turns}


def nights_to_tell(comparison: Summary, metric: str, suspects: int) -> float:
    """For a one-sided test at 5%, shared among the `suspects`, to find Ann out 4 times in 5."""
    steady, double = (
        comparison["variants"][name]["players"]["Ann"][f"{metric}_above"]
        for name in ("steady", "double")
    )
    z = NormalDist().inv_cdf
    errors = z(1 - 0.05 / suspects) * steady["se"] + z(0.8) * double["se"]
    return float(comparison["replications"] * (errors / double["mean"]) ** 2)


def as_text(found: dict[str, Any]) -> str:
    def change(sweep: Summary, speed: float, metric: str) -> Any:
        return row_for(sweep["points"][SPEEDS.index(speed)]["changes"], metric)

    def cost(equilibrium: Summary, room: str, metric: str) -> Any:
        return row_for([row for row in equilibrium["costs"] if row["room"] == room], metric)

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {
        "signed": lambda row: Unit().with_margin(row, signed=True),
        "minutes": lambda row: Unit(1 / 60, " min").with_margin(row, signed=True),
        "percent": lambda row: percent(row["percent"]),
        "plain": Unit().plain,
        "speed": lambda search: search["best"]["values"].get("players.Ann.speed", 1),
        "spelt": lambda name: name.replace("_", " "),
        "told": report_of,
        "wins": lambda found: Words(found).difference(row_for(found["differences"], "wins")),
        "nights": lambda *given: about(math.ceil(nights_to_tell(*given))),
        "of": row_for,
    }
    return templates.get_template("findings.md").render(
        found, change=change, cost=cost, scorecard=SCORECARD
    )


def pictures(found: dict[str, Any]) -> dict[str, Figure | None]:
    stalls = found["stalls"]
    return {
        "speed": Figure("", "", "", partial(figures.speed, found["speeds"])),
        "strategy": report_of(found["pace"]).picture(),
        "house-rules": Figure("", "", "", partial(figures.house_rules, stalls), len(stalls)),
        "assumptions": report_of(found["speed_doubts"]).picture(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="make findings ARGS=")
    parser.add_argument("--out", type=Path, default=Path("results/findings"))
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count")
    parser.add_argument("--keep", type=Path, help="a results folder, so that it can resume")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = measure(Study(options.keep or Path(folder), options.scale))
    files = {f"{name}.svg": figure.svg for name, figure in pictures(found).items() if figure}
    options.out.mkdir(parents=True, exist_ok=True)
    for name, text in (files | {"README.md": as_text(found)}).items():
        (options.out / name).write_text(text, "utf-8")
    print(f"Findings: {options.out / 'README.md'}")


if __name__ == "__main__":
    main()
