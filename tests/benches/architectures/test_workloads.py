import pytest

import lab
from lab.benches.architectures import BENCH
from lab.state.links import read_link
from tests.state.tab import Tab, runs_file

WORKLOADS = {word: each for word, each in BENCH.shorthands["workload"].options.items() if each.values}
SANDBOX = "#v=2"


@pytest.mark.slow
@pytest.mark.parametrize("word", WORKLOADS)
@pytest.mark.parametrize("preset", ["original", "realistic"])
def test_a_workload_is_known_again_by_its_numbers_after_its_sliders_move(word, preset):
    option, tab = WORKLOADS[word], Tab(SANDBOX).type(preset=preset, workload=word)
    assert all(
        f'id="setting-{BENCH.settings[name].flag}" type="range"' in tab.html for name in option.sliders
    )
    tab.type(**{name: tab.values[name] + 1 for name in option.sliders})
    layers = tab.session.layers
    assert layers.typed.keys() == {*option.sliders}
    assert read_link(tab.link).layers == layers == tab.profile.layers
    assert f'<option value="{word}" selected>' in tab.reload().html
    assert option.label in layers.setup.words()


@pytest.mark.parametrize("word", WORKLOADS)
def test_a_workload_leaves_room_to_do_better_and_worse(word):
    assert 0.3 < lab.run(preset="original", workload=word).metrics["success"].value < 0.99


def test_another_workload_leaves_nothing_of_the_last_and_undo_brings_it_back():
    tab = Tab(SANDBOX).type(workload="coding-agent", most_steps=80, read_price=1)
    before = tab.digest
    tab.type(workload="deep-research")
    assert tab.digest == lab.run(workload="deep-research", read_price=1).digest
    assert "has replaced what you set for Most steps" in tab.text
    assert tab.do("undo").digest == before
    assert Tab(SANDBOX).type(workload="coding-agent").type(workload="generic").digest == lab.run().digest


def test_files_win_over_a_workload():
    tab = Tab("#v=2&view=system").type(workload="coding-agent").drop(runs_file())
    assert tab.values["most_steps"] == tab.session.layers.files["most_steps"] < 30


def test_compaction_rescues_a_coding_task_that_outgrows_its_window():
    def success(**more):
        return (
            lab.run(preset="original", workload="coding-agent", result_tokens=4000, task_errors=0, **more)
            .metrics["success"]
            .value
        )

    assert success() < 0.6
    assert min(success(compaction="mask"), success(compaction="summary")) > 0.85
