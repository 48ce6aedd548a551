"""How a job is run. None of it changes the numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from dicenight.basics.errors import InputError, Problem, suggest
from dicenight.execution.engines import Engine
from dicenight.kernel.compiler import compiling_is_off
from dicenight.scenario.configuration import Configuration

ENGINES = ("auto", "simpy", "fast")
MOST_WORKERS = 1024

# Told how many replications are done, and how many are wanted. It may raise, to cancel the job.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Execution:
    engine: str = "auto"
    workers: int | None = None
    scheduler: str | None = None
    progress: Progress = lambda done, wanted: None

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            cause = f"{self.engine!r} is no engine; {suggest(self.engine, ENGINES)}"
            raise InputError(Problem(cause, key="engine"))
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise InputError(Problem(f"must lie between 1 and {MOST_WORKERS}", key="workers"))

    @cached_property
    def cores(self) -> int:
        import loky

        return self.workers or int(loky.cpu_count())

    def engine_for(self, configuration: Configuration) -> Engine:
        if self.engine == "simpy":
            return "simpy"
        obstacle = configuration.why_no_kernel()
        if obstacle and self.engine == "fast":
            raise InputError(Problem(f"{obstacle}; use auto or simpy", key="engine"))
        return "simpy" if obstacle or (self.engine == "auto" and compiling_is_off()) else "fast"


class Meter:
    """Counts replications towards the progress of a whole job, which may come in many steps."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._done = self._wanted = 0

    def expect(self, replications: int) -> None:
        """At least so many are still to come."""
        self._wanted = max(self._wanted, self._done + replications)
        self.advance(0)

    def advance(self, replications: int) -> None:
        self._done += replications
        self._progress(self._done, max(self._done, self._wanted))
