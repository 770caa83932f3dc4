import random

import pytest

from lab import benches
from lab.core.run import Run
from lab.core.setup import Setup
from lab.intake.fitting.trial import TOTALS
from lab.intake.totals import fit_totals

BASE = Setup(benches.load("architectures")).change({"caching": "warm", "reading_call": False})


def means(setup):
    """On other luck than the fit met."""
    outcomes = Run(setup.change({"tasks": 6000, "seed": 77})).outcomes
    return {name: float(column(outcomes).mean()) for name, column in TOTALS.items()}


def fitted(observed, **held):
    setup = fit_totals(observed, BASE.change(held), BASE.bench.resolve(held))
    assert setup.values.items() >= BASE.bench.resolve(held).items()
    return setup


def simulates(setup, observed, share=0.05):
    made = means(setup)
    for name, value in observed.items():
        margin = 0.03 if name == "success" else max(share * value, 0.3 * (name == "tool_calls"))
        assert made[name] == pytest.approx(value, abs=margin), name


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(25))
def test_any_subset_of_a_systems_totals_is_simulated(seed):
    chance = random.Random(seed)
    options = {
        "architecture": ["single", "single", "supervisor", "swarm", "router", "pipeline"],
        "breadth": [1, 2, 3],
        "fewest_steps": [1, 2],
        "most_steps": [2, 5, 9],
        "tools": [8, 30, 200],
        "prompt_tokens": [200, 5000],
        "result_tokens": [50, 2000],
        "output_tokens": [30, 300],
        "task_errors": [0, 0.3],
        "user_turns": [0, 1.3],
        "cache_coverage": [0, 0.5],
        "read_price": [1, 3],
    }
    truth = {name: chance.choice(values) for name, values in options.items()}
    observed = {name: value for name, value in means(BASE.change(truth)).items() if chance.random() < 0.6}
    held = {name: truth[name] for name in ("architecture", "breadth", "tools")}
    simulates(fitted(observed, **held), observed, 0.07)


def test_tokens_and_seconds_without_calls_give_a_small_system():
    observed = {"success": 0.67, "input_tokens": 2003, "output_tokens": 100, "latency_s": 3}
    setup = fitted(observed)
    simulates(setup, observed, 0.03)
    assert means(setup)["model_calls"] < 3


def test_held_sizes_decide_the_steps():
    setup = fitted({"total_tokens": 29_400}, tools=100, definition_tokens=130, breadth=1)
    simulates(setup, {"total_tokens": 29_400}, 0.03)


def test_output_that_is_never_read_again_is_reasoning():
    observed = {"model_calls": 5, "input_tokens": 900, "output_tokens": 4000}
    simulates(setup := fitted(observed), observed)
    assert setup.values["reasoning_tokens"] > 500


def test_a_named_model_keeps_its_prices_and_cost_sets_the_tokens():
    simulates(fitted({"cost": 0.4}, lead_model="gpt-5"), {"cost": 0.4})


def test_a_small_prompt_has_a_small_supervisor():
    assert fitted({"success": 0.9}, prompt_tokens=200).values["supervisor_prompt_tokens"] < 500


@pytest.mark.parametrize("success", [0, 1])
def test_a_team_may_always_or_never_succeed(success):
    simulates(fitted({"success": success}, architecture="swarm", difficulty=0), {"success": success})


def test_a_task_may_be_one_call_and_no_tool_step(monkeypatch):
    monkeypatch.setattr(BASE.bench.settings["most_steps"], "bounds", (0, 500))
    observed = {"success": 1, "model_calls": 1, "tool_calls": 0, "input_tokens": 64, "output_tokens": 2}
    made = means(fitted(observed, tools=2, domains=1, breadth=1))
    assert {name: made[name] for name in observed} == observed
