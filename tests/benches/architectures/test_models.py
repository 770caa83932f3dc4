"""A model's prices, cache, limits, skill and reasoning, each against a formula or a case worked by hand."""

import math
import random

import pytest
from genai_prices import Usage, calc_price

import lab
from lab.benches.architectures.models import PRICE_TABLE
from tests.benches.architectures.plain import (
    MANY,
    at_odds,
    each,
    estimate,
    every_design,
    moments,
    run,
    steps,
    total,
)
from tests.benches.architectures.test_core_rules import agrees

SUPERVISED = {"architecture": "supervisor", "reading_call": False, "supervisor_prompt_tokens": 1900}
SUPERVISED |= {"summary_tokens": 300, "report_tokens": 300}


def listed_bill(model, calls):
    """What genai-prices charges for some calls. Each long enough request enters the cache whole."""
    row, bills = PRICE_TABLE["models"][model], []
    for call, caching in calls:
        entering = (call.tokens_read - call.tokens_cached) * (call.tokens_read >= row["cache_minimum"])
        usage = Usage(
            input_tokens=call.tokens_read,
            cache_read_tokens=call.tokens_cached,
            cache_write_tokens=entering * (caching != "off"),
            output_tokens=call.tokens_written,
        )
        bills.append(float(calc_price(usage, model, provider_id=row["provider"]).total_price))
    return bills


@pytest.mark.slow
@pytest.mark.parametrize("role", ["lead", "worker"])
@pytest.mark.parametrize("model", PRICE_TABLE["models"])
def test_random_calls_are_billed_as_genai_prices_bills_them(model, role):
    chance, calls, row = random.Random(model + role), [], PRICE_TABLE["models"][model]
    for caching in "off", "cold", "warm":
        for largest in 300, 90_000:
            settings = {
                "preset": "original",
                "architecture": "single" if role == "lead" else "swarm",
                f"{role}_model": model,
                "caching": caching,
                "tools": 8,
                "prompt_tokens": chance.randint(0, largest),
                "request_tokens": chance.randint(0, largest),
                "result_tokens": chance.randint(largest // 2, largest),
                "output_tokens": chance.randint(1, 500),
                "reasoning_tokens": chance.randint(0, 2000),
                "worker_" * (role == "worker") + "context_window": 0,
            }
            found = lab.run(**settings, **steps(4), fatal_share=0, tasks=1)
            made = [(moment, caching) for moment in found.trace(1).moments if moment.calls_model]
            assert found.columns["cost_dollars"][0] == pytest.approx(sum(listed_bill(model, made)), abs=1e-8)
            calls += made
    assert [call.cost_dollars for call, _ in calls] == pytest.approx(listed_bill(model, calls), abs=1e-9)
    sizes = [call.tokens_read for call, _ in calls]
    assert min(sizes) < (row["long_context"] or 100_000) < max(sizes)
    assert any(call.tokens_cached for call, _ in calls)


def test_a_large_catalog_is_all_billed_at_the_long_context_prices():
    settings = {
        "preset": "original",
        "lead_model": "claude-haiku-5-5",
        "tools": 300,
        "definition_tokens": 400,
    }
    long, flat = (
        lab.run(**settings, **tier).metrics["cost_per_1000_tasks"].value for tier in ({}, {"long_context": 0})
    )
    assert long == pytest.approx(5 * flat) == pytest.approx(432, rel=0.02)


def test_the_tier_begins_past_its_edge():
    bills = each("cost_dollars", long_context=3500, long_read=2, long_write=3)
    assert bills == pytest.approx([0.003 + 0.001, 0.0035 + 0.001, 2 * 0.004 + 3 * 0.003])


def test_each_agent_has_its_own_cache_rules():
    settings = SUPERVISED | {"caching": "cold", "cache_read": 0.1, "cache_write": 1.25, "cache_minimum": 0}
    settings |= {"tiers": True, "worker_read_price": 1, "worker_write_price": 0, "write_price": 0}
    settings |= {"worker_rules": True, "worker_cache_read": 0.5, "worker_cache_write": 2}
    assert each("tokens_read", **settings) == [3000, 2300, 2800, 3300, 3600]
    tokens = [1.25 * 3000, 2300, 2 * 2800, 0.5 * 2800 + 2 * 500, 0.1 * 3000 + 1.25 * 600]
    bills = each("cost_dollars", **settings, worker_cache_minimum=2500)
    assert bills == pytest.approx([count / 1e6 for count in tokens])


def test_each_agent_has_its_own_window():
    settings = SUPERVISED | {"tiers": True, "worker_rules": True, "context_window": 3900}
    assert total("cause", **settings, worker_context_window=3600) == ""
    assert total("cause", **settings, worker_context_window=3599) == "overflow"


@every_design
def test_a_tool_limit_fails_every_task_until_the_tools_are_searched(architecture):
    settings = {"architecture": architecture, "domains": 4, "breadth": 2, "tools": 400, "tool_limit": 20}
    assert set(run(50, **settings).columns["cause"]) == {"too_many_tools"}
    assert set(run(50, **settings, tool_search=True).columns["cause"]) == {""}


def test_a_request_at_the_tool_limit_is_allowed_and_a_refused_one_is_free():
    assert total("cause", tool_limit=10) == ""
    assert total("cost_dollars", tool_limit=9) == 0


@pytest.mark.parametrize(("seconds", "found"), [(300, [0, 3000, 3500]), (301, [0, 0, 0])])
def test_the_cache_expires_during_a_slow_tool(seconds, found):
    assert each("tokens_cached", caching="cold", cache_seconds=300, tool_seconds=seconds) == found


@pytest.mark.parametrize(("lifetime", "found"), [(4, 3000), (3, 0)])
def test_a_callers_cache_expires_while_it_waits(lifetime, found):
    """The specialist takes three calls of a second and two tools of half a second."""
    assert each("tokens_cached", **SUPERVISED, caching="cold", cache_seconds=lifetime)[-1] == found


def test_a_slow_user_outlasts_the_cache_with_an_exponential_chance():
    talk = {"caching": "cold", "cache_seconds": 300, "user_turns": 3} | steps(0)
    prompt, slow = (run(MANY, **talk, user_seconds=each).columns["tokens_cached"].sum() for each in (0, 400))
    assert slow / prompt == pytest.approx(1 - math.exp(-300 / 400), abs=0.01)


def test_a_prefix_is_warm_if_another_task_came_within_its_lifetime():
    share = estimate("cache_share", caching="warm", cache_seconds=300, traffic=6, **steps(0))
    assert agrees(share, (1 - math.exp(-6 * 300 / 3600)) * 2000 / 3000)


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_skill_reaches_other_errors(share):
    success = estimate("success", task_errors=0.1, lead_errors=3, skill_share=share)
    assert agrees(success, 1 - at_odds(0.1, 1 + 2 * share))


@pytest.mark.parametrize(
    "settings",
    [
        {"best_accuracy": 0.9, "fatal_share": 1} | steps(1),
        SUPERVISED | {"domains": 8, "supervisor_accuracy": 0.9, "supervisor_tries": 1},
        SUPERVISED | {"summary_loss": 0.1},
        SUPERVISED | {"relay_loss": 0.1},
        {"tool_search": True, "shortlist": 5, "search_miss": 0.1, "search_tries": 1},
        {"skills": True, "domains": 2, "skill_accuracy": 0.9, "skill_tries": 1},
        {"verifier": True, "false_rejection": 0.1, "verifier_retries": 0},
        {"research": True, "facts": 1, "find_chance": 0.9, "needed_coverage": 1},
        {"compaction": "mask", "compaction_tokens": 0, "kept_results": 0, "compaction_loss": 1}
        | {"result_tokens": 10_000}
        | steps(1),
    ],
    ids=["tool", "route", "summary", "relay", "search", "skill", "verdict", "fact", "compaction"],
)
def test_a_weaker_model_fails_more_of_everything(settings):
    """Each case has one mistake to make, which usually has a chance of a tenth."""
    assert agrees(estimate("success", **settings, lead_errors=3, skill_share=1), 0.7)


def test_reasoning_is_billed_and_timed_as_output_and_not_read_again():
    settings = {"reasoning_tokens": 1000, "write_seconds": 10}
    assert each("tokens_read", **settings) == [3000, 3500, 4000]
    assert total("cost_dollars", **settings) == pytest.approx((10_500 + 10 * 3500) / 1e6)
    assert total("latency_s", **settings) == pytest.approx(3 + 1 + 35)
    assert total("tokens_reasoning", **settings) == 3000
    assert each("tokens_read", **settings, reasoning_kept=True) == [3000, 4500, 6000]


def test_mean_latency_is_the_mean_of_the_calls_and_tools():
    latency = estimate("latency_mean_s", fewest_steps=0, most_steps=6, latency_spread=0.5)
    assert agrees(latency, 3 * 1.5 + 1)


def test_a_reply_is_timed_from_the_users_last_message():
    talk = run(2000, user_turns=10, **steps(0))
    assert set(talk.columns["reply_s"]) == {1}
    assert talk.metrics["reply_p95_s"].value == 1
    assert agrees(talk.metrics["latency_mean_s"], 11)
    assert run(100).metrics["reply_p95_s"].value == moments()[-1].end_s == 4


def test_every_reply_has_the_same_chance_to_be_the_one_measured():
    """Of a Poisson number of turns and the answer, one reply holds the steps."""
    waits = run(MANY, user_turns=2).columns["reply_s"]
    assert set(waits) == {1, 4}
    assert (waits == 4).mean() == pytest.approx((1 - math.exp(-2)) / 2, abs=0.01)
