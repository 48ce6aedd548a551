"""Digests of code, under which kernels, stored rows and strategy functions are filed.

`Digest` follows a value as it is in memory: a function's code, then the globals, the captured
values and the modules that it names, and so on. Callers differ only in where they stop.
"""

import ast
import copyreg
import dis
import hashlib
import inspect
import pickle
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, cached_property, lru_cache, partial
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numpy as np

# All that a game can import. The architecture test holds this list to the imports.
ROOMS_BELOW_GAMES = ("basics", "timing", "model", "kernel", "contest")

_PACKAGE = Path(__file__).parent.parent
_STDLIB = sysconfig.get_path("stdlib")
_ATOMS = frozenset({type(None), type(...), bool, int, float, complex, str, bytes, range})
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_METHODS = (FunctionType, classmethod, staticmethod, property, cached_property)
# Where decorators, numba and properties keep the function that they stand for.
_WRAPPED = ("__wrapped__", "py_func", "fget")

# A token for each job that holds a `Fingerprint`. Meanwhile, code counts as it was.
jobs_under_way: list[object] = []


def package_of(module: str | None) -> str:
    return str(module).partition(".")[0]


def is_users(module: str | None) -> bool:
    """A script, a notebook or a checkout is the user's. What is installed is a library."""
    package = package_of(module)
    file = getattr(sys.modules.get(package), "__file__", None)
    if not file:
        return package not in sys.stdlib_module_names
    installed = "site-packages" in file or "dist-packages" in file or file.startswith(_STDLIB)
    return not installed and package != "dicenight"


class Digest:
    """`text` changes with anything that `value` depends on.

    Code is followed in the modules that `follows` accepts, which end up in `modules`. Other code
    counts by its name and its library's version. Compiled code calls no `methods`.
    """

    def __init__(
        self, value: object, follows: Callable[[str], bool] = is_users, *, methods: bool = True
    ) -> None:
        self.modules: set[str] = set()
        # The modules of unfollowed functions that `value` holds directly.
        self.held_modules: set[str] = set()
        self._follows, self._methods, self._depth = follows, methods, 0
        self._seen: dict[int, tuple[int, object]] = {}
        self._names: set[str] = set()
        self._open_modules: list[ModuleType] = []
        described = [self._describe(value), *self._members_of_modules()]
        self.text = hashlib.sha256(repr(described).encode()).hexdigest()[:16]

    def _describe(self, value: Any) -> object:
        if type(value) in _ATOMS:
            return value
        # Whether equal tuples are one object depends on how their module was loaded.
        if type(value) is tuple:
            return tuple(map(self._describe, value))
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
        if isinstance(value, CodeType):
            self._names.update(value.co_names)
            signature = value.co_varnames, value.co_argcount, value.co_kwonlyargcount
            steps = value.co_code, value.co_exceptiontable, value.co_names
            return signature, steps, self._describe(value.co_consts)
        if id(value) in self._seen:
            return {"as before": self._seen[id(value)][0]}
        # Holding on to it keeps its id from being used again.
        self._seen[id(value)] = len(self._seen), value
        if isinstance(value, ModuleType | type | FunctionType):
            return self._describe_code(value)
        return [self._describe(type(value)), *map(self._describe, _contents(value))]

    def _describe_code(self, code: ModuleType | type | FunctionType) -> object:
        module = code.__name__ if isinstance(code, ModuleType) else str(code.__module__)
        held = _held_by(code) if isinstance(code, FunctionType) else ()
        if not self._follows(module):
            if held and not self._depth:
                self.held_modules.add(module)
            version = getattr(sys.modules.get(package_of(module)), "__version__", None)
            return module, getattr(code, "__qualname__", ""), str(version), self._describe(held)
        self.modules.add(module)
        if isinstance(code, ModuleType):
            self._open_modules.append(code)
            return "a module"
        self._depth += 1
        if isinstance(code, type):
            described = self._describe((code.__bases__, *self._members_of_class(code)))
        else:
            described = self._describe((code.__code__, held, *globals_of(code).items()))
        self._depth -= 1
        return described

    def _members_of_class(self, cls: type) -> Iterator[tuple[str, object]]:
        """Without Python's and pydantic's own notes, which say nothing that the others do not."""
        for name, member in vars(cls).items():
            if isinstance(member, _METHODS):
                # From Python 3.14 on, annotations are a function that holds the class's namespace.
                if self._methods and not name.startswith("__annotate"):
                    yield name, member
            elif not name.startswith(("__", "_abc_")):
                yield name, member

    def _members_of_modules(self) -> Iterator[object]:
        """The members of followed modules whose names occur in any of the code."""
        done: set[tuple[ModuleType, str]] = set()
        self._depth += 1
        while waiting := [
            (module, name)
            for module in self._open_modules
            for name in sorted(self._names & vars(module).keys())
            if (module, name) not in done
        ]:
            done.update(waiting)
            yield [(name, self._describe(vars(module)[name])) for module, name in waiting]


def globals_of(function: FunctionType) -> dict[str, Any]:
    """The globals that a function names, and the modules that it imports as it runs."""
    names, imports = _names_in(function.__code__, package_of(function.__module__) == "dicenight")
    known = function.__globals__
    found = {name: known[name] for name in names if name in known}
    for name in imports:
        with suppress(ImportError, TypeError):
            found[f"import {name}"] = import_module(name, known.get("__package__"))
    return found


@lru_cache(maxsize=4096)
def _names_in(code: CodeType, is_own: bool) -> tuple[list[str], list[str]]:
    """The globals that `code` and the code inside it may read, and the modules that they import."""
    names, imports = list(code.co_names), []
    # Disassembling is slow, and only a user may keep changing a global named like an attribute.
    if not is_own:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        names = [step.argval for step in steps if step.opname.endswith(("_GLOBAL", "LOAD_NAME"))]
        for level, step in zip(steps, steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                imports.append("." * level.argval + step.argval)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names += _names_in(inner, is_own)[0]
            imports += _names_in(inner, is_own)[1]
    return names, imports


def _held_by(function: FunctionType) -> tuple[object, ...]:
    held: list[object] = [function.__defaults__, function.__kwdefaults__, *vars(function).items()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it has no value yet
            held.append(cell.cell_contents)
    return tuple(held)


def _contents(value: Any) -> Iterable[object]:
    if isinstance(value, Enum):
        return [value.value]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, cached_property):
        return [value.func]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if type(value) is list:
        return value
    if type(value) is dict or (isinstance(value, Mapping) and not hasattr(value, "__dict__")):
        return [*value.items(), getattr(value, "default_factory", None)]
    if is_dataclass(value) and package_of(type(value).__module__) == "dicenight":
        # All else that these hold is worked out from what they were given.
        return [getattr(value, field.name) for field in fields(value) if field.init]
    wrapped = [getattr(value, name) for name in _WRAPPED if hasattr(value, name)]
    return wrapped or _state_of(value)


def _state_of(value: object) -> list[object]:
    """The parts that pickle would store. What cannot be looked into never counts as unchanged."""
    if inspect.isdatadescriptor(value) or isinstance(value, _LOCKS):
        return []
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        state = reduce(value) if reduce else value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
    except Exception:
        return [uuid4().hex]
    if isinstance(state, str):
        return [state]
    return [list(part) if isinstance(part, Iterator) else part for part in state]


class Fingerprint:
    """A digest of a game's functions and classes, and of all else that its rows depend on.

    A game also runs code that it does not name, such as the methods of what it is handed. So its
    source files and the framework's count too. They are read at once, before they can be edited.
    """

    def __init__(self, *parts: object) -> None:
        digest = Digest(parts)
        sources = {_framework_source(), *map(_source_of, digest.modules | digest.held_modules)}
        self.of_files = Digest(sorted(sources - {""})).text
        self._parts, self._jobs = parts, 0
        self._counted = self._last_seen = digest.text

    @property
    def text(self) -> str:
        """The digest, which changes with a function or a global that the game reads."""
        if not self._jobs and (now := Digest(self._parts).text) != self._last_seen:
            self._counted = self._last_seen = now
        return Digest((self.of_files, self._counted)).text

    @contextmanager
    def held(self) -> Iterator[str]:
        """Fix `text` for a job: what the game changes as it plays, such as a memo, is ignored."""
        text, job = self.text, object()
        self._jobs += 1
        jobs_under_way.append(job)
        try:
            yield text
        finally:
            jobs_under_way.remove(job)
            self._last_seen = Digest(self._parts).text
            self._jobs -= 1


@cache
def _framework_source() -> str:
    return digest_of(file for room in ROOMS_BELOW_GAMES for file in (_PACKAGE / room).rglob("*.py"))


def _source_of(module: str) -> str:
    names = module.split(".")
    if is_users(module):
        file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
        return digest_of([file]) if file.suffix == ".py" and file.is_file() else ""
    if names[:2] == ["dicenight", "games"]:
        return _installed_source(".".join(names[:3]))
    counted_already = names[0] == "dicenight" or names[0] in sys.stdlib_module_names
    return "" if counted_already else _installed_source(names[0])


@cache
def _installed_source(package: str) -> str:
    """Read once, so that it describes the code in memory even if the files then change."""
    file = Path(sys.modules[package].__file__ or "")
    return digest_of(file.parent.rglob("*.py") if file.stem == "__init__" else [file])


def digest_of(files: Iterable[Path]) -> str:
    contents = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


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
                yield from (package_of(alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield package_of(node.module)
