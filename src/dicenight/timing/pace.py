"""All that `time_roll` needs to know of the players, as numbers that both engines read.

A timing becomes a table of durations, and a player a `Pace`, which says where her tables are.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from dicenight.basics.errors import InputError, Problem
from dicenight.basics.limits import LONGEST_DAYS, LONGEST_SECONDS
from dicenight.basics.shared import Index, as_records, seldom, shared, shared_out_of_line
from dicenight.basics.streams import draw, pick
from dicenight.timing.clock import UNITS_PER_SECOND, to_seconds, units_of_a_second
from dicenight.timing.distributions import (
    LOOK_CLOSER,
    SLICE_BITS,
    SLICES,
    Numbers,
    average_of,
    quantiles_of,
)
from dicenight.timing.entrant import MOST_SPEED_UP, USUAL_POWER, Entrant, Mishap
from dicenight.timing.phases import Timing, alias_table, tick_chances
from dicenight.timing.strategy import FASTEST, SLOWEST, Edge
from dicenight.timing.strategy_function import StrategyFunction, machine_code

LOWER_HALF = 0xFFFFFFFF
_LAST_SLICE = SLICES - 1
# A cell of the tick table: where it splits, then three durations for each side of the split.
_TICK_CELL = 7
# After the three coarse tables, each phase says where its fine one is, how long, and from where.
_FINE_HEADER = 3
# Far from the numbers that a game would draw from a roll's word.
_FINE_DRAWS = 1 << 32
HALF_WORDS = float(1 << 32)
_SECONDS_IN_AN_HOUR = 3600
# A phase may pass the limit of a replication this many times, and the clock still holds the roll.
_SPARE_CLOCK = 5


class DurationTable(NamedTuple):
    """Durations at speed 1, in clock units. `longest` is the longest phase, or 0 for ticks."""

    numbers: Numbers
    tick_cells: int
    longest: float


@lru_cache(maxsize=256)
def duration_table(timing: Timing, second: int) -> DurationTable:
    if timing.ticks:
        counts, chances = tick_chances(timing.ticks)
        keep, other = alias_table(chances)
        durations = counts * float(round(timing.ticks.seconds * second))
        cells = np.column_stack([np.round(np.array(keep) * 2**32), durations, durations[other]])
        return DurationTable(cells.ravel(), len(cells), 0)
    phases = timing.phases()
    longest = max(range(len(phases)), key=lambda number: average_of(phases[number]))
    coarse: list[Numbers] = []
    fine: list[Numbers] = []
    headers = []
    for number, phase in enumerate(phases):
        quantiles = quantiles_of(phase)
        start = len(phases) * (SLICES + _FINE_HEADER) + sum(map(len, fine))
        headers += [start, len(quantiles.fine), quantiles.fine_from]
        # This many units are still one at the highest speed.
        least = MOST_SPEED_UP if number == longest else 0
        for tables, seconds in ((coarse, quantiles.coarse), (fine, quantiles.fine)):
            tables.append(np.maximum(np.round(seconds * second), least))
    numbers = np.concatenate([*coarse, headers, *fine])
    return DurationTable(numbers, 0, float(numbers[numbers != LOOK_CLOSER].max()))


@shared
def look_up_ends(
    numbers: Sequence[float], table: int, tick_cells: int, word: int, slowness: float
) -> tuple[int, int, int]:
    """When each phase ends, by the `DurationTable` that starts at `table`."""
    if tick_cells:
        spot = (word & LOWER_HALF) * tick_cells
        cell = table + (spot >> 32) * _TICK_CELL
        grab = cell + 1 + 3 * ((spot & LOWER_HALF) >= numbers[cell])
        grabbed = numbers[grab]
        rolled = grabbed + numbers[grab + 1]
        scored = rolled + numbers[grab + 2]
    else:
        grabbed = numbers[table + (word & _LAST_SLICE)]
        rolled = grabbed + numbers[table + SLICES + (word >> SLICE_BITS & _LAST_SLICE)]
        scored = rolled + numbers[table + 2 * SLICES + (word >> 2 * SLICE_BITS & _LAST_SLICE)]
        if scored == LOOK_CLOSER:
            grabbed, rolled, scored = _ends_in_detail(numbers, table, word)
    return int(grabbed * slowness + 0.5), int(rolled * slowness + 0.5), int(scored * slowness + 0.5)


@shared_out_of_line
def _ends_in_detail(numbers: Sequence[float], table: int, word: int) -> tuple[float, float, float]:
    seldom()
    grabbed = _look_closer(numbers, table, word, 0)
    rolled = grabbed + _look_closer(numbers, table, word, 1)
    return grabbed, rolled, rolled + _look_closer(numbers, table, word, 2)


@shared
def _look_closer(numbers: Sequence[float], table: int, word: int, phase: int) -> float:
    part = word >> phase * SLICE_BITS & _LAST_SLICE
    duration = numbers[table + phase * SLICES + part]
    if duration != LOOK_CLOSER:
        return duration
    header = table + 3 * SLICES + phase * _FINE_HEADER
    start, size, first = int(numbers[header]), int(numbers[header + 1]), int(numbers[header + 2])
    spot = (part - first) * size + pick(draw(word, _FINE_DRAWS + phase), size)
    return numbers[table + start + spot // (SLICES - first)]


@dataclass(slots=True)
class Pace:
    """One player's numbers. An `Index` says where a table starts, or how long it is."""

    # What her durations are multiplied by, before a strategy's factors.
    slowness: float
    durations: Index
    tick_cells: Index
    strategic: bool
    factors: Index
    lead_reach: Index
    total_reach: Index

    # Whether any of the rest applies.
    has_traits: bool = False
    # Where her strategy changes: first the rounds, then the elapsed times.
    edges: Index = 0
    round_edges: Index = 0
    elapsed_edges: Index = 0
    # The share by which her rolls lengthen in one clock unit of play.
    tiring: float = 0.0
    # The slowness of a roll whose hurry is 1.
    comfortable: float = 1.0
    fumble_chance: float = 0.0
    fumble_power: float = USUAL_POWER
    fumble_lasts: int = 0
    miscount_chance: float = 0.0
    miscount_power: float = USUAL_POWER
    # Bounds from `_risk_of`, which hold at all her speeds and all her strategy's factors.
    fumble_risk: float = 0.0
    miscount_risk: float = 0.0
    # If her speed is drawn: which draw is hers, and the table of slownesses that it picks from.
    label: int = 0
    slownesses: Index = 0
    slowness_count: Index = 0
    # Her strategy's function (for a kernel, its address), and the clock units in a second.
    function: Annotated[Any, "u8"] = 0
    second: float = 1.0


def _risk_of(mishap: Mishap, comfortable: float, extremes: Iterable[float]) -> float:
    """A bound: at any slowness between the `extremes`, a mishap needs draw x slowness² below it.

    At the usual power of 2 the chance falls with slowness², so the bound is tight.
    """
    chance, power = mishap.chance or 0.0, mishap.exponent
    highest = max(chance * (comfortable / slowness) ** power * slowness**2 for slowness in extremes)
    return float(highest * HALF_WORDS * (1 + 1e-9))


@dataclass(frozen=True)
class Paces:
    """The paces of all players. Equal timings and strategies share their numbers."""

    players: tuple[Pace, ...]
    numbers: Numbers
    # The clock's units in a second of play.
    second: int
    # Strategy functions by player. They join the paces only in the process that plays.
    functions: Mapping[int, StrategyFunction]

    @property
    def one_timing(self) -> bool:
        return not any(pace.durations for pace in self.players)

    @cached_property
    def for_python(self) -> tuple[Sequence[Pace], Sequence[float]]:
        paces = list(self.players)
        for player, strategy in self.functions.items():
            paces[player] = replace(paces[player], function=strategy.ask)
        return paces, self.numbers.tolist()

    @property
    def for_kernel(self) -> tuple[Any, Any]:
        """The paces are a copy, which `draw_speeds` may change."""
        records = self._records.copy()
        for player, strategy in self.functions.items():
            records["function"][player] = machine_code(strategy).address
        return records, self.numbers

    @cached_property
    def _records(self) -> Any:
        return as_records(Pace, self.players)


def _place(table: Numbers, tables: list[Numbers]) -> int:
    """Add `table` unless it is there. Returns its start when the `tables` are laid end to end."""
    start = 0
    for other in tables:
        if other is table or (other.size == table.size and np.array_equal(other, table)):
            return start
        start += other.size
    tables.append(table)
    return start


def tabulate_paces(entrants: Sequence[Entrant]) -> Paces:
    kinds = [entrant.kind for entrant in entrants]
    examples = dict(zip(kinds, entrants, strict=True))
    second, tables = _second_for(list(examples.values())), list[Numbers]()
    # The commonest timing comes first, where kernels look without asking who rolls.
    commonest = Counter(kinds).most_common()
    paces = {kind: _pace_of(examples[kind], tables, second) for kind, _ in commonest}
    players = (
        replace(paces[kind], label=speed_label(entrant)) if entrant.speed_is_drawn else paces[kind]
        for kind, entrant in zip(kinds, entrants, strict=True)
    )
    functions = {at: entrant.function for at, entrant in enumerate(entrants) if entrant.function}
    return Paces(tuple(players), np.concatenate(tables), second, functions)


def speed_label(entrant: Entrant) -> int:
    """A number from her name, so that her speed stays when a variant adds or moves others."""
    return int.from_bytes(hashlib.sha256(entrant.name.encode()).digest()[:7])


def _pace_of(entrant: Entrant, tables: list[Numbers], second: int) -> Pace:
    durations, factors = duration_table(entrant.timing, second), entrant.factors
    # A function may give any factor, and even then the clock must hold the roll.
    unforeseen = min(1, SLOWEST * _SPARE_CLOCK / factors.least) if entrant.function else 1
    _check_tail(entrant, to_seconds(durations.longest) / entrant.speed_range()[0] / unforeseen)
    strategic = factors.least < factors.most or entrant.function is not None
    slownesses = 1 / (entrant.speeds() * entrant.tempo) / (1 if strategic else factors.most)
    table = factors.table if strategic else np.ones((1, 1))
    pace = Pace(
        slowness=float(slownesses[0]),
        durations=_place(durations.numbers, tables),
        tick_cells=durations.tick_cells,
        strategic=strategic,
        factors=_place(1 / table.ravel(), tables),
        lead_reach=table.shape[-2] // 2,
        total_reach=table.shape[-1] - 1,
    )
    if not entrant.traits():
        return pace
    pace.has_traits, pace.second = True, float(second)
    edges = [_on_clock(edge, 1) for edge in factors.round_edges]
    edges += [_on_clock(edge, second) for edge in factors.elapsed_edges]
    pace.edges = _place(np.array(edges), tables)
    pace.round_edges, pace.elapsed_edges = len(factors.round_edges), len(factors.elapsed_edges)
    pace.tiring = entrant.tiring / _SECONDS_IN_AN_HOUR / second
    pace.comfortable = 1 / (entrant.tempo * (entrant.haste.comfort or 1))
    least, most = (SLOWEST, FASTEST) if entrant.function else (factors.least, factors.most)
    extremes = (slownesses[0] / least, slownesses[-1] / most) if strategic else slownesses[[0, -1]]
    if fumble := entrant.haste.fumble:
        pace.fumble_chance, pace.fumble_power = fumble.chance or 0.0, fumble.exponent
        pace.fumble_lasts = round((fumble.lasts or 0) * second)
        pace.fumble_risk = _risk_of(fumble, pace.comfortable, extremes)
    if miscount := entrant.haste.miscount:
        pace.miscount_chance, pace.miscount_power = miscount.chance or 0.0, miscount.exponent
        pace.miscount_risk = _risk_of(miscount, pace.comfortable, extremes)
    if entrant.speed_is_drawn:
        pace.slownesses, pace.slowness_count = _place(slownesses, tables), len(slownesses)
    return pace


def _on_clock(edge: Edge, unit: int) -> float:
    """The least value that lies beyond the edge."""
    bound = float(round(edge.bound * unit))
    return math.nextafter(bound, math.inf) if edge.after else bound


def _second_for(entrants: Sequence[Entrant]) -> int:
    """The clock's units in a second of play."""
    timings = {id(entrant.timing): entrant.timing for entrant in entrants}
    fixed = frozenset(seconds for timing in timings.values() for seconds in timing.fixed_seconds())
    if not fixed:
        return UNITS_PER_SECOND
    speeds = frozenset(
        float(entrant.speeds()[0]) * entrant.tempo * factor
        for entrant in entrants
        if not entrant.speed_is_drawn
        for factor in entrant.factors.distinct
    )
    return units_of_a_second(fixed, speeds)


def _check_tail(entrant: Entrant, longest_phase: float) -> None:
    most_tired = 1 + entrant.tiring * LONGEST_SECONDS / _SECONDS_IN_AN_HOUR
    if longest_phase * max(1, most_tired / _SPARE_CLOCK) > LONGEST_SECONDS:
        cause = f"one roll of {entrant.name} could last over {LONGEST_DAYS} days; shorten its tail"
        raise InputError(Problem(cause, key="timing"))
