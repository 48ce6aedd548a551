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
from contextlib import contextmanager, suppress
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
class PackedWork:
    """Work for another process, which may share no disk with this one.

    `contents` stays pickled until the plug-in that it refers to has been imported.
    """

    version: str
    plugin: bytes | None
    installed: bool
    contents: bytes


class Packer:
    def __init__(self, game: Game, registry: Registry) -> None:
        file = registry.file_of(game)
        self._plugin = file.read_bytes() if file else None
        self._installed = registry.is_installed(game)

    def pack(self, work: Work, batch: Batch) -> PackedWork:
        contents = cloudpickle.dumps((work, batch))
        return PackedWork(own_version(), self._plugin, self._installed, contents)


def version_mismatch(worker: str, version: str | None, wanted: str) -> DicenightError:
    has = f"dicenight {version}" if version else "no dicenight"
    return DicenightError(
        f"{worker} has {has}, but this is version {wanted}. Install the same version everywhere."
    )


def unpack_and_run(packed: PackedWork) -> Any:
    if packed.version != own_version():
        raise version_mismatch("A worker", own_version(), packed.version)
    try:
        if packed.plugin:
            _install(packed.plugin)
        work, batch = pickle.loads(packed.contents)
    except ImportError as error:
        raise DicenightError(f"A worker lacks what the game needs: {error}") from error
    if packed.installed and _own_fingerprint(batch.game.name) != batch.game.code.of_files:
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


def all_cores() -> int:
    import loky

    return int(loky.cpu_count())


class Pool:
    workers: int

    def submit(self, work: Work, batch: Batch) -> Any:
        """Returns a future: Python's or Dask's, which work alike and share no type."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def watch(self) -> None:
        """Called while no result comes. Raises if none ever will."""

    def result_of(self, future: Any) -> Any:
        return future.result()

    def abandon(self, future: Any) -> None:
        """Nobody waits for it any more."""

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
                    yield label, self.result_of(future)
        finally:
            for _, future in under_way.values():
                self.abandon(future)


class Threads(Pool):
    """For kernels, which release the interpreter's lock. The main thread stays free for Ctrl-C."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._executor = ThreadPoolExecutor(workers)

    def submit(self, work: Work, batch: Batch) -> Any:
        return self._executor.submit(work, batch)

    def abandon(self, future: Any) -> None:
        future.cancel()

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


class Processes(Pool):
    """For SimPy. loky, unlike multiprocessing, works from notebooks and unguarded scripts."""

    def __init__(self, workers: int, packer: Packer) -> None:
        import loky

        _let_loky_end_workers()
        self.workers = workers
        self._packer = packer
        self._executor = loky.ProcessPoolExecutor(
            workers, initializer=_end_with, initargs=(os.getpid(),)
        )

    def submit(self, work: Work, batch: Batch) -> Any:
        with _noticing_deaths(), _ctrl_c_held_back():
            return self._executor.submit(unpack_and_run, self._packer.pack(work, batch))

    def result_of(self, future: Any) -> Any:
        with _noticing_deaths():
            return future.result()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _let_loky_end_workers() -> None:
    """It needs psutil or pgrep, and hangs without them, as in a slim container."""
    from loky import process_executor

    def kill(process: Any) -> None:
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGKILL)
        process.join()

    if not (os.name == "nt" or shutil.which("pgrep") or process_executor._USE_PSUTIL):
        process_executor.kill_process_tree = kill


@contextmanager
def _noticing_deaths() -> Iterator[None]:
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
    def watch() -> None:
        while os.getppid() == parent or os.name == "nt":
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
