"""A digest of the code that a game's results depend on."""

import ast
import hashlib
import inspect
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numpy as np

# All that a function's answers can depend on: its code, and the values and code that it names.

_ATOMS = (type(None), type(...), bool, int, float, complex, str, bytes, range)
_WRAPPED = ("__wrapped__", "py_func", "fget")


class Reach:
    """Follows a value through the user's code, as it is in memory. Libraries count by version.

    `digest` changes with anything that was reached. `modules` names the user's among them.
    """

    def __init__(self, value: Any) -> None:
        # The value's own package is followed even if it is installed, unless it is Python's.
        home = _package_of(getattr(getattr(value, "func", value), "__module__", None))
        self._home = "" if home in sys.stdlib_module_names else home
        self._seen: dict[int, Any] = {}
        self._names: set[str] = set()
        self._open: list[ModuleType] = []
        self.modules: set[str] = set()
        described = [self._describe(value), *self._parts_of_modules()]
        self.digest = hashlib.sha256(repr(described).encode()).hexdigest()[:16]

    def _describe(self, value: Any) -> object:
        if type(value) in _ATOMS:
            return value
        if id(value) in self._seen:
            return "as before", self._seen[id(value)][0]
        # Holding on to it keeps its id from being used again.
        self._seen[id(value)] = len(self._seen), value
        if isinstance(value, ModuleType | type | FunctionType):
            return self._describe_code(value)
        if isinstance(value, CodeType):
            self._names.update(value.co_names)
            return value.co_code, value.co_names, self._describe(value.co_consts)
        return self._describe(type(value)), [self._describe(part) for part in _contents(value)]

    def _describe_code(self, code: Any) -> object:
        module = code.__name__ if isinstance(code, ModuleType) else code.__module__
        held = _held_by(code) if isinstance(code, FunctionType) else []
        if _package_of(module) != self._home and is_library(module):
            name = getattr(code, "__qualname__", "")
            version = getattr(sys.modules.get(_package_of(module)), "__version__", None)
            return module, name, str(version), self._describe(held)
        self.modules.add(module)
        if isinstance(code, ModuleType):
            self._open.append(code)
            return "a module"
        if isinstance(code, type):
            members = {name: member for name, member in vars(code).items() if _counts(name, member)}
            return self._describe([code.__bases__, members])
        return self._describe([code.__code__, held, globals_of(code)])

    def _parts_of_modules(self) -> Iterator[object]:
        """Of a module, whatever has a name that some of the code mentions."""
        done: set[tuple[int, str]] = set()
        while waiting := [
            (number, name)
            for number, module in enumerate(self._open)
            for name in sorted(self._names & vars(module).keys())
            if (number, name) not in done
        ]:
            done.update(waiting)
            yield [(name, self._describe(vars(self._open[at])[name])) for at, name in waiting]


def globals_of(function: FunctionType) -> dict[str, Any]:
    """The globals that a function names, and the modules that it imports as it runs."""
    found: dict[str, Any] = {}
    for code in _with_inner_code(function.__code__):
        found |= {
            name: function.__globals__[name]
            for name in code.co_names
            if name in function.__globals__
        }
        found |= _imported_by(code, function.__globals__.get("__package__"))
    return found


def _imported_by(code: CodeType, package: str | None) -> dict[str, ModuleType]:
    import dis
    from importlib import import_module

    found = {}
    steps = list(dis.get_instructions(code))
    for level, step in zip(steps, steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError, TypeError):
                name = "." * level.argval + step.argval
                found[f"import {name}"] = import_module(name, package)
    return found


def _with_inner_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _with_inner_code(inner)


def _held_by(function: FunctionType) -> list[Any]:
    held: list[Any] = [function.__defaults__, function.__kwdefaults__, vars(function)]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it has no value yet
            held.append(cell.cell_contents)
    return held


def _counts(name: str, member: Any) -> bool:
    """Python's and pydantic's own notes on a class say nothing that its members do not."""
    return inspect.isfunction(member) or not name.startswith(("__", "_abc_"))


def _contents(value: Any) -> list[Any]:
    if isinstance(value, Enum):
        return [value.value]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()]
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if type(value) in (list, tuple):
        return list(value)
    if type(value) is dict or (isinstance(value, Mapping) and not hasattr(value, "__dict__")):
        return [*value.items(), getattr(value, "default_factory", None)]
    wrapped = [getattr(value, name) for name in _WRAPPED if hasattr(value, name)]
    return wrapped or _state_of(value)


def _state_of(value: Any) -> list[Any]:
    """As pickle would take it apart. What cannot be looked into never counts as unchanged."""
    if inspect.isdatadescriptor(value):
        return []
    if isinstance(value, np.ufunc):
        return [value.__name__]
    try:
        state = value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    except Exception:
        return [uuid4().hex]
    if isinstance(state, str):
        return [state]
    return [list(part) if isinstance(part, Iterator) else part for part in state]


def _package_of(module: str | None) -> str:
    return str(module).partition(".")[0]


@cache
def is_library(module: str | None) -> bool:
    """Is it Python's own, or installed? A user's script, notebook or checkout is not."""
    package = _package_of(module)
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    if not file:
        return package in sys.stdlib_module_names
    installed = "site-packages" in file or "dist-packages" in file
    return installed or package == "dicenight" or file.startswith(sysconfig.get_path("stdlib"))


# A digest of the code that a game's results depend on.

_PACKAGE = Path(__file__).parent.parent
# All that a game can import. The architecture test holds this list to the imports.
ROOMS_BELOW_GAMES = ("basics", "timing", "model", "kernel")


def code_fingerprint(*functions: Callable[..., Any]) -> str:
    """Covers the framework, and the package or the files that the functions come from."""
    files = {file for room in ROOMS_BELOW_GAMES for file in (_PACKAGE / room).rglob("*.py")}
    parts = [part for function in functions for part in _parts_of(function)]
    for file in set(filter(None, map(_file_of, parts))):
        files |= _files_around(file)
    # Code with no file, as in a notebook, counts as it is in memory.
    without_file = [Reach(part).digest for part in parts if not _file_of(part)]
    return hashlib.sha256(repr([digest_of(files), without_file]).encode()).hexdigest()[:16]


def _parts_of(function: Any) -> list[Any]:
    """A method of a dataclass also does what the dataclass was given."""
    if isinstance(function, partial):
        return _parts_of(function.func)
    owner = getattr(function, "__self__", None)
    if not is_dataclass(owner):
        return [function]
    return [function, *(getattr(owner, field.name) for field in fields(owner))]


def digest_of(files: Iterable[Path]) -> str:
    contents = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def _file_of(function: Any) -> Path | None:
    module = sys.modules.get(getattr(function, "__module__", ""))
    file = Path(getattr(module, "__file__", None) or "")
    return file if file.suffix == ".py" and file.is_file() else None


def _files_around(file: Path) -> set[Path]:
    """A built-in game's file or folder, the whole of another package, or a file and neighbours."""
    if file.parent == _PACKAGE / "games":
        return {file}
    if _PACKAGE in file.parents:
        return set(file.parent.rglob("*.py"))
    folder = file
    while (folder.parent / "__init__.py").is_file() and folder != folder.parent:
        folder = folder.parent
    return set(folder.rglob("*.py")) | with_neighbours(file)


def with_neighbours(file: Path) -> set[Path]:
    """`file`, and whatever it imports from its own folder, directly or not."""
    found, unread = {file}, [file]
    while unread:
        for name in _imports_in_file(unread.pop()):
            candidates = {file.with_name(f"{name}.py"), *file.with_name(name).glob("**/*.py")}
            new = set(filter(Path.is_file, candidates)) - found if name != "dicenight" else set()
            found |= new
            unread += new
    return found


def _imports_in_file(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.partition(".")[0]
