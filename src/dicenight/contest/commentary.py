"""The trace of a game: each action with its faces, who holds what, and how everybody stands."""

from dataclasses import dataclass

from dicenight.basics.phrases import listed
from dicenight.contest.dice import count_in, read_throw
from dicenight.contest.kit import Action
from dicenight.contest.referee import Equipment
from dicenight.contest.rules import ContestRules, PlainSetup, Told
from dicenight.contest.table import NOBODY, Table
from dicenight.model.player import Attempt
from dicenight.model.replication import Replication
from dicenight.model.trace import BellRung, Event, Note, Roll
from dicenight.timing.clock import to_seconds


@dataclass(frozen=True)
class Acted(Event):
    """An activity other than a roll, which has ended or been cut off."""

    player: str
    activity: str
    start: float
    counted: bool
    # Whether her action before it was the same.
    again: bool

    def text(self) -> str:
        if not self.counted:
            return f"{self.player} is interrupted ({self.activity})"
        return "" if self.again else f"{self.player} is done ({self.activity})"


@dataclass(frozen=True)
class ChangedHands(Event):
    thing: str
    player: str | None
    former: str | None
    is_turn: bool

    def text(self) -> str:
        if self.is_turn:
            return ""
        if self.player is None:
            return f"{self.former} puts down {self.thing}"
        return f"{self.player} gets {self.thing}" + (f" from {self.former}" if self.former else "")


@dataclass(frozen=True)
class Stands(Event):
    player: str
    standing: str


@dataclass(frozen=True)
class Won(Event):
    player: str

    def text(self) -> str:
        return f"{self.player} wins"


class Commentator:
    def __init__(
        self,
        game: ContestRules,
        layout: PlainSetup,
        replication: Replication,
        table: Table,
        gear: Equipment,
    ) -> None:
        self.game, self.replication, self.table, self.gear = game, replication, table, gear
        self.names = replication.setup.names
        self.labels = [dict(die.labels) for _, die in layout.box]
        # What has been told so far.
        self.holders = [NOBODY] * len(game.kit.things)
        self.standings = [""] * len(self.names)
        self.actions = [0] * len(self.names)
        self.ringers: set[int] = set()
        self.out: set[int] = set()

    def say(self, told: Told, player: int | None = None) -> None:
        """A text about a player follows her name."""
        if isinstance(told, Event):
            self.replication.emit(told)
        elif told:
            text = told if player is None else f"{self.names[player]} {told}"
            self.replication.emit(Note(self.replication.seconds, text))

    def tell_start(self) -> None:
        sides: dict[int, list[str]] = {}
        for name, seat in zip(self.names, self.table.notes.seats, strict=True):
            sides.setdefault(seat.side, []).append(name)
        if len(sides) < len(self.names):
            self.say(f"The teams: {'; '.join(map(listed, sides.values()))}")
        if self.game.tell_start:
            self.say(self.game.tell_start(self.replication, self.table))

    def tell_action(self, player: int, action: Action, attempt: Attempt) -> None:
        replication, name = self.replication, self.names[player]
        counted = not self.table.notes.seats[player].is_cut_off
        if not counted and attempt.start == replication.now:
            return
        again, self.actions[player] = self.actions[player] == action, action
        if action < 0:
            activity = list(self.game.kit.activities)[-action - 1].replace("_", " ")
            began = to_seconds(attempt.start)
            self.say(Acted(replication.seconds, name, activity, began, counted, again))
            return
        thrown = read_throw(attempt.word, action, self.gear.dice, self.gear.cup)[0]
        faces = tuple(thrown) if replication.now >= attempt.rolled else ()
        by_bell = bool(self.ringers) or replication.now == self.gear.terms.bell
        start, grabbed, rolled, scored = map(
            to_seconds, (attempt.start, attempt.grabbed, attempt.rolled, attempt.scored)
        )
        self.say(
            Roll(
                *(replication.seconds, 1, name, start, grabbed, rolled, scored, faces, counted),
                labels=self._labels_of(action, faces),
                interrupted=not (counted or by_bell),
            )
        )

    def _labels_of(self, action: Action, faces: tuple[int, ...]) -> tuple[str, ...]:
        sets = zip(self.gear.dice.sets, self.labels, strict=True)
        by_die = [labels for dice, labels in sets for _ in range(count_in(action, dice))]
        if not any(by_die):
            return ()
        return tuple(
            labels.get(face, str(face)) for labels, face in zip(by_die, faces, strict=False)
        )

    def tell_changes(self) -> None:
        game, table, now = self.game, self.table, self.replication.seconds
        for thing, holder in enumerate(table.notes.holders):
            if holder != self.holders[thing]:
                new, former = (
                    None if at == NOBODY else self.names[at] for at in (holder, self.holders[thing])
                )
                self.say(ChangedHands(now, game.kit.things[thing], new, former, not thing))
                self.holders[thing] = holder
        for player, name in enumerate(self.names):
            standing = self._standing_of(player)
            if standing != self.standings[player]:
                self.say(Stands(now, name, standing))
                self.standings[player] = standing
            if table.notes.seats[player].rang_bell and player not in self.ringers:
                self.say(BellRung(now, 1, name))
                self.ringers.add(player)
            if table.hands[player].is_out and player not in self.out and not game.tell:
                self.say("is out", player)
                self.out.add(player)

    def _standing_of(self, player: int) -> str:
        if self.game.standing:
            return self.game.standing(self.table, player)
        out = ", out" if self.table.hands[player].is_out else ""
        return f"total {self.game.total(self.table, player)}{out}"

    def tell_winners(self) -> None:
        seats = zip(self.names, self.table.notes.seats, strict=True)
        winners = [Won(self.replication.seconds, name) for name, seat in seats if seat.won]
        for winner in winners:
            self.say(winner)
        if not winners:
            self.say("Nobody wins")
