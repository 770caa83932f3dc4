"""Before Python is up, and when it never comes up."""

import gzip
import re

import pytest

import lab


def hold_python(reader):
    """Stalls the download until the returned function is called."""
    held = []
    reader.page.route("**/python-*.bin", lambda route: held.append(route))

    def release():
        while not held:
            reader.page.wait_for_timeout(20)
        held[0].continue_()
        reader.settle()

    return release


def test_the_first_screen_has_few_numbers_and_the_first_move_needs_few_bytes(visit):
    reader, bodies = visit(None, width=360, height=640), []
    reader.page.route(re.compile(r"\.bin$|/interpreter-"), lambda route: None)
    reader.page.on("response", lambda response: bodies.append(response))
    reader.load(wait=False)
    assert len(re.findall(r"\d[\d,.]*", reader.page.evaluate("document.body.innerText"))) <= 12
    assert reader.page.locator(".primary:visible").count() == 1
    button = reader.page.locator("[data-next]").bounding_box()
    assert button["y"] + button["height"] <= 640
    reader.page.click("[data-next]")
    reader.page.wait_for_selector("#reads")
    assert sum(len(gzip.compress(each.body())) for each in bodies) <= 150_000


def test_a_click_before_the_pages_script_has_come_is_not_lost(visit):
    reader, held = visit(None), []
    reader.page.route("**/page.js", lambda route: held.append(route))
    reader.page.goto(reader.address, wait_until="commit")
    reader.page.click("[data-next]")
    held[0].continue_()
    reader.page.wait_for_selector("#reads")


def test_the_prologue_and_the_first_mission_are_played_without_python_which_takes_over_unnoticed(visit):
    reader = visit(None, reduced_motion="reduce")
    release, page = hold_python(reader), reader.page
    reader.load(wait=False)

    def press(*controls):
        for control in controls:
            page.click(control)
            page.wait_for_selector("html:not([data-lab-busy])")

    press(*["[data-next]"] * 3)
    cost = reader.tiles["cost_per_1000_tasks"]
    page.press("#setting-tools", "End")
    page.wait_for_selector("[aria-valuetext='256 tools']")
    assert reader.tiles["cost_per_1000_tasks"] > 5 * cost
    press("[data-next]")
    page.go_back()
    page.wait_for_selector("[aria-valuetext='256 tools']")
    press(*["[data-next]"] * 3)
    page.dblclick("#predict-1")
    press("#hint", "#setting-architecture-swarm", "#hint")
    assert not page.is_visible("#start")
    assert page.get_attribute("html", "data-lab-state") == "loading"
    before = page.inner_html("#lab"), reader.link
    release()
    assert (page.inner_html("#lab"), reader.link) == before
    reader.press("#setting-architecture-single")
    assert "You called it" in reader.text("#reveal")


def test_what_is_won_without_python_is_kept_and_a_move_beyond_it_waits(visit):
    reader = visit(None)
    reader.page.route("**/python-*.bin", lambda route: None)
    reader.load(wait=False)
    for control in "#skip", "#predict-1", "#setting-architecture-single":
        reader.page.click(control)
    assert "You called it" in reader.text("#reveal")
    assert reader.digest == lab.run(preset="original", tools=16).digest
    reader.page.goto("about:blank")
    release = hold_python(reader)
    reader.load(wait=False)
    reader.page.click("#predict-3")
    assert reader.text("#heading") == "The junk drawer"
    assert reader.page.is_visible("#start-early")
    release()
    assert "Nearly halves" in reader.text("#guess")


def test_a_shipped_move_never_overwrites_another_tabs_progress(visit):
    reader = visit(None)
    release = hold_python(reader)
    reader.load(wait=False)
    theirs = '{"format": 1, "missions": {"fanout/telephone": {"cleared": 1}}}'
    reader.page.evaluate("text => localStorage['swarm-lab-progress'] = text", theirs)
    reader.page.click("[data-next]")
    release()
    assert "fanout/telephone" in reader.page.evaluate("localStorage['swarm-lab-progress']")


def test_a_shared_link_never_shows_the_default_figures(visit):
    reader = visit(None)
    release = hold_python(reader)
    reader.load("#v=2&tools=256", wait=False)
    assert not reader.page.is_visible("#tiles")
    assert reader.digest is None
    release()
    assert reader.digest == lab.run(tools=256).digest


@pytest.mark.parametrize(
    ("file", "answer", "words"),
    [
        ("python-*.bin", {"status": 404}, "404 for python-"),
        ("numpy-*.bin", {"body": "<html>Blocked</html>"}, "damaged"),
        ("loader.js", {"status": 503}, "loader.js"),
    ],
)
def test_a_failed_start_says_why_and_can_be_retried(visit, file, answer, words):
    reader = visit(None)
    reader.page.route(f"**/{file}", lambda route: route.fulfill(**answer))
    reader.load("#v=2&tools=256", wait=False)
    reader.page.wait_for_selector("[data-lab-state=error]")
    assert words in reader.text("#start-words")
    reader.page.unroute(f"**/{file}")
    reader.complaints.clear()
    with reader.page.expect_navigation(wait_until="commit"):
        reader.page.click("#start-retry")
    reader.settle()
    assert reader.digest == lab.run(tools=256).digest


def test_a_bad_link_is_named_as_text_and_the_lab_still_works(visit):
    reader = visit("#v=2&tools=<img src=x>")
    assert "tools must be a whole number from 1 to 5,000, not '<img src=x>'" in reader.text("#notice")
    reader.press("#setting-architecture-swarm")
    assert reader.digest == lab.run(architecture="swarm").digest


def test_unreadable_progress_is_kept(visit):
    reader = visit(None)
    reader.page.add_init_script("localStorage['swarm-lab-progress'] = '{\"format\": 99}'")
    reader.load()
    assert "could not be read" in reader.text("#notice")
    assert reader.page.evaluate("localStorage['swarm-lab-progress-unreadable']") == '{"format": 99}'
