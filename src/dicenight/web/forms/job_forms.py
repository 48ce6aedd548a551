"""A job's form, from the model of its block. A scenario with no such block is offered one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dicenight.basics.values import Model, read_word
from dicenight.jobs import spellings
from dicenight.jobs.common.job import job_class
from dicenight.web.draft import Draft
from dicenight.web.forms.builder import Builder
from dicenight.web.forms.control import Choice, Control, change
from dicenight.web.forms.levers import Lever, levers_of
from dicenight.web.forms.room import Room
from dicenight.web.forms.shapes import Shape
from dicenight.web.forms.single_values import label_of
from dicenight.web.forms.starts import start_of_block

# Blocks whose keys are paths, by the key that they stand under.
_RANGES, _VALUES = ("sweep", "together", "vary"), ("against",)
_SHOWN_FIRST = ("metric", "player", "strategies", "sure", "last_time", "vary", "pace")
_ROLLS_TO_BEGIN_WITH, _LEAST_BUDGET = 300_000_000, 10_000


def job_form(draft: Draft, job: str, folds: Mapping[str, bool]) -> Control:
    model = job_class(job).block_model
    assert model
    return _JobForm(draft, folds).of(job, model)


class _JobForm(Builder):
    def __init__(self, draft: Draft, folds: Mapping[str, bool]) -> None:
        super().__init__(draft, folds)
        self._room = Room(draft)
        self._levers = levers_of(self._room)

    def of(self, job: str, model: type[Model]) -> Control:
        block = self._room.shape_of(model)
        key = next((key for key in self.draft.document if spellings().get(key) == job), job)
        value = self.draft.document.get(key)
        if not isinstance(value, dict):
            value = self._start(block)
        control = Control([key], "", ensure=self.ensuring([key], value))
        if isinstance(self.draft.own.get(key), dict):
            control.removal = change([key], "remove")
        if block.entry:
            paths = Control([key], "What to vary")
            free = {path: part for path, part in value.items() if path not in block.fields}
            self.entries(paths, block.entry, free)
            control.children.append(replace(paths, path=[key, "(paths)"]))
        first = (*block.schema.get("required", ()), *_SHOWN_FIRST)
        main = {name: block.fields[name] for name in first if name in block.fields}
        main = dict(sorted(main.items(), key=lambda pair: pair[0] != "vary"))
        control.children += self.fields([key], main, value)
        if others := {name: shape for name, shape in block.fields.items() if name not in main}:
            control.children.append(self.more([key], "More", others, value))
        return self.with_problems(control)

    def entries(self, control: Control, entry: Shape, value: Mapping[str, Any]) -> None:
        path = control.path
        has_ranges = path[-1] in _RANGES
        if not (has_ranges or path[-1] in _VALUES or path[-2:-1] == ["variants"]):
            super().entries(control, entry, value)
            return
        for key, part in value.items():
            shape, label = entry, key
            if lever := self._levers.get(key):
                shape, label = _ranges_of(lever, entry) if has_ranges else lever.shape, lever.label
            control.children.append(self.control([*path, key], shape, part, label))
            control.children[-1].removal = change([*path, key], "remove")
        control.adding = "Vary something…" if has_ranges else "Change something…"
        control.additions = [
            Choice(
                lever.label, change([*path, key], value=self._start_of(lever, entry, has_ranges))
            )
            for key, lever in self._levers.items()
            if key not in value
        ]

    def _start(self, block: Shape) -> dict[str, Any]:
        """A question about the first player, so that Start gives an answer at once."""
        found, levers = start_of_block(block), list(self._levers.values())
        if block.entry:
            found[levers[0].path] = self._start_of(levers[0], block.entry, has_ranges=True)
        if "variants" in block.fields:
            found["variants"] = self._variants(levers)
        if "vary" in block.schema.get("required", ()):  # it weighs values against each other
            numbers = [each for each in levers if each.shape.form("number")]
            few = [levers[0], *numbers[-3:]]
            found["vary"] = {each.path: each.values(stepped=False) for each in few}
            if "budget" in block.fields and (scenario := self.draft.scenario):
                affordable = max(_ROLLS_TO_BEGIN_WITH / scenario.base.rolls, _LEAST_BUDGET)
                found["budget"] = int(float(f"{affordable:.1g}"))
        elif "vary" in block.fields and self._room.options:  # decisions matter more than pace
            found = {"vary": {levers[0].path: levers[0].values(stepped=False)}}
        return found

    def _variants(self, levers: list[Lever]) -> dict[str, dict[str, Any]]:
        worded = (each for each in levers if each.shape.words and not self._room.options)
        lever = next(worded, levers[0])
        prefix = "" if lever.shape.words else f"{lever.label} "
        return {"as it is": {}} | {
            prefix + label_of(str(choice)): {lever.path: choice}
            for choice in lever.choices()
            if choice != read_word(str(lever.value))
        }

    @staticmethod
    def _start_of(lever: Lever, entry: Shape, has_ranges: bool) -> Any:
        stepped = any("steps" in block.fields for block in entry.blocks)
        return lever.values(stepped=stepped) if has_ranges else lever.other_value()


def _ranges_of(lever: Lever, entry: Shape) -> Shape:
    """The ends of a range slide as the value itself does. Words are ticked, and need no range."""
    if lever.shape.words or lever.shape.form("boolean"):
        return Shape({"type": "array", "items": {"type": "string"}, "choices": lever.choices()})
    assert lever.shape.number
    end = lever.shape.number.schema | {"examples": [lever.shape.default]}
    ranges = [
        form.schema | {"properties": form.schema["properties"] | {"from": end, "to": end}}
        for form in entry.blocks
    ]
    return entry.within({"anyOf": [*ranges, {"type": "array"}], "listed": lever.choices()})
