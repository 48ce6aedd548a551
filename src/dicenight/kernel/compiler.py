"""Compiles kernels with numba, behind a disk cache that cannot go stale."""

import hashlib
import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

from dicenight.basics import shared, streams
from dicenight.basics.digest import code_fingerprint

# Names for compiled code that tell apart the closures of one function.
#
# numba freezes what a function has captured into its machine code, yet names that code after the
# function alone: on disk, and among the symbols of a process, where the first of a name wins.

_CONSTANTS = (type(None), int, float, complex, str, bytes, Enum, np.dtype, BuiltinFunctionType)


def functions_captured_by(function: Callable[..., Any]) -> list[Any]:
    """Directly or not. Those of Python and numpy, which numba knows, are left out."""
    return [part for part in _parts(function, []) if _is_game_code(part)]


def fingerprint_with_captured(function: Callable[..., Any]) -> str:
    """Of the code of `function` and of every function that it has captured."""
    modules = [part for part in _parts(function, []) if isinstance(part, ModuleType)]
    in_modules = [part for module in modules for part in vars(module).values()]
    others = [*functions_captured_by(function), *filter(_is_game_code, in_modules)]
    return code_fingerprint(function, *others)


def named_apart(function: Any, fingerprint: str) -> FunctionType:
    """A copy whose name changes with its code's `fingerprint` and with all that it has captured."""
    described = repr([fingerprint, *map(_described, [function, *_parts(function, [])])])
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    digest = hashlib.sha256(described.encode()).hexdigest()[:16]
    copy.__qualname__ = f"{function.__name__}_{digest}"
    return copy


def _is_game_code(value: Any) -> bool:
    if not isinstance(value, FunctionType):
        return False
    package = str(value.__module__).partition(".")[0]
    return package != "numpy" and package not in sys.stdlib_module_names


def _parts(value: Any, within: list[int]) -> Iterator[Any]:
    if id(value) not in within:
        for part in _held_by(value):
            yield part
            yield from _parts(part, [*within, id(value)])


def _held_by(value: Any) -> list[Any]:
    if isinstance(value, tuple):
        return list(value)
    if hasattr(value, "py_func"):  # compiled by numba already
        return [value.py_func]
    if not _is_game_code(value):
        return []
    held = list(value.__defaults__ or ())
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # its factory has yet to give it a value
            held.append(cell.cell_contents)
    return held


def _described(value: Any) -> object:
    if isinstance(value, FunctionType):
        code = value.__code__
        # Lambdas on one line differ only in where on the line they are.
        return value.__qualname__, code.co_firstlineno, code.co_code, list(code.co_positions())
    if isinstance(value, tuple):
        return type(value).__name__, len(value), getattr(value, "_fields", None)
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, ModuleType | type | np.ufunc | type(np.sum)):
        return value.__name__, getattr(value, "_fields", None)
    if hasattr(value, "py_func"):
        return "compiled"
    if isinstance(value, _CONSTANTS):
        return value
    raise TypeError(
        f"a kernel cannot capture a {type(value).__name__}, only numbers, text, arrays, "
        "functions, and tuples of these"
    )


# A kernel's arguments for running it as plain Python, as under NUMBA_DISABLE_JIT=1.
#
# Shared rules expect Python's numbers and fields by attribute. numpy's would overflow or round.


def as_python(value: Any) -> Any:
    """Arrays and records are views, so that the kernel's writes reach the caller."""
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, np.void):
        return _Record(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(as_python, value))
    return value


class _Array(np.ndarray[Any, Any]):
    def __getitem__(self, index: Any) -> Any:
        return as_python(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value.__wrapped__ if isinstance(value, _Record) else value)

    def __iter__(self) -> Any:
        return (self[index] for index in range(len(self)))


class _Record:
    __wrapped__: np.void

    def __init__(self, record: np.void) -> None:
        vars(self)["__wrapped__"] = record

    def __getitem__(self, name: str) -> Any:
        return as_python(self.__wrapped__[name])

    def __setitem__(self, name: str, value: Any) -> None:
        self.__wrapped__[name] = value

    __getattr__, __setattr__ = __getitem__, __setitem__


# Compiles kernels with numba, behind a disk cache that cannot go stale.

log = logging.getLogger("dicenight")

# Without numba's runtime there is no reference counting, which would dominate a roll.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_one_at_a_time = threading.Lock()
_known_to_numba: set[Callable[..., Any]] = {streams.as_word, shared.seldom, shared.call_foreign}


def compiling_is_off() -> bool:
    """Under NUMBA_DISABLE_JIT=1 a kernel runs as plain Python, which is slower than SimPy."""
    import numba

    return bool(numba.config.DISABLE_JIT)


class Compiled:
    """A function that numba compiles on its first call, with the shared functions that it calls.

    It cannot allocate: the caller passes in every array, results and scratch space included.
    It may be a closure. What it has captured is constant, and each variant is cached apart.
    A `variant_of` another, from the same source, is spared reading that source again.
    """

    def __init__(self, function: Callable[..., Any], variant_of: "Compiled | None" = None) -> None:
        self.__wrapped__ = function
        self._fingerprint: str = (
            variant_of._fingerprint if variant_of else fingerprint_with_captured(function)
        )
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            with _one_at_a_time:
                self._compiled = self._compiled or self._compile(arguments)
        return self._compiled(*arguments)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": None}

    def _compile(self, arguments: tuple[Any, ...]) -> Any:
        if compiling_is_off():
            return lambda *arguments: self.__wrapped__(*as_python(arguments))
        import numba
        from numba.core.event import install_listener

        from dicenight.kernel.cache import KernelCache

        _tell_numba_of_shared_functions(self.__wrapped__)
        # numba watches only the kernel's own file, but it files its cache by name.
        renamed = named_apart(self.__wrapped__, self._fingerprint)
        compiled = numba.njit(nogil=True, **_OPTIONS)(renamed)
        try:
            compiled._cache = KernelCache(renamed)
        except (RuntimeError, OSError) as error:  # no source file, or no folder to write to
            log.warning("The compiled engine cannot use its cache: %s", error)
        with install_listener("numba:compile", _announcer()):
            compiled.compile(tuple(numba.typeof(argument) for argument in arguments))
        return compiled


def _announcer() -> Any:
    from numba.core.event import Listener

    class Announcer(Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, event: Any) -> None:
            if not self.announced:
                log.info("Compiling the fast engine. This takes some seconds, and happens once.")
            self.announced = True

        def on_end(self, event: Any) -> None:
            """numba requires both methods."""

    return Announcer()


def _tell_numba_of_shared_functions(kernel: Callable[..., Any]) -> None:
    _define_primitives()
    while shared.awaiting_numba:
        _tell_numba_of(*shared.awaiting_numba.pop())
    for function in functions_captured_by(kernel):
        _tell_numba_of(function, inline=False)


def _tell_numba_of(function: Callable[..., Any], inline: bool) -> None:
    from numba.extending import overload

    if function not in _known_to_numba:
        _known_to_numba.add(function)
        renamed = cache(lambda: named_apart(function, fingerprint_with_captured(function)))
        options = {"forceinline": inline, "no_cfunc_wrapper": True, **_OPTIONS}
        overload(function, jit_options=options, strict=False)(lambda *_, **__: renamed())


@cache
def _define_primitives() -> None:
    """These are not called: they are written straight into the caller's code."""
    from llvmlite import ir
    from numba import types
    from numba.core.cgutils import unpack_tuple
    from numba.extending import lower_builtin, type_callable

    def cast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], signature.args[0], types.uint64)

    def mark_cold(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.update(("cold", "noinline"))
        return context.get_dummy_value()

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers = unpack_tuple(builder, arguments[1])
        kind = ir.FunctionType(ir.DoubleType(), [number.type for number in numbers])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), numbers)

    type_callable(shared.call_foreign)(lambda context: lambda function, numbers: types.float64)
    lower_builtin(shared.call_foreign, types.uint64, types.BaseTuple)(call)
    type_callable(streams.as_word)(lambda context: lambda number: types.uint64)
    lower_builtin(streams.as_word, types.Integer)(cast)
    type_callable(shared.seldom)(lambda context: lambda: types.none)
    lower_builtin(shared.seldom)(mark_cold)
