"""What is measured of a Bunco night, and how it is read from the cards."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicenight.games.bunco.outcomes import (
    ghost_names,
    has_miscounts,
    seats_at_a_table,
    table_count,
)
from dicenight.games.bunco.prizes import TO_BE_EARNED, award, metrics_of, won_by
from dicenight.games.bunco.rules import SEATS, Rules
from dicenight.games.bunco.scorecards import ROLE_METRICS, ROLES
from dicenight.plugin import Columns, Metric, Payout, Rate, Setup, Stakes, to_seconds

_ANY_PRIZE = Metric("any_prize", "chance of a prize", better="more", kind="chance", headline=True)
_money = partial(Metric, kind="amount", money=True)
_WINNINGS = _money("winnings", "prize money", better="more", headline=True)
_PROFIT = _money("profit", "prize money less the buy-in", better="more", true_zero=False)
_UNPAID = _money(
    "unpaid",
    "prize money left unpaid",
    better="less",
    per="replication",
    sentence="On average, {} a night is left unpaid, since nobody has earned it.",
)


def _amounts(setup: Setup[Rules]) -> list[float]:
    return [prize.pays(setup.rules.buy_in * len(setup.players)) for prize in setup.rules.prizes]


def stakes(setup: Setup[Rules]) -> Stakes:
    rules = setup.rules
    amounts, metrics = _amounts(setup), metrics_of(rules.prizes)
    places: Counter[tuple[str, ...]] = Counter()
    payouts = {}
    for number, prize in sorted(enumerate(rules.prizes), key=lambda pair: -amounts[pair[0]]):
        places[prize.by] += 1
        words = won_by(prize.by[0], places[prize.by])
        payouts[number] = Payout(prize.name, words, amounts[number], metrics[number])
    listed = [payouts[number] for number in sorted(payouts)]
    return Stakes(pot=rules.buy_in * len(setup.players), prizes=listed, currencies=rules.currencies)


def prize_metrics(setup: Setup[Rules]) -> list[Metric]:
    rules = setup.rules
    found = [
        Metric(name, f"chance of the prize for {prize.name}", better="more", kind="chance")
        for name, prize in zip(metrics_of(rules.prizes), rules.prizes, strict=True)
    ]
    amounts = zip(rules.prizes, _amounts(setup), strict=True)
    paying = Counter(prize.by for prize, amount in amounts if amount)
    if rules.prizes:
        found.append(_ANY_PRIZE)
    if paying:
        found.append(_WINNINGS)
    if rules.buy_in:
        found.append(_PROFIT)
    if any(by[0] in TO_BE_EARNED or places > len(setup.players) for by, places in paying.items()):
        found.append(_UNPAID)
    return found


def lateness(at: NDArray[Any], luck: NDArray[Any]) -> NDArray[Any]:
    """0 for never. Some microseconds of luck decide between rolls at the same instant."""
    late: NDArray[Any] = (at > 0) * (at + (luck >> 44).astype(int))
    return late


def prize_columns(setup: Setup[Rules], cards: Any, columns: Columns) -> Columns:
    """`cards` are the `Card` records, and `columns` the metrics that were read from them."""
    rules = setup.rules
    if not (rules.prizes or rules.buy_in):
        return {}
    players, luck = len(setup.players), cards["luck"]
    standings = columns | {"luck": luck}
    wanted = {name.removeprefix("fewest_") for prize in rules.prizes for name in prize.by}
    # These rank by time, so that if the holder is out of the running, the next in line wins.
    if "fuzzy_die" in wanted:
        standings["fuzzy_die"] = lateness(cards["last_bunco_at"], luck)
    if "last_mini_bunco" in wanted:
        standings["last_mini_bunco"] = lateness(cards["last_mini_bunco_at"], luck)
    if "first_bunco" in wanted:
        first = lateness(cards["first_bunco_at"], luck)
        standings["first_bunco"] = (first > 0) * (2 * first.max(axis=1, keepdims=True) - first)
    awards = award(rules.prizes, _amounts(setup), standings, players, rules.one_prize_each)
    paid_in = rules.buy_in * (np.arange(cards.shape[1]) < players)
    return dict(zip(metrics_of(rules.prizes), awards.winners, strict=True)) | {
        _ANY_PRIZE.name: np.any(awards.winners, axis=0),
        _WINNINGS.name: awards.winnings,
        _PROFIT.name: awards.winnings - paid_in,
        _UNPAID.name: awards.unpaid,
    }


_ON_THE_CARD = (
    Metric("points", "scorecard points", better="more", headline=True, distribution=True),
    Metric("buncos", "buncos", better="more", headline=True),
    Metric("wins", "rounds won", better="more", headline=True),
    Metric("losses", "rounds lost", better="less"),
    Metric("points_rolled", "points from own rolls", better="more"),
    Metric("mini_buncos", "mini buncos", better="more"),
    Metric("rolls", "rolls that counted", better="more"),
    Metric("head_rounds", "rounds at the head table", better="more"),
    Metric("head_wins", "rounds won at the head table", better="more"),
    Metric("head_points", "points at the head table", better="more"),
    Metric("partners", "distinct partners met", better="more"),
)
_of_night = partial(Metric, better="less", per="replication")
_WORKED_OUT = (
    Metric("waiting", "time in rounds without the dice", better="less", kind="seconds"),
    Metric("fuzzy_die", "chance of holding the fuzzy die at the end", better="more", kind="chance"),
    _of_night("duration", "length of the night", kind="seconds", headline=True, distribution=True),
    _of_night("ties", "tables that needed a tie-break"),
    _of_night("head_rolls", "rolls in a head-table round", kind="amount"),
    _of_night(
        "first_team_wins",
        "share of head-table rounds won by the side that rolls first",
        kind="amount",
    ),
)
_WIPE_OUTS = Metric("wipe_outs", "wipe-outs rolled", better="less")
_MISCOUNTS = Metric("miscounts", "hits overlooked", better="less")
_TIMEOUTS = Metric("timeouts", "turns lost to the shot clock", better="less")
_HEAD_GAP = _of_night(
    "head_gap",
    "head-table rounds between the most and the fewest",
    sentence="In a night, the rotation gives the luckiest player {} more head-table rounds "
    "than the unluckiest.",
)


def metrics(setup: Setup[Rules]) -> list[Metric]:
    found = [*_ON_THE_CARD, *_WORKED_OUT]
    if setup.rules.wipe_out or any(roll.wipes_out for roll in setup.rules.special_rolls):
        found.append(_WIPE_OUTS)
    if has_miscounts(setup):
        found.append(_MISCOUNTS)
    if setup.rules.shot_clock:
        found.append(_TIMEOUTS)
    if table_count(setup) > 1:
        found.append(_HEAD_GAP)
    return [*found, *prize_metrics(setup), *_role_metrics(setup)]


def _role_metrics(setup: Setup[Rules]) -> list[Metric]:
    meanings = {metric.name: metric.meaning for metric in _ON_THE_CARD}
    who = {
        "partner": f"as {setup.focus}'s partner",
        "opponent": f"as {setup.focus}'s opponent",
        "elsewhere": f"away from {setup.focus}",
    }
    of_night = partial(_of_night, better="more", kind="amount")
    roles = _seats_by_role(setup)
    found = [
        of_night(f"{role}_{name}", f"{meanings[name]} {who[role]}")
        for role in roles
        for name in ROLE_METRICS
    ]
    if "partner" in roles:
        sentence = f"A whole night {who['partner']}, not opponent, changes the rounds won by {{}}."
        meaning = "wins as partner less those as opponent"
        found.append(of_night("partner_edge", meaning, sentence=sentence, true_zero=False))
    return found


def _seats_by_role(setup: Setup[Rules]) -> dict[str, int]:
    team = setup.rules.team_size
    seats = (team - 1, seats_at_a_table(setup) - team, SEATS * (table_count(setup) - 1))
    return {role: count for role, count in zip(ROLES, seats, strict=True) if count and setup.focus}


def rates(setup: Setup[Rules]) -> list[Rate]:
    def at_side(name: str) -> Callable[[Columns], Any]:
        return lambda cards: cards[name] - cards[f"head_{name}"]

    def side_rounds(cards: Columns) -> Any:
        return setup.rules.rounds - cards["head_rounds"]

    wins, points, rounds = map(itemgetter, ("head_wins", "head_points", "head_rounds"))
    return [
        Rate("head_win_rate", "share of head-table rounds won", wins, rounds),
        Rate("side_win_rate", "share of side-table rounds won", at_side("wins"), side_rounds),
        Rate("head_round_points", "points a head-table round", points, rounds),
        Rate("side_round_points", "points a side-table round", at_side("points"), side_rounds),
    ]


def read_cards(setup: Setup[Rules], cards: Any, nights: Any) -> Columns:
    """From one `Night` record and one row of `Card` records for each night."""
    rules = setup.rules
    cards = cards[:, : len(setup.players) + len(ghost_names(setup))]
    latest = lateness(cards["last_bunco_at"], cards["luck"])
    tallied = (*_ON_THE_CARD, _WIPE_OUTS, _MISCOUNTS, _TIMEOUTS)
    columns = {metric.name: cards[metric.name] for metric in tallied}
    columns |= {
        "waiting": to_seconds(nights["playing"][:, None] - cards["holding"]),
        "fuzzy_die": (latest > 0) & (latest.argmax(axis=1)[:, None] == np.arange(cards.shape[1])),
        "duration": to_seconds(nights["duration"]),
        "ties": nights["ties"],
        "head_gap": np.ptp(cards["head_rounds"][:, : len(setup.players)], axis=1),
        "head_rolls": nights["head_rolls"] / rules.rounds,
        "first_team_wins": nights["first_team_wins"] / rules.rounds,
    }
    columns |= prize_columns(setup, cards, columns)
    by_role = nights["by_role"].reshape(len(nights), len(ROLES), len(ROLE_METRICS))
    for role, seats in _seats_by_role(setup).items():
        for index, name in enumerate(ROLE_METRICS):
            columns[f"{role}_{name}"] = by_role[:, ROLES.index(role), index] / seats
    if "partner_wins" in columns:
        columns["partner_edge"] = columns["partner_wins"] - columns["opponent_wins"]
    fumbles = {"fumbles": cards["fumbles"]} if setup.fumbles else {}
    return {metric.name: columns[metric.name] for metric in metrics(setup)} | fumbles
