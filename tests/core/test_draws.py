import numpy as np
import pytest

from lab.core.engine.draws import GAMMA, Draws, scramble

COUNT = 100_000
DRAWS, EVERYONE = Draws.for_tasks([1], range(COUNT)), np.arange(COUNT)


def test_scramble_gives_the_published_splitmix64_sequence():
    first = scramble(np.arange(1, 4, dtype=np.uint64) * GAMMA)  # from the state 0
    assert first.tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


def test_a_chance_is_met_by_the_same_draws_as_lie_below_it():
    rows = EVERYONE[:200]
    draws = DRAWS.uniform(rows, "any", 3)
    edges = [*draws[:20], *np.nextafter(draws[:20], 1), *np.nextafter(draws[:20], 0)]
    for chance in -1, 0, 5e-324, 0.45, 1 - 2**-53, 1, 7, draws[::-1], *edges:
        assert (DRAWS.below(rows, chance, "any", 3) == (draws < chance)).all()


def test_draws_are_uniform():
    counts = np.bincount((DRAWS.uniform(EVERYONE, "any") * 100).astype(int), minlength=100)
    assert len(counts) == 100
    assert 55 < ((counts - 1000) ** 2 / 1000).sum() < 160  # chi-squared with 99 degrees


@pytest.mark.parametrize(
    "other",
    [
        lambda: DRAWS.uniform(EVERYONE, "other", 0),
        lambda: DRAWS.uniform(EVERYONE, "tool", 1),
        lambda: DRAWS.uniform(EVERYONE, "tool", 0, position=np.ones(COUNT, dtype=np.uint64)),
        lambda: np.roll(DRAWS.uniform(EVERYONE, "tool", 0), 1),
        lambda: Draws.for_tasks([2], range(COUNT)).uniform(EVERYONE, "tool", 0),
    ],
)
def test_neighbouring_addresses_are_uncorrelated(other):
    assert abs(np.corrcoef(DRAWS.uniform(EVERYONE, "tool", 0), other())[0, 1]) < 4 / COUNT**0.5


def test_a_draw_does_not_depend_on_who_else_draws():
    alone = Draws.for_tasks([1], range(41, 42)).uniform(np.arange(1), "tool")
    assert alone[0] == DRAWS.uniform(EVERYONE, "tool")[41]
