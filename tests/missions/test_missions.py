from functools import cache

import pytest

from lab import InputError, benches
from lab.missions import grading, mission_files
from tests.seeds import each_seed

MISSIONS = [each for name in benches.names() for each in mission_files.built_in(benches.load(name))]
STAGES = {f"{each.key}-{part}": stage for each in MISSIONS for part, stage in enumerate(each.stages, 1)}
BENCH = benches.load("architectures")
TEXT = (BENCH.folder / "missions/01-over-engineering.toml").read_text("utf-8")
SEEDS = range(1000, 1200)


@pytest.mark.slow
@pytest.mark.parametrize("stage", STAGES.values(), ids=STAGES)
def test_on_200_seeds_the_solution_wins_and_nothing_else_does(stage, monkeypatch):
    """Each seed is graded alone, which is harsher than the five together that players are graded on."""
    meant = {
        design: all(
            design.values[name] == stage.solution.values[name]
            for name in stage.controls
            if design.bench.settings[name].applies(design.values)
        )
        for design in stage.designs()
    }
    assert stage.start in meant
    for design, wins in meant.items():
        assert grading.passes(stage, design) == wins, design.words()
    runs = cache(each_seed)
    monkeypatch.setattr(grading, "graded", lambda design, seeds: runs(design, SEEDS)[SEEDS.index(*seeds)])
    for design, wins in meant.items():
        assert sum(grading.passes(stage, design, (seed,)) == wins for seed in SEEDS) >= 190, design.words()


def test_each_architecture_is_an_answer():
    answers = {
        stage.solution.values["architecture"] for stage in STAGES.values() if stage.start.bench is BENCH
    }
    assert answers == {"single", "supervisor", "swarm"}


def test_neither_a_seed_nor_a_locked_setting_wins():
    stage = MISSIONS[0].stages[0]
    assert not any(grading.passes(stage, stage.start.change({"seed": seed})) for seed in range(20))
    assert not grading.passes(stage, stage.solution.change({"read_price": 0}))
    assert not grading.passes(stage, stage.solution.change({"tasks": 1}))


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("format = 2", "format = 9", "format must be 1"),
        ("tools = 16", "tools = 0", "start: tools must be"),
        ('metric = "success"', 'metric = "sucess"', "Did you mean success?"),
        ("{start.domains}", "{begin.domains}", "Unknown setup 'begin'"),
        ('solution = { architecture = "single" }', "solution = { tools = 8 }", "cannot reach the solution"),
        ("[start]", "[start", "not TOML"),
    ],
)
def test_a_faulty_mission_file_names_its_fault(old, new, named):
    with pytest.raises(InputError, match=named):
        mission_files.read_mission("faulty", TEXT.replace(old, new), BENCH)
