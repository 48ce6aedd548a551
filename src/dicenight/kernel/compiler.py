"""Compiles kernels with numba, behind a disk cache that cannot go stale.

numba freezes globals and captured values into machine code, yet knows that code by a function's
name alone: on disk, and among the symbols of a process. So it is given only copies of functions,
under names that change with all that they depend on.
"""

import gc
import logging
import sys
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numpy as np

from dicenight.basics.digest import Digest, digest_of, globals_of, jobs_under_way, package_of
from dicenight.basics.shared import call_foreign, is_inlined, on_stack, seldom
from dicenight.basics.streams import as_word

log = logging.getLogger("dicenight")

_KNOWN_TO_NUMBA = {"numpy", "numba", *sys.stdlib_module_names}
_OWN_SOURCE = digest_of([Path(__file__), Path(__file__).with_name("internals.py")])
_PRIMITIVES = as_word, seldom, call_foreign, on_stack
_one_at_a_time = threading.Lock()
_kernels_by_name: dict[str, Callable[..., Any]] = {}


def compiling_is_off() -> bool:
    """Under NUMBA_DISABLE_JIT=1 a kernel runs as plain Python, which is slower than SimPy."""
    import numba

    return bool(numba.config.DISABLE_JIT)


class Compiled:
    """A function that numba compiles on its first call, with the functions that it calls.

    It cannot allocate: the caller passes in every array, results and scratch space included.
    It may be a closure. It is compiled again when the user's code or globals have changed.
    `variant_of` is accepted for the plug-ins that give it, and does nothing.
    """

    def __init__(self, function: Callable[..., Any], variant_of: "Compiled | None" = None) -> None:
        self.__wrapped__ = function
        self._variants: dict[Hashable, Callable[..., Any]] = {}
        # A digest takes as long as a small batch, so one serves a whole job.
        self._digested: tuple[object, str] = ((), "")

    def __call__(self, *arguments: Any) -> Any:
        if compiling_is_off():
            return self.__wrapped__(*as_python(arguments))
        jobs, layout = tuple(jobs_under_way), _layout_of(arguments)
        if not jobs or jobs != self._digested[0]:
            self._digested = jobs, Digest(self.__wrapped__, methods=False).text
        variant = self._digested[1], layout
        if variant not in self._variants:
            with _one_at_a_time:
                name = _name_of(self.__wrapped__, layout)
                if name not in _kernels_by_name:
                    _kernels_by_name[name] = _compile(self.__wrapped__, name, arguments)
                self._variants[variant] = _kernels_by_name[name]
        return self._variants[variant](*arguments)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_variants": {}}


def _layout_of(value: object) -> Any:
    """What machine code assumes of an argument."""
    if isinstance(value, tuple):
        return type(value), *map(_layout_of, value)
    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.ndim
    return type(value)


def _name_of(function: Callable[..., Any], layout: Hashable = None) -> str:
    digest = Digest((function, layout), _is_compiled_here, methods=False)
    # numba's cache refers to modules by name, and a plug-in's depends on how it was imported.
    return f"{function.__name__}_{Digest((digest.text, sorted(digest.modules), _OWN_SOURCE)).text}"


def _is_compiled_here(module: str | None) -> bool:
    return package_of(module) not in _KNOWN_TO_NUMBA


def _options_for(function: Callable[..., Any]) -> dict[str, Any]:
    # An author's index that is out of range raises an error, as it does in SimPy.
    checked = package_of(function.__module__) != "dicenight"
    # Without numba's runtime there is no reference counting, which would dominate a roll.
    return {"_nrt": False, "error_model": "numpy", "boundscheck": checked}


def _compile(function: Callable[..., Any], name: str, arguments: tuple[Any, ...]) -> Any:
    import numba

    _define_primitives()
    signature = tuple(map(numba.typeof, arguments))
    collecting = gc.isenabled()
    gc.disable()  # numba makes millions of objects, and the collector would keep going over them
    try:
        kernel = _dispatcher(function, name, shortcuts=True)
        kernel.compile(signature)
    except (numba.NumbaError, KeyError):  # numba's ways to refuse the function itself
        raise
    except Exception as error:
        log.debug("This numba is used through its public interface alone: %r", error)
        kernel = _dispatcher(function, f"{name}_public", shortcuts=False)
        kernel.compile(signature)
    finally:
        if collecting:
            gc.enable()
    return kernel


def _dispatcher(function: Callable[..., Any], name: str, shortcuts: bool) -> Any:
    import numba

    copy = _copy_for_numba(function, name, shortcuts)
    options = {"nogil": True, "no_cfunc_wrapper": True, **_options_for(function)}
    if shortcuts:
        from dicenight.kernel.internals import KernelCache, KernelCompiler

        options["pipeline_class"] = KernelCompiler
    try:
        kernel = numba.njit(cache=True, **options)(copy)
    except (RuntimeError, OSError) as error:  # no source file, or no folder to write to
        log.warning("The compiled engine cannot use its cache: %s", error)
        return numba.njit(**options)(copy)
    if shortcuts:
        kernel._cache = KernelCache(copy)
    return kernel


def _copy_for_numba(function: Any, name: str, shortcuts: bool, nrt: bool = False) -> FunctionType:
    """A copy of `function` that calls stand-ins for the functions that it names or holds."""
    named = {name: _for_numba(value, shortcuts) for name, value in globals_of(function).items()}
    if not (nrt or "sorted" in named):
        named["sorted"] = None  # it allocates, and numba 0.61 would fill the memory to find that
    cells = tuple(CellType() for _ in function.__closure__ or ())
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            cell.cell_contents = _for_numba(original.cell_contents, shortcuts)
    defaults = _for_numba(function.__defaults__, shortcuts)
    copy = FunctionType(function.__code__, function.__globals__ | named, None, defaults, cells)
    copy.__qualname__, copy.__dict__ = name, vars(function)
    return copy


def _for_numba(value: Any, shortcuts: bool) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(_for_numba(part, shortcuts) for part in value)
    if isinstance(value, ModuleType) and _is_compiled_here(value.__name__):
        view = ModuleType(value.__name__)
        vars(view)["__getattr__"] = lambda name: _for_numba(getattr(value, name), shortcuts)
        return view
    function = getattr(value, "py_func", value)  # the author may have marked it for numba herself
    if not isinstance(function, FunctionType) or function in _PRIMITIVES:
        return value
    if _is_compiled_here(function.__module__):
        return _stand_in(value, Digest(function, methods=False).text, shortcuts)
    return value


@cache
def _stand_in(value: Any, version: str, shortcuts: bool) -> Callable[..., Any]:
    """numba compiles a copy of the function for it, once for each `version` of the user's code."""
    from numba.extending import overload

    function = getattr(value, "py_func", value)
    options: dict[str, Any] = {"forceinline": is_inlined(function), "no_cfunc_wrapper": True}
    options |= getattr(value, "targetoptions", _options_for(function))
    if shortcuts:
        from dicenight.kernel.internals import HelperCompiler

        options |= {"pipeline_class": HelperCompiler, "forceinline": False}

    def stand_in() -> None: ...

    stand_in.__name__ = stand_in.__qualname__ = function.__name__
    name = f"{function.__name__}_{uuid4().hex[:12]}"
    copy = cache(lambda: _copy_for_numba(function, name, shortcuts, options.get("_nrt", True)))
    overload(stand_in, options, strict=False)(lambda *_, **__: copy())
    return stand_in


@cache
def _define_primitives() -> None:
    """The `_PRIMITIVES` are not called, but written straight into the caller's code."""
    from llvmlite import ir
    from numba import types
    from numba.extending import lower_builtin, overload_method, type_callable

    def cast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], signature.args[0], types.uint64)

    def mark_cold(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.update(("cold", "noinline"))
        return context.get_dummy_value()

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers = [builder.extract_value(arguments[1], at) for at in range(len(signature.args[1]))]
        kind = ir.FunctionType(ir.DoubleType(), [number.type for number in numbers])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), numbers)

    def copy_to_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            copy = builder.alloca(arguments[0].type.pointee)
            copy.align = 8
        size = ir.IntType(64)(signature.args[0].size)
        ends = [builder.bitcast(end, ir.IntType(8).as_pointer()) for end in (copy, arguments[0])]
        memcpy = builder.module.declare_intrinsic("llvm.memcpy", [at.type for at in (*ends, size)])
        builder.call(memcpy, [*ends, size, ir.IntType(1)(0)])
        return copy

    type_callable(on_stack)(lambda context: lambda record: record)
    lower_builtin(on_stack, types.Record)(copy_to_stack)
    type_callable(call_foreign)(lambda context: lambda function, numbers: types.float64)
    lower_builtin(call_foreign, types.uint64, types.BaseTuple)(call)
    type_callable(as_word)(lambda context: lambda number: types.uint64)
    lower_builtin(as_word, types.Integer)(cast)
    type_callable(seldom)(lambda context: lambda: types.none)
    lower_builtin(seldom)(mark_cold)
    # What is a list in SimPy is an array here, so arrays learn the method that rules most need.
    options = {"forceinline": True, **_options_for(_count)}
    register = overload_method(types.Array, "count", jit_options=options, strict=False)
    register(lambda items, wanted: _count)


def _count(items: Any, wanted: Any) -> int:
    found = 0
    for item in items:
        found += item == wanted
    return found


def as_python(value: Any) -> Any:
    """An argument for a kernel that runs as plain Python, with Python's own numbers.

    numpy's would overflow or round. Arrays and records are views, so writes reach the caller.
    """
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

    count = _count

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
