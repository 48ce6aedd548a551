"""An author's mistake is told with its file, its line and its cause."""

import re
from pathlib import Path

import pytest
from helpers import columns, written

import dicenight
from dicenight.cli import starter_game

SOURCE = Path(starter_game.__file__).read_text()
SCORING = "card.points += 0 if dead else done.score"


def fault(right, wrong, engine, source=SOURCE):
    assert right in source
    game = written(source.replace(right, wrong), "mine.py")
    with pytest.raises(dicenight.DicenightError) as caught:
        columns(dicenight.load({"game": "drop_dead"}, plugins=[game]), 3, engine)
    return str(caught.value)


def place_of(text):
    return f"mine.py:{SOURCE[: SOURCE.index(text)].count(chr(10)) + 1}"


@pytest.mark.parametrize("engine", ["simpy", "fast"])
@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        (SCORING, "card.pionts = done.score", "no field `pionts`.*points"),
        (SCORING, "card.points += table.rules.dices", "dices"),
        (SCORING, "card.points += done.faces[7]", "IndexError"),
        ("plugin.roll(DICE, table", "plugin.roll(DICE, 9 + table", "more dice than the kit"),
    ],
)
def test_a_fault_in_the_rules(right, wrong, cause, engine):
    told = fault(right, wrong, engine)
    assert place_of(right) in told
    assert re.search(cause, told)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ("card.points += done.score / 8", "declared as int, and cannot hold"),
        ("card.is_out += 2", "declared as bool"),
        ("table.hands[plugin.NOBODY].points += 1", "IndexError"),
        ("plugin.left_of(table, plugin.NOBODY)", "no such player"),
        ("plugin.give(table, me, TURN)", "no such player"),
        ("plugin.holder(table, me)", "no thing of the kit"),
        ("plugin.spend(TURN)", "no activity of the kit"),
        ("card.points += table.rules.seating == 'lsited'", "did you mean 'listed'"),
        ("card.points += table.rules.stop", "no mix of them"),
    ],
)
def test_what_the_kernel_would_take_in_silence(wrong, cause):
    timer = "timer: plugin.Timer = None"
    more = f"{timer}; seating: plugin.Seating = 'listed'; stop: int | str = 'never'"
    told = fault(SCORING, wrong, "simpy", SOURCE.replace(timer, more))
    assert place_of(SCORING) in told
    assert cause in told


def test_a_total_must_be_whole():
    told = fault("table.hands[me].points,", "table.hands[me].points + 0.5,", "simpy")
    assert f"{place_of('total=')}) must give a whole number" in told


def test_a_misspelt_metric():
    assert "did you mean 'points'" in fault('Metric("points"', 'Metric("pionts"', "simpy")


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ("card.points += sorted(done.faces)[0]", "cannot call `sorted`"),
        ("card.points += sum(face for face in done.faces)", "write a loop"),
        ("card.points += KNOWN[dead]", "cannot read the list `KNOWN`; use a tuple"),
        ("card.points += card.twice()", "call no methods"),
        ("card.points += dead + 'six'", "cannot be compiled"),
    ],
)
def test_what_cannot_be_compiled(wrong, cause):
    told = fault(SCORING, wrong, "fast", SOURCE + "KNOWN = [1, 2, 3]; Card.twice = lambda _: 2")
    assert place_of(SCORING) in told
    assert cause in told


@pytest.mark.parametrize("engine", ["simpy", "fast"])
@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        (
            "plugin.pass_turn(table)",
            "plugin.give(table, TURN, plugin.NOBODY); return",
            "everybody waits",
        ),
        ("plugin.end_play(table)", "pass", "a roll of no dice"),
        ("return plugin.wait_for(TURN)", "plugin.pass_turn(table)", "only chooses"),
        ("return plugin.wait_for(TURN)", "return", "must return a roll"),
    ],
)
def test_a_game_that_cannot_go_on(right, wrong, cause, engine, uncompiled):
    assert cause in fault(right, wrong, engine)


def test_a_game_that_never_ends():
    assert "Can the rules always end play?" in fault("card.dead += dead", "pass", "fast")


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("@dataclass\n", "", "must be marked @dataclass"),
        ("dead: int = 0", "dead: int = 0\n    rolls: int = 0", "is the framework's"),
        ("dead: int = 0", "dead: str = ''", "must be a number"),
        ("KIT.dice(12)", "KIT.dice(12, 'abc')", "words go in `labels`"),
        ("KIT.dice(12)", "KIT.dice(12, weights=(1, 2))", "one entry for each face"),
    ],
)
def test_a_fault_in_the_declaration(right, wrong, cause):
    assert re.search(rf"mine\.py:\d+: .*{cause}", fault(right, wrong, "simpy"))


def test_a_delay_in_seconds_is_refused():
    by_hand = (Path(__file__).parents[1] / "by_hand.py").read_text()
    source = by_hand.replace("    replication.env.run()", "    replication.env.timeout(0.6)")
    with pytest.raises(dicenight.DicenightError, match=r"to_units\(0\.6\).*own\.py:\d+"):
        columns(
            dicenight.load({"game": "ten_dice"}, plugins=[written(source, "own.py")]), 1, "simpy"
        )
