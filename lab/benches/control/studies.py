"""The report's two kinds of result: paired wins, and tokens against cost. Both are against no referee."""

from typing import NamedTuple

import numpy as np

from lab.core.engine.accounts import cost_column
from lab.core.jobs import Job, in_turn
from lab.core.measures import statistics, units
from lab.core.measures.metrics import COST, NANO, TOKENS
from lab.core.measures.statistics import Estimate
from lab.core.run import Run, running
from lab.core.tables import Table

FAMILIES = 6
SPENT_ON = {
    "work": ["reading", "writing"],
    "chat": ["chat"],
    "proof": ["proof"],
    "review": ["specialist", "reader"],
}


class Tally(NamedTuple):
    wins: int
    ties: int
    losses: int

    def __str__(self) -> str:
        return f"{self.wins} won, {self.ties} tied, {self.losses} lost"


def by_job(plain: Run, run: Run) -> Tally:
    lead = run.outcomes["right"] - plain.outcomes["right"]
    return Tally(int((lead > 0).sum()), int((lead == 0).sum()), int((lead < 0).sum()))


def by_family(plain: Run, run: Run) -> Tally:
    """Six groups of jobs, from small to large. One is tied while its paired difference is within noise."""
    signs = []
    for rows in filter(len, np.array_split(plain.outcomes["cards"].argsort(kind="stable"), FAMILIES)):
        before, after = (statistics.ratio(each.outcomes["right"][rows]) for each in (plain, run))
        lead = statistics.difference(before, after, paired=True)
        signs.append(np.sign(lead.value or 0) * lead.excludes_zero)
    return Tally(signs.count(1), signs.count(0), signs.count(-1))


def growth(plain: Run, run: Run, *columns: str) -> Estimate:
    """A paired ratio of totals, less one."""
    after, before = (np.sum([each.outcomes[name] for name in columns], axis=0) for each in (run, plain))
    ratio = statistics.ratio(after, before).estimate
    return Estimate(*(None if each is None else each - 1 for each in (ratio.value, ratio.low, ratio.high)))


def percent(change: Estimate) -> str:
    if change.value is None:
        return units.UNDEFINED
    return f"{change.value:+.1%} ±{100 * (change.margin or 0):.1f}".replace("-", "−")


def _bill(run: Run) -> dict[str, float]:
    """Dollars per 1,000 jobs, by purpose."""
    return {
        purpose: sum(float(run.outcomes[cost_column(name)].mean()) for name in names) / NANO * 1000
        for purpose, names in SPENT_ON.items()
    }


def against_no_referee(run: Run, task: int) -> Job[list[Table]]:
    plain, *refereed = yield from in_turn(map(running, run.setup.alternatives().values()))
    rows = [
        [
            each.setup.title,
            str(by_job(plain, each)),
            str(by_family(plain, each)),
            percent(growth(plain, each, "tokens_read", "tokens_written")),
            percent(growth(plain, each, "cost_nanodollars")),
        ]
        for each in refereed
    ]
    footer = (
        "The same job under both, and the one with more right cards wins. The report had 4 wins, 2 ties and "
        "no loss over six families."
    )
    paired = Table(
        "Paired against no referee", ["Mode", "Jobs", "Six families", "Tokens", "Cost"], rows, footer
    )
    verified = next(each for each in refereed if each.setup.values["mode"] == "verified")
    before, after, rows = _bill(plain), _bill(verified), []
    for purpose in run.setup.bench.purposes:
        old, new = (statistics.ratio(each.outcomes[purpose.column]) for each in (plain, verified))
        tokens = statistics.difference(old, new, paired=True)
        rows.append(
            [
                purpose.label,
                TOKENS.show_change(tokens),
                COST.unit.show_change(after[purpose.name] - before[purpose.name], 100),
            ]
        )
    footer = (
        "The report saw 21.28% fewer tokens at 5.17% more cost, and gives no cause. Our hypothesis: a "
        "referee saves cheap reading, and adds dear writing and dearer specialists."
    )
    return [
        paired,
        Table(
            "Fewer tokens, a higher bill? Verified, less no referee",
            ["Spent on", "Tokens a job", "Cost / 1,000"],
            rows,
            footer,
        ),
    ]
