"""What the tabs show: the live answer, a job, or a replay. All are played in memory."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import jinja2
from pydantic import BaseModel

from dicenight.answers.replay import play_again
from dicenight.basics.errors import InputError
from dicenight.basics.shell import command_line
from dicenight.basics.values import read_whole
from dicenight.execution.options import Execution
from dicenight.jobs.common.answering import answer_in_memory
from dicenight.jobs.common.job import AnyJob, job_blocks, job_class, job_of, with_jobs
from dicenight.report import page
from dicenight.report.base import AnyReport, report_of
from dicenight.report.jobs.compare import ComparisonReport
from dicenight.report.jobs.run import RunReport
from dicenight.report.replay import Replay
from dicenight.scenario.document import placed
from dicenight.scenario.loading import resolve
from dicenight.scenario.overrides import split_player
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.yaml_writer import as_data
from dicenight.web.forms.jobs import name_of
from dicenight.web.text import PAGE
from dicenight.web.work import CancelledError, Work

MOST_ROLLS = 100_000_000_000
MOST_ROLLS_TO_REPLAY = 100_000
# Under a bundled scenario's own name, a download would stand in for it where others extend it.
FILE_ENDING = "-workbench.yaml"

# The first answer: a few hundredths of a second on either engine.
_FIRST_ROLLS = {"fast": 1_000_000, "simpy": 5_000}
_FEWEST_AT_FIRST, _MOST_AT_FIRST = 20, 500
_GROWTH = 12
_SECONDS_AT_REST = 0.15
# A kernel that has not answered by then is being compiled, and SimPy plays about so many rolls.
# It shares the interpreter with the compiler, so more would delay both.
_SECONDS_FOR_KERNEL, _ROLLS_MEANWHILE = 0.3, 10_000
_MOST_CHOICES = 12


class OnShow(BaseModel):
    """The player and metrics that a live answer speaks of. A pin's comparison keeps to them."""

    player: str | None
    metrics: list[str]


def live_answer(
    scenario: Scenario, pinned: Scenario | None, on_show: OnShow | None, work: Work
) -> None:
    """Rough answers from the first replications, and then the one that the command line gives."""
    comparison = pinned and against_pin(scenario, pinned, on_show)
    job = job_of(comparison, "compare") if comparison else job_of(scenario, "run")
    parts = macros("answer.html")

    def show(report: AnyReport, stage: str) -> None:
        files = None
        if stage == "final":
            ending = "-pinned.yaml" if comparison else FILE_ENDING
            files = _downloads(work, comparison or scenario, report, ending)
        sentence = report.answer()
        if isinstance(report, RunReport):
            player, metrics = report.on_show()
            work.tell(on_show={"player": player, "metrics": metrics})
        elif isinstance(report, ComparisonReport):
            sentence = report.effect(on_show.metrics if on_show else [])
        headline = parts.headline(sentence, report, stage)
        table = parts.table(report.table(), report.summary["remarks"])
        work.show(headline=headline, table=table, rest=parts.rest(report, files))
        work.show(picture=parts.picture(report.lead_figure))

    engines = {Execution().engine_for(each.configuration) for each in job.variations}
    engine = "simpy" if "simpy" in engines else "fast"
    if engine == "fast":
        _while_compiling(job, work, lambda report: show(report, "compiling"))
    for step, count in enumerate(_rough_counts(job, engine)):
        # The audit, and on SimPy the start of processes, would take longer than the first answer.
        execution = Execution(engine, None if step else 1, progress=lambda *_: work.check())
        show(_rough_report(job, count, execution), "rough")
        # A batch cannot be stopped midway, so none is begun while a slider is still moving.
        work.pause(0 if step else _SECONDS_AT_REST)
    show(report := _full_report(job, work), "final")
    drawn = []
    for figure in report.further_figures:  # one by one, so that a change can get in between
        drawn.append(parts.picture(figure))
        work.check()
    work.show(more=parts.gallery(drawn, report))


def _while_compiling(job: AnyJob, work: Work, show: Callable[[AnyReport], None]) -> None:
    """Returns once the job's kernels are ready. If that takes long, SimPy answers meanwhile."""
    ready: Future[None] = Future()

    def prepare() -> None:
        with suppress(Exception):  # the work itself will meet the same fault, and report it
            _rough_report(job, 1, Execution("fast", 1))
        ready.set_result(None)

    def check(*_: int) -> None:
        work.check()
        if ready.done():
            raise CancelledError

    # A compile cannot be cancelled, so it gets a thread that nobody has to wait for.
    threading.Thread(target=prepare, daemon=True).start()
    count = min(max(int(_ROLLS_MEANWHILE / _rolls_each(job)), 1), _MOST_AT_FIRST)
    if wait([ready], _SECONDS_FOR_KERNEL).not_done and _rolls_each(job) < MOST_ROLLS_TO_REPLAY:
        with suppress(CancelledError):
            show(_rough_report(job, count, Execution("simpy", 1, progress=check)))
    while wait([ready], _SECONDS_AT_REST).not_done:
        work.check()


def job_answer(scenario: Scenario, name: str, work: Work) -> None:
    job = job_of(scenario, name)
    report = _full_report(job, work)
    choices = list(job.choices(report.summary).items())[:_MOST_CHOICES]
    edits = {label: {"path": [name], "how": "use", "value": as_data(own)} for label, own in choices}
    files = _downloads(work, scenario, report, FILE_ENDING)
    body = page.render(report.body, report=report)
    work.show(rest=macros("answer.html").of_job(body, edits, files))


def replay(scenario: Scenario, replication: int | str, work: Work) -> None:
    _check_size(scenario.base.rolls, MOST_ROLLS_TO_REPLAY)
    try:
        number = read_whole(replication)
    except ValueError as error:
        raise InputError(f"The {scenario.base.game.noun}'s number: {error}") from error
    html = Replay(play_again(scenario, number, None, None)).html()
    work.files["replay.html"] = lambda: html
    work.show(rest=macros("answer.html").replay(work.id))


def _rolls_each(job: AnyJob) -> float:
    size = job.size()
    return max(1, size["rolls"] / size["replications"])


def _rough_counts(job: AnyJob, engine: str) -> Iterator[int]:
    rolls_each = _rolls_each(job)
    count = min(max(int(_FIRST_ROLLS[engine] / rolls_each), _FEWEST_AT_FIRST), _MOST_AT_FIRST)
    count = int(float(f"{count:.1g}"))
    # A precision may be reached long before its budget is spent.
    most = job.scenario.questions.replications
    while 2 * count <= most and count * rolls_each <= MOST_ROLLS / _GROWTH**2:
        yield count
        count *= _GROWTH


def _rough_report(job: AnyJob, count: int, execution: Execution) -> AnyReport:
    questions = job.scenario.questions.model_copy(update={"replications": count, "precision": None})
    shorter = job_class(job.name)(replace(job.scenario, questions=questions))
    return report_of(answer_in_memory(shorter, execution))


def _full_report(job: AnyJob, work: Work) -> AnyReport:
    _check_size(job.size()["rolls"], MOST_ROLLS)
    return report_of(answer_in_memory(job, Execution(progress=work.progress)))


def _check_size(rolls: float, most: int) -> None:
    if rolls > most:
        raise InputError(
            f"This takes about {rolls:,.0f} rolls, and the workbench's limit is {most:,}. "
            "Ask for less, or download the YAML and use the command line."
        )


def _downloads(work: Work, scenario: Scenario, report: AnyReport, ending: str) -> dict[str, str]:
    work.files["scenario.yaml"] = scenario.to_yaml
    work.files["report.html"] = lambda: page.report_page(report.summary, scenario.to_yaml())
    job, file = report.summary["job"], scenario.name + ending
    names = {"report": f"{scenario.name}-{job}.html", "scenario": file}
    return {"work": work.id, "job": job, "typed": command_line([file]), **names}


def against_pin(
    present: Scenario, pinned: Scenario, on_show: OnShow | None = None
) -> Scenario | None:
    """A scenario that compares the two on the present seed, or None if they do not differ."""
    if (game := pinned.base.game).name != present.base.game.name:
        raise InputError(f"The pinned setting is of another game, {game.name}. Unpin it.")
    by_player = _seating(pinned) == _seating(present)
    before, after = _by_path(pinned, by_player=by_player), _by_path(present, by_player=by_player)
    paths = [path for path in before | after if before.get(path) != after.get(path)]
    if not paths:
        return None
    old, new = ({path: side.get(path) for path in paths} for side in (before, after))
    names = name_of(old) or "as it was", name_of(new) or "as it is now"
    block: dict[str, Any] = {"variants": {f"{names[0]} (pinned)": old, names[1]: new}}

    def asking(**keys: Any) -> Scenario:
        document = present.source.document.without(*present.blocks)
        document = document.with_value("compare", placed(keys | block, PAGE), PAGE)
        return with_jobs(resolve(replace(present.source, document=document), (), job_blocks(), []))

    if on_show and on_show.metrics:
        # A change to one player is about her. What was on show may be gone by now.
        player = None if any(split_player(path)[0] for path in new) else on_show.player
        metric = on_show.metrics[0]
        for keys in ({"player": player, "metric": metric}, {"player": player}, {"metric": metric}):
            with suppress(InputError):
                return asking(**keys)
    return asking()


def _by_path(scenario: Scenario, *, by_player: bool) -> dict[str, Any]:
    """A scenario's values by their narrowest paths, from which the report words a change."""
    found = {key: value for key, value in scenario.base.resolved.items() if key != "seed"}
    found |= {f"rules.{key}": value for key, value in found.pop("rules").items()}
    for entry in found.pop("players") if by_player else ():
        own = dict(entry)
        own |= {f"options.{key}": value for key, value in own.pop("options", {}).items()}
        found |= {f"players.{entry['name']}.{key}": value for key, value in own.items()}
    return found


def _seating(scenario: Scenario) -> list[object]:
    """A path to a name would also reach a group of that name, so then no path is narrow enough."""
    players = scenario.base.resolved["players"]
    groups = {entry.get("group") for entry in players}
    return [
        entry if entry["name"] in groups else [entry.get(key) for key in ("name", "count", "group")]
        for entry in players
    ]


@cache
def templates() -> jinja2.Environment:
    folders = [jinja2.PackageLoader(f"dicenight.{package}") for package in ("web", "report")]
    found = page.templates().overlay(loader=jinja2.ChoiceLoader(folders))
    # An edit's keys must reach the YAML in their own order, and `tojson` would sort them.
    found.policies = found.policies | {"json.dumps_kwargs": {}}
    return found


def macros(template: str) -> Any:
    return templates().get_template(template).module
