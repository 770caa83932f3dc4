import random
from collections import Counter

import pytest

import lab
from lab.benches.architectures import design_files, edits, outline
from lab.benches.architectures.design_files import DESIGNS, MOST_POOLS
from lab.core.errors import InputError
from lab.core.run import Run
from tests.benches.odd_designs import ODD
from tests.benches.test_pictures import check_picture

START = lab.run(tasks=60).setup
GROWING = "hire", "lead", "link"


def edited(setup, *words):
    for each in words:
        found = {edit.words: edit for edit in edits.edits(setup.effective)}
        setup = setup.change({"architecture": found[each].design})
    return setup


def wander(setup, seed, steps):
    """Each kind of edit is as likely as another, bar those that make the design grow."""
    luck = random.Random(seed)
    for _ in range(steps):
        kinds = {}
        for offer in edits.offers(setup.effective):
            kinds.setdefault(offer.key.split("\t")[0], []).append(offer)
        [kind] = luck.choices([*kinds], [5 if each in GROWING else 1 for each in kinds])
        try:
            word = luck.choice(kinds[kind]).edit().design
        except InputError:
            continue
        yield (setup := setup.change({"architecture": word}))


@pytest.mark.slow
def test_random_edits_give_designs_that_run_and_can_be_read_up_to_the_limit():
    sizes = Counter()
    for seed, start in enumerate([*DESIGNS.names, ODD["teams"], "single", "single"]):
        workload = {"domains": (8, 3, 14)[seed % 3], "verifier": seed % 4 == 3, "tiers": seed % 2 == 1}
        first = START.change(
            {"architecture": start, "tasks": 8, **(workload if isinstance(start, str) else {})}
        )
        for setup in wander(first, seed, 45):
            check_picture(setup.instance(), seed)
            assert Run(setup).outcomes["calls"].all()
            nodes, design = outline.outline(setup.instance()), design_files.load(setup.design)
            drawn = sum(len(node.below) + len(node.across) for node in nodes.values())
            assert (nodes.keys(), drawn) == (design.pools.keys(), len(design.links))
            sizes[len(nodes)] += 1
    assert max(sizes) == MOST_POOLS


@pytest.mark.parametrize("start", [*DESIGNS.names, *ODD.values()])
def test_each_edit_has_its_own_key_and_words_and_changes_the_design(start):
    setup = START.change({"architecture": start})
    found = list(edits.offers(setup.effective, ["gpt-5"], distinct=True))
    assert len({each.key for each in found}) == len({each.words for each in found}) == len(found)
    same = edits.Draft(setup.effective).word()
    for offer in random.Random(1).sample(found, 15):
        try:
            assert offer.edit().design != same, offer.words
        except InputError:
            continue


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("swarm", ["Split the agent into one per domain"]),
        ("router", ["Put a router over the agent", "Split the agent into one per domain"]),
        ("router", ["Split the agent into one per domain", "Put a router over the agents"]),
        ("single", ["Give Billing to a new agent", "Remove the billing agent"]),
        ("single", ["Give Billing to a new agent", "Give Billing to the agent"]),
        ("single", ["Put a supervisor over the agent", "Remove the supervisor"]),
        ("single", ["Run the agent on gpt-5", "Run the agent on the lead model"]),
    ],
)
def test_a_few_edits_of_one_agent_give_the_run_of_a_built_in_design(name, words):
    assert Run(edited(START, *words)).digest == Run(START.change({"architecture": name})).digest


def test_the_agent_that_gives_a_domain_away_keeps_the_rest_of_any_workload():
    setup = edited(START, "Give Orders to a new agent").change({"domains": 12})
    held = {name: list(node.domains) for name, node in outline.outline(setup.instance()).items()}
    assert held == {"agent": [0, *range(2, 12)], "orders": [1]}


def test_a_stage_can_limit_the_priced_models():
    found = [each.words for each in edits.edits(START.effective, ["gpt-5"]) if each.key.startswith("model")]
    assert found == ["Run the agent on gpt-5"]
