"""The referee: plain code that keeps owners, leases, money and proof.

It sets its clock before a worker starts, so a lease that ends as a write arrives has ended first.
"""

from dataclasses import replace

from lab.benches.control import workers
from lab.benches.control.clock import Process
from lab.benches.control.schedule import Leg, Schedule, shape
from lab.benches.control.settings import Settings
from lab.benches.control.workers import NEVER, Conduct, Luck, Stint

SMALL_JOB = 4  # cards, for which `auto` picks lite
OWNERS = 2  # of one card in one go: the first, and one more if that one's lease lapses
RESCUES = {"coordinated": 1, "verified": 3}
REVIEW = 0.25  # of a usual card


class Refereed(Schedule):
    def __init__(self, settings: Settings, luck: Luck, row: int, mode: str) -> None:
        super().__init__(settings, luck, row, mode)
        self.chat, self.proof = 0, settings.proof_tokens
        usual = Stint(0, "", 0)
        workers.bill(settings, usual, 1, 0, self.proof)
        self.box = int(usual.nanodollars * settings.cost_box) + 1
        self.budget = self.free = int(usual.nanodollars * settings.budget * self.cards)
        self.affordable = int(settings.cost_box * settings.card_seconds * 1000)  # in milliseconds of work
        self.leases = mode != "lite"

    def reserve(self, card: int, nanodollars: int) -> bool:
        """Money is set aside before it is spent, so workers side by side cannot overspend together."""
        if nanodollars > self.free:
            self.note("no budget", card)
            return False
        self.free -= nanodollars
        return True

    def do(self, card: int, role: str = "worker") -> Process[list[Leg]]:
        path, clock = [], self.clock
        deadline = clock.now + self.settings.time_box * 1000
        for _ in range(OWNERS if self.leases else 1):
            if clock.now >= deadline or not self.reserve(card, self.box):
                break
            start = clock.now
            how = yield from self._lease(card, role, deadline - start)
            path.append((how, clock.now - start))
            yield 0  # money that comes back at this moment is there for what follows
            if how != "lapse":
                break
        if (
            self.mode == "verified"
            and card in self.results
            and self.results[card].grade > self.settings.least_grade
        ):
            start = clock.now
            if (yield from self._review(card, "specialist", self.settings.specialist_price)):
                self.results[card] = replace(self.results[card], grade="a", wrong=False)
            path.append(("review", clock.now - start))
        return path

    def _lease(self, card: int, role: str, time_left: int) -> Process[str]:
        """One worker under its lease and its boxes. Returns the kind of leg that it makes."""
        number, acts = self.hire(card, role)
        settings, stint = self.settings, self.stints[number]
        if acts.overreaches:
            self.note("blocked", card, number)
        lapse = workers.lapse(settings, acts) if self.leases else NEVER
        stop = min(time_left, self.affordable + acts.silence * (self.affordable > acts.silent_at))
        if settings.fencing:  # its next tool call comes at once or, in a silence, when that ends
            stop = min(stop, lapse if lapse < acts.silent_at else max(lapse, acts.silent_at + acts.silence))
        length, limit = self.labour(stint, acts, stop), min(lapse, time_left)
        if length < limit and stint.ending != "crashes":  # nobody is told of a crash
            yield length
            self.free += self.box - stint.nanodollars
            if stint.ending == "finishes":
                self.write(number, acts, stale=False)
            how = "cards" if stint.ending == "finishes" else "box"
        else:
            how = "lapse" if lapse < time_left else "box"
            self.clock.step(self._straggle(number, acts, how))
            yield limit
        stint.lease_end = self.clock.now
        if how != "cards":
            self.note(how, card, number)
        return how

    def _straggle(self, number: int, acts: Conduct, how: str) -> Process[None]:
        """A worker who does not hand its lease back. `how` says how that ends instead."""
        stint, fencing = self.stints[number], self.settings.fencing
        yield stint.end - stint.start
        self.free += self.box - stint.nanodollars
        if stint.ending == "finishes" and not fencing:
            self.write(number, acts, stale=True)
        elif stint.ending != "crashes" and fencing and how == "lapse":
            self.note("fenced", stint.card, number)

    def _review(self, card: int, role: str, price: float) -> Process[bool]:
        """Read a result once more, if the budget allows."""
        review = Stint(card, role, self.clock.now, reviews=True, ending="finishes")
        workers.bill(self.settings, review, REVIEW, 0, self.proof, price)
        if paid := self.reserve(card, review.nanodollars):
            self.stints.append(review)
            review.end = review.start + round(REVIEW * self.settings.card_seconds * 1000)
            yield review.end - review.start
        return paid

    def rescue(self) -> Process[None]:
        while self.rescues < RESCUES.get(self.mode, 0) and (missing := self.missing):
            self.rescues += 1
            self.note(self.settings.repair, missing[-1])
            if self.settings.repair == "rerun":
                self.results.clear()
                self.spoiled.clear()
                self.start_tree()  # which comes back here when it ends
                return
            self.spoiled.discard(missing[-1])
            yield from self.do(missing[-1], "helper")
            yield from self._review(0, "reader", 1)


def run_job(settings: Settings, luck: Luck, row: int = 0) -> Schedule:
    mode = settings.mode
    if mode == "auto":
        cards, risky = shape(settings, luck, row)
        mode = "verified" if risky else "lite" if cards <= SMALL_JOB else "coordinated"
    return (Schedule if mode == "none" else Refereed)(settings, luck, row, mode).run()
