"""What a game is played with, and the actions that a player can take with it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NewType

from pydantic import TypeAdapter

from dicenight.basics.shared import shared
from dicenight.basics.streams import Faces
from dicenight.timing.distributions import Phase
from dicenight.timing.phases import Timing

Thing = NewType("Thing", int)
Activity = NewType("Activity", int)

# Every kit's first thing. Things count on from it, so that none passes for a player or activity.
TURN = Thing(1 << 16)

# One whole number, which the kernel keeps in a register. Above 0 it is a roll, with some bits
# for the count of each set of dice, so rolls add up. Below 0 it is an activity, then the waits.
Action = int
WAIT = -(1 << 20)
_BITS_OF_A_ROLL = 62


class DiceSet(NamedTuple):
    """Dice that are alike: how many there are, and where in an `Action` their count stands."""

    most: int
    shift: int

    @property
    def bits(self) -> int:
        """Bits for its count, with one to spare so that too many cannot reach the next set's."""
        return self.most.bit_length() + 1


@dataclass(frozen=True)
class Die:
    """`sides` has a face as often as its weight says."""

    sides: Faces
    labels: tuple[tuple[int, str], ...]
    score: Callable[[Faces], int] | None


@dataclass
class Kit:
    """Each method adds a piece, and returns the constant by which the rules name it."""

    sets: list[tuple[DiceSet, Callable[[Any], Die]]] = field(default_factory=list)
    things: list[str] = field(default_factory=lambda: ["the turn"])
    activities: dict[str, Phase] = field(default_factory=dict)

    def dice(
        self,
        count: int,
        faces: Sequence[int] | Callable[[Any], Sequence[int]] = (1, 2, 3, 4, 5, 6),
        *,
        weights: Sequence[int] | Callable[[Any], Sequence[int]] | None = None,
        labels: Sequence[str] | None = None,
        score: Callable[[Faces], int] | None = None,
    ) -> DiceSet:
        """So many dice alike. `faces` and `weights` may be functions of the rules."""

        def die_under(rules: Any) -> Die:
            numbers, often = (part(rules) if callable(part) else part for part in (faces, weights))
            return _die(numbers or (), often, labels, score)

        if count < 1:
            raise ValueError("a set of dice has at least one")
        if not (callable(faces) or callable(weights)):
            die_under(None)  # so that a mistake is told with the line that made it
        dice = DiceSet(count, sum(earlier.bits for earlier, _ in self.sets))
        if dice.shift + dice.bits > _BITS_OF_A_ROLL:
            raise ValueError("the kit has too many dice; use fewer sets, or smaller ones")
        self.sets.append((dice, die_under))
        return dice

    def thing(self, name: str) -> Thing:
        """Something that one player at a time can hold, named as in "takes the spoon"."""
        self.things.append(name)
        return Thing(TURN + len(self.things) - 1)

    def activity(self, name: str, lasts: float | str | Mapping[str, Any]) -> Activity:
        """Something else that takes time. `lasts` is its default, written as under `timing`."""
        if name in (*Timing.model_fields, *self.activities) or not name.isidentifier():
            raise ValueError(f"{name!r} cannot be a further key under `timing`; choose another")
        self.activities[name] = TypeAdapter(Phase).validate_python(lasts)
        return Activity(len(self.activities))


# A draw has 32 bits for the dice. Up to this many throws are each as likely to 1 part in 90,000.
MOST_THROWS = 6**6
_LARGEST_FACE = 2**15 - 1


def _die(
    faces: Sequence[int],
    weights: Sequence[int] | None,
    labels: Sequence[str] | None,
    score: Callable[[Faces], int] | None,
) -> Die:
    weights = [1] * len(faces) if weights is None else weights
    if not all(isinstance(face, int) and abs(face) <= _LARGEST_FACE for face in faces):
        raise ValueError(f"faces are whole numbers up to {_LARGEST_FACE:,}; words go in `labels`")
    if any(len(part) != len(faces) for part in (weights, labels or faces)):
        raise ValueError("`weights` and `labels` need one entry for each face")
    whole = all(isinstance(weight, int) and weight >= 0 for weight in weights)
    if not (whole and 0 < sum(weights) <= MOST_THROWS):
        raise ValueError(f"weights are whole numbers, and a die has 1 to {MOST_THROWS:,} in all")
    sides = (int(face) for face, weight in zip(faces, weights, strict=True) for _ in range(weight))
    if not (labels or set(faces) <= {1, 2, 3, 4, 5, 6}):  # pips cannot show them
        labels = [str(face) for face in faces]
    return Die(tuple(sides), tuple(zip(faces, labels or (), strict=False)), score)


@shared
def roll(dice: DiceSet, count: int) -> Action:
    """Throw so many of a set. Add rolls to throw unlike dice together."""
    if not 0 <= count <= dice.most:
        raise ValueError("a roll asks for more dice than the kit has, or for fewer than none")
    return count << dice.shift


@shared
def spend(activity: Activity) -> Action:
    if not 0 < activity < TURN:
        raise ValueError("that is no activity of the kit")
    return -activity


@shared
def wait() -> Action:
    """Until anybody's action ends."""
    return WAIT


@shared
def wait_for(thing: Thing) -> Action:
    """Until she is given a thing, or interrupted. Unlike `wait`, this costs nothing meanwhile."""
    return WAIT - 1
