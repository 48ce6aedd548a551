"""The `rules` block of a Bunco scenario."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from dicenight.games.bunco.prizes import Prize, check_prizes, currencies_on
from dicenight.plugin import (
    REPLACED_WHOLE,
    AnySpelling,
    Currency,
    Duration,
    Model,
    Money,
    OrNone,
    OrYes,
    RefusalError,
    Whole,
    one_of,
    read_word,
    shown,
)

SIDES = 6
SEATS = 4
MOST_DICE = 6
MOST_ROUNDS = 1000
HIGHEST_SCORE = 10_000
ROLLED = "rolled"

Face = Annotated[Whole, Field(ge=1, le=SIDES)]
Points = Annotated[Whole, Field(ge=0, le=HIGHEST_SCORE)]
Kind = Literal["bunco", "mini_bunco", "wipe_out", "hit", "miss"]


def face_or(*words: str) -> PlainValidator:
    def read(value: Any) -> int | str:
        if (word := read_word(value)) in words:
            return str(word)
        if face := re.fullmatch(f"0*([1-{SIDES}])", str(value).strip()):
            return int(face[1])
        expected = " or ".join((f"a face from 1 to {SIDES}", *words))
        raise ValueError(f"expected {expected}, not {shown(value)}")

    return PlainValidator(read, json_schema_input_type=Face | Literal[*words])


if TYPE_CHECKING:
    Pattern = Kind | tuple[int | str, ...]
else:
    Pattern = one_of(
        lambda value: "faces" if isinstance(value, list | tuple) else "kind",
        kind=Annotated[Kind, AnySpelling],
        faces=tuple[Annotated[int | str, face_or("target", "other", "any")], ...],
    )


class WipeOut(Model):
    face: Face = Field(1, title="Face", description="All the dice show it.")
    ends_turn: bool = Field(True, title="Ends the turn")


class SpecialRoll(Model):
    """Changes the outcome of the rolls that match. What it leaves out stays as it was."""

    when: Pattern = Field(title="Roll", description="A kind of roll, or the faces in any order.")
    by: Annotated[Literal["ghost", "player"], AnySpelling] | None = Field(
        None, title="Only for", description="Only a ghost's rolls, or only a real player's."
    )
    points: Points | None = Field(None, title="Points", description="Replaces the score.")
    ends_turn: bool | None = Field(None, title="Ends the turn")
    wipes_out: bool | None = Field(None, title="Wipes out the team's total")
    wins_round: bool | None = Field(None, title="Wins the round outright")
    rings_bell: bool | None = Field(None, title="Rings the bell")
    scramble: Points | None = Field(
        None, title="Scramble", description="What each die is worth to who grabs it."
    )

    @model_validator(mode="after")
    def _check_sense(self) -> Self:
        if all(value is None for key, value in self if key not in ("when", "by")):
            raise RefusalError("when", "say what such a roll does, for example with points")
        if self.wipes_out and (self.points or self.scramble or self.wins_round):
            raise RefusalError("wipes_out", "a roll that wipes out cannot also score or win")
        return self


class Scoring(NamedTuple):
    """All of the rules that the outcome of a throw depends on, for a player or for a ghost."""

    dice: int
    target_die: int
    bunco: int
    mini_bunco: int
    mini_bunco_ends_turn: bool
    wipe_out: WipeOut | None
    special_rolls: tuple[SpecialRoll, ...]


Move = Annotated[Literal["up", "down", "stay", "head", "last"], AnySpelling]


class Moves(Model):
    """Where pairs go after a round. One that would move off either end of the room stays."""

    winners: Move = "stay"
    losers: Move = "stay"
    head_winners: Move | None = None
    head_losers: Move | None = None
    last_winners: Move | None = None
    last_losers: Move | None = None


NAMED_ROTATIONS = {
    "ladder": Moves.model_construct(winners="up", losers="down"),
    "drop": Moves.model_construct(winners="up", head_losers="last"),
    "losers_move": Moves.model_construct(losers="down", last_losers="head"),
    "winners_move": Moves.model_construct(winners="up", head_winners="last"),
    "none": Moves.model_construct(),
}

if TYPE_CHECKING:
    Rotation = str | Moves
else:
    Rotation = one_of(
        lambda value: "moves" if isinstance(value, dict | Moves) else "name",
        name=Annotated[Literal[*NAMED_ROTATIONS], AnySpelling],
        moves=Moves,
    )


def movement_table(rotation: Rotation, tables: int) -> list[int]:
    """Where the first table's winners go, its losers, and so on: the first of each pair's seats."""
    moves = NAMED_ROTATIONS[rotation] if isinstance(rotation, str) else rotation
    last = tables - 1
    seats, seated = [], [0] * tables
    for table in range(tables):
        leads_to = {"up": table - 1, "down": table + 1, "stay": table, "head": 0, "last": last}
        end = "head" if table == 0 else "last" if table == last else None
        for pair in ("winners", "losers"):
            move = (end and getattr(moves, f"{end}_{pair}")) or getattr(moves, pair)
            goal = max(0, min(last, leads_to[move]))
            seats.append(SEATS * goal + seated[goal])
            seated[goal] += 2
    for table, players in enumerate(seated, start=1):
        if players != SEATS:
            cause = f"with {tables} tables it sends {players} players to table {table}"
            raise RefusalError("rules.rotation", cause)
    return seats


Goal = Annotated[Whole, Field(ge=1, le=HIGHEST_SCORE)]
TimeLimit = Annotated[Annotated[Duration, Field(gt=0)] | None, OrNone]
_Target = Face | Literal["rolled"]


def _as_targets(value: Any) -> Any:
    if read_word(value) == ROLLED:
        return [ROLLED] * SIDES
    return value if isinstance(value, list | tuple) else [value]


Targets = Annotated[
    tuple[Annotated[int | str, face_or(ROLLED)], ...],
    Field(min_length=1),
    BeforeValidator(_as_targets, json_schema_input_type=list[_Target] | _Target),
]
AtBell = Literal["finish_turn", "finish_run", "finish_roll", "count_rolled", "stop"]
Tie = Literal["roll_off", "sudden_death", "first_hit", "coin"]

if TYPE_CHECKING:
    Partners = str | int
else:
    Partners = one_of(
        lambda value: "rounds" if str(value).strip().lstrip("+-")[:1].isdigit() else "where",
        where=Annotated[Literal["never", "head", "always"], AnySpelling],
        rounds=Annotated[Whole, Field(ge=1, le=MOST_ROUNDS)],
    )


def _key(default: Any, title: str, description: str, *examples: Any) -> Any:
    return Field(default, title=title, description=description, examples=list(examples) or None)


class Break(Model):
    after_set: Annotated[Whole, Field(ge=1)] = Field(title="After set", examples=[2])
    lasts: Duration = Field(
        title="Lasts", description="On top of the changeover.", examples=["15 min"]
    )


class Rules(Model):
    sets: Annotated[Whole, Field(ge=1, le=MOST_ROUNDS)] = _key(
        4, "Sets", "A set has a round for each target."
    )
    targets: Targets = _key((1, 2, 3, 4, 5, 6), "Targets", "The face to roll in each round.")
    changeover: Duration = _key(60.0, "Changeover", "The time between two rounds.")
    breaks: Annotated[tuple[Break, ...], Field(max_length=MOST_ROUNDS)] = _key(
        (), "Breaks", "Pauses between sets."
    )

    dice: Annotated[Whole, Field(ge=1, le=MOST_DICE)] = _key(3, "Dice", "How many are rolled.")
    target_die: Points = _key(1, "Points a die", "For each die that shows the target.")
    bunco: Points = _key(21, "Points for a bunco", "All the dice show the target.")
    mini_bunco: Points = _key(5, "Points for a mini bunco", "All the dice show one other face.")
    mini_bunco_ends_turn: bool = _key(False, "A mini bunco ends the turn", "The dice then pass.")
    wipe_out: Annotated[WipeOut | None, OrNone, OrYes] = _key(
        None, "Wipe-out", "A roll that takes the team back to 0."
    )
    special_rolls: Annotated[tuple[SpecialRoll, ...], Field(max_length=50)] = _key(
        (), "Special rolls", "Rolls that score or act differently."
    )

    first_roller: Annotated[Literal["drawn", "scorekeeper"], AnySpelling] = _key(
        "drawn", "First to roll", "Drawn each round, or the table's scorekeeper."
    )
    shot_clock: TimeLimit = _key(
        None, "Shot clock", "Get the dice down in time, or lose the turn.", "12s"
    )
    timer: TimeLimit = _key(
        None, "Timer", "Rings the bell this long into a round, at the latest.", "3 min"
    )
    bell_score: Goal = _key(21, "Bell score", "The total at which a team rings the bell.")
    bell_table: Annotated[Literal["head", "any", "none"], AnySpelling] = _key(
        "head", "Who rings the bell", "The head table, any table, or none but the timer."
    )
    bell_rings: Annotated[Literal["at_once", "end_of_turn"], AnySpelling] = _key(
        "at_once", "When the bell rings", "At once, or when the roller's turn is over."
    )
    at_bell: Annotated[AtBell, AnySpelling] = _key(
        "finish_turn", "At the bell", "What still counts at tables that did not ring it."
    )
    side_tables_stop_at: Annotated[Goal | None, OrNone] = _key(
        None, "Side tables stop at", "A side table finishes once a team has this total.", 21
    )
    min_turns: Annotated[Whole, Field(ge=0, le=100)] = _key(
        0, "Turns for everybody", "Each player gets this many a round, even after the bell."
    )
    min_turns_at: Annotated[Literal["all_tables", "side_tables"], AnySpelling] = _key(
        "all_tables", "Where those turns are owed", "At all tables, or only at side tables."
    )
    tie: Annotated[Tie, AnySpelling] = _key("roll_off", "Ties", "How a level table is decided.")

    team_size: Annotated[Whole, Field(ge=1, le=2)] = _key(
        2, "Team size", "2 for partners, 1 for each by herself."
    )
    rotation: Annotated[Rotation, REPLACED_WHOLE] = _key(
        "ladder", "Changing tables", "Where winners and losers go after a round."
    )
    keep_partners: Partners = _key(
        "never", "Keep partners", "Never, at the head table, always, or for so many rounds."
    )
    ghost_buncos: Annotated[Literal["partner", "ghost"], AnySpelling] = _key(
        "partner", "A ghost's buncos", "Whose card they go on."
    )

    prizes: Annotated[tuple[Prize, ...], Field(max_length=50)] = _key(
        (), "Prizes", "What is won, and for what."
    )
    one_prize_each: bool = _key(False, "One prize each", "A winner is out of the running for more.")
    buy_in: Money = _key(0.0, "Buy-in", "What each player pays into the pot.", "$5")
    currency: Annotated[Currency | None, OrNone] = _key(
        None, "Currency", "A symbol on an amount implies it.", "$", "€", "£"
    )
    _on_amounts: tuple[str, ...] = ()

    @property
    def rounds(self) -> int:
        return self.sets * len(self.targets)

    @property
    def breaks_taken(self) -> list[Break]:
        return [pause for pause in self.breaks if pause.after_set < self.sets]

    @property
    def currencies(self) -> list[str]:
        return list(filter(None, [self.currency, *self._on_amounts]))

    def scoring(self, for_ghost: bool = False) -> Scoring:
        left_out = "player" if for_ghost else "ghost"
        return Scoring(
            self.dice,
            self.target_die,
            self.bunco,
            self.mini_bunco,
            self.mini_bunco_ends_turn,
            self.wipe_out,
            tuple(special for special in self.special_rolls if special.by != left_out),
        )

    @model_validator(mode="wrap")
    @classmethod
    def _keep_currencies(cls, written: Any, read: Callable[[Any], Self]) -> Self:
        rules = read(written)
        if isinstance(written, dict):
            rules._on_amounts = currencies_on(written.get("buy_in"), written.get("prizes", ()))
        return rules.model_copy(update={"currency": next(iter(rules.currencies), None)})

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.rounds > MOST_ROUNDS:
            raise RefusalError("sets", f"makes {self.rounds} rounds; the limit is {MOST_ROUNDS}")
        if self.side_tables_stop_at and self.bell_table == "any":
            cause = "with bell_table: any, side tables race for the bell instead"
            raise RefusalError("side_tables_stop_at", cause)
        if self.bell_table == "none" and not self.timer:
            cause = "with no bell table and no timer, a round never ends; set a timer"
            raise RefusalError("bell_table", cause)
        if self.team_size == 1 and self.keep_partners != "never":
            raise RefusalError("keep_partners", "with team_size: 1 there are no partners to keep")
        self._check_special_rolls()
        check_prizes(self.prizes, self.buy_in)
        return self

    def _check_special_rolls(self) -> None:
        for number, special in enumerate(self.special_rolls):
            key = f"special_rolls.{number}"
            if isinstance(special.when, tuple) and len(special.when) != self.dice:
                cause = f"lists {len(special.when)} faces for {self.dice} dice"
                raise RefusalError(f"{key}.when", cause)
            if special.when == "wipe_out" and not self.wipe_out:
                raise RefusalError(f"{key}.when", "there is no wipe_out rule for it to change")
            if special.rings_bell and self.bell_table == "none":
                cause = "with bell_table: none, only the timer rings the bell"
                raise RefusalError(f"{key}.rings_bell", cause)
