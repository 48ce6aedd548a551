import os
import subprocess
import sys
import threading

import pytest

from dicenight.execution.pools import Threads

CLOSING_MIDWAY = """
import os, signal, time
from dicenight.execution.pools import Origin, Processes
import dicenight

origin = Origin(dicenight.__version__, None, False)
pool = Processes(2, origin)
print(next(pool.map(time.sleep, enumerate([0, 600, 600]))))
pool.close()

pool = Processes(2, origin)
def die_or_sleep(seconds):
    time.sleep(seconds) if seconds else os.kill(os.getpid(), signal.SIGKILL)
try:
    list(pool.map(die_or_sleep, enumerate([600, 0])))
except dicenight.DicenightError as error:
    print(error)
pool.close()
"""


def test_workers_end_on_a_system_without_pgrep():
    done = subprocess.run(
        [sys.executable, "-c", CLOSING_MIDWAY],
        env=os.environ | {"PATH": ""},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("(0, None)\nA worker process was ended")


def test_a_map_that_fails_leaves_nothing_behind_for_the_next():
    pool, played, go_on = Threads(1), [], threading.Event()

    def batches():
        yield "slow", lambda: go_on.wait(60)
        raise KeyError

    def failing():
        raise KeyError

    with pytest.raises(KeyError):
        list(pool.map(lambda batch: batch(), batches()))
    # The one thread is still busy, so this batch is abandoned before it starts.
    with pytest.raises(KeyError):
        list(pool.map(played.append, ((label, label or failing()) for label in ("left", ""))))
    go_on.set()
    assert dict(pool.map(abs, enumerate([-1, -2, -3]))) == {0: 1, 1: 2, 2: 3}
    assert played == []
    pool.close()
