"""Prizes, against a plain awarding of one night at a time that shares no code with the game's."""

import random
from fractions import Fraction

import numpy as np
import pytest
from helpers import columns, refusal
from scripted import Scripted

import dicenight
from dicenight.games.bunco.prizes import Prize, award
from dicenight.report.base import report_of

TOKENS = ("fuzzy_die", "first_bunco", "last_mini_bunco")


def plainly(prizes, cards, one_each):
    """A prize is (by, amount), and a card is a dict. Gives the winners, the money and the rest."""

    def merit(player, by):
        card = cards[player]
        return [-card[key[7:]] if key.startswith("fewest_") else card[key] for key in by]

    waiting = sorted(range(len(prizes)), key=lambda number: (-prizes[number][1], number))
    winners = [set() for _ in prizes]
    money, unpaid = [Fraction(0)] * len(cards), 0
    while waiting:
        by, amount = prizes[waiting[0]]
        placed = {who for at, own in enumerate(winners) if prizes[at][0] == by for who in own}
        running = [who for who in range(len(cards)) if who not in placed]
        if by[0] in TOKENS:
            running = [who for who in running if cards[who][by[0]]]
        if one_each:
            running = [who for who in running if not any(who in own for own in winners)] or running
        if not running:
            unpaid += amount
            del waiting[0]
            continue
        top = max(merit(who, by) for who in running)
        tied = {who for who in running if merit(who, by) == top}
        for number in [number for number in waiting if prizes[number][0] == by][: len(tied)]:
            waiting.remove(number)
            winners[number] = tied
            for who in tied:
                money[who] += Fraction(prizes[number][1], len(tied))
    return winners, money, unpaid


def awarded(prizes, cards, players, one_each=False):
    listed = [Prize(name=f"P{at}", **prize) for at, prize in enumerate(prizes)]
    cards = {name: np.atleast_2d(values) for name, values in cards.items()}
    luck = np.random.default_rng(0).integers(2**63, size=cards["wins"].shape, dtype=np.uint64)
    amounts = [prize.amount for prize in listed]
    return award(listed, amounts, cards | {"luck": luck}, players, one_each)


@pytest.mark.parametrize("one_each", [False, True])
def test_random_prizes_on_random_cards(one_each):
    chooser, numbers = random.Random(1), np.random.default_rng(1)
    ways = [("wins",), ("wins", "points"), ("fewest_points",), ("wins", "fewest_points")]
    ways += [("fuzzy_die",), ("first_bunco", "wins")]
    for _ in range(150):
        players, ghosts = chooser.randint(2, 7), chooser.randint(0, 3)
        some = chooser.sample(ways, 3)
        prizes = [
            (chooser.choice(some), chooser.randint(0, 6)) for _ in range(chooser.randint(1, 8))
        ]
        shape = 12, players + ghosts
        cards = {name: numbers.integers(3, size=shape) for name in ("wins", "points", *TOKENS)}
        written = [{"by": by, "amount": amount} for by, amount in prizes]
        found = awarded(written, cards, players, one_each)
        for night in range(shape[0]):
            own = [{name: cards[name][night, who] for name in cards} for who in range(players)]
            winners, money, unpaid = plainly(prizes, own, one_each)
            assert [set(np.flatnonzero(each[night])) for each in found.winners] == winners
            assert found.winnings[night].tolist() == pytest.approx([*money, *[0] * ghosts])
            assert found.unpaid[night] == unpaid


def winnings(*prizes, one_each=False):
    """The fourth seat is a ghost's."""
    cards = {"wins": [5, 5, 1, 9], "points": [10, 20, 30, 99]}
    return awarded(prizes, cards, 3, one_each).winnings[0].tolist()


def test_a_tie_splits_the_prize_and_a_ghost_takes_none():
    assert winnings({"by": "wins", "amount": 10}) == [5, 5, 0, 0]


def test_a_tie_break_or_a_draw_decides():
    assert winnings({"by": ["wins", "points"], "amount": 10}) == [0, 10, 0, 0]
    assert winnings({"by": ["wins", "fewest points"], "amount": 10}) == [10, 0, 0, 0]
    assert sorted(winnings({"by": "wins", "amount": 10, "ties": "draw"})[:2]) == [0, 10]


def test_with_one_prize_each_a_player_keeps_the_larger():
    prizes = {"by": "points", "amount": 5}, {"by": "fewest_wins", "amount": 20}
    assert winnings(*prizes) == [0, 0, 25, 0]
    assert winnings(*prizes, one_each=True) == [0, 5, 20, 0]


def test_those_who_tie_share_the_places_that_they_cover():
    assert winnings(*({"by": "wins", "amount": each} for each in (5, 30, 10))) == [20, 20, 5, 0]


def test_the_loser_of_a_draw_takes_the_next_place():
    found = winnings(*({"by": "wins", "amount": each, "ties": "draw"} for each in (30, 10, 5)))
    assert (sorted(found[:2]), found[2]) == ([10, 30], 5)


def test_a_draw_is_fair_and_two_door_prizes_go_to_two_players():
    nights = 6000
    prizes = [{"by": "luck", "amount": 3}, {"by": "luck", "amount": 2}]
    first, second = awarded(prizes, {"wins": np.zeros((nights, 4))}, 3).winners
    assert not (first & second).any()
    for won in (first, second):
        assert (won.sum(axis=1) == 1).all()
        assert abs(won.mean(axis=0)[:3] - 1 / 3).max() < 4 * np.sqrt(2 / 9 / nights)


def night_for(*prizes, players=12, **rules):
    listed = [{"name": f"P{at}", "by": by, "amount": pays} for at, (by, pays) in enumerate(prizes)]
    return {"game": "bunco", "players": players, "rules": {"buy_in": 5, "prizes": listed} | rules}


@pytest.mark.parametrize("one_each", [False, True])
def test_nobody_takes_more_than_somebody_ahead_of_her(one_each):
    nights = columns(night_for(("wins", 35), ("wins", 25), one_prize_each=one_each), 2000)
    wins, money = nights["wins"], nights["winnings"]
    behind = wins[:, :, None] < wins[:, None, :]
    assert not (behind & (money[:, :, None] > money[:, None, :])).any()
    np.testing.assert_allclose(money.sum(axis=1), 60)


def test_a_prize_that_nobody_is_left_for_is_open_to_all_again():
    prizes = ("buncos", 10), ("wins", 6), ("losses", 4)
    nights = columns(night_for(*prizes, players=4, sets=1, one_prize_each=True), 2000)
    np.testing.assert_allclose(nights["winnings"].sum(axis=1), 20)
    assert "unpaid" not in nights


def test_a_share_is_of_the_players_pot_and_takes_its_place_among_sums():
    nights = columns(night_for((["wins", "luck"], 15), (["wins", "luck"], "40 %"), players=11), 50)
    assert np.sort(nights["winnings"])[:, -3:].tolist() == [[0, 15, 22]] * 50
    assert (nights["wins"][nights["prize_p1"] > 0] == nights["wins"][:, :11].max(axis=1)).all()


@pytest.mark.parametrize(
    ("amount", "buy_in", "cause"),
    [("40%", 0, "give a buy_in"), ("140%", 5, "between 0% and 100%"), ("x%", 5, "such as 40%")],
)
def test_a_share_that_means_nothing_is_refused(amount, buy_in, cause):
    message = refusal(night_for(("wins", amount), buy_in=buy_in))
    assert "rules.prizes.0.amount" in message
    assert cause in message


def test_money_that_nobody_has_earned_is_reported():
    scenario = night_for(("fuzzy_die", "$12"), players=4, sets=1, targets=[1])
    nights = columns(scenario, 500)
    np.testing.assert_array_equal(nights["unpaid"], 12 * (nights["buncos"].sum(axis=1) == 0))
    np.testing.assert_array_equal(nights["winnings"].sum(axis=1), 12 - nights["unpaid"])
    summary = dicenight.run(scenario, replications=500, workers=1, report=False).summary
    assert summary["overall"]["unpaid"]["mean"] == pytest.approx(nights["unpaid"].mean())
    (told,) = (text for text in report_of(summary).findings() if "left unpaid" in text)
    assert f"${nights['unpaid'].mean():.2f}" in told


def test_a_place_with_nobody_to_fill_it_is_unpaid():
    nights = columns(night_for(*[("points", 4)] * 5, players=4, sets=1), 20)
    assert set(nights["unpaid"]) == set(nights["winnings"].ravel()) == {4}


def holders(night, metric):
    return [name for name, card in night.players.items() if card[metric]]


def test_the_first_bunco_stays_and_the_tokens_travel():
    prizes = [{"name": by, "by": by} for by in TOKENS]
    for replication in range(4):
        night = Scripted(
            "222 245 245 333 245 666", "245 444 666", "666", prizes=prizes, replication=replication
        )
        by_kind = {
            kind: [event["player"] for event in night.all("scored") if event["kind"] == kind]
            for kind in ("bunco", "mini_bunco")
        }
        assert holders(night, "prize_first_bunco") == by_kind["bunco"][:1]
        assert holders(night, "prize_fuzzy_die") == by_kind["bunco"][-1:]
        assert holders(night, "prize_last_mini_bunco") == by_kind["mini_bunco"][-1:]


def test_a_token_goes_to_one_player_who_has_earned_it():
    nights = columns(
        night_for(("first_bunco", 5), ("last_mini_bunco", 5), sets=1, targets=[1]), 500
    )
    for prize, rolled in (("prize_p0", "buncos"), ("prize_p1", "mini_buncos")):
        np.testing.assert_array_equal(nights[prize].sum(axis=1), nights[rolled].any(axis=1))
        assert (nights[rolled] >= nights[prize]).all()
