"""Compaction worked by hand, and the memory of a long task."""

import tracemalloc

import pytest

from tests.benches.architectures.plain import each, estimate, run, steps, total
from tests.benches.architectures.test_core_rules import agrees

SHORT = {"compaction_tokens": 2400, "kept_results": 1, "compaction_summary_tokens": 200} | steps(4)


def test_masking_drops_all_but_the_latest_results_and_breaks_the_cache():
    """Three steps make 2,500 tokens of history, and two results of 400 go."""
    assert each("tokens_read", **SHORT, compaction="mask") == [3000, 3500, 4000, 3700, 4200]
    assert each("tokens_cached", **SHORT, compaction="mask", caching="cold") == [0, 3000, 3500, 2000, 3700]


def test_a_summary_takes_a_call_and_keeps_the_request_and_the_latest_results():
    settings = SHORT | {"compaction": "summary", "caching": "cold"}
    assert each("tokens_read", **settings) == [3000, 3500, 4000, 4500, 2000 + 1000 + 200 + 400, 4100]
    assert each("tokens_written", **settings) == [100, 100, 100, 200, 100, 300]
    assert each("tokens_cached", **settings) == [0, 3000, 3500, 4000, 2000, 3600]


@pytest.mark.parametrize(("compaction", "dropped"), [("mask", 800), ("summary", 900)])
def test_a_detail_is_lost_in_proportion_to_what_is_dropped(compaction, dropped):
    success = estimate("success", **SHORT, compaction=compaction, compaction_loss=1, lead_errors=20)
    assert agrees(success, 1 - 20 * dropped / 100_000)


@pytest.mark.parametrize("compaction", ["mask", "summary"])
def test_a_history_is_left_alone_unless_a_fifth_would_go(compaction):
    settings = SHORT | {"request_tokens": 10_000}
    assert run(**settings, compaction=compaction).digest == run(**settings).digest


@pytest.mark.parametrize("compaction", ["mask", "summary"])
def test_compaction_keeps_a_long_task_within_its_window(compaction):
    settings = {"result_tokens": 4000, "context_window": 200_000, "compaction_tokens": 10**7} | steps(500)
    assert total("cause", **settings) == "overflow"
    assert total("cause", **settings, compaction=compaction) == ""


def test_one_agent_reads_each_document_again_and_specialists_do_not():
    documents = {"domains": 4, "breadth": 4, "result_tokens": 100_000} | steps(1)
    alone, team = (total("tokens_read", **documents, architecture=each) for each in ("single", "supervisor"))
    assert (alone // 100_000, team // 100_000) == (1 + 2 + 3 + 4, 4)


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["single", "supervisor"])
@pytest.mark.parametrize("compaction", ["mask", "summary"])
def test_memory_does_not_grow_with_the_steps(architecture, compaction):
    settings = {"architecture": architecture, "compaction": compaction, "compaction_tokens": 10_000}
    settings |= {"caching": "warm", "latency_spread": 0.4, "bundling": 0.3, "long_context": 8000}

    def peak(count):
        tracemalloc.start()
        try:
            assert run(600, **settings, **steps(count)).outcomes["tool_choices"].min() == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(50)  # fills the caches of tables and designs
    assert peak(500) < 1.1 * peak(50)
