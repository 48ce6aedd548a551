"""The versions that results are stored with."""

import platform
from functools import cache
from importlib.metadata import version

# The format of stored results. A change that an older reader would misread needs a new one.
FORMAT = 3

_LIBRARIES = ("dicenight", "simpy", "numba", "numpy", "scipy", "pyarrow")


@cache
def own_version() -> str:
    return version("dicenight")


@cache
def library_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
