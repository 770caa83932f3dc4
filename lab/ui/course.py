"""The player's way through every bench: what the map and the ending show."""

from functools import cached_property
from typing import NamedTuple

from lab import benches
from lab.core.bench import Bench
from lab.missions import mission_files
from lab.missions.mission import Mission
from lab.state.session import Session


class Route(NamedTuple):
    bench: Bench
    prologue: Mission | None
    missions: tuple[Mission, ...]
    challenges: tuple[Mission, ...]

    @classmethod
    def of(cls, bench: Bench) -> Route:
        found = mission_files.prologue(bench), mission_files.built_in(bench), mission_files.challenges(bench)
        return cls(bench, *found)


class Course:
    def __init__(self, session: Session) -> None:
        self.session, self.progress, self.here = session, session.progress, Route.of(session.bench)

    @cached_property
    def routes(self) -> list[Route]:
        return [Route.of(benches.load(name)) for name in benches.names()]

    @cached_property
    def all(self) -> list[Mission]:
        return [each for route in self.routes for each in (*route.missions, *route.challenges)]

    def is_open(self, mission: Mission) -> bool:
        opened = (each.link.mission is mission for each in self.session.state.workspaces)
        return self.progress.unlocked(mission) or any(opened)

    def solved(self, missions: list[Mission]) -> list[Mission]:
        return [each for each in missions if self.progress.finished(each)]

    @cached_property
    def next(self) -> Mission | None:
        """On the bench that is open, and then anywhere."""
        if not self.progress.finished(first := self.progress.next_mission(self.here.bench)):
            return first
        return next((each for each in self.all if not self.progress.finished(each)), None)

    @property
    def guesses(self) -> list[tuple[Mission, str, bool]]:
        """Each guess at a solved mission of this bench, and whether it was right."""
        return [
            (each, each.prediction.choices[choice][0], choice == each.prediction.right_choice())
            for each in self.solved(list(self.here.missions))
            if each.prediction and (choice := self.progress.prediction(each)) is not None
        ]
