"""What a player has done, as the browser stores it."""

import json
from dataclasses import dataclass, field
from typing import Any

from lab.core.bench import Bench
from lab.core.errors import InputError
from lab.core.settings import Value
from lab.core.setup import Setup
from lab.formats.fields import expect
from lab.missions import mission_files
from lab.missions.mission import Mission, Stage

FORMAT = 1


def _slot(mission: Mission, stage: int) -> str:
    return "solution" if stage + 1 == len(mission.stages) else f"solution_{stage + 1}"


@dataclass
class Progress:
    # By mission key: `cleared` stages, the `prediction` made or `forfeited`, and the last stage's `solution`.
    # A challenge keeps its earlier stages' too, as `solution_1` and so on.
    # Entries for unknown missions are kept.
    records: dict[str, dict[str, Any]] = field(default_factory=dict)
    wins: list[tuple[Stage, dict[str, Value]]] = field(default_factory=list, compare=False)  # of this visit

    @classmethod
    def read(cls, text: str) -> Progress:
        if not text:
            return cls()
        try:
            stored = expect(json.loads(text), dict, "It")
        except json.JSONDecodeError, RecursionError:
            raise InputError("It is damaged.") from None
        if stored.get("format") != FORMAT:
            raise InputError("It comes from another version of the lab.")
        records = expect(stored.get("missions"), dict, "missions")
        for key, record in records.items():
            for name in "cleared", "prediction":
                if expect(expect(record, dict, key).get(name, 0), int, name) < 0:
                    raise InputError(f"{name} must not be negative.")
        return cls(records)

    def text(self) -> str:
        return json.dumps({"format": FORMAT, "missions": self.records}) if self.records else ""

    def _key(self, mission: Mission) -> str:
        return next((key for key in mission.keys if key in self.records), mission.key)

    def cleared(self, mission: Mission) -> int:
        return int(self.records.get(self._key(mission), {}).get("cleared", 0))

    def finished(self, mission: Mission) -> bool:
        return self.cleared(mission) >= len(mission.stages)

    def unlocked(self, mission: Mission) -> bool:
        missions = mission_files.series(mission)
        return self.cleared(mission) > 0 or all(map(self.finished, missions[: missions.index(mission)]))

    def next_mission(self, bench: Bench) -> Mission:
        """The first unsolved mission, or the prologue for someone who has played nothing else."""
        prologue, missions = mission_files.prologue(bench), mission_files.built_in(bench)
        if prologue and not self.finished(prologue) and self.records.keys() <= {prologue.key}:
            return prologue
        return next((mission for mission in missions if not self.finished(mission)), missions[-1])

    def prediction(self, mission: Mission) -> int | None:
        choice: int | None = self.records.get(self._key(mission), {}).get("prediction")
        offered = len(mission.prediction.choices) if mission.prediction else 0
        return choice if choice in range(offered) else None

    def may_predict(self, mission: Mission) -> bool:
        """A mission takes one guess, before the first move."""
        forfeited = self.records.get(self._key(mission), {}).get("forfeited") or self.cleared(mission)
        return bool(mission.prediction and self.prediction(mission) is None and not forfeited)

    def predict(self, mission: Mission, choice: int) -> None:
        self.records.setdefault(self._key(mission), {})["prediction"] = choice

    def forfeit(self, mission: Mission) -> None:
        if self.may_predict(mission):
            self.records.setdefault(self._key(mission), {})["forfeited"] = True

    def reach(self, mission: Mission, stage: int) -> None:
        if stage > self.cleared(mission):
            self.records.setdefault(self._key(mission), {})["cleared"] = stage

    def clear(self, mission: Mission, stage: int, setup: Setup) -> None:
        self.reach(mission, stage + 1)
        record = self.records[self._key(mission)]
        if mission.drawn or stage + 1 == len(mission.stages):
            record[_slot(mission, stage)] = moves = mission.stages[stage].moves(setup)
            self.wins.append((mission.stages[stage], moves))

    def _moves(self, mission: Mission, stage: int) -> object:
        return self.records.get(self._key(mission), {}).get(_slot(mission, stage))

    def has_won(self, mission: Mission, index: int, setup: Setup) -> bool:
        """A drawn stage has many solutions, and only those that the player found are theirs."""
        stage = mission.stages[index]
        moves = stage.moves(setup)
        own = not stage.drawn or moves == self._moves(mission, index) or (stage, moves) in self.wins
        return self.cleared(mission) > index and own

    def carried(self, mission: Mission, index: int) -> Setup | None:
        """The player's design from the stage before a drawn one, if that takes it."""
        stage = mission.stages[index]
        return stage.after(self._moves(mission, index - 1)) if stage.drawn and index else None

    def start(self, mission: Mission, index: int) -> Setup:
        return self.carried(mission, index) or mission.stages[index].start

    def solution(self, mission: Mission) -> Setup | None:
        """The setup that the player finished a mission with, so that its receipt can be had again."""
        return mission.stages[-1].after(self._moves(mission, len(mission.stages) - 1))
