"""The same nights, compiled: the loop over nights, rounds and rolls, and the arrays that go in.

One kernel serves every scenario, so that it is compiled once. Only a table's loop has variants.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from dicenight.games.bunco.limits import size_of
from dicenight.games.bunco.luck.charts import Guide, Odds, Roller, Surprise, guide_for_kernel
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
from dicenight.games.bunco.rules import SEATS, SIDES, Rules, Scoring
from dicenight.games.bunco.scorecards import Card, Night, close_night, close_round
from dicenight.games.bunco.seating import Room, change_tables, open_round, take_seats
from dicenight.games.bunco.table import (
    FINISHED,
    PLAYING,
    Table,
    best_total,
    clear_table,
    goal_of,
    is_ghost,
    judge_table,
    lead_of,
    outlasts_bell,
    record_roll,
    roll_stream,
    scramble,
    side_of,
    situation_of,
    stop_for_bell,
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
    RoundPace,
    RoundRow,
    Setup,
    Situation,
    StandingRow,
    as_records,
    as_word,
    blank_records,
    check_progress,
    draw,
    draw_speeds,
    mishap_draws,
    pick,
    replication_key,
    seldom,
    settle_pace,
    shared,
    shared_out_of_line,
    time_roll,
    time_usual_roll,
)

# About the rolls of a table in a round. The processor makes several of their draws at once.
_AHEAD = 48
_CACHE_LINE = 64


@dataclass
class Draws:
    """The draws of a table's coming rolls. A throw is a place in `all_throws`."""

    words: Annotated[list[int], ("u8", _AHEAD)]
    throws: Annotated[list[int], ("u4", _AHEAD)]
    fumbles: Annotated[list[float], ("f8", _AHEAD)]
    miscounts: Annotated[list[float], ("f8", _AHEAD)]
    stream: Annotated[int, "u8"]
    drawn: int


class Lookups(NamedTuple):
    """What a roll is read from."""

    # Indexed [target, is a ghost, throw]. An overlooked hit and a lost turn follow the throws.
    # A throw that differs for a ghost is `special` for a player too.
    outcomes: Any
    paces: Sequence[Pace]
    numbers: Sequence[float]
    # Four seats at a table, no shot clock, and nobody with traits.
    plain: bool
    # Scratch space.
    by_seat: Sequence[RoundPace]
    draws: Draws


class Accounts(NamedTuple):
    """Where luck is reckoned: a ledger for each table, and the terms of each night, if any."""

    guide: Guide
    ledgers: Sequence[Ledger]
    fortunes: Sequence[Sequence[Fortune]]
    longer: Any


@dataclass
class Cursor:
    """Where the log stands. The counts of rows go on when an array is full."""

    replication: int
    table: int
    actions: int
    standings: int
    rounds: int
    # Each side's total, as last logged.
    totals: Annotated[list[int], ("i8", SEATS)]


class LogArrays(NamedTuple):
    cursor: Cursor
    actions: Sequence[ActionRow]
    standings: Sequence[StandingRow]
    rounds: Sequence[RoundRow]


class Books(NamedTuple):
    """The luck ledger and the log, as one table sees them."""

    guide: Guide
    ledger: Ledger
    log: LogArrays
    logs: bool


@Compiled
def _play_nights(  # noqa: C901
    room: Room,
    nights: Sequence[Night],
    cards: Sequence[Sequence[Card]],
    rules: TableRules,
    house: RoomRules,
    lookups: Lookups,
    luck: Accounts,
    log: LogArrays,
    any_may_ring: bool,
    seed: int,
    first: int,
) -> None:
    for index in range(len(nights)):
        night, now, rolls = nights[index], 0, 0
        night.key, log.cursor.replication = replication_key(seed, first + index), first + index
        take_seats(room, night.key, rules)
        if not lookups.plain:
            draw_speeds(lookups.paces, lookups.numbers, night.key)
        for number in range(len(house.targets)):
            now += house.pauses[number]
            open_round(room, night.key, rules, house, number, now)
            # Tables touch only through the bell, so once that is known each plays alone. If any
            # may ring it, all first play a rehearsal, with the same draws, to find the earliest.
            bell = timer_ends(room.tables[0], rules)
            for rehearses in range(int(any_may_ring), -1, -1):
                logs = len(log.rounds) > 0 and not rehearses
                for place in range(len(room.tables)):
                    table, log.cursor.table = room.tables[place], place + 1
                    books = Books(luck.guide, luck.ledgers[place], log, logs)
                    if len(luck.longer) and not rehearses:
                        open_ledger(books.ledger, luck.guide, table, rules, lookups.paces, bell)
                        so_far = _play_and_weigh(table, rules, lookups, books, bell, rolls)
                    elif lookups.plain:
                        so_far = _play_plain(table, rules, lookups, books, bell, rolls)
                    else:
                        so_far = _play_any(table, rules, lookups, books, bell, rolls)
                    bell = min(bell, table.rang_at)
                    if logs:
                        _log_round(log, table, rules)
                    if rehearses:
                        clear_table(table)
                    else:
                        rolls, now = so_far, max(now, table.finished_at)
                        check_progress(rolls, now)
            if len(luck.longer):
                luck.longer[index] += settle_round(
                    luck.fortunes[index], luck.ledgers, luck.guide, room.tables, rules, house
                )
            close_round(room, night, cards[index], rules, house, now)
            change_tables(room, rules, house)
        close_night(room, night, cards[index], rules, len(house.targets))


def _variant(weighs: bool, plain: bool) -> Callable[..., int]:
    """`_play_table` as machine code of its own, without what these constants rule out."""

    @shared_out_of_line
    def play(
        table: Table, rules: TableRules, lookups: Lookups, books: Books, bell: int, rolls: int
    ) -> int:
        is_plain = lookups.plain if weighs else plain
        return _play_table(table, rules, lookups, books, bell, rolls, weighs, is_plain)

    return play


_play_plain, _play_any = _variant(weighs=False, plain=True), _variant(weighs=False, plain=False)
_play_and_weigh = _variant(weighs=True, plain=False)


@shared
def _play_table(  # noqa: C901
    table: Table,
    rules: TableRules,
    lookups: Lookups,
    books: Books,
    bell: int,
    rolls: int,
    weighs: bool,
    plain: bool,
) -> int:
    """Play a table to its end, or until the night passes a limit. Returns the night's `rolls`."""
    outcomes, paces, numbers, _, by_seat, draws = lookups
    guide, ledger, log, logs = books
    draws.stream, draws.drawn = roll_stream(table), 0
    outcomes, throws = outcomes[as_word(table.target - 1)], as_word(outcomes.shape[2] - 2)
    now, seat, at = table.began, as_word(table.first_roller), as_word(_AHEAD)
    # A roll needs a closer look if it ends after the `horizon`, or reaches the `goal`.
    horizon, goal = -1 if logs else min(bell, LATEST), goal_of(table, rules)
    varied, situation = False, Situation(table.head, 0, 0, table.round, 0, now)
    for each in range(SEATS):
        if plain or each < rules.seats:
            pace = paces[table.rollers[each]]
            varied |= settle_pace(by_seat[each], pace, numbers, situation, not plain)
    while True:
        if at == _AHEAD:
            _draw_ahead(draws, throws, plain)
            at = as_word(0)
        word, throw = draws.words[at], as_word(draws.throws[at])
        risks, at = (draws.fumbles[at], draws.miscounts[at]), as_word(at + 1)
        if varied:
            situation = situation_of(table, rules, seat, now)
        rolled, scored, sure = time_usual_roll(
            by_seat[seat], numbers, word, risks, situation, varied, not plain
        )
        outcome, start, now = outcomes[0, throw], now, now + scored

        # Nine rolls in ten need only be tallied.
        if (
            sure
            and not outcome.special
            and (plain or scored <= rules.shot_clock)
            and now <= horizon
            and table.totals[side_of(seat, rules)] + outcome.points < goal
        ):
            if weighs:
                times = start, start + rolled, now
                weigh_roll(ledger, guide, table, rules, seat, word, times, bell)
            following = _next_seat(rules, seat, outcome.ends_turn, plain)
            tally_roll(table, rules, seat, outcome, scored)
            seat = following
            continue

        fumbled = miscounted = False
        if not sure:
            _, rolled, scored, fumbled, miscounted = _time_in_full(
                table, rules, lookups, seat, word, start
            )
        now, too_slow = start + scored, not plain and rolled > rules.shot_clock
        times, ghost = (start, start + rolled, now), as_word(int(is_ghost(table, rules, seat)))
        if too_slow:
            throw, now = as_word(throws + 1), start + rules.shot_clock
        elif miscounted and outcomes[ghost, throw].plain_hit:
            throw = throws
        outcome = outcomes[ghost, throw]
        if outcome.scramble:
            now += scramble(table, rules, paces, numbers, word, start)
        counts = now <= bell or outlasts_bell(table, rules, bell, start, start + rolled)
        if weighs and not too_slow and has_share(guide, table, counts, start, bell):
            weigh_roll(ledger, guide, table, rules, seat, word, times, bell)
        if counts:
            record_roll(table, rules, seat, outcome, start, now, too_slow, fumbled)
            if outcome.special or table.totals[side_of(seat, rules)] >= goal:
                judge_table(table, rules, seat, outcome, now, bell)
                goal = goal if table.stage == PLAYING and best_total(table, NOBODY) < goal else 0
        else:
            now, goal = max(start, bell), 0
            stop_for_bell(table, rules, seat, start, now)
        if logs:
            _log_roll(log, table, rules, seat, start, now, counts and not too_slow)
        # Any throw can be a bunco, so a night cannot pass the limit of rolls by much unseen.
        so_far: int = rolls + draws.drawn - _AHEAD + at
        if table.stage == FINISHED or now > LATEST or so_far > MOST_ROLLS:
            table.finished_at = now
            return so_far
        seat = _next_seat(rules, seat, counts * table.turn_is_new, plain)


@shared
def _time_in_full(
    table: Table, rules: TableRules, lookups: Lookups, seat: int, word: int, start: int
) -> tuple[int, int, int, bool, bool]:
    pace, situation = lookups.paces[table.rollers[seat]], situation_of(table, rules, seat, start)
    if situation.elapsed >= lookups.by_seat[seat].holds_until:
        settle_pace(lookups.by_seat[seat], pace, lookups.numbers, situation, True)
    return time_roll(pace, lookups.numbers, word, situation)


@shared
def _next_seat(rules: TableRules, seat: int, passes: int, plain: bool) -> int:
    seat = as_word(seat + passes)
    if plain:
        return as_word(seat & (SEATS - 1))
    return as_word(0) if seat == as_word(rules.seats) else seat


@shared_out_of_line
def _draw_ahead(draws: Draws, throws: int, plain: bool) -> None:
    """`seldom` keeps this loop apart: its vectors would crowd the loop over rolls."""
    seldom()
    stream, first = draws.stream, draws.drawn
    for at in range(_AHEAD):
        word = draw(stream, first + at)
        draws.words[at], draws.throws[at] = word, pick(word, throws)
        if not plain:
            draws.fumbles[at], draws.miscounts[at] = mishap_draws(word)
    draws.drawn += _AHEAD


@shared_out_of_line
def _log_roll(
    log: LogArrays, table: Table, rules: TableRules, seat: int, start: int, end: int, counted: bool
) -> None:
    seldom()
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
def _log_round(log: LogArrays, table: Table, rules: TableRules) -> None:
    seldom()
    cursor = log.cursor
    for seat in range(rules.seats):
        row, side = log.rounds[cursor.rounds], side_of(seat, rules)
        row.replication, row.round, row.table = cursor.replication, table.round, cursor.table
        row.player, row.side = table.players[seat], side
        row.total, row.won = table.totals[side], side == table.winner
        cursor.totals[side] = 0
        cursor.rounds += 1


def play_nights(
    setup: Setup[Rules], seed: int, first: int, count: int, log: LogArrays | None = None
) -> Columns:
    tables, rules, house = table_count(setup), table_rules(setup), room_rules(setup)
    seats = tables * SEATS
    outcomes, any_rings = _outcome_records(setup.rules.scoring(), setup.rules.scoring(True))
    plain = rules.seats == SEATS and not (house.has_mishaps or setup.traits)
    nights, cards = blank_records(Night, count), blank_records(Card, (count, seats))
    weighed = count if setup.remove_luck else 0
    luck = Accounts(
        guide_for_kernel(setup) if setup.remove_luck else _no_guide(),
        blank_records(Ledger, tables),
        blank_records(Fortune, (weighed, seats)),
        np.zeros(weighed),
    )
    partners = _array([0] * seats * setup.rules.rounds, np.uint32)
    seating, met_by = _array([0] * seats, np.uint32), _array([0] * seats)
    scratch = blank_records(RoundPace, SEATS), _aligned_draws()
    _play_nights(
        Room(blank_records(Table, tables), seating, partners, met_by),
        nights,
        cards,
        as_records(TableRules, [rules])[0],
        house._replace(
            targets=_array(house.targets),
            pauses=_array(house.pauses),
            moves=_array(house.moves, np.uint32),
        ),
        Lookups(outcomes, *setup.paces.for_kernel, plain, *scratch),
        luck,
        log or _blank_log(0, 0, 0),
        rules.every_table_races or any_rings,
        np.uint64(seed),
        first,
    )
    terms = read_fortunes(setup, luck.fortunes, luck.longer) if setup.remove_luck else {}
    return read_cards(setup, cards, nights) | terms


def log_nights(
    setup: Setup[Rules], seed: int, first: int, count: int
) -> tuple[Columns, LogRecords]:
    """If the log turns out longer than was guessed, the nights are played again."""
    rounds = count * setup.rules.rounds * table_count(setup) * table_rules(setup).seats
    actions = standings = int(2 * count * size_of(setup).usual_rolls)
    while True:
        log: Any = _blank_log(actions + 1, standings + 1, rounds)
        columns = play_nights(setup, seed, first, count, log)
        actions, standings = log.cursor["actions"], log.cursor["standings"]
        if actions <= len(log.actions) and standings <= len(log.standings):
            return columns, LogRecords(log.actions[:actions], log.standings[:standings], log.rounds)


def _blank_log(*lengths: int) -> LogArrays:
    rows = map(blank_records, (ActionRow, StandingRow, RoundRow), lengths)
    return LogArrays(blank_records(Cursor, 1)[0], *rows)


@cache
def _no_guide() -> Guide:
    """Empty, but with the types of a real one, so that the same machine code takes it."""
    surprises, odds, rollers = (blank_records(kind, 0) for kind in (Surprise, Odds, Roller))
    kinds, charts = _array([[]], np.uint16), _array([], np.float32)
    return Guide(kinds, surprises, odds, charts, rollers, *[False] * 5)


def _aligned_draws() -> Any:
    """A `Draws` record that starts a cache line, so that no vector in it straddles two."""
    kind = blank_records(Draws, 0).dtype
    space = np.zeros(kind.itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(1, kind, space.data, -space.ctypes.data % _CACHE_LINE)[0]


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


def _array(values: Sequence[object], kind: type = np.int64) -> Any:
    return np.array(values, kind)
