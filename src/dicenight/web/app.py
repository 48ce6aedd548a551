"""The workbench's addresses."""

import hashlib
from typing import Any

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from dicenight.games.registry import Registry
from dicenight.jobs import purpose_of
from dicenight.scenario.inheritance import bundled_scenarios, description_of
from dicenight.scenario.text_files import LARGEST_FILE
from dicenight.web.html import render
from dicenight.web.looking import Look, jobs_with_forms, look
from dicenight.web.opening import Opening
from dicenight.web.work import Bench, Work, explained

# A report or a replay brings its own policy, which must hold when it is opened as a file too.
_OWN_POLICY = {"content-security-policy": "frame-ancestors 'self'"}


def workbench(opening: Opening, registry: Registry, bench: Bench) -> Starlette:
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
    app.state.opening, app.state.registry, app.state.bench = opening, registry, bench
    return app


def _page(request: Request) -> Response:
    jobs = {name: purpose_of(name).replace("`", "") for name in jobs_with_forms()}
    given = _given(request.app.state.opening)
    return HTMLResponse(render("workbench.html", given=given, jobs=jobs))


async def _look(request: Request) -> Response:
    try:
        asked = Look.model_validate_json(await request.body())
    except ValidationError as invalid:
        first = invalid.errors()[0]
        return PlainTextResponse(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 400)
    state = request.app.state
    try:
        return JSONResponse(await run_in_threadpool(look, asked, state.registry, state.bench))
    except Exception as error:  # a plug-in's fault must not end in a traceback either
        return PlainTextResponse(explained(error), 500)


def _work_of(request: Request) -> Work | None:
    bench: Bench = request.app.state.bench
    return bench.find(request.path_params["work"])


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
        "largestFile": LARGEST_FILE,
        "opening": {"name": opening.name, "text": opening.text},
        "bundled": [
            {"name": name, "about": description_of(file), "text": file.read_text("utf-8")}
            for name, file in bundled_scenarios().items()
        ],
    }
