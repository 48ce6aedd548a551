"""Batches on a Dask distributed cluster."""

import logging
import time
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any

import cloudpickle

from dicenight.basics.errors import DicenightError, InputError, Problem
from dicenight.execution.engines import Batch
from dicenight.execution.pools import Origin, Pool, Work

log = logging.getLogger("dicenight")

SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 20

# Code travels as Python's bytecode, and Dask's messages change from release to release.
# So many parts of these versions must match.
_MUST_MATCH = {"python": 2, "distributed": 3, "dask": 3, "dicenight": 3}
_SHOULD_MATCH = ("cloudpickle", "msgpack", "numpy", "tornado")


def check_versions(found: Mapping[str, Any], *, warn: bool = False) -> None:
    """Refuses a mismatch in what Dask's `get_versions` has `found`. Dask itself only warns."""
    ours = found["client"]["packages"]
    machines = {"The scheduler": found["scheduler"]} | {
        f"The worker at {address}": about for address, about in found["workers"].items()
    }
    lesser = set()
    for machine, about in machines.items():
        theirs = about["packages"]
        for name, parts in _MUST_MATCH.items():
            has, wanted = (_leading(versions.get(name), parts) for versions in (theirs, ours))
            if has != wanted:
                raise DicenightError(
                    f"{machine} has {name.replace('python', 'Python')} {has}, but this machine "
                    f"has {wanted}. Install the same version everywhere."
                )
        lesser |= {name for name in _SHOULD_MATCH if theirs.get(name) != ours.get(name)}
    if lesser and warn:
        names = ", ".join(sorted(lesser))
        log.warning("The cluster has other versions of %s. If the job fails, match them.", names)


def _leading(version: str | None, parts: int) -> str:
    return ".".join(version.split(".")[:parts]) if version else "missing"


class Cluster(Pool):
    def __init__(self, address: str, origin: Origin) -> None:
        self._address, self._origin = address, origin
        self._client = _connect(address)
        self._last_had_workers = time.monotonic()
        self.workers = 0
        try:
            with self.noticing_loss():
                # First, since a scheduler of another version may have turned all workers away.
                check_versions(self._versions())
                self.watch()
                while not self.workers:
                    time.sleep(0.2)
                    self.watch()
                check_versions(self._versions(), warn=True)
        except BaseException:
            self.close()
            raise

    def submit(self, work: Work, batch: Batch) -> Any:
        return self._client.submit(self._origin.run, cloudpickle.dumps((work, batch)), pure=False)

    def watch(self) -> None:
        with self.noticing_loss():
            threads = sum(self._client.nthreads().values())
        if threads:
            self.workers, self._last_had_workers = threads, time.monotonic()
        elif time.monotonic() - self._last_had_workers > SECONDS_WITHOUT_WORKERS:
            raise DicenightError(
                f"The scheduler at {self._address} has had no workers for "
                f"{SECONDS_WITHOUT_WORKERS} seconds. Start some with `dask worker {self._address}`."
            )

    def abandon(self, future: Any) -> None:
        future.release()

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=SECONDS_TO_CONNECT)

    def _versions(self) -> Any:
        return self._client.get_versions(packages=["dicenight"])

    @contextmanager
    def noticing_loss(self) -> Iterator[None]:
        from distributed import KilledWorker

        if self._client.status != "running":
            raise self._lost()
        try:
            yield
        except DicenightError:
            raise
        except Exception as error:
            if self._client.status != "running" or isinstance(error, OSError):
                raise self._lost() from error
            # A worker that has joined since the start may be the cause.
            with suppress(OSError, CancelledError):
                check_versions(self._versions())
            if isinstance(error, CancelledError | KilledWorker):
                raise self._lost() from error
            raise

    def _lost(self) -> DicenightError:
        return DicenightError(
            f"The cluster at {self._address} was lost. Run the same command again to go on."
        )


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        cause = 'A scheduler needs the cluster extra: in a clone, pip install ".[cluster]"'
        raise DicenightError(cause) from error
    _check_address(address)
    # Dask logs tracebacks for what is told here in a sentence. Its client has a level of its own.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings(action="ignore"):  # check_versions says it better
            return distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except OSError as error:
        cause = f"The scheduler at {address} cannot be reached. Is `dask scheduler` running there?"
        raise DicenightError(cause) from error
    except Exception as error:
        raise DicenightError(
            f"The scheduler at {address} answers, but cannot be used ({error}). It needs the same "
            f"versions of Python and of distributed ({version('distributed')}) as this machine."
        ) from error


def _check_address(address: str) -> None:
    from distributed.comm.addressing import get_address_host_port, parse_address

    try:
        in_this_process = parse_address(address)[0] == "inproc"
        if not (in_this_process or 0 <= get_address_host_port(address)[1] < 2**16):
            raise ValueError("no such port")
    except (ValueError, TypeError) as error:
        cause = f"{address!r} is no address; expected one like tcp://127.0.0.1:8786"
        raise InputError(Problem(cause, key="scheduler")) from error
