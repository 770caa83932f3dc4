import io
import sys

import pytest

from lab.cli import shared, terminal


@pytest.fixture(autouse=True)
def all_work_is_long(monkeypatch):
    monkeypatch.setattr(shared, "LONG_WORK_SECONDS", -1)


def test_a_pipe_gets_no_progress(command):
    result = command("run --tasks 20")
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_terminal_gets_a_labelled_bar(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def job():
        yield 0.5
        return "done"

    monkeypatch.setattr(sys, "stderr", terminal.Escaping(screen := Terminal()))
    assert shared.work(job(), "Sweeping") == "done"
    assert all(words in screen.getvalue() for words in ("Sweeping", "50%", "100%"))
