"""Playwright cannot drive a stock Firefox, so this goes through Marionette, Mozilla's own driver."""

import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from tests.browser.visit import CAUGHT_UP
from tests.state.test_links import GOLDEN


@pytest.fixture
def firefox(playwright, tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox") or playwright.firefox.executable_path
    driver = Marionette(
        bin=path, headless=True, port=0, workspace=str(tmp_path), gecko_log=str(tmp_path / "log")
    )
    driver.start_session()
    yield driver
    driver.cleanup()


def test_firefox_plays_a_mission_with_the_same_digests(firefox, site):
    def wait_for(condition):
        Wait(firefox, timeout=90, interval=0.02).until(
            lambda _: firefox.execute_script(f"return {condition}"), message=condition
        )

    firefox.navigate(site)
    for control in "skip", "predict-1", "setting-architecture-single", "advance":
        wait_for(CAUGHT_UP)
        firefox.find_element(By.ID, control).click()
    wait_for(CAUGHT_UP)
    assert firefox.find_element(By.ID, "heading").text == "The junk drawer"
    for link, digest in GOLDEN.items():
        firefox.navigate(site + link)
        wait_for(f"document.documentElement.dataset.labDigest === '{digest}' && {CAUGHT_UP}")
