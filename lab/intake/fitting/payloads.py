"""What crosses a link, from the sizes of the requests on its two sides."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from lab.intake.fitting.visits import Visit

Prefix = Callable[[str], float]  # the tokens before an agent's history
ORDER = {"call": ("summary", "request", "reports", "full"), "handoff": ("full", "summary", "reports")}
TIE = 2.0  # tokens by which a later kind of payload must fit better than an earlier one


def mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else 0.0


def middle(values: Iterable[float]) -> float:
    listed = sorted(values)
    return (listed[len(listed) // 2] + listed[(len(listed) - 1) // 2]) / 2 if listed else 0.0


def message(visit: Visit) -> float:
    """What its sender wrote. Code passes on the last thing said, and only in a handoff."""
    if visit.asked:
        return visit.asked.written / (len(visit.asked.sent) + len(visit.asked.tools))
    return visit.source.turns[visit.after - 1].written if visit.source and visit.kind == "handoff" else 0


def added(visit: Visit, prefix: Prefix) -> float:
    """All that a callee's history grew by, with its report."""
    first, last = visit.turns[0].call, visit.last.turns[-1]
    return last.call.input - prefix(visit.last.agent) + last.written - first.input + prefix(visit.agent)


def payload(visit: Visit, sends: str, prefix: Prefix, request: float) -> float:
    """What a visit would have been given, if its link sent this."""
    source = visit.source
    if sends == "request" or not source:
        return request
    if sends == "summary":
        return message(visit)
    sender = source.turns[visit.after - 1]
    history = sender.call.input - prefix(source.agent)
    if visit.kind == "handoff":
        return (
            history if sends == "full" else source.turns[0].call.input - prefix(source.agent)
        ) + sender.written
    if sends == "reports":
        return history + (message(visit) if visit.asked else sender.written)
    earlier = [each for each in source.children[:200] if each.after < visit.after and each.kind == "call"]
    return source.turns[0].call.input - prefix(source.agent) + sum(added(each, prefix) for each in earlier)


def _scatter(remainders: Sequence[tuple[str, float]]) -> float:
    """How far the remainders lie from each agent's median and, with less weight, from the median of all."""
    by_agent = defaultdict(list)
    for agent, each in remainders:
        by_agent[agent].append(each)
    own = {agent: middle(each) for agent, each in by_agent.items()}
    whole = middle(each for _, each in remainders)
    return mean(abs(each - own[agent]) + 0.2 * abs(each - whole) for agent, each in remainders)


def sent(
    visits: Sequence[Visit], prefix: Prefix, request: Callable[[Visit], float], overhead: float, known: bool
) -> str:
    """The payload that leaves the same prefix behind each time, and the right one where that is `known`."""
    best, least = "", math.inf
    for sends in ORDER[visits[0].kind]:
        left = [
            (
                each.agent,
                each.turns[0].call.input - payload(each, sends, prefix, request(each)) - prefix(each.agent),
            )
            for each in visits
        ]
        gap = middle(each for _, each in left) - overhead * (sends == "reports")
        misfit = _scatter(left) + (0.2 * abs(gap) if known or gap < 0 else 0)
        if misfit < 0.9 * least - TIE:
            best, least = sends, misfit
    return best


def returned(visits: Sequence[Visit], prefix: Prefix) -> tuple[str, float]:
    """What a call returns, and the tokens that the framework adds at each crossing."""
    gaps: dict[str, list[float]] = {"report": [], "full": []}
    for visit in visits:
        source, asked = visit.source, visit.asked
        if source and visit.after < len(source.turns) and not source.turns[visit.after - 1].tools:
            before, after = source.turns[visit.after - 1], source.turns[visit.after]
            together = (
                asked.sent if asked else [each for each in source.children if each.after == visit.after]
            )
            grown = after.call.input - before.call.input - before.written
            if visit is together[0] and all(
                each.last.turns[-1].call.turn == before.call.turn for each in together
            ):
                gaps["report"].append(
                    (grown - sum(each.last.turns[-1].written for each in together)) / len(together)
                )
                gaps["full"].append((grown - sum(added(each, prefix) for each in together)) / len(together))
    misfit = {kind: mean(map(abs, each)) for kind, each in gaps.items()}
    kind = "full" if misfit["full"] < 0.5 * misfit["report"] - TIE else "report"
    return kind, max(middle(gaps[kind]) / 2, 0)
