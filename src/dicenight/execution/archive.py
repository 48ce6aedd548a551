"""Storing, as a layer around the evaluator: only what the results folder lacks is played."""

from collections.abc import Collection, Sequence
from pathlib import Path

from dicenight.execution.engines import Batch, audit, play, telling_few
from dicenight.execution.evaluator import Evaluator, Request
from dicenight.model.metrics import Columns
from dicenight.scenario.configuration import Configuration
from dicenight.storage.rows import Encoded, StoredRows, encode, identity


def _play_and_encode(batch: Batch) -> Encoded:
    return encode(play(batch), batch.game, batch.setup, batch.seed, batch.numbers.start)


class Archive:
    """The caller must be the sole writer of `folder`."""

    def __init__(self, evaluator: Evaluator, folder: Path) -> None:
        self.folder = folder
        self.reused = 0
        self._evaluator = evaluator
        self._rows: dict[Configuration, StoredRows] = {}
        self._by_name: dict[str, StoredRows] = {}
        self._reached: dict[StoredRows, int] = {}

    def name_of(self, configuration: Configuration) -> str:
        return self._rows_of(configuration).name

    def reach(self, configurations: Sequence[Configuration], count: int) -> None:
        """Brings each up to `count` replications. Those that come to the same are played once."""
        distinct = {self._rows_of(each): each for each in configurations}
        meter = self._evaluator.meter
        wanted = sum(max(0, count - self._reached.get(rows, 0)) for rows in distinct)
        meter.expect(wanted)
        for rows in distinct:
            rows.examine(count, repair=True)
        if not self._reached:
            self._evaluator.audit(list(distinct.values()), range(count))
            self._audit_stored(list(distinct.values()), count)
        gaps = [Request(each, gap) for rows, each in distinct.items() for gap in rows.gaps(count)]
        stored = wanted - sum(len(gap.numbers) for gap in gaps)
        self.reused += stored
        meter.advance(stored)
        for at, numbers, encoded in self._evaluator.map(_play_and_encode, gaps):
            self._rows_of(gaps[at].configuration).write(numbers, encoded)
        self._reached |= {rows: max(count, self._reached.get(rows, 0)) for rows in distinct}

    def read(
        self, configuration: Configuration, numbers: range, columns: Collection[str] | None = None
    ) -> Columns:
        return self._rows_of(configuration).read(numbers, columns)

    def _rows_of(self, configuration: Configuration) -> StoredRows:
        if configuration not in self._rows:
            name = identity(configuration)
            self._rows[configuration] = self._by_name.setdefault(
                name, StoredRows(self.folder, name)
            )
        return self._rows[configuration]

    def _audit_stored(self, configurations: Sequence[Configuration], count: int) -> None:
        """Who asks for SimPy must not be given what a faulty kernel stored before."""
        for each in (
            telling_few(configurations) if self._evaluator.execution.engine == "simpy" else ()
        ):
            rows = self._rows_of(each)
            if stored := next(rows.gaps(count), range(count, count)).start:
                last = range(stored - 1, stored)
                audit(self._evaluator.batch(each, last), rows.read(last))
