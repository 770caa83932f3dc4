"""A task from its request to its last answer: a design, any retries, and any repeat trials."""

from collections.abc import Iterator, Sequence

from lab.benches.architectures.agents import Roster
from lab.benches.architectures.billing import LUCK
from lab.benches.architectures.causes import REJECTED
from lab.benches.architectures.interpreter import Attempt, steps
from lab.benches.architectures.settings import Settings
from lab.benches.architectures.tasks import Tasks
from lab.core.engine.calls import Ledger
from lab.core.engine.draws import Draws
from lab.core.engine.itemising import ItemisingLedger, ledger_accounts
from lab.core.engine.outcomes import SUCCESS, Columns
from lab.core.engine.recording import RecordingLedger
from lab.core.engine.replay import Moment
from lab.core.measures import metrics

ACCOUNTS = ledger_accounts([LUCK], tools=True)


def simulate(settings: Settings, draws: Draws) -> Columns:
    return next(simulate_breadths(settings, draws, [settings.breadth]))


def simulate_breadths(
    settings: Settings, draws: Draws, breadths: Sequence[int], ledger: Ledger | None = None
) -> Iterator[Columns]:
    """The columns of each breadth, in rising order. The `ledger` is for the first trial."""
    trials = [
        carry_out(
            Tasks(settings, draws, ledger if ledger and not trial else Ledger(len(draws)), trial), breadths
        )
        for trial in range(settings.trials)
    ]
    for first, *others in zip(*trials, strict=True):
        columns = first.outcomes()
        if others:
            columns["right_trials"] = metrics.successes(columns) + sum(
                each.cause == SUCCESS for each in others
            )
            columns["always_right"] = (columns["right_trials"] == settings.trials) * 1.0
        yield columns


def itemise(settings: Settings, draws: Draws) -> Columns:
    return next(simulate_breadths(settings, draws, [settings.breadth], ItemisingLedger(len(draws), [LUCK])))


def record(settings: Settings, draws: Draws) -> list[Moment]:
    return next(carry_out(Tasks(settings, draws, RecordingLedger()), [settings.breadth])).moments()


def carry_out(tasks: Tasks, breadths: Sequence[int]) -> Iterator[Tasks]:
    """Each breadth forks from the widest, after the last step that they share."""
    roster = Roster(tasks.settings)
    trunk, widest, taken = Attempt(tasks, roster, tasks.everyone), list(steps(roster, breadths[-1])), 0
    for breadth in breadths:
        own = list(steps(roster, breadth))
        while taken < len(own) and own[taken] == widest[taken]:
            trunk.take(own[taken])
            taken += 1
        attempt = trunk if breadth == breadths[-1] else trunk.fork()
        for step in own[taken:]:
            attempt.take(step)
        yield _verify(attempt, breadth)


def _verify(attempt: Attempt, breadth: int) -> Tasks:
    tasks = attempt.tasks
    for retry in range(1, tasks.settings.verifier_retries + 2):
        if not (rows := attempt.rejected()).size or retry > tasks.settings.verifier_retries:
            break
        tasks.retry(retry)
        roster = Roster(tasks.settings, retrying=True) if attempt.roster.cascades else attempt.roster
        attempt = Attempt(tasks, roster, rows, attempt.history if tasks.redo < 1 else None)
        for step in steps(roster, breadth):
            attempt.take(step)
    tasks.lose(rows, REJECTED)
    return tasks
