from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same, columns

import dicenight
from dicenight.execution.engines import audits
from dicenight.execution.evaluator import Evaluator
from dicenight.execution.options import Execution
from dicenight.games import bunco
from dicenight.jobs.common.point import SeriesReader
from dicenight.jobs.common.runner import StoringRunner


def configurations_of(scenario):
    return [variation.configuration for variation in scenario.jobs["compare"].variations]


@pytest.mark.parametrize(
    "execution", [Execution(workers=1), Execution(workers=3), Execution("simpy", 2)]
)
def test_evaluate_gives_the_columns_asked_for_and_writes_nothing(execution):
    scenario = dicenight.load("strategies", set={"rules.sets": 1, "rules.targets": [1]})
    with closing(Evaluator(scenario, execution)) as evaluator:
        found = evaluator.evaluate(configurations_of(scenario)[:2], range(5, 12), ["wins", "ties"])
    rush = columns(scenario, 7, first=5, **{"players.Ann.strategy": "rush"})
    assert_same(found[1], {name: rush[name] for name in ("wins", "ties")})
    assert not list(Path().iterdir())


def test_a_search_resumes_from_its_notes_and_redoes_a_damaged_one():
    scenario = dicenight.load("strategies")
    observer = SeriesReader(configurations_of(scenario), scenario.base.metrics[:1], ["Ann"])
    worked = []

    def means(observed):
        worked.append(1)
        return observed["points"].values.mean(axis=-1)

    def step(numbers):
        with closing(Evaluator(scenario, Execution("fast"))) as evaluator:
            return StoringRunner(evaluator, Path("out")).remembered(
                "means", observer, numbers, means
            )

    first = step(range(10))
    assert (np.array_equal(step(range(10)), first), len(worked)) == (True, 1)
    (note,) = Path("out/notes").iterdir()
    note.write_bytes(note.read_bytes()[:-9] + bytes(9))
    assert (np.array_equal(step(range(10)), first), len(worked)) == (True, 2)
    assert not np.array_equal(step(range(10, 20)), first)
    assert not Path("out/data").exists()


def test_a_large_room_is_audited_by_a_few_of_its_players():
    players = [{"name": "Guest", "count": 4999}, {"name": "Ann", "speed": 2}]
    (batch,) = audits([dicenight.load({"game": "bunco", "players": players}).base], range(100))
    assert len(batch.setup.players) == 12
    assert "Ann" in batch.setup.names


def test_the_audit_of_a_large_room_still_stops_a_faulty_kernel():
    def kernel(setup, seed, *numbers):
        return bunco.GAME.kernel(setup, seed + 1, *numbers)

    with pytest.raises(dicenight.DicenightError, match="engines disagree"):
        dicenight.run(
            {"game": "bunco", "players": 400}, plugins=[replace(bunco.GAME, kernel=kernel)]
        )


def test_the_audit_of_many_rules_stays_a_small_share():
    sweep = {"rules.changeover": {"from": 0, "to": 299, "steps": 300}}
    points = dicenight.load({"game": "bunco", "sweep": sweep}).jobs["sweep"].variations
    assert 3 <= len(list(audits([point.configuration for point in points], range(100)))) < 10
