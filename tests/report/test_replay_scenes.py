"""What the replay's picture shows of each game, in a browser."""

import re

import pytest
from helpers import AWKWARD_NAMES, TEN_DICE
from playwright.sync_api import expect
from replay_pages import CLIPPED, dice_in, events_of, log_of, opened, rows_of, scrub

import dicenight

LONG_NAMES = ["Wilhelmina Featherstonehaugh-Smythe", "W" * 30]
PLAYERS = [*AWKWARD_NAMES, "</script><b>", *LONG_NAMES]
RULES = {"bunco": {"sets": 1}, "thunderstorm": {}, "ten_dice": {}}
JUST = 1e-6


def replay_of(game, players, **rules):
    scenario = {"game": game, "players": players, "rules": RULES[game] | rules}
    return dicenight.replay(scenario, plugins=[TEN_DICE / "ten_dice.py"])


@pytest.mark.parametrize("game", RULES)
def test_the_dice_and_their_line_appear_at_the_same_moment(visit, game):
    replay = replay_of(game, 4)
    page = opened(visit, replay)
    roll = events_of(replay, "roll")[4]
    holder = page.locator(".card", has_text=roll["player"]) if game == "ten_dice" else page
    line = f"{roll['player']} rolls {' '.join(map(str, roll['faces']))}"
    scrub(page, roll["rolled"] - JUST)
    assert not any(dice_in(holder))
    assert line not in log_of(page)
    page.click("#next-step")
    assert (dice_in(holder), log_of(page)[0]) == (list(roll["faces"]), line)
    scrub(page, roll["scored"] + JUST)  # They lie there while what they scored is told.
    assert dice_in(holder) == list(roll["faces"])


@pytest.mark.parametrize("game", RULES)
def test_every_name_is_whole_and_stays_text(visit, game):
    page = opened(visit, replay_of(game, PLAYERS))
    page.click("#next-bell")
    assert sorted(page.locator("#scene .name").all_text_contents()) == sorted(PLAYERS)
    names = page.locator("#scene .name, .lane:not(.axis) > span, #commentary span, #scorecards th")
    for width in (320, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        assert names.evaluate_all(CLIPPED) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("changeover", [60, 0])
def test_bunco_names_who_rang_and_ends_with_the_models_totals(visit, changeover):
    guests = [{"name": "Guest", "count": 11}]
    replay = replay_of("bunco", guests, at_bell="stop", changeover=changeover)
    page = opened(visit, replay)
    expect(page.locator("#scorecards tbody tr").last).to_be_visible()
    assert list(rows_of(page, "#scorecards")) == ["Ghost 1", *(f"Guest {n}" for n in range(1, 12))]

    page.click("#next-bell")
    ringer = events_of(replay, "bell_rung")[0]["player"]
    expect(page.locator("#scene .news")).to_contain_text(f"{ringer} rang the bell")
    assert page.locator("#timeline rect.cut").count() == 2
    if changeover:
        expect(page.locator(".player", has_text="rang the bell").locator(".name")).to_have_text(
            ringer
        )
        scrub(page, events_of(replay, "round_started")[1]["time"] - changeover / 2)
        expect(page.locator("#scene h3")).to_contain_text("changing tables")
        expect(page.locator(".player", has_text="to table 1")).to_have_count(2)

    scrub(page, 10**6)
    expect(page.locator("#scene h3")).to_have_text("Round 6 of 6: the night is over")
    wins = {name: own["wins"] for name, own in replay.players.items() if name != "Ghost 1"}
    best = [name for name in wins if wins[name] == max(wins.values())]
    ending = page.inner_text("#scene .news")
    assert re.findall(r"\w+ \d+(?=,| and)", ending) == best
    assert ending.endswith(f"most rounds won: {wins[best[0]]}.")
    assert replay.text().endswith(ending.removesuffix("."))
    assert "head table" not in page.inner_text("body").lower().replace("at the head table", "")
    for part, metrics in (("#scorecards", "wins points"), ("#totals", "points buncos wins")):
        assert rows_of(page, part) == {
            name: [str(own[metric]) for metric in metrics.split()]
            for name, own in replay.players.items()
        }


def test_a_break_is_told_from_the_changeover_that_follows_it(visit):
    breaks = [{"after_set": 1, "lasts": "15 min"}]
    replay = replay_of("bunco", 8, sets=2, targets=[1], changeover=60, breaks=breaks)
    page = opened(visit, replay)
    resumed = events_of(replay, "round_started")[1]["time"]
    for before, doing in [(959, "a break, until"), (61, "a break, until"), (59, "changing tables")]:
        scrub(page, resumed - before)
        expect(page.locator("#scene h3")).to_contain_text(doing)


def test_pig_goes_by_rounds_and_its_cards_end_with_the_points_and_the_winner(visit):
    replay = dicenight.replay({"game": "pig", "players": ["Ann", "Bea"]})
    page = opened(visit, replay)
    assert page.locator("#round option").count() == (replay.overall["turns"] + 1) // 2
    page.select_option("#round", "3")
    expect(page.locator("#scene h3")).to_have_text("Ann grabs")
    scrub(page, 10**6)
    for name, own in replay.players.items():
        card = page.locator(".card", has_text=name).text_content()
        assert f"{own['points']} points" in card
        assert ("the winner" in card) == own["wins"]


def test_thunderstorm_goes_by_rounds_and_lightning_and_names_its_winner(visit):
    replay = replay_of("thunderstorm", 5)
    page = opened(visit, replay)
    page.select_option("#round", "2")
    expect(page.locator("#scene h3")).to_have_text("Turn 6: Player 1 grabs")
    for struck in range(1, 5):
        page.get_by_role("button", name="Next lightning").click()
        assert page.locator(".lightning").count() == struck
    [winner] = [name for name, own in replay.players.items() if own["wins"]]
    turns = replay.overall["turns"]
    expect(page.locator("#scene h3")).to_have_text(f"{winner} wins, after {turns} turns")
    expect(page.locator(".house", has_text="the winner").locator(".name")).to_have_text(winner)
    assert rows_of(page, "#totals")[winner] == ["yes", "0 s"]
    assert "time_out" not in page.locator("#totals").text_content()


def test_a_game_without_a_scene_gets_a_card_and_a_lane_for_each_player(visit):
    replay = replay_of("ten_dice", 11)
    page = opened(visit, replay)
    expect(page.locator("#scene h3")).to_have_text("11 players are rolling")
    expect(page.locator("#round")).to_be_hidden()
    expect(page.locator(".lane:not(.axis) > span")).to_have_text(list(replay.players))
    page.click("#next-bell")
    ringer = events_of(replay, "bell_rung")[0]["player"]
    expect(page.locator("#scene h3")).to_have_text(f"{ringer} rang the bell. {ringer} won")
    expect(page.locator(".card.honoured")).to_contain_text("10 alike")
    assert page.locator("#timeline rect.cut").count() == 10
