"""What follows from a job's module."""

import pickle
import re

import pytest
import typer.main
from helpers import ROOT, numbers_of

import dicenight
from dicenight.cli.main import app
from dicenight.execution.options import Execution
from dicenight.jobs import job_names, purpose_of
from dicenight.jobs.common.answering import answer_in_memory


@pytest.mark.parametrize("name", job_names())
def test_a_job_is_a_command_a_function_and_a_make_target(name):
    function = getattr(dicenight, name)
    assert pickle.loads(pickle.dumps(function)) is function
    assert typer.main.get_command(app).commands[name].help == purpose_of(name) != ""
    assert re.search(f"^{name}:", (ROOT / "Makefile").read_text(), re.MULTILINE)


@pytest.mark.parametrize(("name", "scenario"), [("run", "pig"), ("compare", "strategies")])
def test_memory_and_disk_give_the_same_summary(name, scenario, tmp_path):
    loaded = dicenight.load(scenario, set={"replications": 301, "remove_luck": True})
    in_memory = answer_in_memory(loaded.jobs[name], Execution())
    assert not list(tmp_path.iterdir())
    assert numbers_of(in_memory) == numbers_of(
        getattr(dicenight, name)(loaded, report=False).summary
    )
