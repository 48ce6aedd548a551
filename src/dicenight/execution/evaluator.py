"""The one way to play configurations: on any engine, workers or cluster, into memory."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from dicenight.execution.cluster import Cluster
from dicenight.execution.engines import Batch, Engine, audit, audits, joined, play
from dicenight.execution.options import Execution, Meter
from dicenight.execution.pools import Origin, Pool, Processes, Threads
from dicenight.model.metrics import Columns
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.scenario import Scenario
from dicenight.storage.rows import keep_freed_memory, replications_in_memory

Result = TypeVar("Result")

# A fraction of a second for the kernel, and about a second for SimPy: the most that a kill loses.
_ROLLS_PER_CHUNK = {"fast": 30_000_000, "logged": 2_000_000, "simpy": 60_000}
# What a function of the log costs for each roll, where SimPy's playing it costs 1.
_COST_OF_A_FUNCTION = 1 / 400


class Request(NamedTuple):
    configuration: Configuration
    numbers: range


def _play_keeping(names: Collection[str] | None, batch: Batch) -> Columns:
    return {name: rows for name, rows in play(batch).items() if names is None or name in names}


class Evaluator:
    """Plays variations of one scenario. The caller must call `close`."""

    def __init__(self, scenario: Scenario, execution: Execution) -> None:
        self.execution = execution
        self.meter = Meter(execution.progress)
        # How many players each audited replication had.
        self.audited: list[int] = []
        self._engines: set[Engine] = set()
        self._origin = Origin.of(scenario.base.game, scenario.source.registry)
        self._pool: Pool | None = None
        self._has_evaluated = False
        keep_freed_memory()

    @property
    def engine(self) -> Engine:
        """SimPy, if anything so far was played on it."""
        return "simpy" if "simpy" in self._engines else "fast"

    def evaluate(
        self,
        configurations: Sequence[Configuration],
        numbers: range,
        columns: Collection[str] | None = None,
    ) -> list[Columns]:
        """Plays the replications `numbers` of each configuration, and keeps `columns` or all."""
        parts: list[dict[int, Columns]] = [{} for _ in configurations]
        for at, played, part in self.stream(configurations, numbers, columns):
            parts[at][played.start] = part
        return [joined([own[start] for start in sorted(own)]) for own in parts]

    def stream(
        self,
        configurations: Sequence[Configuration],
        numbers: range,
        columns: Collection[str] | None = None,
    ) -> Iterator[tuple[int, range, Columns]]:
        """Like `evaluate`, in parts as they finish: which configuration, and which replications."""
        self.meter.expect(len(configurations) * len(numbers))
        if not self._has_evaluated:
            self._has_evaluated = True
            self.audit(configurations, numbers)
        requests = [Request(configuration, numbers) for configuration in configurations]
        shares = -(-self.execution.cores // max(1, len(requests)))
        return self.map(partial(_play_keeping, columns), requests, -(-len(numbers) // shares))

    def skip(self, configurations: Sequence[Configuration], numbers: range) -> None:
        """Counts replications that need not be played, since what they showed is remembered."""
        self._engines.update(map(self.execution.engine_for, configurations))
        self.meter.advance(len(configurations) * len(numbers))

    def map(
        self, work: Callable[[Batch], Result], requests: Sequence[Request], most: float = np.inf
    ) -> Iterator[tuple[int, range, Result]]:
        """`work` runs on the workers, for batches of at most `most` replications."""
        whole = [self.batch(*request) for request in requests]
        in_python = sum(
            len(batch.numbers) * _cost_in_python(batch) * request.configuration.rolls
            for request, batch in zip(requests, whole, strict=True)
        )
        batches = (
            ((at, numbers), replace(batch, numbers=numbers))
            for at, batch in enumerate(whole)
            for numbers in _split(requests[at], batch.engine, most)
        )
        for (at, numbers), result in self._pool_for(in_python).map(work, batches):
            yield at, numbers, result
            self.meter.advance(len(numbers))

    def batch(self, configuration: Configuration, numbers: range) -> Batch:
        engine = self.execution.engine_for(configuration)
        self._engines.add(engine)
        return Batch.of(configuration, numbers, engine)

    def audit(self, configurations: Sequence[Configuration], numbers: range) -> None:
        compiled = [each for each in configurations if self.batch(each, numbers).engine == "fast"]
        if compiled and self.execution.engine == "auto":
            sized = ((len(batch.setup.players), batch) for batch in audits(compiled, numbers))
            self.audited += [players for players, _ in self._pool_for(0).map(audit, sized)]

    def close(self) -> None:
        if self._pool:
            self._pool.close()
            self._pool = None

    def _pool_for(self, in_python: float) -> Pool:
        """`in_python` is the work that holds Python's lock, where a roll in SimPy counts 1."""
        execution = self.execution
        # Unless they were asked for, processes must be worth the time that they take to start.
        worthwhile = in_python > (0 if execution.workers else _ROLLS_PER_CHUNK["simpy"])
        # A SimPy model or a user's function need not be safe in threads, nor gain by them.
        threads = 1 if in_python else execution.cores
        if isinstance(self._pool, Cluster | Processes):
            return self._pool
        if execution.scheduler:
            self._pool = Cluster(execution.scheduler, self._origin)
        elif worthwhile and execution.cores > 1:
            self.close()
            self._pool = Processes(execution.cores, self._origin)
        elif not self._pool or self._pool.workers != threads:
            self.close()
            self._pool = Threads(threads)
        return self._pool


def _cost_in_python(batch: Batch) -> float:
    """The work for each roll that holds Python's lock, so that only processes can share it."""
    return 1 if batch.engine == "simpy" else _COST_OF_A_FUNCTION * bool(batch.own.functions)


def _split(request: Request, engine: Engine, most: float) -> Iterator[range]:
    configuration, numbers = request
    rolls = _ROLLS_PER_CHUNK["logged" if configuration.logged and engine == "fast" else engine]
    affordable = rolls / max(1, configuration.rolls)
    size = replications_in_memory(len(configuration.seats), affordable)
    # Stored chunks begin at multiples of their size, so that later runs fill in between them.
    size, first = (
        (int(most), numbers.start) if most < size else (size, numbers.start // size * size)
    )
    for start in range(first, numbers.stop, size):
        yield range(max(start, numbers.start), min(start + size, numbers.stop))
