"""The built site, under a sub-path of a plain file server, in real browsers."""

import shutil
from contextlib import ExitStack
from functools import cache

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
def known_site(new_site):
    """Gives the same address to the nth reader of every test, who resumes from the snapshot stored there."""
    return cache(lambda reader: new_site())


@pytest.fixture(scope="session")
def profile(chromium, known_site):
    """Gives the profile with or without touch. It keeps one lab open, whose process later tabs share.

    So they share its compiled WebAssembly, which is over half the CPU of a start. Each has its own Python.
    """

    @cache
    def started(touch):
        context = chromium.new_context(has_touch=touch, is_mobile=touch)
        Visit(context, known_site(0)).load("#v=2")
        return context

    return started


@pytest.fixture
def visit(profile, known_site, new_site):
    """Opens the lab with no progress. A console error or a request to another origin fails the test.

    For a first visit, with nothing stored at all, give an `address`, or None and then `load` it.
    """
    visits, leaving = [], ExitStack()

    def open_lab(fragment="", *, address=None, wait=True, **options):
        first = address is not None or fragment is None
        address = address or (new_site() if first else known_site(len(visits)))
        visits.append(opened := Visit(profile(options.get("hand") == "touch"), address, **options))
        leaving.callback(opened.leave, forget=first)
        if fragment is not None:
            opened.load(fragment, wait)
        return opened

    with leaving:
        yield open_lab
    assert [each.complaints for each in visits] == [[]] * len(visits)
