"""One replication as play-by-play, as data, and as a page."""

import base64
import gzip
import re
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from dicenight.answers.replay import Playthrough
from dicenight.basics.errors import InputError, Problem
from dicenight.basics.phrases import capitalised
from dicenight.model.metrics import Metric
from dicenight.model.trace import PhaseEnded
from dicenight.report.numbers import Unit, clock_time
from dicenight.report.page import render
from dicenight.report.tables import TextTable


def replay_page(played: Playthrough, document: dict[str, Any], totals: TextTable) -> str:
    """`document` is the replay's JSON, whose events are added here, each with its text."""
    game = played.point.game
    # The page reads the phases from each roll's times.
    trace = (event for event in played.trace if not isinstance(event, PhaseEnded))
    events = [event.to_dict() | {"text": event.text()} for event in trace]
    return render(
        "replay.html",
        title=played.title,
        subtitle=f"{capitalised(game.name.replace('_', ' '))}: "
        f"{game.noun} {played.replication} of seed {played.point.seed}",
        packed=_packed(document | {"events": events}),
        scene=game.scene.read_text("utf-8") if game.scene else "",
        scene_style=_style_beside(game.scene),
        totals=totals,
    )


def _packed(document: dict[str, Any]) -> str:
    """Compressed without loss, so that a scene gets every number as the trace has it."""
    text = TypeAdapter(Any).dump_json(document)
    return base64.b64encode(gzip.compress(text, compresslevel=6, mtime=0)).decode()


def _style_beside(scene: Path | None) -> str:
    style = scene.with_suffix(".css") if scene else None
    return style.read_text("utf-8") if style and style.is_file() else ""


_COLUMNS_WITHOUT_HEADLINES = 4


class Replay:
    """What `replay` returns. `players` and `overall` hold the values that a run stores."""

    def __init__(self, played: Playthrough) -> None:
        self._played = played
        self.players = played.players
        self.overall = played.overall

    @property
    def events(self) -> list[dict[str, Any]]:
        """The trace in order of time. Each event has at least `event` and `time`."""
        return [event.to_dict() for event in self._played.trace]

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return self._outline() | {"events": self.events}

    def _outline(self) -> dict[str, Any]:
        played = self._played
        return {
            "game": played.point.game.name,
            "seed": played.point.seed,
            "replication": played.replication,
            "overall": self.overall,
            "players": self.players,
        }

    def text(self, table: int | None = None) -> str:
        """Play-by-play, of every table or of one."""
        trace = self._played.trace
        tables = {getattr(event, "table", None) or 1 for event in trace} | {1}
        if table not in (None, *tables):
            raise InputError(Problem(f"must lie between 1 and {max(tables)}", key="table"))
        lines = []
        for event in trace:
            own = getattr(event, "table", None)
            if event.text() and (None in (own, table) or own == table):
                place = f"table {own}: " if own and len(tables) > 1 else ""
                lines.append(f"{clock_time(event.time)}  {place}{event.text()}")
        return "\n".join(lines)

    def html(self) -> str:
        """A page that plays it, and needs no other file."""
        return replay_page(self._played, self._outline(), totals(self._played))

    def __repr__(self) -> str:
        return f"<Replay of {self._played.title!r}: replication {self._played.replication}>"

    def _repr_html_(self) -> str:
        return render("frame.html", page=self.html())


def totals(played: Playthrough) -> TextTable:
    own = [metric for metric in played.point.metrics if metric.per == "player" and not metric.raw]
    shown = [metric for metric in own if metric.headline] or own[:_COLUMNS_WITHOUT_HEADLINES]
    columns = [
        _column(metric, [values[metric.name] for values in played.players.values()])
        for metric in shown
    ]
    header, *rows = zip(["player", *played.players], *columns, strict=True)
    return TextTable("Final totals", header, rows)


def _column(metric: Metric, values: list[float]) -> list[str]:
    """The heading, then a cell for each player."""
    if metric.kind == "chance":  # In one replication it has happened, or it has not.
        outcome = re.sub(r"^chance (of|that) ", "", metric.meaning)
        return [outcome, *("yes" if value else "no" for value in values)]
    unit = Unit.of(metric.kind, max(values))
    return [metric.meaning, *(unit.plain(value, 4) for value in values)]
