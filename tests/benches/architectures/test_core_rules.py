"""The engine against things that do not depend on it: figures, formulas, arithmetic and a plain loop."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings

import lab
from lab import benches
from lab.benches.architectures.levers import Levers
from lab.benches.architectures.mechanisms import Mechanisms
from lab.benches.architectures.model_settings import Models
from tests.benches.architectures import reference
from tests.benches.architectures.plain import FLAWLESS
from tests.strategies import setups

BENCH = benches.load("architectures")
original = partial(lab.run, preset="original")  # the article's model, which every figure here is worked for
DESIGNS = [
    {"architecture": "single"},
    {"architecture": "swarm"},
    {"architecture": "supervisor"},
    {"architecture": "supervisor", "handoff": "full"},
    {"architecture": "supervisor", "parallel": True},
    {"architecture": "supervisor", "handoff": "full", "parallel": True},
]
# Success, dollars per 1,000 tasks, the 94.5th and 95.5th percentiles of latency, and calls, from an
# independent implementation with other random numbers, on 400,000 tasks each.
# fmt: off
FIGURES = {
    (16, 2, False): [
        (.990, 170, 16.2, 16.2, 7.0), (.933, 196, 18.7, 18.7, 9.1), (.952, 208, 23.3, 23.3, 13.1),
        (.991, 265, 23.9, 23.9, 13.1), (.881, 189, 12.3, 13.1, 12.1), (.916, 217, 12.5, 13.3, 12.1)],
    (64, 1, False): [
        (.906, 162, 11.3, 11.3, 4.1), (.966, 109, 10.0, 10.0, 5.1), (.976, 125, 12.4, 12.4, 7.1),
        (.995, 140, 12.6, 12.6, 7.1), (.976, 125, 12.4, 12.4, 7.1), (.995, 140, 12.6, 12.6, 7.1)],
    (64, 2, False): [
        (.820, 288, 19.3, 19.3, 6.9), (.932, 216, 18.9, 18.9, 9.1), (.953, 230, 23.5, 23.5, 13.1),
        (.991, 286, 24.1, 24.1, 13.1), (.880, 210, 12.4, 13.2, 12.1), (.917, 239, 12.6, 13.3, 12.1)],
    (64, 2, True): [
        (.820, 287, 19.3, 19.3, 6.9), (.767, 224, 19.7, 20.2, 9.4), (.948, 237, 24.3, 25.1, 13.5),
        (.987, 294, 24.9, 25.6, 13.5), (.877, 218, 15.0, 15.0, 12.5), (.912, 246, 15.2, 15.2, 12.5)],
    (256, 4, False): [
        (.416, 1196, 44.6, 46.7, 10.4), (.727, 602, 38.0, 38.5, 16.2), (.758, 577, 47.1, 47.2, 23.5),
        (.821, 788, 49.4, 49.4, 23.5), (.599, 555, 15.5, 15.5, 22.2), (.649, 613, 15.6, 15.6, 22.2)],
}
# fmt: on
LEVERS = [
    *{*Levers.param, *Models.param, *Mechanisms.param} - {"name"},
    "domain_prompt_tokens",
    "domain_sizes",
    "reading_call",
    "handoff_tokens",
    "extra_work",
    "routing_slope",
    "write_seconds",
    "latency_spread",
]
PERFECT = FLAWLESS | {"dependency_share": 0}


def agrees(estimate, expected, rounding=0.0):
    """Within about four standard errors."""
    return abs(estimate.value - expected) <= 2.1 * estimate.margin + rounding


@pytest.mark.slow
@pytest.mark.parametrize("workload", FIGURES)
@pytest.mark.parametrize("design", range(len(DESIGNS)))
def test_agrees_with_independent_figures(workload, design):
    tools, breadth, overlap = workload
    success, cost, fastest, slowest, calls = FIGURES[workload][design]
    metrics = original(
        **DESIGNS[design], tools=tools, breadth=breadth, overlap=overlap, tasks=100_000
    ).metrics
    assert agrees(metrics["success"], success, 0.0005)
    assert agrees(metrics["cost_per_1000_tasks"], cost, 0.5)
    assert agrees(metrics["calls_per_task"], calls, 0.05)
    assert fastest - 0.05 <= metrics["latency_p95_s"].value <= slowest + 0.05


@pytest.mark.slow
@settings(max_examples=120)
@given(setups(BENCH, tasks=12, without=LEVERS))
def test_every_task_equals_the_plain_loop(setup):
    columns = lab.Run(setup).columns
    for index in range(setup.tasks):
        expected = reference.row(setup.effective, setup.seed, index + 1)
        assert columns["cause"][index] == expected.pop("cause")
        assert {name: columns[name][index] for name in expected} == pytest.approx(expected, rel=1e-4)


def subtask_survival(held):
    right = 0.995 - 0.08 * math.log(max(held / 16, 1))
    step = right / (right + (1 - right) * 0.25)
    return (step**2 + step**3 + step**4) / 3


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        (DESIGNS[0], subtask_survival(256) ** 3),
        (DESIGNS[1], (subtask_survival(32) * 0.72 * sum((0.28 * 0.65) ** n for n in range(6))) ** 3),
        (DESIGNS[2], (subtask_survival(32) * (1 - 0.12**3) * 0.98) ** 3),
        (DESIGNS[3], (subtask_survival(32) * (1 - 0.12**3)) ** 3),
        (DESIGNS[5], (subtask_survival(32) * (1 - 0.12**3)) ** 3 * (1 - 0.3 * 0.25) ** 2),
    ],
)
def test_success_follows_its_closed_form(design, expected):
    run = original(**design, tools=256, breadth=3, events=["overlap"], context_penalty=0, tasks=200_000)
    assert agrees(run.metrics["success"], expected)


@pytest.mark.parametrize(("tools", "expected"), [(8, 0.995), (16, 0.995), (128, 0.995 - 0.08 * math.log(8))])
def test_accuracy_follows_its_formula(tools, expected):
    run = original(tools=tools, context_penalty=0, tasks=100_000)
    assert agrees(run.metrics["tool_choice_accuracy"], expected)


def test_routing_loss_follows_its_closed_form():
    run = original(**PERFECT | {"summary_loss": 0.02}, architecture="supervisor", breadth=4, tasks=100_000)
    assert agrees(run.metrics["routing_loss"], 1 - 0.98**4)


# Two subtasks of one step each. The single agent's prefix is 2,500 + 64 × 120 = 10,180 tokens, a peer's
# 2,500 + 15 × 120 = 4,300, the supervisor's 3,500 + 8 × 120 = 4,460 and a specialist's 2,500 + 960 = 3,460.
@pytest.mark.parametrize(
    ("design", "reads", "written", "overlapped_s"),
    [
        (DESIGNS[0], [11680, 12180, 12680], 500, 0),
        (DESIGNS[1], [5800, 5900, 6400, 6500, 7000], 700, 0),
        (DESIGNS[2], [5960, 3760, 3860, 4360, 6560, 3760, 3860, 4360, 7160], 1900, 0),
        (DESIGNS[3], [5960, 4960, 5060, 5560, 6360, 5860, 5960, 6460, 6760], 1500, 0),
        (DESIGNS[4], [5960, 3760, 3860, 4360, 3760, 3860, 4360, 7160], 1900, 3 * 1.2 + 0.02 * 11.98 + 0.5),
    ],
)
def test_a_task_without_errors_worked_out_call_by_call(design, reads, written, overlapped_s):
    run = original(**PERFECT, **design, fewest_steps=1, most_steps=1, tasks=1)
    row = {name: column[0] for name, column in run.columns.items()}
    assert [moment.tokens_read for moment in run.trace(1).moments] == reads
    assert (row["success"], row["calls"], row["tokens_written"]) == (True, len(reads), written)
    assert row["cost_dollars"] == pytest.approx((3 * sum(reads) + 15 * written) / 1e6)
    assert row["latency_s"] == pytest.approx(1.2 * len(reads) + 0.02 * sum(reads) / 1000 + 1 - overlapped_s)


@pytest.mark.parametrize("design", DESIGNS)
def test_only_visible_failures_go_unanswered(design):
    columns = original(**design, tools=256, breadth=4, events=["overlap"], tasks=5000).columns
    visible = np.isin(columns["cause"], [cause.name for cause in BENCH.causes if cause.visible])
    assert visible.any()
    assert not columns["answered"][visible].any()
    assert columns["answered"][columns["success"]].all()


def test_a_setting_changes_only_the_decisions_that_it_bears_on():
    before, after = (original(architecture="supervisor", summary_loss=loss).columns for loss in (0.02, 0.2))
    assert (before["tokens_read"] == after["tokens_read"]).all()
    assert (after["success"] <= before["success"]).all()
    assert after["success"].sum() < before["success"].sum()


def test_events_combine_and_stop_at_the_number_of_domains():
    fired = original(architecture="swarm", breadth=7, events=["overlap", "catalog", "breadth"])
    assert fired.digest == original(architecture="swarm", breadth=8, tools=128, overlap=True).digest


def test_the_account_of_a_parallel_task_follows_its_slowest_branch():
    run = original(**PERFECT, **DESIGNS[4], breadth=3, tasks=30)
    rows = run.columns
    for index in range(30):
        plan, *branches, answer = run.trace(index + 1).moments
        slowest = max(branches, key=lambda moment: moment.end_s).branch
        path = [plan, *(each for each in branches if each.branch == slowest), answer]
        for kind, coordinates in ("work", False), ("coordination", True):
            calls = [each for each in path if each.coordinates == coordinates]
            assert rows[f"path_{kind}_calls"][index] == len(calls)
            assert rows[f"latency_{kind}_tools_s"][index] == sum(each.tool_s for each in calls)
            read = sum(each.tokens_read for each in calls)
            assert rows[f"latency_{kind}_reading_s"][index] == pytest.approx(0.02 * read / 1000)


def test_the_account_of_a_cached_task_worked_out_by_hand():
    """Three calls find the tools and the prompt in the cache, and the history that the last one read."""
    rows = original(**PERFECT, caching="warm", fewest_steps=1, most_steps=1, tasks=1).columns
    read = {"definitions": 3 * 7680, "prompts": 3 * 2500, "history": 1500 + 2000 + 2500}
    extra = {name: -0.9 * tokens for name, tokens in read.items()} | {"history": -0.9 * 3500 + 0.25 * 2500}
    for name, tokens in read.items():
        assert rows[f"read_{name}"][0] == tokens
        assert rows[f"cost_{name}_dollars"][0] == pytest.approx(3 * tokens / 1e6)
        assert rows[f"cost_{name}_cache_dollars"][0] == pytest.approx(3 * extra[name] / 1e6)
