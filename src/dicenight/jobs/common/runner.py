"""A whole job: play what is missing, summarise, and store the run."""

import csv
import io
import json
import logging
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import reduce
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from dicenight.basics.shell import command_line
from dicenight.basics.version import FORMAT, library_versions, own_version
from dicenight.execution.archive import Archive
from dicenight.execution.evaluator import Evaluator
from dicenight.execution.options import Execution
from dicenight.jobs.common.job import AnyJob, Job, OwnSummary, job_class, job_of
from dicenight.jobs.common.point import Observed, SeriesReader
from dicenight.jobs.common.summary import Labels, Point, Summary
from dicenight.model.metrics import Columns
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.scenario import Scenario
from dicenight.stats.series import Values
from dicenight.stats.tallies import Tally, combined
from dicenight.storage.files import Note, sole_writer
from dicenight.storage.rows import column_of, identity, replications_in_memory
from dicenight.storage.runs import RECORD, SCENARIO, SUMMARY, Record, StoredRun, as_json, save_run

# Where a job gets its replications: from memory alone, or through a results folder.
#
# Blocks depend on the scenario and the count alone, so a summary is the same to the last digit
# however its replications were played and stored.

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


# A summary as tidy tables, in Parquet for programs and in CSV for spreadsheets.

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def points_of(summary: Summary) -> list[tuple[Labels, Point]]:
    return job_class(summary["job"]).points(summary)


def tidy_files(summary: Summary) -> dict[str, bytes]:
    tables = {**job_class(summary["job"]).tables(summary), "estimates": list(_estimates(summary))}
    files: dict[str, bytes] = {}
    for name, rows in tables.items():
        if rows:
            keys = dict.fromkeys(key for row in rows for key in row)
            columns = {key: of_one_type([row.get(key) for row in rows]) for key in keys}
            files |= {f"{name}.csv": _as_csv(columns), f"{name}.parquet": _as_parquet(columns)}
    return files


def _estimates(summary: Summary) -> Iterator[Labels]:
    for labels, point in points_of(summary):
        for source in (point, point["rates"]):
            members = [
                (None, source["overall"]),
                *source["players"].items(),
                *source["groups"].items(),
            ]
            for player, metrics in members:
                for metric, estimate in metrics.items():
                    yield {**labels, "player": player, "metric": metric, **estimate}


def of_one_type(values: Sequence[Any]) -> list[Any]:
    """An axis may mix numbers, words and blocks; then all become text."""
    kinds = set(map(type, values)) - {type(None)}
    numeric = kinds <= {int, float} and not any(
        type(value) is int and value >= 2**63 for value in values
    )
    if numeric or kinds in ({str}, {bool}):
        return list(values)
    return [
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in values
    ]


def _as_parquet(columns: dict[str, list[Any]]) -> bytes:
    sink = pa.BufferOutputStream()
    arrays = [column_of(values) for values in columns.values()]
    pq.write_table(pa.Table.from_arrays(arrays, list(columns)), sink)
    return bytes(sink.getvalue())


def _as_csv(columns: dict[str, list[Any]]) -> bytes:
    text = io.StringIO()
    cells = (
        [_kept_as_text(value) for value in (name, *values)] for name, values in columns.items()
    )
    csv.writer(text).writerows(zip(*cells, strict=True))
    # Excel takes a file for UTF-8 only if it begins with a byte order mark.
    return text.getvalue().encode("utf-8-sig")


def _kept_as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


# A whole job: play what is missing, summarise, and store the run.

log = logging.getLogger("dicenight")


def answer_in_memory(job: Job[Any, OwnSummary], execution: Execution) -> OwnSummary:
    """The summary that `answer_and_store` would store, with no file read or written."""
    with closing(Evaluator(job.scenario, execution)) as evaluator:
        return job.answer(Runner(evaluator))


def answer_and_store(
    name: str, scenario: Scenario, folder: Path | None, execution: Execution, command: list[str]
) -> StoredRun:
    """`command` is what the user typed, if anything."""
    job, folder = job_of(scenario, name), folder or Path("results", scenario.name)
    for variation in job.variations:
        execution.engine_for(variation.configuration)  # to refuse before a folder is made
    evaluator = Evaluator(job.scenario, execution)
    with sole_writer(folder), closing(evaluator), job.scenario.base.game.code.held():
        runner = StoringRunner(evaluator, folder)
        summary: Summary = job.answer(runner)
        if reused := runner.archive.reused:
            log.info("Reused from what was stored: %s of the %ss.", f"{reused:,}", summary["noun"])
        texts = {
            RECORD: as_json(_record(job, runner, summary, command)),
            SUMMARY: as_json(summary),
            SCENARIO: scenario.to_yaml(),
        }
        files = {name: text.encode() for name, text in texts.items()}
        return save_run(folder, job.name, files | tidy_files(summary))


def _record(job: AnyJob, runner: StoringRunner, summary: Summary, command: list[str]) -> Record:
    game = job.scenario.base.game
    plugin = job.scenario.source.registry.file_of(game)
    return {
        "format": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "job": job.name,
        "title": summary["title"],
        "seed": summary["seed"],
        "replications": summary["replications"],
        "command": command_line(command) or None,
        "plugin": str(plugin) if plugin else None,
        "reused": runner.archive.reused,
        "audited": len(runner.evaluator.audited),
        "audited_players": runner.evaluator.audited,
        "versions": library_versions(),
        "fingerprint": game.fingerprint,
        "data": [runner.archive.name_of(configuration) for _, configuration in runner.kept],
        "labels": [labels for labels, _ in runner.kept],
    }
