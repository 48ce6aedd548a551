"""The same nights, compiled: the arrays that go in, and the loop over nights and rounds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from dicenight.games.bunco.limits import size_of
from dicenight.games.bunco.luck.charts import Guide, guide_for_kernel
from dicenight.games.bunco.luck.terms import Fortune, read_fortunes, settle_round
from dicenight.games.bunco.luck.weighing import Ledger, has_share, open_ledger, weigh_roll
from dicenight.games.bunco.metrics import read_cards
from dicenight.games.bunco.outcomes import (
    LOST_TURN,
    NOBODY,
    Outcome,
    RoomRules,
    TableRules,
    outcomes_by_faces,
    overlooked_hit,
    room_rules,
    table_count,
    table_rules,
)
from dicenight.games.bunco.rules import SEATS, SIDES, Scoring
from dicenight.games.bunco.scorecards import Card, Night, close_night, close_round
from dicenight.games.bunco.seating import Room, change_tables, open_round, take_seats
from dicenight.games.bunco.table import (
    FINISHED,
    PLAYING,
    Table,
    apply_special,
    best_total,
    clear_table,
    goal_of,
    is_ghost,
    judge_table,
    lead_of,
    outlasts_bell,
    roll_stream,
    scramble,
    side_of,
    situation_of,
    stop_for_bell,
    tally_lost_turn,
    tally_mishaps,
    tally_roll,
    timer_ends,
)
from dicenight.plugin import (
    LATEST,
    MOST_ROLLS,
    ActionRow,
    Columns,
    Compiled,
    LogRecords,
    Pace,
    RoundRow,
    Setup,
    StandingRow,
    as_records,
    check_progress,
    draw,
    draw_speeds,
    pick,
    replication_key,
    seldom,
    shared,
    shared_out_of_line,
    strides,
)

# What the loop over rolls reads, and what is made ready for it as a table begins to play.

# About the rolls of a table in a round. The processor makes several of their draws at once.
AHEAD = 48
_CACHE_LINE = 64


@dataclass
class Ahead:
    """The draws of a table's coming rolls."""

    words: Annotated[list[int], ("u8", AHEAD)]
    throws: Annotated[list[int], ("u4", AHEAD)]
    fumbles: Annotated[list[int], ("u4", AHEAD)]
    miscounts: Annotated[list[int], ("u4", AHEAD)]
    stream: Annotated[int, "u8"]
    drawn: int


class Lookups(NamedTuple):
    """What a roll is read from. The last two are scratch space.

    `outcomes` is by [target, for a ghost, throw]. An overlooked hit and a lost turn come last.
    A throw that differs for a ghost is `special` for a player too.
    """

    outcomes: Any
    paces: Sequence[Pace]
    numbers: Sequence[float]
    # By seat.
    strides: Sequence[strides.Stride]
    ahead: Ahead


def scratch_space() -> tuple[Any, Any]:
    """`ahead` starts a cache line, so that no vector that is stored in it straddles two."""
    kind = as_records(Ahead, []).dtype
    space = np.zeros(kind.itemsize + _CACHE_LINE, np.uint8)
    ahead = np.ndarray(1, kind, space.data, -space.ctypes.data % _CACHE_LINE)[0]
    return np.zeros(SEATS, as_records(strides.Stride, []).dtype), ahead


@shared
def prepare(lookups: Lookups, table: Table, rules: TableRules, extras: bool) -> bool:
    """Does anybody at the table have a strategy?"""
    lookups.ahead.stream, lookups.ahead.drawn = roll_stream(table), 0
    watchful = False
    # An empty seat has no pace, so it takes the first seat's.
    for seat in range(SEATS):
        pace = lookups.paces[table.rollers[0 if extras and seat >= rules.seats else seat]]
        strides.begin_round(lookups.strides[seat], pace, table.began, extras)
        watchful |= pace.strategic
    for seat in range(rules.seats if watchful else 0):
        pace = lookups.paces[table.rollers[seat]]
        strides.begin_watching(lookups.strides[seat], pace, lookups.numbers)
    return watchful


@shared
def draw_ahead(ahead: Ahead, throws: int, extras: bool) -> None:
    """`seldom` keeps these loops apart: their vectors would crowd the loop over rolls."""
    if extras:
        _draw_throws_and_mishaps(ahead, throws)
    else:
        _draw_throws(ahead, throws)
    ahead.drawn += AHEAD


@shared_out_of_line
def _draw_throws(ahead: Ahead, throws: int) -> None:
    seldom()
    stream, first = ahead.stream, ahead.drawn
    for at in range(AHEAD):
        word = draw(stream, first + at)
        ahead.words[at], ahead.throws[at] = word, pick(word, throws)


@shared_out_of_line
def _draw_throws_and_mishaps(ahead: Ahead, throws: int) -> None:
    seldom()
    stream, first = ahead.stream, ahead.drawn
    for at in range(AHEAD):
        word = draw(stream, first + at)
        ahead.words[at], ahead.throws[at] = word, pick(word, throws)
        ahead.fumbles[at], ahead.miscounts[at] = strides.mishap_draws(word)


# One table's round, compiled. The loop over rolls is here, with all that makes it fast.

# Spares a look-up the test for a negative index.
_unsigned: Any = strides.as_word


@shared
def play_table(  # noqa: C901
    table: Table,
    rules: TableRules,
    lookups: Lookups,
    bell: int,
    rolls: int,
    extras: bool,
    one_timing: bool,
    guide: Guide | None,
    ledger: Any,
    log: "Log | None",
) -> int:
    """Play a table to its end, or until the night passes a limit. Returns the night's `rolls`.

    Without a `guide`, numba leaves out all that concerns luck.
    """
    outcomes = lookups.outcomes[table.target - 1]
    throws = _unsigned(outcomes.shape[1] - 2)
    now, seat, at = table.began, _unsigned(table.first_roller), _unsigned(AHEAD)
    horizon, watch_from = min(bell, LATEST), goal_of(table, rules)
    if log is not None:
        horizon = -1
    ahead, numbers, watchful = (
        lookups.ahead,
        lookups.numbers,
        prepare(lookups, table, rules, extras),
    )
    while True:
        if at == AHEAD:
            draw_ahead(ahead, throws, extras)
            at = _unsigned(0)
        here, at, stride = at, _unsigned(at + 1), lookups.strides[seat]
        word, throw = ahead.words[here], _unsigned(ahead.throws[here])
        slowness, risks = stride.slowness, (ahead.fumbles[here] + 0, ahead.miscounts[here] + 0)
        if watchful:
            pace = lookups.paces[table.rollers[seat]]
            situation = situation_of(table, rules, seat, now)
            slowness, risks = strides.follow_strategy(
                stride, pace, numbers, situation, risks, extras
            )
        ends = strides.usual_ends(stride, numbers, word, slowness, extras, one_timing)
        outcome, (_, rolled, scored) = outcomes[0, throw], ends
        start, now = now, now + scored

        # Nine rolls in ten need only be tallied.
        if (
            not (extras and strides.may_go_wrong(stride, risks))
            and not outcome.special
            and not (extras and scored > rules.shot_clock)
            and now <= horizon
            and table.totals[side_of(seat, rules)] + outcome.points < watch_from
        ):
            if guide is not None and has_share(guide, table, True, start, bell):
                moments = start, start + rolled, now
                weigh_roll(ledger, guide, table, rules, seat, word, moments, bell)
            next_seat = _next_seat(rules, seat + outcome.ends_turn, extras)
            tally_roll(table, rules, seat, outcome, scored)
            seat = next_seat
            continue

        fumbled = miscounted = False
        if extras and strides.may_go_wrong(stride, risks):
            pace = lookups.paces[table.rollers[seat]]
            draws = ahead.fumbles[here], ahead.miscounts[here]
            _, rolled, scored, fumbled, miscounted = strides.add_mishaps(
                pace, slowness, draws, ends
            )
            now = start + scored
        too_slow, moments = extras and rolled > rules.shot_clock, (start, start + rolled, now)
        ghost = _unsigned(int(is_ghost(table, rules, seat)))
        if too_slow:
            throw, now = _unsigned(throws + 1), start + rules.shot_clock
        elif miscounted and outcomes[ghost, throw].plain_hit:
            throw = throws
        outcome, roller = outcomes[ghost, throw], seat
        if outcome.scramble:
            now += _scramble(table, rules, lookups, word, start)
        counts = now <= bell or outlasts_bell(table, rules, bell, start, moments[1])
        if guide is not None and not too_slow and has_share(guide, table, counts, start, bell):
            weigh_roll(ledger, guide, table, rules, seat, word, moments, bell)
        if counts:
            _tally(table, rules, seat, outcome, now - start, too_slow, fumbled, extras)
            if outcome.special or table.totals[side_of(seat, rules)] >= watch_from:
                watch_from = _follow_up(table, rules, seat, outcome, now, bell)
            seat = _next_seat(rules, seat + table.turn_is_new, extras)
        else:
            now, watch_from = _stop(table, rules, seat, start, bell), 0
        if log is not None:
            _log_roll(log, table, rules, roller, start, now, counts and not too_slow)
        # Any throw can be a bunco, so a night cannot pass the limit of rolls by much unseen.
        all_rolls: int = rolls + ahead.drawn - AHEAD + at
        if table.stage == FINISHED or now > LATEST or all_rolls > MOST_ROLLS:
            table.finished_at = now
            return all_rolls


@shared
def _tally(
    table: Table,
    rules: TableRules,
    seat: int,
    outcome: Outcome,
    length: int,
    too_slow: bool,
    fumbled: bool,
    extras: bool,
) -> None:
    if too_slow:
        tally_lost_turn(table, seat, length)
    else:
        tally_roll(table, rules, seat, outcome, length)
        if extras:
            tally_mishaps(table, seat, outcome, fumbled)


@shared
def _next_seat(rules: TableRules, seat: int, extras: bool) -> Any:
    if extras:
        return _unsigned(0) if _unsigned(seat) == _unsigned(rules.seats) else _unsigned(seat)
    return _unsigned(seat & (SEATS - 1))


@shared_out_of_line
def _stop(table: Table, rules: TableRules, seat: int, start: int, bell: int) -> int:
    """The bell cuts a roll off, or has rung before it. Returns the time then."""
    seldom()
    now = max(start, bell)
    stop_for_bell(table, rules, seat, start, now)
    return now


@shared_out_of_line
def _scramble(table: Table, rules: TableRules, lookups: Lookups, word: int, start: int) -> int:
    seldom()
    return scramble(table, rules, lookups.paces, lookups.numbers, word, start)


@shared_out_of_line
def _follow_up(
    table: Table, rules: TableRules, seat: int, outcome: Outcome, now: int, bell: int
) -> int:
    """Returns the total from which the next ordinary roll needs following up."""
    seldom()
    apply_special(table, rules, seat, outcome, now)
    judge_table(table, rules, side_of(seat, rules), outcome, now, bell)
    goal = goal_of(table, rules)
    return goal if table.stage == PLAYING and best_total(table, NOBODY) < goal else 0


@dataclass
class Cursor:
    """Where the log stands. The counts of rows go on when an array is full."""

    replication: int
    table: int
    actions: int
    standings: int
    rounds: int
    # By side, as last logged.
    totals: Annotated[list[int], ("i8", SEATS)]


class Log(NamedTuple):
    cursor: Cursor
    actions: Sequence[ActionRow]
    standings: Sequence[StandingRow]
    rounds: Sequence[RoundRow]


@shared_out_of_line
def _log_roll(
    log: Log, table: Table, rules: TableRules, seat: int, start: int, end: int, counted: bool
) -> None:
    cursor, side = log.cursor, side_of(seat, rules)
    if counted or end > start:
        row = log.actions[min(cursor.actions, len(log.actions) - 1)]
        row.replication, row.round, row.table = cursor.replication, table.round, cursor.table
        row.player, row.side, row.counted = table.players[seat], side, counted
        row.start, row.end = start, end
        row.total, row.lead = table.totals[side], lead_of(table, rules, side)
        cursor.actions += 1
    for other in range(rules.sides):
        if table.totals[other] != cursor.totals[other]:
            new = log.standings[min(cursor.standings, len(log.standings) - 1)]
            new.replication, new.round, new.table = cursor.replication, table.round, cursor.table
            new.time, new.side = end, other
            new.score = cursor.totals[other] = table.totals[other]
            cursor.standings += 1


@shared_out_of_line
def _log_round(log: Log, table: Table, rules: TableRules) -> None:
    cursor = log.cursor
    for seat in range(rules.seats):
        row, side = log.rounds[cursor.rounds], side_of(seat, rules)
        row.replication, row.round, row.table = cursor.replication, table.round, cursor.table
        row.player, row.side = table.players[seat], side
        row.total, row.won = table.totals[side], side == table.winner
        cursor.totals[side] = 0
        cursor.rounds += 1


class Accounts(NamedTuple):
    """Where luck is reckoned: a ledger for each table, and the terms of each night."""

    guide: Guide
    ledgers: Sequence[Ledger]
    fortunes: Sequence[Sequence[Fortune]]
    longer: Any


def _loop_over_nights(extras: bool, one_timing: bool) -> Callable[..., None]:  # noqa: C901
    """Most nights need none of the `extras`, and get machine code without them."""

    @shared_out_of_line
    def play(
        table: Table,
        rules: TableRules,
        lookups: Lookups,
        bell: int,
        rolls: int,
        guide: Guide | None,
        ledger: Any,
        log: Log | None,
    ) -> int:
        return play_table(
            table, rules, lookups, bell, rolls, extras, one_timing, guide, ledger, log
        )

    @shared
    def rehearse(room: Room, rules: TableRules, lookups: Lookups, bell: int, rolls: int) -> int:
        """Find the earliest bell. Keyed streams let the tables play again."""
        for table in room.tables:
            play(table, rules, lookups, bell, rolls, None, None, None)
            bell = min(bell, table.rang_at)
            clear_table(table)
        return bell

    def play_nights(
        room: Room,
        nights: Sequence[Night],
        cards: Sequence[Sequence[Card]],
        rules: TableRules,
        house: RoomRules,
        lookups: Lookups,
        any_may_ring: bool,
        seed: int,
        first: int,
        luck: Accounts | None,
        log: Log | None,
    ) -> None:
        for index in range(len(nights)):
            night, now, rolls = nights[index], 0, 0
            night.key = replication_key(seed, first + index)
            take_seats(room, night.key, rules)
            if extras:
                draw_speeds(lookups.paces, lookups.numbers, night.key)
            for number in range(len(house.targets)):
                now += house.pauses[number]
                open_round(room, night.key, rules, house, number, now)
                # Tables touch only through the bell, so once that is known each plays alone.
                bell = timer_ends(room.tables[0], rules)
                if any_may_ring:
                    bell = rehearse(room, rules, lookups, bell, rolls)
                for place, table in enumerate(room.tables):
                    if log is not None:
                        log.cursor.replication, log.cursor.table = first + index, place + 1
                    if luck is None:
                        rolls = play(table, rules, lookups, bell, rolls, None, None, log)
                    else:
                        ledger = luck.ledgers[place]
                        open_ledger(ledger, luck.guide, table, rules, lookups.paces, bell)
                        rolls = play(table, rules, lookups, bell, rolls, luck.guide, ledger, log)
                    if log is not None:
                        _log_round(log, table, rules)
                    bell, now = min(bell, table.rang_at), max(now, table.finished_at)
                    check_progress(rolls, now)
                if luck is not None:
                    luck.longer[index] += settle_round(
                        luck.fortunes[index], luck.ledgers, luck.guide, room.tables, rules, house
                    )
                close_round(room, night, cards[index], rules, house, now)
                change_tables(room, rules, house)
            close_night(room, night, cards[index], rules, len(house.targets))

    return play_nights


@cache
def _kernel(extras: bool, one_timing: bool) -> Compiled:
    return Compiled(_loop_over_nights(extras, one_timing))


def log_nights(setup: Setup, seed: int, first: int, count: int) -> tuple[Columns, LogRecords]:
    """If the log turns out longer than was guessed, the nights are played again."""
    rounds = count * setup.rules.rounds * table_count(setup) * table_rules(setup).seats
    actions = standings = int(2 * count * size_of(setup).usual_rolls) + 1
    while True:
        cursor = _blank_records(Cursor, 1)[0]
        rows = map(_blank_records, (ActionRow, StandingRow, RoundRow), (actions, standings, rounds))
        records = LogRecords(*rows)
        columns = play_nights(setup, seed, first, count, Log(cursor, *records))
        fits = cursor["actions"] <= actions and cursor["standings"] <= standings
        actions, standings = cursor["actions"], cursor["standings"]
        if fits:
            written = records.actions[:actions], records.standings[:standings], records.rounds
            return columns, LogRecords(*written)
        standings = max(1, standings)


def play_nights(setup: Setup, seed: int, first: int, count: int, log: Log | None = None) -> Columns:
    tables = table_count(setup)
    seats = tables * SEATS
    rules, house = table_rules(setup), room_rules(setup)
    scoring, ghosts_scoring = setup.rules.scoring(), setup.rules.scoring(for_ghost=True)
    outcomes, any_rings = _outcome_records(scoring, ghosts_scoring)
    extras = house.has_mishaps or bool(setup.traits) or rules.seats < SEATS or log is not None
    nights, cards = _blank_records(Night, count), _blank_records(Card, (count, seats))
    luck = _accounts(setup, tables, count) if setup.remove_luck else None
    _kernel(extras, setup.paces.one_timing and not extras)(
        Room(
            tables=_blank_records(Table, tables),
            seats=_indices([0] * seats),
            partners=np.zeros(seats * setup.rules.rounds, np.uint32),  # type: ignore[arg-type]
            met_by=_numbers([0] * seats),
        ),
        nights,
        cards,
        as_records(TableRules, [rules])[0],
        house._replace(
            targets=_numbers(house.targets),
            pauses=_numbers(house.pauses),
            moves=_indices(house.moves),
        ),
        Lookups(outcomes, *setup.paces.for_kernel, *scratch_space()),
        rules.every_table_races or any_rings,
        np.uint64(seed),
        first,
        luck,
        log,
    )
    terms = read_fortunes(setup, luck.fortunes, luck.longer) if luck else {}
    return read_cards(setup, cards, nights) | terms


def _accounts(setup: Setup, tables: int, count: int) -> Accounts:
    fortunes = _blank_records(Fortune, (count, tables * SEATS))
    return Accounts(
        guide_for_kernel(setup), _blank_records(Ledger, tables), fortunes, np.zeros(count)
    )


@lru_cache(maxsize=16)
def _outcome_records(*scorings: Scoring) -> tuple[Any, bool]:
    """`Lookups.outcomes`, and whether any of them rings the bell."""
    distinct: dict[Outcome, int] = {}

    def row(scoring: Scoring, target: int) -> list[int]:
        thrown = outcomes_by_faces(scoring, target).values()
        outcomes = (*thrown, overlooked_hit(scoring), LOST_TURN)
        return [distinct.setdefault(outcome, len(distinct)) for outcome in outcomes]

    rows = {rule: [row(rule, face) for face in range(1, SIDES + 1)] for rule in set(scorings)}
    numbers = np.stack([rows[scoring] for scoring in scorings], axis=1)
    records = as_records(Outcome, distinct)[numbers]
    records["special"][:, 0] |= numbers[:, 0] != numbers[:, 1]
    return records, any(outcome.rings_bell for outcome in distinct)


def _numbers(values: Sequence[int]) -> Any:
    return np.array(values, np.int64)


def _indices(values: Sequence[int]) -> Any:
    return np.array(values, np.uint32)


def _blank_records(cls: type, shape: int | tuple[int, ...]) -> Any:
    return np.zeros(shape, as_records(cls, ()).dtype)
