"""Back, Forward, a reload, Undo and Share, in sequence."""

import pytest

import lab
from tests.browser.test_start import hold_python
from tests.state.tab import runs_file, tools_file


def travel(reader, steps):
    reader.page.evaluate(
        "steps => new Promise(done => { addEventListener('popstate', () => done()); history.go(steps); })",
        steps,
    )
    reader.settle()


def test_no_way_round_loses_a_change(visit):
    reader = visit("#v=2&tools=128")
    reader.press("#tab-system")
    reader.type("#number-min-success", 80)
    travel(reader, -1)
    reader.type("#number-tools", 200)
    travel(reader, 1)
    assert (link := reader.link) == "#v=2&view=system&tools=200&min-success=0.8"
    reader.page.keyboard.press("Control+z")
    reader.settle()
    assert reader.digest == lab.run(tools=128).digest
    reader.press("#redo")
    reader.pick_bench("fanout")
    reader.press("#tab-play")
    reader.page.reload()
    reader.settle()
    reader.press("#tab-sandbox")
    reader.pick_bench("architectures")
    reader.press("#tab-system")
    assert reader.link == link


@pytest.mark.parametrize("waits", [True, False])
def test_back_from_a_tab_chosen_before_python_is_up_stays_in_the_lab(visit, waits):
    reader = visit(None)
    release = hold_python(reader)
    reader.load(wait=False)
    reader.page.click("#skip")
    reader.page.click("#tab-sandbox")
    if waits:
        release()
        assert reader.link == "#v=2"
        travel(reader, -1)
    else:
        reader.page.go_back()
        release()
    assert reader.text("#heading") == "Too many cooks"


def test_back_straight_after_a_tab_is_pressed_stays_in_the_lab(visit):
    reader = visit("#v=2&tools=128")
    reader.page.evaluate(
        """() => new Promise(done => {
            addEventListener("popstate", () => done());
            for (const _ of "ab") document.getElementById("tab-model").click();
            history.back();
        })"""
    )
    reader.settle()
    assert (reader.link, reader.page.is_visible("#tiles")) == ("#v=2&tools=128", True)


def test_a_link_shared_before_python_is_up_holds_the_change(visit):
    reader = visit(None, permissions=["clipboard-read", "clipboard-write"])
    release = hold_python(reader)
    reader.load(wait=False)
    for control in "#skip", "#setting-architecture-swarm", "#tab-model", "#share":
        reader.page.click(control)
    release()
    reader.page.get_by_text("Link copied").wait_for()
    assert "view=model&mission=over-engineering&stage=1&architecture=swarm" in reader.page.evaluate(
        "navigator.clipboard.readText()"
    )


def test_the_builder_leaves_the_history_and_the_teachers_progress_alone(visit):
    reader = visit("#v=2&view=teach")
    length = reader.page.evaluate("history.length")
    for menu, value in ("theme", "dark"), ("bench", "fanout"), ("mission", "telephone"):
        reader.page.select_option(f"#embed-{menu}", value)
        reader.settle()
    preview = reader.page.frame_locator("[data-preview]")
    preview.locator("#begin").click()
    preview.locator("#predict-1").click()
    preview.locator("#guess").wait_for()
    assert reader.page.evaluate("[history.length, localStorage['swarm-lab-progress']]") == [length, None]


def test_drops_in_quick_succession_all_arrive_whole(visit):
    reader = visit("#v=2&view=system")
    name, text = tools_file()
    for each, content in (name, text + " " * 4_000_000), runs_file("a.csv"), runs_file("b.csv"):
        reader.page.set_input_files("#files", {"name": each, "mimeType": "", "buffer": content.encode()})
    reader.page.get_by_text("24 runs and 30 tools").wait_for()
