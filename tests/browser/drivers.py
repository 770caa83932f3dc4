"""Firefox and WebKit, through WebDriver. Playwright drives only its own patched builds of them."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common import JavascriptException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.visit import CAUGHT_UP, FOLLOW

os.environ.setdefault("SE_AVOID_STATS", "true")  # or Selenium reports each download of a driver
# WebKit's driver cannot read the console. An error before this is in place stops the start.
WATCH = """window.complaints = [];
addEventListener("error", ({ message }) => complaints.push(message));
addEventListener("unhandledrejection", ({ reason }) => complaints.push(String(reason)));
console.error = (...said) => complaints.push(said.join(" "));"""


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = shutil.which("firefox-esr") or ""
    options.set_preference("network.cookie.cookieBehavior", 1)  # a frame from another site gets no storage
    path = shutil.which("geckodriver") or shutil.which("geckodriver", path=Path(sys.executable).parent)
    with webdriver.Firefox(options, webdriver.FirefoxService(path)) as driver:
        yield driver


@contextmanager
def screen():
    """The name of a new X display that nobody sees. WebKitGTK has no headless mode."""
    command = "Xvfb", "-displayfd", "1", "-screen", "0", "1440x1000x24"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@contextmanager
def webkit():
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        pytest.fail(
            "The WebKit tests need Linux, with WebKitWebDriver and Xvfb (in Debian and Ubuntu, the packages "
            "webkit2gtk-driver and xvfb). To leave them out: PYTEST_ADDOPTS='-k \"not webkit\"' make test",
            pytrace=False,
        )
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr").glob("lib*/**/webkit*gtk-*/MiniBrowser"), ""))
    options.add_argument("--automation")
    with screen() as display:
        # With no graphics card, compositing would take more CPU than the lab does.
        environment = os.environ | {
            "DISPLAY": display,
            "GDK_BACKEND": "x11",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        service = webdriver.WebKitGTKService(env=environment)
        with webdriver.WebKitGTK(options, service) as driver:
            yield driver


class Reader:
    """One reader in either browser."""

    def __init__(self, driver):
        self.driver = driver
        driver.set_window_size(1440, 1000)

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def wait_for(self, condition):
        waiting = WebDriverWait(self.driver, 120, 0.1, [JavascriptException])  # the page may be changing
        return waiting.until(lambda _: self.evaluate(condition), condition)

    def wait_for_start(self):
        self.wait_for("!window.complaints && document.documentElement?.dataset.labState")
        self.driver.execute_script(WATCH)
        self.wait_for("document.documentElement.dataset.labState !== 'loading'")
        assert self.evaluate("document.documentElement.dataset.labState") == "ready", self.text(
            "#start-words"
        )
        self.settle()

    def settle(self):
        self.wait_for(CAUGHT_UP)
        assert self.evaluate("complaints") == []

    def go(self, fragment):
        self.driver.execute_script(f"return ({FOLLOW})(arguments[0])", fragment)
        self.settle()

    def text(self, selector):
        return self.find(selector).text

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def press(self, selector):
        self.find(selector).click()
        self.settle()

    @property
    def digest(self):
        return self.evaluate("document.documentElement.dataset.labDigest")
