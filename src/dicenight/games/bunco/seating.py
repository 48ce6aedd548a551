"""Who sits where, from round to round. Both engines call these rules."""

from collections.abc import MutableSequence, Sequence
from typing import NamedTuple

from dicenight.games.bunco.outcomes import NOBODY, ROLLED_TARGET, RoomRules, TableRules
from dicenight.games.bunco.rules import SEATS, SIDES
from dicenight.games.bunco.table import (
    FIRST_ROLLER,
    NEW_TEAMS,
    SCOREKEEPER,
    Table,
    clear_table,
    is_ghost,
    partner_of,
    side_of,
)
from dicenight.plugin import draw, pick, shared, shared_out_of_line, shuffle

# What the draws of a night's own stream are for.
SEATING, ROUNDS, TARGETS, LUCK = range(4)


class Room(NamedTuple):
    """`seats` holds a player for each seat of each table. Ghosts have the highest numbers."""

    tables: Sequence[Table]
    seats: MutableSequence[int]
    # Each player's partner in each round, and scratch space for counting the distinct ones.
    partners: MutableSequence[int]
    met_by: MutableSequence[int]


@shared_out_of_line
def take_seats(room: Room, key: int, rules: TableRules) -> None:
    """Every seating in which no two ghosts are partners is equally likely."""
    attempt, ghosts_paired = 0, True
    while ghosts_paired:
        for seat in range(len(room.seats)):
            room.seats[seat] = seat
        shuffle(draw(draw(key, SEATING), attempt), room.seats, len(room.tables) * rules.seats)
        attempt, ghosts_paired = attempt + 1, False
        for seat in range(len(room.seats) if rules.has_teams else 0):
            ghosts_paired |= _both_ghosts(room.seats[seat], room.seats[partner_of(seat)], rules)


@shared
def _both_ghosts(one: int, other: int, rules: TableRules) -> bool:
    return min(one, other) >= rules.players


@shared_out_of_line
def open_round(
    room: Room, key: int, rules: TableRules, house: RoomRules, number: int, now: int
) -> None:
    """Make every table ready for the round with this `number`, from 0."""
    round_key, target = draw(draw(key, ROUNDS), number), house.targets[number]
    if target == ROLLED_TARGET:
        target = 1 + pick(draw(draw(key, TARGETS), number), SIDES)
    midway = house.rounds_with_one_partner > 1 and number % house.rounds_with_one_partner > 0
    for place in range(len(room.tables)):
        table = room.tables[place]
        table.key, table.head = draw(round_key, place), place == 0
        table.round, table.target, table.began = number + 1, target, now
        if house.scorekeeper_starts:
            _appoint_scorekeeper(table, rules, room.seats, place * SEATS)
        for seat in range(SEATS):
            table.players[seat] = room.seats[place * SEATS + seat]
        if number > 0 and rules.has_teams:
            _form_teams(table, rules, midway or place < house.tables_keeping_partners)
        for seat in range(SEATS):
            roller = partner_of(seat) if is_ghost(table, rules, seat) else seat
            table.rollers[seat] = table.players[roller]
        table.first_roller = _first_roller(table, rules, house)
        clear_table(table)


@shared
def _first_roller(table: Table, rules: TableRules, house: RoomRules) -> int:
    for seat in range(SEATS if house.scorekeeper_starts else 0):
        if table.players[seat] == table.scorekeeper:
            return seat
    return pick(draw(table.key, FIRST_ROLLER), rules.seats)


@shared_out_of_line
def _appoint_scorekeeper(table: Table, rules: TableRules, seats: Sequence[int], first: int) -> None:
    """She keeps the job while she stays. Then it goes by lot: to one who has stayed, if any has.

    The table still has the last round's players; this round's are in `seats`, from `first` on.
    """
    best, chosen = (NOBODY, 0), NOBODY
    for seat in range(SEATS):
        player, seniority = seats[first + seat], 0
        for earlier in range(SEATS if table.round > 1 else 0):
            if table.players[earlier] == player:
                seniority = 2 if player == table.scorekeeper else 1
        claim = (seniority, pick(draw(draw(table.key, SCOREKEEPER), seat), 1 << 31))
        if player < rules.players and claim > best:
            best, chosen = claim, player
    table.scorekeeper = chosen


@shared
def _form_teams(table: Table, rules: TableRules, keep_partners: bool) -> None:
    """Two pairs have arrived, each in neighbouring seats."""
    chance = pick(draw(table.key, NEW_TEAMS), 4)
    one, other = chance & 1, 2 + (chance >> 1)
    if not keep_partners and (
        _both_ghosts(table.players[one], table.players[other], rules)
        or _both_ghosts(table.players[one ^ 1], table.players[other ^ 1], rules)
    ):
        other ^= 1
    second, third = (other, one ^ 1) if keep_partners else (one ^ 1, other)
    players = table.players
    seated = players[one], players[second], players[third], players[other ^ 1]
    players[0], players[1], players[2], players[3] = seated


@shared_out_of_line
def change_tables(room: Room, rules: TableRules, house: RoomRules) -> None:
    """Send the pairs to their next tables."""
    for place in range(len(room.tables) if rules.has_teams else 0):
        table = room.tables[place]
        for seat in range(SEATS):
            lost = side_of(seat, rules) != table.winner
            room.seats[house.moves[2 * place + lost] + (seat >> 1)] = table.players[seat]
