"""Functions of the log as metrics: in every job, on workers, resumed, and when they fail."""

import random
from itertools import count

import numpy as np
import pytest
from helpers import cli, numbers_of, refusal, typed, written

import dicenight

PLUGIN = """
def quickest_roll(log):
    return (log.rolls["end"] - log.rolls["start"]).min() + {}

METRICS = {{"quickest_roll": quickest_roll}}
"""
NIGHT = {
    "game": "bunco",
    "players": [{"name": "Ann", "speed": 2}, {"name": "Guest", "count": 7}],
    "rules": {"sets": 1, "targets": [1, 2]},
    "replications": 40,
}
SPEEDS = {"players.Ann.speed": {"from": 1, "to": 3}}


def rolls_made(log):
    """The game's own `rolls`, over again."""
    return np.bincount(log.rolls["player"], log.rolls["counted"], len(log.names))


def reused_by(results):
    return results._run.record["reused"]


def test_a_function_gets_the_log_of_each_replication():
    def first_roller(log):
        assert set(log.rolls["replication"]) == {log.replication}
        return {name: at == log.rolls["player"][0] for at, name in enumerate(log.names)}

    def vandal(log):
        log.rolls["end"][:] = 0
        return 0

    metrics = {"a": vandal, "end": lambda log: log.rolls["end"].max(), "b": first_roller}
    results = dicenight.run("pig", set={"metrics": metrics}, replications=30, report=False)
    assert results.table("overall")["end"] == results.table("overall")["duration"]
    rolls = dicenight.log("pig", replications=30).rolls.to_pandas()
    starters = results.table().to_pandas().query("b == 1").player
    assert starters.tolist() == rolls.groupby("replication").player.first().tolist()
    assert results.summary["metrics"]["b"]["kind"] == "chance"


@pytest.mark.parametrize(
    ("job", "block"),
    [
        ("run", {"precision": {"metric": "M", "half_width": "5%"}}),
        ("sweep", {"sweep": {"players.Ann.speed": [1, 2, 3], "metric": "M"}}),
        ("compare", {"compare": {"metric": "M", "variants": {"a": {}, "b": {"tempo": 2}}}}),
        ("optimise", {"optimise": {"metric": "M", "vary": SPEEDS, "budget": 2000}}),
        (
            "optimise",
            {
                "optimise": {
                    "metric": "points",
                    "vary": SPEEDS,
                    "budget": 2000,
                    "subject_to": [{"metric": "M", "at_most": 12}],
                }
            },
        ),
        ("equilibrium", {"equilibrium": {"metric": "M", "strategies": ["steady", "rush"]}}),
        (
            "sensitivity",
            {"sensitivity": {"metric": "M", "vary": SPEEDS, "samples": 32, "budget": 2000}},
        ),
    ],
)
def test_a_function_serves_a_job_as_the_games_own_metric_does(job, block):
    def estimates(metric):
        asked = eval(repr(block).replace("'M'", repr(metric)))
        scenario = NIGHT | asked | {"metrics": [rolls_made], "remove_luck": False}
        results = getattr(dicenight, job)(scenario, workers=1, out=metric, report=False)
        assert results.findings
        table = "indices" if job == "sensitivity" else "estimates"
        rows = results.table(table).to_pylist()
        own = [row for row in rows if row.pop("metric", metric) == metric]
        return [value for row in own for value in row.values()]

    found = estimates("rolls_made")
    assert found
    assert found == pytest.approx(estimates("rolls"))


def test_a_plan_reports_it_too():
    plan = {"plan": {"start": "7:00 pm", "end": "7:30 pm"}, "metrics": [rolls_made]}
    rows = dicenight.plan(NIGHT | plan, workers=1).table().to_pandas()
    assert (rows.rolls_made == rows.rolls).all()


def test_it_travels_to_workers_and_gives_the_same_on_either_engine():
    offset = 3
    metrics = {"x": lambda log: rolls_made(log) + offset, "y": "x * comebacks"}
    here, there = (
        dicenight.run(NIGHT | {"metrics": metrics}, out=str(at), report=False, **options).summary
        for at, options in enumerate([{"workers": 1}, {"workers": 2, "engine": "simpy"}])
    )
    assert numbers_of(here) == numbers_of(there)


def test_a_plug_in_resumes_in_another_process_until_it_is_changed():
    plugin = written(PLUGIN.format(0), "mine.py")
    file = written("game: pig\nmetrics: {ms: 1000 * quickest_roll}")
    command = ("run", file, "--plugin", plugin, "--no-report", "--workers", 1, "-n")
    cli(*command, 20)
    typed(*command, 30)
    before = dicenight.open_results("results/night")
    assert reused_by(before) == 20
    written(PLUGIN.format(1), "mine.py")
    typed(*command, 30)
    after = dicenight.open_results("results/night")
    assert reused_by(after) == 0
    means = [each.summary["overall"]["ms"]["mean"] for each in (before, after)]
    assert means[1] - means[0] == pytest.approx(1000)


def test_a_value_that_a_function_reads_counts_even_in_a_loaded_scenario():
    limit = {"seconds": 3}
    slow = {"slow": lambda log: (log.rolls["end"] - log.rolls["start"] > limit["seconds"]).sum()}
    scenario = dicenight.load(NIGHT | {"metrics": slow})

    def run(nights):
        results = dicenight.run(scenario, replications=nights, workers=1, report=False)
        return results.summary["overall"]["slow"]["mean"] > 0, reused_by(results)

    assert [run(40), run(50)] == [(True, 0), (True, 40)]
    limit["seconds"] = 1000
    assert run(50) == (False, 0)


def test_stored_results_open_without_the_function_and_say_how_to_replay():
    folder = dicenight.run(NIGHT | {"metrics": [rolls_made]}, report=False).folder
    stored = folder / "scenario.yaml"
    # As in a process that has never seen the function.
    stored.write_text(stored.read_text().replace("digest: ", "digest: x").replace("x'", "'x"))
    assert dicenight.open_results(folder).report().exists()
    with pytest.raises(dicenight.InputError, match=r"give it again.*metrics.rolls_made to none"):
        dicenight.replay(folder)
    assert dicenight.replay(folder, set={"metrics.rolls_made": "none"}).events
    ann = dicenight.replay(folder, set={"metrics.rolls_made": rolls_made}).players["Ann"]
    assert ann["rolls_made"] == ann["rolls"]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda: 1 / 0, "failed: ZeroDivisionError"),
        (lambda: float("nan"), "not finite"),
        (lambda: None, "returned None, not a number"),
        (lambda: "3", "returned '3', not a number"),
        (lambda: [1, 2], "one for each of the 8 names"),
        (lambda: [1] * 8, "its metric is per replication"),
    ],
)
def test_a_failure_names_the_function_and_the_replication(answer, words):
    def moody(log):
        return answer() if log.replication == 17 else 1

    with pytest.raises(dicenight.DicenightError, match=f"replication 17, .*'moody' .*{words}"):
        dicenight.run(NIGHT | {"metrics": {"x": moody}}, workers=1)


def test_a_failure_on_a_worker_is_told_alike():
    def moody(log):
        return 1 / (log.replication - 17)

    with pytest.raises(dicenight.DicenightError, match=r"replication 17, .*'moody' failed"):
        dicenight.run(NIGHT | {"metrics": [moody]}, workers=2, engine="simpy")


def test_a_function_that_could_not_be_resumed_is_refused():
    for function in (lambda _: random.random(), lambda _, calls=count(): next(calls)):  # noqa: B008
        assert "gave two answers" in refusal(NIGHT | {"metrics": {"x": function}})
