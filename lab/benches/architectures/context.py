"""What an agent reads on each call, and how much of it the provider's prompt cache holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from lab.benches.architectures.design import Link
from lab.core.engine.calls import Amount, add_at, at
from lab.core.engine.draws import Floats, Rows


@dataclass
class Results:
    """How much of each of a context's lengths is tool results that are not masked."""

    tokens: Floats
    received: Floats
    unseen: Floats
    sent: Floats

    def passed(self, link: Link, rows: Rows) -> Amount:
        if link.sends == "full":
            return self.tokens[rows] + self.unseen[rows] * link.calls
        if link.sends == "reports":
            return (self.tokens if link.calls else self.received)[rows]
        return 0.0

    def hand_over(self, link: Link, rows: Rows) -> None:
        self.tokens[rows] = self.received[rows] = self.passed(link, rows)
        if link.sends != "full":
            self.unseen[rows] = 0
        if link.sends == "summary":
            self.sent[rows] = 0

    def take_back(self, link: Link, rows: Rows, callee: Results) -> None:
        (self.tokens if link.returns == "full" else self.unseen)[rows] += (callee.tokens - callee.sent)[rows]
        self.unseen[rows] += callee.unseen[rows]


@dataclass
class Context:
    """A request runs tools, then system prompt, then history, and the cache matches it from the start."""

    results: Results | None  # counted only if some agent may compact them
    tokens: Floats  # of history
    received: Floats  # the history that its agent was handed
    cached: Floats  # how much of the request the last call offered to the cache
    unseen: Floats  # how much longer the whole conversation is: the callees' steps, less the calls to them
    sent: Floats  # how much of a callee's history came from its caller
    shortlists: Floats  # how many its agent has loaded, with tool search
    skills: Floats  # likewise
    loaded: Floats  # the tokens of both
    skilled: Floats  # the subtasks before this one have had their skills loaded, if they are its agent's
    left_at: Floats  # when its agent last made a call, while it waits for those that it has called
    waiting: bool = False  # for a callee, and so not to be compacted

    @classmethod
    def of(cls, tokens: Amount, tasks: int, compacted: bool) -> Context:
        results = Results(*np.zeros((4, tasks))) if compacted else None
        own, received = np.full((2, tasks), tokens, float)
        return cls(results, own, received, *np.zeros((8, tasks)))

    def copy(self) -> Context:
        parts: list[Any] = [
            each.copy() if isinstance(each, np.ndarray) else deepcopy(each) for each in vars(self).values()
        ]
        return Context(*parts)

    @contextmanager
    def calling(self) -> Iterator[None]:
        before, self.waiting = self.waiting, True
        yield
        self.waiting = before

    def grow(self, rows: Rows, tokens: Amount) -> None:
        add_at(self.tokens, rows, tokens)

    def note_result(self, rows: Rows, tokens: int) -> None:
        """So much of what it has just grown by is a tool's result."""
        if self.results:
            add_at(self.results.tokens, rows, tokens)

    def load(self, rows: Rows, tokens: Amount) -> None:
        self.grow(rows, tokens)
        self.loaded[rows] += tokens

    def passed(self, link: Link, rows: Rows, message: int, request: int = 0, whole: Amount = 0.0) -> Amount:
        """What a link gives its target, once the message is written. `whole` is all before that."""
        if link.sends in ("summary", "request"):
            return float(message if link.sends == "summary" else request)
        if link.calls:
            return at(whole, rows) if link.sends == "full" else self.tokens[rows]
        return (
            self.tokens[rows]
            if link.sends == "full"
            else self.received[rows] + (message + link.overhead_tokens)
        )

    def receive(self, link: Link, rows: Rows, sender: Context, tokens: Amount) -> None:
        """Begin with what a link has brought."""
        self.tokens[rows] = self.received[rows] = self.sent[rows] = tokens
        self.cached[rows] = 0
        if (own := self.results) and sender.results:
            own.tokens[rows] = own.received[rows] = own.sent[rows] = sender.results.passed(link, rows)

    def change_hands(self, rows: Rows) -> None:
        """Another agent has other tools, which come first, so nothing in the cache matches any more."""
        self.cached[rows] = self.shortlists[rows] = self.skills[rows] = 0
        self.loaded[rows] = self.skilled[rows] = 0

    def hand_over(self, link: Link, rows: Rows, tokens: Amount) -> None:
        self.tokens[rows] = self.received[rows] = tokens
        self.change_hands(rows)
        if link.sends != "full":
            self.unseen[rows] = 0
        if link.sends == "summary":
            self.sent[rows] = 0
        if self.results:
            self.results.hand_over(link, rows)

    def take_back(self, link: Link, rows: Rows, callee: Context, report: int, whole: Floats) -> None:
        """A call returns its report, or all of the callee's history that the caller did not send."""
        added = callee.tokens - callee.sent
        self.grow(rows, (added[rows] if link.returns == "full" else report) + link.overhead_tokens)
        self.unseen[rows] = (whole + added + callee.unseen - self.tokens)[rows]
        if self.results and callee.results:
            self.results.take_back(link, rows, callee.results)

    def merge(self, branch: Context, fork: Context) -> None:
        """Add what a branch has gained since it forked."""
        for own, after, before in (self, branch, fork), (self.results, branch.results, fork.results):
            if own and after and before:
                own.tokens += after.tokens - before.tokens
                own.unseen += after.unseen - before.unseen
        np.maximum(self.left_at, branch.left_at, out=self.left_at)
