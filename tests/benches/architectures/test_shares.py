import pytest

import lab
from lab.benches.architectures import causes, shares
from lab.core.cache import cached_run
from lab.core.run import Run
from tests.benches.odd_designs import SAMPLES, any_setup


def found(**settings):
    return shares.shares(lab.run(**settings).setup)


@pytest.mark.slow
@pytest.mark.parametrize("kind", SAMPLES)
def test_shares_add_up_to_the_run(kind):
    for seed in range(40 if kind == "random" else 6):
        setup = any_setup(seed, SAMPLES[kind]).change({"tasks": 40})
        parts, outcomes = shares.shares(setup).values(), Run(setup).outcomes
        assert min(min(each.dollars, each.seconds, each.failures) for each in parts) >= 0, seed
        assert sum(each.dollars for each in parts) == pytest.approx(
            outcomes["cost_nanodollars"].mean() / 1e9, abs=1e-8
        )
        assert sum(each.seconds for each in parts) == pytest.approx(outcomes["latency_ns"].mean() / 1e9), seed
        assert sum(each.failures for each in parts) == pytest.approx((outcomes["cause"] > 0).mean()), seed


@pytest.mark.parametrize("trials", [1, 2])
def test_the_run_that_the_pass_leaves_in_the_cache_is_the_usual_one(trials):
    for seed in range(8):
        setup = any_setup(seed, SAMPLES["random"]).change({"tasks": 21, "trials": trials})
        shares.shares(setup)
        kept, usual = cached_run(setup), Run(setup)
        assert (kept.digest, list(kept.outcomes)) == (usual.digest, list(usual.outcomes))
        assert [(name, list(each)) for name, each in kept.columns.items()] == [
            (name, list(each)) for name, each in usual.columns.items()
        ]


def test_a_long_run_is_shared_out_in_pieces():
    run = lab.run(architecture="router", tasks=shares.CHUNK + 50)
    total = 1000 * sum(each.dollars for each in shares.shares(run.setup).values())
    assert total == pytest.approx(run.metrics["cost_per_1000_tasks"].value)


def test_each_part_has_the_calls_that_a_replay_gives_it():
    run = lab.run(architecture="supervisor", tasks=12, breadth=3)
    moments = [each for task in range(1, 13) for each in run.trace(task).moments]
    owners = {"route": 1, "read": 1, "report": 1, "answer": "supervisor", "tool": "specialist"}
    for part in 1, "supervisor", "specialist":
        own = [each for each in moments if owners[each.action] == part]
        share = shares.shares(run.setup)[part]
        assert 12 * share.dollars == pytest.approx(sum(each.cost_dollars for each in own))
        assert 12 * share.seconds == pytest.approx(sum(each.call_s + each.tool_s for each in own))


def test_a_lossy_summary_is_blamed_on_its_link():
    parts = found(architecture="hierarchy", summary_loss=1, supervisor_accuracy=1, supervisor_tries=9)
    assert (parts[1].failures, parts[1].main_cause) == (1, causes.LOST_DETAIL)


def test_a_refused_request_is_blamed_on_the_agent_that_sent_it():
    parts = found(architecture="supervisor", tool_limit=20, tools=512, summary_loss=0)
    assert parts["specialist"].main_cause is causes.TOO_MANY_TOOLS
    assert parts["specialist"].failures > 0.95


def test_a_misread_task_is_blamed_on_those_that_worked_on_it():
    parts = found(architecture="supervisor", task_errors=0.9, relay_loss=0)
    assert (parts["supervisor"].failures, parts["specialist"].main_cause) == (0, causes.OTHER_ERROR)


@pytest.mark.parametrize("false_rejection", [0, 0.5])
def test_a_verifier_is_blamed_only_for_right_answers_that_it_turns_down(false_rejection):
    parts = found(verifier=True, verifier_retries=0, false_rejection=false_rejection)
    assert (parts[shares.ADDED_VERIFIER].failures > 0) == (false_rejection > 0)
    assert parts["agent"].failures == pytest.approx(found()["agent"].failures)
