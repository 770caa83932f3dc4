"""The article's model differs from the defaults in many settings, and is still told in a few words."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner

import lab
from lab.benches.architectures import BENCH
from lab.cli import main
from lab.core.setup import Setup
from lab.missions import mission_files
from lab.state.links import Link, read_link
from lab.ui.report import command
from tests.state.tab import Tab

ORIGINAL = Setup(BENCH).change({"preset": "original"})
CHANGED = [name for name, _ in ORIGINAL.changes]


def invoke(line):
    result = CliRunner().invoke(main, shlex.split(line.removeprefix("swarm-lab")), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize("mission", mission_files.built_in(BENCH), ids=lambda mission: mission.name)
def test_a_mission_says_its_preset_and_its_link_holds_only_the_moves(mission):
    for index, stage in enumerate(mission.stages):
        link = Link.to(stage.solution, mission, index)
        keys = {*re.findall(r"[#&]([\w-]+)=", link.fragment())} - {"v", "mission", "stage"}
        assert keys <= {BENCH.settings[name].flag for name in stage.controls}
        assert read_link(link.fragment()) == link
        assert stage.start.command().startswith("swarm-lab run --preset original")
    tab = Tab(f"#v=2&mission={mission.name}&unlock=true").do("unfold", name="everything", on=True)
    assert "Original preset. Exactly the source article's model." in tab.text
    assert re.search(r'id="locked".*?</p>', tab.html, re.DOTALL)[0].count("·") < 8


def test_a_command_and_a_title_name_the_preset():
    setup = ORIGINAL.change({"tools": 128})
    assert setup.command() == "swarm-lab run --preset original --tools 128"
    assert setup.words() == Setup(BENCH).change({"tools": 128}).words() + " · Original preset"
    assert invoke(setup.command()).stderr == ""


@pytest.mark.parametrize("count", [1, len(CHANGED) // 2, len(CHANGED) - 1])
@pytest.mark.parametrize(("preset", "other"), [("original", Setup(BENCH)), ("realistic", ORIGINAL)])
def test_the_preset_is_known_again_however_many_of_the_others_values_are_typed(preset, other, count):
    layers = Tab("#v=2").session.layers.change({"preset": preset})
    layers = layers.change({name: other.values[name] for name in CHANGED[:count]})
    assert read_link(Link(layers).fragment()).layers == layers
    settings = json.loads(invoke(layers.setup.command() + " --tasks 1 --json").stdout)["settings"]
    assert settings == layers.setup.to_dict()["settings"]


@pytest.mark.parametrize("workload", BENCH.shorthands["workload"].options)
@pytest.mark.parametrize(("first", "then"), [("original", "realistic"), ("realistic", "original")])
def test_changing_the_preset_keeps_the_workload(workload, first, then):
    before, after = (lab.run(preset=preset, workload=workload).setup for preset in (first, then))
    assert before.change({"preset": then}) == after
    assert lab.run(link=Link.to(before).fragment(), preset=then).setup == after
    assert read_link(Link.to(before).fragment()).layers.change({"preset": then}).setup == after


def test_a_preset_holds_no_searched_setting_still():
    layers = read_link("#v=1&vary=caching&tasks=50").layers
    assert command(layers) == "swarm-lab recommend --preset original --tasks 50 --vary caching"
    assert lab.recommend(preset="original", vary="caching", tasks=50).question.vary == ("caching",)
