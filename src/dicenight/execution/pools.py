"""Where batches are played: in threads or in processes of this machine."""

import atexit
import os
import pickle
import queue
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from dicenight.basics.errors import DicenightError
from dicenight.basics.values import read_word
from dicenight.basics.version import own_version
from dicenight.execution.engines import Batch
from dicenight.games.registry import Registry, import_plugin
from dicenight.model.game import Game

Work = Callable[[Batch], Any]
Label = TypeVar("Label")


@dataclass(frozen=True)
class Origin:
    """What another process must have in common with this one. They may share no disk."""

    version: str
    plugin: bytes | None
    game_is_installed: bool

    @classmethod
    def of(cls, game: Game, registry: Registry) -> "Origin":
        file = registry.file_of(game)
        return cls(own_version(), file.read_bytes() if file else None, registry.is_installed(game))

    def run(self, pickled: bytes) -> Any:
        """Runs on the worker. The plug-in is imported first, since the pickle may refer to it."""
        if self.version != own_version():
            raise DicenightError(
                f"A worker has dicenight {own_version()}, but this machine has {self.version}. "
                "Install the same version everywhere."
            )
        try:
            if self.plugin:
                _install(self.plugin)
            work, batch = pickle.loads(pickled)
        except ImportError as error:
            raise DicenightError(f"A worker lacks what the game needs: {error}") from error
        if self.game_is_installed and _own_fingerprint(batch.game.name) != batch.game.code.of_files:
            raise DicenightError(
                f"A worker has another version of the code of {batch.game.name}. "
                "Install the same dicenight and the same game everywhere."
            )
        return work(batch)


@cache
def _own_fingerprint(name: str) -> str | None:
    registry = Registry()
    return registry.find(name).code.of_files if read_word(name) in registry.names() else None


@cache
def _install(source: bytes) -> None:
    folder = tempfile.mkdtemp(prefix="dicenight-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    file = Path(folder, "game.py")
    file.write_bytes(source)
    import_plugin(file)


class Pool:
    workers: int

    def submit(self, work: Work, batch: Batch) -> Any:
        """Returns a future: Python's or Dask's, which work alike and share no type."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def abandon(self, future: Any) -> None:
        """Called for a batch whose result nobody waits for any more."""

    def watch(self) -> None:
        """Called while no result comes. Raises if none ever will."""

    def noticing_loss(self) -> AbstractContextManager[None]:
        """Turns the loss of a worker into an error that says so."""
        return nullcontext()

    def map(
        self, work: Work, batches: Iterable[tuple[Label, Batch]]
    ) -> Iterator[tuple[Label, Any]]:
        """Results as they finish. Few batches are under way at once, so memory stays flat.

        It may be left midway, and the pool used again: no result of one call reaches another.
        """
        waiting, finished = iter(batches), queue.SimpleQueue[Any]()
        under_way: dict[int, tuple[Label, Any]] = {}
        try:
            while True:
                while len(under_way) < 2 * self.workers and (item := next(waiting, None)):
                    with self.noticing_loss():
                        future = self.submit(work, item[1])
                    under_way[id(future)] = item[0], future
                    future.add_done_callback(finished.put)
                if not under_way:
                    return
                try:
                    label, future = under_way.pop(id(finished.get(timeout=1)))
                except queue.Empty:
                    self.watch()
                else:
                    with self.noticing_loss():
                        result = future.result()
                    yield label, result
        finally:
            for _, future in under_way.values():
                self.abandon(future)


class Threads(Pool):
    """Threads suit kernels, which release Python's lock. The main one stays free for Ctrl-C."""

    def __init__(self, workers: int) -> None:
        self.workers, self._threads = workers, ThreadPoolExecutor(workers)

    def submit(self, work: Work, batch: Batch) -> Any:
        return self._threads.submit(work, batch)

    def abandon(self, future: Any) -> None:
        future.cancel()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class Processes(Pool):
    """Processes suit SimPy. Unlike multiprocessing, loky works from notebooks and any script."""

    def __init__(self, workers: int, origin: Origin) -> None:
        import loky

        self.workers, self._origin = workers, origin
        self._processes = loky.ProcessPoolExecutor(
            workers, initializer=_end_with, initargs=(os.getpid(),)
        )

    def submit(self, work: Work, batch: Batch) -> Any:
        with _ctrl_c_held_back():
            return self._processes.submit(self._origin.run, cloudpickle.dumps((work, batch)))

    def close(self) -> None:
        self._processes.shutdown(kill_workers=True)

    @contextmanager
    def noticing_loss(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor as error:
            cause = "A worker process was ended from outside. Run the same command again to go on."
            raise DicenightError(cause) from error


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Workers that start now inherit the mask, so Ctrl-C cannot catch one while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""

    def watch() -> None:
        while os.getppid() == parent or os.name == "nt":
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
