"""Why numba refuses a game's rules, told with the author's file and line."""

import dis
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, EnumType
from pathlib import Path
from types import FunctionType
from typing import Any

from dicenight.basics.errors import suggest
from dicenight.basics.phrases import shortened

_FRAMEWORK = re.compile(r"dicenight\.(?!games\.)")
# Steps of Python's bytecode that allocate.
_CANNOT_MAKE = {
    "a list, a dict or a set": ("BUILD_LIST", "BUILD_MAP", "BUILD_CONST_KEY_MAP", "BUILD_SET"),
    "a comprehension or a function; write a loop": ("MAKE_FUNCTION",),
    "text": ("FORMAT_VALUE", "FORMAT_SIMPLE"),
}
_ALLOCATING_BUILTINS = ("sorted", "list", "set", "dict", "str", "tuple", "reversed")


def explain_refusal(error: Exception, rules: Sequence[Any], classes: Iterable[type]) -> str:
    """Empty unless compiling failed. `classes` are those whose fields the rules use."""
    from numba.core.errors import NumbaError

    functions = _authors_functions(rules)
    if isinstance(error, KeyError):  # numba's way to say that a record has no such field
        name = error.args[0]
        uses = (at for at, step, _ in _steps_of(functions) if step.argval == name)
        return next(uses, "") + why_unreadable(name, classes)
    if not isinstance(error, NumbaError):
        return ""
    found = (at + why for at, *step in _steps_of(functions) if (why := _obstacle(*step)))
    cause = next(found, None) or _numbas_own_words(str(error), functions)
    return f"{cause}. See what rules may use in docs/game-reference.md, or give --engine simpy"


def why_unreadable(name: str, classes: Iterable[type]) -> str:
    known: list[str] = []
    for cls in classes:
        known += getattr(cls, "model_fields", None) or getattr(cls, "__dataclass_fields__", ())
        if name in known or hasattr(cls, name):
            return (
                f"`{name}` of {cls.__name__} cannot be read here. Compiled rules call no methods, "
                "and read only a field that is a number, a truth or a Literal, but no mix of them"
            )
    return f"there is no field `{name}`; {suggest(name, known)}"


def _obstacle(step: Any, function: Any) -> str:
    if step.opname != "LOAD_GLOBAL":
        made = (what for what, steps in _CANNOT_MAKE.items() if step.opname in steps)
        return next((f"compiled rules cannot make {what}" for what in made), "")
    name, value = step.argval, function.__globals__.get(step.argval)
    if isinstance(value, list | dict | set):
        return f"compiled rules cannot read the {type(value).__name__} `{name}`; use a tuple"
    if isinstance(value, EnumType) and value.__base__ is Enum:
        return f"compiled rules cannot store `{name}`; make it an IntEnum"
    return f"compiled rules cannot call `{name}`" if name in _ALLOCATING_BUILTINS else ""


def _authors_functions(rules: Sequence[Any]) -> list[FunctionType]:
    """The rules and all that they call, but for the framework's own."""
    found, unread = [], list(rules)
    while unread:
        function = unread.pop(0)
        if isinstance(function, FunctionType) and function not in found:
            found.append(function)
            unread += [cell.cell_contents for cell in function.__closure__ or ()]
            if not _FRAMEWORK.match(function.__module__ or ""):
                unread += map(function.__globals__.get, function.__code__.co_names)
    return [function for function in found if not _FRAMEWORK.match(function.__module__ or "")]


def _steps_of(functions: Sequence[FunctionType]) -> Iterator[tuple[str, Any, FunctionType]]:
    for function in functions:
        for step in dis.get_instructions(function):
            line = step.positions and step.positions.lineno
            yield f"{function.__code__.co_filename}:{line}: ", step, function


def _numbas_own_words(message: str, functions: Sequence[FunctionType]) -> str:
    """It tells of each function on the way to the fault. The innermost has the cause."""
    message = re.sub(r"\x1b\[\d+m", "", message)
    files = {Path(each.__code__.co_filename).name: each.__code__.co_filename for each in functions}
    marks = re.findall(r'File "(?:[^"]*[/\\])?([^"/\\]+)", line (\d+)', message)
    places = [f"{files[name]}:{line}: " for name, line in marks if name in files]
    # Where it gives no line, it still names the function.
    codes = {each.__name__: each.__code__ for each in functions}
    named = [codes[name] for name in re.findall(r"<function (\S+)", message) if name in codes]
    places += [f"{code.co_filename}:{code.co_firstlineno}: " for code in named]
    causes = re.findall(r"Failed in nopython mode pipeline.*\n\s*(.+(?:\s+>>>.+)?)", message)
    said = shortened(" ".join((causes or [message])[-1].split()), 200)
    return f"{next(iter(places), '')}this cannot be compiled ({said})"
