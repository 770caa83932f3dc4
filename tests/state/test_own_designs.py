"""A design of one's own, through every way in and out."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

import lab
from lab.benches import includes
from lab.cli import main
from lab.missions import mission_files, receipts
from lab.state.links import opening
from lab.ui.report import command as command_for
from tests.state.tab import Tab, tools_file
from tests.state.test_layers import answer, report_link

GUIDE = (Path(__file__).parents[2] / "docs/adding.md").read_text("utf-8")
DESK = re.search(r"front-desk.toml\n(.*?)```", GUIDE, re.DOTALL)[1]
MISSION = """format = 1
title = "Call a friend"
[start]
tools = 64
[[stages]]
story = "Try the desk."
controls = ["architecture"]
goals = [{ metric = "routing_loss", at_most = 0 }, { metric = "calls_per_task", at_least = 7.5 }]
solution = { architecture = "desk.toml" }
debrief = "It has {solution.architecture}."
"""


@pytest.fixture
def desk(tmp_path):
    (path := tmp_path / "desk.toml").write_text(DESK)
    return path


def command(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_a_file_a_table_a_link_a_profile_and_a_command_give_one_run(desk):
    digest = lab.run(architecture=desk).digest
    tab = Tab("#v=2").drop(("desk.toml", DESK), then="own-design")
    (profile := desk.with_name("mine.toml")).write_text('format = 2\n[typed]\narchitecture = "desk.toml"')
    (saved := desk.with_name("saved.toml")).write_text(tab.download("save-design"))
    ways = {"architecture": tomllib.loads(DESK)}, {"link": tab.link}, {"profile": profile}
    assert {lab.run(**way).digest for way in [*ways, {"profile": tab.profile}, {"architecture": saved}]} == {
        digest
    }
    assert tab.digest == Tab(tab.link).digest == digest != lab.run().digest
    assert digest in command(*tab.session.setup.command().split()[1:]).stdout
    assert "haiku" not in saved.read_text()  # a link holds prices, which cannot change under it
    assert (
        Tab("#v=2&view=system").drop(("mine.toml", profile.read_text()), ("desk.toml", DESK)).digest == digest
    )


def test_every_command_takes_the_file(desk):
    digest = lab.run(architecture=desk, breadth=3).digest
    swept = command("sweep", "--architecture", f"router,{desk}", "--breadth", "1:3", "--json").stdout
    assert digest in json.loads(swept)["cells"][2]["digests"].values()
    assert "Second: Front desk" in command("compare", "--versus", f"architecture={desk}").stdout
    assert "The money expert" in command("trace", "--architecture", desk, "--breadth", 8, "--task", 1).stdout
    assert {each.setup.title for each in lab.recommend(architecture=desk, tasks=30).designs} == {"Front desk"}
    assert command("run", "--architecture", desk, "--csv", desk).exit_code == 2


def test_a_link_opens_no_file(desk):
    with pytest.raises(lab.InputError, match="architecture must be"):
        lab.run(link=f"#v=2&architecture={desk}")


@pytest.mark.slow
def test_it_stays_in_the_menu_and_in_the_search():
    tab = Tab("#v=2&tasks=60").drop(("desk.toml", DESK), then="own-design")
    word = tab.values["architecture"]
    assert f'value="{word}"' in tab.type(architecture="swarm").reload().html
    found = answer(tab.type(architecture=word).do("show", view="system"))
    assert found.today.name == "Today: Front desk"
    assert "Single agent" in [each.name for each in found.designs]
    assert repr(found) in command(*shlex.split(command_for(tab.session.layers))[1:]).stdout
    tab.do("pick-design", changes={"architecture": "swarm"}, leaving=True).do("show", view="system")
    assert answer(tab).best.to_dict() == found.best.to_dict()
    report = tab.download("report")
    assert report == lab.report(lab.recommend(link=report_link(report)), "https://example.org/")


def test_a_mission_carries_its_design_to_a_graded_receipt(desk):
    (path := desk.with_name("mission.toml")).write_text(MISSION)
    file = includes.open_whole(path)
    mission = mission_files.read_own(file.name, file.text)
    assert command("missions", "check", path).exit_code == 0
    teacher = Tab("#v=2&view=teach").drop(("mission.toml", MISSION), then="own-mission")
    assert "Choose both files together" in teacher.text
    teacher.drop(("desk.toml", DESK), ("mission.toml", MISSION), then="own-mission")
    assert teacher.session.state.builder.own.name == mission.name
    student = Tab(opening(mission).fragment())
    student.type(architecture=re.search(r'value="(front-desk[^"]*)"', student.html)[1])
    receipt = re.search(r"SL1/\S*", student.text)[0]
    assert receipts.grade(receipt, {mission.name: mission}).result == "pass"


@pytest.mark.slow
def test_its_text_stays_text():
    marked = DESK.replace("Front desk", "<img src=x>").replace("One agent", "<img src=y>")
    marked = marked.replace("agents.money_expert", 'agents."<img {z}>"').replace("money_expert", "<img {z}>")
    tab = Tab("#v=2&tasks=60&breadth=8").drop(("desk.toml", marked), then="own-design").do("pin", on=True)
    pages = tab.type(tools=80).html, tab.do("show", view="system").wait().html, tab.download("report")
    assert all("<img" not in page and "&lt;img src=x" in page for page in pages)


def test_a_change_of_domains_that_it_cannot_take_is_refused_and_loses_nothing():
    tab = Tab("#v=2&view=system&tasks=60").drop(("desk.toml", DESK))
    before = tab.link
    assert "agents.desk: No domain is left" in tab.type(domains=2).text
    assert "does not suit the design" in tab.drop(tools_file("a.json"), tools_file("b.json")).text
    assert tab.link == before
