"""The experiments behind the findings. Each returns a summary, which the text then quotes."""

from pathlib import Path
from typing import Any

import dicenight

Summary = dict[str, Any]

SPEEDS = [0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 3, 3.5, 4]
_FUMBLES = {"fumble": {"chance": "2%", "lasts": "10s"}}
PEOPLE = {
    "flawless": {},
    "with fumbles": _FUMBLES,
    "with fumbles and miscounts": _FUMBLES | {"miscount": {"chance": "1%"}},
}
STALLS = [1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]
HOUSE_RULES = {
    "the usual rules": {},
    "play stops at the bell": {"at_bell": "stop"},
    "side tables stop at 21": {"side_tables_stop_at": 21},
    "everybody gets two turns": {"min_turns": 2},
    "any table rings the bell": {"bell_table": "any"},
    "a timer of 3 minutes": {"timer": "3 min"},
    "a shot clock of 12 s": {"shot_clock": "12s"},
    "a shot clock of 6 s": {"shot_clock": "6s"},
}
GAMES = {
    "bunco": "Bunco",
    "pencil": "the pencil game",
    "pig": "Pig",
    "farkle": "Farkle",
    "left_center_right": "Left-Center-Right",
    "thunderstorm": "Thunderstorm",
}
SCORECARD = ["points", "buncos", "wins"]
_DOUBLE = {"variants": {"steady": {}, "double": {"players.Ann.speed": 2}}}
_ROOM = {"game": "bunco", "players": [{"name": "Ann"}, {"name": "Guest", "count": 11}]}
_TIMINGS = {f"timing.{phase}.mean": {"from": 0.8, "to": 2} for phase in ("grab", "roll", "score")}


class Study:
    """`scale` multiplies every count. All jobs share one folder, so no point is played twice."""

    def __init__(self, folder: Path, scale: float) -> None:
        self._folder, self._scale = folder, scale

    def _job(self, job: str, block: dict[str, Any], count: int, **keys: Any) -> Summary:
        scenario = _ROOM | {"remove_luck": True, job: block} | keys
        options = {"replications": max(4, round(count * self._scale)), "report": False}
        return dict(getattr(dicenight, job)(scenario, out=self._folder, **options).summary)

    def _search(self, block: dict[str, Any], people: str, budget: int) -> Summary:
        block = block | {"player": "Ann", "budget": max(1000, round(budget * self._scale))}
        return self._job("optimise", block, 20_000, haste=PEOPLE[people])

    def speeds(self, people: str) -> Summary:
        block = {"metric": "points", "players.Ann.speed": SPEEDS}
        return self._job("sweep", block, 10_000, haste=PEOPLE[people])

    def best_speed(self, people: str) -> Summary:
        vary = {"players.Ann.speed": {"from": SPEEDS[0], "to": SPEEDS[-1]}}
        return self._search({"metric": "points", "vary": vary}, people, 200_000)

    def double_speed_if_play_stops(self) -> Summary:
        return self._job("compare", _DOUBLE, 20_000, rules={"at_bell": "stop"})

    def double_speed_in(self, game: str) -> list[Summary]:
        """Without a timer, and with one if the game has that rule."""
        four = {} if game == "bunco" else {"players": ["Ann", "Bea", "Cleo", "Dot"]}
        timers = [{}] if game == "thunderstorm" else [{}, {"timer": "2 min"}]
        return [
            self._job("compare", _DOUBLE, 20_000, game=game, rules=own, **four) for own in timers
        ]

    def scorecards(self, people: str) -> Summary:
        """What a host sees, luck and all: how far Ann is above the night's average."""
        above = {f"{name}_above": f"{name} - room_mean({name})" for name in SCORECARD}
        keys = {"metrics": above, "haste": PEOPLE[people], "remove_luck": False}
        return self._job("compare", _DOUBLE, 20_000, **keys)

    def best_pace(self, people: str) -> Summary:
        return self._search({"metric": "wins", "pace": {"from": 0.5, "to": 2}}, people, 400_000)

    def equilibrium(self, metric: str, best: Summary) -> Summary:
        names = ["steady", "rush", "stall_and_hurry", "best"]
        found = {"best": best["best"]["values"].get("players.Ann.strategy", {})}
        block = {"metric": metric, "strategies": names}
        return self._job("equilibrium", block, 10_000, strategies=found)

    def stalling(self, rule: str) -> Summary:
        block = {"metric": "wins", "players.Ann.strategy.ahead": STALLS}
        return self._job("sweep", block, 10_000, rules=HOUSE_RULES[rule])

    def doubts_about_speed(self) -> Summary:
        mishaps = {
            "haste.fumble.chance": {"from": "0.5%", "to": "4%"},
            "haste.fumble.lasts": {"from": "5s", "to": "15s"},
            "haste.miscount.chance": {"from": "0%", "to": "2%"},
        }
        haste = PEOPLE["with fumbles and miscounts"]
        return self._doubts("points", "speed", 2, 1, mishaps, haste=haste)

    def doubts_about_stalling(self) -> Summary:
        bell = {"rules.at_bell": ["finish_turn", "finish_roll", "stop"]}
        return self._doubts("wins", "strategy", "stall_when_ahead", "steady", bell)

    def _doubts(
        self, metric: str, key: str, own: Any, usual: Any, vary: dict[str, Any], **keys: Any
    ) -> Summary:
        block = {
            "player": "Ann",
            "metric": metric,
            "against": {f"players.Ann.{key}": usual},
            "vary": vary | _TIMINGS,
            "samples": 256 if self._scale >= 1 else 32,
        }
        players = [{"name": "Ann", key: own}, {"name": "Guest", "count": 11}]
        return self._job("sensitivity", block, 150, players=players, **keys)
