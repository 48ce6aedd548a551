import contextlib
from pathlib import Path

import pytest
import yaml
from helpers import refusal, written
from hypothesis import given, settings
from hypothesis import strategies as st

import dicenight
from dicenight.scenario.stopwatch import read_stopwatch
from dicenight.scenario.text_files import InputFile

BOMB = "x-0: &a0 [1, 1]\n" + "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


def test_an_error_names_file_line_key_cause_and_the_nearest_choice():
    assert refusal("game: bunco\nrules:\n  at_bell: finish_trun").startswith(
        "night.yaml:3: rules.at_bell: 'finish_trun' is not allowed; did you mean 'finish_turn'?"
    )


def test_all_errors_are_reported_together():
    text = (
        "game: bunco\nseed: 1\nseed: 2\nreplicatons: 5\n"
        "players:\n- Ann\n- Ann\n- {name: Bea, speed: 0}\nrules: {tie: con}"
    )
    lines = {problem.split(":")[1] for problem in refusal(text).splitlines()}
    assert lines == {"3", "4", "7", "8", "9"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sweep: {rules.bell_score: [1,000, 10,000]}", "ambiguous"),
        ("sweep: {rules.sets: [1, 2, 0]}", "rules.sets"),
        ("sweep: {players.Nobody.speed: [1]}", "no player"),
        ("compare: {metric: win, variants: {a: {}, b: {}}}", "did you mean 'wins'"),
        ("players: [{name: A, speed: 0}, B]", "speed"),
        ("players: [{name: A, speed: .nan}, B]", "speed"),
        ("players: [{name: A, strategy: rsh}, B]", "did you mean 'rush'"),
        ("players: missing.csv", "no file"),
        ("timing: {grab: 0, roll: 0, score: 0}", "no time"),
        ("timing: {ticks: {step: [0, 0]}}", "never reaches"),
        ("timing: {grab: {dist: norm}}", "negative"),
        ("timing: {grab: {dist: pareto, b: 1.5}}", "finite variance"),
        ("timing: {grab: 20 hours}", "days"),
        ("rules: {bell_score: 1000, wipe_out: {face: 1}, dice: 2}", "out of reach"),
        ("rules: {bunco: 0, mini_bunco: 0, target_die: 0}", "no roll scores"),
        ("rules: {dice: 1}", "never end"),
        (
            "rules: {dice: 1, bunco: 5, special_rolls: [{when: [any], ends_turn: yes}]}",
            "breaks a tie",
        ),
        ("rules: {dice: 99}", "rules.dice"),
        ("rules: {sets: 999}", "limit"),
        ("players: 100000", "5,000"),
        (
            "sweep: {seed: {from: 1, to: 999, steps: 999}, rules.sets: [1, 2, 3, 4, 5, 6]}",
            "limit",
        ),
        ("extends: night.yaml", "cycle"),
        pytest.param(BOMB, "aliases", id="aliases"),
        pytest.param("x-deep: " + "[" * 5000, "nest", id="nesting"),
        pytest.param("#" * 3_000_000, "larger than", id="size"),
    ],
)
def test_what_is_ambiguous_endless_or_too_large_is_refused(text, cause):
    assert cause in refusal(f"game: bunco\n{text}")


def test_a_rosters_errors_name_its_lines():
    written("name,speed\nAnn,1\nAnn,2\nBea,fast\n", "players.csv")
    problems = refusal("game: bunco\nplayers: players.csv")
    assert "players.csv:3" in problems
    assert "players.csv:4" in problems


def test_a_thousand_players_are_within_the_limits():
    assert (
        len(
            dicenight.run({"game": "bunco", "players": 1000}, replications=2, report=False).summary[
                "players"
            ]
        )
        == 1000
    )


WORDS = """
    players name count speed strategy timing grab ticks step dist mean sd values rules targets
    prizes by special_rolls when rotation wipe_out sweep together compare variants precision from
    to steps extends focus seed strategies smallest_effect confidence rules.sets players.*.speed
    timing.grab <<
"""
KEYS = st.sampled_from(WORDS.split())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 7) | st.floats() | st.text(max_size=4) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
CELLS = st.sampled_from(
    [
        "name",
        "speed",
        "strategy",
        "phase",
        "seconds",
        "grab",
        "roll (ms)",
        "1,5",
        "2",
        '"',
        "a: b",
        "nan",
        "",
        "1e999",
    ]
)
SHEETS = st.binary(max_size=60) | st.builds(
    lambda rows, mark: "\n".join(map(mark.join, rows)).encode(),
    st.lists(st.lists(CELLS | st.text(max_size=3), max_size=4), max_size=5),
    st.sampled_from(",;\t"),
)


@settings(max_examples=400)
@given(
    st.binary(max_size=60)
    | st.dictionaries(KEYS, VALUES, max_size=3).map(
        lambda keys: yaml.dump({"game": "bunco"} | keys)
    )
)
def test_no_scenario_crashes_the_reader(text):
    with contextlib.suppress(dicenight.InputError):
        assert dicenight.load(written(text)).to_yaml()


@settings(max_examples=300)
@given(SHEETS)
def test_no_sheet_crashes_a_reader(data):
    written(data, "sheet.csv")
    with contextlib.suppress(dicenight.InputError):
        assert all(
            lap.seconds >= 0
            for lap in read_stopwatch(InputFile("sheet", Path("sheet.csv").read_bytes()))
        )
    with contextlib.suppress(dicenight.InputError):
        assert dicenight.load({"game": "thunderstorm", "players": "sheet.csv"}).to_dict()["players"]


def test_a_tail_that_would_overflow_the_clock_is_refused():
    slow = {
        "name": "Ann",
        "speed": 0.001,
        "timing": {"grab": {"dist": "lognormal", "mean": 300, "sd": 6000}},
    }
    with pytest.raises(dicenight.InputError, match="one roll of Ann"):
        dicenight.run(
            {"game": "thunderstorm", "players": [slow, "Bea"], "rules": {"house_lines": 0}}
        )


def test_no_hint_offers_a_decimal_for_a_whole_number():
    assert refusal("game: bunco\nseed: 1,5").endswith("expected a whole number, not '1,5'")
