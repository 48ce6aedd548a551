"""A stored run, as Python users see it."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from dicenight.basics.errors import InputError, Problem, suggest
from dicenight.basics.values import read_whole, shown
from dicenight.jobs.common.answering import of_one_type
from dicenight.report import read_formats
from dicenight.report.base import report_of
from dicenight.storage.rows import TABLES, StoredRows
from dicenight.storage.runs import StoredRun, find_run, runs_in


class Results:
    """What every job, and `open_results`, returns."""

    def __init__(self, run: StoredRun) -> None:
        # An absolute path outlasts a change of the working folder.
        self._run = StoredRun(run.folder.absolute())

    @property
    def summary(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return self._run.summary

    @property
    def findings(self) -> list[str]:
        """All the sentences, the short answer first."""
        return report_of(self.summary).findings()

    @property
    def folder(self) -> Path:
        """Where this run's summary, scenario and tidy tables are."""
        return self._run.folder

    @property
    def runs(self) -> list["Results"]:
        """Every run in the same results folder, the oldest first."""
        return [Results(run) for run in runs_in(self._run.results_folder)]

    def table(self, name: str = "players") -> pa.Table:
        """`players` and `overall` hold every replication; the others are the tidy tables."""
        tidy = {file.stem: file for file in sorted(self.folder.glob("*.parquet"))}
        if name in tidy:
            try:
                return pq.read_table(tidy[name])
            except (OSError, pa.ArrowException) as error:
                cause = "is damaged; run the scenario again, which reuses what is stored"
                raise InputError(Problem(cause, str(tidy[name]))) from error
        if name not in TABLES:
            raise InputError(f"{name!r} is no table; {suggest(name, [*TABLES, *tidy])}")
        rows = self._run.record["labels"]
        if not rows:
            job = self.summary["job"]
            raise InputError(f"{job} stores no single replications; {suggest('', tidy)}")
        labels = {key: pa.array(of_one_type([row.get(key) for row in rows])) for key in rows[0]}
        parts = []
        for at, data in enumerate(self._run.record["data"]):
            part = StoredRows(self._run.results_folder, data).table(
                name, self.summary["replications"]
            )
            for column, (key, values) in enumerate(labels.items()):
                part = part.add_column(column, key, pa.repeat(values[at], len(part)))
            parts.append(part)
        return pa.concat_tables(parts, promote_options="default")

    def report(self, *, figures: str | Iterable[str] = ()) -> Path:
        """Write the report from what is stored, and return its path.

        Its figures are saved as SVG, and in the formats that `figures` names: png, pdf or both.
        """
        from dicenight.report.page import write_report

        return write_report(self._run, read_formats(figures, "figures"))

    def __repr__(self) -> str:
        return f"<Results of {self.summary['title']!r}: {report_of(self.summary).size()}>"

    def _repr_html_(self) -> str:
        from dicenight.report.page import notebook_view

        return notebook_view(self.summary)


def open_results(folder: str | PathLike[str], run: int | None = None) -> Results:
    """Open the latest run in a results folder, or the one with the number `run`."""
    return Results(find_run(path_argument("folder", folder), whole_argument("run", run)))


def whole_argument(name: str, value: object) -> int | None:
    """A whole number from Python, read as it would be in a scenario."""
    try:
        return None if value is None else read_whole(value)
    except ValueError as error:
        raise InputError(Problem(str(error), key=name)) from None


def path_argument(name: str, value: object) -> Path:
    if not isinstance(value, str | PathLike):
        raise InputError(Problem(f"expected a path, not {shown(value)}", key=name))
    return Path(value)
