import os
import pty
import subprocess
from contextlib import suppress

import pytest
from helpers import COMMAND, refusal, written

import dicenight
from dicenight.cli import terminal

RED = "\x1b[31m"


@pytest.mark.parametrize("code_page", ["cp1252", "cp437"])
def test_redirected_output_can_be_read_again_under_any_code_page(code_page):
    names = ("Łucja", "José", "李")
    scenario = written(f"game: thunderstorm\nplayers: [{', '.join(names)}]\n")
    settings = os.environ | {"PYTHONIOENCODING": code_page}
    printed = subprocess.check_output([*COMMAND, "check", scenario], env=settings)
    assert dicenight.load(written(printed, "again.yaml")).base.setup.names == names


def test_an_error_spells_out_escape_codes():
    message = refusal('game: bunco\n"\\e[31m\\x9b\\rkey": 1\n')
    assert r"\x1b[31m\x9b\x0dkey: unknown key" in message
    assert str(dicenight.DicenightError(RED)) == r"\x1b[31m"


@pytest.mark.parametrize("arguments", [["new", f"{RED}ours"], ["games", f"{RED}more"]])
def test_no_escape_code_of_the_user_reaches_a_terminal(arguments):
    ours, theirs = pty.openpty()
    subprocess.run([*COMMAND, *arguments], stdout=theirs, stderr=theirs, check=False)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while more := os.read(ours, 4096):
            shown += more
    os.close(ours)
    assert rb"\x1b[31m" in shown
    assert b"\x1b" not in shown


def test_styled_text_spells_them_out_too(capsys):
    terminal.say(f"{RED}Ann", "bold")
    assert capsys.readouterr().out == "\\x1b[31mAnn\n"
