"""A strategy as a Python function: the factor on a player's speed, from the moment at hand."""

import ctypes
import logging
import pickle
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import product
from numbers import Real
from types import CellType, FunctionType
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from dicenight.basics.digest import Digest, globals_of, is_users, package_of
from dicenight.basics.errors import DicenightError, describe_fault
from dicenight.basics.values import Model, Name
from dicenight.timing.strategy import FASTEST, SLOWEST


class Moment(NamedTuple):
    """How things stand as a player's roll begins. `table` is "head" or "side"."""

    table: str
    lead: int
    total: int
    round: int
    # Seconds since the round began.
    elapsed: float


def _moment_of(head: float, lead: float, total: float, number: float, elapsed: float) -> Moment:
    return Moment("head" if head else "side", int(lead), int(total), int(number), elapsed)


Function = Callable[[Moment], float]

_LEADS = (0, 1, -1, 2, -2, 4, -4, 9, -9, 20, -20, 100, -100)
_TOTALS = (0, 1, 5, 18, 100)
_TIMES = ((1, 0.0), (2, 7.5), (7, 60.0), (24, 900.0))
# Some of these may be impossible in a game, so a function is free to fail at them.
TRIALS = tuple(
    Moment(table, lead, total, *time)
    for table, lead, total, time in product(("head", "side"), _LEADS, _TOTALS, _TIMES)
)

# The functions that this process was given, by their digests.
_known: dict[str, Callable[..., Any]] = {}
_one_at_a_time = threading.Lock()


class StrategyError(DicenightError):
    """A strategy's function failed, or gave what is no factor."""


class StrategyFunction(Model):
    """Stands for a function in a scenario, and so in the identity of rows. It holds no code."""

    function: Name = Field(description="The name of a Python function from a plug-in.")
    digest: Name = Field(description="Of its code and all that it uses; dicenight writes this.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.digest not in _known:
            raise ValueError(
                f"the Python function {self.function!r} is not stored with a scenario; "
                "give it again, in Python or with --plugin"
            )
        if not self.factors_seen:
            try:
                self.factor_at(TRIALS[0])
            except StrategyError as error:
                raise ValueError(str(error)) from error
        return self

    @property
    def code(self) -> Function:
        return _known[self.digest]

    @property
    def factors_seen(self) -> list[float]:
        return sorted({factor for factor in _tried(self.digest) if factor})

    def ask(self, *numbers: float) -> float:
        """The factor, from the five numbers that `time_roll` passes."""
        return self.factor_at(_moment_of(*numbers))

    def factor_at(self, moment: Moment) -> float:
        try:
            factor = self.code(moment)
        except Exception as error:
            raise self._error(moment, f"failed with {describe_fault(error)}") from error
        if not _is_factor(factor):
            wanted = f"a number from {SLOWEST} to {FASTEST:,}"
            raise self._error(moment, f"returned {repr(factor)[:60]}, not {wanted}")
        return float(factor)

    def _error(self, moment: Moment, fault: str) -> StrategyError:
        shown = ", ".join(f"{name}={value!r}" for name, value in moment._asdict().items())
        return StrategyError(f"The strategy {self.function!r}, given ({shown}), {fault}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.function, self.digest, packed(self.digest))


def _is_factor(value: object) -> bool:
    number = isinstance(value, Real) and not isinstance(value, bool)
    return number and SLOWEST <= value <= FASTEST  # type: ignore[operator]


def remember(function: Callable[..., Any]) -> str:
    """Returns the digest of the function as it is now."""
    digest = _digest(function).text
    _known[digest] = function
    return digest


def _digest(function: Function) -> Digest:
    """The function's own package is followed even if it is installed, unless it is Python's."""
    home = {package_of(getattr(getattr(function, "func", function), "__module__", None))}
    home -= sys.stdlib_module_names
    return Digest(function, lambda module: is_users(module) or package_of(module) in home)


def recall(digest: object) -> Callable[..., Any] | None:
    return _known.get(str(digest))


def _answers_of(function: Function) -> list[float]:
    """The function's factor at each of the trials, with 0 for a failure."""
    answers = [0.0] * len(TRIALS)
    for at, moment in enumerate(TRIALS):
        with suppress(Exception):
            answers[at] = float(factor) if _is_factor(factor := function(moment)) else 0.0
    return answers


@cache
def _tried(digest: str) -> list[float]:
    answers = _answers_of(_known[digest])
    if answers != _answers_of(_known[digest]):
        raise ValueError(
            "a strategy's function must give the same factor whenever the moment is the same; "
            "it cannot draw random numbers or remember earlier calls"
        )
    return answers


@cache
def packed(digest: str) -> bytes:
    """The function, pickled with the user's modules: a worker's files may differ or be missing."""
    import cloudpickle

    function = _known[digest]
    with _one_at_a_time:
        names = _digest(function).modules - cloudpickle.list_registry_pickle_by_value()
        modules = [sys.modules[name] for name in names if name in sys.modules]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(function))
        except Exception as error:
            raise StrategyError(
                f"A function cannot be sent to a worker ({error}); use --workers 1"
            ) from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def unpack(digest: str, code: bytes) -> None:
    if digest not in _known:
        _known[digest] = pickle.loads(code)


def _received(name: str, digest: str, code: bytes) -> StrategyFunction:
    unpack(digest, code)
    return StrategyFunction.model_construct(function=name, digest=digest)


# Compiles a strategy's function apart from the kernels, which call it by its address.

log = logging.getLogger("dicenight")

# A factor from (at the head table, lead, total, round, elapsed). 0 says that there is none.
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_double] * 5)
_last_failure = threading.local()
# The compiled functions that all strategies share.
_ONCE: dict[int, Any] = {}


class KernelStrategyError(StrategyError):
    """A kernel cannot word an error, so this takes the words that Python found for it."""

    def __init__(self, *message: str) -> None:
        super().__init__(*(message or [_last_failure.message]))


class MachineCode(NamedTuple):
    """Either an `address`, which holds in this process alone, or an `obstacle`."""

    address: int = 0
    obstacle: str = ""
    kept_alive: Any = None


def machine_code(strategy: StrategyFunction) -> MachineCode:
    with _one_at_a_time:
        return _machine_code(strategy)


@cache
def _machine_code(strategy: StrategyFunction) -> MachineCode:
    name = f"the strategy {strategy.function!r}"
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled, in_python = _compile(strategy)
    except Exception as error:  # numba raises many kinds for Python that it does not know
        log.debug("numba cannot compile %s: %s", name, error)
        return MachineCode(obstacle=f"numba cannot compile {name}")
    # numba's whole numbers overflow, for one.
    answers = [compiled.ctypes(moment.table == "head", *moment[1:]) for moment in TRIALS]
    if answers != _answers_of(strategy.code):
        return MachineCode(obstacle=f"{name} gives other factors when it is compiled")
    return MachineCode(compiled.address, kept_alive=(compiled, in_python))


def _compile(strategy: StrategyFunction) -> tuple[Any, Any]:
    import numba

    function, as_moment = _with_helpers(strategy.code, {}), _with_helpers(_moment_of, _ONCE)

    def ask_python(*numbers: float) -> float:
        """Has the last word wherever the compiled function fails."""
        try:
            return strategy.ask(*numbers)
        except StrategyError as error:
            _last_failure.message = str(error)
            return 0.0

    in_python = _SIGNATURE(ask_python)

    def ask(head: float, lead: float, total: float, number: float, elapsed: float) -> float:
        try:
            factor = float(function(as_moment(head, lead, total, number, elapsed)))
        except Exception:
            factor = 0.0
        if SLOWEST <= factor <= FASTEST:
            return factor
        return float(in_python(head, lead, total, number, elapsed))

    return numba.cfunc(numba.float64(*[numba.float64] * 5))(ask), in_python


def _with_helpers(function: Any, done: dict[int, Any]) -> Any:
    """A compiled copy, which calls compiled copies of the user's functions that it names."""
    import numba

    if id(function) in done:
        return done[id(function)]
    source = getattr(function, "py_func", function)
    names, cells = dict(source.__globals__), [CellType() for _ in source.__closure__ or ()]
    copy = FunctionType(source.__code__, names, None, source.__defaults__, tuple(cells))
    done[id(function)] = numba.njit(boundscheck=True)(copy)

    def for_numba(value: Any) -> Any:
        own = isinstance(value, FunctionType) and (
            value.__module__ == source.__module__ or is_users(value.__module__)
        )
        return _with_helpers(value, done) if own else value

    names |= {name: for_numba(value) for name, value in globals_of(source).items()}
    for cell, original in zip(cells, source.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            cell.cell_contents = for_numba(original.cell_contents)
    return done[id(function)]
