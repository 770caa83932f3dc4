"""One job's tree of cards, event by event. A card starts once its children have ended."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

from lab.benches.control import workers
from lab.benches.control.clock import Clock, Process
from lab.benches.control.settings import MOST_CARDS, Settings
from lab.benches.control.workers import NEVER, Conduct, Luck, Stint

# One stretch of the critical path: its kind and its milliseconds. The kind is "cards" for a worker who
# delivers, and otherwise "lapse", "box", "review" or "rescue".
Leg = tuple[str, int]
# When a child ended, minus its number, and its critical path. The greatest is what its parent waited for.
Branch = tuple[int, int, list[Leg]]


@dataclass(slots=True)
class Entry:
    """A line of the event log. When a lease was granted and handed back is in its `Stint`."""

    time: int
    kind: str
    card: int
    stint: int


def children(card: int, cards: int) -> range:
    return range(3 * card + 1, min(3 * card + 4, cards))


class Schedule:
    """Who works on each of a job's cards, and when, with nobody in charge. `Refereed` adds the rules."""

    def __init__(self, settings: Settings, luck: Luck, row: int, mode: str) -> None:
        self.settings, self.luck, self.row, self.mode = settings, luck, row, mode
        self.cards, self.risky = shape(settings, luck, row)
        self.traits = luck.jobs[row][2:]  # each card's size, then whether it is taken, then whether twice
        self.clock = Clock()
        self.log: list[Entry] = []
        self.logged: dict[str, int] = defaultdict(int)  # entries of each kind
        self.stints: list[Stint] = []
        self.results: dict[int, Conduct] = {}
        self.spoiled: set[int] = set()
        self.chat, self.proof = settings.chat_tokens * self.cards, 0
        self.ended = self.rescues = 0
        self.path: list[Leg] = []
        self._owners = [0] * self.cards
        self._first_go = 0

    def run(self) -> Self:
        self.start_tree()
        self.clock.run()  # until the last straggler is done
        self.path.append(("rescue", self.ended - self._first_go))
        for card in self.spoiled & self.results.keys():  # its proof was of what has been written over
            self.results[card] = replace(self.results[card], grade="d", wrong=True)
        return self

    def note(self, kind: str, card: int, stint: int = -1) -> None:
        self.log.append(Entry(self.clock.now, kind, card, stint))
        self.logged[kind] += 1

    def start_tree(self) -> None:
        parents = (self.cards + 1) // 3
        ended: list[list[Branch]] = [[] for _ in range(parents)]
        for leaf in range(parents, self.cards):
            self.clock.step(self._climb(leaf, ended))

    def _climb(self, card: int, ended: list[list[Branch]]) -> Process[None]:
        """Do a leaf, and each card above it of which this branch is the last to end."""
        path = yield from self.do(card)
        while card:
            parent = (card - 1) // 3
            ended[parent].append((self.clock.now, -card, path))
            if len(ended[parent]) < len(children(parent, self.cards)):
                return
            # One turn to report, and one to start. So a lease that has just lapsed gets its next owner first.
            yield 0
            yield 0
            card = parent
            path = max(ended[card])[2] + (yield from self.do(card))
        if not self.rescues:
            self.path, self._first_go = path, self.clock.now
        yield from self.rescue()
        self.ended = self.clock.now

    def hire(self, card: int, role: str) -> tuple[int, Conduct]:
        luck = self.luck.worker(self.row, card, self._owners[card])
        self._owners[card] += 1
        self.stints.append(Stint(card, role, self.clock.now))
        return len(self.stints) - 1, workers.conduct(self.settings, 0.5 + self.traits[card], self.risky, luck)

    def labour(self, stint: Stint, acts: Conduct, stop: int) -> int:
        """Bill a worker until it ends by itself or is stopped so long after its start. Return how long."""
        length = min(acts.work + acts.silence * (acts.fate != "crashes"), stop)
        worked = min(length, acts.silent_at) + max(length - acts.silent_at - acts.silence, 0)
        workers.bill(
            self.settings, stint, worked / (self.settings.card_seconds * 1000), self.chat, self.proof
        )
        stint.end, stint.ending = stint.start + length, acts.fate if worked == acts.work else "stopped"
        return length

    def write(self, number: int, acts: Conduct, stale: bool) -> None:
        card = self.stints[number].card
        self.note("stale write" if stale else "write", card, number)
        if not stale:
            self.results[card] = acts
        elif acts.harmful:
            self.note("spoiled", card, number)
            self.spoiled.add(card)

    def do(self, card: int) -> Process[list[Leg]]:
        """Nobody, one or two take the card, and whoever needs it waits only so long."""
        settings, patience = self.settings, self.settings.time_box * 1000
        _, taken, doubled = self.traits[card::MOST_CARDS]
        takers = 0 if taken < settings.orphans else 1 + (doubled < settings.duplicates)
        if not takers:
            self.note("unowned", card)
            return []
        writes = []
        for role in ("worker", "duplicate")[:takers]:
            number, acts = self.hire(card, role)
            if acts.overreaches:
                self.note("damage", card, number)
            length = self.labour(self.stints[number], acts, NEVER)
            if acts.fate == "finishes":
                writes.append((length, number, acts))
        if not writes or min(writes)[0] >= patience:
            yield patience
            return [("box", patience)]
        (length, number, acts), *later = sorted(writes)
        for each in later:
            self.clock.step(self._write_late(*each))
        yield length
        self.write(number, acts, stale=False)
        return [("cards", length)]

    def _write_late(self, length: int, number: int, acts: Conduct) -> Process[None]:
        yield length
        self.write(number, acts, stale=True)

    def rescue(self) -> Process[None]:
        yield from ()

    @property
    def proven(self) -> int:
        return sum(each.grade <= "b" for each in self.results.values())

    @property
    def missing(self) -> list[int]:
        return [card for card in range(self.cards) if card not in self.results]


def shape(settings: Settings, luck: Luck, row: int) -> tuple[int, bool]:
    """A job's cards, and whether it is risky."""
    size, risk = luck.jobs[row][:2]
    return 3 + int(size * (settings.cards - 2)), risk < settings.risky_share
