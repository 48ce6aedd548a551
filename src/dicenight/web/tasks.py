"""What the page can ask for: the live answer, a job, or a replay. All are played in memory."""

from collections.abc import Iterator
from dataclasses import replace

from dicenight.answers.replay import play_again
from dicenight.basics.errors import InputError
from dicenight.execution.options import Execution
from dicenight.jobs.common.answering import answer_in_memory
from dicenight.jobs.common.job import AnyJob, job_class, job_of
from dicenight.report.base import AnyReport, report_of
from dicenight.report.page import render as render_report
from dicenight.report.page import report_page
from dicenight.report.replay import Replay
from dicenight.scenario.scenario import Scenario
from dicenight.web.html import macros
from dicenight.web.limits import MOST_ROLLS, MOST_ROLLS_TO_REPLAY
from dicenight.web.pinning import against_pin
from dicenight.web.work import Work

# The first answer: a few hundredths of a second on either engine.
_FIRST_ROLLS = {"fast": 1_000_000, "simpy": 5_000}
_FEWEST_AT_FIRST, _MOST_AT_FIRST = 20, 500
_GROWTH = 12
_SECONDS_AT_REST = 0.15


def live_answer(scenario: Scenario, pinned: Scenario | None, work: Work) -> None:
    """Rough answers from the first replications, and then the one that the command line gives."""
    comparison = pinned and against_pin(scenario, pinned)
    job = job_of(comparison, "compare") if comparison else job_of(scenario, "run")
    asked, parts = comparison or scenario, macros("answer.html")

    def show(telling: AnyReport, *, final: bool) -> None:
        files = _offer(work, asked, telling) if final else None
        work.show(headline=parts.headline(telling, final), rest=parts.rest(telling, files))
        work.show(picture=parts.picture(telling.lead_figure))

    engines = {Execution().engine_for(each.configuration) for each in job.variations}
    engine = "simpy" if "simpy" in engines else "fast"
    for step, count in enumerate(_rough_counts(job, engine)):
        # The audit, and on SimPy the start of processes, would take longer than the first answer.
        execution = Execution(engine, None if step else 1, progress=lambda *_: work.check())
        show(report_of(answer_in_memory(_with_count(job, count), execution)), final=False)
        # A batch cannot be stopped midway, so none is begun while a slider is still moving.
        work.linger(0 if step else _SECONDS_AT_REST)
    show(telling := _told(job, work), final=True)
    drawn = []
    for figure in telling.further_figures:  # one by one, so that a change can get in between
        drawn.append(parts.picture(figure))
        work.check()
    work.show(more=parts.gallery(drawn, telling))


def job_answer(scenario: Scenario, name: str, work: Work) -> None:
    telling = _told(job_of(scenario, name), work)
    body = render_report(telling.body, telling=telling)
    work.show(rest=macros("answer.html").of_job(body, _offer(work, scenario, telling)))


def replay(scenario: Scenario, replication: int, work: Work) -> None:
    _check_size(scenario.base.rolls, MOST_ROLLS_TO_REPLAY)
    page = Replay(play_again(scenario, replication, None, None)).html()
    work.files["replay.html"] = lambda: page
    work.show(rest=macros("answer.html").replay(work.id))


def _rough_counts(job: AnyJob, engine: str) -> Iterator[int]:
    size = job.size()
    rolls_each = max(1, size["rolls"] / size["replications"])
    count = min(max(int(_FIRST_ROLLS[engine] / rolls_each), _FEWEST_AT_FIRST), _MOST_AT_FIRST)
    count = int(float(f"{count:.1g}"))
    # A precision may be reached long before its budget is spent.
    most = job.scenario.questions.replications
    while 2 * count <= most and count * rolls_each <= MOST_ROLLS / _GROWTH**2:
        yield count
        count *= _GROWTH


def _with_count(job: AnyJob, count: int) -> AnyJob:
    questions = job.scenario.questions.model_copy(update={"replications": count, "precision": None})
    return job_class(job.name)(replace(job.scenario, questions=questions))


def _told(job: AnyJob, work: Work) -> AnyReport:
    _check_size(job.size()["rolls"], MOST_ROLLS)
    return report_of(answer_in_memory(job, Execution(progress=work.progress)))


def _check_size(rolls: float, most: int) -> None:
    if rolls > most:
        raise InputError(
            f"This takes about {rolls:,.0f} rolls, and the workbench's limit is {most:,}. "
            "Ask for less, or download the YAML and use the command line."
        )


def _offer(work: Work, scenario: Scenario, telling: AnyReport) -> dict[str, str]:
    work.files["scenario.yaml"] = scenario.to_yaml
    work.files["report.html"] = lambda: report_page(telling.summary, scenario.to_yaml())
    job = telling.summary["job"]
    return {"work": work.id, "job": job, "name": f"{scenario.name}-{job}"}
