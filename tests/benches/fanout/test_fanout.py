import math

import pytest
from hypothesis import given

import lab
from lab.benches.fanout import BENCH
from lab.benches.fanout.settings import FIT, SUBJECTS
from scripts import fit
from tests.benches.architectures.test_core_rules import agrees
from tests.strategies import setups

MANY = {"tasks": 563 * 200, "seed": 77}  # not the seed of the fit
CLEAN = {"timeouts": 0, "gaps": 0, "duplicates": 0, "correction": 0} | MANY
ODDS = FIT["skill"] / (1 - FIT["skill"])
ALONE = sum(count * ODDS * ease / (1 + ODDS * ease) for count, ease in SUBJECTS.values()) / 563


def figures(**settings):
    return lab.run("fanout", **settings).metrics


def test_the_defaults_give_the_published_scores():
    single, subagents, swarm = (figures(mode=mode, **MANY) for mode in ("single", "subagents", "swarm"))
    assert [each["success"].value for each in (single, subagents, swarm)] == pytest.approx(
        [0.263, 0.385, 0.707], abs=0.02
    )
    assert 563 * subagents["solved"].value == pytest.approx(373, abs=6)
    assert subagents["retention"].value == pytest.approx(0.555, abs=0.01)
    assert 563 * subagents["put_right"].value == pytest.approx(10, abs=2)
    assert subagents["cost_per_1000_tasks"].low > max(
        each["cost_per_1000_tasks"].high for each in (single, swarm)
    )


@pytest.mark.slow
def test_the_constants_are_what_the_script_finds():
    assert fit.exam() == pytest.approx(FIT, rel=0.01)


def test_load_divides_the_chance_of_solving():
    assert agrees(figures(mode="swarm", **CLEAN)["success"], ALONE)
    assert agrees(figures(mode="single", **CLEAN)["success"], ALONE / (1 + 562 / FIT["half_load"]))
    batched = figures(mode="subagents", merge="id", batch_size=1, **CLEAN)
    assert batched["success"] == figures(mode="swarm", **CLEAN)["success"]


@pytest.mark.parametrize(("size", "depth"), [(19, 1), (19, 3), (2, 1), (2, 2)])
def test_each_retelling_multiplies_the_loss(size, depth):
    merged = 0.8 / (1 + FIT["merge_strain"] * math.ceil(563 / size) ** (1 / depth))
    run = figures(mode="subagents", batch_size=size, merge_depth=depth, **CLEAN)
    assert agrees(run["retention"], 0.8 * merged**depth)


@pytest.mark.parametrize("retries", [0, 2])
def test_retries_follow_the_truncated_geometric_law(retries):
    run = figures(mode="swarm", retries=retries, events=["flaky"], **MANY)
    assert agrees(run["success"], ALONE * (1 - 0.3 ** (retries + 1)))
    assert agrees(run["tokens_per_task"], 1950 * (1 - 0.3 ** (retries + 1)) / 0.7, 1e-9)


def test_a_coverage_check_fills_gaps_and_drops_duplicates_but_cannot_see_garbling():
    sloppy = CLEAN | {"mode": "subagents", "merge": "id", "batch_size": 1, "events": ["sloppy"]}
    assert agrees(figures(**sloppy)["success"], 0.9 * ALONE)
    checked = figures(**sloppy, coverage_check=True)
    assert agrees(checked["success"], ALONE)
    assert (checked["duplicated"].value, round(figures(**sloppy)["duplicated"].value, 2)) == (0, 0.09)
    garbled = CLEAN | {"mode": "subagents", "garbled_share": 1}
    assert figures(**garbled, coverage_check=True)["success"] == figures(**garbled)["success"]


def test_questions_wait_for_a_free_agent():
    latency = lab.run("fanout", mode="swarm", timeouts=0, concurrency=100).columns["latency_s"]
    assert (latency[99], latency[100], latency[-1]) == (10, 20, 60)


@pytest.mark.parametrize("fault", ["gaps", "timeouts"])
@given(setups(BENCH, tasks=563))
def test_a_question_is_no_easier_for_having_been_missed(fault, setup):
    clean, faulty = (
        lab.Run(setup.change({"coverage_check": True, "events": [], fault: each})) for each in (0, 0.4)
    )
    assert (faulty.columns["success"] <= clean.columns["success"]).all()


@given(setups(BENCH, tasks=563))
def test_only_a_merge_delivers_an_answer_that_no_agent_found(setup):
    rows = lab.Run(setup.change({"coverage_check": True, "correction": 0, "events": ["flaky"]})).columns
    assert (rows["success"] <= rows["solved"]).all()
    assert (rows["solved"] <= rows["assigned"]).all()


def test_a_replay_loses_no_right_answer_after_a_wrong_one():
    run = lab.run("fanout", mode="subagents", merge="prose", paraphrase_loss=0.5, tasks=100)
    told = [" ".join(each.words for each in run.trace(task).moments) for task in range(1, 101)]
    wrong = [words for words in told if "It gets it wrong" in words]
    assert any("The wrong answer is left out" in words for words in wrong)
    assert [words for words in wrong if "The right answer" in words or words.count("gets it wrong") > 1] == []
