"""One real run as a replay, with a row for each agent."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from lab.core.engine.replay import Moment, Replay
from lab.core.errors import listing
from lab.core.measures import units
from lab.core.tables import Table
from lab.intake.real.arms import Arm, short, tokens
from lab.intake.records import Attempt, Transfer

UNNAMED = "The agent"
MOST_TOOLS_NAMED = 4
MOST_OVERLAPPING = 6  # rows for one agent
OVERLAP = 0.005  # seconds by which two spans' clocks may disagree


@dataclass(frozen=True, repr=False)
class RealReplay(Replay):
    """Its totals are the files' own, since a sheet has no moments, and a trace no model of failure."""

    attempt: Attempt = field(kw_only=True)
    cost: float | None = None
    timed: bool = True
    rows: tuple[str, ...] = ()  # the agent of each branch

    @property
    def totals(self) -> dict[str, Any]:
        totals = self.attempt.totals
        return {
            "success": self.attempt.success,
            "cause": self.attempt.failure,
            "calls": totals.get("model_calls"),
            "tokens_read": totals.get("input_tokens"),
            "tokens_written": totals.get("output_tokens"),
            "latency_s": totals.get("latency_s"),
            "cost_dollars": self.cost,
        }

    @property
    def bill(self) -> str:
        seconds, calls, used = self.totals["latency_s"], self.totals["calls"], tokens(self.attempt)
        parts = [
            seconds is not None and units.SECONDS.show(seconds),
            calls is not None and units.counted(calls, "call"),
            used is not None and f"{units.TOKENS.show(used)} tokens",
            self.cost is not None and units.DOLLARS.show(self.cost),
        ]
        return " · ".join(each for each in parts if each)

    @property
    def verdict(self) -> str:
        attempt = self.attempt
        words = {True: "Succeeds.", False: "Fails.", None: "No outcome is recorded."}[attempt.success]
        return (
            f"Fails: “{short(attempt.failure)}”." if attempt.success is False and attempt.failure else words
        )

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"task": self.attempt.task, "arm": self.attempt.arm, "timed": self.timed}

    def table(self, most_rows: int | None = None) -> Table:
        table = super().table(most_rows)
        rows = [
            [*row[:2], "", "", "", row[5]]
            if not moment.calls_model or tokens(self.attempt) is None
            else [*row[:4], units.DOLLARS.show(moment.cost_dollars), row[5]]
            for row, moment in zip(table.rows, self.moments, strict=False)
        ]
        skipped = 0 if self.timed else 2
        return Table(
            f"{self.title}, task {short(self.attempt.task)}" + f": {self.bill}" * bool(self.bill),
            table.headers[skipped:] if rows else (),
            [row[skipped:] for row in rows],
            self.verdict + " The files hold its totals, and not its calls." * (not rows),
        )


def agent_name(agent: str) -> str:
    return short(agent) or UNNAMED


def _asks(tools: list[str], transfers: list[Transfer]) -> str:
    named = [short(name) + f" ×{count}" * (count > 1) for name, count in Counter(tools).items()]
    if rest := named[MOST_TOOLS_NAMED:]:
        named[MOST_TOOLS_NAMED:] = [f"{len(rest)} more"]
    parts = [f"asks for {listing(named, 'and')}"] if named else []
    parts += dict.fromkeys(
        f"{'calls' if each.kind == 'call' else 'hands over to'} {agent_name(each.target)}"
        for each in transfers
    )
    return listing(parts, "and") if parts else "replies"


def _moments(arm: Arm, attempt: Attempt) -> list[Moment]:
    """An attempt's calls and tool runs, in order. A step with no start of its own follows the one before."""
    runs, transfers, moments, clock = defaultdict(list), defaultdict(list), [], 0.0
    for run in attempt.tool_runs:
        runs[run.call].append(run)
    for transfer in attempt.transfers:
        transfers[transfer.call].append(transfer)
    costs = arm.call_costs(attempt)
    for index in [None, *range(len(attempt.calls))]:
        if index is not None:
            call = attempt.calls[index]
            start, name = clock if call.start is None else call.start, agent_name(call.agent)
            tools = [each.name for each in runs[index]] or ([] if transfers[index] else call.tools)
            words, figures = (
                f"{name} {_asks(tools, transfers[index])}.",
                (call.input, call.output, costs[index]),
            )
            moment = Moment(name, "call", words, start, call.seconds or 0, 0, *figures, call.cached or 0)
            moments.append(replace(moment, coordinates=bool(transfers[index])))
            clock = moment.end_s
        for run in runs[index]:
            start, words = clock if run.start is None else run.start, f"The tool {short(run.name)} runs."
            moments.append(
                Moment(agent_name(run.agent), "tool", words, start, run.seconds or 0, 0, 0, 0, 0, 0, False)
            )
            clock = moments[-1].end_s
    return sorted(moments, key=lambda each: each.start_s)


def _in_rows(moments: list[Moment]) -> tuple[list[Moment], tuple[str, ...]]:
    """Each agent gets a row, and more where its steps overlap. Returns the agent of each row too."""
    ends, placed = defaultdict[str, list[float]](list), []
    for moment in moments:
        own = ends[moment.agent]
        free = (row for row, end in enumerate(own) if end <= moment.start_s + OVERLAP)
        row = next(free, min(len(own), MOST_OVERLAPPING - 1))
        own[row : row + 1] = [max([moment.end_s, *own[row : row + 1]])]
        placed.append(row)
    rows = [agent for agent, own in ends.items() for _ in own]
    first = {agent: row for row, agent in reversed(list(enumerate(rows)))}
    moved = [replace(each, branch=first[each.agent] + row) for each, row in zip(moments, placed, strict=True)]
    return moved, tuple(rows)


def replays(arm: Arm, task: str, most: int | None = None) -> list[RealReplay]:
    """A replay of each trial of a task."""
    trials, found = arm.tasks.get(task, []), []
    for trial, attempt in enumerate(trials[:most], 1):
        moments, rows = _in_rows(_moments(arm, attempt))
        found.append(
            RealReplay(
                arm.title + f", trial {trial} of {len(trials)}" * (len(trials) > 1),
                arm.places[task] + 1,
                moments,
                attempt=attempt,
                cost=arm.cost(attempt),
                timed=any(each.call_s for each in moments),
                rows=rows,
            )
        )
    return found
