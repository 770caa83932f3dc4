"""What every mechanism owes, in every built-in design."""

import pytest

import lab
from lab.benches.architectures import BENCH
from lab.core.measures.metrics import COST, LATENCY
from lab.core.run import run_together
from tests.benches.architectures.plain import every_design

BASE = {"preset": "original", "tasks": 40, "domains": 4, "tools": 48, "breadth": 2, "task_errors": 0.2}
BASE |= {"fewest_steps": 4, "most_steps": 6, "result_tokens": 2000}
CACHED, CHECKED = {"caching": "warm"}, {"verifier": True}
COMPACTED = {"compaction_tokens": 3000, "kept_results": 1, "compaction_summary_tokens": 100}
LEAD = {"worker_read_price": 3, "worker_write_price": 15, "worker_slowness": 1, "worker_errors": 1}
PRICED = {"read_price": 3, "write_price": 15}

# What it is added to, what turns it on, and what a replay then says.
ON = {
    "tier": ({}, {"long_context": 5000}, "long-context prices"),
    "tool limit": ({}, {"tool_limit": 5}, "more tools than its provider allows"),
    "slow tools": (CACHED | {"tool_seconds": 9}, {"cache_seconds": 5}, "cache expires"),
    "slow users": (CACHED | {"cache_seconds": 300, "user_turns": 2}, {"user_seconds": 900}, "cache expires"),
    "skill": ({"lead_errors": 3, "skill_share": 0}, {"skill_share": 1}, "misunderstood"),
    "reasoning": ({}, {"reasoning_tokens": 200}, "reasons for 200 tokens"),
    "mask": (CACHED, COMPACTED | {"compaction": "mask"}, "old tool results masked"),
    "summary": (CACHED, COMPACTED | {"compaction": "summary"}, "summarises its history"),
    "skills": ({"specialists": 2, "domains": 8}, {"skills": True}, "loads a skill"),
    "code mode": ({}, {"code_mode": True}, "Its script runs"),
    "prefetch": ({"tool_search": True}, {"prefetch": True}, "shortlist of tools by code"),
    "unnoticed miss": (
        {"tool_search": True, "search_miss": 0.4, "unnoticed_miss": 0},
        {"unnoticed_miss": 1},
        "does not notice",
    ),
    "feedback": (CHECKED | {"false_rejection": 0.5}, {"feedback": 0.9}, "verifier's reasons"),
    "partial retry": (CHECKED, {"redo_share": 0.5}, "part of its work"),
    "cascade": (CHECKED, {"cascade": True}, "on the lead model"),
    "research": ({}, {"research": True, "searchers": 2, "facts": 5}, "of the 10 facts"),
}
NEUTRAL = {
    "tier out of reach": ({}, {"long_context": 10**7}),
    "tier at the same prices": (CACHED, {"long_context": 5000, "long_read": 1, "long_write": 1}),
    "tool limit": ({}, {"tool_limit": 1000}),
    "lifetime": (CACHED | {"user_turns": 2}, {"cache_seconds": 86_400, "user_seconds": 1, "traffic": 10**6}),
    "no lifetime": (CACHED | {"user_turns": 2}, {"cache_seconds": 0, "user_seconds": 900, "traffic": 1}),
    "the lead's rules": (CACHED | PRICED, LEAD | {"tiers": True, "worker_rules": True}),
    "skill": (CHECKED | {"skill_share": 0}, {"skill_share": 1}),
    "no reasoning": ({}, {"reasoning_tokens": 0, "reasoning_kept": True}),
    "mask": (CACHED, {"compaction": "mask", "compaction_tokens": 10**7}),
    "all results kept": (CACHED, {"compaction": "mask", "compaction_tokens": 0, "kept_results": 100}),
    "summary": (CACHED, {"compaction": "summary", "compaction_tokens": 10**7}),
    "one skill": ({"domains": 1, "breadth": 1}, {"skills": True}),
    "scripts of a step": ({}, {"code_mode": True, "script_steps": 1, "script_result_tokens": 2000}),
    "a shortlist of all": (
        {"tool_search": True, "shortlist": 48, "unnoticed_miss": 0, "new_tool_share": 0, "look_alikes": 0},
        {"unnoticed_miss": 1, "new_tool_share": 1, "look_alikes": 1},
    ),
    "no retry": (CHECKED | {"verifier_retries": 0}, {"feedback": 0.5, "redo_share": 0.5}),
    "cascade to the same model": (CHECKED | PRICED, LEAD | {"cascade": True}),
    "research": ({}, {"research": True, "searchers": 1, "needed_coverage": 0}),
}


def run(architecture, *layers):
    return lab.run(**{k: v for layer in (BASE, *layers) for k, v in layer.items()}, architecture=architecture)


@every_design
@pytest.mark.parametrize("name", NEUTRAL)
def test_at_a_neutral_value_it_leaves_the_digest(name, architecture):
    before, neutral = NEUTRAL[name]
    assert run(architecture, before, neutral).digest == run(architecture, before).digest


@pytest.mark.slow
@every_design
@pytest.mark.parametrize("name", ON)
def test_it_acts_is_told_adds_up_and_forks(name, architecture):
    before, change, words = ON[name]
    found = run(architecture, before, change)
    assert found.digest != run(architecture, before).digest
    assert any(words in moment.words for task in range(1, 41) for moment in found.trace(task).moments)
    for metric, total in (COST, "cost_nanodollars"), (LATENCY, "latency_ns"):
        parts = (found.itemised[each] for line in BENCH.accounts[metric.name].lines for each in line.amounts)
        assert (sum(parts) == found.outcomes[total]).all()
    _, forked, _ = run_together([found.setup.change({"breadth": breadth}) for breadth in (1, 2, 3)])
    assert (forked.digest, forked.metrics) == (found.digest, found.metrics)


@pytest.mark.parametrize(
    ("lever", "words"),
    [
        ({"bundling": 1}, "It picks 4 more tools in the same call."),
        ({"code_mode": True, "script_steps": 5}, "Its script runs 4 more tools."),
    ],
)
def test_a_replay_counts_the_tools_of_one_call(lever, words):
    faultless = {"fewest_steps": 5, "most_steps": 5, "best_accuracy": 1, "accuracy_floor": 1}
    assert run("single", faultless, lever).trace(1).moments[0].words.endswith(words)


def test_a_replay_says_nothing_twice_in_a_step():
    found = run("supervisor", {"bundling": 0.9, "extra_work": 1})
    steps = [moment.words for task in range(1, 6) for moment in found.trace(task).moments]
    assert any("of its steps are extra work" in words for words in steps)
    assert all(words.count("extra work") <= 1 >= words.count("same call") for words in steps)
