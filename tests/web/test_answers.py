"""What the workbench answers is what the command line answers."""

import base64
import html
import json
import re
import threading
from pathlib import Path

import pytest
from helpers import TEN_DICE
from web.client import PIG, serving

import dicenight
from dicenight.games.registry import Registry
from dicenight.report.base import report_of
from dicenight.web import answers
from dicenight.web.answers import against_pin
from dicenight.web.draft import read_draft
from dicenight.web.work import Work

LONG = PIG.replace("3,000", "1e8")


def scenario_of(text):
    draft = read_draft(text, "test", Registry())
    assert not draft.problems
    return draft.scenario


def words_of(markup):
    return html.unescape(re.sub("<[^>]+>", "", markup)).replace("\xa0", " ")


def dropping(kind, text, **hints):
    return {"kind": kind, "name": "ours.csv", "data": base64.b64encode(text).decode(), **hints}


def test_the_answer_is_rough_at_first_and_then_sharper(monkeypatch):
    shown = []
    monkeypatch.setattr(Work, "show", lambda _, **parts: shown.append(parts))
    monkeypatch.setattr(answers, "_SECONDS_FOR_KERNEL", None)
    scenario = scenario_of(PIG.replace("3,000", "20,000"))
    Work(lambda work: answers.live_answer(scenario, None, None, work)).carry_out()
    headlines = [words_of(parts["headline"]) for parts in shown if "headline" in parts]
    counts = [re.search(r"([\d,]+) games, seed", each)[1] for each in headlines]
    assert counts == ["500", "6,000", "20,000"]
    assert ["first look" in each for each in headlines] == [True, True, False]
    assert sum("<svg" in parts.get("picture", "") for parts in shown) == 3


def test_simpy_answers_while_a_kernel_is_not_ready(monkeypatch):
    shown, answered, play = [], threading.Event(), answers.answer_in_memory

    def with_a_slow_compile(job, execution):
        assert execution.engine == "simpy" or answered.wait(100)
        return play(job, execution)

    def show(_, headline="", **parts):
        shown.extend(re.findall(r'data-stage="(\w+)"', headline))
        answered.set()

    monkeypatch.setattr(answers, "answer_in_memory", with_a_slow_compile)
    monkeypatch.setattr(Work, "show", show)
    Work(lambda work: answers.live_answer(scenario_of(PIG), None, None, work)).carry_out()
    assert shown == ["compiling", "rough", "final"]


@pytest.mark.parametrize(
    ("tab", "job", "more"),
    [
        ("live", "run", {}),
        ("live", "compare", {"pinned": PIG.replace("25", "15")}),
        ("sweep", "sweep", {}),
    ],
)
def test_the_downloaded_yaml_gives_the_same_numbers(client, tab, job, more):
    started = client.start(PIG + "sweep: {rules.goal: [50, 100]}\n", tab, **more)
    parts = client.outcome(started)["parts"]
    Path("downloaded.yaml").write_text(client.get(f"/work/{started}/scenario.yaml"))
    telling = report_of(getattr(dicenight, job)("downloaded.yaml", workers=1).summary)
    for page in ("".join(parts.values()), client.get(f"/work/{started}/report.html")):
        # A pin's headline tells what the change did, in place of which side is best.
        for words in (*telling.findings()[job == "compare" :], *telling.table().rows[-1]):
            assert words in words_of(page)
    assert f"dicenight {job} " in parts["rest"]


def test_a_new_change_cancels_the_old_work_of_that_page_alone(client):
    old, other_page = client.start(LONG), client.start(LONG, page="other")
    new = client.start(PIG)
    assert client.outcome(old)["state"] in ("cancelled", "gone")
    assert client.outcome(new)["state"] == "done"
    assert next(client.news(other_page))["state"] == "working"
    client.request("DELETE", f"/work/{other_page}")


def test_a_job_shows_progress_and_can_be_cancelled_which_lets_the_next_begin(client):
    sweep = "sweep: {tempo: [1, 2]}\n"
    long = client.start(LONG + sweep, "sweep")
    progress = next(news for news in client.news(long) if news.get("done"))
    assert 0 < progress["done"] < progress["wanted"] == 2e8
    behind = client.start(PIG + sweep, "sweep", page="other")
    client.request("DELETE", f"/work/{long}")
    assert client.outcome(long)["state"] == "cancelled"
    assert client.outcome(behind)["state"] == "done"


@pytest.mark.parametrize(
    ("pinned", "present"),
    [
        ("players: [{name: A, speed: 2}, B]", "players: [A, {name: B, options: {hold_at: 9}}]"),
        ("players: 2", "players: [A, B, C]\nfocus: C"),
        ("rules: {timer: 2 min}", "tempo: 2\nhaste: {fumble: {chance: 2%, lasts: 5s}}"),
        ("timing: {ticks: {}}", "timing: {grab: 2}"),
        ("players: [{name: A, tiring: 5%, timing: {roll: 1}}, B]", "players: [A, B]"),
        (
            "strategies: {own: {ahead: 2}}\nplayers: [{name: A, strategy: own}, B]",
            "players: [A, B]",
        ),
        (
            "players: [{name: A, count: 2, speed: 2}, {name: B, group: A}]",
            "players: [{name: A, count: 2}, {name: B, group: A, speed: 3}]",
        ),
    ],
)
def test_each_side_of_a_pin_is_played_as_it_was_set(pinned, present):
    pinned, present = (scenario_of(f"game: pig\n{text}") for text in (pinned, present))
    for sides in ((pinned, present), (present, pinned)):
        variations = against_pin(*reversed(sides)).jobs["compare"].variations
        assert [each.configuration.resolved for each in variations] == [
            side.base.resolved for side in sides
        ]


def test_a_pin_is_paired_whatever_its_seed():
    pinned = scenario_of(PIG + "seed: 5")
    assert against_pin(scenario_of(PIG), pinned) is None
    variations = against_pin(scenario_of(PIG + "tempo: 2"), pinned).jobs["compare"].variations
    assert [(each.name, each.configuration.seed) for each in variations] == [
        ("tempo 1 (pinned)", 1),
        ("tempo 2", 1),
    ]


def test_a_plug_in_with_no_compiled_engine_is_answered_and_replayed():
    with serving(TEN_DICE / "race.yaml", [TEN_DICE / "ten_dice.py"]) as client:
        text = "game: ten_dice\nreplications: 40\n"
        assert "<svg" in client.outcome(client.start(text))["parts"]["picture"]
        assert "<iframe" in client.outcome(client.start(text, "replay"))["parts"]["rest"]


def test_a_problem_has_its_line_and_starts_nothing(client):
    reply = client.look(PIG.replace("25", "lots"), start=["live"])
    cause = "players.Ann.options.hold_at: expected a whole number, not 'lots'"
    assert (reply["problems"], reply["started"]) == ([{"line": 5, "text": cause}], {})


def test_a_warning_is_shown(client):
    paths = "{players.*.speed: [1, 2], players.Ann.speed: [1], players.Bob.speed: [1]}"
    (note,) = client.look(f"{PIG}sweep: {paths}")["notes"]
    assert "players.*.speed has no effect" in note


def test_a_roster_becomes_the_players(client):
    roster = "name;hold at;phone\nJosé;10;1\nNo;;2\n".encode("cp1252")
    reply = client.look(PIG, drop=dropping("roster", roster))
    players = scenario_of(reply["text"]).to_dict()["players"]
    assert [(each["name"], each["options"]["hold_at"]) for each in players] == [
        ("José", 10),
        ("No", 20),
    ]
    assert any("phone" in note for note in reply["about_file"])


def test_stopwatch_times_become_the_timing(client):
    times = dropping("stopwatch", b"grab,roll\n1000,2000\n1500,2500\n", unit="ms")
    reply = client.look(PIG + "timing: {ticks: {}}\n", drop=times)
    timing = scenario_of(reply["text"]).to_dict()["timing"]
    assert (timing["grab"]["values"], timing["roll"]["values"]) == ([1, 1.5], [2, 2.5])


def test_a_file_that_cannot_be_read_changes_nothing(client):
    reply = client.look(PIG, drop=dropping("stopwatch", b"\x00\x01\x02"))
    assert reply["text"] == PIG
    assert reply["refused"][0].startswith("ours.csv")


def test_a_job_that_the_game_cannot_do_has_no_form_and_says_why(client):
    assert "data-ensure" not in client.look(PIG, tab="plan")["form"]
    assert "pig has no rule" in json.dumps(client.outcome(client.start(PIG, "plan")))
