"""Formulas of other metrics. Python's parser reads one, and numpy works out its tree.

Nothing is compiled or run, so a formula can do only what the tables below allow.
"""

import ast
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dicenight.basics.errors import suggest
from dicenight.basics.values import shown
from dicenight.model.metrics import Metric

LONGEST_FORMULA = 500
_DEEPEST = 100

# A row for each replication, with a column for each seat or with one column.
Cells = NDArray[np.float64]

_OPERATORS: Mapping[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.UAdd: np.positive,
    ast.USub: np.negative,
    ast.Not: np.logical_not,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_OF_SEVERAL = {"min": np.minimum, "max": np.maximum}
_OF_THE_ROOM: Mapping[str, Callable[..., Cells]] = {
    "room_max": np.max,
    "room_min": np.min,
    "room_mean": np.mean,
    "room_sum": np.sum,
}
FUNCTIONS = (*_OF_SEVERAL, "abs", *_OF_THE_ROOM)
_ALLOWED = (
    "a formula has numbers, metrics, + - * / // % **, comparisons, and, or, not, "
    f"`a if b else c`, and {', '.join(FUNCTIONS)}"
)


class Formula:
    """Making one raises ValueError for anything that is not allowed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._tree = _parse(text)
        self.terms = tuple(dict.fromkeys(_terms_in(self._tree)))

    @property
    def lone_term(self) -> str | None:
        return self._tree.id if isinstance(self._tree, ast.Name) else None

    def metric(self, name: str, terms: Mapping[str, Metric]) -> Metric:
        """What follows from the formula, given what each term is."""
        tree = self._tree
        is_chance = _is_chance(tree, terms)
        subtracts = any(isinstance(node, ast.Sub | ast.USub) for node in ast.walk(tree))
        metric = Metric(
            name,
            name.replace("_", " "),
            better="more",
            per="player" if _is_per_player(tree, terms) else "replication",
            kind="chance" if is_chance else "amount",
            headline=True,
            true_zero=is_chance or (not subtracts and all(t.true_zero for t in terms.values())),
        )
        # The longest wait in the room is still a time, and still better when it is less.
        match tree:
            case ast.Name(term) | ast.Call(ast.Name("room_max" | "room_min"), [ast.Name(term)]):
                kind = terms[term].kind
            case ast.Call(ast.Name("room_mean" | "room_sum"), [ast.Name(term)]):
                kind = "seconds" if terms[term].kind == "seconds" else "amount"
            case _:
                return metric
        return replace(metric, kind=kind, better=terms[term].better, money=terms[term].money)

    def work_out(self, terms: Mapping[str, Cells], players: int) -> Cells:
        """NaN wherever a step that counts was not finite. The first seats are the `players`."""
        with np.errstate(all="ignore"):
            return _work_out(self._tree, terms, players)


@lru_cache(maxsize=256)
def _parse(text: str) -> ast.expr:
    if len(text) > LONGEST_FORMULA:
        raise ValueError(f"a formula has at most {LONGEST_FORMULA} characters; name its parts")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(" ".join(text.split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        hint = "compare with ==" if " = " in text else _ALLOWED
        if text.count("(") > text.count(")"):
            hint = "a ( is not closed; within { } or [ ], put quotes around a formula with a comma"
        raise ValueError(f"{shown(text)} cannot be read as a formula; {hint}") from None


def _terms_in(node: ast.expr, depth: int = 0) -> Iterator[str]:
    """The names of the metrics in it. This is the walk that refuses what is not allowed."""
    if depth > _DEEPEST:
        raise ValueError(f"a formula is at most {_DEEPEST} operations deep; name its parts")
    match node:
        case ast.Name(name):
            yield name
        case ast.Constant(int() | float() as number):
            if number > sys.float_info.max:
                raise ValueError("a number in this formula is too large")
        case ast.Call(ast.Name(name), arguments, []):
            _check_call(name, len(arguments))
        case ast.BinOp(op=op) | ast.UnaryOp(op) if type(op) in _OPERATORS:
            pass
        case ast.Compare(ops=ops) if all(type(op) in _OPERATORS for op in ops):
            pass
        case ast.BoolOp() | ast.IfExp():
            pass
        case _:
            raise ValueError(f"{shown(ast.unparse(node))} is not allowed; {_ALLOWED}")
    for operand in _operands(node):
        yield from _terms_in(operand, depth + 1)


def _check_call(name: str, count: int) -> None:
    if name not in FUNCTIONS:
        raise ValueError(f"{shown(name)} cannot be called; {suggest(name, FUNCTIONS)}")
    if name in _OF_SEVERAL and count < 2:
        raise ValueError(f"{name} takes two values or more; room_{name} goes over the players")
    if name not in _OF_SEVERAL and count != 1:
        raise ValueError(f"{name} takes one value")


def _operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return node.args
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _is_per_player(node: ast.expr, terms: Mapping[str, Metric]) -> bool:
    match node:
        case ast.Name(name):
            return terms[name].per == "player"
        case ast.Call(ast.Name(name)) if name in _OF_THE_ROOM:
            return False
    return any(_is_per_player(operand, terms) for operand in _operands(node))


def _is_chance(node: ast.expr, terms: Mapping[str, Metric]) -> bool:
    """Can it only be 0 or 1?"""
    match node:
        case ast.Name(name):
            return terms[name].kind == "chance"
        case ast.Constant(number):
            return number in (0, 1)
        case ast.IfExp(_, one, other):
            return _is_chance(one, terms) and _is_chance(other, terms)
        case ast.BoolOp() | ast.Call(ast.Name("min" | "max" | "room_min" | "room_max")):
            return all(_is_chance(operand, terms) for operand in _operands(node))
    return isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Not)


def _work_out(node: ast.expr, terms: Mapping[str, Cells], players: int) -> Cells:
    values = [_work_out(operand, terms, players) for operand in _operands(node)]
    match node:
        case ast.Name(name):
            return terms[name]
        case ast.Constant(int() | float() as number):
            return np.full((1, 1), float(number))
        case ast.BinOp(op=op) | ast.UnaryOp(op):
            return _apply(_OPERATORS[type(op)], *values)
        case ast.Compare(ops=ops):
            pairs = zip(ops, pairwise(values), strict=True)
            return reduce(_and, [_apply(_OPERATORS[type(op)], *pair) for op, pair in pairs])
        case ast.BoolOp(op):
            return reduce(_and if isinstance(op, ast.And) else _or, values)
        case ast.Call(ast.Name(name)) if name in _OF_THE_ROOM:
            # What is the same for everybody still counts once for each player.
            room = values[0][:, :players] + np.zeros(players)
            return _apply(np.positive, _OF_THE_ROOM[name](room, axis=1, keepdims=True))
        case ast.Call(ast.Name(name)):
            return reduce(_OF_SEVERAL[name], values) if name in _OF_SEVERAL else np.abs(values[0])
    return _choose(*values)


def _apply(operation: np.ufunc, *operands: Cells) -> Cells:
    """NaN spreads through everything, so that no comparison can hide a division by 0."""
    result = operation(*operands)
    sound = reduce(np.logical_and, map(np.isfinite, (result, *operands)))
    return np.where(sound, result, np.nan)


def _choose(condition: Cells, if_so: ArrayLike, if_not: ArrayLike) -> Cells:
    """As in Python, only the value that is chosen needs to be finite."""
    return np.where(np.isnan(condition), np.nan, np.where(condition, if_so, if_not))


def _and(one: Cells, other: Cells) -> Cells:
    return _choose(one, other, 0.0)


def _or(one: Cells, other: Cells) -> Cells:
    return _choose(one, one, other)
