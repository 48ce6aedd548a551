"""The key `metrics`: formulas and functions as they are written, and as a configuration's own."""

import keyword
import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from dicenight.basics.errors import DicenightError, RefusalError, describe_fault, suggest
from dicenight.basics.values import AnySpelling, Model, Name, read_none, read_word, shown
from dicenight.games.registry import Registry
from dicenight.measuring.feel import BUNDLED
from dicenight.measuring.formulas import FUNCTIONS, Formula
from dicenight.measuring.log import MOST_ROWS, Logs, records_of
from dicenight.measuring.own import LogFunction, OwnMetrics
from dicenight.model.game import Game
from dicenight.model.metrics import Metric
from dicenight.model.replication import Replication
from dicenight.model.setup import Setup
from dicenight.scenario.conditions import Conditions
from dicenight.scenario.document import Block, Checker, Items, Place, placed
from dicenight.timing.strategy_function import recall, remember

log = logging.getLogger("dicenight")

KEY = "metrics"
MOST_METRICS = 50
# Stored tables have these columns already.
_LABELS = ("replication", "player", "ghost", "point", "variant", *Conditions.model_fields)


def _read_formula(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError(f"expected a formula, not {shown(value)}")
    return Formula(" ".join(str(value).split())).text


def _check_name(name: str) -> str:
    if not name.isidentifier():
        raise ValueError("a metric's name has letters, digits and _, and begins with no digit")
    if name in (*_LABELS, *FUNCTIONS) or keyword.iskeyword(name):
        raise ValueError(f"{name!r} has another meaning; choose another name")
    return name


MetricName = Annotated[str, AfterValidator(_check_name)]
Sentence = Annotated[str, Field(max_length=300)]


class MetricBlock(Model):
    """What it leaves out follows from its formula or function."""

    formula: Annotated[str, BeforeValidator(_read_formula)] | None = Field(
        None, description="Of other metrics and of functions of the log.", examples=["wins >= 15"]
    )
    function: Name | None = Field(None, description="The name of a Python function of the log.")
    digest: Name | None = Field(None, description="Of the function; dicenight writes this.")
    label: Name | None = Field(None, description="What reports call it.")
    meaning: Name | None = Field(None, description="Another word for label.")
    better: Annotated[Literal["more", "less"], AnySpelling] | None = None
    per: Annotated[Literal["player", "replication"], AnySpelling] | None = None
    kind: Annotated[Literal["count", "chance", "seconds", "amount"], AnySpelling] | None = None
    headline: bool | None = Field(None, description="Do tables and comparisons lead with it?")
    distribution: bool | None = Field(None, description="Report its percentiles and histogram.")
    raw: bool | None = Field(None, description="Store it, but do not report it.")
    sentence: Sentence | None = Field(None, description="With {} in place of the mean.")
    true_zero: bool | None = Field(None, description="May a change be told in percent?")
    money: bool | None = None
    plural: bool | None = Field(None, description="Is the label a plural?")

    def given(self) -> dict[str, Any]:
        """The fields of a `Metric` that it sets."""
        fields = dict(self) | {"meaning": self.label or self.meaning}
        return {
            key: value
            for key, value in fields.items()
            if value is not None and key in Metric.__dataclass_fields__
        }


# `spell_out_metrics` has made blocks of the shorter forms by the time that this is checked.
MetricBlocks = Annotated[
    dict[MetricName, MetricBlock],
    Field(max_length=MOST_METRICS),
    BeforeValidator(
        lambda blocks: blocks,
        json_schema_input_type=dict[str, str | MetricBlock | None] | list[str],
    ),
]


def by_name(written: Any, place: Place) -> Any:
    """A list of functions, or a single one, as the block that it is short for."""
    if isinstance(written, Block) or read_none(written) is None:
        return written
    entries = []
    for item, at in written.entries() if isinstance(written, Items) else [(written, place)]:
        name = name_of(item) if callable(item) else str(item)
        entries += item.entries() if isinstance(item, Block) else [(name, item, at)]
    return Block(entries) if len({name for name, _, _ in entries}) == len(entries) else written


def name_of(function: object) -> str:
    """A `functools.partial` goes by the name of the function that it wraps."""
    return str(getattr(getattr(function, "func", function), "__name__", "function"))


def with_digest(entry: Block, function: Callable[..., Any], noun: str, place: Place) -> Block:
    """An entry that names its `function` gets the digest that the function has now."""
    now = remember(function)
    if entry.get("digest") not in (None, now):
        log.warning("The %s %r has changed since this scenario was made.", noun, entry["function"])
    return entry.with_value("digest", now, place)


def spell_out_metrics(checker: Checker, registry: Registry) -> None:
    """Makes each metric a block of plain data, with the digest that its function has now."""
    document = checker.document
    place = document.places.get(KEY, checker.place)
    written = by_name(document.get(KEY), place)
    blocks: dict[str, tuple[str, Any, Place]] = {}
    if isinstance(written, Items):
        checker.refuse([KEY], "two of these have one name; write `name: function` for each")
    for key, value, at in written.entries() if isinstance(written, Block) else ():
        if (name := read_word(key)) in blocks:
            checker.refuse([KEY, key], f"is another spelling of {name}, which is given too")
        if value is None or read_none(value) is not None:
            block = value if isinstance(value, Block) else placed({"formula": value}, at)
            blocks[name] = name, _with_function_named(block, registry, at), at
    spelt = Block(blocks.values())
    checker.document = document.with_value(KEY, spelt, place) if spelt else document.without(KEY)


def _with_function_named(block: Block, registry: Registry, place: Place) -> Block:
    if callable(block.get("formula")) and "function" not in block:
        block = block.without("formula").with_value("function", block["formula"], place)
    function = block.get("function")
    if callable(function):
        block = block.with_value("function", name_of(function), place)
    elif isinstance(function, str):  # as in a scenario that was loaded or stored before
        function = recall(block.get("digest")) or registry.metrics.get(function)
    return with_digest(block, function, "function", place) if callable(function) else block


class Definitions:
    """A scenario's metrics, which each of its configurations fits to the game's."""

    def __init__(
        self, blocks: Mapping[str, MetricBlock], registry: Registry, checker: Checker
    ) -> None:
        self.blocks, self._known_functions = blocks, registry.metrics.names()
        self.formulas = {name: Formula(block.formula or name) for name, block in blocks.items()}
        self.functions: dict[str, LogFunction] = {}
        # What each function was found to give, by its name.
        self._tried: dict[str, Metric] = {}
        for name, block in blocks.items():
            for term in self.formulas[name].terms:
                if (term == name or term not in blocks) and (code := registry.metrics.get(term)):
                    self.functions[term] = LogFunction(term, remember(code))
            if block.function and block.formula:
                checker.refuse([KEY, name], "give a formula or a function, not both")
            elif block.function and block.digest and recall(block.digest):
                self.functions[name] = LogFunction(block.function, block.digest)
            elif block.function:
                cause = f"the Python function {block.function!r} is not stored with a scenario"
                cure = f"give it again, in Python or with --plugin, or set {KEY}.{name} to none"
                checker.refuse([KEY, name], f"{cause}; {cure}")

    def fit(self, game: Game, setup: Setup, seed: int, rolls: float) -> OwnMetrics:
        """Raises RefusalError."""
        if not self.blocks:
            return OwnMetrics()
        found = {metric.name: metric for metric in game.metrics_for(setup)}
        self._check_names(game, setup, found)
        functions = {}
        for name, function in self.functions.items():
            if name not in found:
                if rolls > MOST_ROWS:
                    cause = f"one log could have {rolls:,.0f} rolls; the limit is {MOST_ROWS:,}"
                    raise RefusalError(self._key_of(name), cause)
                if name not in self._tried:
                    self._tried[name] = self._try(name, game, setup, seed)
                found[name] = self._tried[name]
                functions[found[name]] = function
        formulas = {}
        for name in self._in_order():
            found[name] = self._metric(name, found)
            formulas[found[name]] = self.formulas[name]
        return OwnMetrics(tuple(found[name] for name in self.blocks), formulas, functions)

    def _check_names(self, game: Game, setup: Setup, metrics: Mapping[str, Metric]) -> None:
        rates = [rate.name for rate in game.rates(setup)]
        luck = [term.name for term in game.luck(replace(setup, remove_luck=True))]
        for name, formula in self.formulas.items():
            if name in (*metrics, *rates, *luck):
                cause = f"{game.name} has a metric of this name; choose another"
                raise RefusalError(f"{KEY}.{name}", cause)
            for term in formula.terms:
                if term in rates:
                    cause = f"{term!r} is a rate over all replications, so it has no value in one"
                    raise RefusalError(f"{KEY}.{name}", cause)
                if term not in (*metrics, *self.functions, *(self.blocks.keys() - {name})):
                    reported = [own for own in metrics if not metrics[own].raw]
                    others = [own for own in self.blocks if own != name]
                    hint = suggest(term, [*others, *self._known_functions, *reported])
                    hint = "a metric cannot use itself" if term == name != formula.text else hint
                    cause = f"{shown(term)} is no metric or function; {hint}"
                    raise RefusalError(f"{KEY}.{name}", cause)

    def _in_order(self) -> list[str]:
        uses = {
            name: [term for term in formula.terms if term in self.blocks and term != name]
            for name, formula in self.formulas.items()
        }
        try:
            return list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            circle = error.args[1][::-1]
            cause = f"the formulas use each other in a circle: {' -> '.join(circle)}"
            raise RefusalError(f"{KEY}.{circle[0]}", cause) from None

    def _metric(self, name: str, found: Mapping[str, Metric]) -> Metric:
        formula, given = self.formulas[name], self.blocks[name].given()
        metric = formula.metric(name, {term: found[term] for term in formula.terms})
        if given.get("per") == "replication" != metric.per:
            cause = "this has a value for each player; room_mean(...) gives one for them all"
            raise RefusalError(f"{KEY}.{name}.per", cause)
        # A metric that is just a bundled function takes that function's label.
        term = formula.lone_term
        if term and found[term] is self._tried.get(term) and found[term].meaning:
            labelled = {"meaning": found[term].meaning, "plural": found[term].plural}
            given = given if "meaning" in given else labelled | given
        return replace(metric, **given)

    def _try(self, name: str, game: Game, setup: Setup, seed: int) -> Metric:
        """Calls a function on one replication, to learn if it is per player, and if a chance."""
        function = self.functions[name]
        if bundled := BUNDLED.get(function.code):
            return replace(bundled, name=name)
        played = Replication(setup, seed, 0, logging=True)
        try:
            game.play_in_simpy(played)
            logs = Logs(records_of([played]), game, setup)
            value = function(logs, 0)
            if not np.array_equal(value, function(logs, 0)):
                cause = "gave two answers; it cannot draw random numbers or remember earlier calls"
                raise function.failure(0, cause)
        except Exception as error:
            cause = str(error) if isinstance(error, DicenightError) else describe_fault(error)
            raise RefusalError(self._key_of(name), cause) from error
        is_chance = value.dtype == bool
        return Metric(
            name,
            "",
            better="more",
            per="player" if value.ndim else "replication",
            kind="chance" if is_chance else "amount",
            true_zero=is_chance,
        )

    def _key_of(self, function: str) -> str:
        return next(f"{KEY}.{name}" for name, own in self.formulas.items() if function in own.terms)
