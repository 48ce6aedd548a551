import shutil
from pathlib import Path

import pytest
from helpers import DATA, written

import dicenight
from dicenight.cli.commands import replay
from dicenight.storage.files import may_replace

MINE = "<!doctype html>\n<title>My notes on dicenight</title>"


def run(seed, report=False):
    return dicenight.run(
        "one-table", replications=5, seed=seed, out="out", report=report, workers=1
    )


def test_a_job_works_around_the_files_of_the_user(caplog):
    names = ["report.html", ".lock", "runs/.unfinished-novel/chapter.txt"]
    mine = [written(MINE, f"out/{name}") for name in names]
    first = run(1, report=True)
    assert "not written by dicenight" in caplog.text
    assert str(first.folder / "report.html") in caplog.text
    assert first.summary["title"] in (first.folder / "report.html").read_text()

    figure, other, *_ = sorted(first.folder.glob("figures/*.svg"))
    drawn = other.read_text()
    other.write_text(drawn[:100])
    mine.append(written(MINE, figure))
    run(2)
    assert first.report() == first.folder / "report.html"
    assert other.read_text() == drawn
    assert [file.read_text() for file in mine] == [MINE] * len(mine)


def test_replay_replaces_only_a_page_of_ours():
    scenario = written("extends: one-table\n")
    with pytest.raises(dicenight.InputError, match=r"night\.yaml: was not written by dicenight"):
        replay(str(scenario), page=scenario)
    assert scenario.read_text() == "extends: one-table\n"
    page = written("", "replay.html")
    for seed in ("1", "2"):
        replay(str(scenario), page=page, seed=seed)
        assert f"of seed {seed}" in page.read_text()


@pytest.mark.parametrize("name", ["report.html", "figure.svg"])
def test_what_release_1_0_0_wrote_is_ours(name):
    assert may_replace(Path(shutil.copy(DATA / "written-by-1.0.0" / name, name)))


def test_links_folders_and_pages_that_quote_ours_are_not_ours():
    ours = DATA / "written-by-1.0.0" / "report.html"
    Path("link").symlink_to(ours)
    Path("dangling").symlink_to("nowhere")
    Path("folder").mkdir()
    written("Notes\n" + ours.read_text(), "notes")
    assert not any(may_replace(Path(name)) for name in ("link", "dangling", "folder", "notes"))
