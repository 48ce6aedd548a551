"""A whole job: play what is missing, summarise, and store the run."""

import csv
import io
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from dicenight.basics.shell import command_line
from dicenight.basics.version import FORMAT, library_versions
from dicenight.execution.evaluator import Evaluator
from dicenight.execution.options import Execution
from dicenight.jobs.common.job import AnyJob, Job, OwnSummary, job_of
from dicenight.jobs.common.runner import Runner, StoringRunner
from dicenight.jobs.common.summary import Labels, Point, Summary
from dicenight.scenario.scenario import Scenario
from dicenight.storage.files import sole_writer
from dicenight.storage.rows import column_of
from dicenight.storage.runs import RECORD, SCENARIO, SUMMARY, Record, StoredRun, as_json, save_run

log = logging.getLogger("dicenight")

# A spreadsheet takes text that begins so for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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
        if reused := runner.reused:
            log.info("Reused from what was stored: %s of the %ss.", f"{reused:,}", summary["noun"])
        texts = {
            RECORD: as_json(_record(job, runner, summary, command)),
            SUMMARY: as_json(summary),
            SCENARIO: scenario.to_yaml(),
        }
        files = {name: text.encode() for name, text in texts.items()}
        return save_run(folder, job.name, files | _tidy_files(job, summary))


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
        "reused": runner.reused,
        "audited": len(runner.evaluator.audited),
        "audited_players": runner.evaluator.audited,
        "versions": library_versions(),
        "fingerprint": game.fingerprint,
        "data": [runner.rows_of(configuration).name for _, configuration in runner.kept],
        "labels": [labels for labels, _ in runner.kept],
    }


def _tidy_files(job: AnyJob, summary: Summary) -> dict[str, bytes]:
    """The summary as tidy tables, in Parquet for programs and in CSV for spreadsheets."""
    tables = {**job.tables(summary), "estimates": list(_estimates(job.points(summary)))}
    files: dict[str, bytes] = {}
    for name, rows in tables.items():
        if rows:
            keys = dict.fromkeys(key for row in rows for key in row)
            columns = {key: of_one_type([row.get(key) for row in rows]) for key in keys}
            files |= {f"{name}.csv": _as_csv(columns), f"{name}.parquet": _as_parquet(columns)}
    return files


def _estimates(points: list[tuple[Labels, Point]]) -> Iterator[Labels]:
    for labels, point in points:
        for means in (point, point["rates"]):
            parties = means["players"] | means["groups"]
            for player, metrics in [(None, means["overall"]), *parties.items()]:
                for metric, estimate in metrics.items():
                    yield {**labels, "player": player, "metric": metric, **estimate}


def of_one_type(values: Sequence[Any]) -> list[Any]:
    """An axis may mix numbers, words and blocks; then all become text."""
    kinds = set(map(type, values)) - {type(None)}
    too_large = any(type(value) is int and value >= 2**63 for value in values)
    if kinds in ({str}, {bool}) or (kinds <= {int, float} and not too_large):
        return list(values)
    return [own if isinstance(own, str) else json.dumps(own, ensure_ascii=False) for own in values]


def _as_parquet(columns: dict[str, list[Any]]) -> bytes:
    sink = pa.BufferOutputStream()
    arrays = [column_of(values) for values in columns.values()]
    pq.write_table(pa.Table.from_arrays(arrays, list(columns)), sink)
    return bytes(sink.getvalue())


def _as_csv(columns: dict[str, list[Any]]) -> bytes:
    text = io.StringIO()
    cells = (map(_kept_as_text, [name, *values]) for name, values in columns.items())
    csv.writer(text).writerows(zip(*cells, strict=True))
    # Excel takes a file for UTF-8 only if it begins with a byte order mark.
    return text.getvalue().encode("utf-8-sig")


def _kept_as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
