"""A real scheduler and real workers, on 127.0.0.1 only."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client
from helpers import TEN_DICE, chunks_in, cli, numbers_of, wait_until, written

import dicenight
from dicenight.execution.cluster import check_versions

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, workers, **settings):
        file = self.folder / "scheduler.json"
        self._dask("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        for _ in range(workers):
            self._dask("worker", address, "--nthreads", "1", "--no-nanny", **settings)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        return address

    def _dask(self, *arguments, **settings):
        command = [sys.executable, "-m", "dask", *arguments, *LOCAL]
        self.processes.append(
            subprocess.Popen(
                command, cwd=self.folder, env=os.environ | settings, stderr=subprocess.DEVNULL
            )
        )


@pytest.fixture
def cluster(tmp_path_factory):
    made = Cluster(tmp_path_factory.mktemp("cluster"))
    yield made
    for process in made.processes:
        process.kill()
        process.wait()


def test_the_cluster_gives_the_local_numbers_though_a_worker_is_killed(cluster):
    address = cluster.start(2)
    job = ["compare", "strategies", "-n", "12000", "--json", "--no-report"]
    with ThreadPoolExecutor() as thread:
        remote = thread.submit(cli, *job, "--scheduler", address, "--out", "remote")
        wait_until(lambda: len(chunks_in("remote")) >= 3 or remote.done())
        assert not remote.done(), remote.result().stderr
        cluster.processes[-1].kill()
    assert remote.result().stdout == cli(*job).stdout

    # The workers can import neither this file nor the function; both have to travel.
    plugin = written((TEN_DICE / "ten_dice.py").read_text(), "own/race.py")
    one, other = (
        dicenight.run(
            {"game": "ten_dice", "metrics": {"last": lambda log: log.rolls["start"].max()}},
            plugins=[plugin],
            replications=30,
            report=False,
            out=out,
            scheduler=where,
        ).summary
        for out, where in (("a", address), ("b", None))
    )
    assert numbers_of(one) == numbers_of(other)

    endless = ["run", "fast-roller", "-n", "1e6", "--engine", "simpy", "--out", "lost"]
    with ThreadPoolExecutor() as thread:
        lost = thread.submit(cli, *endless, "--scheduler", address, status=1)
        wait_until(lambda: chunks_in("lost") or lost.done())
        cluster.processes[0].kill()
    assert "was lost" in lost.result().stderr


def test_a_worker_with_another_version_is_refused(cluster, tmp_path):
    written(
        "Metadata-Version: 2.1\nName: dicenight\nVersion: 0.0.1\n",
        "old/dicenight-0.0.1.dist-info/METADATA",
    )
    address = cluster.start(1, PYTHONPATH=str(tmp_path / "old"))
    assert (
        "has dicenight 0.0.1" in cli("run", "fast-roller", "--scheduler", address, status=1).stderr
    )


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"python": "3.12.1.final.0"}, "has Python 3.12, but this machine has 3.11"),
        ({"distributed": "2024.8.0"}, "has distributed 2024.8.0, but this machine has 2025.1.0"),
    ],
)
def test_another_python_or_dask_is_named(other, words, caplog):
    ours = {"python": "3.11.7.final.0", "distributed": "2025.1.0", "numpy": "2.1.0"}

    def check(scheduler, worker):
        here, there, far = ({"packages": ours | changes} for changes in ({}, scheduler, worker))
        check_versions({"client": here, "scheduler": there, "workers": {"W": far}}, warn=True)

    with pytest.raises(dicenight.DicenightError, match=f"The scheduler {words}"):
        check(other, {})
    with pytest.raises(dicenight.DicenightError, match=f"The worker at W {words}"):
        check({}, other)
    check({"python": "3.11.2.final.0"}, {"numpy": "2.2.0"})
    assert "other versions of numpy." in caplog.text


@pytest.mark.parametrize("address", ["127.0.0.1:port", "tcp://127.0.0.1:99999", "x://127.0.0.1:1"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(dicenight.InputError, match="is no address"):
        dicenight.run("one-table", replications=2, scheduler=address)


def test_an_unreachable_scheduler_is_reported():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        assert (
            "cannot be reached"
            in cli("run", "fast-roller", "--scheduler", address, status=1).stderr
        )
