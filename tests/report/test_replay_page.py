"""The replay's controls, log and data, in a browser."""

import json
from dataclasses import replace

import pytest
import ten_dice
from helpers import written
from playwright.sync_api import expect
from replay_pages import events_of, log_of, opened, scrub, shown_time

import dicenight

NIGHT = {"game": "bunco", "players": 8, "rules": {"sets": 1}}
RACE = {"game": "ten_dice", "players": 3}


@pytest.fixture(scope="module")
def night():
    return dicenight.replay(NIGHT)


def race_with_scene(script):
    game = replace(ten_dice.GAME, scene=written(script, "scene.js"))
    return dicenight.replay(RACE, plugins=[game])


def test_the_keyboard_plays_steps_and_goes_to_bells_and_rounds(visit, night):
    page = opened(visit, night, width=1200)
    bells = [bell["time"] for bell in events_of(night, "bell_rung")]
    landings = sorted(roll["rolled"] for roll in events_of(night, "roll"))
    for key, time in [
        ("ArrowRight", landings[0]),
        ("ArrowLeft", 0),
        ("Shift+ArrowRight", bells[0]),
        ("Shift+ArrowRight", bells[1]),
        ("Shift+ArrowLeft", bells[0]),
        ("Shift+ArrowLeft", bells[0]),
    ]:
        page.keyboard.press(key)
        assert shown_time(page) == pytest.approx(time)
    expect(page.get_by_role("button", name="Previous bell")).to_be_disabled()

    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")
    page.wait_for_timeout(100)
    page.keyboard.press("Space")
    paused = shown_time(page)
    page.wait_for_timeout(100)
    assert shown_time(page) == paused > bells[0]

    for _ in ("play", "speed", "previous step", "next step", "previous bell", "next bell"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert shown_time(page) == pytest.approx(bells[1])
    expect(page.get_by_label("Round", exact=True)).to_have_value("2")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert shown_time(page) == pytest.approx(events_of(night, "round_started")[2]["time"])
    expect(page.locator("#scene h3")).to_have_text("Round 3 of 6: the target is 3")


def test_the_log_scrolls_back_to_the_start_and_holds_still_for_its_reader(visit, night):
    page = opened(visit, night)
    scrub(page, 150)
    log = page.locator("#commentary")
    first_line = "Round 1 begins: the target is 1"
    assert first_line not in log_of(page)
    log.focus()
    while log_of(page)[-1] != first_line:
        count = len(log_of(page))
        page.keyboard.press("End")
        expect(log.locator("li")).not_to_have_count(count)
    read = log_of(page)
    told = [line.split("  ", 1)[1] for line in night.text().splitlines()]
    assert set(told[: len(read) - 2]) <= set(read)  # Two rolls may be down, but not yet ended.

    page.select_option("#speed", "20")
    page.click("#play")
    log.evaluate("list => { list.scrollTop = 50; }")
    read = log_of(page)
    expect(page.locator("#catch-up")).to_be_visible()
    page.click("#play")
    assert log_of(page) == read
    page.click("#catch-up")
    assert log_of(page)[0] != read[0]
    assert log.evaluate("list => list.scrollTop") == 0


def test_one_table_can_be_followed(visit, night):
    page = opened(visit, night)
    scrub(page, 60)
    page.select_option("#table", "2")
    assert {line.split(":")[0] for line in log_of(page)} == {"table 2", "Round 1 begins"}
    expect(page.locator(".table:visible h4")).to_have_text(["Table 2"])
    expect(page.locator(".lane:visible:not(.axis)")).to_contain_text(["Table 2"])


def test_the_back_button_and_a_link_return_to_the_same_moment(visit, night):
    page = opened(visit, night)

    def view():
        expect(page.locator("#play")).to_be_visible()
        parts = ("#clock", "#scene", "#commentary")
        return shown_time(page), [page.locator(part).text_content() for part in parts]

    scrub(page, 400)
    left = view()
    visit(written("<p>Elsewhere</p>", "elsewhere.html"))
    page.go_back()
    assert view() == left
    page.goto(page.url.replace("#t=400", "#t=65"))
    expect(page.locator("#clock")).to_contain_text("0:01:05 of")
    page.go_back()
    expect(page.locator("#clock")).to_contain_text("0:06:40 of")
    assert view() == left
    page.goto(page.url.replace("#t=400", "#t=soon"))
    expect(page.locator("#clock")).to_contain_text("0:00:00 of")


def test_a_night_of_200_players_fits_in_8_mb_and_its_last_table_can_be_reached(visit):
    quarter = dicenight.replay({"game": "bunco", "players": 200, "rules": {"sets": 1}})
    page = opened(visit, quarter)
    assert 4 * len(page.content().encode()) < 8_000_000
    page.locator("#timeline").focus()
    page.keyboard.press("End")
    expect(page.locator(".lane", has_text="Table 50").locator("rect.roll").first).to_be_attached()


def test_a_plugins_scene_gets_every_event_exactly_and_the_tools(visit):
    replay = race_with_scene("""
        const controls = "a name that the page has too";
        function scene(stage, replay, tools) {
          window.given = replay;
          const rolls = tools.grouped(replay.events, (event) => event.event).get("roll");
          return (time) => stage.replaceChildren(tools.svg("svg", {},
            tools.die(9, 9, 20, 6), tools.label(9, 9, tools.shortened("Wilhelmina", 5))),
            tools.html("p", `${tools.clock(time)} ${tools.countUntil(rolls, time)} ${
              tools.phaseOf(tools.latest(rolls, time), time)}`));
        }""")
    page = opened(visit, replay)
    given = json.loads(page.evaluate("JSON.stringify(window.given)"))
    texts = [event.pop("text") for event in given["events"]]
    assert [*filter(None, texts)] == [line.split("  ", 1)[1] for line in replay.text().splitlines()]
    document = json.loads(json.dumps(replay.to_dict()))
    events = [event for event in document["events"] if event["event"] != "phase_ended"]
    assert given == document | {"events": events}
    scrub(page, 10)
    ended = sum(roll["time"] <= 10 for roll in events_of(replay, "roll"))
    expect(page.locator("#scene")).to_have_text(f"Wilh…0:00:10 {ended} null")


def test_a_scene_that_fails_says_so_and_leaves_the_log_working(visit):
    page = opened(visit, race_with_scene("function scene() { return () => missing(); }"))
    expect(page.locator("#notice")).to_contain_text("scene could not be drawn: missing")
    page.click("#next-bell")
    assert any("rings the bell" in line for line in log_of(page))


def test_a_replay_plays_inside_a_notebooks_frame(visit):
    page = visit(written(dicenight.replay("thunderstorm")._repr_html_(), "cell.html"))
    frame = page.frame_locator("iframe")
    expect(frame.locator("#scene")).to_contain_text("Turn 1")
    for label in ("Play", "Pause", "Next lightning"):
        frame.get_by_role("button", name=label, exact=True).click()
    expect(frame.locator(".lightning")).to_have_count(1)
