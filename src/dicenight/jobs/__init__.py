"""The jobs. Each is a module or package here, named as users name the job.

Names and purposes are found without importing, so that `--help` stays quick.
"""

import ast
from functools import cache
from pathlib import Path


@cache
def _files() -> dict[str, Path]:
    folder = Path(__file__).parent
    modules = {file.stem: file for file in folder.glob("[a-z]*.py")}
    packages = {file.parent.name: file for file in folder.glob("*/__init__.py")}
    return {name: file for name, file in sorted((modules | packages).items()) if name != "common"}


def job_names() -> list[str]:
    return list(_files())


def spellings() -> dict[str, str]:
    """Each job's name, by that name and by its American spelling."""
    return {spelt: name for name in _files() for spelt in (name, name.replace("ise", "ize"))}


def purpose_of(name: str) -> str:
    """The first line of the job's docstring."""
    return (ast.get_docstring(ast.parse(_files()[name].read_bytes())) or "").partition("\n")[0]
