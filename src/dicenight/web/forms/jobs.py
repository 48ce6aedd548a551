"""A job's form, from the model of its block. A scenario with no such block is offered one."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from dicenight.basics.errors import InputError, Problem
from dicenight.basics.phrases import counted
from dicenight.basics.values import OFF, ON, Model, read_word
from dicenight.jobs import spellings
from dicenight.jobs.common.job import job_class
from dicenight.scenario.document import Steps, placed
from dicenight.scenario.overrides import numbered_names
from dicenight.scenario.yaml_writer import as_data
from dicenight.timing.phases import PHASES
from dicenight.web.draft import Draft
from dicenight.web.forms.controls import Builder, Control, Pick, edit_at, spoken, titled, value_at
from dicenight.web.forms.scenario import ScenarioShapes
from dicenight.web.forms.shapes import Shape, number_in, start_of_block, stops_of, unused
from dicenight.web.text import PAGE

_MOST_PLAYERS = 24
_STEPS = 7
_MOST_NAMED, _LONGEST_NAME = 2, 40
# Blocks whose keys are paths, by the key that they stand under.
_RANGES, _VALUES = ("sweep", "together", "vary"), ("against",)
_SHOWN_FIRST = ("metric", "player", "strategies", "sure", "last_time", "pace")
_ROLLS_TO_BEGIN_WITH, _LEAST_BUDGET = 300_000_000, 10_000


@dataclass(frozen=True)
class Parameter:
    """A value of the scenario that a job can vary."""

    path: str
    label: str
    shape: Shape
    given: Any

    @property
    def value(self) -> Any:
        return self.shape.default if self.given is None else self.given

    def choices(self) -> list[Any]:
        if self.shape.words or self.shape.form("boolean"):
            return list(self.shape.words or ["no", "yes"])
        stops = self._middle_stops()
        return list(dict.fromkeys(stops[at * (len(stops) - 1) // 4] for at in range(5)))

    def values(self, *, stepped: bool) -> Any:
        """A range if it can have one, and otherwise its choices."""
        if self.shape.words or not self.shape.number or (stepped and self.shape.form("integer")):
            return self.choices()
        stops = self._middle_stops()
        return {"from": stops[0], "to": stops[-1]} | ({"steps": _STEPS} if stepped else {})

    def other_choices(self) -> list[Any]:
        word, number = read_word(as_data(self.value)), number_in(self.value, self.shape)
        return [
            each
            for each in self.choices()
            if each != word and (number is None or number_in(each, self.shape) != number)
        ]

    def _middle_stops(self) -> list[str]:
        """From half to twice the usual value, if it has one."""
        stops, usual = stops_of(self.shape), number_in(self.shape.default, self.shape) or 0
        near = [stop for stop, number in stops.items() if usual / 2 <= number <= usual * 2]
        ends = len(stops) // 5
        return near if len(near) > 1 else list(stops)[ends : len(stops) - ends]


def parameters_of(shapes: ScenarioShapes) -> dict[str, Parameter]:
    """All that a job can vary, by path, with the players' decisions first."""
    return {
        parameter.path: parameter
        for parameter in _candidates(shapes)
        if len(parameter.shape.words) > 1
        or parameter.shape.form("boolean")
        or stops_of(parameter.shape)
        if not parameter.shape.item
    }


def _parameter(prefix: str, owner: str, key: str, shape: Shape, holder: Any) -> Parameter:
    label = shape.schema.get("title") or titled(key)
    label = f"{owner}: {label.lower()}" if owner else label
    return Parameter(prefix + key, label, shape, value_at(holder, [key]))


def _candidates(shapes: ScenarioShapes) -> Iterator[Parameter]:
    document, players = shapes.draft.document, shapes.players[:_MOST_PLAYERS]
    if len(players) == 1:  # a change to everybody favours nobody, so one of them comes first
        member, names = players[0].without("count"), numbered_names(players[0])[:1]
        players = [*(member.with_value("name", name, PAGE) for name in names), *players]
    for entry in players:
        name = str(entry.get("name"))
        for key, shape in shapes.options.items():
            yield _parameter(f"players.{name}.options.", name, key, shape, entry.get("options"))
        for key in ("speed", "strategy", *(["count"] if "count" in entry else [])):
            yield _parameter(f"players.{name}.", name, key, shapes.player[key], entry)
    for key in dict.fromkeys([*shapes.main_rules, *shapes.rules]):
        yield _parameter("rules.", "", key, shapes.rules[key], document.get("rules"))
    for key, shape in shapes.conditions.items():
        if shape.form("number"):
            yield _parameter("", "", key, shape, document)
    yield from _durations(shapes, document.get("timing"))


def _durations(shapes: ScenarioShapes, timing: Any) -> Iterator[Parameter]:
    for phase, shape in shapes.durations.items():
        if phase in PHASES and value_at(timing, ["ticks"]) is not None:
            continue
        held, title = value_at(timing, [phase]) or shape.default, shape.schema["title"]
        if shape.number and not isinstance(held, dict):
            yield _parameter("timing.", "", phase, shape, timing)
        elif shape.number and "mean" in held:
            usual = value_at(shape.default, ["mean"]) or shape.default
            mean = shape.number.having(default=usual)
            yield _parameter(f"timing.{phase}.", title, "mean", mean, held)


def name_of(changes: Mapping[str, Any]) -> str:
    """Such as "speed 2" or "rush". Empty unless a few words can tell all of `changes`."""
    values = {path.rpartition(".")[2]: as_data(value) for path, value in changes.items()}
    if len(values) < len(changes) or any(isinstance(x, dict | list) for x in values.values()):
        return ""
    parts = [f"no {key}" if value is None else f"{key} {value}" for key, value in values.items()]
    if len(values) == 1 and (word := next(iter(values.values()))) not in (None, *ON, *OFF):
        parts = [word] if re.fullmatch(r"\D+", word) else parts
    name = spoken(", ".join(parts))
    return name if len(parts) <= _MOST_NAMED and len(name) <= _LONGEST_NAME else ""


def variant_name(changes: Mapping[str, Any], taken: Collection[str] = ()) -> str:
    name = (name_of(changes) or counted(len(changes), "change")) if changes else "as it is"
    return unused(name, taken, "{} ({})")


def offered_value(draft: Draft, path: Steps) -> Any:
    """What a parameter starts with at `path` in a job's block: only values that the job accepts."""
    job, parameter = spellings()[str(path[0])], parameters_of(ScenarioShapes(draft))[str(path[-1])]
    before = {problem.cause for problem in draft.problems}
    refusals: list[Problem] = []

    def is_accepted(value: Any) -> bool:
        document = as_data(draft.without_jobs([job]))
        value_at(document, path[:-1])[path[-1]] = as_data(value)
        try:
            draft.resolved(placed(document, PAGE))
        except InputError as error:
            refusals.extend(new := [each for each in error.problems if each.cause not in before])
            return not new
        return True

    choices = parameter.choices()
    if path[-2] not in _RANGES:  # one value, as in a variant
        found = next(filter(is_accepted, reversed(parameter.other_choices())), None)
    elif is_accepted(whole := parameter.values(stepped=job == "sweep")):
        found = whole
    elif found := next(filter(is_accepted, map(list, combinations(choices, 2))), None):
        for choice in choices:
            more = [each for each in choices if each in (*found, choice)]
            found = more if more == found or is_accepted(more) else found
    if found is None:
        cause = f"“{parameter.label}” cannot be varied as the scenario stands"
        raise InputError(": ".join([cause, *(each.cause for each in refusals[:1])]))
    return found


def job_form(draft: Draft, job: str, folds: Mapping[str, bool]) -> Control:
    model = job_class(job).block_model
    assert model
    return _JobForm(draft, folds).of(job, model)


class _JobForm(Builder):
    def __init__(self, draft: Draft, folds: Mapping[str, bool]) -> None:
        super().__init__(draft, folds)
        self._shapes = ScenarioShapes(draft)
        self._parameters = parameters_of(self._shapes)

    def of(self, job: str, model: type[Model]) -> Control:
        block = self._shapes.shape_of(model)
        key = next((key for key in self.draft.document if spellings().get(key) == job), job)
        value = self.draft.document.get(key)
        if not isinstance(value, dict):
            value = self._start(block)
        control = Control([key], "", ensure=self.ensuring([key], value))
        if isinstance(self.draft.own.get(key), dict):
            control.removal = edit_at([key], "remove")
        if block.entry:
            paths = Control([key], "What to vary")
            free = {path: part for path, part in value.items() if path not in block.fields}
            self.entries(paths, block.entry, free)
            control.children.append(replace(paths, path=[key, "(paths)"]))
        first = ("vary", *block.schema.get("required", ()), *_SHOWN_FIRST)
        main = {name: block.fields[name] for name in first if name in block.fields}
        control.children += self.fields([key], main, value)
        if others := {name: shape for name, shape in block.fields.items() if name not in main}:
            control.children.append(self.more([key], "More", others, value))
        return self.with_problems(control)

    def entries(self, control: Control, entry: Shape, value: Mapping[str, Any]) -> None:
        path = control.path
        if path[-1] == "variants":
            for at, (name, changes) in enumerate(value.items()):
                control.children.append(self.named([*path, at], name, entry, changes))
            control.additions = [Pick("Add a variant", edit_at([*path, len(value)], value={}))]
            return
        has_ranges = path[-1] in _RANGES
        if not (has_ranges or path[-1] in _VALUES or path[-2:-1] == ["variants"]):
            super().entries(control, entry, value)
            return
        for key, part in value.items():
            shape, label = entry, key
            if parameter := self._parameters.get(key):
                shape = _ranges_of(parameter, entry) if has_ranges else parameter.shape
                label = parameter.label
            control.children.append(self.control([*path, key], shape, part, label))
            control.children[-1].removal = edit_at([*path, key], "remove")
        control.adding = "Vary something…" if has_ranges else "Change something…"
        control.additions = [
            Pick(parameter.label, edit_at([*path, key], "offer"))
            for key, parameter in self._parameters.items()
            if key not in value
        ]

    def _start(self, block: Shape) -> dict[str, Any]:
        """A question about the first player, so that Start gives an answer at once."""
        found, parameters = start_of_block(block), list(self._parameters.values())
        if block.entry:
            found[parameters[0].path] = parameters[0].values(stepped=True)
        if "variants" in block.fields:
            found["variants"] = self._variants(parameters)
        if "vary" in block.schema.get("required", ()):  # it weighs values against each other
            numbers = [each for each in parameters if each.shape.form("number")]
            few = [parameters[0], *numbers[-3:]]
            found["vary"] = {each.path: each.values(stepped=False) for each in few}
            if "budget" in block.fields and (scenario := self.draft.scenario):
                affordable = max(_ROLLS_TO_BEGIN_WITH / scenario.base.rolls, _LEAST_BUDGET)
                found["budget"] = int(float(f"{affordable:.1g}"))
        elif "vary" in block.fields and self._shapes.options:  # decisions matter more than pace
            found = {"vary": {parameters[0].path: parameters[0].values(stepped=False)}}
        return found

    def _variants(self, parameters: list[Parameter]) -> dict[str, dict[str, Any]]:
        worded = (each for each in parameters if each.shape.words and not self._shapes.options)
        parameter = next(worded, parameters[0])
        variants = [{}, *({parameter.path: choice} for choice in parameter.other_choices())]
        return {variant_name(changes): changes for changes in variants}


def _ranges_of(parameter: Parameter, entry: Shape) -> Shape:
    """The ends of a range slide as the value itself does. Words are ticked, and need no range."""
    if parameter.shape.words or parameter.shape.form("boolean"):
        return Shape({"type": "array", "items": {"type": "string"}, "choices": parameter.choices()})
    assert parameter.shape.number
    notes = {"title": "", "description": "", "examples": [parameter.shape.default]}
    end = parameter.shape.number.schema | notes
    ranges = [
        form.schema | {"properties": form.schema["properties"] | {"from": end, "to": end}}
        for form in entry.blocks
    ]
    return entry.within({"anyOf": [*ranges, {"type": "array"}], "listed": parameter.choices()})
