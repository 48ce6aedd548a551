"""The command, and the file that it opens."""

import mimetypes
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from web.client import PIG, Client, serving

import dicenight
from dicenight.basics.errors import DicenightError, InputError
from dicenight.cli.commands import serve
from dicenight.games.registry import Registry
from dicenight.web.draft import opening_of, read_draft
from dicenight.web.server import Server


def test_it_prints_its_address_and_ctrl_c_ends_it_in_the_middle_of_work():
    command = [sys.executable, "-m", "dicenight", "serve", "pig", "--port", "0"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            client = Client(address)
            assert (
                next(client.news(client.start(PIG.replace("3,000", "1e8"))))["state"] == "working"
            )
            process.send_signal(signal.SIGINT)
            out, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, out) == (0, "")
    assert errors == "The workbench is at this address. Ctrl-C ends it.\n"


def test_it_listens_on_this_machine_alone_and_a_busy_port_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(DicenightError, match=f"Port {port} is in use.*--port 0"):
            Server("pig", port)
    with Server("pig", 0)._listener as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(DicenightError, match=r"pip install 'dicenight\[web\]'"):
        serve()


def test_a_file_that_names_no_other_opens_as_it_is():
    Path("mine.yaml").write_text(text := "extends:   pig  # as it comes\nseed: 2\n")
    assert opening_of("mine.yaml").text == text


@pytest.mark.parametrize(
    "text",
    [
        "extends: parent.yaml",
        "extends: pig",
        "game: pig\nplayers: ours.csv",
        "game: pig\nplayers: {roster: ours.csv}\nsweep: {players: [3, ours.csv]}",
        "game: pig\ncompare: {variants: {a: {players: ours.csv}, players: {extends: parent}}}",
        "game: pig\noptimize: {vary: {players: [3, ours.csv]}, metric: duration}",
    ],
)
def test_a_file_that_names_others_opens_with_what_they_say(text):
    folder = Path("group")
    folder.mkdir()
    (folder / "ours.csv").write_text("name,speed\nNo,2\nBea,\n")
    (folder / "parent.yaml").write_text("game: pig\nplayers: ours.csv\nrules: {goal: 77}\n")
    (folder / "pig.yaml").write_text("game: pig\nrules: {goal: 55}\n")
    (folder / "mine.yaml").write_text(f"# Ours\nseed: 2  # lucky\n{text}\n")
    opening = opening_of("group/mine.yaml")
    assert opening.text.startswith("# Ours\nseed: 2  # lucky\n")

    def played(scenario):
        jobs = scenario.jobs.items()
        return {
            name: [each.configuration.resolved for each in job.variations] for name, job in jobs
        }

    draft = read_draft(opening.text, opening.name, Registry())
    assert not draft.problems
    assert played(draft.scenario) == played(dicenight.load("group/mine.yaml"))


def test_a_file_with_a_fault_is_refused_as_by_any_command():
    Path("mine.yaml").write_text("game: pig\nseed: x\n")
    with pytest.raises(InputError, match=r"mine\.yaml:2: seed"):
        Server("mine.yaml", 0)


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them():
    mimetypes.add_type("text/plain", ".js")  # as the registry of some Windows machines does
    with serving() as client:
        headers = client.request("GET", "/static/main.js")[2]
    assert headers["content-type"].startswith("text/javascript")
