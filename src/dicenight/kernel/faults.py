"""Why numba refuses a game's rules, told with the author's file and line."""

import dis
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from dicenight.basics.errors import suggest

_FRAMEWORK = re.compile(r"dicenight\.(?!games\.)")


def explain_refusal(error: Exception, rules: Sequence[Any], records: Iterable[type]) -> str:
    """Empty unless compiling failed. `records` are the classes whose fields the rules use."""
    from numba.core.errors import NumbaError

    if isinstance(error, KeyError):  # numba's way to say that a record has no such field
        return unknown_field(error.args[0], rules, records)
    if not isinstance(error, NumbaError):
        return ""
    return _numbas_own_words(str(error), _authors_functions(rules))


def unknown_field(name: str, rules: Sequence[Any], records: Iterable[type]) -> str:
    known = {
        field: cls
        for cls in records
        for field in getattr(cls, "model_fields", None) or getattr(cls, "__dataclass_fields__", ())
    }
    cause = f"there is no field `{name}`; {suggest(name, known)}"
    if name in known:
        cause = (
            f"`{name}` is a field of {known[name].__name__}, and cannot be read here. Rules "
            "read fields that are numbers, truths, or a Literal"
        )
    steps = (step for function in _authors_functions(rules) for step in _steps_of(function))
    uses = (place for place, step in steps if step.opname.endswith("_ATTR") and step.argval == name)
    return ": ".join(filter(None, [next(uses, ""), cause]))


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


def _steps_of(function: FunctionType) -> Iterator[tuple[str, dis.Instruction]]:
    for step in dis.get_instructions(function):
        yield f"{function.__code__.co_filename}:{step.positions and step.positions.lineno}", step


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
    causes = re.findall(r"Failed in nopython mode pipeline.*\n\s*(.+)", message) or [message]
    return (
        f"{next(iter(places), '')}the compiled engine cannot take this "
        f"({causes[-1].strip()[:150]}). Rules keep to numbers, loops and calls, and use no new "
        "lists, no text and no `:=`. `--engine simpy` plays any Python"
    )
