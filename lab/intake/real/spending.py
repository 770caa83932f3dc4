"""Where a task's tokens, dollars and seconds go, by agent: in real runs, and in the fitted model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lab.benches.architectures.agents import Roster
from lab.benches.architectures.cast import USER, agent_place, cast_of
from lab.core.jobs import Job
from lab.core.measures import units
from lab.core.measures.metrics import CALLS, COST, MEAN_LATENCY, TOKENS
from lab.core.run import Run
from lab.core.setup import Setup
from lab.core.tables import Table, Tabular
from lab.intake.real.arms import Arm, sample
from lab.intake.real.timelines import agent_name
from lab.intake.records import Attempt

FIGURES = {  # each one's heading and unit
    "calls": ("Calls", units.COUNT),
    "tokens": ("Tokens", units.TOKENS),
    "cost_dollars": ("Cost", units.DOLLARS),
    "seconds": ("Time", units.SECONDS),
}
SIMULATED_TASKS, REPLAYED_TASKS, MOST_AGENTS = 2000, 40, 12
Figures = dict[str, float]  # for one task, on average; what is unknown is left out


class Step(NamedTuple):
    agent: str
    calls: int
    tokens: float
    cost: float
    start: float | None
    seconds: float


class Row(NamedTuple):
    name: str
    real: Figures
    model: Figures
    members: int = 0  # the real agents that it adds up, if it is one of the model's roles


def _add(sums: dict[str, Figures], steps: Iterable[Step], weight: float) -> None:
    """One task's steps. An agent's time runs once while several of its steps overlap."""
    ends = dict[str, float]()
    for agent, calls, tokens, cost, start, seconds in sorted(steps, key=lambda each: each.start or 0):
        if start is not None:
            before = max(ends.get(agent, start), start)
            ends[agent] = max(before, start + seconds)
            seconds = ends[agent] - before
        own = sums.get(agent) or sums.setdefault(agent, dict.fromkeys(FIGURES, 0.0))
        own["calls"] += calls * weight
        own["tokens"] += tokens * weight
        own["cost_dollars"] += cost * weight
        own["seconds"] += seconds * weight


def _steps(arm: Arm, attempt: Attempt) -> list[Step]:
    calls = zip(attempt.calls, arm.call_costs(attempt), strict=True)
    return [
        *(Step(c.agent, 1, c.input + c.output, cost, c.start, c.seconds or 0) for c, cost in calls),
        *(Step(each.agent, 0, 0, 0, each.start, each.seconds or 0) for each in attempt.tool_runs),
    ]


def _totals(means: Iterable[float | None]) -> Figures:
    """One task's figures, from the means of calls, tokens, the cost of a thousand tasks, and time."""
    scaled = zip(FIGURES, means, (1, 1, 1000, 1), strict=True)
    return {name: mean / scale for name, mean, scale in scaled if mean is not None}


def _sum(parts: Iterable[Figures]) -> Figures:
    total = defaultdict[str, float](float)
    for name, amount in (item for part in parts for item in part.items()):
        total[name] += amount
    return dict(total)


def _by_agent(arm: Arm) -> Job[dict[str, Figures]]:
    """Every task counts once, however many trials it had."""
    tasks = [some for trials in arm.tasks.values() if (some := [each for each in trials if each.calls])]
    sums = dict[str, Figures]()
    for index, trials in enumerate(tasks):
        for attempt in trials:
            _add(sums, _steps(arm, attempt), 1 / len(trials) / len(tasks))
        if not index % 200:
            yield 0.5 * index / len(tasks)
    known = [name for name, amount in _sum(sums.values()).items() if amount]
    return {agent: {name: own[name] for name in known} for agent, own in sums.items()}


def _by_role(run: Run, total: Figures) -> Job[dict[str, Figures]]:
    """A run has no column for each role, so its totals are split as some replays split theirs."""
    groups = cast_of(Roster(run.setup.instance())).everyone
    places = {agent_place(each, at): each.pool.name for each in groups for at in range(len(each.members))}
    sums = dict[str, Figures]()
    for task in range(1, REPLAYED_TASKS + 1):
        yield 0.5 + 0.5 * task / REPLAYED_TASKS
        steps = [
            Step(
                each.route[each.route[0] == USER],
                each.calls_model,
                each.tokens_read + each.tokens_written,
                each.cost_dollars,
                each.start_s,
                each.call_s + each.tool_s,
            )
            for each in run.trace(task).moments
        ]
        _add(sums, steps, 1 / REPLAYED_TASKS)
    replayed = _sum(sums.values()) | {
        "seconds": float(np.mean(run.outcomes["latency_ns"][:REPLAYED_TASKS])) / 1e9
    }
    roles = {
        group.pool.name: _sum(own for place, own in sums.items() if places.get(place) == group.pool.name)
        for group in groups
    }
    return {
        role: {name: own.get(name, 0) * total[name] / (replayed[name] or 1) for name in FIGURES}
        for role, own in roles.items()
    }


@dataclass(frozen=True, repr=False)
class Spending(Tabular):
    """An arm's mean figures for a task. The model has roles, each of which may stand for several agents."""

    arm: Arm
    total: Row
    agents: dict[str, Figures]
    roles: dict[str, Figures] = field(default_factory=dict)
    role_of: Mapping[str, str] = field(default_factory=dict)
    model_caches: bool = False

    @property
    def figures(self) -> list[str]:
        return list(self.total.real)

    def largest(self, name: str) -> float:
        return max(figures.get(name, 0) for row in self.rows for figures in (row.real, row.model)) or 1

    @cached_property
    def rows(self) -> list[Row]:
        """The agents, the roles that several of them share, and the total."""
        ranked = sorted(self.agents, key=lambda agent: -self.agents[agent].get("tokens", 0))
        members = {role: [each for each in ranked if self.role_of.get(each) == role] for role in self.roles}
        alone = {some[0]: self.roles[role] for role, some in members.items() if len(some) == 1}
        rows = [
            Row(agent_name(each), self.agents[each], alone.get(each, {})) for each in ranked[:MOST_AGENTS]
        ]
        if rest := ranked[MOST_AGENTS:]:
            rows.append(
                Row(units.counted(len(rest), "other agent"), _sum(map(self.agents.__getitem__, rest)), {})
            )
        rows += [
            Row(
                f"{role} (all {len(some)})",
                _sum(map(self.agents.__getitem__, some)),
                self.roles[role],
                len(some),
            )
            for role, some in members.items()
            if 1 < len(some) < len(ranked)
        ]
        if len(rows) == 1:
            return [self.total._replace(name=rows[0].name)]
        return [*rows, self.total]

    @property
    def finding(self) -> str:
        total, parts = self.total.real, []
        if "tokens" in total:
            cost = f" and {units.DOLLARS.show(total['cost_dollars'])}" if "cost_dollars" in total else ""
            cost += " at assumed prices" * bool(cost and self.arm.assumes_prices)
            parts.append(f"A task takes {units.TOKENS.show(total['tokens'])} tokens{cost}.")
        if len(self.agents) > 1 and (tokens := _sum(self.agents.values()).get("tokens")):
            top = self.rows[0]
            parts.append(
                f"“{top.name}” uses the most: {100 * top.real['tokens'] / tokens:.0f}% of the tokens."
            )
        return " ".join(parts)

    @property
    def notes(self) -> list[str]:
        attempts, notes = self.arm.attempts, []
        if not (detailed := sum(bool(each.calls) for each in attempts)):
            notes.append("The files hold totals alone. Traces would split them by agent.")
        elif detailed < len(attempts) and len(self.agents) > 1:
            notes.append(f"The agents' rows are of the {units.counted(detailed, 'run')} with traces.")
        if len(self.agents) > 1 and "seconds" in self.total.real:
            notes.append("An agent's time is that of its own calls and tools. The whole task's is wall time.")
        if "cost_dollars" in self.total.real:
            notes.append(self.arm.cost_words)
            if self.model_caches and self.arm.assumes_no_cache:
                notes.append("The fitted model assumes a cache, which lowers its cost.")
        return notes

    def table(self) -> Table:
        def cell(row: Row, name: str) -> str:
            show = FIGURES[name][1].show
            return show(row.real.get(name)) + (f" ({show(row.model[name])})" if name in row.model else "")

        return Table(
            f"{self.arm.title}: a task's mean, by agent"
            + " (and the fitted model's)" * bool(self.total.model),
            ["Agent", *(FIGURES[name][0] for name in self.figures)],
            [[row.name, *(cell(row, name) for name in self.figures)] for row in self.rows],
            "\n".join(filter(None, [self.finding, *self.notes])),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "arm": self.arm.name,
            "model": self.arm.model,
            "tasks": len(self.arm.tasks),
            "total": self.total.real,
            "agents": self.agents,
            "fitted": {"total": self.total.model, "roles": self.roles, "role_of": dict(self.role_of)}
            if self.total.model
            else None,
        }


def spending(arm: Arm, fitted: Setup | None, role_of: Mapping[str, str]) -> Job[Spending]:
    metrics = CALLS, TOKENS, COST, MEAN_LATENCY
    total = _totals(sample(each, arm.column(each)).estimate.value for each in metrics)
    agents, simulated, roles = (yield from _by_agent(arm)), Figures(), dict[str, Figures]()
    caches = False
    if fitted:
        run = Run(fitted.change({"tasks": SIMULATED_TASKS}))
        simulated = _totals(each.measure(run.outcomes).estimate.value for each in metrics)
        caches = bool(run.sample("cache_share").estimate.value)
        if len(agents) > 1 and len(set(role_of.values())) > 1:
            roles = yield from _by_role(run, simulated)
    return Spending(arm, Row("Whole task", total, simulated), agents, roles, role_of, caches)
