import pytest

from lab.missions import receipts
from tests.browser.test_look import AXE, OVERFLOW, VIOLATIONS


@pytest.mark.parametrize(("hand", "width"), [("mouse", 1440), ("touch", 360)])
def test_a_challenge_is_played_through_and_passed_on(visit, hand, width):
    options = {"hand": hand, "width": width, "reduced_motion": "reduce"}
    reader = visit("#v=2&view=benches", **options, permissions=["clipboard-read", "clipboard-write"])
    for step in "#mission-budget-cut", "#cv-agent-agent", "#cv-do-count-agent-5":
        reader.press(step)
    reader.press("#cv-close")
    reader.press("#advance")
    assert "Budget halved" in reader.text("#brief")
    assert "5 agents" in reader.text("#cv-tree")
    reader.press("#cv-agent-agent")
    reader.page.select_option("#cv-model", label="claude-haiku-4-5")
    reader.settle()
    reader.press("#cv-close")
    reader.press("#see-par")
    assert "claude-haiku-4-5" in reader.text("#par .pair > :first-child")
    assert receipts.grade(reader.page.text_content("#receipt"), {}).result == "pass"
    assert reader.page.evaluate(OVERFLOW) == 0
    reader.page.evaluate(AXE.read_text("utf-8"))
    assert reader.page.evaluate(VIOLATIONS) == []

    reader.press("#pass-on")
    friend = visit("#" + reader.page.evaluate("navigator.clipboard.readText()").partition("#")[2], **options)
    assert friend.digest == reader.digest
    assert "not your win" in friend.text("#borrowed")
