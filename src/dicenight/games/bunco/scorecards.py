"""What is recorded of each player and of the night. Both engines call these rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from dicenight.games.bunco.outcomes import NOBODY, RoomRules, TableRules, Word
from dicenight.games.bunco.rules import SEATS
from dicenight.games.bunco.seating import LUCK, Room
from dicenight.games.bunco.table import Table, partner_of, side_of
from dicenight.plugin import draw, shared, shared_out_of_line

ROLES = ("partner", "opponent", "elsewhere")
ROLE_METRICS = ("wins", "points", "points_rolled", "buncos")
_PARTNER, _OPPONENT, _ELSEWHERE = range(len(ROLES))
_PER_ROLE = len(ROLE_METRICS)
_ROLE_TOTALS = len(ROLES) * _PER_ROLE


@dataclass(slots=True)
class Card:
    """One player's scorecard."""

    wins: int = 0
    losses: int = 0
    points: int = 0
    points_rolled: int = 0
    buncos: int = 0
    mini_buncos: int = 0
    wipe_outs: int = 0
    rolls: int = 0
    head_rounds: int = 0
    head_wins: int = 0
    head_points: int = 0
    partners: int = 0
    holding: int = 0
    fumbles: int = 0
    miscounts: int = 0
    timeouts: int = 0
    # On the clock, or 0 for none. The last two are kept only where there are prizes.
    last_bunco_at: int = 0
    first_bunco_at: int = 0
    last_mini_bunco_at: int = 0
    luck: Word = 0


@dataclass(slots=True)
class Night:
    """What is recorded of the room as a whole."""

    key: Word = 0
    duration: int = 0
    playing: int = 0
    ties: int = 0
    head_rolls: int = 0
    first_team_wins: int = 0
    by_role: Annotated[list[int], ("i8", _ROLE_TOTALS)] = field(
        default_factory=lambda: [0] * _ROLE_TOTALS
    )


@shared_out_of_line
def close_round(
    room: Room, night: Night, cards: Sequence[Card], rules: TableRules, house: RoomRules, now: int
) -> None:
    """The last table has finished: fill in the cards."""
    night.duration = now
    night.playing += now - room.tables[0].began
    for place in range(len(room.tables)):
        table = room.tables[place]
        night.ties += table.tied
        if table.head:
            night.first_team_wins += side_of(table.first_roller, rules) == table.winner
        if house.focus != NOBODY:
            _note_roles(night, table, rules, house.focus)
        for seat in range(SEATS):
            night.head_rolls += table.rolls[seat] if table.head else 0
            _fill_card(cards, table, rules, house, seat)
            entry = table.players[seat] * len(house.targets) + table.round - 1
            room.partners[entry] = table.players[partner_of(seat)]


@shared
def _fill_card(
    cards: Sequence[Card], table: Table, rules: TableRules, house: RoomRules, seat: int
) -> None:
    card, side = cards[table.players[seat]], side_of(seat, rules)
    won = side == table.winner
    card.wins += won
    card.losses += not won
    card.points += table.totals[side]
    card.points_rolled += table.points_rolled[seat]
    card.mini_buncos += table.mini_buncos[seat]
    card.wipe_outs += table.wipe_outs[seat]
    card.rolls += table.rolls[seat]
    gets_buncos = cards[table.rollers[seat]] if house.partner_gets_ghost_buncos else card
    gets_buncos.buncos += table.buncos[seat]
    gets_buncos.last_bunco_at = max(gets_buncos.last_bunco_at, table.last_bunco_at[seat])
    if house.has_prizes:
        last_mini = max(gets_buncos.last_mini_bunco_at, table.last_mini_bunco_at[seat])
        first_bunco = _earlier(gets_buncos.first_bunco_at, table.first_bunco_at[seat])
        gets_buncos.last_mini_bunco_at, gets_buncos.first_bunco_at = last_mini, first_bunco
    if house.has_mishaps:
        card.fumbles += table.fumbles[seat]
        card.miscounts += table.miscounts[seat]
        card.timeouts += table.timeouts[seat]
    cards[table.rollers[seat]].holding += table.holding[seat]
    if table.head:
        card.head_rounds += 1
        card.head_wins += won
        card.head_points += table.totals[side]


@shared
def _earlier(one: int, other: int) -> int:
    """The earlier of two times on a card, where 0 stands for none."""
    return min(one, other) if min(one, other) else max(one, other)


@shared_out_of_line
def _note_roles(night: Night, table: Table, rules: TableRules, focus: int) -> None:
    focus_side = NOBODY
    for seat in range(SEATS):
        if table.players[seat] == focus:
            focus_side = side_of(seat, rules)
    for seat in range(SEATS):
        if table.players[seat] != focus:
            side = side_of(seat, rules)
            role = _PARTNER if side == focus_side else _OPPONENT
            first = _PER_ROLE * (_ELSEWHERE if focus_side == NOBODY else role)
            night.by_role[first] += side == table.winner
            night.by_role[first + 1] += table.totals[side]
            night.by_role[first + 2] += table.points_rolled[seat]
            night.by_role[first + 3] += table.buncos[seat]


@shared_out_of_line
def close_night(
    room: Room, night: Night, cards: Sequence[Card], rules: TableRules, rounds: int
) -> None:
    for player in range(len(cards)):
        cards[player].luck = draw(draw(night.key, LUCK), player)
        room.met_by[player] = NOBODY
    for player in range(len(cards) if rules.has_teams else 0):
        for number in range(rounds):
            partner = room.partners[player * rounds + number]
            cards[player].partners += (room.met_by[partner] != player) & (partner < rules.players)
            room.met_by[partner] = player
