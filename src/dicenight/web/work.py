"""Work that goes on between requests: the page follows it, cancels it, and finds it on a reload."""

import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from dicenight.basics.errors import DicenightError, describe_fault

LONGEST_WORK_MINUTES = 15
MOST_KEPT = 40

_gathered: ContextVar[list[str]] = ContextVar("notes")
_SECONDS_BETWEEN_PROGRESS = 0.2
_LONGEST_WAIT = 10
# Cancelled work holds its thread until its batch ends.
_QUICK_AT_ONCE = 4


class _Gatherer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage()) not in (notes := _gathered.get([])):
            notes.append(note)


_GATHERER = _Gatherer(logging.WARNING)


@contextmanager
def gathering_notes() -> Iterator[list[str]]:
    """Collects the warnings that this thread logs."""
    logging.getLogger("dicenight").addHandler(_GATHERER)
    token = _gathered.set([])
    try:
        yield _gathered.get()
    finally:
        _gathered.reset(token)


class CancelledError(Exception):
    pass


class Work:
    """A task on a thread. The page polls its `news`, and downloads its `files` by name."""

    def __init__(self, task: Callable[["Work"], None]) -> None:
        self.id = secrets.token_urlsafe(12)
        self.files: dict[str, Callable[[], str]] = {}
        self.news: dict[str, Any] = {"version": 1, "state": "waiting", "parts": {}}
        self._task = task
        self._changed = threading.Condition()
        self._began = self._told_at = 0.0

    @property
    def over(self) -> bool:
        return self.news["state"] not in ("waiting", "working")

    def tell(self, **news: Any) -> None:
        with self._changed:
            if not self.over:
                self.news = self.news | news | {"version": self.news["version"] + 1}
                self._changed.notify_all()

    def show(self, **parts: str) -> None:
        """HTML, by the part of the page that it fills."""
        self.check()
        self.tell(parts=self.news["parts"] | parts)

    def news_after(self, version: int) -> dict[str, Any]:
        with self._changed:
            self._changed.wait_for(
                lambda: self.over or self.news["version"] > version, _LONGEST_WAIT
            )
            return self.news

    def cancel(self) -> None:
        self.tell(state="cancelled")

    def check(self) -> None:
        if self.over:
            raise CancelledError
        if time.monotonic() - self._began > 60 * LONGEST_WORK_MINUTES:
            raise DicenightError(
                f"This was stopped at the workbench's limit of {LONGEST_WORK_MINUTES} minutes. "
                "Download the YAML and use the command line, which has no limit."
            )

    def pause(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.over, seconds)
        self.check()

    def progress(self, done: int, wanted: int) -> None:
        self.check()
        if time.monotonic() - self._told_at > _SECONDS_BETWEEN_PROGRESS:
            self._told_at = time.monotonic()
            self.tell(done=done, wanted=wanted)

    def carry_out(self) -> None:
        self._began = self._told_at = time.monotonic()
        self.tell(state="working")
        with gathering_notes() as notes:
            try:
                self.check()
                self._task(self)
                self.tell(state="done", notes=notes)
            except CancelledError:
                pass
            except Exception as error:
                self.tell(state="failed", failure=explained(error), notes=notes)


def explained(error: Exception) -> str:
    known = isinstance(error, DicenightError)
    return str(error) if known else f"Unexpected {describe_fault(error)}"


class Workers:
    """Each tab of each page has one piece of work. Long jobs queue, so quick work never waits."""

    def __init__(self) -> None:
        self._quick = ThreadPoolExecutor(_QUICK_AT_ONCE)
        self._long = ThreadPoolExecutor(1)
        # The one before stays too, as its answer is shown until the new one has any.
        self._kept: dict[tuple[str, str], deque[Work]] = {}
        self._lock = threading.Lock()

    def start(self, page: str, tab: str, task: Callable[[Work], None], *, quick: bool) -> Work:
        work = Work(task)
        with self._lock:
            earlier = self._kept.pop((page, tab), deque(maxlen=2))
            if earlier:
                earlier[-1].cancel()
                if not earlier[-1].news["parts"]:
                    earlier.pop()
            earlier.append(work)
            self._kept[page, tab] = earlier
            if len(self._kept) > MOST_KEPT:
                self._kept.pop(next(iter(self._kept)))[-1].cancel()
        (self._quick if quick else self._long).submit(work.carry_out)
        return work

    def find(self, work_id: str) -> Work | None:
        return next((work for work in self._all() if work.id == work_id), None)

    def close(self) -> None:
        for work in self._all():
            work.cancel()
        for executor in (self._quick, self._long):
            executor.shutdown(wait=False, cancel_futures=True)

    def _all(self) -> list[Work]:
        with self._lock:
            return [work for works in self._kept.values() for work in works]
