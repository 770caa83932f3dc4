"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from lab.cli import main
from lab.state.opening import follow
from lab.state.session import Session
from scripts import guide

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})
    for line in re.findall(r"^swarm-lab (?!play)(.*)", text, re.MULTILINE):
        assert CliRunner().invoke(main, shlex.split(line, comments=True)).exit_code == 0, line
    targets = re.findall(r"]\((?!http)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_teaching_guide_is_current_and_its_links_open_as_they_say():
    text = guide.GUIDE.read_text("utf-8")
    assert text == guide.guide(), "Run python -m scripts.guide"
    for link in re.findall(r"]\(http://127.0.0.1:8642/(#.*?)\)", text):
        session = Session()
        follow(session, link)
        assert (session.notice, bool(session.mission)) == ("", "mission=" in link), link
