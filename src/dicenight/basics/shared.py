"""Rules written once, as plain Python that SimPy calls and that numba compiles."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record")

# Unsigned fields spare the kernel a test for negative indices at every look-up.
Index = Annotated[int, "u4"]
Word = Annotated[int, "u8"]
# Small records are quick to clear and to read.
Small = Annotated[int, "i4"]


def shared(function: Function) -> Function:
    """Says that kernels call `function`, so that it must not allocate. It stays plain Python."""
    vars(function)["inlined_in_kernels"] = True
    return function


def shared_out_of_line(function: Function) -> Function:
    """Like `shared`, but it is called, not copied into its callers, which compiles sooner."""
    vars(function)["inlined_in_kernels"] = False
    return function


def is_inlined(function: object) -> bool:
    return getattr(function, "inlined_in_kernels", True)


def seldom() -> None:
    """Tells the compiler that the function which calls this is hardly ever called itself."""


def on_stack(record: Record) -> Record:
    """Compiled, it is a copy that nothing else can reach, so its fields stay in registers."""
    return record


def call_foreign(function: Any, numbers: tuple[float, ...]) -> float:
    """Calls a function that is no part of the kernel. Compiled, `function` is a C address."""
    return float(function(*numbers))


@cache
def record_type(cls: type) -> np.dtype[Any]:
    """The numpy twin of a dataclass. Shared functions read either one by attribute."""
    fields = [
        (name, get_args(hint)[1] if get_args(hint) else hint)
        for name, hint in get_type_hints(cls, include_extras=True).items()
    ]
    return np.dtype(fields, align=True)


def as_records(cls: type, items: Iterable[Any]) -> Any:
    """Instances of a dataclass, as an array that a kernel can read and change."""
    dtype = record_type(cls)
    names = dtype.names or ()
    return np.array([tuple([getattr(item, name) for name in names]) for item in items], dtype)


def blank_records(cls: type, shape: int | tuple[int, ...]) -> Any:
    """Like `as_records`, with every field 0."""
    return np.zeros(shape, record_type(cls))
