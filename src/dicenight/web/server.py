"""The workbench's addresses, served to its own page on this machine alone."""

import errno
import mimetypes
import os
import socket
from collections.abc import Iterable
from dataclasses import dataclass

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from dicenight.basics.errors import DicenightError
from dicenight.games.registry import Plugin, Registry
from dicenight.web.draft import Opening, opening_of
from dicenight.web.page import Look, look, page_html
from dicenight.web.work import Workers, explained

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
    """A server that listens once it is made, so `address` is usable before `answer` is called."""

    def __init__(self, scenario: str, port: int, plugins: Iterable[Plugin] = ()) -> None:
        opening = opening_of(scenario, plugins)
        self._listener = _listening(port)
        self._workers = Workers()
        port = self._listener.getsockname()[1]
        self.address = f"http://{ADDRESS}:{port}/"
        config = uvicorn.Config(
            _Routes(opening, Registry(plugins), self._workers, port).app(),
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
        is_busy = error.errno == errno.EADDRINUSE
        cause = "is in use" if is_busy else f"cannot be used ({os.strerror(error.errno or 0)})"
        raise DicenightError(
            f"Port {port} {cause}. Name another with --port, or let --port 0 pick one."
        ) from error
    # A reply's head and body are sent apart, and the body would wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@dataclass
class _Routes:
    opening: Opening
    registry: Registry
    workers: Workers
    port: int

    def app(self) -> Starlette:
        for ending, media_type in _MEDIA_TYPES.items():
            mimetypes.add_type(media_type, ending)
        routes = [
            Route("/", self.page),
            Route("/look", self.look, methods=["POST"]),
            Route("/work/{work}", self.cancel, methods=["DELETE"]),
            Route("/work/{work}/after/{seen:int}", self.news),
            Route("/work/{work}/{file}", self.file),
            Mount("/static", StaticFiles(packages=[("dicenight.web", "static")])),
        ]
        return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, self.guard)])

    async def guard(self, request: Request, route: RequestResponseEndpoint) -> Response:
        response = _refusal(request, self.port) or await route(request)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def page(self, _: Request) -> Response:
        return HTMLResponse(page_html(self.opening))

    async def look(self, request: Request) -> Response:
        try:
            asked = Look.model_validate_json(await request.body())
        except ValidationError as invalid:
            first = invalid.errors()[0]
            return PlainTextResponse(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 400)
        try:
            return JSONResponse(await run_in_threadpool(look, asked, self.registry, self.workers))
        except Exception as error:  # a plug-in's fault must not end in a traceback either
            return PlainTextResponse(explained(error), 500)

    def news(self, request: Request) -> Response:
        if work := self.workers.find(request.path_params["work"]):
            return JSONResponse(work.news_after(request.path_params["seen"]))
        return JSONResponse({"state": "gone", "parts": {}})

    def cancel(self, request: Request) -> Response:
        if work := self.workers.find(request.path_params["work"]):
            work.cancel()
        return Response(status_code=204)

    def file(self, request: Request) -> Response:
        work, name = self.workers.find(request.path_params["work"]), request.path_params["file"]
        if not (work and name in work.files):
            return PlainTextResponse("This answer is no longer kept. Start it again.", 404)
        kind = HTMLResponse if name.endswith(".html") else PlainTextResponse
        return kind(work.files[name](), headers=_OWN_POLICY)


def _refusal(request: Request, port: int) -> Response | None:
    """The reply that refuses a request, if it is from another site or too large."""
    headers, suffix = request.headers, "" if port == 80 else f":{port}"
    # Another site's name can be made to lead to this machine, but it stays in Host.
    if (host := headers.get("host", "").lower()) not in (ADDRESS + suffix, "localhost" + suffix):
        return PlainTextResponse(f"The workbench answers only at {ADDRESS}{suffix}.", 403)
    # A link from elsewhere may open the page, and do nothing more.
    from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    own = f"http://{host}"
    if headers.get("origin", own) != own or (from_elsewhere and request.scope["path"] != "/"):
        return PlainTextResponse("The workbench answers only its own page.", 403)
    if "transfer-encoding" in headers:
        return PlainTextResponse("A request must state its length.", 411)
    if int(headers.get("content-length", 0)) > LARGEST_REQUEST:
        return PlainTextResponse(f"That is over the limit of {LARGEST_REQUEST:,} bytes.", 413)
    return None
