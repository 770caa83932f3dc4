"""Plays jobs in a `Batch`: each is scheduled, and the batch bills it, fails it and narrates it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lab.benches.control import accounts, calls
from lab.benches.control.calls import MILLISECOND, Usage
from lab.benches.control.referee import run_job
from lab.benches.control.schedule import Entry, Schedule
from lab.benches.control.settings import Settings
from lab.benches.control.workers import Luck, Stint
from lab.core.engine.batch import Batch, Engine, Line
from lab.core.engine.calls import PROGRAM, PURPOSES, Agent, Call
from lab.core.engine.draws import Draws
from lab.core.engine.outcomes import Cause, Columns

HOLE = Cause(
    1, "hole", "Unnoticed hole", "A card never landed, and a polished answer went out without it.", False
)
MISSING = Cause(2, "missing", "Missing card", "The referee shows a card that never landed.", True)
BLUFFED = Cause(3, "bluffed", "Done, but wrong", "A result with weak proof was taken as done.", False)
OVERWRITTEN = Cause(4, "overwritten", "Stale write", "A second worker wrote over a good result.", False)
OUT_OF_BUDGET = Cause(5, "out_of_budget", "Out of budget", "There was no money left for a card.", True)
DAMAGED = Cause(6, "damaged", "Tool misuse", "A worker did harm with a tool outside its box.", False)
CAUSES = HOLE, MISSING, BLUFFED, OVERWRITTEN, OUT_OF_BUDGET, DAMAGED
ENDINGS = {
    "finishes": "",
    "crashes": " It will crash.",
    "stalls": " It will go round in circles.",
    "stopped": " It will be stopped.",
}
LOG_WORDS = {
    "unowned": "Nobody takes card {}.",
    "damage": "The worker on card {} does harm with a tool that it should not have.",
    "blocked": "The worker on card {} reaches outside its toolbox, and is blocked.",
    "lapse": "The lease on card {} lapses.",
    "box": "Card {} has used up its box.",
    "fenced": "The old owner of card {} comes back, and is fenced out.",
    "stale write": "Another worker writes to card {}, late.",
    "spoiled": "That spoils card {}, and its proof no longer holds.",
    "no budget": "The budget cannot cover more work on card {}.",
    "narrow": "Card {} is missing, so one helper is sent.",
    "rerun": "Card {} is missing, so the whole team starts again.",
}
SLIPS = "lapse", "box", "stale write", "unowned"
NO_ROUTE = "", ""
# A job counts under the first of these that holds.
FAILURES: dict[Cause, Callable[[Schedule], object]] = {
    HOLE: lambda job: job.mode == "none" and job.missing,
    OUT_OF_BUDGET: lambda job: (
        job.logged["no budget"]
        and any(each.kind == "no budget" and each.card not in job.results for each in job.log)
    ),
    MISSING: lambda job: len(job.results) < job.cards,
    DAMAGED: lambda job: job.logged["damage"],
    OVERWRITTEN: lambda job: job.spoiled,
    BLUFFED: lambda job: any(each.wrong for each in job.results.values()),
}


def _overlaps(stints: list[Stint]) -> int:
    """Workers who began a card that another was still on."""
    busy_until: dict[int, int] = {}
    count = 0
    for stint in stints:
        busy = busy_until.get(stint.card, 0)
        count += stint.start < busy and not stint.reviews
        if stint.end > busy:
            busy_until[stint.card] = stint.end
    return count


def _counts(job: Schedule) -> dict[str, int]:
    kinds = job.logged
    return {
        "cards": job.cards,
        "done": len(job.results),
        "proven": job.proven,
        "right": sum(not each.wrong for each in job.results.values()),
        "workers": sum(not each.reviews for each in job.stints),
        "landed": kinds["write"],
        "duplicated": _overlaps(job.stints),
        "unowned": kinds["unowned"],
        "stale_writes": kinds["stale write"],
        "blocked": kinds["blocked"] + kinds["fenced"],
    }


def _note(batch: Batch, words: str) -> None:
    batch.make(Call(PROGRAM, "note", 0), batch.everyone, 0.0, Line(words, NO_ROUTE, "referee"))


def _narrate(batch: Batch, agents: dict[str, Agent], job: Schedule) -> None:
    """Make one job's calls singly and in order of time, with the log's entries between them."""
    entries = [(min(each.time, job.ended), each) for each in job.log if each.kind in LOG_WORDS]
    steps: list[tuple[int, Entry | Stint]] = [*entries, *((each.start, each) for each in job.stints)]
    for time, step in sorted(steps, key=lambda pair: pair[0]):
        batch.go_to(time * MILLISECOND, step.card)
        if isinstance(step, Entry):
            _note(batch, LOG_WORDS[step.kind].format(step.card + 1))
            batch.say(batch.everyone, "", slipped=step.kind in SLIPS)
        else:
            who = step.role.replace("duplicate", "second worker")
            line = Line(f"A {who} takes card {step.card + 1}.{ENDINGS[step.ending]}", NO_ROUTE, step.role)
            shown = replace(step, end=min(step.end, job.ended))  # a straggler's tokens still count in full
            calls.make(batch, agents[step.role if step.reviews else "worker"], Usage.of([(0, shown)]), line)


def _finish(batch: Batch, jobs: list[Schedule]) -> None:
    batch.go_to(np.array([float(job.ended * MILLISECOND) for job in jobs]))
    first = jobs[0]
    _note(
        batch,
        f"The job ends with {len(first.results)} of {first.cards} cards done, and {first.proven} proven.",
    )
    for cause, holds in FAILURES.items():
        failing = [row for row in batch.sound(batch.everyone).tolist() if holds(jobs[row])]
        batch.fail(np.array(failing, dtype=np.intp), cause, cause.help)
    batch.say(batch.sound(batch.everyone), "All are right.")


def play(settings: Settings, batch: Batch) -> Columns:
    luck, agents = Luck(batch.draws), calls.agents(settings)
    jobs = [run_job(settings, luck, row) for row in range(len(batch.everyone))]
    if batch.recording:
        _narrate(batch, agents, jobs[0])
        _finish(batch, jobs)
        return {}
    stints: dict[str, list[tuple[int, Stint]]] = {role: [] for role in agents}
    for row, job in enumerate(jobs):
        for stint in job.stints:
            stints[stint.role if stint.reviews else "worker"].append((row, stint))
    usage = {role: Usage.of(each) for role, each in stints.items()}
    for role, agent in agents.items():
        calls.make(batch, agent, usage[role])
    _finish(batch, jobs)
    counts = [_counts(job) for job in jobs]
    table = np.array([list(each.values()) for each in counts], dtype=np.float64)
    costs = accounts.costs(usage, agents["worker"].rates, len(jobs))
    return dict(zip(counts[0], table.T, strict=True)) | costs | accounts.times(jobs)


ENGINE = Engine(play)


def simulate(settings: Settings, draws: Draws) -> Columns:
    columns = ENGINE.simulate(settings, draws)
    for purpose in PURPOSES:  # this bench sorts its tokens by purposes of its own
        del columns[purpose.column]
    # The ledger counts a wait for a crashed worker as negative overlap.
    return columns | {"overlapped_ns": np.maximum(columns["overlapped_ns"], 0)}
