"""A table as text, for the terminal or a page to lay out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dicenight.basics.phrases import counted
from dicenight.jobs.common.summary import Difference, Means
from dicenight.report.changes import verdict
from dicenight.report.numbers import percent
from dicenight.report.words import Words

_COLUMNS_THAT_FIT = 8
_ROWS_AT_A_GLANCE = 24


@dataclass(frozen=True)
class TextTable:
    """The first column labels the rows. A page folds a `detail` away, and the terminal omits it.

    `condensed` says the same in fewer rows, for where these do not fit.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    detail: bool = False
    condensed: "TextTable | None" = None

    def __bool__(self) -> bool:
        return bool(self.rows) and len(self.header) > 1

    @property
    def is_long(self) -> bool:
        return len(self.rows) > _ROWS_AT_A_GLANCE

    @property
    def size(self) -> str:
        return counted(len(self.rows), "row")

    def first_rows(self, most: int = _ROWS_AT_A_GLANCE) -> "TextTable":
        """The top of the table, with a note of what is left out."""
        if len(self.rows) <= most:
            return self
        if self.condensed:
            return self.condensed.first_rows(most)
        note = f"{self.note} These are {most} of {self.size}.".strip()
        return replace(self, rows=self.rows[:most], note=note)

    def upright(self) -> "TextTable":
        """Turned over if it is too wide for a page, and would be narrower that way."""
        if len(self.header) <= max(_COLUMNS_THAT_FIT, len(self.rows) + 1):
            return self
        header, *rows = zip(self.header, *self.rows, strict=True)
        return replace(self, header=["", *header[1:]], rows=rows)


def means_table(
    words: Words, heading: str, points: Mapping[str, Means], player: str, *, detail: bool = False
) -> TextTable:
    """A row for each label, with the leading metrics; as a `detail`, with all of them."""
    ranked_first = sorted(words.leading, key=lambda metric: metric != words.summary.get("metric"))
    metrics = list(words.metrics) if detail else ranked_first
    return TextTable(
        f"{'All means' if detail else 'Means'} of a {words.noun}, for {words.player(player)}",
        [heading, *map(words.meaning, metrics)],
        [
            [label, *(words.mean(point, player, metric) for metric in metrics)]
            for label, point in points.items()
        ],
        detail=detail,
    ).upright()


def changes_table(words: Words, title: str, rows: Sequence[Difference]) -> TextTable:
    """A row for each metric of one comparison."""
    return TextTable(
        title,
        ["", "change", "percent", "verdict"],
        [
            [
                words.meaning(row["metric"]),
                words.difference(row),
                percent(row["percent"]),
                verdict(row),
            ]
            for row in rows
        ],
    )
