import json

import pytest
from click.testing import CliRunner

from lab.benches.architectures.design_files import DESIGNS, load
from lab.cli import main
from lab.state.links import read_link
from tests.benches.odd_designs import ODD
from tests.browser.test_look import AXE, OVERFLOW, VIOLATIONS

ROUTER = "agent-agent", "do-lead-agent-router", "do-count-agent-8", "close"
TEAM = (
    *("agent-agent", "do-lead-agent-supervisor", "do-count-agent-8", "do-lead-agent-manager", "close"),
    *("domain-agent-0", "do-hire-agent-0"),
    *("link-supervisor-manager", "do-sends-supervisor-manager-full", "close"),
)
FLAWS = """() => {
    const parts = [...document.querySelectorAll("#cv-tree :is(.node, li > .wire)")];
    const box = each => each.getBoundingClientRect(), tree = box(document.getElementById("cv-tree"));
    const cross = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const cut = each => each.scrollWidth > each.clientWidth + 1;
    return [
        ...parts.filter((a, at) => parts.slice(0, at).some(b => cross(box(a), box(b)))),
        ...parts.filter(each => box(each).left < tree.left || box(each).right > tree.right),
        ...[...document.querySelectorAll("#cv-tree :is(button, .meter)")].filter(cut),
    ].map(each => each.innerText);
}"""


def digest(*arguments):
    return json.loads(CliRunner().invoke(main, ["run", *arguments, "--json"]).output)["digest"]


@pytest.mark.parametrize(("hand", "width"), [("mouse", 1440), ("keyboard", 1440), ("touch", 360)])
def test_a_router_and_a_two_level_team_are_built_from_one_agent(visit, tmp_path, hand, width):
    reader = visit("#v=2", hand=hand, width=width, reduced_motion="reduce")
    reader.press("#canvas-switch")
    shapes = []
    for steps in ROUTER, TEAM:
        for step in steps:
            reader.press(f"#cv-{step}")
            assert hand != "keyboard" or reader.page.evaluate("!!document.activeElement.closest('#stage')")
        with reader.page.expect_download() as download:
            reader.press("#cv-toml")
        download.value.save_as(path := tmp_path / "design.toml")
        assert digest("--link", reader.link) == digest("--architecture", str(path)) == reader.digest
        shapes.append(
            [(each.source, each.target) for each in load(read_link(reader.link).setup.design).links]
        )
        assert reader.page.evaluate(OVERFLOW) == 0
        if steps is ROUTER:
            assert reader.digest == digest("--architecture", "router")
            reader.press("#cv-undo")
            reader.press("#cv-undo")
            assert reader.digest == digest()
    assert shapes == [
        [("router", "agent")],
        [("supervisor", "manager"), ("manager", "agent"), ("manager", "billing")],
    ]


def test_on_a_phone_the_part_being_edited_stays_in_sight(visit):
    reader = visit("#v=2&edit=true", hand="touch", width=360, height=640, reduced_motion="reduce")
    for step in TEAM[:4] + TEAM[7:9]:
        reader.page.locator(f"#cv-{step}").evaluate("each => each.scrollIntoView({ block: 'end' })")
        reader.page.dispatch_event(f"#cv-{step}", "click")
        reader.settle()
        figures, part, sheet = (
            reader.page.locator(each).bounding_box()
            for each in ("#pulse", "#cv-tree [aria-expanded=true]", "#cv-panel")
        )
        assert figures["y"] + figures["height"] <= part["y"] <= sheet["y"] - part["height"], step


@pytest.mark.parametrize(("theme", "width"), [("light", 360), ("dark", 1440)])
def test_axe_finds_nothing_on_the_canvas(visit, theme, width):
    link = "#v=2&architecture=supervisor&verifier=true&edit=true"
    reader = visit(link, color_scheme=theme, width=width, reduced_motion="reduce")
    reader.page.evaluate(AXE.read_text("utf-8"))
    check = VIOLATIONS.replace("axe.run(", 'axe.run("#stage", ')
    steps = (
        "agent-specialist",
        "join-specialist",
        "link-supervisor-specialist",
        "domain-specialist-1",
        "improve",
    )
    for step in *steps, "close":
        reader.press(f"#cv-{step}")
        reader.wait_for_work()
        assert reader.page.evaluate(check) == [], step


def test_the_largest_designs_can_be_read_at_every_width(visit):
    reader = visit("#v=2", reduced_motion="reduce")
    for name, design in ODD.items():
        reader.go(f"#v=2&architecture={DESIGNS.read(design)}&edit=true")
        assert reader.page.is_visible("#cv-tree")
        for width in 360, 768, 1024, 1440:
            reader.page.set_viewport_size({"width": width, "height": 900})
            assert (reader.page.evaluate(FLAWS), reader.page.evaluate(OVERFLOW)) == ([], 0), (name, width)
