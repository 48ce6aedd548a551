"""Discrete-event simulation of dice games that are played against the clock.

The names here, in `dicenight.plugin` and in `dicenight.testing` are public; all else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dicenight.jobs import spellings as _job_spellings

if TYPE_CHECKING:
    from dicenight.answers.fit import fit
    from dicenight.api import JobFunction, exact, load, log, replay
    from dicenight.basics.errors import DicenightError, InputError
    from dicenight.report.replay import Replay
    from dicenight.results import Results, open_results
    from dicenight.scenario.scenario import Scenario

    # For type checkers alone: every job has a function, whether or not it is listed here.
    run: JobFunction
    sweep: JobFunction
    compare: JobFunction
    optimise: JobFunction
    equilibrium: JobFunction
    sensitivity: JobFunction
    plan: JobFunction

__all__ = [
    "DicenightError",
    "InputError",
    "Replay",
    "Results",
    "Scenario",
    "exact",
    "fit",
    "load",
    "log",
    "open_results",
    "replay",
]
__all__ += _job_spellings()

_HOMES = {
    "DicenightError": "basics.errors",
    "InputError": "basics.errors",
    "Scenario": "scenario.scenario",
    "fit": "answers.fit",
    "open_results": "results",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line starts quickly."""
    if name == "__version__":
        return import_module(f"{__name__}.basics.version").own_version()
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(f"{__name__}.{_HOMES.get(name, 'api')}")
    job = _job_spellings().get(name)
    return home.job_function(job) if job else getattr(home, name)


def __dir__() -> list[str]:
    return __all__
