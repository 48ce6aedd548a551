"""Only the page is let in. It reaches no file, and gets no more than its limits allow."""

import base64
import json
from pathlib import Path

import pytest
from web.client import PIG

from dicenight.web import server, work
from dicenight.web.text import LONGEST_TEXT

LOOK = json.dumps({"page": "test", "text": PIG})


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test:PORT"},
        {"Host": "127.0.0.1.elsewhere.test:PORT"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    headers = {name: value.replace("PORT", str(client.port)) for name, value in headers.items()}
    assert client.request("POST", "/look", LOOK, headers)[0] == 403
    assert client.request("GET", "/static/main.js", None, headers)[0] == 403


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_its_own_page_is_let_in(client, name):
    host = f"{name}:{client.port}"
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert client.request("POST", "/look", LOOK, headers)[0] == 200


def test_a_link_from_elsewhere_opens_the_page_but_cannot_frame_it(client):
    status, _, headers = client.request("GET", "/", None, {"Sec-Fetch-Site": "cross-site"})
    assert status == 200
    assert "frame-ancestors 'none'" in headers["content-security-policy"]


@pytest.mark.parametrize(
    "path", ["/static/../server.py", "/static/%2e%2e/server.py", "/work/a/server.py"]
)
def test_only_the_pages_own_files_are_served(client, path):
    assert client.request("GET", path)[0] == 404


def variant(text):
    return f"game: pig\ncompare: {{variants: {{a: {{}}, b: {{{text}}}}}}}"


@pytest.mark.parametrize(
    "text",
    [
        "extends: NAME.yaml",
        "extends: NAME",
        "extends: [pig, NAME.yaml]",
        "game: pig\nplayers: NAME.csv",
        "extends: pig\nplayers: {roster: NAME.csv}",
        "game: pig\nsweep: {players: [2, NAME.csv]}",
        "extends: pig-hold\nsweep: {together: {players: [NAME.csv]}}",
        "game: pig\noptimise: {vary: {players: [NAME.csv, NAME.csv]}}",
        "game: pig\nsensitivity: {vary: {players: [NAME.csv, NAME.csv]}}",
        "game: pig\nsensitivity: {vary: {tempo: [1, 2]}, against: {players: NAME.csv}}",
        variant("extends: NAME.yaml"),
        variant("players: NAME.csv"),
        variant("players: {roster: NAME.csv}"),
        "game: NAME.py",
        "game: pig\nplayers: [{name: A, strategy: NAME.py}, B]",
    ],
)
@pytest.mark.parametrize("absolute", [False, True])
def test_no_file_is_read_and_none_is_told_of(client, text, absolute):
    name = str(Path("mine").resolve()) if absolute else "mine"
    text = text.replace("NAME", name)
    without_files = client.look(text)
    Path("mine.yaml").write_text("game: pig\nrules: {goal: 77}\n")
    Path("mine.csv").write_text("name\nPrivate\nPerson\n")
    Path("mine.py").write_text("open('ran', 'w').close()\n")
    assert without_files["problems"]
    assert client.look(text) == without_files
    assert not Path("ran").exists()


def test_a_file_cannot_stand_in_for_a_bundled_scenario(client):
    Path("pig.yaml").write_text("game: pig\nplayers: [Private, Person]\n")
    reply = client.look("extends: pig")
    assert not reply["problems"]
    assert "Private" not in reply["controls"]


def test_nothing_is_written_whatever_the_names(client):
    drop = {"kind": "roster", "name": "a.csv", "data": base64.b64encode(b"A\nB\n").decode()}
    started = client.start(PIG, name="b", drop=drop)
    assert client.outcome(started)["state"] == "done"
    client.get(f"/work/{started}/report.html")
    assert list(Path().iterdir()) == []


def test_a_request_that_is_too_large_is_refused_unread(client):
    headers = {"Content-Length": str(server.LARGEST_REQUEST + 1)}
    assert client.request("POST", "/look", None, headers)[:2] == (
        413,
        "That is over the limit of 4,000,000 bytes.",
    )
    assert client.request("POST", "/look", None, {"Transfer-Encoding": "chunked"})[0] == 411


def test_a_text_and_a_file_have_limits(client):
    (problem,) = client.look(PIG + "#" * LONGEST_TEXT)["problems"]
    assert "limit of 300,000 characters" in problem["text"]
    drop = {"kind": "roster", "name": "a.csv", "data": base64.b64encode(b"a" * 2_000_001).decode()}
    assert client.look(PIG, drop=drop)["refused"] == [
        "a.csv: is larger than the limit of 2,000,000 bytes"
    ]


@pytest.mark.parametrize("body", ["", "[]", '{"page": "a"}', LOOK[:-1] + ', "edits": [{}]}'])
def test_a_request_that_makes_no_sense_is_refused(client, body):
    assert client.request("POST", "/look", body)[0] == 400


@pytest.mark.parametrize(
    ("tab", "text", "limit"),
    [
        ("sweep", "game: bunco\nreplications: 1e8\nsweep: {tempo: [1, 2]}", "100,000,000,000"),
        ("replay", "game: bunco\nplayers: 2000", "100,000"),
    ],
)
def test_work_that_is_too_large_is_refused(client, tab, text, limit):
    assert f"limit is {limit}." in client.outcome(client.start(text, tab))["failure"]


def test_work_that_takes_too_long_is_stopped(client, monkeypatch):
    monkeypatch.setattr(work, "LONGEST_WORK_MINUTES", 0.002)
    text = PIG.replace("3,000", "1e8") + "sweep: {tempo: [1, 2]}"
    assert (
        "stopped at the workbench's limit" in client.outcome(client.start(text, "sweep"))["failure"]
    )


def test_only_so_much_work_is_kept():
    workers = work.Workers()
    started = [
        workers.start(str(page), "live", lambda _: None, quick=True)
        for page in range(work.MOST_KEPT + 1)
    ]
    assert [workers.find(each.id) for each in started] == [None, *started[1:]]
    workers.close()
