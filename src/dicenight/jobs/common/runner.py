"""Where a job gets its replications: from memory alone, or through a results folder.

Spans depend on the scenario and the count alone, so a summary is the same to the last digit
however its replications were played and stored.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from pathlib import Path

from dicenight.basics.version import own_version
from dicenight.execution.engines import Batch, audit, play, sample_to_audit
from dicenight.execution.evaluator import Evaluator, Request
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.common.summary import Labels
from dicenight.model.metrics import Columns
from dicenight.scenario.configuration import Configuration
from dicenight.stats.series import Values
from dicenight.stats.tallies import Tally, combined
from dicenight.storage.files import Memo
from dicenight.storage.rows import Encoded, StoredRows, encode, identity, replications_in_memory

_VALUES_PER_SPAN = 8_000_000
_MOST_THREADS = 4
_CONFIGURATIONS_IN_MEMORY = 8

# Takes how many replications a span has, and its columns, configuration by configuration.
SpanWork = Callable[[int, Iterable[Columns]], Tally]
# The columns to read, or None for all.
Wanted = Collection[str] | None


class Runner:
    """Plays in memory, and stores nothing."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def expect(self, replications: int) -> None:
        """Tells the progress bar about how many replications are still to be played."""
        self.evaluator.meter.expect(replications)

    def observe(self, reader: SeriesReader, numbers: range) -> Observed:
        """Plays for a search, whose `numbers` begin at an even one from `SEARCH_START` on."""
        observed = reader.blank(len(numbers))
        parts = self.evaluator.stream(reader.configurations, numbers, reader.columns)
        for at, played, columns in parts:
            reader.fill(observed, at, columns, played.start - numbers.start)
        return observed

    def remembered(
        self, what: str, reader: SeriesReader, numbers: range, work: Callable[[Observed], Values]
    ) -> Values:
        """`work` on what `observe` gives. `what` names all else that its result depends on."""
        return work(self.observe(reader, numbers))

    def keep(self, points: Sequence[tuple[Labels, Configuration]], count: int) -> None:
        """Declares the rows that the answer rests on. A stored run holds these."""
        self.expect(len(points) * count)

    def tally(
        self, reader: SeriesReader, count: int, work: SpanWork[Tally], columns: Wanted = None
    ) -> Tally:
        """Adds up `work` over the first `count` replications, which `keep` has been told of."""
        configurations = reader.configurations
        seats = max(len(configuration.seats) for configuration in configurations)
        # An even size, since the luck is taken out by even and odd replications.
        size = max(2, replications_in_memory(seats, _VALUES_PER_SPAN / reader.values_each))
        spans = (range(start, min(start + size, count)) for start in range(0, count, size))

        def tally_span(numbers: range) -> Tally:
            return work(len(numbers), self._read(configurations, numbers, columns))

        return reduce(combined, self._in_order(tally_span, spans))

    def _read(
        self, configurations: Sequence[Configuration], numbers: range, columns: Wanted
    ) -> Iterator[Columns]:
        for start in range(0, len(configurations), _CONFIGURATIONS_IN_MEMORY):
            some = configurations[start : start + _CONFIGURATIONS_IN_MEMORY]
            yield from self.evaluator.evaluate(some, numbers, columns)

    def _in_order(self, work: Callable[[range], Tally], spans: Iterator[range]) -> Iterator[Tally]:
        return map(work, spans)


class StoringRunner(Runner):
    """Plays only what `folder` lacks. The caller must be its sole writer."""

    def __init__(self, evaluator: Evaluator, folder: Path) -> None:
        super().__init__(evaluator)
        self.folder = folder
        self.kept: Sequence[tuple[Labels, Configuration]] = ()
        # How many replications were found in the folder, and so not played.
        self.reused = 0
        self._rows: dict[Configuration, StoredRows] = {}
        self._rows_by_name: dict[str, StoredRows] = {}
        self._counts: dict[StoredRows, int] = {}

    def rows_of(self, configuration: Configuration) -> StoredRows:
        """Configurations that come to the same share their rows."""
        if configuration not in self._rows:
            rows = StoredRows(self.folder, identity(configuration))
            self._rows[configuration] = self._rows_by_name.setdefault(rows.name, rows)
        return self._rows[configuration]

    def remembered(
        self, what: str, reader: SeriesReader, numbers: range, work: Callable[[Observed], Values]
    ) -> Values:
        rows = map(identity, reader.configurations)
        memo = Memo(self.folder, [own_version(), what, repr((reader, numbers)), *rows])
        if (values := memo.recall()) is None:
            memo.write(values := super().remembered(what, reader, numbers, work))
        else:
            self.evaluator.skip(reader.configurations, numbers)
        return values

    def keep(self, points: Sequence[tuple[Labels, Configuration]], count: int) -> None:
        """Plays and stores whichever of their first `count` replications are missing."""
        self.kept = points
        distinct = {self.rows_of(configuration): configuration for _, configuration in points}
        wanted = sum(max(0, count - self._counts.get(rows, 0)) for rows in distinct)
        self.expect(wanted)
        for rows in distinct:
            rows.examine(count, repair=True)
        if not self._counts:
            self._audit(list(distinct.values()), count)
        gaps = [Request(each, gap) for rows, each in distinct.items() for gap in rows.gaps(count)]
        stored = wanted - sum(len(gap.numbers) for gap in gaps)
        self.reused += stored
        self.evaluator.meter.advance(stored)
        for at, numbers, encoded in self.evaluator.map(_play_and_encode, gaps):
            self.rows_of(gaps[at].configuration).write(numbers, encoded)
        self._counts |= {rows: max(count, self._counts.get(rows, 0)) for rows in distinct}

    def _audit(self, configurations: Sequence[Configuration], count: int) -> None:
        self.evaluator.audit(configurations, range(count))
        if self.evaluator.execution.engine != "simpy":
            return
        # Who asks for SimPy must not be given what a faulty kernel stored before.
        for configuration in sample_to_audit(configurations):
            rows = self.rows_of(configuration)
            if stored := next(rows.gaps(count), range(count, count)).start:
                last = range(stored - 1, stored)
                audit(self.evaluator.batch(configuration, last), rows.read(last))

    def _read(
        self, configurations: Sequence[Configuration], numbers: range, columns: Wanted
    ) -> Iterator[Columns]:
        return (self.rows_of(each).read(numbers, columns) for each in configurations)

    def _in_order(self, work: Callable[[range], Tally], spans: Iterator[range]) -> Iterator[Tally]:
        """Like `Executor.map`, which would submit every span at once."""
        threads = min(self.evaluator.execution.cores, _MOST_THREADS)
        executor = ThreadPoolExecutor(threads)
        under_way: deque[Future[Tally]] = deque()
        try:
            for span in spans:
                under_way.append(executor.submit(work, span))
                if len(under_way) > threads:
                    yield under_way.popleft().result()
            yield from (future.result() for future in under_way)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)


def _play_and_encode(batch: Batch) -> Encoded:
    return encode(play(batch), batch.game, batch.setup, batch.seed, batch.numbers.start)
