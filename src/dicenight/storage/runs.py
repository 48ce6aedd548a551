"""The finished jobs in a results folder, each in a numbered folder of its own."""

import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, TypedDict, cast

from dicenight.basics.errors import DicenightError, InputError, Problem
from dicenight.basics.version import FORMAT
from dicenight.storage.files import DRAFTS, remove_own, unfinished_beside, write_whole
from dicenight.storage.upgrades import labels_in_format_1, upgraded

RECORD, SUMMARY, SCENARIO, REPORT = "run.json", "summary.json", "scenario.yaml", "report.html"

_RUN_NAME = re.compile(r"(\d{1,9})-[a-z_]+")


class Record(TypedDict):
    """`data` names the folder of each stored configuration, and `labels` tells them apart."""

    format: int
    created: str
    job: str
    title: str
    seed: int
    replications: int
    command: str | None
    plugin: str | None
    reused: int
    audited: int
    # How many players each audited replication had: fewer than the room, if that is very large.
    audited_players: list[int]
    versions: dict[str, str]
    fingerprint: str
    data: list[str]
    labels: list[dict[str, object]]


@dataclass(frozen=True)
class StoredRun:
    """The summary follows from the scenario alone; the record says when and how it was made."""

    folder: Path

    @property
    def number(self) -> int:
        return int(self.folder.name.partition("-")[0])

    @property
    def results_folder(self) -> Path:
        return self.folder.parent.parent

    @cached_property
    def record(self) -> Record:
        record = self._read(RECORD)
        if record["format"] == 1:
            record["labels"] = labels_in_format_1(self.summary)
        return cast(Record, {"audited_players": []} | record)

    @cached_property
    def summary(self) -> dict[str, Any]:
        return upgraded(self._read(SUMMARY))

    def _read(self, name: str) -> dict[str, Any]:
        file = self.folder / name
        try:
            document: dict[str, Any] = json.loads(file.read_bytes())
            newer = document["format"] > FORMAT
        except (OSError, ValueError, KeyError, TypeError) as error:
            cause = "is missing or damaged; run the scenario again, which reuses what is stored"
            raise InputError(Problem(cause, str(file))) from error
        if newer:
            cause = f"has format {document['format']}, and this dicenight reads up to {FORMAT}"
            raise InputError(Problem(f"{cause}; upgrade it", str(file)))
        return document


def as_json(document: Any) -> str:
    return json.dumps(document, allow_nan=False)


def _is_run(folder: Path) -> bool:
    holds_one = any((folder / name).is_file() for name in (RECORD, SUMMARY, SCENARIO))
    return holds_one and bool(_RUN_NAME.fullmatch(folder.name))


def runs_in(results_folder: Path) -> list[StoredRun]:
    """The oldest first."""
    runs = [StoredRun(folder) for folder in (results_folder / "runs").glob("*") if _is_run(folder)]
    return sorted(runs, key=lambda run: run.number)


def find_run(folder: Path, number: int | None = None) -> StoredRun:
    """Finds the latest run in a results folder, or run `number`. `folder` may also be a run's."""
    if folder.resolve().parent.name == "runs" and _is_run(folder.resolve()):
        itself = StoredRun(folder if folder.parent.name == "runs" else folder.resolve())
        folder, number = itself.results_folder, number or itself.number
    runs = runs_in(folder)
    if not runs:
        cause = "holds no finished run" if folder.is_dir() else "there is no such folder"
        raise InputError(Problem(cause, str(folder)))
    chosen = [run for run in runs if number in (None, run.number)]
    if not chosen:
        numbers = ", ".join(str(run.number) for run in runs)
        raise InputError(Problem(f"has no run {number}; choose from {numbers}", str(folder)))
    return chosen[-1]


def save_run(results_folder: Path, job: str, files: Mapping[str, bytes]) -> StoredRun:
    """The caller must be the sole writer. The latest run done again is not listed twice."""
    runs = runs_in(results_folder)
    if runs and _holds(runs[-1].folder, files):
        return runs[-1]
    numbers = count(runs[-1].number + 1 if runs else 1)
    folders = (results_folder / "runs" / f"{number:03}-{job}" for number in numbers)
    folder = next(folder for folder in folders if not folder.exists())
    draft = unfinished_beside(folder)
    try:
        for name, data in files.items():
            write_whole(draft / name, data, durable=True)
        draft.rename(folder)
    finally:
        for leftover in folder.parent.glob(DRAFTS):
            shutil.rmtree(leftover, ignore_errors=True)
    if runs and (runs[-1].folder / REPORT).exists():
        # The report at the top shows the run before, which has a copy in its own folder.
        remove_own(results_folder / REPORT)
    return StoredRun(folder)


def _holds(folder: Path, files: Mapping[str, bytes]) -> bool:
    try:
        same_data = StoredRun(folder).record["data"] == json.loads(files[RECORD])["data"]
        others = files.keys() - {RECORD}
        return same_data and all((folder / name).read_bytes() == files[name] for name in others)
    except (OSError, KeyError, DicenightError):
        return False
