"""Every number in the committee bench. Its paper measures nothing, so all of them are ours."""

from lab.core.engine.small_model import SmallModel
from lab.core.settings import (
    Assumptions,
    Choices,
    Source,
    Workload,
    choice,
    number,
    probability,
    switch,
    whole,
)

PAPER = Source(
    "The committee paper",
    "IO Lab, “Swarm Intelligence: Temporary Collectives, Independent Evidence and the Cost of Agreement” "
    "(Working Paper 002, version 0.1, September 2026). It proposes the protocol and measures nothing.",
)
# Where a hard decision's critical constraint lies, and how often.
ASPECTS = {"logic": 0.1, "design": 0.1, "security": 0.3, "recovery": 0.25, "cost": 0.2, "privacy": 0.05}
# What each lens looks at, and the tokens of sources that it reads. A fixed committee is the first few.
LENSES = {
    "architect": (("design", "logic"), 300),
    "critic": (("logic",), 100),
    "planner": (("design",), 100),
    "tester": (("logic", "recovery"), 300),
    "lawyer": (("privacy",), 400),
    "attacker": (("security", "privacy"), 400),
    "operator": (("recovery", "security"), 300),
    "accountant": (("cost",), 200),
}
GROUP = ("condition", ("sampling", "fixed", "selected"))
WITH_LENSES = "fixed", "selected"
LENSED = ("condition", WITH_LENSES)
SELECTED = ("condition", ("selected",))
OBJECTIVE = ("selector", ("objective",))

# fmt: off


class Protocol(Choices):
    condition = choice(
        {"single": "One path", "sampling": "Sampling", "fixed": "Fixed lenses",
         "selected": "Selected lenses"},
        "Condition", "One agent, copies of it, or voters who each look through a lens for one kind of flaw.",
        default="sampling", source=PAPER, main=True, searched=True)
    voters = whole(
        5, (1, 25), "Voters",
        "How many branches share the budget. There are eight lenses, and a selector may seat fewer.",
        unit="voters", plausible=(1, 9), main=True, needs=GROUP)
    independent = switch(
        True, "Independent first round", "Otherwise each voter reads the first one's answer.",
        source=PAPER, main=True, needs=GROUP)
    dissent = switch(
        True, "Dissent kept", "The synthesis weighs a minority's claim. Otherwise the majority wins.",
        source=PAPER, main=True, needs=LENSED, searched=True)
    provenance = switch(
        True, "Provenance", "Claims must cite evidence. Otherwise the most fluent one settles a split.",
        source=PAPER, needs=LENSED)
    roles = switch(True, "Distinct roles", "Otherwise a lens is only a name.", source=PAPER, needs=LENSED)
    follow_up = switch(
        True, "One follow-up", "One branch's budget is held back, for a gap that the synthesis names.",
        source=PAPER, needs=LENSED, searched=True)
    entry = switch(
        False, "Entry condition", "A decision that looks easy goes to one branch, and no committee meets.",
        source=PAPER, needs=GROUP, searched=True)
    selector = choice(
        {"objective": "Objective", "random": "Random", "similarity": "Similarity"}, "Selector",
        "Coverage less cost and redundancy, a fresh draw each time, or the lenses most like the tasks.",
        source=PAPER, needs=SELECTED)
    cost_weight = number(
        0.02, (0, 10), "Weight of cost", "What 1,000 tokens of a lens's sources take off the objective.",
        plausible=(0, 0.3), needs=OBJECTIVE)
    redundancy_weight = number(
        0.02, (0, 10), "Weight of redundancy", "What each aspect that two lenses share takes off it.",
        plausible=(0, 0.2), needs=OBJECTIVE)
    without = choice(
        {"none": "None"} | {name: name.capitalize() for name in LENSES}, "Lens left out",
        "Drops one lens, and leaves the others' budgets as they are.", needs=LENSED)


class Decisions(Workload):
    correlation = number(
        0.3, (0, 1), "Correlation", "How far two samples of one model err together on the same decision.",
        plausible=(0.1, 0.8), main=True, slider_step=0.05, needs=GROUP)
    hard_share = probability(
        0.35, "Hard decisions", "The share that hide a critical constraint.", plausible=(0.1, 0.8))
    budget = whole(
        24_000, (1000, 1_000_000), "Budget", "The cap on tokens read and written for one decision.",
        unit="tokens", plausible=(12_000, 60_000), known=True)
    shifted = switch(
        False, "Unfamiliar decisions", "Constraints lie where the development tasks' rarely did.")


class Judgement(Assumptions):
    heading = "Judgement"

    easy_accuracy = probability(
        0.8, "Accuracy when easy", "A voter's chance, with thought to spare.",
        plausible=(0.7, 0.99))
    hard_accuracy = probability(
        0.4, "Accuracy when hard", "A generalist's chance of seeing the constraint.",
        plausible=(0.25, 0.65))
    lens_accuracy = probability(
        0.9, "A lens on its subject", "Its chance of seeing a constraint where it looks.",
        plausible=(0.6, 0.95), needs=LENSED)
    blinkered_accuracy = probability(
        0.1, "A lens off its subject", "Its chance of seeing one elsewhere.",
        plausible=(0.02, 0.3), needs=LENSED)
    half_tokens = whole(
        100, (0, 10_000), "Half thought", "A voter with only so many tokens to write has half its chance.",
        unit="tokens", plausible=(20, 600))
    lens_overlap = number(
        0.5, (0, 1), "Overlap of lenses", "The share of the correlation that distinct roles keep.",
        plausible=(0.2, 1), needs=LENSED)
    anchoring = probability(
        0.8, "Anchoring", "How often a voter who has read the first answer repeats it.",
        plausible=(0.3, 0.9), needs=GROUP)
    entry_accuracy = probability(
        0.85, "Entry accuracy", "How often easy is told from hard.",
        plausible=(0.6, 0.95), needs=("entry", (True,)))


class Synthesis(Assumptions):
    heading = "Evidence and synthesis"

    right_support = probability(
        0.9, "Evidence for a right claim", "How often it has some.",
        plausible=(0.6, 0.98))
    wrong_support = probability(
        0.15, "Evidence for a wrong claim", "How often it seems to have some.",
        plausible=(0.05, 0.5))
    catch = probability(
        0.25, "Verification", "How often the last check stops a wrong decision.",
        plausible=(0.05, 0.6))
    brief_tokens = whole(
        600, (0, 20_000), "Brief", "What every call reads first.",
        unit="tokens", plausible=(200, 1200), known=True)
    claim_tokens = whole(
        150, (0, 5000), "Claim", "One contribution, or one verdict.",
        unit="tokens", plausible=(50, 400))

# fmt: on


class Settings(Protocol, Decisions, Judgement, Synthesis, SmallModel):
    pass
