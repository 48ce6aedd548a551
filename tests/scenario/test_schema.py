import json
from functools import cache

import jsonschema
import pytest
import yaml
from helpers import cli, written
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario_strategies import HOUSE_RULES, loaded, scenarios

import dicenight
from dicenight.scenario.inheritance import bundled_scenarios

GOOD = """
rules:
rules: {wipe_out: yes}
rules: {wipe_out: 'On', side_tables_stop_at: None, mini_bunco_ends_turn: 'Yes'}
rules: {wipe_out: no, at_bell: Finish  Turn, changeover: 2 min, sets: '2', buy_in: $ 5}
rules: {targets: rolled, rotation: none}
compare: {variants: {as it is: , quick: {players.*.speed: 2}}}
players: [No, 007, Ann, {name: Guest, count: 5, strategy: {ahead: 2}}]
timing: {ticks: }
timing: {grab: {mean: 2}}
haste: off
haste: {fumble: no, miscount: None}
timing: {grab: 1:30, roll: {dist: LogNormal, mean: 1, sd: 0}, score: {dist: weibull_min, c: 2}}
sweep: {rules.sets: {from: 1, to: 3, steps: 3}, together: [{seed: [1, 2]}]}
sweep: off
precision: no
title:
replications: 1e5
x-anything: [1]
"""
BAD = """
rules: {sets: 0}
rules: {sets: 1001}
rules: {sets: none}
rules: {sets: }
rules: {at_bel: stop}
rules: {at_bell: stp}
rules: {wipe_out: {face: 7}}
rules: {wipe_out: maybe}
rules: {changeover: -1}
rules: {targets: []}
rules: {buy_in: -5}
replications: 0
seed: -1
players: 5001
players: [{name: Ann, speed: 0}, B, C, D]
players: [{name: Ann, count: none}, B, C, D]
players: [{speed: 2}, B, C, D]
timing: {roll: {dist: lognormal, mean: 0, sd: 1}}
timing: {roll: {dist: gamma, mean: 1}}
timing: {roll: {dist: empirical, values: []}}
timing: {ticks: {seconds: 0}}
compare: {variants: {only: {}}}
sweep: {seed: []}
sweep: {seed: {from: 1, to: 2, steps: 1}}
sweep: 3
colour: red
"""
# What the second scenario must say itself unless it extends the first.
PARENT = "game: bunco\nplan: {start: 7 pm, end: 9 pm}\n"
CHILD = "plan: {end: 10 pm}\n"


@cache
def validator():
    schema = json.loads(cli("schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def verdicts(text):
    """The schema's and the reader's."""
    by_schema = validator().is_valid(yaml.safe_load(text))
    try:
        return by_schema, bool(dicenight.load(written(text)))
    except dicenight.InputError:
        return by_schema, False


@pytest.mark.parametrize(
    ("line", "valid"),
    [(line, lines is GOOD) for lines in (GOOD, BAD) for line in lines.strip().splitlines()],
)
def test_the_schema_and_the_reader_agree(line, valid):
    written("game: bunco", "parent.yaml")
    for start in ("game: Bunco", "extends: parent"):
        assert verdicts(f"{start}\n{line}") == (valid, valid)


def test_only_a_scenario_that_extends_another_may_leave_keys_out():
    written(PARENT, "parent.yaml")
    assert verdicts(f"extends: parent\n{CHILD}") == (True, True)
    assert verdicts(f"game: bunco\n{CHILD}") == (False, False)
    assert verdicts("seed: 1") == (False, False)


def test_the_schema_accepts_every_bundled_scenario_as_written_and_resolved():
    for file in bundled_scenarios().values():
        validator().validate(yaml.safe_load(file.read_text("utf-8")))
        validator().validate(dicenight.load(file).to_dict())


@settings(max_examples=20)
@given(scenarios("bunco", HOUSE_RULES, st.just(8)))
def test_the_schema_accepts_random_scenarios_that_the_reader_accepts(scenario):
    validator().validate(loaded(scenario).to_dict())
    validator().validate(scenario)


def test_every_keyword_means_something_in_json_schema():
    def keywords(node):
        yield from node
        parts = [node[key] for key in ("items", "additionalProperties", "else") if key in node]
        parts += [part for key in ("anyOf", "allOf", "prefixItems") for part in node.get(key, ())]
        parts += [part for key in ("properties", "$defs") for part in node.get(key, {}).values()]
        for part in parts:
            yield from keywords(part) if isinstance(part, dict) else ()

    notes = {"title", "description", "default", "examples", "then", "else", "$defs", "$schema"}
    assert set(keywords(validator().schema)) - notes <= set(validator().VALIDATORS)
