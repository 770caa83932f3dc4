"""What the mission card shows."""

from functools import cached_property
from typing import NamedTuple

from lab.analysis.comparison import Comparison
from lab.benches.architectures import outline
from lab.core.run import Run
from lab.core.setup import Setup
from lab.missions import grading, mission_files, receipts
from lab.missions.mission import Mission
from lab.missions.seeds import GRADING_SEEDS, graded
from lab.state.session import Session

VERDICTS = {"better": "You beat par", "worse": "Par is ahead"}


class Entry(NamedTuple):
    """The player's design, or par."""

    label: str
    run: Run
    score: str
    parts: list[tuple[str, str]]  # each agent or control, and what the picture does not show of it


class MissionCard:
    seeds = len(GRADING_SEEDS)

    def __init__(self, session: Session, mission: Mission) -> None:
        self.session, self.mission, self.progress = session, mission, session.progress
        self.stage = mission.stages[session.stage_index]
        self.missions = mission_files.series(mission)
        self.number = self.missions.index(mission) + 1
        self.part = session.stage_index + 1
        self.last_part = self.part == len(mission.stages)
        self.hints = self.stage.hints[: session.hints_shown]
        self.predicted = self.progress.prediction(mission)
        self.won, self.asks = session.won, session.may_predict
        self.borrowed = session.passes and not self.won  # from someone's link
        self.shows_par = self.won and self.last_part and self.stage.drawn

    @cached_property
    def checks(self) -> list[grading.GoalCheck]:
        return grading.checklist(self.stage, self.session.setup)

    @property
    def start(self) -> Setup:
        return self.progress.start(self.mission, self.session.stage_index)

    @property
    def survived(self) -> bool:
        """Whether the design that the player brought needed no change after the event."""
        return bool(
            self.stage.drawn and self.stage.event and self.start.same_but_for_luck(self.session.settled)
        )

    @property
    def compared(self) -> list[tuple[grading.GoalCheck, grading.GoalCheck]]:
        """Each goal for par or else the start, and for the player."""
        other = self.stage.solution if self.shows_par else self.start
        return list(zip(grading.checklist(self.stage, other), self.checks, strict=True))

    @property
    def against_par(self) -> str:
        metric = self.stage.limits[0].metric
        change = Comparison(graded(self.stage.solution), graded(self.session.settled)).difference(metric)
        verdict = VERDICTS.get(change.verdict, "You are level with par")
        return f"{verdict} on {metric.label[0].lower()}{metric.label[1:]}."

    @property
    def beside_par(self) -> list[Entry]:
        return [self._entry("Yours", self.session.settled), self._entry("Par", self.stage.solution)]

    def _entry(self, label: str, setup: Setup) -> Entry:
        run, limit, nodes = graded(setup), self.stage.limits[0], outline.outline(setup.instance())
        parts = []
        for node in nodes.values():
            links = [*(each.way_in for each in node.below if each.way_in), *node.across]
            words = [", ".join(node.tags) or "The usual model"]
            for link in links:
                verb, *how = outline.link_words(link)
                whom = "each other" if link.among_peers else nodes[link.target].pool.role
                words.append(f"{verb}{'' if link.calls else ' to'} {whom}: {', '.join(how)}")
            parts.append((node.title, " · ".join(words)))
        levers = (setup.bench.settings[name] for name in self.stage.controls if name != setup.bench.contrast)
        parts += [(each.label, each.show(setup.values[each.name])) for each in levers]
        score = f"{limit.metric.label}: {limit.show(run.sample(limit.metric.name).estimate)}"
        return Entry(label, run, score, parts)

    @property
    def status(self) -> str:
        met = sum(check.met for check in self.checks)
        return "Solved!" if self.won else f"Goals met: {met} of {len(self.checks)}."

    @property
    def receipt(self) -> str:
        """Empty until the mission has been finished."""
        setup = self.session.settled if self.won and self.last_part else self.progress.solution(self.mission)
        return receipts.write(self.mission, self.predicted, setup) if setup else ""

    @property
    def onward(self) -> str:
        if not self.last_part:
            return "Continue"
        if self.session.embedding or self.mission.text:
            return ""
        if self.mission.drawn:
            return "More challenges"
        return "Next mission" if self.number < len(self.missions) else "Finish"
