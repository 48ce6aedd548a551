"""The report of a run: one page that needs no other file, and its figures as files."""

import logging
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from dicenight.basics.errors import DicenightError, Problem
from dicenight.basics.shell import command_line
from dicenight.report import Format
from dicenight.report.base import AnyReport, method, report_of
from dicenight.report.figure import Figure
from dicenight.storage.files import FIGURE_MARK, ForeignFileError, write_own
from dicenight.storage.runs import REPORT, SCENARIO, StoredRun, runs_in

log = logging.getLogger("dicenight")

FIGURES = "figures"


@cache
def templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("dicenight.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


def render(template: str, **values: Any) -> str:
    return templates().get_template(template).render(values)


def write_report(run: StoredRun, formats: Collection[Format] = ()) -> Path:
    """Into the run's own folder and, if it is the latest, into the results folder too.

    Each figure is saved as SVG, and in the further `formats`.
    """
    report = report_of(run.summary)
    for figure in report.all_figures():
        for kind in dict.fromkeys(("svg", *formats)):
            _write_figure(figure, run.folder / FIGURES, kind)
    values = _contents(run, report)
    places = {run.folder: ".."}
    if run == runs_in(run.results_folder)[-1]:
        places[run.results_folder] = "runs"
    written: list[Path] = []
    in_the_way: list[Problem] = []
    for folder, way_to_runs in places.items():
        try:
            write_own(folder / REPORT, render("report.html", way_to_runs=way_to_runs, **values))
            written.append(folder / REPORT)
        except ForeignFileError as error:
            in_the_way += error.problems
    if not written:
        raise ForeignFileError(*in_the_way)
    for problem in in_the_way:
        log.warning("%s. This run's report is %s", problem, written[-1])
    return written[-1]


def report_page(summary: Mapping[str, Any], scenario: str = "") -> str:
    """The whole report of a summary that is stored nowhere. `scenario` is its YAML."""
    report = report_of(summary)
    paragraphs = method(report, None)
    return render("report.html", report=report, method=paragraphs, scenario=scenario, record=None)


def notebook_view(summary: Mapping[str, Any]) -> str:
    return render("notebook.html", report=report_of(summary))


def _write_figure(figure: Figure, folder: Path, kind: Format) -> None:
    name = re.sub(r"[^\w-]", "_", figure.name)
    content = FIGURE_MARK + figure.svg if kind == "svg" else figure.as_file(kind)
    try:
        write_own(folder / f"{name}.{kind}", content)
    except ForeignFileError as error:
        log.warning("%s. The figure is in the report.", error)


def _contents(run: StoredRun, report: AnyReport) -> dict[str, Any]:
    record, scenario = run.record, run.folder / SCENARIO
    again = ["dicenight", record["job"], _typed(scenario), "--out", _typed(run.results_folder)]
    if record["plugin"]:
        again += ["--plugin", _typed(Path(record["plugin"]))]
    return {
        "report": report,
        "record": record,
        "method": method(report, record),
        "scenario": scenario.read_text("utf-8", "replace") if scenario.is_file() else "",
        "again": command_line(again),
        "earlier": _earlier_runs(run),
        "results_folder": command_line([_typed(run.results_folder)]),
    }


def _typed(path: Path) -> str:
    """From the working folder, if it lies within it, so that a shared page tells of no home."""
    with suppress(ValueError, OSError):
        relative = str(path.resolve().relative_to(Path.cwd()))
        return f"./{relative}" if relative.startswith("-") else relative
    return str(path)


def _earlier_runs(run: StoredRun) -> list[dict[str, object]]:
    found = []
    for other in reversed(runs_in(run.results_folder)):
        with suppress(DicenightError):
            if other.number < run.number:
                reported = (other.folder / REPORT).is_file()
                where = {"number": other.number, "folder": other.folder.name, "reported": reported}
                found.append({**other.record, **where})
    return found
