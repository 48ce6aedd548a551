"""What is refused before anything is played."""

import subprocess
import sys

import pytest
import yaml
from helpers import refusal

import dicenight

ROOM = "game: bunco\nplayers: [Ann, {name: Guest, count: 10}]\n"
PACE = "pace: {from: 0.5, to: 2}"


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ("metric: wins", "nothing to search"),
        ("pace: {from: 2, to: 0.5}", "optimise.pace: the range is reversed"),
        ("pace: {from: 1, to: 1}", "optimise.pace: the range is empty"),
        ("pace: {from: 1s, to: 2s}", "optimise.pace.from: must be a factor"),
        ("pace: {from: 1, to: 5000}", "optimise.pace.to: must be a factor"),
        ("vary: {rules.sets: {from: 5, to: 2}}", "reversed"),
        ("vary: {rules.setts: [1, 2]}", "did you mean 'sets'"),
        ("vary: {rules.sets: []}", "an empty list"),
        ("vary: {rules.sets: [2, many]}", "expected a whole number"),
        ("vary: {players: [8, absent.csv]}", "there is no file absent.csv"),
        ("vary: {rules.at_bell: [stop, stpo]}", "did you mean 'stop'"),
        ("vary: {rules.one_prize_each: [yes, perhaps]}", "expected yes or no"),
        ("vary: {players.Ann.strategy: [steady, stedy]}", "did you mean 'steady'"),
        ("vary: {timing.roll: [1, {dist: gama}]}", "did you mean 'gamma'"),
        ("vary: {rules.wipe_out: [none, {fase: 1}]}", "did you mean 'face'"),
        pytest.param(f"vary: {{tempo: {[*range(1, 1002)]}}}", "the limit is 1,000", id="long list"),
        ("vary: {seed: [1, 2]}", "would only find luck"),
        (f"{PACE}, vary: {{players.Ann.strategy.ahead: [1, 2]}}", "covers this already"),
        (f"{PACE}, player: Anne", "did you mean 'Ann'"),
        (f"{PACE}, player: Ghost", "'Ghost' is no player"),
        (f"{PACE}, metric: winz", "did you mean 'wins'"),
        (f"{PACE}, goal: highest", "most"),
        (f"{PACE}, budget: 1e9", "100,000,000"),
        (f"{PACE}, budget: 10", "1,000"),
        (f"{PACE}, subject_to: [{{metric: duration}}]", "needs a limit"),
        (f"{PACE}, subject_to: [{{metric: duraton, at_most: 1}}]", "did you mean 'duration'"),
        (f"{PACE}, subject_to: [{{metric: wins, at_most: 2 h}}]", "is a duration"),
        (f"{PACE}, subject_to: [{{metric: wins, at_least: 50%}}]", "is a percentage"),
        (f"{PACE}, subject_to: [{{metric: wins, at_least: 3, at_most: 2}}]", "nothing fits"),
        (f"{PACE}, subject_to: [{{metric: wins, at_least: 3, chance: 90}}]", "as 0.9 or 90%"),
        (f"{PACE}, subject_to: [{{metric: wins, at_least: 3, player: Gust}}]", "0.player: 'Gust'"),
        (f"{PACE}, subject_to: [{{metric: duration, at_most: 9, player: Ann}}]", "whole room"),
    ],
)
def test_a_faulty_block_is_refused_with_its_place(block, words):
    message = refusal(f"{ROOM}optimise: {{{block}}}")
    assert message.startswith("night.yaml:3: ")
    assert words in message


def test_a_listed_value_that_is_out_of_bounds_is_left_to_the_search():
    loaded = dicenight.load(yaml.safe_load(ROOM + "optimise: {vary: {rules.sets: [0, 1, 2]}}"))
    sets = {own.configuration.setup.rules.sets for own in loaded.jobs["optimise"].variations[1:]}
    assert sets == {1, 2}


def test_the_resolved_scenario_loads_as_itself():
    limits = "subject_to: [{metric: duration, at_most: 2 h, chance: 90%}]"
    vary = "vary: {rules.changeover: {from: 10s, to: 1 min}}"
    text = f"{ROOM}optimize: {{{PACE}, {vary}, {limits}}}"
    resolved = dicenight.load(yaml.safe_load(text)).to_dict()
    assert resolved["optimise"]["budget"] > 0
    assert dicenight.load(resolved).to_dict() == resolved


def test_checking_imports_no_optimiser():
    code = "from dicenight.jobs.common.job import load; load('best-pace')"
    code += "; import sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"cmaes", "scipy", "numba", "pyarrow"} & set(modules)
