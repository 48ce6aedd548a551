"""Runs the experiments, and writes the text and the figures."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from dicenight.report.base import report_of
from dicenight.report.changes import row_for
from dicenight.report.figure import Figure
from dicenight.report.numbers import Unit, percent
from findings import figures
from findings.experiments import HOUSE_RULES, PEOPLE, SPEEDS, STALLS, Laboratory, Summary


def measure(laboratory: Laboratory) -> dict[str, Any]:
    flawless, *real = PEOPLE
    found: dict[str, Any] = {}
    steps = {
        "speeds": lambda: {people: laboratory.speeds(people) for people in PEOPLE},
        "best_speeds": lambda: {people: laboratory.best_speed(people) for people in real},
        "stopping": laboratory.double_speed_if_play_stops,
        "pace": lambda: laboratory.best_pace(flawless),
        "real_pace": lambda: laboratory.best_pace(real[-1]),
        "for_wins": lambda: laboratory.equilibrium("wins", found["pace"]),
        "for_points": lambda: laboratory.equilibrium("points", found["pace"]),
        "stalls": lambda: {rule: _best_stall(laboratory.stalling(rule)) for rule in HOUSE_RULES},
        "speed_doubts": laboratory.doubts_about_speed,
        "stall_doubts": laboratory.doubts_about_stalling,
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
        "of": row_for,
    }
    return templates.get_template("findings.md").render(found, change=change, cost=cost)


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
        found = measure(Laboratory(options.keep or Path(folder), options.scale))
    files = {f"{name}.svg": figure.svg for name, figure in pictures(found).items() if figure}
    options.out.mkdir(parents=True, exist_ok=True)
    for name, text in (files | {"README.md": as_text(found)}).items():
        (options.out / name).write_text(text, "utf-8")
    print(f"Findings: {options.out / 'README.md'}")


if __name__ == "__main__":
    main()
