"""The built site, under a sub-path of a plain file server, in real browsers."""

import shutil
from contextlib import ExitStack

import pytest
from lab.build import compiler
from playwright.sync_api import sync_playwright

from tests.browser.visit import Visit, hosting

SUB_PATH = "courses/week 3/"


@pytest.fixture(scope="session")
def new_site(tmp_path_factory):
    """Gives the site's address on a new port: a new origin, for which a browser has stored nothing."""
    root = tmp_path_factory.mktemp("host")
    compiler.publish(root / SUB_PATH, print)
    with ExitStack() as hosts:
        yield lambda: hosts.enter_context(hosting(root)).url + SUB_PATH.replace(" ", "%20")


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def chromium(playwright):
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--process-per-site"]
    )
    yield browser
    browser.close()


@pytest.fixture(scope="session")
def profile(chromium, new_site):
    """A profile with one lab left open. Later tabs share its process, and so its compiled WebAssembly.

    Compiling is over half of the CPU that a start takes. Each tab still starts a Python of its own.
    """
    context = chromium.new_context()
    Visit(context, new_site()).load("#v=2")
    return context


@pytest.fixture
def visit(chromium, profile, new_site):
    """Opens the lab as a newcomer. A console error or a request to another origin fails the test."""
    visits, closing = [], ExitStack()

    def open_lab(fragment="", *, address=None, wait=True, **options):
        context = profile
        if options.get("hand") == "touch":  # which Playwright sets for a whole profile
            context = closing.enter_context(chromium.new_context(has_touch=True, is_mobile=True))
        visits.append(opened := Visit(context, address or new_site(), **options))
        closing.callback(opened.leave)
        if fragment is not None:
            opened.load(fragment, wait)
        return opened

    with closing:
        yield open_lab
    assert [each.complaints for each in visits] == [[]] * len(visits)
