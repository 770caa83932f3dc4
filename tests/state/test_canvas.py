import html
import json
import random
import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import lab
from lab.analysis.improving import improving
from lab.benches.architectures.design_files import DESIGNS
from lab.cli import listings
from lab.core.jobs import finish
from lab.core.run import Run
from lab.state.links import read_link
from lab.ui import design_exports
from lab.ui.canvas import percentages
from tests.benches.odd_designs import ODD
from tests.state.tab import Tab

ROUTER = "lead\tagent\trouter", "count\tagent\t8"
NAME = '"]; <b>x</b> direction LR'
HOSTILE = {"title": "var(--ink) </title>&", "entry": NAME, "agents": {NAME: {"tools": "all"}}}


def drawn(*keys, link="#v=2&tasks=50"):
    tab = Tab(link).do("canvas", on=True)
    for key in keys:
        tab.do("edit", key=key)
    return tab


def actions(tab):
    canvas = tab.html.partition('id="stage"')[2].partition("</section>")[0]
    found = [json.loads(html.unescape(each)) for each in re.findall(r'data-action="([^"]*)"', canvas)]
    return [each for each in found if each["do"] == "select" or "key" in each]


def test_every_edit_is_measured_against_the_start_on_the_workload_as_it_is():
    tab = drawn(*ROUTER).type(tools=128)
    assert tab.session.baseline == tab.session.setup.change({"architecture": "single"})
    assert "Against where you started" in tab.text
    assert tab.type(architecture="swarm").do("edit", key="count\tpeer\t2").session.baseline.design == "swarm"


def test_undo_reload_back_and_a_link_all_keep_the_canvas():
    tab = drawn(*ROUTER)
    digest = tab.digest
    assert tab.do("undo").do("undo").session.setup.design == "single"
    tab.do("redo").do("redo")
    for again in tab.reload(), tab.do("show", view="model").go(-1), Tab(tab.link):
        assert (again.digest, again.session.baseline.design) == (digest, "single")
        assert 'id="cv-tree"' in again.html
    assert 'id="cv-tree"' not in tab.do("canvas", on=False).html
    assert (tab.digest, "edit=" in tab.link) == (digest, False)


def test_a_second_click_on_an_edit_that_has_gone_changes_nothing():
    tab = drawn(*ROUTER, "remove\trouter")
    assert tab.digest == tab.do("edit", key="remove\trouter").digest
    assert 'id="notice"' not in tab.html


def test_an_edit_that_would_break_the_design_is_not_offered_and_says_why():
    tab = drawn(*ROUTER).do("select", part=["link", "router", "agent"])
    assert "unlink\trouter\tagent" not in [each.get("key") for each in actions(tab)]
    assert "No link leads to it" in tab.text


def test_a_start_that_no_longer_suits_the_workload_is_not_compared():
    tab = drawn("hire\tagent\t7").do("canvas", on=False).do("canvas", on=True)
    tab.do("edit", key="remove\tsupport").type(domains=4)
    assert (tab.values["domains"], tab.session.baseline.values["domains"]) == (4, 8)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["single", DESIGNS.read(ODD["teams"]), DESIGNS.read(HOSTILE)])
def test_whatever_the_canvas_offers_works(start):
    tab, luck = drawn(link=f"#v=2&tasks=10&architecture={start}"), random.Random(3)
    for _ in range(40):
        offered = actions(tab)
        tab.ask(luck.choice([each for each in offered if "key" in each] * 3 + offered))
        ids = re.findall(r' id="(cv-[^"]*)"', tab.html)
        assert 'id="notice"' not in tab.html
        assert len(ids) == len({*ids})
        assert "<b>x" not in tab.html
        for measure in "dollars", "seconds":
            assert sum(map(int, re.findall(rf"meter {measure}[^>]*--share:(\d+)", tab.html))) == 100
    assert tab.session.steps.done


def test_a_design_found_in_traces_can_be_edited():
    tab = Tab("#v=2&view=system&tasks=50").do("example").wait("import").do("sandbox").do("canvas", on=True)
    found = tab.session.setup.design
    tab.do("edit", key="plan")
    assert found == tab.session.layers.files["architecture"] == tab.session.baseline.design
    assert "Planner" in tab.text


def test_a_challenge_is_played_on_the_canvas_with_its_own_models():
    tab = Tab("#v=2&mission=support-desk")
    entry = tab.conversation._visit.editor.canvas().design.entry
    tab.do("select", part=["agent", entry])
    assert re.findall(r'value="model\t[^\t]*\t([^"]*)"', tab.html) == ["lead", *tab.session.stage.models]
    assert "canvas-switch" not in tab.html
    assert tab.do("edit", key=f"lead\t{entry}\trouter").session.baseline == tab.session.stage.start
    assert Tab(tab.link).digest == tab.digest


def test_suggestions_do_not_follow_the_reader_into_a_challenge_or_its_next_part():
    tab = drawn().do("select", part=["improve"])
    assert "The best single edits" in tab.text
    assert "The best single edits" not in tab.do("mission", bench="architectures", name="budget-cut").text
    assert "The best single edits" in tab.do("select", part=["improve"]).type(architecture="swarm").text
    assert "The best single edits" not in tab.do("advance").text


def test_percentages_add_up():
    assert percentages([1, 1, 1, 0]) == [34, 33, 33, 0]
    assert percentages([0, 0]) == [0, 0]


def test_a_suggestion_does_what_it_says():
    tab = drawn(link="#v=2&architecture=supervisor&tools=256").do("select", part=["improve"]).wait()
    found = tab.conversation._visit.editor.canvas().improvements.result
    assert len({each.edit.design for each in found}) == 3
    for each in found:
        assert each.edit.words in tab.text
        assert each.comparison.difference(each.aim).verdict == "better"
        assert each.comparison.differences["success"].verdict != "worse"
    assert tab.do("edit", key=found[0].edit.key).digest == found[0].comparison.second.digest


def test_dropping_losing_models_early_saves_runs_and_changes_no_suggestion(monkeypatch):
    setup, runs = lab.run(architecture="hierarchy", verifier=True).setup, []
    monkeypatch.setattr("lab.analysis.improving.Run", lambda setup: runs.append(setup) or Run(setup))
    quick, count = [each.edit for each in finish(improving(setup))], len(runs)
    monkeypatch.setattr("lab.analysis.improving._middling", lambda _: [])
    assert [each.edit for each in finish(improving(setup))] == quick
    assert count < len(runs) - count


def test_the_first_suggestion_mends_a_design_that_never_works():
    first, *others = finish(improving(lab.run(tools=200, tool_limit=128).setup, ["gpt-5"]))
    assert first.aim.name == "success"
    assert all(each.comparison.second.metrics["success"].value > 0 for each in [first, *others])


def test_the_page_and_the_command_write_the_same_files(tmp_path):
    tab = drawn(*ROUTER, "hire\tagent\t0", link="#v=2")
    (path := tmp_path / "mine.toml").write_text(tab.download("save-design"))
    assert lab.run(architecture=path).digest == tab.digest
    for kind in "toml", "svg", "mermaid":
        printed = CliRunner().invoke(listings.designs, [str(path), "--as", kind]).output
        assert printed == tab.do("save-design", kind=kind).reply["download"]["text"]
    link = read_link(CliRunner().invoke(listings.designs, [str(path), "--as", "link"]).output)
    assert (link.setup, link.editing) == (tab.session.setup, tab.session.setup.design)


@pytest.mark.parametrize("part", [[], ["agent", "agent"], ["link", "router", "agent"], ["improve"]])
def test_a_design_can_be_taken_away_whatever_is_picked(part):
    shown = drawn(*ROUTER).do("select", part=part).html
    assert all(f'id="cv-{each}"' in shown for each in ("link", "toml", "svg", "mermaid", "embed"))


def test_a_drawn_supervisor_is_not_told_that_a_control_is_for_supervisors():
    assert "Supervisor or Hierarchy only" in drawn().text
    tab = drawn("lead\tagent\tsupervisor")
    assert "Supervisor or Hierarchy only" not in tab.text
    assert "set by your design" in tab.text
    tab.do("unfold", name="more-levers", on=True).do("find-lever", text="peers' tries")
    assert "a design that uses it, such as the built-in Swarm" in tab.text


def test_a_drawn_design_goes_into_an_embed():
    tab = drawn(*ROUTER).do("show", view="teach")
    embed = Tab("#" + tab.conversation._visit.teaching.source.partition("#")[2])
    assert embed.digest == tab.digest
    assert "canvas-switch" not in embed.html


@pytest.mark.parametrize("design", [*DESIGNS.names, ODD["teams"], HOSTILE])
def test_an_svg_needs_nothing_outside_itself(design):
    setup = lab.run(architecture=design, tasks=1).setup
    root = ElementTree.fromstring(design_exports.svg(setup))
    ids = {f"#{each.get('id')}" for each in root.iter()}
    assert {each.get("href") for each in root.iter() if each.get("href")} <= ids
    assert root.find("{*}title").text == setup.title
    values = [root.find("{*}style").text, *(value for each in root.iter() for value in each.attrib.values())]
    assert not [each for each in values if "var(" in each]


def test_mermaid_has_every_agent_and_link_and_names_stay_text():
    assert design_exports.mermaid(
        lab.run(architecture="hierarchy", domains=2, tasks=1).setup
    ).splitlines() == [
        "flowchart TD",
        '    user(["User"]) --> agent1',
        '    agent1["Supervisor"]',
        '    agent2["2 managers"]',
        '    agent3["2 specialists<br>Billing, Orders"]',
        '    agent1 -->|"Calls: summary"| agent2',
        '    agent2 -->|"Calls: summary"| agent3',
    ]
    text = design_exports.mermaid(lab.run(architecture=HOSTILE, tasks=1).setup)
    label = re.search(r'agent1\["(.*?)<br>', text)[1]
    assert re.fullmatch(r"([\w ]|#\d+;)+", label)
    assert "direction LR" not in text
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == NAME
