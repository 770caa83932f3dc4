"""What the templates show of a session. Each part is worked out only if the view asks for it."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from markupsafe import Markup

from lab import benches
from lab.analysis import breakdowns, explanation
from lab.analysis.comparison import Comparison
from lab.analysis.evidence import evidence_job, score
from lab.analysis.survival import Survival
from lab.core.bench import INDEX
from lab.core.cache import cached_replay, cached_run
from lab.core.engine.replay import Replay
from lab.core.jobs import Job
from lab.core.measures.findings import Score
from lab.core.measures.metrics import Metric
from lab.core.run import Run
from lab.core.setup import MODEL_VERSION, Setup
from lab.formats.folders import INSTALLED
from lab.missions import mission_files
from lab.missions.seeds import graded
from lab.state import embedding
from lab.ui import charts
from lab.ui.charts import Tile
from lab.ui.controls import Controls
from lab.ui.course import Course
from lab.ui.job_queue import QueuedJob
from lab.ui.mission_card import MissionCard
from lab.ui.shown import Shown, plain_task
from lab.ui.system import System
from lab.ui.templating import render
from lab.ui.uploads import LARGEST_DROP
from lab.ui.visit import Visit

MOST_MOMENTS = 150  # of one replay, that the page draws
MOST_MINOR_TILES = 4  # beside the large ones; the rest go below
TABS = {"play": "Play", "sandbox": "Sandbox", "system": "Your system", "model": "Model", "teach": "Teach"}
# The views that have no tab of their own: the tab that each is under, and its title.
UNDER = {
    "benches": ("play", "Map"),
    "ending": ("play", "What you learned"),
    "evidence": ("model", "Evidence"),
}


class Screen:
    def __init__(
        self,
        visit: Visit,
        problem: str = "",
        surviving: bool = False,
        quick: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        """After `quick` actions it is `partial`: it leaves what needs other runs as it was, for now."""
        self.visit, self.problem, self._quick = visit, problem, quick
        self.partial = bool(quick) and not (visit.session.view or visit.session.mission)
        self.session = session = visit.session
        self.queue = visit.queue
        self.workspace, self.setup, self.bench = session.workspace, session.setup, session.bench
        # The canvas comes first, since the pass that finds its shares also makes the run.
        self.canvas = visit.editor.canvas() if self.editing and not session.view else None
        self.run = cached_run(self.setup)
        self.controls = Controls(session, self.system.varied if session.view == "system" else [])
        self.scene = None if session.view else session.scene
        self.card = MissionCard(session, session.mission) if session.mission and not session.scene else None
        self.surviving = surviving and not self.veiled

    def html(self) -> Markup:
        self.queue.new_screen(self.bench.name)
        if self.partial:  # when it ends, the whole screen is drawn
            self.queue.submit("rivals", self, self._running_rivals)
        constants = {
            "tabs": TABS,
            "model_version": MODEL_VERSION,
            "index": INDEX,
            "embedding": self.session.embedding,
            "panels": embedding.PANELS,
            "added_missions": mission_files.added,
            "largest_drop": LARGEST_DROP,
            "installed_folders": INSTALLED,
            "most_moments": MOST_MOMENTS,
            "most_minor_tiles": MOST_MINOR_TILES,
        }
        return render(
            "ui/templates/screen.html", screen=self, setup=self.setup, bench=self.bench, **constants
        )

    @cached_property
    def sliding(self) -> bool:
        """Whether only sliders have moved, so that the controls below them can wait too."""
        sliders = {each.setting.name for each in self.controls.main if not each.options}
        return self.partial and {action.get("name") for action in self._quick} <= sliders

    def _running_rivals(self) -> Job[None]:
        for setup in self.designs.values():
            yield 0
            cached_run(setup)

    @property
    def tab(self) -> str:
        view = self.session.view or ("play" if self.session.mission else "sandbox")
        return UNDER[view][0] if view in UNDER else view

    @property
    def title(self) -> str:
        session = self.session
        if self.scene:
            return f"{self.scene.title} · Swarm Lab"
        if session.view in UNDER:
            name = UNDER[session.view][1]
        else:
            name = session.mission.title if session.mission and not session.view else TABS[self.tab]
        return f"{name} · {self.bench.title} · Swarm Lab"

    @cached_property
    def shown(self) -> Shown:
        return Shown(self.session)

    @cached_property
    def course(self) -> Course:
        return Course(self.session)

    @property
    def announcement(self) -> str:
        """For screen readers, once a change has settled."""
        if self.tab == "system" and (job := self.system.recommendation).done:
            return f"{job.result.headline}. {job.result.reason}"
        if self.partial or self.session.dragged_from or self.session.view:
            return ""
        if self.surviving:
            return " ".join(
                f"{each.words} on {sum(each.holds)} of {len(each.holds)} seeds."
                for each in self.survival.claims
            )
        if not self.shown.focused:
            return f"{self.card.status} {self.sentence}" if self.card else self.sentence
        figures = [f"{each.metric.label}: {each.metric.show(each.estimate)}." for each in self.focus_tiles]
        lead = [f"{self.scene.title}: {self.scene.story}"] if self.scene and not self.comparison else []
        return " ".join([*lead, *([self.card.status] if self.card else []), *figures])

    def measure(self, setup: Setup) -> Run:
        """A mission's figures are those that it is graded on, so that goals, tiles and debrief agree."""
        return graded(setup) if self.card else cached_run(setup)

    @cached_property
    def measured(self) -> Run:
        return self.measure(self.setup)

    @cached_property
    def comparison(self) -> Comparison | None:
        return (
            Comparison(self.measure(self.session.baseline), self.measured) if self.session.baseline else None
        )

    @property
    def against(self) -> str:
        """The baseline, if it is pinned or ran on other tasks."""
        baseline, pinned = self.session.baseline, self.workspace.link.baseline
        if not (baseline and self.comparison):
            return ""
        if self.comparison.paired:
            unpinned = "where you started" if self.workspace.unedited or self.card else ""
            return baseline.words(beside=self.setup) if pinned else unpinned
        return (
            f"{baseline.words(beside=self.setup)}, on other {self.bench.unit}s ({baseline.sampling_words()})"
            if pinned
            else baseline.sampling_words()
        )

    @property
    def editable(self) -> bool:
        """Whether the reader can open and close the canvas."""
        return bool(self.bench.drawing and not self.session.mission and not self.session.embedding)

    @property
    def editing(self) -> bool:
        stage = self.session.stage
        return stage.drawn if stage else bool(self.workspace.link.editing)

    @property
    def veiled(self) -> bool:
        """Other designs' results would give away the answer to a guess."""
        return bool(self.card and self.card.asks)

    @cached_property
    def tiles(self) -> dict[str, Tile]:
        changes = self.comparison.differences if self.comparison else {}
        return {
            metric.name: Tile(metric, self.measured.metrics[metric.name], changes.get(metric.name))
            for metric in self.setup.metrics
        }

    @property
    def focus_tiles(self) -> list[Tile]:
        return [self.tiles[each.name] for each in self.shown.figures if each.name in self.tiles]

    @property
    def minor_tiles(self) -> list[Tile]:
        return [tile for name, tile in self.tiles.items() if name not in self.bench.headline]

    @cached_property
    def sentence(self) -> str:
        if self.comparison and self.session.baseline != self.setup:
            return self.comparison.explanation
        return explanation.describe(self.measured)

    @cached_property
    def designs(self) -> dict[str, Setup]:
        return self.setup.alternatives()

    @cached_property
    def rivals(self) -> dict[str, Run]:
        return {word: self.measure(setup) for word, setup in self.designs.items()}

    @cached_property
    def side_by_side(self) -> charts.SideBySide:
        return charts.SideBySide(self.rivals)

    @cached_property
    def survival(self) -> Survival:
        """Against the baseline or, when there is none, the most successful other design."""
        if self.comparison and not self.comparison.first.setup.same_but_for_luck(self.setup):
            return Survival(self.comparison)
        others = [run for run in self.rivals.values() if run is not self.measured]
        best = max(others, key=lambda run: run.sample(self.bench.headline[0]).estimate.value or 0)
        return Survival(Comparison(best, self.measured))

    @cached_property
    def task(self) -> int:
        if self.scene:
            return plain_task(self.run, self.scene.replay or "success")
        return self.workspace.link.task or self.grid.first_failure

    @cached_property
    def grid(self) -> charts.Grid:
        baseline = self.session.baseline
        paired = baseline and (baseline.seed, baseline.tasks) == (self.setup.seed, self.setup.tasks)
        return charts.Grid(
            self.run, cached_run(baseline) if baseline and paired else None, self.workspace.link.task
        )

    @cached_property
    def reads(self) -> charts.Reads:
        """A scene's bars keep one scale while its control moves, so that they are seen to grow."""
        others = self.scene.designs() if self.scene else filter(None, [self.session.baseline])
        return charts.Reads(
            self.replay, [cached_replay(each, self.task) for each in others if each.tasks >= self.task]
        )

    @cached_property
    def replays(self) -> dict[str, Replay]:
        return {
            word: cached_replay(setup, self.task)
            for word, setup in self.designs.items()
            if setup == self.setup or not self.veiled
        }

    @cached_property
    def replay(self) -> Replay:
        return cached_replay(self.setup, self.task)

    @cached_property
    def timeline(self) -> charts.Axis:
        return charts.Axis(max(replay.totals["latency_s"] for replay in self.replays.values()))

    @property
    def failures(self) -> list[breakdowns.Part[Any]]:
        return [part for part in breakdowns.failures(self.measured) if part.amount]

    @property
    def tokens(self) -> list[breakdowns.Part[Any]]:
        return breakdowns.tokens(self.measured)

    @property
    def histogram(self) -> charts.Histogram:
        return charts.Histogram(self.measured)

    @property
    def metrics(self) -> dict[str, Metric]:
        return {metric.name: metric for metric in self.setup.metrics}

    @cached_property
    def system(self) -> System:
        return System(self.session.layers, self.queue)

    @property
    def studies(self) -> QueuedJob:
        """They wait until a drag has ended."""
        name = f"studies-{self.bench.name}"
        if self.session.dragged_from:
            return self.queue.last(name)
        return self.queue.submit(name, (self.setup, self.task), partial(self.run.studying, self.task))

    @property
    def score(self) -> Score:
        return score()

    @property
    def evidence(self) -> dict[str, QueuedJob]:
        """By bench, this one first."""
        names = dict.fromkeys([self.bench.name, *benches.names()])
        return {
            name: self.queue.submit(f"evidence-{name}", name, partial(evidence_job, [name])) for name in names
        }
