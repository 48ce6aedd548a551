"""The command that opens the workbench."""

import os
import sys
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from typing import Annotated

from typer import Argument, Option

from dicenight.basics.errors import DicenightError
from dicenight.cli.options import Plugins

USUAL_PORT = 8421
_NEEDS = ("starlette", "uvicorn")
_SECONDS_TO_END = 2


def serve(
    scenario: Annotated[
        str, Argument(metavar="[SCENARIO]", help="A YAML file or a bundled name to start from.")
    ] = "fast-roller",
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="0 picks a free one.")
    ] = USUAL_PORT,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    plugins: Plugins = None,
) -> None:
    """Open the workbench: a local page where the answer follows each change."""
    if not all(map(find_spec, _NEEDS)):
        raise DicenightError("The workbench needs an extra: pip install 'dicenight[web]'")
    with suppress(KeyboardInterrupt):
        from dicenight.web.server import Server

        server = Server(scenario, port, plugins or ())
        print(server.address, flush=True)
        print("The workbench is at this address. Ctrl-C ends it.", file=sys.stderr)
        if sys.stdout.isatty() and not no_browser:
            threading.Thread(target=_open_browser, args=[server.address], daemon=True).start()
        server.answer()
    _end_threads()


def _open_browser(address: str) -> None:
    import webbrowser

    # With no display, a text browser would take over the terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        webbrowser.open(address)


def _end_threads() -> None:
    """Cancelled work ends within a batch, but Python would also wait for a whole compile."""
    deadline = time.monotonic() + _SECONDS_TO_END
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join(max(0, deadline - time.monotonic()))
            if thread.is_alive():
                os._exit(0)
