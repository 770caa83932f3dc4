import numpy as np
import pytest

import lab
from lab import benches
from lab.analysis.comparison import Comparison, leaders
from lab.core.measures import statistics, units
from lab.core.measures.metrics import LATENCY
from tests.seeds import each_seed


@pytest.mark.parametrize(("freedom", "tabled"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042)])
def test_student_matches_its_table(freedom, tabled):
    assert statistics.student(freedom) == pytest.approx(tabled, abs=0.002)


def test_wilson_matches_newcombes_example():
    estimate = statistics.share((np.arange(263) < 81).astype(float)).estimate
    assert (estimate.low, estimate.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_a_difference_of_means_is_the_paired_t_interval():
    before, after = np.array([50.0, 52, 55, 49, 60]), np.array([53.0, 52, 59, 51, 61])
    change = statistics.difference(statistics.ratio(before), statistics.ratio(after), paired=True)
    margin = 2.776 * (after - before).std(ddof=1) / 5**0.5
    assert (change.low, change.high) == pytest.approx((2 - margin, 2 + margin), abs=0.005)


@pytest.mark.slow
def test_intervals_hold_the_truth_about_95_times_in_100():
    sides = [lab.run(architecture=name, tools=256).setup for name in ("swarm", "supervisor")]
    truth = Comparison(*(lab.Run(side.change({"tasks": 600_000, "seed": 10**6})) for side in sides))
    trials = list(map(Comparison, *(each_seed(side, range(400)) for side in sides), strict=True))
    for name, true in truth.first.metrics.items():
        runs = np.mean(
            [t.first.metrics[name].low <= true.value <= t.first.metrics[name].high for t in trials]
        )
        change = truth.differences[name].value
        changes = np.mean(
            [t.differences[name].low - 1e-9 <= change <= t.differences[name].high + 1e-9 for t in trials]
        )
        ceiling = 1 if name == "latency_p95_s" else 0.985  # it takes few distinct values
        assert 0.915 <= runs <= ceiling, name
        assert changes >= 0.915, name


def test_what_cannot_be_measured_is_none():
    run = lab.run(best_accuracy=0, accuracy_floor=0.02, fatal_share=1, tasks=10)
    assert run.metrics["success"].value == 0
    assert run.to_dict()["metrics"]["cost_per_1000_successes"] == {"value": None, "low": None, "high": None}


@pytest.mark.parametrize("tasks", [20, 71, 72, 100, 120])
def test_p95_and_its_differences_hold_the_truth_with_few_tasks(tasks):
    """Lognormal latencies, partly shared between the two sides. A missing bound is unlimited."""
    random, truth = np.random.default_rng(tasks), np.exp(1.644854)
    alone, changes = [], []
    for _ in range(2000):
        one, other = random.standard_normal((2, tasks))
        before, after = (
            statistics.quantile(each, 0.95) for each in (np.exp(one), 3 * np.exp(0.8 * one + 0.6 * other))
        )
        low, high = before.estimate.ends
        alone.append(low <= truth <= high)
        low, high = statistics.difference(before, after, paired=True).ends
        changes.append(low <= 2 * truth <= high)
    assert min(np.mean(alone), np.mean(changes)) >= 0.94
    assert (before.estimate.high is not None) == (0.95**tasks <= 0.025)


def test_a_tenfold_fall_in_p95_over_100_jobs_is_not_noise():
    before, after = np.linspace(300, 700, 100), np.linspace(30, 70, 100)
    change = statistics.difference(statistics.quantile(before, 0.95), statistics.quantile(after, 0.95), True)
    assert change.excludes_zero


def test_a_run_of_100_jobs_can_lead_on_p95():
    runs = {box: lab.run("control", tasks=100, time_box=box) for box in ("400", "120", "20")}
    assert leaders(runs, LATENCY) == ["120"]  # at 20, no job ever succeeds


def test_one_bound_can_settle_a_difference_and_none_is_not_a_tie():
    few_slow, few_quick, many_quick = (
        statistics.quantile(np.linspace(low, 2 * low, tasks), 0.95)
        for low, tasks in ((300, 20), (30, 20), (30, 600))
    )
    settled = statistics.difference(few_slow, many_quick, paired=False)
    assert (settled.low, settled.excludes_zero, settled.undecided) == (None, True, False)
    assert statistics.difference(few_slow, few_quick, paired=True).undecided
    assert not statistics.difference(many_quick, many_quick, paired=True).undecided


@pytest.mark.parametrize("bench", benches.names())
def test_no_share_has_an_interval_outside_0_to_100_percent(bench):
    settings = {"caching": "warm"} if bench == "architectures" else {}
    for seed in range(15):
        run = lab.run(bench, tasks=2, seed=seed, **settings)
        for metric in run.setup.metrics:
            estimate = run.metrics[metric.name]
            if metric.unit is units.SHARE and estimate.margin is not None:
                assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1, (metric.name, seed)
