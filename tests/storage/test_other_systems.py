"""Systems that the tests do not run on, as mocks."""

import errno
import shlex
import sys
import threading
from pathlib import Path

import pytest

from dicenight.basics.shell import command_line
from dicenight.storage.files import sole_writer


def without_flock(monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)


def with_unreadable_locks(monkeypatch):
    """Windows lets nobody read a file that is locked."""

    def refuse(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "open", refuse)


@pytest.mark.filterwarnings("ignore:.*flock")
@pytest.mark.parametrize("system", [without_flock, with_unreadable_locks])
def test_a_second_run_waits_for_the_first(system, monkeypatch, tmp_path):
    system(monkeypatch)
    entered = threading.Event()

    def second_run():
        with sole_writer(tmp_path):
            entered.set()

    with sole_writer(tmp_path):
        threading.Thread(target=second_run, daemon=True).start()
        assert not entered.wait(0.7)
    assert entered.wait(30)


@pytest.mark.parametrize("word", ["a b", "Ann's", "R&D", "$HOME", 'a "b"', "a\\b", "*", "", "é!"])
def test_a_command_reads_back_in_a_posix_shell(word):
    assert shlex.split(command_line(["dicenight", word])) == ["dicenight", word]


def test_a_command_is_quoted_for_windows(monkeypatch):
    assert command_line(["--out", "Ann's night"]) == '--out "Ann\'s night"'
    monkeypatch.setattr(sys, "platform", "win32")
    words = ["C:\\My nights\\", "R&D", 'a "b"']
    assert command_line(words) == r'"C:\My nights\\" "R&D" "a \"b\""'
