"""A digest of the code that a game's results depend on."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any


def code_fingerprint(*functions: Callable[..., Any]) -> str:
    """Covers this package, and the package or the files that the functions come from."""
    files = set(Path(__file__).parent.glob("*.py"))
    for function in functions:
        origin = function.func if isinstance(function, partial) else function
        files |= _files_around(sys.modules.get(origin.__module__))
    contents = sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files)
    digest = hashlib.sha256(b"\0".join(contents))
    for function in functions:
        digest.update(_own_code(function))
    return digest.hexdigest()[:16]


def _own_code(function: Callable[..., Any]) -> bytes:
    """Tells apart functions that have no file of their own, as in a notebook."""
    if _file_of(sys.modules.get(function.__module__)) or not inspect.isfunction(function):
        return b""
    try:
        return inspect.getsource(function).encode()
    except OSError:
        return function.__code__.co_code + repr(function.__code__.co_consts).encode()


def _file_of(module: ModuleType | None) -> Path | None:
    file = Path(getattr(module, "__file__", None) or "")
    return file if file.suffix == ".py" and file.is_file() else None


def _files_around(module: ModuleType | None) -> set[Path]:
    file = _file_of(module)
    if module is None or file is None:
        return set()
    if module.__package__:
        return set(file.parent.rglob("*.py"))
    files, unread = {file}, [module]
    while unread:
        for value in list(vars(unread.pop()).values()):
            used = inspect.getmodule(value)
            neighbour = _file_of(used)
            if used and neighbour and neighbour.parent == file.parent and neighbour not in files:
                files.add(neighbour)
                unread.append(used)
    return files
