import random

import numpy as np
import pytest
import simpy

import lab
from lab.benches.team.chat import queue_waits
from lab.core.engine.draws import Draws
from tests.benches.architectures.test_core_rules import agrees

TEAM = {"design": "team"}
CLEAN = {"prose_error": 0, "bad_memories": 0, "load": 0}


def figures(**settings):
    return lab.run("team", **{"tasks": 20_000, "design": "single"} | settings).metrics


def test_the_parallel_stage_takes_its_slower_branch():
    run, slower = lab.run("team", **TEAM, request_rate=4, patience=60, tasks=40), set()
    for task in range(1, 41):
        moments = run.trace(task).moments
        ends = {each.agent: each.end_s for each in moments if each.agent in ("memory", "knowledge")}
        assert {each.start_s for each in moments if "query" in each.words} == {moments[0].end_s}
        assert moments[-1].start_s == pytest.approx(max(ends.values()))
        slower.add(max(ends, key=ends.get))
    assert slower == {"memory", "knowledge"}


@pytest.mark.parametrize(
    ("settings", "arrivals"), [({"request_rate": 2}, 4), ({"request_rate": 10.5, "index": "domain"}, 7)]
)
def test_waiting_at_the_index_matches_pollaczek_khinchine(settings, arrivals):
    busy = arrivals / 10
    assert agrees(
        figures(**TEAM, **settings, patience=3600)["index_wait_s"], busy / (2 * 10 * (1 - busy)), 0.002
    )


def test_the_spread_of_waits_matches_a_simulated_queue():
    clock, chance, waits = simpy.Environment(), random.Random(1), []
    index = simpy.Resource(clock)

    def query():
        arrived = clock.now
        with index.request() as turn:
            yield turn
            waits.append(clock.now - arrived)
            yield clock.timeout(0.1)

    def traffic():
        for _ in range(60_000):
            yield clock.timeout(chance.expovariate(6))
            clock.process(query())

    clock.run(clock.process(traffic()))
    ours = queue_waits(Draws.for_tasks([1], range(20_000)), ["queue"], 6, 10, 3600)
    assert np.quantile(ours, [0.3, 0.7, 0.95]) == pytest.approx(
        np.quantile(waits, [0.3, 0.7, 0.95]), rel=0.06
    )


def test_an_overloaded_index_still_serves_its_rate_limit():
    waits = queue_waits(Draws.for_tasks([1], range(20_000)), ["queue"], 25, 10, 2)
    assert (waits <= 2).mean() == pytest.approx(10 / 25, abs=0.015)


def test_ignoring_grows_with_load_and_with_the_prompt():
    assert agrees(figures(load=1)["ignored"], 0.3)
    assert agrees(figures(load=0.5)["ignored"], 0.15)
    assert agrees(figures(**TEAM, load=1, agents=2)["ignored"], 0.3 * 5000 / 6000)
    assert figures(**TEAM, load=1, agents=3)["ignored"].value == 0


def test_the_fast_path_speeds_trivial_requests_and_misjudges_some_others():
    plain, fast = (figures(**TEAM, **CLEAN, fast_path=on) for on in (False, True))
    assert fast["trivial_latency_s"].high < plain["trivial_latency_s"].low / 2
    assert agrees(fast["success"], 1 - 0.6 * 0.07)


@pytest.mark.parametrize(("handoff", "error"), [("prose", 0.05), ("typed", 0.005)])
def test_each_handoff_and_each_memory_is_a_risk(handoff, error):
    run = figures(**TEAM, handoff=handoff, memory_review=True, trivial_share=0)
    assert agrees(run["success"], (1 - error) ** 2 * (1 - 0.05 * 0.2))


@pytest.mark.parametrize("rounds", [1, 4, 9])
def test_drafts_follow_the_truncated_geometric_law(rounds):
    run = figures(**TEAM, **CLEAN, job="build", bugs=0.6, bad_plans=0, drift=0, rounds=rounds)
    assert agrees(run["drafts"], (1 - 0.6**rounds) / 0.4, 1e-9)
    assert agrees(run["success"], 1 - 0.6**rounds)
    assert agrees(run["plans"], sum(0.6**failures for failures in range(0, rounds, 3)), 1e-9)


def test_only_a_new_plan_escapes_a_bad_one():
    stuck = CLEAN | {"job": "build", "bugs": 0, "bad_plans": 0.5, "drift": 0}
    assert agrees(figures(**stuck)["success"], 0.5)
    assert agrees(figures(**TEAM, **stuck)["success"], 1 - 0.5**3)


@pytest.mark.parametrize(("auditor", "audited"), [("optional", 0.4), ("mandatory", 1)])
def test_the_auditor_catches_drift_when_it_is_asked(auditor, audited):
    run = figures(**TEAM, **CLEAN, job="build", bugs=0, bad_plans=0, audit_catch=1, auditor=auditor)
    assert agrees(run["success"], audited + (1 - audited) * 0.8)
