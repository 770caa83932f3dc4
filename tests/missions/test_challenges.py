import json

import pytest
from click.testing import CliRunner

from lab import InputError, benches
from lab.benches.architectures import design_files, edits
from lab.benches.architectures.models import PRICE_TABLE
from lab.cli import main
from lab.core.jobs import finish
from lab.missions import checking, grading, mission_files, receipts, search
from scripts.par import tightened
from tests.state.tab import Tab

BENCH = benches.load("architectures")
CHALLENGES = {each.name: each for each in mission_files.challenges(BENCH)}
DESK, BUDGET = CHALLENGES["support-desk"], CHALLENGES["budget-cut"]
HAIKU = "claude-haiku-4-5"
# A built-in design, and then the keys of the canvas's edits, with spaces for tabs.
SOLUTIONS = {
    "support-desk": [
        ("single", "skills agent"),
        ("swarm", "code_mode peer", "check peer"),
        ("router", "code_mode specialist", "tries router specialist"),
    ],
    "coding-agent": [
        ("single", "code_mode agent", "compaction agent mask"),
        ("supervisor", "sends supervisor specialist request", "code_mode specialist"),
        ("swarm", "sends peer peer reports", "code_mode peer"),
    ],
    "research-deadline": [
        ("supervisor", "parallel supervisor"),
        ("hierarchy", "parallel supervisor", "sends manager specialist request"),
        ("router", "tries router specialist", f"model specialist {HAIKU}", "check router"),
    ],
    "budget-cut": [
        ("swarm", f"model peer {HAIKU}"),
        ("supervisor", f"model specialist {HAIKU}", "code_mode specialist"),
        ("router", "kind router specialist handoff", f"model specialist {HAIKU}", "code_mode specialist"),
    ],
}
OWN = """format = 2
title = "Ours"
[start]
tasks = 40
domains = 2
[[stages]]
drawn = true
models = ["claude-haiku-4-5"]
story = "Too dear."
goals = [{ metric = "cost_per_1000_tasks", at_most = 60 }]
solution = { architecture = { entry = "a", agents.a = { tools = "all", code_mode = true } } }
debrief = "Cheaper."
[[stages]]
drawn = true
models = ["gpt-5-mini"]
event = { label = "Longer results", changes = { result_tokens = 4000 } }
story = "Dearer."
goals = [{ metric = "cost_per_1000_tasks", at_most = 30 }]
solution.architecture = { entry = "a", agents.a = { tools = "all", model = "gpt-5-mini" } }
debrief = "Done."
"""


def drawn(stage, design, *keys):
    setup = stage.start.change({"architecture": design})
    for key in keys:
        offers = {each.key: each for each in edits.offers(setup.effective, stage.models)}
        setup = setup.change({"architecture": offers[key.replace(" ", "\t")].edit().design})
    return setup


def edit(tab, *keys):
    for key in keys:
        tab.do("edit", key=key.replace(" ", "\t"))
    return tab


def halved():
    """At the budget cut, with a design that is not the author's."""
    return (
        Tab("#v=2&mission=budget-cut")
        .type(architecture="swarm")
        .do("edit", key="code_mode\tpeer")
        .do("advance")
    )


@pytest.mark.parametrize("name", CHALLENGES)
def test_each_starts_broken_and_its_event_breaks_the_obvious_design(name):
    first, last = CHALLENGES[name].stages
    assert checking.faults(CHALLENGES[name]) == []
    assert last.event
    assert last.start.design == first.solution.design
    assert "preset" not in first.start.starts


@pytest.mark.parametrize("name", CHALLENGES)
def test_three_designs_of_different_shapes_win_and_par_is_cheaper(name):
    stage = CHALLENGES[name].stages[-1]
    setups = [drawn(stage, *steps) for steps in SOLUTIONS[name]]
    assert [grading.missed(stage, each) for each in setups] == [""] * 3
    assert all(map(stage.allows, setups))
    tried, par = [search.tried(stage, each) for each in setups], search.tried(stage, stage.solution)
    assert len({each.shape for each in tried}) == 3
    assert not any(each.beats(par) for each in tried)


@pytest.mark.parametrize("name", CHALLENGES)
def test_par_holds_on_other_seeds_and_the_search_finds_nothing_much_better(name):
    stage = CHALLENGES[name].stages[-1]
    assert grading.passes(stage, stage.solution, tuple(range(1000, 1010)))
    stage = tightened(stage)
    best = finish(search.searching(stage, 35, stage.solution))[0]
    assert not best.beats(search.tried(stage, stage.solution)), "Run `python -m scripts.par`."


def test_the_search_finds_the_cheaper_model_and_keeps_to_its_budget():
    stage = mission_files.read_own("own.toml", OWN).stages[0]
    found = finish(search.searching(stage, 60))
    assert len({each.setup for each in found}) == len(found) == 60
    assert all(stage.allows(each.setup) and each.wins == grading.passes(stage, each.setup) for each in found)
    assert HAIKU in map(edits.model_of, design_files.load(found[0].setup.design).pools.values())


@pytest.mark.parametrize(
    ("agent", "link", "reason"),
    [
        ({"read_price": 0, "write_price": 0}, {}, "usual model"),
        ({"errors": 0}, {}, "usual model"),
        ({"slowness": 0}, {}, "usual model"),
        ({"list_price": 500}, {}, "usual model"),
        ({"context_window": 0}, {}, "usual model"),
        ({"cache_read": 0}, {}, "usual model"),
        ({"model": "gpt-6-luna"}, {}, "usual model"),
        ({"model": HAIKU, "list_price": 3}, {}, "usual model"),
        ({"prompt_tokens": 0}, {}, "instructions"),
        ({"prompt_tokens": {"setting": "output_tokens"}}, {}, "instructions"),
        ({"first_subtask": "own"}, {}, "cannot know"),
        ({}, {"definition_tokens": 0}, "usual sizes"),
        ({}, {"message_tokens": 0}, "usual sizes"),
        ({}, {"chosen_by": "code"}, "chosen by a model"),
    ],
)
def test_a_design_that_cheats_is_not_allowed_and_its_receipt_says_why(agent, link, reason):
    stage, links = DESK.stages[-1], [{"from": "peer", "to": "peer", "kind": "handoff"} | link]
    design = {"entry": "peer", "agents": {"peer": {"tools": "share"} | agent}, "links": links}
    setup = stage.start.change({"architecture": design})
    assert not stage.allows(setup)
    grade = receipts.grade(receipts.write(DESK, None, setup), {})
    assert (grade.result, reason in grade.reason) == ("fail", True)


def test_the_page_says_why_a_design_is_unfair():
    tab = Tab("#v=2&mission=budget-cut").type(architecture="openai-handoffs")
    assert tab.session.setup.design == "single"
    assert "usual sizes" in tab.text


def test_the_second_part_starts_from_the_players_design_after_a_reset_or_on_another_day():
    tab = halved()
    own = tab.session.setup
    assert own == drawn(BUDGET.stages[1], "swarm", "code_mode peer") != BUDGET.stages[1].start
    assert "Event: Budget halved" in tab.text
    assert edit(tab, "skills peer").do("reset").session.setup == own
    assert Tab("#v=2&mission=budget-cut", tab.progress).session.setup == own
    assert Tab("", tab.progress).do("mission", bench="architectures", name="budget-cut").session.setup == own


def test_finishing_shows_par_and_gives_a_receipt_that_holds_the_design():
    tab = halved()
    assert "beside par" not in tab.text
    edit(tab, f"model peer {HAIKU}")
    assert "Your design beside par" in tab.text
    assert "Par is ahead" in tab.text
    again = Tab("#v=2&mission=budget-cut", tab.progress)
    assert (again.session.won, again.session.setup) == (True, tab.session.setup)
    (receipt,) = receipts.find(again.text)
    assert receipt[3] == f"architecture={tab.session.setup.design}"
    assert receipts.grade(receipts.write(BUDGET, None, tab.session.setup).upper(), {}).result == "pass"
    assert edit(tab, "code_mode peer").do("undo").session.won


def test_a_saved_design_and_its_receipt_outlast_a_change_of_prices(monkeypatch):
    tab = edit(halved(), f"model peer {HAIKU}")
    receipt = receipts.write(BUDGET, None, tab.session.setup)
    for name, row in list(PRICE_TABLE["models"].items()):
        monkeypatch.setitem(PRICE_TABLE["models"], name, row | {"read": 9 * row["read"], "cache_minimum": 7})
    assert receipts.grade(receipt, {}).result == "pass"
    again = Tab("#v=2&mission=budget-cut", tab.progress)
    assert (again.session.won, again.digest) == (True, tab.digest)
    assert f"{HAIKU}, former prices" in again.text
    assert edit(again, "skills peer").session.setup != tab.session.setup
    assert not edit(again, f"model peer {HAIKU}").session.passes


@pytest.mark.parametrize(
    "path", sorted((BENCH.folder / "challenges").glob("*.toml")), ids=lambda path: path.stem
)
def test_no_start_or_goal_follows_the_price_table(path, monkeypatch):
    def rules():
        stages = mission_files.read_mission("", path.read_text("utf-8"), BENCH).stages
        return [(each.start, each.limits) for each in stages]

    before = rules()
    for name, row in list(PRICE_TABLE["models"].items()):
        monkeypatch.setitem(PRICE_TABLE["models"], name, row | {"read": 9 * row["read"]})
    assert rules() == before
    assert not any(word in path.read_text("utf-8") for word in ("lead_model", "worker_model"))


def test_a_design_that_outlasts_the_event_wins_at_once():
    tab = edit(Tab("#v=2&mission=budget-cut").type(architecture="swarm"), f"model peer {HAIKU}").do("advance")
    assert tab.session.progress.finished(BUDGET)
    assert "Budget halved: your design held" in tab.text


def test_a_friends_link_is_no_win_even_after_an_edit_or_a_win_of_ones_own():
    winner = edit(halved(), f"model peer {HAIKU}")
    friend = Tab(winner.link)
    assert (friend.session.mission, friend.session.passes) == (BUDGET, True)
    assert edit(friend, "code_mode peer").session.passes
    assert (friend.progress, "not your win" in friend.text, "beside par" in friend.text) == ("", True, False)
    assert not Tab(friend.link, winner.progress).session.won
    assert friend.do("restart").session.setup == BUDGET.stages[0].start


def test_a_friends_link_to_a_first_part_is_no_win_until_it_is_begun_again():
    friend = Tab(Tab("#v=2&mission=budget-cut").type(architecture="swarm").link)
    assert edit(friend, "code_mode peer").session.passes
    assert not friend.session.won
    assert edit(friend.reload(), "code_mode peer").progress == ""
    assert friend.do("restart").type(architecture="swarm").session.won


def test_challenges_leave_the_missions_and_their_progress_alone():
    missions = mission_files.built_in(BENCH)
    stored = {missions[0].key: {"cleared": 1, "prediction": 0}}
    tab = Tab("", json.dumps({"format": 1, "missions": stored}))
    assert (tab.session.mission, len(missions)) == (missions[1], 8)
    assert BUDGET.title not in tab.text
    assert BUDGET.title in tab.do("show", view="benches").text
    tab.do("mission", bench="architectures", name="budget-cut").type(architecture="swarm")
    assert json.loads(tab.progress)["missions"].items() > stored.items()
    assert tab.do("mission", bench="architectures", name=missions[1].name).session.mission is missions[1]
    assert tab.do("mission", bench="architectures", name="budget-cut").session.won


def test_a_teachers_challenge_is_sampled_and_offered_a_better_par(tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "SAMPLED", 30)
    (path := tmp_path / "own.toml").write_text(OWN)
    result = CliRunner().invoke(main, ["missions", "check", str(path), "--json"])
    (checked,) = json.loads(result.stdout)
    assert (result.exit_code, checked["faults"]) == (0, [])
    assert all(1 < each["shapes"] <= each["winners"] < each["designs"] == 30 for each in checked["stages"])
    old = next(line for line in OWN.splitlines() if line.startswith("solution.architecture"))
    before, after = (
        mission_files.read_own("own.toml", text).stages[-1]
        for text in (OWN, OWN.replace(old, checked["stages"][-1]["best"]))
    )
    assert search.tried(after, after.solution).beats(search.tried(before, before.solution))

    tab = edit(Tab(checked["link"]), f"model agent {HAIKU}").do("advance")
    assert "cannot be used after this event" in tab.text
    assert tab.session.setup == before.start


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"gpt-5-mini"', '"gpt-5-mimi"', "Did you mean gpt-5-mini"),
        ("drawn = true", "", "models is for a stage with drawn"),
        ('label = "Longer results", ', "", "event: label is missing"),
        ("result_tokens = 4000", "result_tokens = -1", "stage 2: result-tokens must be"),
        ("code_mode = true", "errors = 0", "The solution is not a fair design"),
    ],
)
def test_a_faulty_challenge_names_its_fault(old, new, named):
    with pytest.raises(InputError, match=named):
        mission_files.read_own("own.toml", OWN.replace(old, new))
