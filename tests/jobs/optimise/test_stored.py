"""A search as a stored run: its engines, its resuming, its values and its page."""

import json
from pathlib import Path

import pytest
import yaml
from helpers import AWKWARD_NAMES, numbers_of

import dicenight
from dicenight.execution.evaluator import Evaluator
from dicenight.execution.options import Execution
from dicenight.games.registry import Registry
from dicenight.jobs.common.answering import answer_and_store, answer_in_memory
from dicenight.jobs.common.experiment import SEARCH_START
from dicenight.jobs.common.job import load
from dicenight.report.base import report_of
from dicenight.scenario.overrides import parse_override
from dicenight.web.edits import Edit, edited


def timed_pig(name="Ann", budget=6000):
    return {
        "game": "pig",
        "replications": 300,
        "players": [name, "Bob"],
        "rules": {"timer": "1 min"},
        "optimise": {
            "player": name,
            "pace": {"from": 0.5, "to": 2},
            "vary": {
                f"players.{name}.options.hold_at": {"from": 10, "to": 30},
                "rules.timer": {"from": "30s", "to": "50s"},
            },
            "subject_to": [{"metric": "duration", "at_most": "90s", "chance": "90%"}],
            "budget": budget,
        },
    }


@pytest.fixture
def played(monkeypatch):
    """The replications of each batch that is played."""
    ranges, original = [], Evaluator.map

    def spy(self, work, requests, *more):
        ranges.extend(request.numbers for request in requests)
        return original(self, work, requests, *more)

    monkeypatch.setattr(Evaluator, "map", spy)
    return ranges


def test_the_answer_is_the_same_on_any_engine_and_workers():
    given = timed_pig(budget=1500)
    stored = dicenight.optimize(given, workers=2, report=False).summary
    on_simpy = answer_in_memory(load(given).jobs["optimise"], Execution("simpy", workers=1))
    assert numbers_of(stored) == numbers_of(on_simpy)


def test_a_search_plays_what_it_says_and_none_of_the_fresh_replications(played):
    summary = dicenight.optimise(timed_pig(), workers=1, report=False).summary
    searched = [numbers for numbers in played if numbers.start >= SEARCH_START]
    assert sum(map(len, searched)) == summary["search"]["played"]
    assert [numbers for numbers in played if numbers not in searched] == [range(300)] * 2


def test_an_interrupted_search_resumes_and_stores_only_the_fresh_rows(played):
    def interrupt(done, wanted):
        if done > 3000:
            raise KeyboardInterrupt

    whole = answer_in_memory(load(timed_pig()).jobs["optimise"], Execution(workers=1))
    with pytest.raises(KeyboardInterrupt):
        answer_and_store(
            "optimise", load(timed_pig()), Path("out"), Execution("auto", 1, None, interrupt), []
        )
    played.clear()
    results = dicenight.optimise(timed_pig(), workers=1, out="out", report=False)
    assert results.summary == whole
    assert 0 < sum(map(len, played)) < 4500
    assert len(list(Path("out/data").iterdir())) == 2
    assert len(results.table("overall")) == 600
    played.clear()
    dicenight.optimise(timed_pig(), workers=1, out="out", replications=400, report=False)
    assert sum(map(len, played)) == 200


def test_the_best_values_work_with_set_and_as_a_variant():
    given = timed_pig(budget=30_000) | {"remove_luck": True}
    summary = dicenight.optimise(given, workers=1, report=False).summary
    best = summary["best"]
    settings = [f"{path}={json.dumps(value)}" for path, value in best["values"].items()]
    changed = load(given, [parse_override(setting) for setting in settings])
    run = dicenight.run(changed, workers=1, report=False).summary
    pasted = given | yaml.safe_load(report_of(summary).to_paste())
    assert dicenight.run(pasted, workers=1, report=False).summary["players"] == best["players"]
    variants = {"variants": {"as written": {}, "best": best["values"]}, "player": "Ann"}
    compared = dicenight.compare(given | {"compare": variants}, workers=1, report=False).summary
    assert run["players"] == compared["variants"]["best"]["players"] == best["players"]


def test_the_page_shows_the_strategy_and_keeps_names_as_text(visit):
    name = AWKWARD_NAMES[0]
    results = dicenight.optimise(timed_pig(name, budget=30_000), workers=1)
    page = visit(results.report())
    text = page.inner_text("body")
    assert f"{name}'s best pace" in text
    assert f"name: {name}" in page.inner_text("pre >> nth=0")
    assert page.locator("figure svg").count() == 3


def test_best_values_that_overlap_can_be_set_one_by_one():
    vary = {"players.Ann.speed": [2, 3], "players.*.speed": [1, 1.5]}
    game = {"game": "pig", "players": ["Ann", "Bob"]}
    block = {"metric": "duration", "vary": vary, "budget": 1000}
    results = dicenight.optimise(game | {"optimise": block}, replications=2, report=False)
    players = dicenight.load(game, set=results.summary["best"]["values"]).to_dict()["players"]
    assert [player["speed"] for player in players] == [3, 1.5]


@pytest.mark.parametrize(
    "block",
    [
        {"vary": {"players": [2, 3], "rules.goal": [20, 30]}},
        {"vary": {"players.Guest 2.speed": [1, 3], "timing.roll.mean": ["0.2s", "3s"]}},
        {"vary": {"players.Ann.strategy.ahead": [1, 4], "players.*.speed": [1, 2]}},
        {"pace": {"from": 0.5, "to": 2}, "player": "Guest"},
    ],
)
def test_pasting_the_answer_and_use_this_both_give_the_best(block):
    players = [{"name": "Ann", "strategy": "stall_when_ahead"}, {"name": "Guest", "count": 2}]
    search = {"metric": "duration", "player": "*", "budget": 2000} | block
    given = {"game": "pig", "players": players, "replications": 50, "optimise": search}
    job = load(given).jobs["optimise"]
    summary = answer_in_memory(job, Execution(workers=1))
    (values,) = job.choices(summary).values()
    use = Edit(path=["optimise"], how="use", value=values)
    used = yaml.safe_load(edited(yaml.safe_dump(given), [use], Registry()))
    for scenario in (given | yaml.safe_load(report_of(summary).to_paste()), used):
        run = answer_in_memory(load(scenario).jobs["run"], Execution(workers=1))
        assert run["overall"]["duration"] == summary["best"]["overall"]["duration"]
