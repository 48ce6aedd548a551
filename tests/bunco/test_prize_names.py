import re

import pytest
from helpers import columns, refusal, written

import dicenight
from dicenight.games.bunco.prizes import metric_names


def night(rules):
    return f"game: bunco\nrules: {rules}\n"


@pytest.mark.parametrize(
    ("written_as", "meant"),
    [
        ("last bunco", "fuzzy_die"),
        ("baby buncos", "mini_buncos"),
        ("most baby buncos", "mini_buncos"),
        ("least wins", "fewest_wins"),
        ("fewest_pionts", "fewest_points"),
        ("lowest score", "fewest_points"),
        ("door prize", "luck"),
    ],
)
def test_the_hint_for_a_category_is_what_was_meant_and_is_accepted(written_as, meant):
    prize = "{{prizes: [{{name: A, by: {}}}]}}"
    assert re.search("mean '(.*?)'", refusal(night(prize.format(written_as))))[1] == meant
    dicenight.load(written(night(prize.format(meant))))


@pytest.mark.parametrize("rules", ["{baby_bunco: 5}", "{special_rolls: [{when: baby bunco}]}"])
def test_a_baby_bunco_is_never_taken_for_a_bunco(rules):
    assert "did you mean 'mini_bunco'" in refusal(night(rules))


def test_symbols_count_only_where_the_words_are_the_same():
    assert metric_names(["🎲", "Most wins 🏆"]) == ["prize_", "prize_most_wins"]
    names = {"Wins": "prize_wins", "Wins 🥈": "prize_wins_second_place_medal"}
    assert metric_names(list(names)) == list(names.values())
    assert metric_names(list(names)[::-1]) == list(names.values())[::-1]
    assert len(set(metric_names(["जीत", "जात", "👍🏻", "👍🏿", "*", "**"]))) == 6


def test_prizes_named_with_emoji_are_told_apart():
    prizes = "{prizes: [{name: 🎲, by: rolls}, {name: 🏆, by: wins}]}"
    rows = columns(written(night(prizes)), 1, "simpy")
    assert rows["prize_game_die"][0, rows["rolls"].argmax()]
    assert rows["prize_trophy"][0, rows["wins"].argmax()]
    assert "another prize has this name" in refusal(night(prizes.replace("🎲", "🏆")))
