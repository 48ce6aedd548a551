"""The ten-dice race in hand-written SimPy, as a plug-in for 1.0.0 had it."""

from collections import Counter
from typing import Annotated, Any

from pydantic import Field

from dicenight.plugin import (
    Bell,
    Game,
    Metric,
    Model,
    Note,
    Player,
    Process,
    Replication,
    Whole,
    to_seconds,
)

# What a draw is for.
ROLL, PHOTO_FINISH = range(2)


class Rules(Model):
    dice: Annotated[Whole, Field(ge=2, le=100)] = 10


class Racer(Player):
    def __init__(self, replication: Replication, index: int) -> None:
        super().__init__(replication, index)
        self.face = 0
        self.kept = 0
        self.rolls = 0

    def race(self, bell: Bell, racers: list["Racer"]) -> Process[None]:
        dice = self.replication.rules.dice
        while self.kept < dice:
            # The draw is named by who rolls and how often, so a change of speed keeps the dice.
            word = self.replication.draw(ROLL, self.index, self.rolls)
            lead = self.kept - max(other.kept for other in racers if other is not self)
            faces = yield from self.roll(word, dice - self.kept, lead=lead, total=self.kept)
            if not faces:  # the bell cut the roll off
                return
            self.keep(faces)
            # Let everybody record what they scored at this instant before looking at the lead.
            yield self.env.timeout(0)
        bell.ring(self)

    def keep(self, faces: tuple[int, ...]) -> None:
        self.rolls += 1
        self.face = self.face or Counter(faces).most_common(1)[0][0]
        self.kept += faces.count(self.face)
        if self.replication.tracing and self.face in faces:
            message = f"{self.name} has {self.kept} of the {self.face}s"
            self.replication.emit(Note(self.replication.seconds, message))


def play(replication: Replication) -> dict[str, Any]:
    racers = [Racer(replication, index) for index in range(len(replication.setup.players))]
    bell = Bell(replication, racers)
    for racer in racers:
        replication.env.process(racer.race(bell, racers))
    replication.env.run()
    # Luck decides between those who ring at the same instant, not the order of the processes.
    winner = max(bell.ringers, key=lambda racer: replication.draw(PHOTO_FINISH, racer.index))
    return {
        "wins": [racer is winner for racer in racers],
        "rolls": [racer.rolls for racer in racers],
        "kept": [racer.kept for racer in racers],
        "duration": to_seconds(bell.time),
    }


GAME = Game(
    name="ten_dice",
    description="Everybody rolls at once; the first with ten alike wins.",
    noun="race",
    rules=Rules,
    play=play,
    metrics=[
        Metric("wins", "chance of winning", better="more", kind="chance", headline=True),
        Metric("rolls", "rolls", better="more", headline=True),
        Metric("kept", "dice alike at the bell", better="more", distribution=True),
        Metric(
            "duration",
            "length of the race",
            better="less",
            per="replication",
            kind="seconds",
            headline=True,
            distribution=True,
        ),
    ],
)
