import json
import random

import lab

MOVE = """([values, last]) => {
    const slider = document.getElementById("setting-tools");
    for (const value of values) {
        slider.value = value;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        slider.dispatchEvent(new Event("change", { bubbles: true }));
    }
    if (last) document.querySelector(last).click();
}"""
CONTROLS = """[...document.querySelectorAll("#controls input")].map(
    input => [input.id, input.type === "radio" || input.type === "checkbox" ? input.checked : input.value])"""


def test_after_100_rapid_changes_the_screen_shows_the_last(visit):
    reader = visit("#v=2")
    for burst in range(20):
        reader.page.evaluate(MOVE, [[8 * (1 + (5 * burst + step) % 64) for step in range(5)], None])
    reader.settle()
    assert reader.digest == lab.run(tools=288).digest
    assert (reader.page.input_value("#setting-tools"), reader.link) == ("288", "#v=2&tools=288")


def test_a_click_does_not_overtake_a_move(visit):
    reader = visit("#v=2")
    reader.page.evaluate(MOVE, [[96, 200], "#pin"])
    reader.settle()
    assert "Against Single agent · 200 tools" in reader.text("#sentence")


def test_an_exception_leaves_the_controls_alive(visit):
    reader = visit("#v=2")
    reader.page.evaluate("""document.getElementById("pin").dataset.action = '{"do": "nothing known"}'""")
    reader.press("#pin")
    assert "KeyError" in reader.text("#notice")
    reader.press("#setting-architecture-swarm")
    assert reader.digest == lab.run(architecture="swarm").digest
    reader.complaints.clear()  # Python's traceback


def test_results_follow_a_drag_and_its_delta_spans_all_of_it(visit):
    reader = visit("#v=1")
    box, mouse = reader.page.locator("#setting-tools").bounding_box(), reader.page.mouse
    mouse.move(box["x"] + 45, box["y"] + box["height"] / 2)
    mouse.down()
    for across in 100, 150, 200:
        mouse.move(box["x"] + across, box["y"] + box["height"] / 2)
        reader.settle()
        tools = reader.page.input_value("#setting-tools")
        assert reader.digest == lab.run(preset="original", tools=tools).digest
    mouse.up()
    reader.settle()
    assert reader.text("#sentence") == lab.compare({}, {"tools": tools}, preset="original").explanation
    assert "now wrong" in reader.text("#flipped")


def test_the_lower_cards_catch_up_while_a_drag_rests(visit):
    reader = visit("#v=2")
    reader.page.locator("#setting-tools").hover()
    reader.page.mouse.down()
    reader.settle()
    assert f"--tools {reader.page.input_value('#setting-tools')}" in reader.page.text_content("#command")


def test_a_task_is_picked_by_pointer_or_keyboard_and_stepped_through(visit):
    reader = visit("#v=2", reduced_motion="reduce")
    reader.press("#grid")
    task = int(reader.page.get_attribute("#grid", "aria-valuenow")) + 31
    for key in "ArrowDown", "ArrowRight":
        reader.page.keyboard.press(key)
    reader.settle()
    replay = lab.run().trace(task)
    reader.press("#steps-single > summary")
    assert replay.bill in reader.text("#lane-single")
    assert replay.moments[-1].words in reader.text("#steps-single")
    assert reader.page.get_attribute("#stage", "data-live-player") == "paused"
    reader.press("#step-forward")
    assert f"Task {task}, step 2 of {len(replay.moments)}" in reader.text(".captions")


def test_survival_and_export(visit):
    reader = visit("#v=1&tools=128")
    reader.press("#setting-architecture-supervisor")
    reader.press("#survive")
    assert "50 of 50: survives" in reader.text("#survival")
    files = {}
    for kind in "csv", "json":
        with reader.page.expect_download() as download:
            reader.press(f"#export-{kind}")
        files[kind] = download.value.path().read_text()
    assert len(files["csv"].splitlines()) == 601
    assert json.loads(files["json"])["digest"] == reader.digest
    assert reader.text("#command") == "swarm-lab run --preset original --architecture supervisor --tools 128"


POKE = """([targets, pick, amount]) => {
    const all = [...document.querySelectorAll(targets)].filter(e => e.checkVisibility() && !e.disabled);
    const target = all[Math.floor(pick * all.length)];
    if (target.type === "text") return;
    if (!["range", "number"].includes(target.type)) return target.click();
    const value = Number(target.min) + amount ** 6 * (target.max - target.min);
    target.value = target.step === "any" ? value : Math.round(value);
    for (const kind of ["input", "change"]) target.dispatchEvent(new Event(kind, { bubbles: true }));
}"""


def test_300_random_actions_leave_what_their_link_loads(visit):
    reader, chance = visit("#v=2"), random.Random(300)
    anything = "#controls :is(input, .button, summary), .results .button, button.here, nav button, #undo"
    anything += ", #skip"  # the prologue has no tabs
    for count in range(300):
        if count == 270:
            reader.settle()
            if reader.page.is_visible("#skip"):
                reader.press("#skip")
            reader.press("#tab-sandbox")
        reader.page.evaluate(
            POKE, [anything if count < 270 else "#controls input", chance.random(), chance.random()]
        )
        if chance.random() < 0.6:
            reader.settle()
    reader.settle()
    fresh = visit(reader.link)
    assert reader.digest == fresh.digest == lab.run(link=reader.link).digest
    assert reader.tiles == fresh.tiles
    reader.unfold()
    fresh.unfold()
    assert reader.page.evaluate(CONTROLS) == fresh.page.evaluate(CONTROLS)
