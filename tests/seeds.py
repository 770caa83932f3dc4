from lab.core.run import Run, split


def each_seed(setup, seeds):
    """A setup's run on each seed, from one pass of the engine."""
    parts = split(Run(setup, seeds).outcomes, len(seeds))
    runs = [Run(setup.change({"seed": seed}), (), part) for seed, part in zip(seeds, parts, strict=True)]
    assert runs[-1].digest == Run(runs[-1].setup).digest
    return runs
