import gc
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# A worker keeps many objects alive, which the collector would otherwise go through again and again.
gc.set_threshold(50_000)

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--rewrite-playthroughs", action="store_true")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DICENIGHT_TRACEBACK", "COLUMNS", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def browser(request, tmp_path_factory):
    """For one module only: while Playwright runs, no other test can start an event loop."""
    name = getattr(request, "param", "Chromium")
    if not (program := {"Chromium": CHROMIUM, "Firefox": FIREFOX}[name]):
        pytest.skip(f"needs {name} on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if name == "Firefox":
            downloads = tmp_path_factory.getbasetemp() / "downloads"
            downloads.mkdir(exist_ok=True)
            yield playwright.firefox.launch(
                executable_path=program, channel="moz-firefox", downloads_path=downloads
            )
        else:
            yield playwright.chromium.launch(
                executable_path=program, args=QUIET, chromium_sandbox=False
            )


@pytest.fixture
def visit(browser):
    """Opens a file, by default at a phone's width, and checks that it fits.

    Any request, console message or dialog fails the test.
    """
    page, trouble = browser.new_page(offline=True), []
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: trouble.append(str(message)))

    def open_file(file, width=390):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(Path(file).resolve().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_file
    page.close()
    assert trouble == []
