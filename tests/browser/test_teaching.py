import json
import shutil

import pytest

import lab
from lab.missions import mission_files, receipts
from tests.browser.visit import CAUGHT_UP, hosting
from tests.missions.test_own_missions import MISSION, TEXT

NO_STORAGE = """for (const name of ["localStorage", "sessionStorage", "indexedDB", "caches"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("Blocked", "SecurityError"); } });
}"""
LISTENER = "<script>heard = []; addEventListener('message', ({ data }) => heard.push(data))</script>"
COMPLETED = "heard.find(each => each.type === 'completed')"
STORAGE = "() => { try { localStorage.length; return 'allowed' } catch (error) { return error.name } }"


def mission_embed(site):
    return f"""<iframe src="{site}embed.html#v=2&amp;mission=over-engineering" title="Swarm Lab" width="100%"
        height="900" sandbox="allow-scripts allow-same-origin allow-downloads"></iframe>"""


@pytest.fixture
def article(visit, site, tmp_path):
    """Opens some HTML from a second origin, with storage blocked."""
    with hosting(tmp_path) as host:

        def open_article(html):
            (tmp_path / "index.html").write_text(f'<!doctype html><link rel="icon" href="data:,">{html}')
            reader = visit(None, address=site, width=1000)
            reader.origins.add(f"localhost:{host.server_port}")
            reader.page.add_init_script(NO_STORAGE)
            reader.sizes = []
            reader.page.on(
                "response", lambda answer: reader.sizes.append(int(answer.headers.get("content-length", 0)))
            )
            reader.page.goto(f"http://localhost:{host.server_port}/", wait_until="networkidle")
            return reader

        yield open_article


def started(page):
    frame = page.frames[1]
    frame.wait_for_url("**/index.html*")
    frame.wait_for_function(CAUGHT_UP)
    return frame


def test_a_built_embed_works_from_another_origin_and_five_unstarted_are_light(visit, article, site):
    teacher = visit("#v=2&view=teach&tools=128", address=site)
    for menu, value in ("#control-tools", "locked"), ("#control-events", "hidden"), ("#embed-theme", "dark"):
        teacher.page.select_option(menu, value)
    teacher.press("#panel-grid")
    teacher.press("#panel-export")
    assert teacher.page.frame_locator("[data-preview]").locator("#begin").is_visible()
    reader = article(teacher.text("#embed-code").replace('loading="lazy"', "") * 5)
    assert len(reader.page.frames) == 6
    assert 0 < sum(reader.sizes) < 300_000
    assert "no LLM is called" in reader.page.frames[1].inner_text("main")
    reader.page.frames[1].click("#begin")
    frame = started(reader.page)
    frame.click("#setting-architecture-swarm")
    frame.wait_for_function(CAUGHT_UP)
    assert frame.get_attribute("html", "data-lab-digest") == lab.run(architecture="swarm", tools=128).digest
    assert (frame.is_disabled("#setting-tools"), frame.get_attribute("html", "data-theme")) == (True, "dark")
    assert [frame.is_visible(each) for each in (".disclaimer", "#stage", "#grid", "#events", "nav")] == [
        True,
        True,
        False,
        False,
        False,
    ]
    with reader.page.expect_download():
        frame.click("#export-csv")


def test_a_host_drives_the_lab_and_hears_a_completion(article, site):
    reader = article(
        f'{LISTENER}<iframe src="{site}embed.html#v=2" sandbox="allow-scripts allow-same-origin"></iframe>'
    )

    def tell(answer, **message):
        reader.page.evaluate(
            "message => { heard = []; frames[0].postMessage(message, '*') }", {"swarmLab": 1, **message}
        )
        return reader.page.wait_for_function(
            "type => heard.find(each => each.type === type)", arg=answer
        ).json_value()

    assert tell("height", type="start")["pixels"] > 300
    assert (
        tell("result", type="set", settings={"tools": 256, "events": ["catalog"]})["digest"]
        == lab.run(tools=512).digest
    )
    assert "tools must be" in tell("error", type="set", settings={"tools": 0})["message"]
    tell("result", type="set", link="#v=2&mission=tool-search")
    done = tell("completed", type="set", settings={"architecture": "single", "tool_search": True})
    assert (done["mission"], receipts.grade(done["receipt"], {}).result) == ("tool-search", "pass")


@pytest.mark.parametrize("storage", ["allowed", "SecurityError"])
def test_an_embed_on_another_site_keeps_a_guess_where_the_browser_lets_it(
    playwright, site, tmp_path, storage
):
    """With Chromium's own setting to block third-party cookies, which only a profile on disk has."""
    (tmp_path / "profile/Default").mkdir(parents=True)
    setting = {"cookie_controls_mode": int(storage != "allowed")}
    (tmp_path / "profile/Default/Preferences").write_text(json.dumps({"profile": setting}))
    (tmp_path / "index.html").write_text(LISTENER + mission_embed(site))
    launch, errors = playwright.chromium.launch_persistent_context, []
    with (
        hosting(tmp_path) as host,
        launch(tmp_path / "profile", executable_path=shutil.which("chromium"), channel="chromium") as context,
    ):
        page = context.pages[0]
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(str(error)))

        def begin():
            page.goto(f"http://localhost:{host.server_port}/")  # the lab is at 127.0.0.1
            page.frames[1].click("#begin")
            return started(page)

        frame = begin()
        assert frame.evaluate(STORAGE) == storage
        frame.click("#predict-1")
        frame.click("#setting-architecture-single")
        assert receipts.grade(page.wait_for_function(COMPLETED).json_value()["receipt"], {}).result == "pass"
        assert begin().is_visible("#predict-1") == (storage != "allowed")
    assert errors == []


def test_an_own_mission_goes_from_a_file_to_a_link_to_a_graded_receipt(visit, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        TEXT.replace("Split the catalog.", "<img src=x onerror=alert(1)>"), "utf-8"
    )
    teacher = visit("#v=2&view=teach")
    teacher.page.set_input_files("#mission-file", path)
    link = teacher.page.get_attribute("#play-own", "href")
    assert "The mission is sound" in teacher.text("#check")
    student = visit("#" + link.partition("#")[2])
    student.press("#predict-1")
    student.press("#hint")
    assert "<img src=x" in student.text("#hints")
    student.solve(MISSION.stages[0])
    student.press("#show-receipt")
    receipt, mission = (
        student.text("#receipt"),
        mission_files.read_own("mine", path.read_text("utf-8")),
    )
    assert receipts.grade(receipt, {mission.name: mission})[:4] == (
        "pass",
        "Too big for one",
        "The same",
        "no",
    )
    assert receipts.grade(receipt.replace("swarm", "supervisor"), {mission.name: mission}).result == "fail"
