"""From a job's summary to sentences, tables, figures and a page.

This file is light, so that the command line can read its options without loading the rest.
"""

from collections.abc import Iterable
from typing import Literal, get_args

from dicenight.basics.errors import InputError, Problem, suggest

Format = Literal["svg", "png", "pdf"]


def read_formats(written: str | Iterable[str], key: str) -> list[Format]:
    """From "png,pdf", or from a list of such texts."""
    known = {kind: kind for kind in get_args(Format)}
    text = ",".join(map(str, [written] if isinstance(written, str) else written))
    names = [name.lstrip(".") for name in text.lower().replace(",", " ").split()]
    for name in names:
        if name not in known:
            raise InputError(Problem(f"{name!r} is no format; {suggest(name, known)}", key=key))
    return [known[name] for name in names]
