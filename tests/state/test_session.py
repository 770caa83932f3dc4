import re

import pytest

import lab
from lab import InputError
from lab.missions import receipts
from lab.missions.progress import Progress
from lab.state.links import Link, opening
from tests.missions.test_own_missions import MISSION, TEXT
from tests.state.tab import FIRST_MISSION, Tab

WINNING = "#v=1&mission=over-engineering&stage=1&tools=16"


def drag(tab, *stops):
    for index, tools in enumerate(stops, 1):
        tab.do("change", name="tools", value=tools, settled=index == len(stops))


def test_a_whole_drag_is_one_change_and_one_step_to_undo():
    tab = Tab("#v=2")
    drag(tab, 72, 80, 88)
    assert tab.session.baseline.values["tools"] == 64
    drag(tab, 96, 88)
    assert tab.session.baseline.values["tools"] == 64
    assert tab.do("undo").link == "#v=2"
    assert tab.session.baseline.values["tools"] == 88
    assert tab.do("redo").link == "#v=2&tools=88"


def test_undo_goes_to_where_the_change_was_made_and_a_new_change_ends_redo():
    tab = Tab("#v=2").type(tools=128).do("bench", name="fanout")
    assert tab.do("undo").link == "#v=2"
    assert tab.type(breadth=3).do("redo").link == "#v=2&breadth=3"


def test_a_pinned_baseline_stays_and_travels_in_the_link():
    tab = Tab("#v=2&event=overlap&domain-sizes=9x100,8x90").do("pin", on=True).type(tools=16).type(tools=32)
    assert (
        Tab(tab.link).session.baseline == tab.session.baseline == Tab(tab.link).type(tools=64).session.setup
    )
    assert "seed 1" not in tab.text.partition("Against")[2][:200]
    assert "on other tasks (600 tasks, seed 1)" in tab.do("new-seed").text
    assert Tab(Tab("#v=2").do("pin", on=True).link).session.baseline


def test_limits_and_setups_outlast_other_benches_missions_and_a_reload():
    tab = Tab("#v=2&view=system&user-turns=2&measured=user-turns:1:3:40").type(min_success="80%", tools=200)
    question = tab.session.layers.question
    assert Tab(tab.do("sandbox").link).session.layers.question == question
    tab.do("bench", name="fanout").do("play").reload().do("bench", name="architectures").do("sandbox")
    assert (tab.session.layers.question, tab.values["tools"]) == (question, 200)


def test_back_and_forward_move_between_places_and_keep_the_newest_change():
    tab = Tab("#v=2").do("show", view="system").go(-1).type(tools=200).go(1)
    assert tab.link == "#v=2&view=system&tools=200"


def test_back_from_someone_elses_link_finds_ones_own_setup():
    tab = Tab("#v=2").type(tools=200).follow("#v=2&breadth=4")
    assert (tab.link, tab.go(-1).link, tab.go(1).link) == (
        "#v=2&breadth=4",
        "#v=2&tools=200",
        "#v=2&breadth=4",
    )


def test_each_place_in_one_batch_of_actions_gets_an_entry():
    tab = Tab().ask({"do": "open", "fragment": ""}, {"do": "sandbox"}, {"do": "show", "view": "model"})
    assert [each["link"][:12] for each in tab.entries] == ["#v=2&mission", "#v=2", "#v=2&view=mo"]


def test_an_error_on_the_page_names_the_label_and_one_in_a_link_its_key():
    assert "“Breadth” must be at most “Domains” (8)" in Tab("#v=2").type(breadth=9).text
    assert "“Success at least” must be from 0% to 100%, not '{}%'" in Tab("#v=2").type(min_success="{}%").text
    assert "min-success must be" in Tab("#v=2&min-success=7").text


def test_a_locked_control_says_what_an_event_makes_of_it():
    assert "locked, 256 with events" in Tab("#v=2&tools=128&event=catalog&embed=controls&lock=tools").text


def test_missions_unlock_in_order():
    tab = Tab(FIRST_MISSION)
    assert "Finish the earlier" in tab.do("mission", bench="architectures", name="catalog-doubles").text
    assert tab.type(architecture="single").do("advance").session.mission.name == "catalog-doubles"


def test_a_link_to_a_locked_mission_opens_its_setup_in_the_sandbox():
    tab = Tab("#v=2&mission=deadline")
    assert (tab.session.mission, tab.values["breadth"]) == (None, 3)
    assert "not reached" in tab.text


def test_a_mission_refuses_what_it_locks():
    assert "does not allow" in Tab(FIRST_MISSION).type(read_price=0).text


def test_stored_progress_opens_whole():
    stored = (
        '{"format": 1, "missions": {"architectures/over-engineering": {"prediction": 2, "cleared": 1}, '
        '"another/mission": {"cleared": 3}}}'
    )
    progress, mission = Progress.read(stored), Tab(FIRST_MISSION).session.mission
    assert (progress.finished(mission), progress.prediction(mission), progress.text()) == (True, 2, stored)


@pytest.mark.parametrize("stored", ["{", "[]", '{"format": 9}', '{"format": 1, "missions": {"a": 1}}'])
def test_damaged_progress_is_refused(stored):
    with pytest.raises(InputError):
        Progress.read(stored)


def test_a_mission_takes_one_guess():
    tab = Tab(FIRST_MISSION).do("new-seed").do("predict", choice=2).do("predict", choice=0)
    assert tab.session.progress.prediction(tab.session.mission) == 2


@pytest.mark.parametrize("way_back", ["reset", "undo"])
def test_a_forfeited_guess_stays_forfeited(way_back):
    tab = (
        Tab(FIRST_MISSION)
        .type(architecture="swarm")
        .do(way_back)
        .do("new-seed")
        .reload()
        .do("predict", choice=0)
    )
    assert "Guess first" not in tab.text
    assert "/guess0/" in tab.type(architecture="single").text


def test_nothing_shows_another_designs_results_before_the_guess():
    tab = Tab(FIRST_MISSION).do("unfold", name="everything", on=True).do("survive")
    giveaways = 'id="lane-single"', 'id="survive"', 'id="survival"'
    assert not any(each in tab.html for each in giveaways)
    assert all(each in tab.do("predict", choice=0).do("survive").html for each in giveaways)


def test_a_friends_winning_link_is_no_win_and_leaves_the_guess():
    tab = Tab(WINNING).do("new-seed").do("advance")
    assert (tab.progress, tab.values["architecture"]) == ("", "single")
    assert "Guess first" in tab.text
    assert "not your win" in tab.text
    assert "You called it" in tab.do("reset").do("predict", choice=0).type(architecture="single").text


def test_back_after_forgetting_solves_nothing():
    tab = Tab(FIRST_MISSION).type(architecture="single").do("show", view="model").do("forget-progress")
    tab.do("undo").go(-1).go(-1).reload()
    assert (tab.progress, tab.session.won) == ("", False)


def test_a_teachers_mission_keeps_its_receipt_and_gives_the_play_tab_back():
    link = opening(MISSION).fragment()
    tab = Tab(link).do("predict", choice=0).type(architecture="swarm")
    receipt = receipts.write(MISSION, 0, MISSION.stages[-1].solution)
    assert 'id="advance"' not in tab.html
    assert receipt in Tab(link, tab.progress).text
    assert receipt in tab.do("restart").reload().text
    assert not tab.session.won
    assert tab.do("play").session.mission.name == "over-engineering"


def test_the_builder_adds_no_history_and_outlasts_a_reload():
    tab = Tab("#v=2&view=teach").do("embed", bench="fanout").do("embed-panel", panel="controls", on=False)
    tab.drop(("mine.toml", TEXT), then="own-mission").do("embed", theme="dark").wait()
    before = tab.text
    assert "The mission is sound" in before
    assert "embed=controls,tiles,stage,grid" in before
    assert (tab.reload().wait().text, len(tab.entries)) == (before, 1)
    tab.drop(("worse.toml", "format ="), then="own-mission").do("embed", theme="light").wait()
    assert "worse.toml" in tab.text
    assert "is sound" not in tab.text


def kinds(messages):
    return [each["type"] for each in messages]


def test_a_hosts_link_takes_only_the_locks_that_suit_it():
    start = "#v=2&embed=tiles&lock=architecture,seed"
    tab = Tab(start)
    tab.tell(link="#v=2&tools=16")
    assert tab.session.embedding.locked == ("architecture", "seed")
    assert kinds(tab.tell(link="#v=2&bench=fanout")) == ["result"]
    (tab := Tab(start)).tell(link="#v=2&mission=over-engineering")
    assert (tab.session.embedding.locked, tab.session.embedding.panels) == ((), ("controls", "tiles"))


def test_a_refused_set_changes_nothing():
    tab = Tab("#v=2&embed=tiles")
    before = tab.session.state
    assert kinds(tab.tell(link="#v=2&tools=16", settings={"breadth": 99})) == ["error"]
    assert tab.session.state is before


def test_a_reader_cannot_undo_a_hosts_set():
    (tab := Tab("#v=2&embed=tiles")).tell(settings={"tools": 16})
    assert tab.type(tools=32).do("undo").do("undo").values["tools"] == 16


def test_a_hosts_preset_replaces_its_links_numbers_and_reset_keeps_it():
    tab = Tab("#v=2&call-seconds=9&embed=controls")
    tab.tell(settings={"preset": "original"})
    assert tab.type(call_seconds=5).do("reset").values["call_seconds"] == 1.2


def test_a_host_hears_each_solve_once():
    tab = Tab("#v=2&mission=over-engineering&embed=controls")
    for design in "single", "swarm", "single":
        tab.type(architecture=design).do("new-seed")
    assert kinds(tab.heard).count("completed") == 2


def test_a_host_hears_of_a_typo_in_the_address_and_can_go_on():
    tab = Tab("#v=2&tols=16&embed=tiles")
    assert "Did you mean tools" in tab.heard[0]["message"]
    assert kinds(tab.tell(settings={"tools": 16})) == ["result"]


def test_an_embed_cannot_reach_the_readers_own_work():
    tab = Tab("#v=2").type(tools=200).follow("#v=2&embed=tiles").do("undo")
    assert tab.session.setup == Link.to(Tab("#v=2").session.setup).setup
    assert tab.go(-1).values["tools"] == 200


def test_a_change_paints_the_chosen_design_first_and_then_what_its_link_loads():
    tab = Tab("#v=2&seed=77").type(tools=201)
    cost = lab.run(seed=77, tools=201).metrics["cost_per_1000_tasks"].value
    assert f'data-value="{cost}"' in tab.first
    assert "Side by side" not in tab.first
    assert "data-as-before" not in tab.html
    rivals = re.compile(r'<section id="side-by-side".*?</section>', re.DOTALL)
    assert rivals.search(tab.html)[0] == rivals.search(Tab(tab.link).html)[0]


def test_a_faulty_count_of_samples_is_named():
    assert "samples of user-turns must be a count" in Tab("#v=2&measured=user-turns:1:3:many").text
