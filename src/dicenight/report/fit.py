"""A fitted timing as YAML, with how well it fits in the comments."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from dicenight.basics.phrases import counted, listed
from dicenight.stats.fitting import FEWEST_TO_FIT, REJECTED_BELOW
from dicenight.timing.phases import PHASES

_WIDTH = 80


def fit_as_yaml(found: dict[str, Any]) -> str:
    lines = list(_timing(found, ""))
    if missing := [phase for phase in PHASES if phase not in found["timing"]]:
        lines += _comment(f"No times for {listed(missing)}, where the default stays in use.", "")
    if "players" in found:
        warning = "Through `extends`, this list replaces a scenario's players: add those not timed."
        lines += [*_comment(warning, ""), "players:"]
        for name, own in found["players"].items():
            lines += [f"  - name: {json.dumps(name, ensure_ascii=False)}", *_timing(own, "    ")]
    elif len(found["speeds"]) > 1:
        speeds = ", ".join(f"{name} {speed:.2f}" for name, speed in found["speeds"].items())
        lines += _comment(f"Speeds against this timing: {speeds}.", "")
        lines += _comment("--per-player gives each of them a timing of their own.", "")
    return "\n".join(lines) + "\n"


def notes_as_comments(found: dict[str, Any]) -> str:
    """The reader's notes, so that a saved timing says what was assumed for it."""
    return "".join(f"{line}\n" for note in found["notes"] for line in _comment(note, ""))


def _timing(found: dict[str, Any], indent: str) -> Iterator[str]:
    yield f"{indent}timing:"
    indent += "  "
    for phase, value in found["timing"].items():
        yield from _comment(_quality(found["fits"][phase], value), indent)
        flow = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=1e9).strip()
        yield from textwrap.wrap(
            f"{phase}: {flow[1:-1]}",
            _WIDTH,
            initial_indent=indent,
            subsequent_indent=indent + "  ",
            break_on_hyphens=False,
        )


def _quality(fit: dict[str, Any], value: Any) -> str:
    times = f"{counted(fit['count'], 'time')}, mean {fit['mean']:.3g} s"
    if not isinstance(value, dict):
        return f"{times}, with no spread."
    if not fit["candidates"]:
        return f"{times}, used as they are. A fit needs {FEWEST_TO_FIT} or more."
    best, *others = fit["candidates"]
    test = f"Kolmogorov-Smirnov distance {best['distance']:.3f}, p = {fit['p']:.2g}"
    if fit["p"] < REJECTED_BELOW:
        return f"{times}, used as they are: even {best['phase']['dist']} fits badly ({test})."
    verdict = f"{times}. The times agree with this fit ({test})."
    rivals = [f"{other['phase']['dist']} +{other['bic'] - best['bic']:.1f}" for other in others]
    return f"{verdict} BIC of the others: {', '.join(rivals)}." if rivals else verdict


def _comment(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# "
    )
