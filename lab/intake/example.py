"""A made-up system to try: a shop's tools, and spans of its agent, produced by the model itself."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lab import benches
from lab.benches.architectures.agents import Roster
from lab.benches.architectures.cast import agent_place, cast_of
from lab.core.bench import DEFAULT_BENCH
from lab.core.engine.replay import Moment
from lab.core.measures import metrics
from lab.core.run import Run
from lab.core.setup import Setup
from lab.formats.files import File

THINGS = {
    "orders": ("order", "order item", "return", "shipment", "gift note", "address"),
    "billing": ("invoice", "refund", "payment method", "credit note"),
    "products": ("product", "review"),
}
VERBS = "get", "list", "create", "update", "cancel"
TRUTH = {
    "breadth": 1,
    "fewest_steps": 1,
    "most_steps": 7,
    "result_tokens": 650,
    "user_turns": 1.5,
    "bundling": 0.2,
    "write_seconds": 12,
    "latency_spread": 0.4,
    "request_tokens": 0,
    "task_errors": 0.12,
}
CALLING = "route", "plan", "reply"  # the actions that send work to a callee
CODE_CALLS = re.compile(r"Code passes the [^.]* subtask to")
TICK = 1e-5  # seconds, which keep spans in their order
FILLER = "word"  # one token, by the lab's rule
Span = dict[str, Any]


def catalog_file() -> File:
    tools = [
        {
            "name": f"{domain}__{verb}_{thing.replace(' ', '_')}",
            "description": f"{verb.capitalize()} a customer's {thing}, by its id.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    f"field_{each}": {"type": "string", "description": f"Part of the {thing}."}
                    for each in range(len(thing))
                },
            },
        }
        for domain, things in THINGS.items()
        for thing in things
        for verb in VERBS
    ]
    return File("example-tools.json", json.dumps({"tools": tools}))


def tool_name(domain: int) -> str:
    """One tool of a domain, counted from 0. The first three are the shop's."""
    if domain >= len(THINGS):
        return f"domain{domain + 1}__get_item"
    name, things = list(THINGS.items())[domain]
    return f"{name}__get_{things[0]}"


class _Trace:
    """One task's spans, as a framework would write them: a callee's lie inside its caller's."""

    def __init__(self, task: int, setup: Setup, success: bool, prompts: Mapping[str, int]) -> None:
        self._prompts = prompts  # by each agent's place in the picture
        self.spans: list[Span] = []
        self._about = {"task.id": str(task), "task.success": success, "gen_ai.conversation.id": str(task)}
        self._values, self._task, self._turn = setup.instance(), task, 0
        self._levels: list[tuple[Span | None, Span]] = []  # each open agent's parent span, and its own

    def _add(self, parent: Span | None, start: float, end: float, attributes: dict[str, Any]) -> Span:
        span = {
            "name": attributes["gen_ai.operation.name"],
            "trace_id": f"{self._task}-{self._turn}",
            "span_id": f"{self._task}-{len(self.spans)}",
            "parent_id": parent and parent["span_id"],
            "start_time": 1e9 + start,
            "end_time": 1e9 + end,
            "attributes": attributes | ({} if parent else self._about),
        }
        self.spans.append(span)
        for each in (each for level in self._levels for each in level if each):
            each["end_time"] = max(each["end_time"], span["end_time"])
        return span

    def _tool(self, name: str, start: float, seconds: float = 0) -> Span:
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
        return self._add(self._levels[-1][1], start - TICK, start + seconds - TICK, attributes)

    def _open(self, parent: Span | None, moment: Moment) -> None:
        attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": moment.agent}
        self._levels.append((parent, self._add(parent, moment.start_s, moment.start_s, attributes)))

    def _reach(self, moment: Moment, last: Moment) -> None:
        """Open and close spans until the agent of a moment has the task."""
        if last.action in ("report", "read", "ask", "relay") or moment.branch != last.branch:
            self._return(moment, last)
        agent, name = self._levels[-1][1], re.sub(r"\W+", "_", moment.agent.lower())
        branches = moment.branch != last.branch and moment.branch > 0
        if moment.agent == agent["attributes"]["gen_ai.agent.name"] and last.action not in CALLING:
            return
        if last.action in CALLING or (branches and not CODE_CALLS.search(moment.words)):
            self._open(self._tool(f"ask_{name}", moment.start_s), moment)
        elif CODE_CALLS.search(moment.words):
            self._open(agent, moment)
        else:
            if last.action in ("handoff", "read"):
                self._tool(f"transfer_to_{name}", moment.start_s)
            self._open(self._levels.pop()[0], moment)

    def _return(self, moment: Moment, last: Moment) -> None:
        callers = [span["attributes"]["gen_ai.agent.name"] for _, span in self._levels[:-1]]
        if moment.branch != last.branch:
            del self._levels[1:]
        elif moment.agent in callers:
            del self._levels[callers.index(moment.agent) + 1 :]
        elif last.action == "report" and callers:
            self._levels.pop()

    def _texts(self, moment: Moment) -> dict[str, str]:
        """Filler as long as its prompt and, in a task's first call, the request."""
        place = next((each for each in moment.route if each in self._prompts and moment.action != "read"), "")
        texts = {"gen_ai.system_instructions": FILLER * self._prompts[place]} if place else {}
        if len(self.spans) == 1 and "Code passes" not in moment.words:
            request = [{"role": "user", "content": FILLER * self._values.request_tokens}]
            texts["gen_ai.input.messages"] = json.dumps(request)
        return texts

    def _call(self, moment: Moment) -> None:
        usage = {"input_tokens": moment.tokens_read, "output_tokens": moment.tokens_written}
        usage |= {"cache_read.input_tokens": moment.tokens_cached}
        usage |= (
            {"reasoning.output_tokens": self._values.reasoning_tokens}
            if self._values.reasoning_tokens
            else {}
        )
        attributes: dict[str, Any] = {"gen_ai.operation.name": "chat", "gen_ai.agent.name": moment.agent}
        attributes |= {f"gen_ai.usage.{key}": count for key, count in usage.items()}
        if self._levels[-1][1] is self.spans[-1]:  # its first call
            attributes |= self._texts(moment)
        end = moment.start_s + moment.call_s
        self._add(self._levels[-1][1], moment.start_s + TICK, end - 2 * TICK, attributes)
        if moment.action == "tool":  # each tool that it picked took one output
            picked = (moment.tokens_written - self._values.reasoning_tokens) // (
                self._values.output_tokens or 1
            )
            domain = moment.route[1].rpartition("-")[2]
            for _ in range(max(picked, 1)):
                self._tool(tool_name(int(domain) if domain.isdecimal() else 0), end, moment.tool_s)

    def write(self, moments: Sequence[Moment]) -> list[Span]:
        calls = [each for each in moments if each.calls_model and each.action != "refused"]
        for last, moment in zip([None, *calls], calls, strict=False):
            asked = last and last.action in ("ask", "relay") and len(self._levels) == 1 and not last.branch
            if last and asked:  # the user's reply begins another trace
                self._levels, self._turn = [], self._turn + 1
                self._open(None, moment if moment.agent == last.agent else replace(moment, agent=last.agent))
            if last:
                self._reach(moment, last)
            else:
                self._open(None, moment)
            self._call(moment)
        return self.spans


def span_file(settings: dict[str, Any], tasks: int = 40) -> File:
    """Simulated tasks as OpenTelemetry spans."""
    run, spans = Run(Setup(benches.load(DEFAULT_BENCH)).change(settings | {"tasks": tasks})), list[Span]()
    roster = Roster(run.setup.instance())
    prompts = {
        agent_place(group, member): round(float(roster.member(group.pool).prompt_tokens))
        for group in cast_of(roster).everyone
        for member in range(len(group.members))
    }
    for task, success in enumerate(metrics.successes(run.outcomes), 1):
        spans += _Trace(task, run.setup, bool(success), prompts).write(run.trace(task).moments)
    return File("example-spans.json", json.dumps(spans))
