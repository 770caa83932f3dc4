"""Designs, from the spans of their simulated tasks."""

import os
from pathlib import Path

import pytest

import lab
from lab.core.errors import InputError
from lab.core.jobs import finish
from lab.core.run import Run
from lab.intake import example
from lab.intake.calibration import calibrating
from lab.state.profiles import Profile
from tests.intake.round_trips import DEFAULTS, calibrated, random_system, runs_of, shape

SYSTEM = DEFAULTS.change({"tools": 24, "domains": 4, "breadth": 2})
TEAMS = "supervisor", "swarm", "router", "pipeline", "hierarchy", "langgraph-supervisor", "openai-handoffs"


def off(result, name):
    seen, made = result.check[name]
    return abs(made.value / seen.value - 1)


@pytest.mark.slow
@pytest.mark.parametrize("design", TEAMS)
def test_a_built_in_design_is_found_and_simulated(design):
    truth = SYSTEM.change({"architecture": design})
    result = calibrated(truth, 20)
    assert shape(result.setup) == shape(truth)
    assert result.setup.values["breadth"] == 2
    assert off(result, "calls_per_task") < 0.08
    assert off(result, "tokens_per_task") < 0.1
    assert result.profile.settings["architecture"] == result.design


@pytest.mark.parametrize("parallel", [False, True])
def test_calls_in_parallel_are_told_from_calls_in_turn(parallel):
    result = calibrated(SYSTEM.change({"architecture": "supervisor", "parallel": parallel}), 12)
    design = result.to_dict()["design"]
    assert design["links"][0].get("parallel", False) == parallel
    assert [pool["tools"] for pool in design["agents"].values()] == ["none", "share"]


def test_specialists_are_pooled_and_briefed_without_a_catalog():
    spans = example.span_file({"architecture": "supervisor", "supervisor_accuracy": 0.8}, 15).text
    design = finish(calibrating(runs_of(runs=spans))).to_dict()["design"]
    assert [(each["to"], each["sends"]) for each in design["links"]] == [("specialist", "summary")]


def test_too_few_tasks_still_show_the_design():
    result = finish(calibrating(runs_of(runs=example.span_file({"architecture": "supervisor"}, 2).text)))
    assert (result.profile, "too little" in result.notes[0]) == (None, True)
    assert "calls, in turn" in repr(result)


def test_a_found_design_is_saved_in_the_profile(tmp_path):
    profile = calibrated(SYSTEM.change({"architecture": "swarm"}), 10).profile
    profile.save(path := tmp_path / "mine.toml")
    assert Profile.of(path) == profile


def test_a_teams_extra_work_is_not_charged_to_a_single_agent():
    result = calibrated(SYSTEM.change({"architecture": "supervisor", "extra_work": 1}), 40, {"extra_work": 1})
    steps = Run(result.setup.change({"architecture": "single"})).outcomes["tool_choices"].mean()
    assert steps == pytest.approx(Run(SYSTEM).outcomes["tool_choices"].mean(), rel=0.12)


@pytest.mark.slow
def test_true_values_lie_inside_their_intervals_in_random_designs():
    inside = []
    for seed in range(12):
        try:
            truth = random_system(seed)
        except InputError:
            continue
        measured = calibrated(truth, 15).profile.measured
        inside += [each.low <= truth.values[each.name] <= each.high for each in measured]
    assert len(inside) > 40
    assert sum(inside) / len(inside) > 0.85


@pytest.mark.skipif("SWARM_LAB_SAMPLES" not in os.environ, reason="needs the frameworks' traces")
def test_real_frameworks_are_simulated_and_predicted_from_a_single_agent():
    folder = Path(os.environ["SWARM_LAB_SAMPLES"]).parent / "frameworks" / "traces"
    results = {path.name: lab.calibrate(path, catalog=folder / "tools.json") for path in folder.glob("*.gz")}
    single = results["langgraph.single.json.gz"].setup.change({"extra_work": 0})
    for name, result in results.items():
        assert max(off(result, "calls_per_task"), off(result, "tokens_per_task")) < 0.05, name
        outcomes = Run(single.change({"architecture": result.design or "single"})).outcomes
        tokens = (outcomes["tokens_read"] + outcomes["tokens_written"]).mean()
        assert tokens == pytest.approx(result.check["tokens_per_task"].observed.value, rel=0.1), name
