"""The controls of a scenario, with the few that matter first and the rest in folds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from dicenight.basics.values import Model, read_none
from dicenight.scenario.conditions import EVERYBODY, Conditions, PlayerEntry
from dicenight.scenario.configuration import default_timing
from dicenight.scenario.document import Block, Steps, dumped
from dicenight.scenario.inheritance import Lineage, bundled_scenarios, description_of
from dicenight.scenario.metrics import MetricBlock
from dicenight.scenario.questions import Questions
from dicenight.timing.phases import DEFAULT_TIMING, PHASES
from dicenight.timing.strategy import NAMED_STRATEGIES
from dicenight.web.draft import Draft
from dicenight.web.forms.controls import (
    Box,
    Builder,
    Control,
    Fields,
    Pick,
    edit_at,
    gist,
    spoken,
    titled,
    value_at,
)
from dicenight.web.forms.shapes import Shape, shape_of, unused
from dicenight.web.text import on_one_line

_RULES_SHOWN_FIRST = 4
_MOST_NAMES = 60
_HOUSE_RULES = "House rules"
_OF_THE_STUDY = ("seed", "focus")
_WITH_OWN_SECTIONS = ("players", "rules", "timing", "strategies")


class ScenarioShapes:
    """The shapes of a scenario's keys, with what only the draft can tell: game, names, metrics."""

    def __init__(self, draft: Draft) -> None:
        assert draft.game
        self.draft, self.game = draft, draft.game
        players, own_strategies = draft.document.get("players"), draft.document.get("strategies")
        self.players: list[Block] = players if isinstance(players, list) else []
        seats, names = [], [str(entry.get("name")) for entry in self.players]
        self.metrics: list[str] = []
        if base := draft.scenario and draft.scenario.base:
            seats, names = [*base.seats], [*base.groups, *base.seats]
            self.metrics = [metric.name for metric in base.metrics if not metric.raw]
        strategies = [
            *NAMED_STRATEGIES,
            *(own_strategies if isinstance(own_strategies, dict) else ()),
            *draft.registry.strategies.names(),
        ]
        # Keys of these names mean the same wherever they stand, outside a game's own models.
        self._offers = {
            **dict.fromkeys(("player", "between"), (*names[:_MOST_NAMES], EVERYBODY)),
            **dict.fromkeys(("strategy", "strategies"), strategies),
            "metric": self.metrics,
            "focus": seats[:_MOST_NAMES],
        }

        self.player = _without(self.shape_of(PlayerEntry).fields, ["options"])
        self.options = shape_of(self.game.options).fields if self.game.options else {}
        self.rules = shape_of(self.game.rules).fields
        named = [key for key in self.game.main_rules if key in self.rules]
        self.main_rules = named or list(self.rules)[:_RULES_SHOWN_FIRST]
        self.conditions = self.shape_of(Conditions).fields
        self.timing = timing = self.conditions["timing"].blocks[0].fields
        # A roll's phases and the game's activities, which for the whole room are never unset.
        self.durations = {
            key: timing[key].having(default=usual, anyOf=timing[key].schema["anyOf"][:-1])
            for key, usual in dumped(default_timing(self.game)).items()
        }

    def shape_of(self, model: type[Model]) -> Shape:
        shape = shape_of(model)
        definitions = dict(shape.definitions)
        if timing := definitions.get("Timing"):  # whose free keys are the game's activities
            forms = timing["properties"]["grab"]["anyOf"]
            own = {name: {"anyOf": forms, "title": titled(name)} for name in self.game.activities}
            closed = {"properties": timing["properties"] | own, "additionalProperties": False}
            definitions["Timing"] = timing | closed
        return replace(shape, definitions=definitions, offers=self._offers)


def sections(draft: Draft, folds: Mapping[str, bool]) -> list[Control]:
    builder = _Sections(draft, folds)
    found = [builder.game(), builder.players(), builder.rules(), builder.pace(), builder.timing()]
    return [*found, builder.strategies(), builder.metrics(), builder.study()]


class _Sections(Builder):
    def __init__(self, draft: Draft, folds: Mapping[str, bool]) -> None:
        super().__init__(draft, folds)
        self._shapes, self._document = ScenarioShapes(draft), draft.document

    def game(self) -> Control:
        present = self._shapes.game.name
        menu = [
            Pick(spoken(name), edit_at(["game"], "game", name), name == present)
            for name in self.draft.registry.names()
        ]
        return self.with_problems(Control(["game"], "Game", menu=menu))

    def players(self) -> Control:
        control, item = Control(["players"], "Players"), self._shapes.conditions["players"].item
        assert item
        self.fill_list(control, item, self._shapes.players, "player")
        control.takes_file = "roster"
        lines = (
            f"{entry.get('name')} × {entry['count']}" if "count" in entry else entry.get("name")
            for entry in self._shapes.players
        )
        names = Control(["players", "(names)"], "Names")
        names.help = "Type or paste them, one to a line or with commas. “Guest × 9” seats nine."
        names.box = Box("\n".join(map(str, lines)), None, "names")
        control.children.insert(0, names)
        return self.with_problems(control)

    def item_fields(self, path: Steps, block: Shape, value: dict[str, Any]) -> list[Control]:
        if path[:-1] != ["players"]:
            return super().item_fields(path, block, value)
        shapes = self._shapes
        first = ["speed", "strategy"] if shapes.game.speed_can_pay else ["speed"]
        first = ["count", *first] if "count" in value else first
        return [
            *self.fields([*path, "options"], shapes.options, value.get("options")),
            *self.fields(path, _only(shapes.player, first), value),
            self.more(path, "Name and more", _without(shapes.player, first), value),
        ]

    def rules(self) -> Control:
        shapes, written = self._shapes, self._document.get("rules")
        others = _without(shapes.rules, shapes.main_rules)

        def contents() -> list[Control]:
            main = self.fields(["rules"], _only(shapes.rules, shapes.main_rules), written)
            more = [self.more(["rules"], "More rules", others, written)] if others else []
            return [*self._house(), *main, *more]

        control = Control(["rules"], "Rules", gist=gist(written))
        return self.with_problems(self.folded(control, contents, is_open=True))

    def _house(self) -> list[Control]:
        """`extends`, as far as it names bundled house rules."""
        houses = _houses().get(self._shapes.game.name, {})
        written = self.draft.own.get("extends") or []
        parents = written if isinstance(written, list) else [written]
        others = [name for name in parents if name not in houses]
        if not houses or not (others or "game" in self.draft.own):
            return []

        def choice(label: str, names: list[str]) -> Pick:
            value = names if len(names) > 1 else "".join(names)
            made = edit_at(["extends"], "set" if names else "remove", value)
            return Pick(label, made, names == parents)

        menu = [choice("the usual", others)]
        menu += [choice(name.replace("-", " "), [*others, name]) for name in houses]
        told = " ".join(houses[name] for name in parents if name in houses)
        return [Control(["extends"], _HOUSE_RULES, told, is_set=bool(told), menu=menu)]

    def pace(self) -> Control:
        fields = _without(self._shapes.conditions, (*_WITH_OWN_SECTIONS, *_OF_THE_STUDY))
        return self.more([], "Haste and tiring", fields, self._document)

    def timing(self) -> Control:
        written = self._document.get("timing")
        by_ticks = isinstance(written, dict) and "ticks" in written
        ticks, durations = self._shapes.timing["ticks"].blocks[0].fields, self._shapes.durations
        activities = _without(durations, PHASES)
        kept = {name: own for name in activities if (own := value_at(written, [name]))}
        models = {"three phases": dumped(DEFAULT_TIMING), "ticks": {"ticks": {}}}
        menu = [
            Pick(name, edit_at(["timing"], value=start | kept), by_ticks == ("ticks" in start))
            for name, start in models.items()
        ]

        def contents() -> list[Control]:
            found = [Control(["timing", "(model)"], "A roll is timed by", menu=menu)]
            if by_ticks:
                found += self.fields(["timing", "ticks"], ticks, value_at(written, ["ticks"]))
            return found + self.fields(["timing"], activities if by_ticks else durations, written)

        control = Control(["timing"], "Time a roll takes", takes_file="stopwatch")
        control.gist = gist(written) or "assumed"
        return self.with_problems(self.folded(control, contents))

    def strategies(self) -> Control:
        shape, written = self._shapes.conditions["strategies"], self._document.get("strategies")
        control = self.control(["strategies"], shape, written, "Your own strategies")
        control.gist = gist(written)
        return self.folded(control, control.children.copy)

    def metrics(self) -> Control:
        written = self._document.get("metrics")
        written = written if isinstance(written, dict) else {}
        in_use = {name: own for name, own in written.items() if read_none(own or name)}
        control = Control(["metrics"], "Your own metrics", gist=gist(", ".join(in_use)))
        control.ensure = self.ensuring(["metrics"], written)
        known = self._shapes.metrics
        control.help = f"A formula can use {', '.join(known)}." if known else ""
        functions = self.draft.registry.metrics.names()
        starts = {"a formula": (unused("mine", written).replace(" ", "_"), next(iter(known), "1"))}
        starts |= {spoken(name): (name, name) for name in functions if name not in in_use}
        control.adding = "Measure something…"
        control.additions = [
            Pick(label, edit_at(["metrics", name], value=formula))
            for label, (name, formula) in starts.items()
        ]
        self.folded(control, lambda: [self._metric(*each) for each in in_use.items()])
        return self.with_problems(control)

    def _metric(self, name: str, written: Any) -> Control:
        path: Steps = ["metrics", name]
        block = written if isinstance(written, dict) else {"formula": written or name}
        formula = Control([*path, "formula"] if block is written else path, "Formula")
        formula.box = Box(on_one_line(block.get("formula")), None, is_wide=True)
        fields = _only(shape_of(MetricBlock).fields, ("label", "better", "headline"))
        more = self.more(path, "Label and more", fields, block)
        more.ensure = self.ensuring(path, block)
        fold = Control([*path, "fold"], name, gist=gist(formula.box.text))
        fold.renaming = edit_at(path, "rename")
        fold.removal = self.off(path, Shape({"type": "null"}))
        self.folded(fold, lambda: [formula, more], is_open=True)
        return self.with_problems(fold, [path])

    def study(self) -> Control:
        fields = _without(self._shapes.shape_of(Questions).fields, ["game", "metrics"])
        fields |= _only(self._shapes.conditions, _OF_THE_STUDY)
        control = self.more([], "The simulation", fields, self._document)
        control.gist = gist({"replications": self._document.get("replications")})
        return control


def _only(fields: Fields, keys: Iterable[str]) -> dict[str, Shape]:
    return {key: fields[key] for key in keys}


def _without(fields: Fields, keys: Iterable[str]) -> dict[str, Shape]:
    return {key: shape for key, shape in fields.items() if key not in keys}


@cache
def _houses() -> dict[str, dict[str, str]]:
    """The descriptions of the bundled house rules, by game and then by name."""
    found: dict[str, dict[str, str]] = {}
    for name, file in bundled_scenarios().items():
        if (about := description_of(file)).startswith(_HOUSE_RULES):
            found.setdefault(Lineage([]).read(file).merged()["game"], {})[name] = about
    return found
