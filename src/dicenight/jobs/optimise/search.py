"""The whole search: explore, make plain, and hold a final among the best."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from dicenight.basics.errors import InputError
from dicenight.basics.limits import TooLongError
from dicenight.jobs.common.experiment import Topic
from dicenight.jobs.common.point import SeriesReader
from dicenight.jobs.optimise.block import TABLES, Row, Table
from dicenight.jobs.optimise.domain import Choice, Pacing
from dicenight.jobs.optimise.trials import FEWEST_REPLICATIONS, Result, Trials, race
from dicenight.scenario.conditions import EVERYBODY
from dicenight.scenario.variation import Variation, vary

# From a good choice to a plain one, a small change at a time.
#
# Each change is a race on fresh replications, which the plainer choice wins unless it is clearly
# worse. So a band, a table or a digit stays only if the data show that it matters.

# The rivals of the choice as it stands when the step's turn comes.
Step = Callable[[Choice], Iterable[Choice]]
Stage = Callable[[Choice], Sequence[Step]]

# The weights of the passes over the paths. One that changes nothing is the last.
_PASSES = 3, 2, 1, 1


def polish(trials: Trials, choice: Choice, allowance: float) -> list[Choice]:
    """The choice after each stage, the last first."""
    stages = _stages(trials)
    stop, trail = trials.spent + allowance, [choice]
    tried: set[tuple[Stage, Choice]] = set()
    for number, (stage, weight) in enumerate(stages):
        if (stage, choice) in tried:
            continue
        tried.add((stage, choice))
        share = weight / sum(later for _, later in stages[number:])
        stage_stop, steps = trials.spent + (stop - trials.spent) * share, stage(choice)
        for done, step in enumerate(steps):
            entrants = trials.accepted([choice, *step(choice)])
            each = (stage_stop - trials.spent) / (len(steps) - done)
            if len(entrants) > 1 and (result := race(trials, entrants, each)):
                choice = result.winner
        trail.append(choice)
    return trail[::-1]


def _stages(trials: Trials) -> list[tuple[Stage, float]]:
    """Each with its weight in the allowance."""
    axes, pacing = trials.domain.axes, trials.domain.pacing

    def value(at: int, choice: Choice) -> list[Choice]:
        return [choice.with_value(at, rival) for rival in axes[at].rivals(choice.values[at])]

    def values(_: Choice) -> list[Step]:
        return [partial(value, at) for at in range(len(axes))]

    if not pacing:
        return [(values, weight) for weight in _PASSES]
    tables, factors = partial(_tables, pacing), partial(_factors, pacing)
    first: list[tuple[Stage, float]] = [(tables, 1), (_merges, 4), (_edges, 1.5), (factors, 3)]
    return [*first, (values, 2 * len(axes)), (_merges, 1), (tables, 1)]


def _tables(pacing: Pacing, choice: Choice) -> list[Step]:
    """A table need not matter, or may go as another does."""

    def rivals(table: int, choice: Choice) -> list[Choice]:
        return [choice.with_row(table, row) for row in (pacing.steady, *choice.rows)]

    return [partial(rivals, table) for table in range(len(choice.rows))]


def _merges(choice: Choice) -> list[Step]:
    return _at_edges(choice, Row.without_edge)


def _edges(choice: Choice) -> list[Step]:
    return _at_edges(choice, Row.with_edge_moved)


def _at_edges(choice: Choice, change: Callable[[Row, int], Iterable[Row]]) -> list[Step]:
    """From the outside in, since the large leads are the rare ones."""

    def rivals(table: int, edge: int, choice: Choice) -> list[Choice]:
        row = choice.rows[table]
        return _with_rows(choice, table, change(row, edge) if edge in row.edges else ())

    return [
        partial(rivals, table, edge)
        for table in _distinct_tables(choice)
        for edge in sorted(choice.rows[table].edges, key=lambda edge: -abs(edge - 0.5))
    ]


def _factors(pacing: Pacing, choice: Choice) -> list[Step]:
    def rivals(table: int, lead: int, choice: Choice) -> list[Choice]:
        row = choice.rows[table]
        band = row.band_at(lead)
        others = pacing.factors.rivals(row.factors[band])
        return _with_rows(choice, table, [row.with_factor(band, factor) for factor in others])

    return [
        partial(rivals, table, lead)
        for table in _distinct_tables(choice)
        for lead in choice.rows[table].a_lead_of_each_band
    ]


def _distinct_tables(choice: Choice) -> list[int]:
    return [at for at, row in enumerate(choice.rows) if row not in choice.rows[:at]]


def _with_rows(choice: Choice, table: int, rows: Iterable[Row]) -> list[Choice]:
    """Tables that go alike change together."""
    old = choice.rows[table]
    return [
        Choice(choice.values, tuple(row if own == old else own for own in choice.rows))
        for row in rows
    ]


# The whole search: explore, make plain, and hold a final among the best.

_MOST_TO_TRY_ALL = 1000
# Of what is left at each point.
_TO_EXPLORE, _TO_POLISH, _FIRST_ROUND = 0.42, 0.8, 0.6
_MOST_FINALISTS = 8
_MOST_PROBES, _REPLICATIONS_OF_A_PROBE = 6, 4


def tries_all(trials: Trials) -> bool:
    return trials.domain.count <= min(_MOST_TO_TRY_ALL, trials.budget / FEWEST_REPLICATIONS / 4)


def search(trials: Trials, allowance: float) -> Result | None:
    """None if the game refuses all that is tried."""
    stop, home = trials.spent + allowance, trials.domain.home
    if tries_all(trials):
        if not (first := race(trials, list(trials.domain.every()), allowance * _FIRST_ROUND)):
            return None
        finalists = [first.winner, *first.tied]
        # What a race settles beyond doubt needs no final.
        if len(finalists) == 1:
            return first
    else:
        from dicenight.jobs.optimise.evolution import explore

        found = trials.accepted(explore(trials, allowance * _TO_EXPLORE))
        if not found:
            return None
        trail = polish(trials, found[0], (stop - trials.spent) * _TO_POLISH)
        rough = _without_the_idle(found[0], trail[0], home)
        finalists = list(dict.fromkeys([trail[0], home, rough, *trail, *found]))[:_MOST_FINALISTS]
    return race(trials, finalists, stop - trials.spent)


def _without_the_idle(rough: Choice, plain: Choice, home: Choice) -> Choice:
    """With all its digits, in case they matter, but without what the plain choice leaves alone."""
    values = zip(rough.values, plain.values, home.values, strict=True)
    rows = zip(rough.rows, plain.rows, home.rows, strict=True)
    return Choice(
        tuple(usual if kept == usual else own for own, kept, usual in values),
        tuple(usual if kept == usual else own for own, kept, usual in rows),
    )


def tables_in_play(
    trials: Trials, pacing: Pacing, topic: Topic, probes: Sequence[Variation]
) -> tuple[Table, ...]:
    """Found by trial: a game has a table if a change of everybody's pace there changes anything."""
    path, live = f"players.{EVERYBODY}.strategy", set()
    for probe in probes[:_MOST_PROBES]:
        changes = [change for change in probe.changes if change.path != pacing.change.path]
        strategies = ["steady", *({table: 2} for table in TABLES)]
        with suppress(InputError, TooLongError):
            varied = [
                vary(probe.scenario, [*changes, replace(pacing.change, path=path, value=strategy)])
                for strategy in strategies
            ]
            configurations = [variation.configuration for variation in varied]
            observer = SeriesReader(configurations, topic.metrics, [topic.subject, EVERYBODY])
            differ = trials.differ(observer, _REPLICATIONS_OF_A_PROBE)
            live |= {table for table, changed in zip(TABLES, differ, strict=True) if changed}
        if len(live) == len(TABLES):
            break
    return ("any",) if len(live) == 1 else TABLES
