from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lab
from lab.analysis.comparison import Comparison
from lab.benches.control import BENCH, studies
from lab.benches.control.referee import run_job
from lab.benches.control.settings import FIT
from lab.benches.control.workers import Conduct, Luck, lapse
from lab.core.engine.draws import Draws
from scripts import fit
from tests.benches.architectures.test_core_rules import agrees
from tests.strategies import setups

FAULTS = ["crashes", "stalls", "lateness", "overreach", "bluffs", "duplicates", "orphans"]
FAULTLESS = dict.fromkeys(FAULTS, 0) | {"quiet_seconds": 0}


def run(**settings):
    return lab.run("control", **{"tasks": 1000} | settings)


@pytest.mark.slow
@settings(max_examples=250)
@given(
    setups(BENCH),
    st.fixed_dictionaries(dict.fromkeys(FAULTS, st.floats(0, 0.6))),
    st.integers(5, 120),
    st.floats(0.1, 5),
)
def test_the_event_log_keeps_the_rules(setup, faults, lease, budget):
    setup = setup.change(faults | {"lease": lease, "budget": budget})
    luck = Luck(Draws.for_tasks([setup.seed], range(12)))
    for row in range(12):
        job = run_job(setup.instance(), luck, row)
        assert job.ended <= 4 * 3 * (setup.values["time_box"] + setup.values["card_seconds"]) * 1000
        if job.mode == "none":
            continue
        assert sum(each.nanodollars for each in job.stints) <= job.budget
        rounding = setup.values["cost_box"]  # a box is so many usual cards, each rounded down to a nanodollar
        assert all(each.nanodollars <= job.box + rounding for each in job.stints if not each.reviews)
        held_until = {}
        for stint in (each for each in job.stints if not each.reviews):
            assert held_until.get(stint.card, 0) <= stint.start <= stint.lease_end <= job.ended
            held_until[stint.card] = stint.lease_end
        ended = set()  # each lease ends once, by its worker's write or without it
        for entry in job.log:
            if entry.kind in ("write", "lapse", "box"):
                assert entry.stint not in ended
                assert entry.time == job.stints[entry.stint].lease_end
                ended.add(entry.stint)
            elif entry.kind == "stale write":
                assert not setup.values["fencing"]
                assert entry.stint in ended
        assert ended == {number for number, each in enumerate(job.stints) if not each.reviews}


def test_stale_writes_happen_without_fencing_only():
    assert run(fencing=False).metrics["stale_writes"].low > 0.1
    assert run(events=["storm"]).metrics["stale_writes"].high == 0


@given(st.integers(5, 60), st.integers(1, 59), st.integers(0, 200_000), st.integers(0, 100_000))
def test_a_lapse_matches_heartbeats_counted_one_by_one(lease, beat, silent_at, silence):
    beat = min(beat, lease - 1)
    beats = [*range(0, silent_at + 1, 1000 * beat), silent_at + silence]
    expected = beats[-2] + 1000 * lease if beats[-1] - beats[-2] >= 1000 * lease else 10**12
    rules = run(tasks=1, lease=lease, heartbeat=beat).setup.instance()
    assert lapse(rules, Conduct("finishes", 10**6, silent_at, silence, False, "a", False, False)) == expected


def test_a_lease_that_ends_as_the_write_arrives_has_ended_first():
    setup = run(**FAULTLESS, tasks=1, cards=3, fencing=False, lease=100, heartbeat=600).setup
    luck = Luck(setup.luck_of(1))
    luck.jobs[0][2:5] = [0.5] * 3  # every card takes exactly 100 seconds
    luck.worker = lambda *_: [0.5, 1.0, *[0.5] * 6]
    job = run_job(setup.instance(), luck)
    kinds = Counter(entry.kind for entry in job.log)
    assert (kinds["write"], kinds["stale write"]) == (0, sum(not each.reviews for each in job.stints))


@pytest.mark.parametrize(
    ("rules", "digest"),
    [
        ({"lease": 5, "cost_box": 0.25, "budget": 0.3, "repair": "rerun"}, "75d5c59bfa0659b3"),
        (
            {"mode": "verified", "lease": 10, "heartbeat": 5, "time_box": 100, "quiet_seconds": 0}
            | {"budget": 1.3, "cost_box": 1},
            "0331e4f350fb380e",
        ),
    ],
)
def test_simultaneous_events_reach_a_tight_budget_in_simpys_order(rules, digest):
    """The digests come from the same rules written as SimPy processes."""
    assert run(**rules, tasks=200, cards=13, events=["storm"]).digest == digest


def test_with_no_faults_a_job_takes_its_critical_path():
    setup = run(**FAULTLESS, tasks=1, cards=4).setup
    job = run_job(setup.instance(), Luck(setup.luck_of(1)))
    times = {each.card: each.end - each.start for each in job.stints}
    assert job.ended == times.pop(0) + max(times.values())


@pytest.mark.parametrize(("mode", "expected"), [("lite", 0.8), ("none", 0.97 * (0.85 * 0.8 + 0.15 * 0.96))])
def test_cards_done_follow_their_closed_form(mode, expected):
    faults = FAULTLESS | {"crashes": 0.2, "orphans": 0.03, "duplicates": 0.15}
    assert agrees(run(**faults, mode=mode).metrics["done"], expected)


def test_done_is_not_proven_until_a_specialist_looks():
    unchecked, checked = (
        run(**FAULTLESS | {"bluffs": 0.2}, risky_share=0, mode=each).metrics
        for each in ("coordinated", "verified")
    )
    assert (unchecked["done"].value, checked["proven"].value) == (1, 1)
    assert agrees(unchecked["proven"], 0.8 * 0.85)


def test_a_lease_too_short_and_one_too_long_both_hurt():
    good = run(lease=60)
    for lease in 12, 400:
        assert Comparison(good, run(lease=lease)).differences["done"].verdict == "worse"
    assert Comparison(good, run(lease=12)).differences["duplicated_work"].verdict == "worse"
    assert Comparison(good, run(lease=400)).differences["latency_p95_s"].verdict == "worse"


def test_a_narrow_rescue_costs_less_than_a_rerun():
    assert Comparison(run(repair="rerun"), run()).differences["cost_per_1000_tasks"].verdict == "better"


def test_auto_picks_by_the_jobs_shape():
    for mode, shape in ("verified", {"risky_share": 1}), ("lite", {"risky_share": 0, "cards": 4}):
        assert run(mode="auto", tasks=50, **shape).digest == run(mode=mode, tasks=50, **shape).digest


@pytest.mark.slow
def test_fewer_tokens_cost_more_because_of_what_they_are_spent_on():
    assert fit.surprise() == pytest.approx(FIT, rel=0.01)
    plain, verified = run(mode="none", seed=5), run(mode="verified", seed=5)
    assert studies.growth(plain, verified, "tokens_read", "tokens_written").value == pytest.approx(
        -0.2128, abs=0.03
    )
    assert studies.growth(plain, verified, "cost_nanodollars").low > 0
    flat = {"write_price": 1, "specialist_price": 1}
    assert studies.growth(run(mode="none", **flat), run(mode="verified", **flat), "cost_nanodollars").high < 0
    assert (sum(studies.by_job(plain, verified)), studies.by_family(plain, plain)) == (1000, (0, 6, 0))


@given(setups(BENCH), st.integers(5, 120), st.integers(1, 120))
def test_a_fenced_worker_does_no_work_after_its_lease(setup, lease, heartbeat):
    rules = setup.change({"mode": "coordinated", "fencing": True, "lease": lease, "heartbeat": heartbeat})
    luck, values = Luck(Draws.for_tasks([setup.seed], range(8))), rules.effective
    for row in range(8):
        for stint in run_job(rules.instance(), luck, row).stints:
            held = (stint.lease_end - stint.start) / 1000 / values["card_seconds"]
            assert stint.reviews or stint.read <= held * values["read_tokens"] + 1e-6


def test_workers_fired_after_five_seconds_bill_about_five_seconds_each():
    """A usual card is $0.033 for 100 s. A few workers renew once, after an early silence."""
    rows = run(**FAULTLESS, lease=5).columns
    seconds = (rows["cost_dollars"] - rows["cost_reader_dollars"]).sum() / rows["workers"].sum() / 0.033 * 100
    assert 5 <= seconds < 5.3


@pytest.mark.parametrize("rules", [{"mode": "none"}, {"mode": "verified", "fencing": False}])
def test_a_card_that_was_written_over_is_not_shown_as_proven(rules):
    ran = run(**rules, events=["storm"], tasks=60)
    rows = ran.columns
    assert "overwritten" in rows["cause"]
    for index, proven in enumerate(rows["proven"]):
        assert sum(line.result in "AB" for line in BENCH.draw(ran, index + 1).lines) == proven
        assert f"and {proven} proven." in ran.trace(index + 1).moments[-1].words
        assert rows["cause"][index] != "overwritten" or proven < rows["cards"][index]


def test_the_critical_path_names_what_a_job_waits_for():
    lite = run(**FAULTLESS | {"crashes": 1}, mode="lite", cards=4, tasks=5).columns
    assert (lite["latency_box_s"] == 800).all()
    fired = run(**FAULTLESS, lease=5, cards=4, tasks=50).columns
    assert (fired["latency_lapse_s"].min(), fired["latency_rescue_s"].min()) == (2 * 2 * 5, 2 * 5 + 25)
    assert (run(**FAULTLESS, cards=4, tasks=5).columns["path_cards"] == 2).all()
