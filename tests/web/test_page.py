"""The page in a real browser, against a server on 127.0.0.1."""

from pathlib import Path

import pytest
from playwright.sync_api import expect
from web.client import PIG, serving

import dicenight
from dicenight.report.base import report_of

HOLD_AT = "-players-0-options-hold_at"
PATIENT = {"timeout": 120_000}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    file = tmp_path_factory.mktemp("workbench") / "ours.yaml"
    file.write_text(PIG)
    with serving(file) as client:
        yield client.address


@pytest.fixture
def page(browser, address):
    """Any request elsewhere, console message or dialog fails the test."""
    viewport, trouble = {"width": 1200, "height": 600}, []
    context = browser.new_context(viewport=viewport, reduced_motion="reduce")
    context.set_default_timeout(PATIENT["timeout"])
    context.on("request", lambda sent: address[:-1] in sent.url or trouble.append(sent.url))
    page = context.new_page()
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: trouble.append(str(message)))
    page.goto(address)
    yield settled(page)
    context.close()
    assert trouble == []


def settled(page, tab="live"):
    page.wait_for_selector(f"[aria-busy=false] #{tab}[data-state=done]", state="attached")
    return page


def sentence(page):
    return settled(page).text_content(".sentence").replace("\xa0", " ")


def type_yaml(page, text):
    with page.expect_response("**/look"):
        page.fill("#text", text)
    page.wait_for_selector("[aria-busy=false]")


def test_a_slider_moves_by_keyboard_and_the_yaml_and_the_answer_follow(page):
    before = sentence(page)
    page.focus(f"#slide{HOLD_AT}")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    after = sentence(page)
    assert page.input_value("#text") == PIG.replace("25", "29")
    expect(page.locator(f"#slide{HOLD_AT}")).to_be_focused()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(file := download.value.suggested_filename)
    assert before != after == report_of(dicenight.run(file, workers=1).summary).answer()
    assert page.locator("[data-part=picture] svg").is_visible()


def test_the_yaml_moves_the_controls_and_a_fault_leaves_the_last_good_answer(page):
    type_yaml(page, PIG.replace("25", "12"))
    assert page.input_value(f"#in{HOLD_AT}") == "12"
    good = sentence(page)

    type_yaml(page, PIG.replace("25", "many"))
    assert "expected a whole number" in page.inner_text(f"#about{HOLD_AT}")
    assert "name: Ann" in page.inner_text("#lines .wrong")
    assert "last good answer" in page.inner_text("#live .said")
    type_yaml(page, PIG + "  - [")
    assert page.inner_text("#problems").startswith("Line ")
    assert sentence(page) == good

    page.reload()
    assert (sentence(page), page.input_value("#text")) == (good, PIG + "  - [")


def test_a_pin_and_a_job_outlast_a_reload_and_a_job_can_be_cancelled(page):
    page.click("#pin")
    page.fill(f"#in{HOLD_AT}", "10")
    page.keyboard.press("Enter")
    assert "hold at 25 (pinned)" in (compared := sentence(page))
    page.get_by_role("tab", name="Live").press("ArrowRight")
    page.keyboard.press("ArrowRight")
    page.locator("#sweep select.add").select_option("Goal")
    page.click("#sweep [data-start]")
    swept = settled(page, "sweep").inner_text("#sweep .answer")
    text = page.input_value("#text")
    assert "rules.goal: [50, " in text

    page.reload()
    assert settled(page, "sweep").inner_text("#sweep .answer") == swept
    assert (sentence(page), page.input_value("#text")) == (compared, text)
    page.click("#tab-replay")
    replay = page.frame_locator("iframe")
    expect(replay.get_by_role("button", name="Play", exact=True)).to_be_visible(**PATIENT)

    type_yaml(page, PIG.replace("3,000", "1e8") + "sweep: {tempo: [1, 2]}")
    page.click("#tab-sweep")
    page.click("#sweep [data-start]")
    page.wait_for_selector("#sweep progress[value]")
    page.click("#sweep [data-cancel]")
    expect(page.locator("#sweep .said")).to_have_text("Cancelled.", **PATIENT)
    type_yaml(page, PIG)  # which ends the live answer too


def test_files_are_taken_in_and_their_text_stays_text_and_fits_a_phone(page):
    Path("times.csv").write_text("grab\n1.5\n2.5\n")
    page.click("#-timing > .row > .opener")
    page.set_input_files("[data-takes=stopwatch] [type=file]", "times.csv")
    expect(page.locator("#in-timing-grab-values")).to_have_value("1.5, 2.5", **PATIENT)
    page.click("#undo")
    expect(page.locator("#text")).to_have_value(PIG)

    names = ["<img src=x onerror=alert(1)>", "'\"><script>alert(1)</script>", "W" * 100]
    rows = (f'"{name.replace(chr(34), 2 * chr(34))}",{20 + at}' for at, name in enumerate(names))
    files = page.evaluate_handle(
        "text => { const files = new DataTransfer();"
        "files.items.add(new File([text], '<b>ours.csv')); return files }",
        "\n".join(["name,hold at", *rows]),
    )
    page.dispatch_event("[data-takes=roster] .drop", "drop", {"dataTransfer": files})
    expect(page.locator("#toast")).to_contain_text("<b>ours.csv: 3 rows", **PATIENT)
    assert names[0] in settled(page).inner_text("#live")
    assert page.locator("#-players > .inner > .fold > .row b").all_inner_texts() == names
    assert page.locator("main img, main script").count() == 0

    page.set_viewport_size({"width": 360, "height": 740})
    for pane in ("answers", "yaml", "controls"):
        page.click(f"nav [data-pane={pane}]")
        assert page.is_visible(f"#{pane}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.inner_text("#echo") == page.text_content(".sentence")
