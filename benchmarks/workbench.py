"""How soon the workbench answers a change, and whether its memory stays flat.

`python -m benchmarks.workbench` drives a real server on 127.0.0.1 as a dragged slider does:
each change cancels the work of the one before, which is still under way.
"""

import http.client
import json
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlsplit

import psutil

from dicenight.scenario.inheritance import bundled_scenarios

_SCENARIO = "fast-roller"
_CHANGES = 200
_TO_SETTLE = 50


class _Page:
    def __init__(self, line: http.client.HTTPConnection) -> None:
        self._line = line
        self._text = bundled_scenarios()[_SCENARIO].read_text("utf-8")

    def change(self, speed: float, until: str) -> dict[str, float]:
        """The seconds to each part of the answer, up to the part `until`."""
        began, seconds = time.perf_counter(), {}
        edits = [{"path": ["players", 0, "speed"], "value": f"{speed:.4f}"}]
        asked = {"page": "bench", "text": self._text, "edits": edits, "start": ["live"]}
        work, version = self._ask("POST", "/look", json.dumps(asked))["started"]["live"], 0
        while until not in seconds:
            news = self._ask("GET", f"/work/{work}/after/{version}")
            if news["state"] == "failed":
                raise RuntimeError(news["failure"])
            version = news["version"]
            seconds = dict.fromkeys(news["parts"], time.perf_counter() - began) | seconds
        return seconds

    def _ask(self, method: str, path: str, body: str | None = None) -> Any:
        self._line.request(method, path, body)
        return json.load(self._line.getresponse())


def measure(changes: int = _CHANGES) -> Iterator[tuple[str, float]]:
    command = [sys.executable, "-m", "dicenight", "serve", _SCENARIO, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            port = urlsplit(server.stdout.readline().decode().strip()).port
            with closing(http.client.HTTPConnection("127.0.0.1", port)) as line:
                yield from _figures(_Page(line), psutil.Process(server.pid), changes)
        finally:
            server.send_signal(signal.SIGTERM)


def _figures(page: _Page, server: psutil.Process, changes: int) -> Iterator[tuple[str, float]]:
    def drag(count: int) -> list[dict[str, float]]:
        # No two speeds are the same, so that a cache without a bound would show.
        return [page.change(1.1 + step / count + count / 1e4, "picture") for step in range(count)]

    def interrupting(step: int) -> float:
        page.change(2, "picture")
        time.sleep(0.3 + step / 15)
        return page.change(3, "headline")["headline"]

    def megabytes_at_rest() -> float:
        page.change(2, "more")
        return server.memory_info().rss / 1e6

    page.change(2, "more")  # this compiles
    drag(_TO_SETTLE)
    before = megabytes_at_rest()
    timed = drag(changes)
    after = megabytes_at_rest()
    words = [seconds["headline"] for seconds in timed]
    yield "first answer (s)", median(words)
    yield "first answer, 95th percentile (s)", quantiles(words, n=20)[-1]
    yield "first answer, in the middle of a long one (s)", median(map(interrupting, range(15)))
    yield "first picture (s)", median(seconds["picture"] for seconds in timed)
    yield "whole answer (s)", page.change(3, "more")["more"]
    yield "workbench memory before (MB)", before
    yield "workbench memory after (MB)", after


if __name__ == "__main__":
    print(json.dumps(list(measure(*map(int, sys.argv[1:])))))
