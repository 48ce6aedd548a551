"""A turn-taking game in SimPy: the model of record. Each player is a process."""

from dataclasses import dataclass

from dicenight.basics.streams import Faces
from dicenight.kernel.turns.rules import WRONG_DICE, TurnRules, seats_by_lot, timer_of
from dicenight.kernel.turns.scores import note_luck
from dicenight.kernel.turns.settings import as_numbers, options_of
from dicenight.kernel.turns.table import (
    Table,
    Then,
    lead_of,
    name_winner,
    note_outcome,
    note_throw,
    take_seats,
)
from dicenight.model.player import Bell, Dice, Player
from dicenight.model.replication import Process, Replication
from dicenight.model.trace import Event


@dataclass(frozen=True)
class Won(Event):
    player: str

    def text(self) -> str:
        return f"{self.player} wins"


def play_game(game: TurnRules, replication: Replication) -> Table:
    """Returns the table as the game leaves it."""
    env, scorer = replication.env, Scorer(game, replication)
    dice = Dice(env)
    players = [Contestant(replication, index, dice, scorer) for index in scorer.seats]
    bell = Bell(replication, players, timer=timer_of(replication.setup))
    # They first ask for the dice in the order of their seats, so the dice go round to the left.
    env.run(until=env.all_of(env.process(player.play(bell)) for player in players))
    scorer.announce_winner()
    return scorer.table


class Contestant(Player):
    def __init__(self, replication: Replication, index: int, dice: Dice, scorer: "Scorer") -> None:
        super().__init__(replication, index)
        self.dice, self.scorer = dice, scorer

    def play(self, bell: Bell) -> Process[None]:
        while self.scorer.is_playing(self.index) and not bell.rung.triggered:
            with self.dice.request() as my_turn:
                yield my_turn
                yield from self.take_turn()

    def take_turn(self) -> Process[None]:
        while self.scorer.is_playing(self.index):
            word, dice = self.scorer.next_throw(self.index)
            lead, total = self.scorer.standing(self.index)
            faces = yield from self.roll(word, dice, lead=lead, total=total)
            if not faces:  # the bell cut the roll off
                return
            if self.scorer.record(self.index, faces) != Then.ROLL_AGAIN:
                return


class Scorer:
    """Keeps the table by the game's rules."""

    def __init__(self, game: TurnRules, replication: Replication) -> None:
        self.game, self.replication, setup = game, replication, replication.setup
        self.decided = False
        self.seats = [0] * len(setup.players)
        rows, size = game.tallies(setup.rules)
        self.table = Table(
            state=game.state(),
            hands=[game.hand() for _ in setup.players],
            rules=as_numbers(setup.rules),
            options=options_of(setup),
            tallies=[[0] * size for _ in range(rows)],
        )
        take_seats(self.table, replication.key, seats_by_lot(setup), self.seats)
        game.begin(self.table)
        if replication.tracing and game.tell_start:
            replication.emit(game.tell_start(replication, self.table))

    def is_playing(self, player: int) -> bool:
        return not (self.decided or self.table.hands[player].is_out)

    def next_throw(self, player: int) -> tuple[int, int]:
        """Its draw, and how many dice it has."""
        dice = self.game.dice(self.table, player)
        if not 1 <= dice <= self.game.most_dice:
            raise ValueError(WRONG_DICE)
        return self.table.state.next_draw, dice

    def standing(self, player: int) -> tuple[int, int]:
        """The lead and the total that a strategy responds to."""
        game, table = self.game, self.table
        return lead_of(table, player, game.total, game.sign), game.total(table, player)

    def record(self, player: int, faces: Faces) -> Then:
        game, table, replication = self.game, self.table, self.replication
        score = int(game.score(faces))
        if game.records_luck(replication.setup):
            lead, _ = self.standing(player)
            note_luck(table, player, len(faces), score, lead, game.worth, game.chances)
        note_throw(table, player, len(faces), replication.now)
        then = Then(game.record(table, player, score))
        self.decided = not note_outcome(table, player, then)
        if replication.tracing and game.tell_throw:
            replication.emit(game.tell_throw(replication, table, player, score))
        return then

    def announce_winner(self) -> None:
        table, replication = self.table, self.replication
        table.state.now = replication.now
        name_winner(table, replication.key, self.game.total, self.game.sign)
        replication.emit(Won(replication.seconds, replication.setup.names[table.state.winner]))
