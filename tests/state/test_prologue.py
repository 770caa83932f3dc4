"""The prologue, a mission's growing screen, the map and the ending."""

import html
import re

import pytest

import lab
from lab import InputError, benches
from lab.missions import mission_files
from lab.missions.seeds import GRADING_SEEDS
from lab.state.links import Link
from tests.missions.test_own_missions import MISSION, TEXT
from tests.state.tab import FIRST_MISSION, Tab

BENCH = benches.load("architectures")
PROLOGUE, MISSIONS = mission_files.prologue(BENCH), mission_files.built_in(BENCH)
SCENES = len(PROLOGUE.stages)


def tiles(tab):
    return {
        name: float(value) for name, value in re.findall(r'data-metric="(\w+)" data-value="(.*?)"', tab.html)
    }


def panels(tab):
    return set(re.findall(r'<section id="([\w-]+)"', tab.html))


def solve(tab, mission, guess):
    tab.do("predict", choice=guess)
    for stage in mission.stages:
        tab.type(**stage.moves(stage.solution)).do("advance")


def test_each_scene_is_short_and_the_last_leads_into_the_first_mission():
    tab, words = Tab(), 0
    for index, scene in enumerate(PROLOGUE.stages):
        assert tab.session.scene is scene
        assert len(re.findall(r"[.?!](?: |$)", str(scene.story))) <= 2
        assert len(tiles(tab)) <= 3
        assert tab.html.count("data-next") == 1
        words += len(f"{scene.title} {scene.story}".split())
        tab.do("scene", index=index + 1)
    assert tab.session.mission is MISSIONS[0]
    assert words <= 220  # about a minute of reading


def test_the_scenes_show_what_their_words_say():
    tab = Tab("#v=2&mission=prologue&stage=4")
    few, many = tiles(tab), tiles(tab.type(tools=256))
    assert many["cost_per_1000_tasks"] > 5 * few["cost_per_1000_tasks"]
    assert many["success"] < few["success"] - 0.05
    alone, team = tiles(tab.do("scene", index=4)), tiles(tab.type(architecture="supervisor"))
    assert alone["success"] == many["success"] < team["success"] - 0.03
    assert team["cost_per_1000_tasks"] < alone["cost_per_1000_tasks"] / 2
    assert team["calls_per_task"] > alone["calls_per_task"]
    assert "fails silently: “lost detail”" in tab.do("scene", index=5).text


def test_the_parts_of_what_a_call_reads_add_up_to_the_runs():
    run = lab.run(tools=40, tasks=5, tool_search=True)
    for task in range(5):
        moments = [each for each in run.trace(task + 1).moments if not each.coordinates]
        assert sum(each.tokens_definitions for each in moments) == run.columns["tokens_definitions"][task]
        assert sum(each.tokens_prompt for each in moments) == run.columns["tokens_prompts"][task]


def test_a_returning_visitor_goes_on_from_where_they_were_and_never_starts_again():
    tab = Tab().do("scene", index=1).do("scene", index=2)
    assert Tab("", tab.progress).session.stage_index == 2
    assert Tab("", tab.do("scene", index=SCENES).progress).session.mission is MISSIONS[0]
    played = Tab(FIRST_MISSION).do("predict", choice=0).progress  # as a release without a prologue stored it
    assert Tab("", played).session.mission is MISSIONS[0]
    assert tab.go(-1).session.stage_index == 2


def test_a_scene_can_be_embedded_and_leads_no_further_than_the_prologue():
    tab = Tab("#v=2&mission=prologue&stage=5&embed=controls").type(architecture="supervisor")
    assert (tab.heard[-1]["type"], "stage" in panels(tab)) == ("result", True)
    assert tab.do("scene", index=SCENES - 1).session.embedding
    assert "data-next" not in tab.html


def test_a_mission_shows_what_it_needs_until_one_click_shows_everything():
    tab = Tab(FIRST_MISSION)
    assert panels(tab) == {"mission", "controls", "tiles", "stage"}
    assert list(tiles(tab)) == ["success", "cost_per_1000_tasks", "calls_per_task"]
    assert "noiseless" in tab.html
    tab.do("unfold", name="everything", on=True)
    assert panels(tab) > {"tasks", "side-by-side", "timeline", "failures", "export"}
    assert "noiseless" not in tab.html
    about_noise = Tab("#v=2&mission=assumption&unlock=true").html
    assert "noiseless" not in about_noise
    assert "Pin baseline" not in about_noise


def test_each_panel_figure_and_control_is_introduced_once_unless_the_prologue_has_shown_it():
    def parts(tab):
        return {*tiles(tab), *panels(tab), *tab.session.stage.controls} - {"mission", "controls", "tiles"}

    known = set().union(*(parts(Tab().do("scene", index=index)) for index in range(SCENES)))
    introduced, shown = [], set()
    for mission in MISSIONS:
        for index, stage in enumerate(mission.stages):
            tab = Tab(Link.to(stage.start, mission, index, unlocked=True).fragment())
            introduced += re.findall(r'class="introduction">(.*?)<', tab.html)
            shown |= parts(tab) - known
            assert len(introduced) == len(set(introduced)) == len(shown), mission.name
    assert f"Prompt caching: {BENCH.settings['caching'].help}" in map(html.unescape, introduced)


def test_a_win_points_to_its_debrief_once_with_or_without_everything():
    tab = Tab(FIRST_MISSION)
    assert "See why" not in tab.text
    assert tab.type(architecture="single").text.count("See why") == 1
    assert tab.do("unfold", name="everything", on=True).text.count("See why") == 1


@pytest.mark.parametrize("everything", [False, True])
def test_a_missions_tiles_are_the_figures_that_it_is_graded_on(everything):
    tab = Tab(FIRST_MISSION).do("unfold", name="everything", on=everything).type(architecture="single")
    runs = [lab.run(preset="original", tools=16, seed=seed).metrics for seed in GRADING_SEEDS]
    for name in "success", "cost_per_1000_tasks":
        assert tiles(tab)[name] == pytest.approx(sum(run[name].value for run in runs) / len(runs))
        assert tab.text.count(BENCH.metric(name).unit.show(tiles(tab)[name])) >= 2  # a tile, and the debrief


def test_every_lesson_on_the_articles_constants_is_tried_on_the_measured_ones():
    for mission in MISSIONS:
        assert mission.lesson.claims, mission.name
        assert not any("preset" in each.less.setup.starts for each in mission.lesson.claims)
    tab = Tab("#v=2&mission=cache&unlock=true").type(architecture="single", caching="warm")
    one, swarm = (
        sum(
            lab.run(architecture=name, seed=seed).metrics["cost_per_1000_tasks"].value
            for seed in GRADING_SEEDS
        )
        / 5
        for name in ("single", "swarm")
    )
    assert f"{'No' if one > swarm else 'Yes'}: ${one:.2f} against ${swarm:.2f}" in tab.text


def test_a_screen_and_a_lesson_do_not_make_a_teachers_mission_another():
    more = '\n[screen]\npanels = ["reads"]\n[lesson]\ntext = "Split it."\n'
    mission = mission_files.read_own("mine.toml", TEXT + more)
    assert (mission.name, mission.stages[0].focus.panels) == (MISSION.name, ("reads",))
    assert set(mission.former_names) == set(MISSION.former_names)
    with pytest.raises(InputError, match=r"screen: .*panel"):
        mission_files.read_own("mine.toml", TEXT + more.replace("reads", "raeds"))


def test_the_map_shows_every_mission_what_is_solved_and_what_comes_next():
    tab = Tab(FIRST_MISSION).type(architecture="single").do("show", view="benches")
    stops = dict(re.findall(r'id="mission-([\w-]+)"(.*?)</button>', tab.html, re.DOTALL))
    assert list(stops) == ["prologue", *(each.name for each in mission_files.all_built_in())]
    assert [name for name, stop in stops.items() if "done" in stop] == [MISSIONS[0].name]
    assert [name for name, stop in stops.items() if "aria-current" in stop] == [MISSIONS[1].name]
    assert tab.do("mission", bench="fanout", name="telephone").session.mission.title == "The telephone game"


def test_the_bench_picker_keeps_the_kind_of_place():
    assert Tab(FIRST_MISSION).do("bench", name="team").session.mission.name == "fewest-agents"
    assert Tab("#v=2").do("bench", name="team").link == "#v=2&bench=team"
    assert Tab("#v=2&view=evidence").do("bench", name="team").link == "#v=2&bench=team&view=evidence"


def test_the_ending_has_each_lesson_the_wrong_guesses_and_one_next_step():
    tab = Tab(FIRST_MISSION)
    for mission in MISSIONS:
        right = mission.prediction.right_choice()
        solve(tab, mission, (right + 1) % 3 if mission is MISSIONS[3] else right)
    assert tab.reload().session.view == "ending"
    assert all(mission.lesson.text in tab.text for mission in MISSIONS)
    assert "You guessed 7 of 8 right" in tab.text
    assert [each for each in MISSIONS if f"<h4>{each.title}</h4>" in tab.html] == [MISSIONS[3]]
    assert tab.html.count("button primary") == 1


def test_the_builder_embeds_a_scene_and_then_a_drawn_design():
    tab = Tab("#v=2&view=teach").do("embed", mission="prologue:3")
    assert "mission=prologue&amp;stage=4&amp;embed=" in tab.reload().text
    tab.do("sandbox").type(architecture="swarm").do("embed-design")
    assert "embed.html#v=2&amp;architecture=swarm&amp;embed=" in tab.text
