import lab
from lab.analysis.advice_map import mapping
from lab.core.jobs import finish

SYSTEM = "#v=2&view=system&tools=200"


def test_the_page_gives_pythons_answer_and_its_report(visit):
    reader = visit(SYSTEM)
    reader.type("#number-min-success", 90)
    reader.press("#vary-tool-search")
    reader.wait_for_work()
    expected = lab.recommend(link=reader.link)
    assert (expected.question.min_success, "tool_search" in expected.question.vary) == (0.9, False)
    assert expected.reason in reader.text("#recommendation")
    card = reader.page.locator("#recommendation").bounding_box()
    assert card["height"] < 900 - 70  # one screen
    assert expected.sensitivity.finding in reader.text("#sensitivity")
    assert finish(mapping(expected)).finding in reader.text("#map")
    with reader.page.expect_download() as download:
        reader.press("#export-report")
    assert download.value.path().read_text("utf-8") == lab.report(expected, reader.address)


def test_picking_a_cell_or_a_design_loads_it(visit):
    reader = visit(SYSTEM + "&tasks=100", hand="keyboard")
    reader.wait_for_work()
    reader.tab_to(".map > .here")
    for key in "ArrowUp", "ArrowRight", "Enter":
        reader.page.keyboard.press(key)
    reader.wait_for_work()
    assert "tools=224&breadth=3" in reader.link
    assert "224 tools, 3 domains" in reader.page.get_attribute(".map > .here", "aria-label")
    reader.page.locator(".options .link").nth(1).click()
    reader.settle()
    assert reader.digest == lab.Run(lab.recommend(tools=224, breadth=3, tasks=100).options[1].setup).digest


def test_long_work_shows_progress_leaves_the_controls_alive_and_can_be_cancelled(visit):
    reader = visit(SYSTEM + "&tasks=50000")
    reader.page.wait_for_function("document.getElementById('progress-recommendation')?.value > 0")
    reader.press("#event-overlap")
    assert reader.digest == lab.run(tools=200, tasks=50_000, events=["overlap"]).digest
    reader.press("#cancel-recommendation")
    reader.wait_for_work()
    assert "Cancelled" in reader.text("#map")
    reader.press("#resume-map")
    assert reader.page.is_visible("#recommendation progress")


def test_presets_models_and_levers_reach_the_link_as_numbers(visit):
    reader = visit("#v=2&architecture=supervisor")
    reader.press("#setting-preset-original")
    reader.unfold()
    reader.page.select_option("#menu-worker_model", "gpt-5-mini")
    reader.type("#number-relay-loss", 4)
    expected = lab.run(
        architecture="supervisor", preset="original", worker_model="gpt-5-mini", relay_loss=0.04
    )
    assert reader.digest == expected.digest == lab.run(link=reader.link).digest
