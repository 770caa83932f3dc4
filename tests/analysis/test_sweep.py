from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from multiprocessing import get_context

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lab
from lab import benches
from lab.state.links import Link
from tests.strategies import setups


@pytest.mark.slow
@pytest.mark.parametrize("name", benches.names())
@settings(max_examples=12)
@given(data=st.data())
def test_a_cell_equals_the_single_run(name, data):
    bench = benches.load(name)
    setup = data.draw(setups(bench, tasks=12))
    axes = {key: [setup.values[key], values[0]] for key, values in bench.map_axes.items()}
    swept = lab.sweep(link=Link.to(setup).fragment(), **axes)
    alone = cache(lab.Run)  # an axis may hold one value twice
    for cell in swept.cells:
        for word, single in setup.change(cell.settings).alternatives().items():
            run = alone(single)
            assert (cell.digests[word], cell.metrics[word]) == (run.digest, run.metrics)


def test_the_decision_map_marks_winners_and_ties():
    swept = lab.sweep(preset="original")
    leaders = {tuple(cell.settings.values()): cell.leaders for cell in swept.cells}
    assert len(leaders) == 24 * 8
    assert (leaders[8, 8], leaders[512, 8]) == (["single"], ["supervisor"])
    assert sorted(leaders[64, 1]) == ["supervisor", "swarm"]
    assert len(pd.DataFrame(swept.columns)) == 24 * 8 * 3


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, lambda size: ProcessPoolExecutor(size, get_context("spawn"))]
)
def test_any_executor_gives_the_same_sweep(pool):
    axes = {"breadth": range(1, 4), "tools": [16, 200]}
    with pool(2) as executor:
        assert lab.sweep(executor=executor, **axes).cells == lab.sweep(**axes).cells


def test_a_named_design_runs_alone_and_seeds_can_be_swept():
    swept = lab.sweep(architecture="swarm", seed=[3, 4])
    assert [cell.digests for cell in swept.cells] == [
        {"swarm": lab.run(architecture="swarm", seed=n).digest} for n in (3, 4)
    ]


@pytest.mark.parametrize(
    ("axes", "named"),
    [
        ({"tools": [16], "breadth": [1], "domains": [4]}, "one or two"),
        ({"tools": []}, "1 to 10,000 cells"),
        ({"seed": range(10**9)}, "1 to 10,000 cells"),
        ({"tools": [16, 0]}, "not 0"),
        ({"breadth": [1, 9]}, "at most domains"),
        ({"tools": [16], "metric": "joy"}, "Unknown metric"),
    ],
)
def test_a_bad_sweep_is_named(axes, named):
    with pytest.raises(lab.InputError, match=named):
        lab.sweep(**axes)


def test_a_sweep_that_could_change_nothing_says_what_it_needs():
    with pytest.raises(lab.InputError, match="needs Tool search"):
        lab.sweep(shortlist=[2, 4])
