"""Commands for a reader to paste into a shell."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterable


def command_line(words: Iterable[str]) -> str:
    """Quotes words as this system's shell wants: in double quotes, wherever those are safe."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    if sys.platform != "win32" and re.search(r'[$`"\\!]', word):
        return shlex.quote(word)
    # The space makes it quote signs such as & too, and is taken out again.
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]
