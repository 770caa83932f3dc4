"""What real systems add to the core model. The `original` preset has every lever off."""

from typing import Any

from lab.benches.architectures.design_files import having
from lab.benches.architectures.model_settings import CACHED
from lab.benches.architectures.sources import CACHING, STUDIES, TAU, TAU2, TOOL_SEARCH
from lab.core.settings import Assumptions, Choices, Workload, choice, number, probability, switch, whole

SEARCHING: dict[str, Any] = {"needs": ("tool_search", (True,)), "unless": having("own tool_search")}
VERIFIED, CHECKED = ("verifier", (True,)), having("a checker")


# fmt: off


class Caching(Choices):
    heading = "Prompt caching"

    caching = choice(
        {"off": "Off", "cold": "Cold", "warm": "Warm"}, "Prompt caching",
        "A call pays less for what its agent has read before. When warm, other tasks keep each agent's "
        "tools and prompt in the cache.", "warm", source=CACHING, searched=True, offers={"off": ("warm",)})


class CacheRules(Assumptions):
    heading = "Prompt caching"

    cache_read = number(
        0.1, (0, 1), "Cache read", "What a cached token costs, as a multiple of the price to read.",
        plausible=(0.05, 0.5), source=CACHING, needs=CACHED, known=True)
    cache_write = number(
        1.25, (1, 4), "Cache write", "What a token costs as it enters the cache, as the same multiple.",
        plausible=(1, 2), source=CACHING, needs=CACHED, known=True)
    cache_minimum = whole(
        1024, (0, 100_000), "Cache minimum", "A shorter request is not cached.",
        unit="tokens", plausible=(512, 4096), source=CACHING, needs=CACHED, known=True)
    cache_coverage = probability(
        1.0, "Cache coverage", "The share of traffic for which caching works. The rest pays the list price.",
        plausible=(0.5, 1), needs=CACHED, known=True)


class Searching(Choices):
    heading = "Tool search"

    tool_search = switch(
        False, "Tool search", "An agent carries no tool descriptions, and spends a call to look up a few. "
        "It suits a large catalog.", searched=True)
    shortlist = whole(
        5, (1, 64), "Shortlist", "How many definitions one search adds to the history.",
        unit="tools", plausible=(3, 10), source=TOOL_SEARCH, **SEARCHING)
    search_tries = whole(
        2, (1, 10), "Searches", "This many misses for one subtask end the task.",
        unit="tries", plausible=(1, 4), **SEARCHING)
    prefetch = switch(
        False, "Shortlist without a call", "Code fetches each subtask's first shortlist, from its request.",
        searched=True, **SEARCHING)


class SearchQuality(Assumptions):
    heading = "Tool search"

    search_tokens = whole(
        500, (0, 10_000), "Search tool", "The definition of the search tool itself.",
        unit="tokens", plausible=(200, 1000), source=TOOL_SEARCH, known=True, **SEARCHING)
    search_miss = probability(
        0.02, "Search misses", "The chance of a miss, for each doubling of the catalog beyond the shortlist.",
        plausible=(0.005, 0.08), source=STUDIES, **SEARCHING)
    unnoticed_miss = probability(
        0.3, "Unnoticed misses", "How often an agent makes do with a shortlist that lacks its tool.",
        plausible=(0, 0.8), **SEARCHING)
    new_tool_share = probability(
        0.7, "Steps with a new tool",
        "How many of a subtask's later steps need a tool that it has not used yet.",
        plausible=(0.2, 1), **SEARCHING)
    look_alikes = probability(
        0.9, "Look-alikes", "How much of the whole catalog's confusion comes along in a shortlist.",
        plausible=(0.3, 1), **SEARCHING)


class Verifying(Choices):
    heading = "Verifier"

    verifier = switch(
        False, "Verifier", "Another call checks each answer, and a rejected task starts again.",
        searched=True, needs=having("no checker"))
    verifier_retries = whole(
        1, (0, 10), "Retries", "How often a rejected task may start again before it fails.",
        unit="retries", plausible=(0, 3), needs=VERIFIED, unless=CHECKED)
    redo_share = probability(
        0.4, "Work redone", "The share of its steps that a retry takes again. If not all, history is kept.",
        plausible=(0.2, 1), needs=VERIFIED, unless=CHECKED)
    cascade = switch(
        False, "Cascade", "The work is first tried on the second model, and retried on the lead model.",
        searched=True, needs=VERIFIED, unless=CHECKED)


class VerifierQuality(Assumptions):
    heading = "Verifier"

    false_pass = probability(
        0.5, "False passes", "How often the verifier lets a wrong answer through.",
        plausible=(0.1, 0.8), needs=VERIFIED, unless=CHECKED,
        occasions=lambda _: 0.05)
    false_rejection = probability(
        0.05, "False rejections", "How often the verifier turns down a right answer.",
        plausible=(0.01, 0.2), needs=VERIFIED, unless=CHECKED)
    feedback = probability(
        0.3, "Help from feedback", "The share of a retry's mistakes that the verifier's reasons prevent.",
        plausible=(0, 0.6), needs=VERIFIED, unless=CHECKED)


class Limits(Choices):
    heading = "Team and limits"

    specialists = whole(
        0, (0, 32), "Specialists or peers", "How many subagents share the domains. 0 gives one for each.",
        unit="agents", plausible=(0, 4), needs=having("shares"), at_most="domains", zero_is_off=True)
    step_budget = whole(
        0, (0, 5000), "Step budget", "The most tool runs that one subtask may take. 0 sets no limit.",
        unit="tool runs", plausible=(0, 12), zero_is_off=True)
    context_window = whole(
        0, (0, 10_000_000), "Context window", "The most that a call may read and write. 0 sets no limit.",
        unit="tokens", plausible=(0, 200_000), zero_is_off=True)


class RealTasks(Workload):
    heading = "Real tasks"

    difficulty = number(
        0, (0, 3), "Spread of difficulty",
        "How unevenly mistakes fall on tasks. At 0 all are alike, and at 1 proneness is exponential.",
        plausible=(0, 1.5))
    trials = whole(
        1, (1, 16), "Trials", "Above 1, each task is also rerun with other luck, to report pass^k.",
        unit="k")
    user_turns = number(
        0, (0, 50), "User turns", "How often a subtask stops to ask the user, on average.",
        unit="per subtask", plausible=(0, 3), slider_step=0.2, slider_range=(0, 20))
    user_tokens = whole(
        50, (0, 20_000), "User's reply", "What the user writes in each turn. Their time is not counted.",
        unit="tokens", plausible=(20, 300))


class RealAgents(Assumptions):
    heading = "Real tasks"

    relay_loss = probability(
        0, "Relay loss", "How often a caller spoils a turn, a report or the answer by paraphrasing it.",
        plausible=(0, 0.08), needs=having("calls"))
    task_errors = probability(
        0, "Other errors", "How often the answer is wrong for a reason that no architecture changes.",
        plausible=(0, 0.1))
    bundling = probability(
        0.45, "Several tools in one call", "How often a step goes in the same call as the step before.",
        plausible=(0, 0.6), source=TAU2)
    repeat_share = probability(
        0.4, "Repeated outcomes", "The share of tasks that meet the same luck in every trial and retry.",
        plausible=(0.2, 0.6), source=TAU)

# fmt: on


class Levers(
    Caching,
    CacheRules,
    Searching,
    SearchQuality,
    Verifying,
    VerifierQuality,
    Limits,
    RealTasks,
    RealAgents,
):
    pass
