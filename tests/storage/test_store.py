import errno
import html
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from helpers import DATA, assert_same, chunks_in, columns, numbers_of

import dicenight
from dicenight.games import bunco


def run(count=9000, job=dicenight.run, out="out", **options):
    return job("fast-roller", replications=count, out=out, report=False, **options)


def stamps():
    return {file: file.stat().st_mtime_ns for file in chunks_in("out")}


def test_a_replication_depends_only_on_the_seed_and_its_number():
    later = columns("fast-roller", 3, first=7)
    assert_same(later, {name: column[7:] for name, column in columns("fast-roller", 10).items()})


@pytest.mark.parametrize(
    "options",
    [{"workers": 2}, {"engine": "simpy", "workers": 1}, {"engine": "simpy", "workers": 2}],
)
def test_engines_and_workers_give_the_same_results(options):
    # SimPy plays these in two chunks.
    one, other = run(18, workers=1), run(18, out="other", **options)
    assert numbers_of(one.summary) == numbers_of(other.summary)
    assert one.table().to_pylist() == other.table().to_pylist()


def test_more_replications_and_more_points_compute_only_what_is_new():
    run(5000)
    before = stamps()
    assert run(9000).summary == run(9000, out="fresh").summary
    grown = stamps()
    assert before.items() < grown.items()
    assert len(run(100).table("overall")) == 100
    assert stamps() == grown
    run(9000, dicenight.sweep, set={"sweep": {"players.Ann.speed": [2, 3]}})
    assert grown.items() < stamps().items()
    assert len(list(Path("out/data").iterdir())) == 2


@pytest.mark.parametrize(
    "change",
    [{"seed": 2}, {"rules.tie": "coin"}, {"timing.grab.sd": 0.6}, {"players.Ann.name": "Anna"}],
)
def test_a_changed_scenario_neither_mixes_nor_destroys(change):
    first = run(50)
    rows = first.table()
    assert run(50, set=change).summary == run(50, set=change, out="fresh").summary
    assert dicenight.open_results("out", run=1).table() == rows
    assert len(dicenight.open_results("out").runs) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-9],
        lambda data: b"",
        lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
    ],
)
def test_a_damaged_chunk_is_noticed_and_redone(damage):
    summary, chunk = run().summary, chunks_in("out")[1]
    chunk.write_bytes(damage(chunk.read_bytes()))
    with pytest.raises(dicenight.DicenightError, match="damaged"):
        dicenight.open_results("out").table()
    assert run().summary == summary
    assert len(dicenight.open_results("out").table()) == 9000 * 12


@pytest.mark.parametrize("writes", [1, 4, 7])
def test_a_full_disk_corrupts_nothing(writes, monkeypatch):
    first = run(10).summary
    left, rename = iter(range(writes)), Path.replace

    def until_full(draft, target):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return rename(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", until_full)
        with pytest.raises(dicenight.DicenightError, match="No space left"):
            run()
    assert dicenight.open_results("out").summary == first
    assert run().summary == run(out="fresh").summary


def test_pandas_reads_the_files_as_they_are():
    results = run(5000, set={"remove_luck": False})
    rows = pd.read_parquet(chunks_in("out")[0].parent)
    assert len(rows) == 5000 * 12
    assert rows.query("player == 'Ann'").wins.mean() == pytest.approx(
        results.summary["players"]["Ann"]["wins"]["mean"]
    )
    tidy = pd.read_csv(results.folder / "estimates.csv")
    assert tidy["mean"].tolist() == pytest.approx(results.table("estimates")["mean"].to_pylist())
    about = json.loads(results.table().schema.metadata[b"dicenight"])
    assert (about["format"], about["seed"], "numba" in about["versions"]) == (3, 1, True)


def test_the_audit_stops_a_kernel_that_disagrees():
    def kernel(*arguments):
        nights = bunco.GAME.kernel(*arguments)
        return nights | {"points": nights["points"] + 1}

    with pytest.raises(dicenight.DicenightError, match="engines disagree on points"):
        run(50, plugins=[replace(bunco.GAME, kernel=kernel)])
    assert not chunks_in("out")


def test_results_in_format_1_open_whole():
    shutil.copytree(DATA / "format-1", "old")
    runs = dicenight.open_results("old").runs
    assert [run.summary["job"] for run in runs] == ["run", "sweep", "compare"]
    for results in runs:
        assert results.summary["title"] in results.report().read_text()
        assert len(results.table("overall")) % results.summary["replications"] == 0
        assert dicenight.load(results.folder / "scenario.yaml").to_dict()["seed"] == 1
    wins = runs[0].table().to_pandas().query("player == 'Ann'").wins
    assert wins.mean() == pytest.approx(runs[0].summary["players"]["Ann"]["wins"]["mean"])


def test_results_in_format_2_open_whole():
    def stored():
        return {file: file.read_bytes() for file in Path("old").rglob("*.json")}

    shutil.unpack_archive(DATA / "format-2.zip", "old")
    before, runs = stored(), dicenight.open_results("old").runs
    assert len({results.summary["job"] for results in runs}) == 7
    for results in runs:
        written = json.loads((results.folder / "summary.json").read_text())
        assert written["format"] == 2
        assert all(results.summary[key] == written[key] for key in written.keys() - {"metrics"})
        assert results.findings[0] in html.unescape(results.report().read_text())
        assert all(len(results.table(file.stem)) for file in results.folder.glob("*.parquet"))
        assert dicenight.replay(results).events
    # The stored scenario and seed still give the stored rows.
    again = dicenight.run(runs[0].folder / "scenario.yaml", out="old", report=False)
    assert again.table().select(runs[0].table().column_names).equals(runs[0].table())
    assert stored().items() > before.items()


def test_a_newer_format_is_refused():
    file = run(5).folder / "summary.json"
    file.write_text(file.read_text().replace('"format": 3', '"format": 99'))
    with pytest.raises(dicenight.InputError, match="upgrade"):
        dicenight.open_results("out").table()
