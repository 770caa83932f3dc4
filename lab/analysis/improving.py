"""The three best single edits of a design."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lab.analysis.comparison import Comparison
from lab.benches.architectures.edits import Edit, Offer, offers
from lab.benches.architectures.models import PRICE_TABLE
from lab.core.errors import InputError
from lab.core.jobs import Job, part
from lab.core.measures.metrics import COST, Metric
from lab.core.run import Run, running
from lab.core.setup import Setup

SUGGESTIONS = 3
CONTENDERS = 2  # ideas for cost, since the best may already be the one for success
MOST_CHECKS = 6  # for each suggestion, on the reader's own tasks
SCREENING = 0.8  # of the work
Tried = dict[Edit, Comparison]


class Suggestion(NamedTuple):
    edit: Edit
    aim: Metric
    comparison: Comparison  # on the setup's own tasks, so it is what the tiles will show


def _helps(comparison: Comparison, aim: Metric) -> bool:
    """Beyond noise, and at no clear cost in success. A design that never works is not cheap."""
    success = comparison.bench.deciding_metrics[0]
    return (
        comparison.difference(aim).verdict == "better"
        and comparison.difference(success).verdict != "worse"
        and not comparison.second.outcomes["cause"].all()
    )


def _gain(comparison: Comparison, aim: Metric) -> float:
    """Beyond noise, or else 0."""
    difference = comparison.difference(aim)
    return abs(difference.value or 0) if difference.verdict == "better" else 0


def _ranked(tried: Tried, aim: Metric) -> list[Edit]:
    helping = [edit for edit, each in tried.items() if _helps(each, aim)]
    return sorted(helping, key=lambda edit: -_gain(tried[edit], aim))


def _subject(edit: Edit | Offer) -> tuple[str, ...]:
    """Two models for one agent are one idea."""
    return tuple(edit.key.split("\t")[:2])


def _middling(found: list[Offer]) -> list[list[Offer]]:
    """For each agent, the priced models between its cheapest and its dearest."""
    prices, agents = PRICE_TABLE["models"], dict[tuple[str, ...], list[Offer]]()
    priced = (each for each in found if each.row == "model" and each.label in prices)
    for offer in sorted(priced, key=lambda each: prices[each.label]["read"]):
        agents.setdefault(_subject(offer), []).append(offer)
    return [own[1:-1] for own in agents.values() if own[2:]]


def _saving(tried: Tried, offer: Offer) -> float:
    """The most that any model has saved on this agent, whatever it did to success."""
    own = (each for edit, each in tried.items() if _subject(edit) == _subject(offer))
    return max((_gain(each, COST) for each in own), default=0)


def _screening(setup: Setup, found: list[Offer]) -> Job[Tried]:
    """Most edits are changes of model, and a run takes nearly as long on fewer tasks.

    So each agent first tries its cheapest and dearest models. One between them can only win on cost, and
    saves less than the cheapest, so it is not tried once other ideas save more than that.
    """
    bench, start, tried = setup.bench, Run(setup), Tried()

    def trying(offers: list[Offer]) -> Job[None]:
        for offer in offers:
            yield len(tried) / len(found)
            with suppress(InputError):
                edit = offer.edit()
                tried[edit] = Comparison(start, Run(setup.change({bench.contrast: edit.design})))

    agents = _middling(found)
    later = {each.key for own in agents for each in own}
    yield from trying([each for each in found if each.key not in later])
    for own in sorted(agents, key=lambda own: -_saving(tried, own[0])):
        most = _saving(tried, own[0])
        ahead = {_subject(edit) for edit in _ranked(tried, COST) if _gain(tried[edit], COST) > most}
        if len(ahead) < CONTENDERS:
            yield from trying(own)
    return tried


def improving(setup: Setup, models: Sequence[str] = ()) -> Job[list[Suggestion]]:
    """One for each deciding metric where there is one, and then runners-up.

    Edits are ranked on other tasks, since the best of a hundred on any one set is partly lucky.
    """
    yield 0
    bench = setup.bench
    other = setup.change({"seed": setup.seed ^ 1, "tasks": bench.tasks})
    # The model gives reasoning no benefit, so cutting it would pass for a free gain.
    found = [
        each for each in offers(setup.effective, models, distinct=True) if each.row != "reasoning_tokens"
    ]
    tried = yield from part(_screening(other, found), 0, SCREENING)
    queues = {aim: iter(_ranked(tried, aim)) for aim in bench.deciding_metrics}
    own, chosen = (yield from part(running(setup), SCREENING, SCREENING)), list[Suggestion]()
    for aim in bench.deciding_metrics * SUGGESTIONS:
        if len(chosen) == SUGGESTIONS:
            break
        taken, done = [_subject(each.edit) for each in chosen], SCREENING + 0.05 * len(chosen)
        fresh = (edit for edit in queues[aim] if _subject(edit) not in taken)
        for _, edit in zip(range(MOST_CHECKS), fresh, strict=False):
            run = yield from part(running(setup.change({bench.contrast: edit.design})), done, done)
            if _helps(comparison := Comparison(own, run), aim):
                chosen.append(Suggestion(edit, aim, comparison))
                break
    return chosen
