"""The controls of a scenario, with the few that matter first and the rest in folds."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from dicenight.scenario.document import Steps, dumped
from dicenight.scenario.inheritance import Lineage, bundled_scenarios, description_of
from dicenight.scenario.questions import Questions
from dicenight.timing.phases import DEFAULT_TIMING
from dicenight.web.draft import Draft
from dicenight.web.forms.builder import Builder, Fields, value_at
from dicenight.web.forms.control import Choice, Control, change, gist
from dicenight.web.forms.room import Room
from dicenight.web.forms.shapes import Shape

_HOUSE_RULES = "House rules"
_OF_THE_STUDY = ("seed", "focus")
_WITH_OWN_SECTIONS = ("players", "rules", "timing", "strategies")


def sections(draft: Draft, folds: Mapping[str, bool]) -> list[Control]:
    builder = _Sections(draft, folds)
    found = [builder.players(), builder.rules(), builder.pace(), builder.timing()]
    return [*found, builder.strategies(), builder.study()]


class _Sections(Builder):
    def __init__(self, draft: Draft, folds: Mapping[str, bool]) -> None:
        super().__init__(draft, folds)
        self._room, self._document = Room(draft), draft.document

    def players(self) -> Control:
        control, item = Control(["players"], "Players"), self._room.conditions["players"].item
        assert item
        self.fill_list(control, item, self._room.players, "player")
        control.takes_file = "roster"
        return self.with_problems(control)

    def item_fields(self, path: Steps, block: Shape, value: dict[str, Any]) -> list[Control]:
        if path[:-1] != ["players"]:
            return super().item_fields(path, block, value)
        room = self._room
        first = ["speed", "strategy"] if room.game.speed_can_pay else ["speed"]
        first = ["count", *first] if "count" in value else first
        return [
            *self.fields([*path, "options"], room.options, value.get("options")),
            *self.fields(path, _only(room.player, first), value),
            self.more(path, "Name and more", _without(room.player, first), value),
        ]

    def rules(self) -> Control:
        room, written = self._room, self._document.get("rules")
        others = _without(room.rules, room.main_rules)

        def contents() -> list[Control]:
            main = self.fields(["rules"], _only(room.rules, room.main_rules), written)
            more = [self.more(["rules"], "More rules", others, written)] if others else []
            return [*self._house(), *main, *more]

        control = Control(["rules"], "Rules", gist=gist(written))
        return self.with_problems(self.folded(control, contents, is_open=True))

    def _house(self) -> list[Control]:
        """`extends`, as far as it names bundled house rules."""
        houses = _houses().get(self._room.game.name, {})
        written = self.draft.own.get("extends") or []
        parents = written if isinstance(written, list) else [written]
        others = [name for name in parents if name not in houses]
        if not houses or not (others or "game" in self.draft.own):
            return []

        def choice(label: str, names: list[str]) -> Choice:
            value = names if len(names) > 1 else "".join(names)
            made = change(["extends"], "set" if names else "remove", value)
            return Choice(label, made, names == parents)

        menu = [choice("the usual", others)]
        menu += [choice(name.replace("-", " "), [*others, name]) for name in houses]
        told = " ".join(houses[name] for name in parents if name in houses)
        return [Control(["extends"], _HOUSE_RULES, told, is_set=bool(told), menu=menu)]

    def pace(self) -> Control:
        fields = _without(self._room.conditions, (*_WITH_OWN_SECTIONS, *_OF_THE_STUDY))
        return self.more([], "Haste and tiring", fields, self._document)

    def timing(self) -> Control:
        written = self._document.get("timing")
        by_ticks = isinstance(written, dict) and "ticks" in written
        ticks = self._room.conditions["timing"].blocks[0].fields["ticks"].blocks[0]
        menu = [
            Choice("three phases", change(["timing"], value=dumped(DEFAULT_TIMING)), not by_ticks),
            Choice("ticks", change(["timing"], value={"ticks": {}}), by_ticks),
        ]

        def contents() -> list[Control]:
            model = Control(["timing", "(model)"], "A roll is timed by", menu=menu)
            if by_ticks:
                own = value_at(written, ["ticks"])
                return [model, *self.fields(["timing", "ticks"], ticks.fields, own)]
            return [model, *self.fields(["timing"], self._room.phases, written)]

        control = Control(["timing"], "Time a roll takes", takes_file="stopwatch")
        control.gist = gist(written) or "assumed"
        return self.with_problems(self.folded(control, contents))

    def strategies(self) -> Control:
        shape, written = self._room.conditions["strategies"], self._document.get("strategies")
        control = self.control(["strategies"], shape, written, "Your own strategies")
        control.gist = gist(written)
        return self.folded(control, control.children.copy)

    def study(self) -> Control:
        fields = _without(self._room.shape_of(Questions).fields, ["game"])
        fields |= _only(self._room.conditions, _OF_THE_STUDY)
        control = self.more([], "The simulation", fields, self._document)
        control.gist = gist({"replications": self._document.get("replications")})
        return control


def _only(fields: Fields, keys: Iterable[str]) -> dict[str, Shape]:
    return {key: fields[key] for key in keys}


def _without(fields: Fields, keys: Iterable[str]) -> dict[str, Shape]:
    return {key: shape for key, shape in fields.items() if key not in keys}


@cache
def _houses() -> dict[str, dict[str, str]]:
    """By game and name, what each bundled set of house rules is."""
    found: dict[str, dict[str, str]] = {}
    for name, file in bundled_scenarios().items():
        if (about := description_of(file)).startswith(_HOUSE_RULES):
            found.setdefault(Lineage([]).read(file).merged()["game"], {})[name] = about
    return found
