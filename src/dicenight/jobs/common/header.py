"""The part of a summary that says what was played, and in what words to tell of it."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from dicenight.basics.phrases import listed
from dicenight.basics.values import are_one_currency, money_text
from dicenight.basics.version import FORMAT
from dicenight.jobs.common.job import AnyJob
from dicenight.jobs.common.summary import MetricInfo, Summary
from dicenight.jobs.common.wording import strategies_in, unnamed_strategies_in, words_for
from dicenight.model.game import Game
from dicenight.model.metrics import Metric
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.document import dumped
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Variation
from dicenight.timing.entrant import Entrant, Mishap
from dicenight.timing.phases import DEFAULT_TIMING, Ticks

# The currency and the pot of a job, and what is odd about them.


class Purse:
    def __init__(self, scenario: Scenario, configurations: Sequence[Configuration]) -> None:
        self._stakes = [each.game.stakes(each.setup) for each in configurations]
        own = (currency for stakes in self._stakes for currency in stakes.currencies)
        self._currencies = list(dict.fromkeys(filter(None, [scenario.questions.currency, *own])))
        self.currency = next(iter(self._currencies), "")

    @property
    def pot(self) -> float:
        """0 unless all configurations have the same."""
        pots = {stakes.pot for stakes in self._stakes}
        return pots.pop() if len(pots) == 1 else 0

    def remarks(self) -> list[str]:
        return [*self._mixed_currencies(), *self._shortfall()]

    def _mixed_currencies(self) -> Iterator[str]:
        if not all(are_one_currency(*pair) for pair in combinations(self._currencies, 2)):
            yield (
                f"The scenario mixes the currencies {' and '.join(self._currencies)}. "
                f"Nothing is converted: every amount is taken to be in {self.currency}."
            )

    def _shortfall(self) -> Iterator[str]:
        totals = [(sum(prize.amount for prize in each.prizes), each.pot) for each in self._stakes]
        short = [
            (prizes, pot)
            for prizes, pot in totals
            if prizes > pot > 0 and not math.isclose(prizes, pot, abs_tol=1e-6)
        ]
        if short:
            prizes, pot = max(short, key=lambda pair: pair[0] - pair[1])
            where = "The" if len(set(totals)) == 1 else "In some of what was played, the"
            yield (
                f"{where} prizes add up to {money_text(prizes, self.currency)}, "
                f"which is more than the pot of {money_text(pot, self.currency)}."
            )


# What a job's configurations take for granted about their players, in sentences.


def assumptions(configurations: Sequence[Configuration]) -> list[str]:
    game = configurations[0].game
    setups = [configuration.setup for configuration in configurations]
    players = {player.kind: player for setup in setups for player in setup.players}.values()
    own = [game.wording.assumptions(setup) for setup in setups]
    return [
        "The dice are fair.",
        *_of_players(players, game.miscounts),
        *(sentence for sentence in own[0] if all(sentence in other for other in own)),
    ]


def _of_players(players: Collection[Entrant], can_miscount: bool) -> Iterator[str]:
    habits = {"tire": {*map(_tiring, players)}, "fumble": {*map(_fumbling, players)}}
    if can_miscount:
        habits["miscount"] = {_chance(player, player.haste.miscount) for player in players}
    for habit, amounts in habits.items():
        if given := amounts - {""}:
            who = "Where the scenario says so, players" if "" in amounts else "Players"
            extent = given.pop() if len(given) == 1 else "to different degrees"
            yield f"{who} {habit} {extent}. That is an assumption, not a measurement."
    if absent := [f"{habit}s" for habit, amounts in habits.items() if amounts == {""}]:
        yield f"Nobody {listed(absent, 'or')}."
    if any(player.speed_is_drawn for player in players):
        yield "Some speeds are drawn afresh each time that play begins, and hold until it ends."


def _tiring(player: Entrant) -> str:
    return (
        f"so that rolls take {_percent(player.tiring)} longer for each hour"
        if player.tiring
        else ""
    )


def _fumbling(player: Entrant) -> str:
    fumble = player.haste.fumble
    chance = _chance(player, fumble)
    return f"{chance}, and lose {fumble.lasts:g} s each time" if fumble and chance else ""


def _chance(player: Entrant, mishap: Mishap | None) -> str:
    if not mishap or not mishap.chance:
        return ""
    share, comfort = _percent(mishap.chance), player.haste.comfort or 1
    doubled = _percent(mishap.chance_at(2))
    return f"with a chance of {share} a roll at speed {comfort:g} and of {doubled} at twice that"


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"


# The part of a summary that says what was played, and in what words to tell of it.


def header(
    job: AnyJob,
    configurations: Sequence[Configuration],
    subjects: Sequence[str],
    replications: int,
    engine: str,
    variations: Sequence[Variation] = (),
) -> Summary:
    """It has words for the paths of the job's own variations, and for those of `variations`."""
    scenario, game = job.scenario, job.scenario.base.game
    setups = [configuration.setup for configuration in configurations]
    remarks = [game.remarks(setup) for setup in setups]
    common = [remark for remark in remarks[0] if all(remark in own for own in remarks)]
    obstacles = dict.fromkeys(map(game.why_no_kernel, setups if game.kernel else ()))
    terms = game.luck_for(replace(setups[0], remove_luck=True))
    purse = Purse(scenario, configurations)
    summary: Summary = {
        "format": FORMAT,
        "job": job.name,
        "title": scenario.questions.title or scenario.name,
        "game": game.name,
        "noun": game.noun,
        "seed": scenario.base.seed,
        "confidence": scenario.questions.confidence,
        "subjects": list(subjects),
        "metrics": {
            metric.name: _info(metric, game)
            for configuration in configurations
            for metric in configuration.metrics
            if not metric.raw
        },
        "rate_meanings": {rate.name: rate.meaning for own in setups for rate in game.rates(own)},
        "remarks": [
            *job.remarks,
            *common,
            *purse.remarks(),
            *(f"SimPy played this, since {obstacle}." for obstacle in obstacles if obstacle),
        ],
        "assumed_timing": any(map(_uses_default_durations, configurations)),
        "remove_luck": scenario.base.setup.remove_luck,
        "luck_metrics": list(dict.fromkeys(name for term in terms for name in term.metrics)),
        "paths": words_for(scenario.base, dict.fromkeys((*job.variations, *variations))),
        "strategies": strategies_in(configurations),
        "unnamed_strategies": unnamed_strategies_in(configurations),
        "assumptions": assumptions(configurations),
        "replications": replications,
        "engine": engine,
        "currency": purse.currency,
    }
    if purse.pot:
        summary["pot"] = purse.pot
    return summary


def _info(metric: Metric, game: Game) -> MetricInfo:
    return {
        "meaning": metric.meaning,
        "better": metric.better,
        "per": metric.per,
        "kind": metric.kind,
        "headline": metric.headline,
        "sentence": metric.sentence,
        "true_zero": metric.true_zero,
        "money": metric.money,
        "explanation": game.wording.metrics.get(metric.name, ""),
    }


def _uses_default_durations(configuration: Configuration) -> bool:
    timings = {id(player.timing): player.timing for player in configuration.setup.players}
    defaults = [dumped(Ticks()), *dumped(DEFAULT_TIMING).values()]
    return any(part in defaults for timing in timings.values() for part in dumped(timing).values())
