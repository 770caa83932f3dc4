"""Sentences that say what moved and why. Every reason is the largest part of an account."""

from collections.abc import Callable, Mapping, Sequence

from lab.analysis import breakdowns
from lab.analysis.attribution import Contribution
from lab.core.engine.outcomes import Cause
from lab.core.errors import listing
from lab.core.measures import metrics
from lab.core.measures.metrics import Metric
from lab.core.measures.statistics import Estimate
from lab.core.measures.units import counted
from lab.core.run import Run

# A part leads if it is this share of the change, and so many times the next part that pushes the same way.
LEADING_SHARE, LEADING_MARGIN = 0.5, 1.2
OVERSHOOT = 1.25  # a part this many times the change needs the part that offsets it beside it


def blocked_by(run: Run) -> Cause | None:
    """The provider's refusal that keeps a setup from working at all."""
    if not run.outcomes["cause"].all():
        return None
    lost = run.losses
    worst = max(lost, key=lost.__getitem__)
    return worst if worst.refusal else None


def describe(run: Run) -> str:
    """For a run with nothing to be compared with."""
    if metrics.SUCCESS_RATE not in (deciding := run.setup.bench.deciding_metrics):
        figures = listing(
            (f"{each.short_name} is {each.show(run.metrics[each.name])}" for each in deciding), "and"
        )
        return f"Over {run.setup.sampling_words()}, {figures}."
    if cause := blocked_by(run):
        return f"No task can finish, because of “{cause.label.lower()}”. {cause.help}"
    codes, lost = run.outcomes["cause"], run.losses
    worst = max(lost, key=lost.__getitem__)
    tasks = f"{counted(len(codes), run.setup.bench.unit)} succeed{'s' * (len(codes) == 1)}"
    words = f"{len(codes) - sum(lost.values()):,} of {tasks}."
    if lost[worst]:
        words += f" The commonest failure is “{worst.label.lower()}”, with {lost[worst]:,}."
    spent = breakdowns.tokens(run)
    largest, total = max(spent, key=lambda part: part.amount), sum(part.amount for part in spent)
    if total:
        share = largest.amount / total
        words += f" The largest share of tokens, {share:.0%}, goes on {largest.kind.label.lower()}."
    return words


def unmoved(before: Run, after: Run) -> str:
    return " ".join(["Nothing moved: every task ends as it did before.", *after.setup.idle(before.setup)])


def explain(
    before: Run, after: Run, changes: Mapping[Metric, Estimate], parts: Callable[[Metric], list[Contribution]]
) -> str:
    """The deciding metrics, and if none of those moved, any others that did."""
    if blocked_by(after):  # giving up is no saving
        return describe(after)
    if cause := blocked_by(before):
        return (
            f"{describe(after)} Cost and time cannot be set against a setup where "
            f"“{cause.label.lower()}” let no task finish."
        )
    told = after.setup.bench.deciding_metrics
    if before.setup.same_but_for_luck(after.setup):
        moves = (
            f"{each.short_name} {each.unit.show_change(changes[each].value, after.metrics[each.name].value)}"
            for each in told
        )
        return f"The same setup on other tasks, so these changes are luck alone: {listing(moves, 'and')}."
    moved = [metric for metric, change in changes.items() if change.value and change.excludes_zero]
    sentences, steady = [], dict[str, list[str]]()
    for metric in [each for each in told if each in moved] or moved:
        change, like = changes[metric].value or 0, after.metrics[metric.name].value
        move = f"{_name(metric)} {'rose' if change > 0 else 'fell'} {metric.unit.gap(change, like)}"
        sentences.append(f"{move}{_reason(metric, change, like, parts(metric))}.")
    for metric in told:
        if metric not in moved:
            verb = "stayed within noise" if changes[metric].value else "did not move"
            verb = "cannot be judged on so few tasks" if changes[metric].undecided else verb
            steady.setdefault(verb, []).append(metric.short_name)
    sentences += [f"{listing(names, 'and')} {verb}." for verb, names in steady.items()]
    return " ".join(text if text.startswith("p95") else text[0].upper() + text[1:] for text in sentences)


def _name(metric: Metric) -> str:
    """Cost per task is plain "cost", so any other ratio keeps its denominator."""
    return metric.short_name if metric is metrics.COST else metric.label.lower().replace(" / ", " per ")


def _reason(metric: Metric, change: float, like: float | None, parts: Sequence[Contribution]) -> str:
    def told(part: Contribution) -> str:
        return f"{part.words} ({metric.unit.show_change(part.amount, like)})"

    pushing = [part for part in parts if part.amount * change > 0]
    if not pushing:
        return ""
    first, *rest = pushing
    size = abs(first.amount)
    against = [part for part in parts if part.amount * change < 0] if size > OVERSHOOT * abs(change) else []
    if rest and size < max(LEADING_SHARE * abs(change), LEADING_MARGIN * abs(rest[0].amount)):
        words, named = f", and no one cause leads: {told(first)}, then {told(rest[0])}", pushing[:2]
    else:
        words, named = f", mainly from {told(first)}", [first]
    if not against:
        return words
    if abs(sum(part.amount for part in named)) <= abs(
        against[0].amount
    ):  # alone, they would point the wrong way
        others = pushing[len(named) :]
        total = metric.unit.show_change(sum(part.amount for part in others), like)
        words += f", with {others[0].words if len(others) == 1 else 'smaller parts'} ({total})"
    return f"{words}, against {told(against[0])}"
