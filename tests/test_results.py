"""`Results`, and the arguments of the Python functions."""

from pathlib import Path

import pandas as pd
import pytest
from helpers import written

import dicenight


def run(**options):
    return dicenight.run("thunderstorm", replications=5, report=False, **options)


def test_results_outlast_a_change_of_folder(monkeypatch):
    results, opened = run(), dicenight.open_results("results/thunderstorm")
    monkeypatch.chdir(written("", "elsewhere/empty").parent)
    assert len(results.table()) == len(opened.runs[0].table()) == 20


def test_the_rows_can_be_sorted_and_grouped_by_player():
    table = run().table()
    assert table.sort_by([("player", "descending")])["player"][0].as_py() == "Player 4"
    assert len(table.group_by("player").aggregate([("wins", "sum")])) == 4


def test_pandas_reads_each_tables_own_folder():
    run()
    (folder,) = Path("results/thunderstorm/data").iterdir()
    assert [len(pd.read_parquet(folder / table)) for table in ("players", "overall")] == [20, 5]


def test_a_damaged_tidy_table_is_named():
    results = run()
    (results.folder / "estimates.parquet").write_bytes(b"PAR1")
    with pytest.raises(dicenight.InputError, match=r"estimates\.parquet: is damaged"):
        results.table("estimates")
    assert len(run().table("estimates")) > 0


def test_whole_numbers_may_come_as_text():
    results = run(workers="2")
    assert dicenight.open_results("results/thunderstorm", run="1").folder == results.folder


@pytest.mark.parametrize("workers", [1.5, True, "two", [2]])
def test_workers_must_be_a_whole_number(workers):
    with pytest.raises(dicenight.InputError, match="workers: expected a whole number"):
        run(workers=workers)


def test_a_folder_must_be_a_path():
    for call in (lambda: run(out=5), lambda: dicenight.open_results(5)):
        with pytest.raises(dicenight.InputError, match="expected a path"):
            call()


def test_a_users_own_folder_is_not_taken_for_a_run():
    written("", "results/thunderstorm/runs/001-run/notes.txt")
    written("", "results/thunderstorm/runs/2026-photos/table.jpg")
    assert [each.folder.name for each in run().runs] == ["002-run"]
