"""The page's one question: given this text and these edits, what is there to show, and to start?

The page holds the scenario, and the server only the work that is under way.
"""

from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field

from dicenight.basics.errors import InputError, Problem
from dicenight.games.registry import Registry
from dicenight.jobs import job_names
from dicenight.jobs.common.job import job_class
from dicenight.scenario.scenario import Scenario
from dicenight.web import tasks
from dicenight.web.draft import PAGE, Draft, read_draft
from dicenight.web.dropping import Drop, edits_of
from dicenight.web.editing import Edit, edited
from dicenight.web.forms.job_forms import job_form
from dicenight.web.forms.sections import sections
from dicenight.web.html import macros
from dicenight.web.limits import MOST_EDITS
from dicenight.web.notes import gathering_notes
from dicenight.web.work import Bench, Work

LIVE, REPLAY = "live", "replay"
_MOST_PROBLEMS = 20
_FIRST_JOBS = ("compare", "sweep", "optimise", "plan")

Word = Annotated[str, Field(max_length=255)]


class Look(BaseModel):
    """`start` names the tabs whose work is to begin. `folds` says which are open."""

    page: Word
    text: str
    name: Word = "scenario"
    edits: Annotated[list[Edit], Field(max_length=MOST_EDITS)] = []
    drop: Drop | None = None
    folds: dict[str, bool] = {}
    tab: Word = LIVE
    start: set[Word] = set()
    pinned: str | None = None
    replication: int = 0


def jobs_with_forms() -> list[str]:
    names = job_names()
    in_order = dict.fromkeys([*(name for name in _FIRST_JOBS if name in names), *names])
    return [name for name in in_order if job_class(name).block_model]


def look(asked: Look, registry: Registry, bench: Bench) -> dict[str, Any]:
    with gathering_notes() as about_file:
        text, refused = _after_edits(asked, registry)
    with gathering_notes() as notes:
        draft = read_draft(text, asked.name, registry)
    started = {
        tab: _start(tab, draft.scenario, asked, bench).id
        for tab in (LIVE, REPLAY, *jobs_with_forms())
        if tab in asked.start and draft.scenario
    }
    return {
        "text": text,
        "refused": [str(problem) for problem in refused[:_MOST_PROBLEMS]],
        "problems": [_told(problem) for problem in draft.problems[:_MOST_PROBLEMS]],
        "notes": notes,
        "about_file": about_file if asked.drop else [],
        "started": started,
        **_forms(draft, asked),
    }


def _after_edits(asked: Look, registry: Registry) -> tuple[str, list[Problem]]:
    try:
        text = edited(asked.text, asked.edits)
        if asked.drop:
            text = edited(text, edits_of(asked.drop, read_draft(text, asked.name, registry).game))
    except InputError as error:
        return asked.text, list(error.problems)
    return text, []


def _start(tab: str, scenario: Scenario, asked: Look, bench: Bench) -> Work:
    if tab == LIVE:
        registry = scenario.source.registry
        pinned = read_draft(asked.pinned, asked.name, registry).scenario if asked.pinned else None
        task = partial(tasks.live_answer, scenario, pinned)
    elif tab == REPLAY:
        task = partial(tasks.replay, scenario, asked.replication)
    else:
        task = partial(tasks.job_answer, scenario, tab)
    return bench.start(asked.page, tab, task, quick=tab in (LIVE, REPLAY))


def _told(problem: Problem) -> dict[str, Any]:
    """A line counts only if it is one of the page's own text."""
    line = problem.line if problem.file == PAGE.file else None
    return {"line": line, "text": str(Problem(problem.cause, key=problem.key))}


def _forms(draft: Draft, asked: Look) -> dict[str, str]:
    """None where the game cannot be told: the page then keeps those that it has."""
    if not draft.game:
        return {}
    parts = macros("controls.html")
    has_form = asked.tab in jobs_with_forms() and not job_class(asked.tab).obstacle(draft.game)
    form = [job_form(draft, asked.tab, asked.folds)] if has_form else []
    return {
        "title": str(draft.document.get("title") or asked.name),
        "noun": draft.game.noun,
        "controls": parts.controls(sections(draft, asked.folds)),
        "form": parts.controls(form),
    }
