"""What holds for every bench."""

import html
import json
import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import lab
from lab import benches
from lab.analysis import breakdowns
from lab.cli import main
from lab.core.measures.metrics import COST, LATENCY
from lab.core.settings import OURS
from lab.core.setup import Setup
from lab.missions import mission_files
from lab.state.links import Link, read_link
from lab.ui.conversation import Conversation
from tests.strategies import setups, values

# What some settings need, beyond what they declare, before they can matter.
PREREQUISITES = {
    "accuracy_floor": {"best_accuracy": 0.1},
    "routing_slope": {"domains": 16},
    "best_routing": {"domains": 2, "routing_slope": 0.1, "peer_accuracy": 0.9, "supervisor_accuracy": 0.9},
    "peer_tries": {"peer_accuracy": 0.3, "wrong_peer_attempts": 0},
    "repeat_share": {"trials": 3, "task_errors": 0.4},
    "price_skill": {"lead_list_price": 0.5},
    "lead_list_price": {"price_skill": 1},
    "worker_list_price": {"price_skill": 1},
    "cache_minimum": {"prompt_tokens": 0, "tools": 8},
    "step_budget": {"most_steps": 20},
    "context_window": {"request_tokens": 200_000},
    "user_tokens": {"user_turns": 1},
    "user_seconds": {"user_turns": 1, "cache_seconds": 3},
    "traffic": {"cache_seconds": 300},
    "cache_seconds": {"user_turns": 1, "user_seconds": 9},
    "worker_cache_seconds": {"user_turns": 1, "user_seconds": 9, "caching": "warm"},
    "worker_rules": {"context_window": 5000},
    "reasoning_kept": {"reasoning_tokens": 100},
    "skill_share": {"lead_errors": 2, "task_errors": 0.2},
    "long_read": {"long_context": 1},
    "long_write": {"long_context": 1},
    "worker_long_read": {"worker_long_context": 1},
    "worker_long_write": {"worker_long_context": 1},
    **{f"worker_cache_{name}": {"caching": "warm"} for name in ("read", "write")},
    "worker_cache_minimum": {"caching": "warm", "prompt_tokens": 0, "tools": 8},
    **{
        name: {"result_tokens": 30_000}
        for name in (
            "compaction",
            "compaction_tokens",
            "kept_results",
            "compaction_summary_tokens",
            "compaction_loss",
        )
    },
    "new_tool_share": {"shortlist": 1},
    "dependency_share": {"parallel": True},
    "dependency_failure": {"parallel": True},
    "garbled_share": {"coverage_check": True},
    "anchoring": {"independent": False},
    "patience": {"request_rate": 9},
    "stale_harm": {"fencing": False},
    "timeout_seconds": {"timeouts": 0.2},
}
pytestmark = pytest.mark.parametrize("bench", [*map(benches.load, benches.names())], ids=benches.names())


def test_every_setting_is_explained_and_its_range_is_within_bounds(bench):
    for setting in bench.settings.values():
        assert setting.label.strip()
        assert setting.help.endswith(".")
        if setting.about.plausible:
            low, high = setting.about.plausible
            assert setting.bounds[0] <= low < high <= setting.bounds[1]


def test_the_model_page_cites_a_source_of_the_bench_for_its_settings(bench):
    """A setting that names no source gets `OURS`, so that one proves nothing."""
    sources = {setting.about.source for setting in bench.settings.values()} - {OURS}
    assert any(not source.ours for source in sources)
    page = html.unescape(screen(f"#bench={bench.name}&view=model"))
    for source in sources:
        assert source.citation.strip()
        assert source.citation in page


def screen(fragment):
    request = {"number": 1, "stored": "", "address": "", "actions": [{"do": "open", "fragment": fragment}]}
    return json.loads(Conversation().answer(json.dumps(request)))["html"]


@pytest.mark.slow
@given(data=st.data())
def test_a_seed_gives_one_run_of_whole_numbers(bench, data):
    setup = data.draw(setups(bench))
    run = lab.Run(setup)
    assert run.digest == lab.Run(setup).digest
    assert all((column == np.rint(column)).all() for column in run.outcomes.values())
    json.dumps(run.to_dict(), allow_nan=False)
    for estimate in run.metrics.values():
        if estimate.margin is not None:
            assert estimate.low <= estimate.value <= estimate.high


@pytest.mark.slow
@given(data=st.data())
def test_more_tasks_leave_the_first_alone(bench, data):
    setup = data.draw(setups(bench, tasks=20))
    few, many = lab.Run(setup).outcomes, lab.Run(replace(setup, tasks=45)).outcomes
    assert all((few[name] == many[name][:20]).all() for name in few)


@st.composite
def unlinked_setups(draw, bench):
    """`setups` are read from links, so they have already lost whatever a link loses."""
    chosen = {name: draw(values(setting)) for name, setting in bench.settings.items()}
    for name, counted in bench.lists:
        chosen[counted] = chosen[name].count("x") or chosen[counted]
    for setting, limit in bench.ceilings:
        chosen[setting.name] = min(chosen[setting.name], chosen[limit])
    chosen["events"] = draw(st.sets(st.sampled_from([event.name for event in bench.events])))
    return Setup(bench).change(
        chosen | {"tasks": draw(st.integers(1, 9)), "seed": draw(st.integers(0, 2**32 - 1))}
    )


@pytest.mark.slow
@given(data=st.data())
def test_a_link_a_command_and_keywords_give_the_setup_back(bench, data):
    setup = data.draw(unlinked_setups(bench))
    assert read_link(Link.to(setup).fragment()).setup == setup
    printed = CliRunner().invoke(main, [*shlex.split(setup.command())[1:], "--json"], catch_exceptions=False)
    assert json.loads(printed.stdout).items() >= setup.to_dict().items()
    assert lab.run(bench.name, **lab.Run(setup).settings, tasks=setup.tasks, seed=setup.seed).setup == setup


@pytest.mark.slow
@given(data=st.data())
def test_a_replay_equals_its_row(bench, data):
    run = lab.Run(data.draw(setups(bench, tasks=6)))
    columns = run.columns
    for index in range(6):
        totals = run.trace(index + 1).totals
        assert [totals.pop(name) == columns[name][index] for name in ("cause", "success", "answered")] == [
            True
        ] * 3
        assert totals == pytest.approx({name: columns[name][index] for name in totals}, rel=1e-9, abs=2e-9)


@pytest.mark.slow
@given(data=st.data())
def test_an_account_comes_from_the_same_run_and_adds_up_in_every_row(bench, data):
    run = lab.Run(setup := data.draw(setups(bench)))
    at_once = lab.Run.of_itemised(setup)
    np.testing.assert_equal((at_once.outcomes, at_once.itemised), (run.outcomes, run.itemised))
    assert all((column == np.rint(column)).all() for column in run.itemised.values())
    for metric, total in (COST, "cost_nanodollars"), (LATENCY, "latency_ns"):
        parts = [run.itemised[name] for line in bench.accounts[metric.name].lines for name in line.amounts]
        assert (sum(parts) == run.outcomes[total]).all()


@pytest.mark.slow
@given(data=st.data())
def test_breakdowns_add_up_to_the_tiles(bench, data):
    run = lab.Run(data.draw(setups(bench)))
    lost = sum(part.estimate.value for part in breakdowns.failures(run))
    assert lost + run.metrics["success"].value == pytest.approx(1)
    spent = sum(part.amount for part in breakdowns.tokens(run))
    assert spent == pytest.approx(run.metrics["tokens_per_task"].value)
    assert sum(each.succeeded + each.failed for each in breakdowns.latencies(run)) == run.setup.tasks


def test_each_event_matters_and_can_be_undone(bench):
    assert bench.events
    for event in bench.events:
        calm = list(lab.run(bench.name).setup.alternatives().values())
        fired = [setup.change({"events": [event.name]}) for setup in calm]
        assert [lab.Run(each).digest for each in fired] != [lab.Run(each).digest for each in calm]
        assert [setup.change({"events": []}) for setup in fired] == calm


@pytest.mark.slow
def test_every_control_moves_the_results(bench):
    """Alone, with its prerequisites or after an event. Each bench's own tests say why."""
    idle = []
    for name, setting in bench.settings.items():
        tasks = min(bench.tasks, 300)
        tried = setting.options or [
            bench.defaults[name],
            *(
                setting.about.plausible
                or [
                    "9x100,90x300"
                    if setting.kind == "sizes"
                    else 3 + (setting.default == 3)
                    if setting.bounds[1] > 1
                    else 0.5
                ]
            ),
        ]
        for others in PREREQUISITES.get(name, {}), *({"events": [event.name]} for event in bench.events):
            bases = (
                each.change(needs(setting))
                for each in Setup(bench).change({"tasks": tasks} | others).alternatives().values()
            )
            if any(len({outcome(base.change({name: value})) for value in tried}) > 1 for base in bases):
                break
        else:
            idle.append(name)
    assert idle == []


def needs(setting):
    """But for a design, which is tried as each of the alternatives."""
    return {each.name: allowed[-1] for each, allowed in setting.needs.items() if not each.about.library}


def outcome(setup):
    run = lab.Run(setup)
    return run.digest, *run.metrics.values()


def test_it_has_missions_a_model_page_and_evidence(bench):
    assert len(mission_files.built_in(bench)) >= 2
    assert all(bench.words[part] for part in ("summary", "rules", "limits"))
    rows = lab.evidence(bench.name).rows
    assert rows
    for row in rows:
        assert row["kind"] in ("fitted", "predicted")
        assert all(row[part] for part in ("finding", "published", "lab", "method", "citation"))


@pytest.mark.slow
@settings(max_examples=15)
@given(data=st.data())
def test_any_setup_draws_its_screen_and_finishes_its_studies(bench, data):
    setup = data.draw(setups(bench, tasks=8))
    conversation = Conversation()
    actions, drawn = [{"do": "open", "fragment": Link.to(setup).fragment()}], set()
    while True:
        reply = json.loads(
            conversation.answer(json.dumps({"number": 1, "stored": "", "address": "", "actions": actions}))
        )
        assert "fault" not in reply
        assert 'id="notice"' not in reply.get("html", "")
        if "html" in reply:
            drawn.add(reply["digest"])
        if not reply["progress"]:
            break
        actions = []
    assert drawn == {lab.Run(setup).digest}


@pytest.mark.slow
def test_it_can_be_recommended_and_reported(bench):
    found = lab.recommend(bench.name, tasks=10)
    assert found.sensitivity.effects
    assert found.headline
    assert found.headline in lab.report(found)


@pytest.mark.slow
def test_it_loads_only_when_opened(bench):
    code = (
        f"import lab.cli, sys; lab.run('{bench.name}'); print(*(m for m in sys.modules if m.count('.') == 2))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in benches.names() if f"lab.benches.{name}" in loaded] == [bench.name]
