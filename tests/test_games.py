"""What holds for every game, built in or plugged in."""

import json
import random
from dataclasses import replace

import by_hand
import pytest
import ten_dice
from helpers import (
    DATA,
    REFERENCE,
    TEN_DICE,
    assert_estimate,
    assert_mean,
    assert_same,
    cli,
    columns,
    numbers_of,
    refusal,
    written,
)

import dicenight
from dicenight.basics import digest
from dicenight.games import pig, thunderstorm
from dicenight.plugin import Luck, Metric, Note, pick
from dicenight.testing import check_game

PLUGIN = TEN_DICE / "ten_dice.py"
SHORT = {
    "bunco": {
        "players": ["Ann", "Bea", "Cleo", "Dot", "Eve", "Fay", "Gus"],
        "rules": {"sets": 1, "targets": [1], "bell_score": 4},
    },
    "thunderstorm": {"players": ["Ann", "Bea", "Cleo"], "rules": {"house_lines": 1}},
    "pig": {"players": ["Ann", "Bea"], "rules": {"goal": 30}},
    "ten_dice": {"players": ["Ann", "Bea"]},
    "left_center_right": {"players": ["Ann", "Bea", "Cleo"], "rules": {"chips": 2}},
    "pencil": {"players": ["Ann", "Bea", "Cleo"], "rules": {"goal": 12}},
    "farkle": {"players": ["Ann", "Bea"], "rules": {"goal": 1000}},
}


@pytest.mark.parametrize("timing", [{}, {"grab": 1, "roll": 1, "score": 1}, {"ticks": {}}])
@pytest.mark.parametrize("game", SHORT)
def test_the_games_conform(game, timing):
    scenario = {"timing": timing} | ({"rules": {"goal": 1000}} if game == "farkle" else {})
    check_game(ten_dice.GAME if game == "ten_dice" else game, scenario, replications=4)


def test_a_game_in_hand_written_simpy_conforms_and_gives_the_rows_of_its_contest():
    check_game(by_hand.GAME)
    own, made = (
        columns(dicenight.load({"game": "ten_dice"}, plugins=[each.GAME]), 50, "simpy")
        for each in (by_hand, ten_dice)
    )
    assert_same(own, made)


@pytest.mark.parametrize("game", SHORT)
def test_the_stored_playthrough(game, request):
    text = dicenight.replay({"game": game} | SHORT[game], plugins=[PLUGIN]).text() + "\n"
    file = DATA / "playthroughs" / f"{game}.txt"
    if request.config.getoption("--rewrite-playthroughs"):
        file.write_text(text)
    assert text == file.read_text()


def _late_note(replication):
    values = by_hand.play(replication)
    replication.emit(Note(0.0, "too late"))
    return values


@pytest.mark.parametrize(
    ("game", "complaint"),
    [
        (
            replace(
                by_hand.GAME,
                play=lambda replication: by_hand.play(replication) | {"duration": random.random()},
            ),
            "same seed",
        ),
        (
            replace(
                by_hand.GAME,
                play=lambda _: {"wins": [0] * 4, "rolls": [0] * 4, "kept": [0] * 4, "duration": 1},
            ),
            "must differ",
        ),
        (
            replace(
                by_hand.GAME, play=lambda replication: by_hand.play(replication) | {"extra": 1}
            ),
            "not as declared",
        ),
        (
            replace(
                by_hand.GAME,
                play=lambda replication: by_hand.play(replication) | {"wins": [2] * 4},
            ),
            "0 or 1",
        ),
        (replace(by_hand.GAME, play=_late_note), "must be ordered"),
        (
            replace(
                thunderstorm.GAME,
                kernel=lambda setup, seed, *rest: thunderstorm.GAME.kernel(setup, seed + 1, *rest),
            ),
            "engines must agree",
        ),
    ],
)
def test_the_conformance_checks_catch_a_fault(game, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_game(game)


def _with_luck(term, wins_of=lambda replication, wins: wins):
    def play(replication):
        values = by_hand.play(replication)
        luck = {"luck_of_draw": term(replication)} if replication.setup.remove_luck else {}
        return values | luck | {"wins": wins_of(replication, values["wins"])}

    luck = [Luck("luck_of_draw", ("duration",))]
    return replace(by_hand.GAME, play=play, luck=lambda setup: luck)


def _one_in(count, replication):
    return float(pick(replication.draw(9), count) == 0)


def test_a_luck_term_of_rare_events_raises_no_false_alarm():
    game = _with_luck(lambda replication: _one_in(200, replication) - 1 / 200)
    for seed in range(3):
        check_game(game, {"seed": seed, "players": 2, "rules": {"dice": 2}}, replications=3)


@pytest.mark.parametrize(
    ("game", "complaint"),
    [
        (_with_luck(lambda replication: _one_in(2, replication) - 0.2), "must have mean 0"),
        (
            _with_luck(
                lambda replication: 0.0,
                lambda replication, wins: wins[::-1] if replication.setup.remove_luck else wins,
            ),
            "leave the metrics unchanged",
        ),
        (
            replace(
                pig.GAME,
                kernel=lambda setup, *rest: {
                    name: column * 2 if name == "luck_wins" else column
                    for name, column in pig.GAME.kernel(setup, *rest).items()
                },
            ),
            "must agree when they record luck",
        ),
    ],
)
def test_the_conformance_checks_catch_a_faulty_luck_term(game, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_game(game, {"players": 2, "rules": {} if game.kernel else {"dice": 2}})


@pytest.mark.parametrize("game", [pig.GAME, thunderstorm.GAME], ids=["pig", "thunderstorm"])
def test_the_same_code_has_the_same_fingerprint(game):
    assert replace(game).fingerprint == game.fingerprint


def test_a_game_in_one_file_counts_that_file_and_no_other_games(monkeypatch):
    read = []
    monkeypatch.setattr(digest, "digest_of", lambda files: read.extend(files) or "")
    monkeypatch.setattr(digest, "_installed_source", digest._installed_source.__wrapped__)
    replace(pig.GAME)
    assert [file.name for file in read if "games" in file.parts[-3:]] == ["pig.py"]


@pytest.mark.parametrize("case", REFERENCE["exact"], ids=lambda case: str(case["scenario"]))
def test_the_exact_reference_figures(case):
    found, played = dicenight.exact(case["scenario"]), columns(case["scenario"], 30_000)
    for name, value in case["expect"].items():
        assert found[name] == pytest.approx(value, abs=1e-8)
        assert_mean(played["wins" if name == "win" else name], value)


def test_in_the_ten_dice_race_speed_decides():
    summary = dicenight.sweep(
        TEN_DICE / "race.yaml", plugins=[PLUGIN], workers=1, replications=800
    ).summary
    wins = [point["players"]["Ann"]["wins"] for point in summary["points"]]
    assert_estimate(wins[1], 1 / 4)
    assert wins[0]["high"] < 1 / 4 < wins[2]["low"]
    assert summary["engine"] == "fast"


def test_a_plugin_file_works_with_workers_and_reports():
    options = ["--plugin", PLUGIN, "-n", 50, "--json"]
    one, two = (
        cli("compare", TEN_DICE / "race.yaml", *options, "--workers", count, "--out", count)
        for count in (1, 2)
    )
    assert numbers_of(json.loads(one.stdout)) == numbers_of(json.loads(two.stdout))
    assert "chance of winning" in cli("report", "2").stdout
    assert set(json.loads(cli("games", "--plugin", PLUGIN, "--json").stdout)) >= set(SHORT)


def test_a_game_declared_in_python_works_with_workers():
    results = dicenight.run(
        {"game": "ten_dice"}, plugins=[ten_dice.GAME], replications=20, workers=2, report=False
    )
    assert len(results.table()) == 80


def test_a_scenario_alone_loads_no_code(tmp_path):
    written("open('ran', 'w')", "game.py")
    assert "--plugin" in refusal("game: game.py")
    assert "unknown key" in refusal("game: bunco\nplugin: game.py")
    assert "not allowed" in refusal("game: !!python/object/apply:os.mkdir [ran]")
    assert not (tmp_path / "ran").exists()


def test_a_broken_plugin_is_reported_with_its_line():
    assert "game.py:2: ZeroDivisionError" in refusal(
        "game: x", plugins=[written("\n1 / 0", "game.py")]
    )


def test_a_metric_must_say_more_or_less():
    with pytest.raises(ValueError, match="choose from more, less"):
        Metric("score", "points", better="higher")


def test_a_stored_night_is_replayed_by_a_number_from_its_table():
    results = dicenight.run("thunderstorm", replications=30, report=False)
    turns = results.table("overall")["turns"].to_numpy()
    assert dicenight.replay(results, turns.argmax()).overall["turns"] == turns.max()
