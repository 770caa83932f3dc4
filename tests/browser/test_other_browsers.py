"""What the other files check in Chromium, in brief, in Firefox and WebKit."""

import pytest
from lab.build import compiler

import lab
from lab.missions import receipts
from tests.browser import drivers
from tests.browser.test_offline import STORED
from tests.browser.test_teaching import COMPLETED, LISTENER, STORAGE, mission_embed
from tests.browser.visit import hosting
from tests.state.tab import runs_file
from tests.state.test_links import GOLDEN

MISSION = "#v=2&mission=over-engineering"


@pytest.fixture(params=["firefox", "webkit"])
def reader(request):
    with getattr(drivers, request.param)() as driver:
        yield drivers.Reader(driver)


def solve(reader):
    reader.press("#predict-1")
    reader.press("#setting-architecture-single")
    assert "Solved" in reader.text("#heading")
    assert reader.digest == lab.run(preset="original", tools=16).digest


def test_a_mission_links_and_an_import_work_and_outlast_a_reload_offline(reader, tmp_path):
    name, text = runs_file()
    (runs := tmp_path / name).write_text(text)
    with hosting(compiler.compiled(print)) as host:
        reader.driver.get(host.url + MISSION)
        reader.wait_for_start()
        solve(reader)
        reader.press("#advance")
        assert reader.text("#heading") == "The junk drawer"
        for link, digest in list(GOLDEN.items())[::6]:  # every browser runs the same WebAssembly
            reader.go(link)
            assert reader.digest == digest, link
        reader.go("#v=2&view=system&vary=architecture")
        reader.find("#files").send_keys(str(runs))
        reader.wait_for("document.getElementById('imported') && location.hash.includes('files=')")
        reader.settle()
        assert reader.digest == (fitted := lab.run(profile=lab.calibrate(runs).profile).digest)
        reader.wait_for(STORED)
    reader.evaluate("void setTimeout(() => location.reload())")  # a driver's own reload may skip every cache
    reader.wait_for_start()
    assert reader.digest == fitted
    reader.go("#v=2&mission=catalog-doubles")  # locked, unless the progress was kept
    assert reader.text("#heading") == "The junk drawer"


def test_an_embed_on_another_site_is_solved_and_tells_its_host(reader, site, tmp_path):
    (tmp_path / "index.html").write_text(LISTENER + mission_embed(site))
    with hosting(tmp_path) as host:
        reader.driver.get(f"http://localhost:{host.server_port}/")
        reader.driver.switch_to.frame(0)
        reader.find("#begin").click()
        reader.wait_for_start()
        assert reader.evaluate(f"({STORAGE})()") == (
            "SecurityError" if reader.driver.name == "firefox" else "allowed"
        )
        solve(reader)
        reader.driver.switch_to.default_content()
        assert receipts.grade(reader.wait_for(COMPLETED)["receipt"], {}).result == "pass"
