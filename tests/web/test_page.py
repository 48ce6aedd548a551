"""The page in real browsers, against a server on 127.0.0.1."""

import re
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect
from web.client import PIG, Client, serving

import dicenight
from dicenight.report.base import report_of
from dicenight.scenario.inheritance import bundled_scenarios

pytestmark = pytest.mark.parametrize("browser", ["Chromium", "Firefox"], indirect=True)

HOLD_AT = "-players-0-options-hold_at"
TIMEOUT = 120_000  # milliseconds, with room for a compile
PHONE = {"width": 360, "height": 740}
NIGHT = bundled_scenarios()["my-night"].read_text().replace("10,000", "300")
SIXTEEN = re.findall(r"\w+", "Ann Bea Cy Dot Eve Fay Gil Hal Ida Jo Kay Lou May Nan Oda Pat")


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    file = tmp_path_factory.mktemp("workbench") / "ours.yaml"
    file.write_text(PIG)
    return file


@pytest.fixture(scope="module")
def address(ours):
    with serving(ours) as client:
        yield client.address


@pytest.fixture
def open_page(browser):
    """Any request elsewhere, script error or dialog fails the test."""
    context, trouble = browser.new_context(viewport={"width": 1200, "height": 600}), []
    context.set_default_timeout(TIMEOUT)
    expect.set_options(timeout=TIMEOUT)

    def opened(address):
        page = context.new_page()
        page.on("request", lambda sent: address[:-1] in sent.url or trouble.append(sent.url))
        page.on("console", lambda said: "Policy" in said.text and trouble.append(said.text))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda message: trouble.append(str(message)))
        page.goto(address)
        return idle(page)

    yield opened
    expect.set_options(timeout=None)
    context.close()
    assert trouble == []


@pytest.fixture
def page(open_page, address):
    return open_page(address)


def idle(page):
    page.wait_for_selector("[aria-busy=false]")
    return page


def settled(page, tab="live"):
    over = f"[aria-busy=false] #{tab}:is([data-state=done], [data-state=failed])"
    state = page.wait_for_selector(over, state="attached").get_attribute("data-state")
    assert state != "failed", page.text_content(f"#{tab} .said")
    return page


def sentence(page):
    return settled(page).text_content(".sentence").replace("\xa0", " ")


def type_yaml(page, text):
    with page.expect_response("**/look"):
        page.fill("#text", text)
    idle(page)


def type_in(page, box, text):
    """By keys, since in Firefox a box that Playwright fills reports no change."""
    page.press(box, "ControlOrMeta+a")
    page.keyboard.type(text)


def enter(page, box, text):
    type_in(page, box, text)
    page.keyboard.press("Enter")


def unfold(page, *folds):
    for fold in folds:
        page.click(f'[id="{fold}"] > .row > .opener')
        idle(page)


def written(page):
    return yaml.safe_load(idle(page).input_value("#text"))


def start(page, tab):
    page.click(f"#tab-{tab}")
    idle(page).click(f"#{tab} [data-start]")
    page.wait_for_selector(f"#{tab} :is(.downloads, .said .problem)")
    return settled(page, tab).inner_text(f"#{tab} .answer")


def start_from(page, name):
    page.select_option("#scenarios", str(list(bundled_scenarios()).index(name)))
    idle(page)


def downloaded(page, selector):
    if page.context.browser.browser_type.name == "firefox":  # Playwright hears of no download
        page.click(selector)
        folder = Path.cwd().parent / "downloads"
        for _ in range(TIMEOUT // 50):
            page.wait_for_timeout(50)
            files = list(folder.iterdir())
            if len(files) == 1 and files[0].stat().st_size:
                return files[0].replace(files[0].name)
        pytest.fail("nothing was downloaded")
    with page.expect_download() as download:
        page.click(selector)
    download.value.save_as(file := download.value.suggested_filename)
    return Path(file)


def drop(page, target, name, text):
    page.locator(target).evaluate(
        """(target, [name, text]) => {
            const event = new Event("drop", { bubbles: true, cancelable: true });
            event.dataTransfer = { types: ["Files"], files: [new File([text], name)] };
            target.dispatchEvent(event);
        }""",
        [name, text],
    )
    expect(page.locator("#toast")).to_contain_text(name)


def test_a_slider_moves_by_keyboard_and_the_yaml_and_the_answer_follow(page):
    before = sentence(page)
    page.focus(f"#slide{HOLD_AT}")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    after = sentence(page)
    assert page.input_value("#text") == PIG.replace("25", "29")
    expect(page.locator(f"#slide{HOLD_AT}")).to_be_focused()
    file = downloaded(page, "#download")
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
    assert page.input_value(f"#in{HOLD_AT}") == "many"


def test_a_pin_and_a_job_outlast_a_reload_and_a_job_can_be_cancelled(page):
    page.click("#pin")
    enter(idle(page), f"#in{HOLD_AT}", "10")
    assert "hold at 25 (pinned)" in (compared := sentence(page))
    page.get_by_role("tab", name="Live").press("ArrowRight")
    page.keyboard.press("ArrowRight")
    idle(page).locator("#sweep select.add").select_option("Goal")
    page.click("#sweep [data-start]")
    swept = settled(page, "sweep").inner_text("#sweep .answer")
    text = page.input_value("#text")
    assert "rules.goal: [50, " in text

    page.reload()
    assert settled(page, "sweep").inner_text("#sweep .answer") == swept
    assert (sentence(page), page.input_value("#text")) == (compared, text)
    page.click("#tab-replay")
    replay = page.frame_locator("iframe")
    expect(replay.get_by_role("button", name="Play", exact=True)).to_be_visible()

    type_yaml(page, PIG.replace("3,000", "1e8") + "sweep: {tempo: [1, 2]}")
    page.click("#tab-sweep")
    page.click("#sweep [data-start]")
    page.wait_for_selector("#sweep progress[value]")
    page.click("#sweep [data-cancel]")
    expect(page.locator("#sweep .said")).to_have_text("Cancelled.")
    type_yaml(page, PIG)  # which ends the live answer too


def test_files_are_taken_in_and_their_text_stays_text_and_fits_a_phone(page):
    Path("times.csv").write_text("grab\n1.5\n2.5\n")
    page.click("#-timing > .row > .opener")
    page.set_input_files("[data-takes=stopwatch] [type=file]", "times.csv")
    expect(page.locator("#in-timing-grab-values")).to_have_value("1.5, 2.5")
    page.click("#undo")
    expect(page.locator("#text")).to_have_value(PIG)

    names = ["<img src=x onerror=alert(1)>", "'\"><script>alert(1)</script>", "W" * 100]
    rows = (f'"{name.replace(chr(34), 2 * chr(34))}",{20 + at}' for at, name in enumerate(names))
    drop(page, "#-players", "<b>ours.csv", "\n".join(["name,hold at", *rows]))
    expect(page.locator("#toast")).to_contain_text("<b>ours.csv: 3 rows")
    assert names[0] in settled(page).inner_text("#live")
    assert page.locator("#-players > .inner > .fold > .row b").all_inner_texts() == names
    assert page.locator("main img, main script").count() == 0

    page.set_viewport_size(PHONE)
    for pane in ("answers", "yaml", "controls"):
        page.click(f"nav [data-pane={pane}]")
        assert page.is_visible(f"#{pane}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.inner_text("#echo") == page.text_content(".sentence")


def test_a_host_seats_sixteen_by_name_on_a_phone_and_adds_a_booby_prize(page):
    type_yaml(page, NIGHT)
    page.set_viewport_size(PHONE)
    type_in(page, "#controls textarea", ", ".join(SIXTEEN))
    page.click("text=Seat them")
    assert written(page)["players"][0] == {"name": "Ann", "speed": 1.5}
    assert written(page)["players"][2:] == SIXTEEN[2:]
    expect(page.locator("#toast")).to_contain_text("focus was on somebody")
    assert page.locator("#-players").bounding_box()["height"] < 2 * PHONE["height"]

    unfold(page, "-rules-prizes")
    page.click("#add-rules-prizes")
    page.select_option("#in-rules-prizes-3-by", "losses")
    assert written(page)["rules"]["prizes"][3]["by"] == "losses"
    page.select_option("#-rules-prizes-3-by .inner select", "fewest points")
    assert written(page)["rules"]["prizes"][3]["by"] == ["losses", "fewest_points"]
    assert settled(page).locator(".problem:visible").count() == 0

    page.select_option("#in-game", "farkle")
    assert (written(page)["game"], written(page)["players"][2:]) == ("farkle", SIXTEEN[2:])
    expect(page.locator("#answers .quiet").first).to_contain_text("Farkle")


def test_a_host_sees_her_chances_first_and_her_players_in_their_order(page):
    prizes = "[{name: Most wins, by: wins, amount: 20}, {name: Booby, by: losses, amount: 5}]"
    rules = f"game: bunco\nreplications: 300\nrules: {{buy_in: 10, prizes: {prizes}}}\n"
    type_yaml(page, rules + f"players: [{{name: Zoe, speed: 1}}, {', '.join(SIXTEEN[1:])}]")
    assert re.search(r"prize.*%|%.*prize", sentence(page))
    assert "pot" in page.inner_text("#live [data-part=table] .note")
    for speed in ("3", "0.3"):
        unfold(page, *["-players-0"] * (speed == "3"))
        enter(page, "#in-players-0-speed", speed)
        assert written(page)["players"][0]["speed"] == float(speed)
        table = settled(page).locator("#live [data-part=table]")
        assert table.locator("tbody th").first.inner_text().startswith("Zoe")
        assert "night lasts" in table.inner_text()
        assert all(name in table.inner_text() for name in ("Most wins", "Booby"))


def test_a_pinned_headline_tells_what_the_change_did_in_the_terms_on_show(page):
    type_yaml(page, "extends: fast-roller\nreplications: 600\n")
    assert "points" in sentence(page)
    page.click("#pin")
    enter(idle(page), "#in-players-0-speed", "3")
    assert re.search(
        r"“speed 3” in place of .* Ann gets 1[4-8] more scorecard points", sentence(page)
    )


def test_a_sweep_offers_only_values_that_the_scenario_can_take(page):
    type_yaml(page, "game: bunco\nreplications: 50\nplayers: [Ann, {name: Guest, count: 3}]\n")
    page.click("#tab-sweep")
    for label in ("Guest: how many", "Dice", "Team size"):
        idle(page).locator("#sweep select.add").select_option(label)
        assert len(written(page)["sweep"]) == 2
        assert page.inner_text("#problems") == ""
        page.click("#undo")


def test_a_variant_that_the_page_named_is_renamed_with_its_contents_and_can_be_used(page):
    type_yaml(page, "game: bunco\nreplications: 300\nplayers: [Ann, {name: Guest, count: 3}]\n")
    page.click("#tab-compare")
    rush = idle(page).locator("#compare .fold", has=page.locator("b:text-is('rush')"))
    fold = rush.get_attribute("id")
    unfold(page, fold)
    page.locator(f"#{fold} .control select").select_option("stall and hurry")
    variants = written(page)["compare"]["variants"]
    assert "rush" not in variants
    assert variants["stall and hurry (2)"] == {"players.Ann.strategy": "stall_and_hurry"}
    assert page.is_visible(f"#{fold} .control select")

    start(page, "compare")
    page.get_by_role("button", name="Use this: stall when ahead").click()
    assert written(page)["players"][0] == {"name": "Ann", "strategy": "stall_when_ahead"}


def test_start_from_leaves_nothing_of_the_former_scenario_and_undo_brings_all_back(page):
    page.click("#pin")
    swept = start(idle(page), "sweep")
    start(page, "compare")
    assert page.inner_text("#sweep .said") == ""

    start_from(page, "evening")
    assert page.locator("#sweep .answer, #sweep .control, #compare .answer").count() == 0
    page.click("#tab-plan")
    expect(page.locator("#in-plan-end")).to_have_value("9:30 pm")
    start_from(page, "pig")
    assert page.locator("#plan input, #plan [data-start]:visible").count() == 0
    assert "not for this game" in page.inner_text("#plan")

    for _ in range(2):
        page.click("#undo")
        idle(page)
    page.click("#tab-sweep")
    expect(page.locator("#sweep .answer")).to_have_text(swept)
    assert page.text_content("#pin") == "Pin this instead"
    enter(idle(page), f"#in{HOLD_AT}", "10")
    expect(page.locator("#sweep .said")).to_have_text("The scenario has changed since this answer.")


def test_edits_wait_for_a_server_that_is_down_and_a_download_says_why_it_fails(open_page, ours):
    with serving(ours) as client:
        page = settled(open_page(client.address))
    enter(page, f"#in{HOLD_AT}", "10")
    enter(page, "#in-rules-goal", "50")
    expect(page.locator("#offline")).to_be_visible()
    page.click("#live a.button")
    expect(page.locator("#toast")).to_contain_text("not answering")
    assert downloaded(page, "#download").read_text() == PIG
    expect(page.locator("#toast")).to_contain_text("lacks the changes")

    with serving(ours, port=client.port):
        expect(page.locator("#text")).to_have_value(
            PIG.replace("25", "10") + "rules:\n  goal: 50\n"
        )
        assert settled(page).is_hidden("#offline")
        assert "<svg" in downloaded(page, "#live a.button").read_text()


def test_two_tabs_keep_their_own_scenarios_even_when_one_is_closed(open_page, address):
    first, second = open_page(address), open_page(address)
    type_yaml(second, PIG + "seed: 2\n")
    first.bring_to_front()
    type_yaml(first, PIG + "seed: 1\n")
    second.bring_to_front()
    second.reload()
    assert written(second)["seed"] == 2
    first.close()
    second.close()
    third = open_page(address)
    assert written(third)["seed"] == 1
    third.select_option("#scenarios", third.text_content("#drafts option"))
    assert written(third)["seed"] == 2


def test_a_double_click_removes_one_and_a_download_has_the_value_just_typed(page):
    type_yaml(page, PIG + "  - Cy\n  - Dot\n")
    page.locator("#-players-1 > .row > .remove").dblclick(delay=100)
    assert written(page)["players"][1:] == ["Cy", "Dot"]

    command = settled(page).inner_text("#live code")
    type_in(page, "#in-rules-goal", "77")
    file = downloaded(page, "#download")
    assert yaml.safe_load(file.read_text())["rules"] == {"goal": 77}
    assert command == f"dicenight run {file}"


def test_a_rename_carries_through_and_a_broken_block_stops_only_its_own_tab(page):
    start(page, "sweep")
    unfold(page, "-players-0-%28Name%20and%20more%29")
    enter(page, "#in-players-0-name", "Anne")
    assert list(written(page)["sweep"]) == ["players.Anne.options.hold_at"]
    assert page.inner_text("#problems") == ""

    type_in(page, "#controls textarea", "Cy\nDot\nEve")
    page.click("text=Seat them")
    assert "Eve" in settled(page).text_content("#live table")
    assert "'Anne' is no player" in page.inner_text("#sweep .said")
    assert page.text_content("#live .said") == ""


def test_a_found_strategy_can_be_used(page):
    search = "optimise: {budget: 6000, vary: {players.Ann.options.hold_at: [2, 20]}}\n"
    type_yaml(page, PIG.replace("25", "2") + search)
    start(page, "optimise")
    page.click("#optimise .choices button")
    assert written(page)["players"][0] == {"name": "Ann", "options": {"hold_at": 20}}


def test_a_file_goes_where_its_contents_belong(page):
    times = "player,grab,roll,score\nAnn,1,2,1\nBob,2,3,1\nAnn,1,2,2\n"
    for at, target in enumerate(["#-timing > .row", "#-players > .row", "#answers"]):
        drop(page, target, f"times-{at}.csv", times)
        assert written(page)["timing"]["roll"]["values"] == [2, 2, 3]
        assert written(page)["players"] == yaml.safe_load(PIG)["players"]
        page.click("#undo")
        expect(page.locator("#text")).to_have_value(PIG)


def test_each_tab_keeps_its_place_and_a_wrong_night_number_stops_only_the_replay(page):
    start(page, "sweep")
    place = "document.querySelector('#answers').scrollTop"
    page.evaluate(f"{place} = 0")
    page.click("#tab-live")
    settled(page).evaluate(f"{place} = 200")
    page.dispatch_event("#tab-sweep", "click")
    assert page.evaluate(place) == 0
    page.dispatch_event("#tab-live", "click")
    assert page.evaluate(place) == 200
    assert not any("under" in each for each in page.locator(".purpose").all_text_contents())

    page.click("#tab-replay")
    enter(settled(page, "replay"), "#replication", "1e30")
    expect(page.locator("#replay .said")).to_contain_text("between 0 and")
    enter(page, f"#in{HOLD_AT}", "10")
    assert written(page)["players"][0]["options"] == {"hold_at": 10}

    page.click("#tab-live")
    page.set_viewport_size(PHONE)
    settled(page).evaluate("scrollTo(0, 9999)")
    page.click("nav [data-pane=answers]")
    assert page.evaluate("scrollY") == 0


def test_a_job_that_has_to_wait_says_so_at_once(page, address):
    client = Client(address)
    long = client.start(PIG.replace("3,000", "1e8") + "sweep: {tempo: [1, 2]}", "sweep")
    page.click("#tab-compare")
    idle(page).click("#compare [data-start]")
    expect(page.locator("#compare .said")).to_have_text(re.compile("^Waiting"), timeout=9_000)
    assert page.is_hidden("#compare progress")
    client.request("DELETE", f"/work/{long}")
    settled(page, "compare")


def test_printing_the_plan_prints_its_sheet_alone(page, browser):
    if browser.browser_type.name == "firefox":
        pytest.skip("Playwright cannot show Firefox's print styles")
    type_yaml(page, "extends: evening\nreplications: 300\n")
    start(page, "plan")
    sheet = page.inner_text("#plan .sheet .answer")
    page.emulate_media(media="print")
    printed = page.inner_text("body").strip()
    assert sheet in printed
    assert printed == page.inner_text("#plan .sheet").strip()
    assert page.pdf().count(b"/Type /Page\n") == 1


def test_activities_options_and_own_metrics_have_controls(page):
    type_yaml(page, "game: pencil\nreplications: 200\n")
    unfold(page, "-timing", "-metrics")
    enter(page, "#in-timing-write-mean", "1s")
    assert written(page)["timing"]["write"]["mean"] == "1s"
    page.select_option("#add-metrics", "a formula")
    enter(page, "#in-metrics-mine", "writen / 2")
    expect(page.locator("#-metrics .problem")).to_contain_text("written")
    enter(page, "#in-metrics-mine", "max(written, 1) / 2")
    enter(idle(page), "#name-metrics-mine-fold", "half")
    assert written(page)["metrics"] == {"half": "max(written, 1) / 2"}
    assert "half" in settled(page).inner_text("#live table")

    page.select_option("#in-game", "farkle")
    idle(page).select_option("#in-players-0-options-keep", index=1)
    assert written(page)["players"][0]["options"]["keep"] != "all"
    assert settled(page).inner_text("#problems") == ""
