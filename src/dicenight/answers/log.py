"""The log of a scenario's replications, as Arrow tables."""

from contextlib import closing
from dataclasses import dataclass, replace

import pyarrow as pa

from dicenight.basics.errors import InputError
from dicenight.execution.engines import Batch, logs_of
from dicenight.execution.evaluator import Evaluator, Request
from dicenight.execution.options import Execution
from dicenight.measuring.log import MOST_ROWS
from dicenight.measuring.own import OwnMetrics
from dicenight.scenario.scenario import Scenario


@dataclass(frozen=True)
class LogTables:
    """What `log` returns. docs/metrics.md has the columns."""

    names: tuple[str, ...]
    rolls: pa.Table
    rounds: pa.Table
    standings: pa.Table


def play_and_log(scenario: Scenario, execution: Execution) -> LogTables:
    point = replace(scenario.base, own=OwnMetrics(), keeps_log=True)
    numbers = range(scenario.questions.replications)
    if len(numbers) * point.rolls > MOST_ROWS:
        raise _too_long(scenario, point.rolls)
    parts, rolls, played = {}, 0, 0
    with closing(Evaluator(scenario, execution)) as evaluator:
        evaluator.audit([point], numbers)
        for _, some, tables in evaluator.map(_tables_of, [Request(point, numbers)]):
            parts[some.start] = tables
            rolls, played = rolls + len(tables[0]), played + len(some)
            if rolls > 2 * MOST_ROWS:  # The game has underrated its length.
                raise _too_long(scenario, rolls / played)
    in_order = zip(*(parts[start] for start in sorted(parts)), strict=True)
    return LogTables(point.seats, *map(pa.concat_tables, in_order))


def _too_long(scenario: Scenario, rolls_each: float) -> InputError:
    millions = scenario.questions.replications * rolls_each / 1e6
    return scenario.refusal(
        ["replications"],
        f"the log would have about {millions:,.0f} million rows, and "
        f"the limit is {MOST_ROWS:,}; ask for at most {int(MOST_ROWS / rolls_each):,}, or "
        "measure with a function under `metrics`",
    )


def _tables_of(batch: Batch) -> list[pa.Table]:
    logs = logs_of(batch)
    # A game that logs only its rolls leaves these unknown.
    unknown = dict.fromkeys(("total", "lead", "side"), pa.nulls(len(logs.rolls["end"]), pa.int64()))
    rolls, rounds = (
        table | {"player": pa.array(logs.names).take(table["player"])}
        for table in (logs.rolls, logs.rounds)
    )
    rolls |= {} if logs.has_scores else unknown
    return [pa.table(rolls), pa.table(rounds), pa.table(logs.standings)]
