"""Where a job gets its replications: from memory alone, or through a results folder.

Blocks depend on the scenario and the count alone, so a summary is the same to the last digit
however its replications were played and stored.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from pathlib import Path

from dicenight.basics.version import own_version
from dicenight.execution.archive import Archive
from dicenight.execution.evaluator import Evaluator
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.common.summary import Labels
from dicenight.model.metrics import Columns
from dicenight.scenario.configuration import Configuration
from dicenight.stats.series import Values
from dicenight.stats.tallies import Tally, combined
from dicenight.storage.files import Note
from dicenight.storage.rows import identity, replications_in_memory

_VALUES_PER_BLOCK = 8_000_000
_MOST_THREADS = 4
_CONFIGURATIONS_IN_MEMORY = 8

# Takes how many replications a block has, and its columns, configuration by configuration.
BlockWork = Callable[[int, Iterable[Columns]], Tally]


class Runner:
    """Plays in memory, and stores nothing."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def expect(self, replications: int) -> None:
        """For the progress shown: about so many are still to be played, in all."""
        self.evaluator.meter.expect(replications)

    def observe(self, observer: SeriesReader, numbers: range) -> Observed:
        """For a search. Its replications begin at an even number from `SEARCH_START` on."""
        observed = observer.blank(len(numbers))
        parts = self.evaluator.stream(observer.configurations, numbers, observer.columns)
        for at, played, columns in parts:
            observer.fill(observed, at, columns, played.start - numbers.start)
        return observed

    def remembered(
        self, what: str, observer: SeriesReader, numbers: range, work: Callable[[Observed], Values]
    ) -> Values:
        """`work` on what `observe` gives. `what` names all else that its result depends on."""
        return work(self.observe(observer, numbers))

    def keep(self, points: Sequence[tuple[Labels, Configuration]], count: int) -> None:
        """These are the rows that the answer rests on, and that a stored run holds."""
        self.expect(len(points) * count)

    def tally(
        self,
        observer: SeriesReader,
        count: int,
        work: BlockWork[Tally],
        columns: Collection[str] | None = None,
    ) -> Tally:
        """Adds up `work` over the first `count` replications, which `keep` has been told of."""
        configurations = observer.configurations
        seats = max(len(configuration.seats) for configuration in configurations)
        # An even size, since the luck is taken out by even and odd replications.
        size = max(2, replications_in_memory(seats, _VALUES_PER_BLOCK / observer.values_each))
        blocks = (range(start, min(start + size, count)) for start in range(0, count, size))

        def tally_block(numbers: range) -> Tally:
            return work(len(numbers), self._read(configurations, numbers, columns))

        return reduce(combined, self._in_order(tally_block, blocks))

    def _read(
        self,
        configurations: Sequence[Configuration],
        numbers: range,
        columns: Collection[str] | None,
    ) -> Iterator[Columns]:
        for start in range(0, len(configurations), _CONFIGURATIONS_IN_MEMORY):
            some = configurations[start : start + _CONFIGURATIONS_IN_MEMORY]
            yield from self.evaluator.evaluate(some, numbers, columns)

    def _in_order(self, work: Callable[[range], Tally], blocks: Iterator[range]) -> Iterator[Tally]:
        return map(work, blocks)


class StoringRunner(Runner):
    """Resumes from what `folder` holds. The caller must be its sole writer."""

    def __init__(self, evaluator: Evaluator, folder: Path) -> None:
        super().__init__(evaluator)
        self.archive = Archive(evaluator, folder)
        self.kept: Sequence[tuple[Labels, Configuration]] = ()

    def remembered(
        self, what: str, observer: SeriesReader, numbers: range, work: Callable[[Observed], Values]
    ) -> Values:
        rows = map(identity, observer.configurations)
        note = Note(self.archive.folder, [own_version(), what, repr((observer, numbers)), *rows])
        if (values := note.recall()) is None:
            note.write(values := super().remembered(what, observer, numbers, work))
        else:
            self.evaluator.skip(observer.configurations, numbers)
        return values

    def keep(self, points: Sequence[tuple[Labels, Configuration]], count: int) -> None:
        self.kept = points
        self.archive.reach([configuration for _, configuration in points], count)

    def _read(
        self,
        configurations: Sequence[Configuration],
        numbers: range,
        columns: Collection[str] | None,
    ) -> Iterator[Columns]:
        return (self.archive.read(each, numbers, columns) for each in configurations)

    def _in_order(self, work: Callable[[range], Tally], blocks: Iterator[range]) -> Iterator[Tally]:
        """Like `Executor.map`, which would submit every block at once."""
        threads = min(self.evaluator.execution.cores, _MOST_THREADS)
        executor = ThreadPoolExecutor(threads)
        under_way: deque[Future[Tally]] = deque()
        try:
            for block in blocks:
                under_way.append(executor.submit(work, block))
                if len(under_way) > threads:
                    yield under_way.popleft().result()
            yield from (future.result() for future in under_way)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
