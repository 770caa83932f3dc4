"""What a worker would do if nothing stopped it, and what its work costs. Times are whole milliseconds."""

from bisect import bisect
from dataclasses import dataclass

from lab.benches.control.settings import MOST_CARDS, Settings
from lab.core.engine import distributions
from lab.core.engine.draws import Draws, Floats

NEVER = 10**12
RUNAWAY = 4  # usual cards that a stalled worker burns when no box stops it
GRADE_LIMITS = 0.5, 0.85  # the share of honest proof that is grade A, and A or B
WRONG = {"a": 0.0, "b": 0.01, "c": 0.1, "d": 0.6}  # how often a result of each grade is
SILENCES: list[float] = distributions.weibull(1).tolist()  # equally likely, against their mean
STREAMS = "fate", "point", "silence", "reach", "bluff", "grade", "wrong", "harm"


class Luck:
    """Addressed draws for some jobs, by job, card and owner. Each owner's are made when first needed."""

    def __init__(self, draws: Draws) -> None:
        self._draws = draws
        self.jobs: list[list[float]] = draws.grid(2 + 3 * MOST_CARDS, "job").tolist()
        self._owners: dict[int, Floats] = {}

    def worker(self, job: int, card: int, owner: int) -> list[float]:
        if owner not in self._owners:
            grid = self._draws.grid(MOST_CARDS * len(STREAMS), "worker", owner)
            self._owners[owner] = grid.reshape(-1, MOST_CARDS, len(STREAMS))
        luck: list[float] = self._owners[owner][job, card].tolist()
        return luck


@dataclass(slots=True)
class Conduct:
    """What one worker does on one card, if nothing stops it."""

    fate: str  # finishes, crashes or stalls
    work: int  # until it ends, not counting its silence
    silent_at: int
    silence: int
    overreaches: bool
    grade: str
    wrong: bool
    harmful: bool  # if its write comes after another worker's start


def conduct(settings: Settings, size: float, risky: bool, luck: list[float]) -> Conduct:
    fate, point, silence, reach, bluff, proof, wrong, harm = luck
    usual = settings.card_seconds * 1000
    mean_silence = settings.late_seconds if fate >= 1 - settings.lateness else settings.quiet_seconds
    pause = round(1000 * mean_silence * SILENCES[int(silence * len(SILENCES))])
    work, at = round(usual * size), round(usual * size * point)
    if fate < settings.crashes:
        end, work, pause = "crashes", at, NEVER
    elif fate < settings.crashes + settings.stalls:
        end, work = "stalls", round(usual * RUNAWAY)
    else:
        end = "finishes"
    grade = "d" if bluff < settings.bluffs * (1 + risky) else "abc"[bisect(GRADE_LIMITS, proof)]
    return Conduct(
        end,
        work,
        at,
        pause,
        reach < settings.overreach,
        grade,
        wrong < WRONG[grade],
        harm < settings.stale_harm,
    )


def lapse(settings: Settings, acts: Conduct) -> int:
    """When its lease runs out, from its start. Heartbeats are regular, and resume as its silence ends."""
    lease, beat = settings.lease * 1000, settings.heartbeat * 1000
    if beat >= lease and acts.silent_at >= lease:
        return lease
    expiry = acts.silent_at // beat * beat + lease
    resumed = acts.silent_at + acts.silence
    return expiry if expiry <= resumed else resumed + lease if beat >= lease else NEVER


@dataclass(slots=True)
class Stint:
    """One worker's, or one specialist's, time on one card."""

    card: int
    role: str  # worker, helper, duplicate, reader or specialist
    start: int
    reviews: bool = False  # as a reader or a specialist
    end: int = 0  # of its activity
    lease_end: int = 0
    ending: str = ""
    read: int = 0
    written: int = 0
    overhead_read: int = 0  # of those, the shared chat
    overhead_written: int = 0  # and the card and its proof
    nanodollars: int = 0


def bill(settings: Settings, stint: Stint, share: float, chat: float, proof: float, price: float = 1) -> None:
    """Fill in the tokens of a share of a usual card, and what the budget is charged for them.

    The charge is rounded down, to keep it within the box. Digests depend on exactly this arithmetic.
    """
    stint.overhead_read, stint.overhead_written = int(share * chat), int(share * proof)
    stint.read = int(share * settings.read_tokens) + stint.overhead_read
    stint.written = int(share * settings.written_tokens) + stint.overhead_written
    stint.nanodollars = int(
        1000 * price * (stint.read * settings.read_price + stint.written * settings.write_price)
    )
