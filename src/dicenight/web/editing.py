"""Changes a value in a scenario's text, and keeps the comments and the layout around it."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, JsonValue
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import SingleQuotedScalarString

from dicenight.basics.errors import InputError, Problem
from dicenight.scenario.document import DEEPEST_NESTING, NOTHING, Block, Steps
from dicenight.scenario.text_files import split_at_fence
from dicenight.scenario.yaml_reader import read_yaml
from dicenight.web.comments import with_comments, without_comments
from dicenight.web.draft import PAGE, checked_text

_LONGEST_ON_ONE_LINE = 72
_PLAIN_ONLY_IN_LATER_YAML = re.compile(r"^:|\?(?!$)|^\?")
_NULL = re.compile(f"({'|'.join(NOTHING)})$")


class Edit(BaseModel):
    """`ensure` writes out a block or list that is only inherited or implied, to edit within it.

    `parse` sets what the value means as YAML, and `rename` makes the value the new key.
    """

    path: Annotated[list[str | int], Field(min_length=1, max_length=DEEPEST_NESTING)]
    how: Literal["set", "parse", "ensure", "remove", "rename"] = "set"
    value: JsonValue = None


def edit(path: Steps, how: str = "set", value: Any = None) -> Edit:
    return Edit.model_validate({"path": list(path), "how": how, "value": value})


def edited(text: str, edits: Sequence[Edit]) -> str:
    if not edits:
        return text
    text = checked_text(text)
    # Our own reader has the limits on size and depth, and the better words for a fault.
    problems: list[Problem] = []
    if not isinstance(read_yaml(text, PAGE, problems), Block) or problems:
        raise InputError(*problems or [PAGE.problem("expected keys and values")])
    text, comments = without_comments(split_at_fence(text)[0])
    yaml, written = _yaml_like(text), io.StringIO()
    try:
        document = yaml.load(text)
        for change in edits:
            _apply(document, change)
        yaml.dump(document, written)
    except (YAMLError, LookupError, TypeError, ValueError) as error:
        cause = "this control does not fit the YAML as it stands; make the change there"
        raise InputError(Problem(cause)) from error
    return with_comments(written.getvalue(), comments)


class _TextStaysText(VersionedResolver):
    """As in our own reader: No, 007 and 1e5 are kept as they were written."""

    @property
    def versioned_resolver(self) -> dict[str, list[tuple[str, re.Pattern[str]]]]:
        nothing = {word[:1]: [("tag:yaml.org,2002:null", _NULL)] for word in NOTHING}
        return nothing | {"<": [("tag:yaml.org,2002:merge", re.compile("<<$"))]}


def _yaml_like(text: str) -> YAML:
    yaml = YAML()
    yaml.Resolver = _TextStaysText
    yaml.preserve_quotes = True
    yaml.width = 10_000
    step = re.search(r"^[^\s#].*:\s*(?:#.*)?\n( +)[^\s#-]", text, re.MULTILINE)
    indent = len(step[1]) if step else 2
    dashes = 0 if re.search("^- ", text, re.MULTILINE) else indent
    yaml.indent(mapping=indent, sequence=dashes + 2, offset=dashes)
    return yaml


def _apply(document: CommentedMap, change: Edit) -> None:
    *outer, last = change.path
    node: Any = document
    for depth, step in enumerate(outer, 1):
        child = _child(node, step)
        if not isinstance(child, dict | list):
            if change.how == "remove":
                return
            node[step] = CommentedMap()
        elif not child or _is_shared(document, child):
            node[step] = _written(child, depth)
        node = node[step]
    value: Any = change.value
    if change.how == "parse":
        value = _parsed(str(value), change.path)
    if change.how == "remove":
        _remove(node, last)
    elif change.how == "rename":
        _rename(node, str(last), str(value))
    elif change.how != "ensure" or not _same_kind(_child(node, last), value):
        _set(node, last, _written(value, len(change.path)))


def _child(node: Any, step: str | int) -> Any:
    if isinstance(node, list):
        return node[step] if isinstance(step, int) and step < len(node) else None
    return node.get(step)


def _same_kind(one: Any, other: Any) -> bool:
    return any(isinstance(one, kind) and isinstance(other, kind) for kind in (dict, list))


def _is_shared(document: Any, node: Any) -> bool:
    """Through an alias or a merge, where an edit would reach more than its own control."""
    return sum(part is node for part in _parts(document)) > 1


def _parts(node: Any) -> Iterator[Any]:
    if isinstance(node, dict | list):
        yield node
        children = [*node.values(), *node.merge] if isinstance(node, CommentedMap) else node
        for child in children:
            yield from _parts(child)


def _parsed(text: str, path: Steps) -> Any:
    problems: list[Problem] = []
    try:
        value = read_yaml(text, PAGE, problems) if text.startswith(("[", "{")) else text
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(Problem(problems[0].cause, key=".".join(map(str, path))))
    return value


def _set(node: Any, step: str | int, value: Any) -> None:
    if isinstance(node, list) and step == len(node):
        node.append(value)
    else:
        node[step if isinstance(step, int) else _scalar(step)] = value


def _remove(node: Any, step: str | int) -> None:
    if step in (range(len(node)) if isinstance(node, list) else node):
        del node[step]
    if not node:  # a comment cannot follow within an empty block
        node.fa.set_flow_style()


def _rename(node: CommentedMap, old: str, new: str) -> None:
    if new != old and new in node:
        raise InputError(Problem(f"there is already one called {new!r}"))
    position, comment = list(node).index(old), node.ca.items.pop(old, None)
    node.insert(position, _scalar(new), node.pop(old))
    if comment:
        node.ca.items[new] = comment


def _written(value: Any, depth: int) -> Any:
    """A fresh copy, laid out as people do: what is short and not at the top goes on one line."""
    if isinstance(value, dict):
        node: Any = CommentedMap(
            {_scalar(key): _written(part, depth + 1) for key, part in value.items()}
        )
    elif isinstance(value, list | tuple):
        node = CommentedSeq(_written(part, depth + 1) for part in value)
    else:
        return None if value is None else _scalar(value)
    parts = list(node.values() if isinstance(node, dict) else node)
    nested = any(isinstance(part, dict) for part in parts)
    short = depth > 1 and not nested and len(str(value).replace("'", "")) <= _LONGEST_ON_ONE_LINE
    scalars = isinstance(node, list) and all(isinstance(part, str) for part in parts)
    if parts and (short or scalars):
        node.fa.set_flow_style()
    return node


def _scalar(value: object) -> str:
    text = as_text(value)
    return SingleQuotedScalarString(text) if _PLAIN_ONLY_IN_LATER_YAML.search(text) else text


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def on_one_line(value: Any) -> str:
    """What `parse` reads back."""
    if not isinstance(value, dict | list):
        return "" if value is None else as_text(value)
    node, written = _written(value, 1), io.StringIO()
    node.fa.set_flow_style()
    _yaml_like("").dump(node, written)
    return written.getvalue().strip()
