"""The workbench's addresses, served to its own page on this machine alone."""

import errno
import hashlib
import mimetypes
import os
import socket
from collections.abc import Iterable
from typing import Any

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dicenight.basics.errors import DicenightError
from dicenight.games.registry import Plugin, Registry
from dicenight.scenario.inheritance import bundled_scenarios, description_of
from dicenight.scenario.text_files import LARGEST_FILE
from dicenight.web.answers import FILE_ENDING, templates
from dicenight.web.draft import Opening, opening_of
from dicenight.web.page import Look, job_tabs, look
from dicenight.web.work import Work, Workers, explained

ADDRESS = "127.0.0.1"
# Room for the largest file that may be dropped in, as base64, beside the texts of three scenarios.
LARGEST_REQUEST = 4_000_000

# Windows' registry may call these plain text, which a browser then refuses to use.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

_HEADERS = {
    # Figures style themselves inline.
    "content-security-policy": "default-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
# A report or a replay brings its own policy, which must hold when it is opened as a file too.
_OWN_POLICY = {"content-security-policy": "frame-ancestors 'self'"}


class Server(uvicorn.Server):
    """It listens as soon as it is made, so its address can be used before `answer` is called."""

    def __init__(self, scenario: str, port: int, plugins: Iterable[Plugin] = ()) -> None:
        opening = opening_of(scenario, plugins)
        self._listener = _listening(port)
        self._workers = Workers()
        port = self._listener.getsockname()[1]
        self.address = f"http://{ADDRESS}:{port}/"
        config = uvicorn.Config(
            Guard(workbench(opening, Registry(plugins), self._workers), port),
            lifespan="off",
            ws="none",
            proxy_headers=False,
            log_config=None,
            log_level="critical",
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)

    def answer(self) -> None:
        """Until Ctrl-C, or until `should_exit` is set."""
        self.run([self._listener])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._workers.close()  # first, since requests wait for its news
        await super().shutdown(sockets)


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        busy = error.errno == errno.EADDRINUSE
        cause = "is in use, perhaps by another workbench" if busy else "cannot be used"
        reason = "" if busy else f" ({os.strerror(error.errno or 0)})"
        raise DicenightError(
            f"Port {port} {cause}{reason}. Name another with --port, or let --port 0 pick one."
        ) from error
    # A reply's head and body are sent apart, and the body would wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Guard:
    """Refuses requests from other sites and oversized ones, and adds the security headers."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        suffix = "" if port == 80 else f":{port}"
        self._hosts = (ADDRESS + suffix, "localhost" + suffix)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._refusal(scope) or self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        # Another site's name can be made to lead to this machine, but it stays in Host.
        if (host := headers.get("host", "").lower()) not in self._hosts:
            return PlainTextResponse(f"The workbench answers only at {self._hosts[0]}.", 403)
        # A link from elsewhere may open the page, and do nothing more.
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        own = f"http://{host}"
        if headers.get("origin", own) != own or (from_elsewhere and scope["path"] != "/"):
            return PlainTextResponse("The workbench answers only its own page.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("A request must state its length.", 411)
        if int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return PlainTextResponse(f"That is over the limit of {LARGEST_REQUEST:,} bytes.", 413)
        return None


def workbench(opening: Opening, registry: Registry, workers: Workers) -> Starlette:
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app = Starlette(
        routes=[
            Route("/", _page),
            Route("/look", _look, methods=["POST"]),
            Route("/work/{work}", _cancel, methods=["DELETE"]),
            Route("/work/{work}/after/{seen:int}", _news),
            Route("/work/{work}/{file}", _file),
            Mount("/static", StaticFiles(packages=[("dicenight.web", "static")])),
        ]
    )
    app.state.opening, app.state.registry, app.state.workers = opening, registry, workers
    return app


def _page(request: Request) -> Response:
    page = templates().get_template("workbench.html")
    return HTMLResponse(page.render(given=_given(request.app.state.opening), jobs=job_tabs()))


async def _look(request: Request) -> Response:
    try:
        asked = Look.model_validate_json(await request.body())
    except ValidationError as invalid:
        first = invalid.errors()[0]
        return PlainTextResponse(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 400)
    state = request.app.state
    try:
        return JSONResponse(await run_in_threadpool(look, asked, state.registry, state.workers))
    except Exception as error:  # a plug-in's fault must not end in a traceback either
        return PlainTextResponse(explained(error), 500)


def _work_of(request: Request) -> Work | None:
    workers: Workers = request.app.state.workers
    return workers.find(request.path_params["work"])


def _news(request: Request) -> Response:
    if work := _work_of(request):
        return JSONResponse(work.news_after(request.path_params["seen"]))
    return JSONResponse({"state": "gone", "parts": {}})


def _cancel(request: Request) -> Response:
    if work := _work_of(request):
        work.cancel()
    return Response(status_code=204)


def _file(request: Request) -> Response:
    work, name = _work_of(request), request.path_params["file"]
    if not (work and name in work.files):
        return PlainTextResponse("The workbench no longer has this answer. Start it again.", 404)
    kind = HTMLResponse if name.endswith(".html") else PlainTextResponse
    return kind(work.files[name](), headers=_OWN_POLICY)


def _given(opening: Opening) -> dict[str, Any]:
    """The browser keeps what was made of an opening under its `key`."""
    return {
        "key": hashlib.sha256(repr(opening).encode()).hexdigest()[:16],
        "fileEnding": FILE_ENDING,
        "largestFile": LARGEST_FILE,
        "opening": {"name": opening.name, "text": opening.text},
        "bundled": [
            {"name": name, "about": description_of(file), "text": file.read_text("utf-8")}
            for name, file in bundled_scenarios().items()
        ],
    }
