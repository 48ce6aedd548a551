"""Numbers, players, paths and strategies in words."""

import pytest
from pydantic import Field

import dicenight
from dicenight.jobs.common.header import describe_strategy, path_words
from dicenight.plugin import Duration, Game, Metric, Model
from dicenight.report.base import report_of
from dicenight.report.numbers import Unit, about, time_span
from dicenight.timing.strategy import NAMED_STRATEGIES, Strategy


@pytest.mark.parametrize(
    ("unit", "estimate", "text"),
    [
        (Unit(), (467.714, 467.2, 468.22), "467.7 ± 0.5"),
        (Unit(), (1.5481, 1.536, 1.5602), "1.548 ± 0.012"),
        (Unit(), (12, 12, 12), "12"),
        (Unit(), (12.0000001, 11.999995, 12.000005), "12"),
        (Unit(), (0.052, 0.004, 0.1), "0.052 ± 0.048"),
        (Unit(), (12.00912, 12.00897, 12.00927), "12.009 ± 0.001"),
        (Unit(), (3.5, None, None), "3.5"),
        (Unit.of("seconds", 6000), (6000, 5970, 6030), "100.0 ± 0.5 min"),
        (Unit.of("chance", 0), (0, 0, 0.036), "0% (0–4)"),
        (Unit(currency="$"), (-6.5, -7, -6), "-$6.50 ± 0.50"),
    ],
)
def test_numbers_have_the_digits_that_their_interval_earns(unit, estimate, text):
    assert unit.with_margin(dict(zip(("mean", "low", "high"), estimate, strict=True))) == text


def test_a_time_span_is_rounded_up():
    spans = [time_span(seconds) for seconds in (9.91, 114.3, 180, 190.2, 3541, 6661)]
    assert spans == ["10 s", "1 min 55 s", "3 min", "3 min 11 s", "1 h 0 min", "1 h 52 min"]


def test_a_large_count_is_rough():
    assert [*map(about, (333, 45_678, 999_999, 1_234_567))] == [
        "330",
        "46,000",
        "1 million",
        "1.2 million",
    ]


@pytest.mark.parametrize(
    ("strategy", "text"),
    [
        (NAMED_STRATEGIES["rush"], "twice as fast throughout"),
        (
            NAMED_STRATEGIES["stall_and_hurry"],
            "half as fast when ahead, and twice as fast when behind",
        ),
        (
            {"when": [{"table": "side", "lead": {"at_least": 3}, "factor": 0.25}]},
            "a quarter as fast at a side table when 3 or more ahead",
        ),
        (
            {"when": [{"lead": {"at_least": -9, "at_most": -2}, "factor": 3}]},
            "3 times as fast when 2 to 9 behind",
        ),
        (
            {"when": [{"round": {"at_least": 19}, "total": {"at_most": 5}, "factor": 1.5}]},
            "1.5 times as fast with a total of 5 or less in round 19 or later",
        ),
    ],
)
def test_a_strategy_says_what_it_does(strategy, text):
    assert describe_strategy(Strategy.model_validate(strategy)) == text


@pytest.mark.parametrize(
    ("path", "player", "name"),
    [
        ("players.Dr. No.speed", "Dr. No", "speed"),
        ("players.*.haste.fumble.chance", "*", "chance of a fumble"),
        ("timing.grab.mean", None, "the mean time to grab the dice"),
        ("players.Ann.timing.write.sd", "Ann", "spread of the time to write"),
        ("rules.breaks.0.lasts", None, "the breaks 1 lasts"),
    ],
)
def test_a_path_has_words_with_no_game_at_hand(path, player, name):
    assert (path_words(path)["player"], path_words(path)["name"]) == (player, name)


def test_values_come_with_their_units_and_with_what_they_do():
    changes = {"rules.timer": "3 min", "tiring": "10%", "rules.at_bell": "Stop"}
    scenario = {
        "game": "bunco",
        "players": [{"name": "Seniors", "count": 4, "strategy": {"ahead": 0.5}}, *"ABCD"],
        "compare": {"variants": {"ours": {}, "timed": changes, "old": {"extends": "snake-eyes"}}},
    }
    meanings = report_of(
        dicenight.compare(scenario, replications=2, report=False).summary
    ).meanings()
    assert meanings["The variant “timed”"] == (
        "With the timer at 3 min, the hourly tiring at 10% and the bell rule “stop”."
    )
    assert "the rotation “drop”" in meanings["The variant “old”"]
    assert meanings["The bell rule “stop”"] == "Play stops at once."
    assert meanings["The bell rule “finish turn”"] == "Whoever has begun a turn finishes it."
    assert meanings["The Seniors' strategy"] == "Roll half as fast when ahead."


class Rules(Model):
    head_start: Duration = 0
    gift: int = Field(0, title="Opening bonus", description="What the first player starts with.")


def play(replication):
    rules = replication.setup.rules
    return {"score": [rules.gift + rules.head_start, 0]}


def test_a_plug_in_that_gives_no_words_is_told_by_its_fields_and_its_rows():
    game = Game(
        name="gifts",
        description="The first player is given her score.",
        rules=Rules,
        default_players=2,
        metrics=[Metric("score", "marks scored", better="more")],
        play=play,
    )
    scenario = {"game": "gifts", "sweep": {"rules.gift": [0, 4], "rules.head_start": [0, 30]}}
    options = {"plugins": [game], "replications": 20, "workers": 1, "report": False}
    told = dicenight.sweep(scenario, **options).findings[0]
    assert told.endswith("highest with the opening bonus at 4 and the head start at 30 s.")
    # It does not say that its seats matter, but the rows do.
    told = dicenight.run(scenario, set={"rules.gift": 3}, **options).findings[0]
    assert told == "The marks scored run from 0 for Player 2 to 3 for Player 1."
