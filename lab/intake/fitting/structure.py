"""The settings that say what a system is: its design, models, tools and prompts."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from lab.benches.architectures.agents import Roster
from lab.benches.architectures.shorthands import SHORTHANDS
from lab.intake.catalog import Catalog
from lab.intake.fitting import splits, team
from lab.intake.fitting.fits import Fit
from lab.intake.fitting.found import Found
from lab.intake.fitting.payloads import mean
from lab.intake.fitting.selection import priced
from lab.intake.fitting.tallies import Ranged
from lab.intake.fitting.team import Walks, commonest
from lab.intake.records import Attempt
from lab.intake.tools import Tool

TOOL_SHARE = 0.5  # of a prefix, where no definition was recorded


def offered(walks: Walks, definitions: Mapping[str, Tool]) -> Catalog | None:
    """The work tools that calls were offered, if the runs record the definitions of most that were used."""
    agents = team.agents_of(walks).values()
    used = set[str]().union(*(each.used for each in agents))
    names = sorted(set[str]().union(*(each.tools for each in agents)) & definitions.keys())
    if not names or 2 * len(used & definitions.keys()) < len(used):
        return None
    return Catalog.divide([definitions[name] for name in names], 0, "name", ())


def models(attempts: Sequence[Attempt], found: Found | None, held: Container[str]) -> dict[str, Any]:
    """The prices and rules of the models that the runs name, less any limit that the runs went past."""
    lead, values = commonest((each.model for each in attempts if each.model), ""), dict[str, Any]()
    if (name := priced(lead)) and "lead_list_price" not in held:
        values |= SHORTHANDS["lead_model"].option(name).values
    worker = found.pools[found.worker][0].model if found and found.is_team else lead
    if (second := priced(worker)) and second != name and "worker_list_price" not in held:
        values |= SHORTHANDS["worker_model"].option(second).values
    calls = [call for each in attempts for call in each.calls]
    reached = {
        "context_window": max((each.input + each.output for each in calls), default=0),
        "tool_limit": max((len(each.offered) for each in calls), default=0),
    }
    return {
        key: 0 if reached.get(key.removeprefix("worker_"), 0) > value else value
        for key, value in values.items()
    }


def _tool_weight(fit: Fit, found: Found) -> float:
    """How many definitions a working agent holds."""
    roster = Roster(fit.setup.change({"definition_tokens": 1, "tool_search": False}).instance())
    pools = roster.design.pools
    pool = pools.get(found.worker) or next(each for each in pools.values() if each.works)
    return float(roster.member(pool).catalog)


def _guess_tools(fit: Fit, found: Found, prefix: float) -> None:
    """A call may have been offered more tools than were seen to run, so it is their number that gives way."""
    values, weight = fit.setup.values, TOOL_SHARE * prefix
    if not any(agent.offered for agents in found.pools.values() for agent in agents):
        each = (
            values["definition_tokens"]
            if "definition_tokens" in fit.held
            else splits.USUAL["definition_tokens"][0]
        )
        more = float(values["tools"]) * weight / (float(each) or 1) / _tool_weight(fit, found)
        room = int(values["tool_limit"]) - int(values["domains"]) if values["tool_limit"] else more
        fit.set({"tools": max(float(values["tools"]), min(more, room))})
    fit.set({"definition_tokens": weight / _tool_weight(fit, found)})


def set_up(fit: Fit, found: Found, catalog: Catalog | None) -> None:
    sizes, holdings = found.sizes, found.sizes.holdings
    settings = (
        {"tools": 2, "domains": 1} | holdings.settings(sizes.scale) | {"architecture": found.architecture}
    )
    if catalog and catalog.is_searched:
        settings["tool_search"] = True
    fit.set(settings)
    fit.take(settings if holdings.tokens else {"architecture": found.architecture})
    workers = found.pools[found.worker]
    prefix = mean(sizes.prefix(agent.name) for agent in workers for _ in agent.visits)
    prefix -= found.transfer_tokens[found.worker]
    prompt = sizes.rest[found.worker] - found.transfer_tokens[found.worker]
    recorded = sizes.recorded[found.worker]
    if not holdings.tokens:
        _guess_tools(fit, found, 2 * (prefix - recorded[0]) if recorded else prefix)
    values = fit.setup.instance()
    if values.tool_search:
        prompt = prefix - values.search_tokens
    elif not holdings.tokens or fit.held & {"tools", "domains", "definition_tokens", "domain_sizes"}:
        if "prompt_tokens" in fit.held:
            fit.set({"definition_tokens": (prefix - values.prompt_tokens) / _tool_weight(fit, found)})
        prompt = prefix - _tool_weight(fit, found) * float(fit.setup.values["definition_tokens"])
    prompts = {"prompt_tokens": prompt - values.domain_prompt_tokens * values.domains / len(workers)}
    if found.lead:
        prompts["supervisor_prompt_tokens"] = sizes.rest[found.lead] - found.transfer_tokens[found.lead]
    if recorded:
        fit.take(prompts)
    else:
        fit.estimate({name: Ranged.assumed(each) for name, each in prompts.items()})
