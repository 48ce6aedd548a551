"""The page's one question: given this text and these edits, what is there to show, and to start?

The page holds the scenario, and the server only the work that is under way.
"""

import hashlib
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field

from dicenight.basics.errors import InputError, Problem
from dicenight.games.registry import Registry
from dicenight.jobs import job_names, purpose_of
from dicenight.jobs.common.job import job_class
from dicenight.scenario.inheritance import bundled_scenarios, description_of
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.text_files import LARGEST_FILE
from dicenight.web import answers
from dicenight.web.draft import Draft, Opening, read_draft
from dicenight.web.edits import Drop, Edit, edited
from dicenight.web.forms.jobs import job_form
from dicenight.web.forms.scenario import sections
from dicenight.web.text import PAGE
from dicenight.web.work import Work, Workers, gathering_notes

LIVE, REPLAY = "live", "replay"
_MOST_EDITS, _MOST_PROBLEMS = 100, 20
# Each tab's question, in the order of the tabs. A job's own purpose speaks of its YAML.
_QUESTIONS = {
    "compare": "Which of these variants does best, on the same dice?",
    "sweep": "What happens as a value goes from low to high?",
    "optimise": "Which strategy or values do best?",
    "plan": "How much play fits into the time that you have?",
    "equilibrium": "Which strategies last, when everybody is free to change?",
    "sensitivity": "Which assumptions does the answer depend on?",
}

ShortText = Annotated[str, Field(max_length=255)]


class Look(BaseModel):
    page: ShortText
    text: str
    name: ShortText = "scenario"
    edits: Annotated[list[Edit], Field(max_length=_MOST_EDITS)] = []
    drop: Drop | None = None
    # Whether each fold is open, by its control's key.
    folds: dict[str, bool] = {}
    # The tab that is open, and the tabs whose work is to begin.
    tab: ShortText = LIVE
    start: set[ShortText] = set()
    pinned: str | None = None
    on_show: answers.OnShow | None = None
    # The night to replay, left as typed so that a fault in it stops the replay alone.
    replication: int | ShortText = 0
    # An earlier text, to make the controls from if this one cannot be read.
    last_readable: str = ""


def job_tabs() -> dict[str, str]:
    """Each job that has a form, with the question that it answers."""
    others = (name for name in job_names() if name not in _QUESTIONS)
    return _QUESTIONS | {name: purpose_of(name) for name in others if job_class(name).block_model}


def page_html(opening: Opening) -> str:
    given = {
        # The browser stores what becomes of this opening under this key.
        "key": hashlib.sha256(repr(opening).encode()).hexdigest()[:16],
        "fileEnding": answers.FILE_ENDING,
        "largestFile": LARGEST_FILE,
        "opening": opening._asdict(),
        "bundled": [
            {"name": name, "about": description_of(file), "text": file.read_text("utf-8")}
            for name, file in bundled_scenarios().items()
        ],
    }
    return answers.templates().get_template("workbench.html").render(given=given, jobs=job_tabs())


def look(asked: Look, registry: Registry, workers: Workers) -> dict[str, Any]:
    text, refused = asked.text, []
    with gathering_notes() as about_edits:
        try:
            text = edited(text, asked.edits, registry, asked.drop)
        except InputError as error:
            refused = [str(problem) for problem in error.problems[:_MOST_PROBLEMS]]
    draft = read_draft(text, asked.name, registry)
    tabs = [LIVE, REPLAY, *job_tabs()]
    faults = draft.broken if draft.scenario else dict.fromkeys(tabs, draft.problems)
    started = {
        tab: _start(tab, draft.scenario, asked, workers).id
        for tab in tabs
        if tab in asked.start and draft.scenario and tab not in faults
    }
    shown = draft if draft.game else read_draft(asked.last_readable, asked.name, registry)
    return {
        "text": text,
        "refused": refused,
        "about_file": about_edits,
        "problems": [_for_the_page(problem) for problem in draft.problems[:_MOST_PROBLEMS]],
        "notes": draft.notes,
        "readable": draft.game is not None,
        "stopped": {tab: _for_the_page(problems[0])["text"] for tab, problems in faults.items()},
        "digests": {tab: draft.digest(tab) for tab in tabs},
        "started": started,
        **_forms(shown, asked),
    }


def _start(tab: str, scenario: Scenario, asked: Look, workers: Workers) -> Work:
    if tab == LIVE:
        registry = scenario.source.registry
        pinned = read_draft(asked.pinned, asked.name, registry).scenario if asked.pinned else None
        task = partial(answers.live_answer, scenario, pinned, asked.on_show)
    elif tab == REPLAY:
        task = partial(answers.replay, scenario, asked.replication)
    else:
        task = partial(answers.job_answer, scenario, tab)
    return workers.start(asked.page, tab, task, quick=tab in (LIVE, REPLAY))


def _for_the_page(problem: Problem) -> dict[str, Any]:
    """A line counts only if it is one of the page's own text."""
    line = problem.line if problem.file == PAGE.file else None
    return {"line": line, "text": str(Problem(problem.cause, key=problem.key))}


def _forms(draft: Draft, asked: Look) -> dict[str, str]:
    if not draft.game:
        return {}
    parts, is_job = answers.macros("controls.html"), asked.tab in job_tabs()
    obstacle = job_class(asked.tab).obstacle(draft.game) if is_job else ""
    form = [job_form(draft, asked.tab, asked.folds)] if is_job and not obstacle else []
    return {
        "title": str(draft.document.get("title") or asked.name),
        "noun": draft.game.noun,
        "controls": parts.controls(sections(draft, asked.folds)),
        "form": parts.controls(form, obstacle),
    }
