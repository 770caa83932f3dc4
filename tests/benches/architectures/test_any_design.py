"""The interpreter on random designs: against a plain loop, and against itself."""

import os
import re
from collections import Counter
from functools import cache

import pytest

import lab
from lab.benches.architectures import BENCH, design_files
from lab.benches.architectures.models import PRICE_TABLE
from lab.core.engine.draws import Draws
from lab.core.measures.metrics import COST, LATENCY
from lab.core.run import run_together
from lab.core.setup import Setup
from lab.formats import files
from tests.benches.architectures import design_layout, design_loop, random_designs
from tests.benches.architectures.test_designs import design

DESIGNS = int(os.environ.get("RANDOM_DESIGNS", "400"))  # more, for a longer hunt
TASKS = 12
FRACTIONAL = "latency_s", "reply_s", "cost_dollars"
pytestmark = pytest.mark.slow


@cache
def generated():
    """The table and setup of each seed whose design is accepted, and the message of each that is not."""
    sound, refused = {}, {}
    for seed in range(DESIGNS):
        table, settings = random_designs.case(seed)
        try:
            sound[seed] = table, Setup(BENCH).change(settings | {"architecture": table, "tasks": TASKS})
        except lab.InputError as error:
            refused[seed] = str(error)
    return sound, refused


run_of = cache(lab.Run)  # most tests start from the same runs


def setups(every=1):
    return [(seed, setup) for seed, (_, setup) in generated()[0].items()][::every]


def assert_equals_the_loop(table, setup, label):
    columns = run_of(setup).columns
    layout = design_layout.Layout(table, setup.effective, PRICE_TABLE["models"])
    for index in range(setup.tasks):
        expected = design_loop.row(layout, setup.seed, index + 1)
        found = {name: columns[name][index] if name in columns else 0 for name in expected}
        rounded = {name: pytest.approx(expected[name], abs=1e-7) for name in FRACTIONAL}
        assert found == expected | rounded, f"{label}, task {index + 1}"
    return set(columns["cause"])


def test_every_task_equals_the_plain_loop():
    causes = [assert_equals_the_loop(*case, f"seed {seed}") for seed, case in generated()[0].items()]
    assert set().union(*causes) == {"", *(cause.name for cause in BENCH.causes)}


@pytest.mark.parametrize("name", design_files.DESIGNS.names)
@pytest.mark.parametrize("preset", ["original", "realistic"])
def test_a_built_in_design_equals_the_plain_loop(name, preset):
    for seed in range(8):
        given = {"architecture": name, "preset": preset, "tasks": TASKS}
        setup = Setup(BENCH).change(random_designs.case(seed)[1] | given)
        assert_equals_the_loop(files.toml(design_files.DESIGNS.text(name)), setup, f"seed {seed}")


@pytest.mark.parametrize(
    "settings",
    [{"domain_sizes": "3x90,50x300,9x100,20x200"}, {"tool_search": True, "easy_tools": 1, "domains": 4}],
    ids=["passing through an uneven pool", "coming back to a lone agent"],
)
def test_what_chance_seldom_makes_equals_the_plain_loop(settings):
    agents = {"a": [1, 2], "b": {"tools": [3, 4], "count": 2}}
    ring = design(agents, "a handoff b", ("b handoff a", {"sends": "summary"}), "b handoff b")
    through = design(agents | {"a": "none", "c": [1, 2]}, "a call b", "b call c")
    for table in ring, through:
        setup = Setup(BENCH).change(settings | {"architecture": table, "breadth": 4, "tasks": 60})
        assert_equals_the_loop(table, setup, "ring" if table is ring else "through")


def test_the_accepted_designs_use_the_whole_format():
    tables = [table for table, _ in generated()[0].values()]
    pools = [pool for table in tables for pool in table["agents"].values()]
    links = [link for table in tables for link in table["links"]]
    assert set().union(*pools) == {*design_files.POOL_KEYS}
    assert set().union(*links) == {*design_files.LINK_KEYS, *design_files.LINK_SIZES}
    assert {str(pool["tools"]) for pool in pools} > {"none", "all", "share", "rest"}
    ways = {
        (each["kind"], each.get("chosen_by", "model"), str(each["sends"]))
        for each in links
        if "sends" in each
    }
    assert len(ways) == 2 * (5 + 4)  # by model or code, with each payload or following the setting
    chains = {
        (first["kind"], second["kind"])
        for table in tables
        for first in table["links"]
        for second in table["links"]
        if first["from"] != first["to"] == second["from"] != second["to"]
    }
    assert len(chains) == 4


def test_a_refusal_names_its_place():
    sound, refused = generated()
    assert len(sound) > len(refused) / 2 > 0
    place = re.compile(r"agents\.[^:]+: |agents:? |link \d+ \(.+ to .+\): |answers: ")
    assert {seed: words for seed, words in refused.items() if not place.search(words)} == {}


def test_forked_breadths_and_stacked_catalogs_equal_separate_runs():
    for seed, setup in setups(every=12):
        breadths = range(min(setup.values["domains"], 4), 0, -1)
        changes = [{"breadth": each, "tools": tools} for each in breadths for tools in (9, 200)]
        family = [setup.change(each | {"trials": 1 + seed % 2}) for each in changes]
        for together in run_together(family):
            alone = lab.Run(together.setup)
            assert (together.digest, together.metrics) == (alone.digest, alone.metrics), f"seed {seed}"


def test_the_accounts_add_up():
    for seed, setup in setups(every=4):
        run = run_of(setup)
        for metric, total in (COST, "cost_nanodollars"), (LATENCY, "latency_ns"):
            lines = BENCH.accounts[metric.name].lines
            parts = sum(run.itemised[name] for line in lines for name in line.amounts)
            assert (parts == run.outcomes[total]).all(), f"seed {seed}"


def test_a_replay_equals_its_row():
    for seed, setup in setups(every=4):
        run = run_of(setup)
        columns = run.columns
        for index in range(2):
            totals = run.trace(index + 1).totals
            assert totals == pytest.approx({name: columns[name][index] for name in totals}), f"seed {seed}"


def other_value(setting, value):
    if setting.options:
        return next(each for each in setting.options if each != value)
    return next(each for each in reversed(setting.about.plausible or setting.bounds) if each != value)


def test_a_setting_that_does_not_apply_changes_nothing():
    for seed, setup in setups():
        idle = {
            name: other_value(setting, setup.values[name])
            for name, setting in BENCH.settings.items()
            if not setting.applies(setup.values) and name not in ("domains", "specialists")
        }
        if not BENCH.settings["specialists"].applies(setup.values):
            idle["specialists"] = int(not setup.values["specialists"])
        assert lab.Run(setup.change(idle)).digest == run_of(setup).digest, f"seed {seed}"


def test_no_two_decisions_of_a_task_share_a_draw(monkeypatch):
    """A task's traits are meant to be read again, by a retry. Every other address is drawn once,
    unless outcomes repeat.
    """
    traits = {
        "domain",
        "difficulty",
        "steps",
        "turns",
        "bundle",
        "depends",
        "same peer",
        "user time",
        "reply",
        "extra",
    }
    drawn, streams, addressed = Counter(), set(), Draws._addressed

    def recording(draws, rows, address, position):
        if (stream := address[0]) not in traits:
            streams.add(stream)
            text = "/".join(map(str, address))
            places = [0] * len(rows) if position is None else position.tolist()
            drawn.update((key, text, at) for key, at in zip(draws.keys[rows].tolist(), places, strict=True))
        return addressed(draws, rows, address, position)

    monkeypatch.setattr(Draws, "_addressed", recording)
    monkeypatch.setattr("lab.benches.architectures.steps.SHORTEST_STRIDE", 1000)  # a stride looks ahead
    for seed, setup in setups(every=2):
        drawn.clear()
        lab.Run(setup.change({"trials": 1 + seed % 2, "repeat_share": 0}))
        assert [address for address, count in drawn.items() if count > 1] == [], f"seed {seed}"
    assert streams >= {"route", "meddle", "detail", "relay", "miss", "tool", "fatal", "search", "verify"}
    assert streams >= {"skill", "unnoticed", "compaction", "warm", "flaw", "fact"}
