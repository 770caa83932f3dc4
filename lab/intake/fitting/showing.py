"""A design that traces showed, as tables."""

import tomllib
from typing import Any

from lab.benches.architectures import design_files
from lab.benches.architectures.design import Link
from lab.core.errors import listing
from lab.core.tables import Table
from lab.intake.fitting.found import Found
from lab.intake.fitting.payloads import mean
from lab.intake.tools import printable

NAMED = 4  # of a pool's agents
SENT = {
    "summary": "a summary",
    "request": "the request",
    "reports": "the request and reports",
    "full": "everything",
}


def _pool(name: str, found: Found) -> list[str]:
    agents = found.pools[name]
    names = [printable(each.name)[:40] or "unnamed" for each in agents[:NAMED]]
    names += [f"{len(agents) - NAMED} more"] * (len(agents) > NAMED)
    holdings = found.sizes.holdings
    counts = [
        sum(holdings.counts[domain] for domain in holdings.domains.get(each.name, ())) for each in agents
    ]
    return [
        name,
        listing(names, "and"),
        f"{mean(counts):,.0f}",
        f"{mean(found.sizes.prefix(each.name) for each in agents):,.0f}",
        printable(agents[0].model)[:40] or "not recorded",
    ]


def _link(link: Link) -> list[str]:
    how = ("calls, in parallel" if link.parallel else "calls, in turn") if link.calls else "hands over to"
    returned = ("a report" if link.returns == "report" else "all its work") if link.calls else "nothing"
    return [link.source, how, link.target, link.chosen_by, SENT[link.sends], returned]


def design_tables(found: Found | None) -> list[Table]:
    if not (found and found.ways):
        return []
    design = design_files.load(found.architecture)
    headers = ["Pool", "Agents seen", "Tools each", "Prompt and tool tokens", "Model"]
    return [
        Table(
            f"The design in your traces: {design.title}",
            headers,
            [_pool(name, found) for name in found.pools],
        ),
        Table(
            "Its links",
            ["From", "Link", "To", "Chosen by", "Sends", "Returns"],
            list(map(_link, design.links)),
            "What is sent and returned is inferred from the sizes of the requests on each side.",
        ),
    ]


def design_dict(word: str) -> dict[str, Any]:
    """A design as the dict that `architecture=` takes."""
    return tomllib.loads(design_files.DESIGNS.text(word))
