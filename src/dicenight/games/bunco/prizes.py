"""Prizes: as they are written, who takes them, and what they pay."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BeforeValidator, Field

from dicenight.plugin import (
    AnySpelling,
    Columns,
    Model,
    Money,
    Name,
    RefusalError,
    draw,
    one_of,
    read_number,
    shown,
    split_amount,
    suggest,
)

# What the first place in each category is for.
WON_BY = {
    "wins": "most rounds won",
    "losses": "most rounds lost",
    "points": "most points",
    "points_rolled": "most points from own rolls",
    "buncos": "most buncos",
    "mini_buncos": "most mini buncos",
    "wipe_outs": "most wipe-outs",
    "rolls": "most rolls",
    "head_rounds": "most rounds at the head table",
    "fuzzy_die": "last bunco",
    "first_bunco": "first bunco",
    "last_mini_bunco": "last mini bunco",
    "luck": "a draw",
}
# Characters that only join or colour the symbols around them.
_INVISIBLE = "\u200d\ufe0e\ufe0f"
_OTHER_WORDS = {
    "fuzzy_die": "last_bunco latest_bunco final_bunco traveler traveller traveling traveling_die "
    "travelling_die traveling_bunco fuzzy_dice",
    "first_bunco": "earliest_bunco opening_bunco early_bird",
    "last_mini_bunco": "last_baby_bunco latest_mini_bunco mini_token mini_bunco_token "
    "baby_bunco_token mini_traveler mini_traveller token",
    "mini_buncos": "baby_buncos funcos three_of_a_kind triples",
    "wipe_outs": "snake_eyes",
    "luck": "door_prize raffle draw random lottery",
    "points": "score high_score total_score",
    "fewest_points": "booby booby_prize",
    "losses": "loser",
    "head_rounds": "head_table",
}


def metric_names(prizes: Sequence[str]) -> list[str]:
    """A name's words; and where two prizes have the same words, its symbols spelt out too."""
    plain = [_joined(name) for name in prizes]
    return [
        words if plain.count(words) == 1 else _joined(re.sub(r"[^\w\s-]", _spelt_out, name))
        for name, words in zip(prizes, plain, strict=True)
    ]


def _joined(name: str) -> str:
    return "prize_" + re.sub(r"\W+", "_", name.casefold()).strip("_")


def _spelt_out(found: re.Match[str]) -> str:
    symbol = found[0]
    return "" if symbol in _INVISIBLE else f" {unicodedata.name(symbol, f'u{ord(symbol):x}')} "


def won_by(category: str, place: int) -> str:
    words = WON_BY[category.removeprefix("fewest_")]
    if category.startswith("fewest_") and category != "fewest_luck":
        words = words.replace("most", "fewest") if "most" in words else f"furthest from the {words}"
    return words if place == 1 else f"{words}, place {place}"


def category_hint(word: str, categories: Sequence[str]) -> str:
    """A wish for the fewest is never answered with the most."""
    meant = {other: name for name, others in _OTHER_WORDS.items() for other in others.split()}
    if fewest := re.match("(fewest|least|lowest|low|less|min|worst)_", word):
        choices = [f"fewest_{name}" for name in categories]
        meant = {f"fewest_{other}": f"fewest_{name}" for other, name in meant.items()}
        return suggest(f"fewest_{word[fewest.end() :]}", choices, meant)
    wish = re.sub("^(most|highest|max|best)_", "", word)
    return suggest(wish, [*categories, "fewest_points"], meant)


CATEGORIES = tuple(WON_BY)
# Only somebody who has rolled such a thing can win these.
TO_BE_EARNED = ("fuzzy_die", "first_bunco", "last_mini_bunco")


def _check_category(word: str) -> str:
    category = word.removeprefix("most_")
    if category.removeprefix("fewest_") not in CATEGORIES:
        raise ValueError(f"{shown(word)} is no category; {category_hint(word, CATEGORIES)}")
    return category


def _check_share(text: str) -> str:
    percent = read_number(text.strip().removesuffix("%"), "a share of the pot, such as 40%")
    if not 0 <= percent <= 100:
        raise ValueError(f"a share of the pot lies between 0% and 100%, not {shown(text)}")
    return f"{abs(percent):.12g}%"


Category = Annotated[str, AnySpelling, AfterValidator(_check_category)]
if TYPE_CHECKING:
    Amount = float | str
else:
    Amount = one_of(
        lambda value: "share" if str(value).strip().endswith("%") else "money",
        money=Money,
        share=Annotated[str, AfterValidator(_check_share)],
    )


class Prize(Model):
    name: Name = Field(title="Name", examples=["Most wins"])
    by: Annotated[
        tuple[Category, ...],
        Field(min_length=1, max_length=len(CATEGORIES)),
        BeforeValidator(
            lambda value: [value] if isinstance(value, str) else value,
            json_schema_input_type=list[str] | str,
        ),
    ] = Field(
        title="For",
        description="A category, then its tie-breaks. The most wins, or write fewest_wins.",
        examples=[*CATEGORIES, "fewest_points"],
    )
    amount: Amount = Field(
        0.0, title="Amount", description="Money, or a share of the pot.", examples=["20", "40%"]
    )
    ties: Annotated[Literal["split", "draw"], AnySpelling] = Field(
        "split", title="Ties", description="Those who tie split it, or draw for it."
    )

    def pays(self, pot: float) -> float:
        if isinstance(self.amount, str):
            # Rounded, so that a share and a sum that are equal on paper keep their listed order.
            return round(pot * float(self.amount.removesuffix("%")) / 100, 9)
        return self.amount


def metrics_of(prizes: Sequence[Prize]) -> list[str]:
    return metric_names([prize.name for prize in prizes])


def check_prizes(prizes: Sequence[Prize], buy_in: float) -> None:
    metrics = metrics_of(prizes)
    for number, prize in enumerate(prizes):
        if metrics[number] in metrics[:number]:
            raise RefusalError(f"prizes.{number}.name", "another prize has this name")
        if isinstance(prize.amount, str) and not buy_in:
            cause = "is a share of the pot, and there is none; give a buy_in"
            raise RefusalError(f"prizes.{number}.amount", cause)


def currencies_on(buy_in: Any, prizes: Iterable[Any]) -> tuple[str, ...]:
    """The currencies on the amounts as written, before these are read as numbers."""
    amounts = [buy_in, *(prize.get("amount") for prize in prizes if isinstance(prize, dict))]
    return tuple(dict.fromkeys(filter(None, (split_amount(amount)[1] for amount in amounts))))


# Who takes which prize, for many nights at once. Arrays are by [seat, night].
#
# With the nights along the last axis, numpy finds each night's best in a few long passes.

Seats = NDArray[np.bool_]
Scores = NDArray[np.float64]


class Awards(NamedTuple):
    """`winners` are by prize, and like `winnings` by [night, seat]. `unpaid` is by night."""

    winners: list[Seats]
    winnings: Scores
    unpaid: Scores


def award(
    prizes: Sequence[Prize],
    amounts: Sequence[float],
    cards: Columns,
    players: int,
    one_each: bool,
) -> Awards:
    """Hand the prizes out, the largest first.

    `cards` has each category by [night, seat], with a random word for `luck`. The seats after the
    first `players` are ghosts.
    """
    nights, seats = cards["luck"].shape
    luck = np.ascontiguousarray(cards["luck"].T)

    @cache
    def scores_in(category: str) -> Scores:
        return np.ascontiguousarray(cards[category].T, np.float64)

    order = sorted(range(len(prizes)), key=lambda number: -amounts[number])
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number in order:
        places[prizes[number].by].append(number)

    real = np.broadcast_to(np.arange(seats)[:, None] < players, luck.shape)
    empty_handed = real.copy()
    unplaced = {by: _entrants(by[0], real, scores_in) for by in places}
    winners = [np.zeros(luck.shape, bool) for _ in prizes]
    winnings, unpaid = np.zeros(luck.shape), np.zeros(nights)
    for number in order:
        prize = prizes[number]
        left = places[prize.by][places[prize.by].index(number) :]
        # Where a tie for a higher place has covered this one, it is paid already.
        vacant = ~winners[number].any(axis=0)
        running = unplaced[prize.by] & vacant
        if one_each:
            running &= empty_handed | ~(running & empty_handed).any(axis=0)
        best = _best(prize, number, running, scores_in, luck)
        tied = best.sum(axis=0)
        sums = np.cumsum([0, *(amounts[place] for place in left)])
        winnings += best * (sums[np.minimum(tied, len(left))] / np.maximum(tied, 1))
        unpaid += amounts[number] * (vacant & (tied == 0))
        for ahead, place in enumerate(left):
            winners[place] |= best & (tied > ahead)
        unplaced[prize.by] &= ~best
        empty_handed &= ~best
    return Awards([own.T for own in winners], winnings.T, unpaid)


def _entrants(category: str, real: Seats, scores_in: Callable[[str], Scores]) -> Seats:
    return real & (scores_in(category) > 0) if category in TO_BE_EARNED else real.copy()


def _best(
    prize: Prize,
    number: int,
    running: Seats,
    scores_in: Callable[[str], Scores],
    luck: NDArray[Any],
) -> Seats:
    best = running
    for category in (*prize.by, *(["luck"] if prize.ties == "draw" else [])):
        name = category.removeprefix("fewest_")
        scores = draw(luck, number) * 1.0 if name == "luck" else scores_in(name)  # type: ignore[arg-type]
        standing = np.where(best, scores if name == category else -scores, -np.inf)
        best = best & (standing == standing.max(axis=0))
    return best
