"""The shipped screens against a tab that has had Python from the start."""

import json
import random

import pytest
from lab.build import screens

from tests.state.tab import Tab


@pytest.fixture(scope="module")
def shipped():
    places, files = screens.explore("screens")
    return [place | json.loads(files[place["file"]]) for place in places]


def action(key):
    do, *given = key.split()
    if do == "change":
        return {"do": do, "name": given[0], "value": given[1], "settled": True}
    return {"do": do} | ({"index" if do == "scene" else "choice": int(given[0])} if given else {})


def check(tab, place):
    assert (tab.link, tab.progress, tab.digest) == (place["link"], place["stored"], place["digest"])
    assert tab.html == place["html"]


@pytest.mark.slow
def test_every_shipped_screen_is_the_one_that_play_leads_to(shipped):
    """Each place is reached by moves alone, from an address that the page looks up."""
    routes, queue = {0: (0, [])}, [0]
    while len(routes) < len(shipped) or queue:
        if not queue:
            queue.append(start := min(set(range(len(shipped))) - routes.keys()))
            routes[start] = start, []
        start, keys = routes[at := queue.pop(0)]
        tab = Tab(shipped[start]["link"] if start else "", shipped[start]["stored"])
        check(tab.ask(*map(action, keys)) if keys else tab, shipped[at])
        for key, (there, _) in shipped[at]["moves"].items():
            if there not in routes:
                routes[there] = start, [*keys, key]
                queue.append(there)
    assert len({place["html"] for place in shipped}) > 50


@pytest.mark.parametrize("seed", range(4))
def test_wandering_back_and_forth_gives_the_shipped_screens_and_history(shipped, seed):
    chance, tab, place = random.Random(seed), Tab(), shipped[0]
    for _ in range(40):
        if not place["moves"]:
            break
        key, entries = chance.choice(list(place["moves"])), len(tab.entries)
        there, pushes = place["moves"][key]
        check(tab.ask(action(key)), place := shipped[there])
        assert len(tab.entries) == entries + pushes
