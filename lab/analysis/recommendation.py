"""The advice: today's system and a few changes to it, each with its ranges, and what to do next."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.analysis import worlds
from lab.analysis.candidates import AS_LIKELY, KEEPS_SUCCESS, OUT_OF_RANGE, UNLIKELY, Candidate, weighed
from lab.analysis.experiment import Experiment, experiment, moves
from lab.analysis.probe import probing
from lab.analysis.sensitivity import Sensitivity
from lab.core.errors import listing
from lab.core.jobs import Job, finish
from lab.core.measures import metrics
from lab.core.measures.metrics import Metric
from lab.core.measures.units import counted, show_chance
from lab.core.setup import Setup
from lab.core.tables import Table, Tabular
from lab.state.layers import Layers
from lab.state.links import Link
from lab.state.question import Question

BEST, TOO_CLOSE, NOTHING = "best", "too close to call", "nothing meets this"


@dataclass(frozen=True, eq=False, repr=False)
class Recommendation(Tabular):
    """The result of `lab.recommend`."""

    layers: Layers
    options: list[Candidate]  # with ranges: today's system, then the changes from the best down
    dropped: list[Candidate]  # the rest of those that were tried, without ranges
    best: Candidate  # today's system, the change to make or to test, or the nearest miss
    tried: int
    basis: str

    @property
    def setup(self) -> Setup:
        return self.layers.setup

    @property
    def question(self) -> Question:
        return self.layers.question

    @property
    def objective(self) -> Metric:
        return self.best.objective

    @property
    def misfit(self) -> str:
        return self.layers.misfit

    @property
    def today(self) -> Candidate:
        return self.options[0]

    @property
    def designs(self) -> list[Candidate]:
        return [*self.options, *self.dropped]

    @property
    def confirmed(self) -> list[Candidate]:
        """The options, with the answer first."""
        return list(dict.fromkeys([self.best, *self.options]))

    @property
    def search_seeds(self) -> list[int]:
        return [self.setup.seed]

    @property
    def confirming_seeds(self) -> list[int]:
        return worlds.seeds(self.setup)

    @cached_property
    def tied(self) -> list[Candidate]:
        """The options that could plausibly turn out better than the answer, the likeliest first."""
        chances = {each: each.chance_against(self.best) for each in self.confirmed[1:]}
        return sorted(
            (each for each in chances if chances[each] > OUT_OF_RANGE), key=lambda each: -chances[each]
        )

    @property
    def contender(self) -> Candidate | None:
        """The change that is most worth a real trial."""
        if self.best is not self.today:
            return self.best
        return max(self.options[1:], key=lambda each: each.chance_against(self.today), default=None)

    @cached_property
    def first_step(self) -> Candidate | None:
        """A gain that needs no trial, where the answer is another change that does."""
        if self.misfit or self.best.is_free_gain or self._is_sure:
            return None
        return min(
            (each for each in self.options if each.is_free_gain), key=lambda each: each.score, default=None
        )

    @property
    def _is_sure(self) -> bool:
        return self.best is not self.today and self.best.standing == "meets" and self.today not in self.tied

    @property
    def verdict(self) -> str:
        if self.misfit:
            return TOO_CLOSE
        if all(each.hopeless for each in self.options):
            return NOTHING
        return BEST if self.best.standing == "meets" and not self.tied else TOO_CLOSE

    @cached_property
    def frontier(self) -> list[Candidate]:
        """The feasible designs that no other beats on success, cost and latency at once."""
        designs = [each for each in self.designs if each.feasible]
        return [design for design in designs if not any(other.beats(design) for other in designs)]

    @property
    def asked(self) -> str:
        limits = [str(limit) for limit in self.question.limits]
        if not self.question.min_success:
            limits.append(KEEPS_SUCCESS)
        aim = (
            f"the {'highest' if self.objective.higher_is_better else 'lowest'} {self.objective.label.lower()}"
        )
        return f"Which design has {aim}, with {listing(limits, 'and')}?"

    @property
    def workload(self) -> str:
        return self.today.setup.words()

    @property
    def headline(self) -> str:
        if self.misfit:
            return "No advice until the model fits your runs"
        if self.verdict == NOTHING:
            return NOTHING.capitalize()
        if self.best.unlikely:
            return UNLIKELY
        if self.best is self.today:
            return "Leave it as it is"
        if self.first_step:
            return f"Change to: {self.first_step.name}, then try a bolder change"
        sure = self._is_sure or self.best.is_free_gain
        return f"{'Change to' if sure else 'Worth a trial'}: {self.best.name}"

    def _chances(self, design: Candidate) -> str:
        meeting = (
            f"The chance that “{design.name}” meets the limits is {show_chance(design.chance_of_meeting)}"
        )
        if design.chance_of_beating is None:
            return f"{meeting}."
        beating = show_chance(design.chance_of_beating)
        return f"{meeting}, and that it beats today on {self.objective.label.lower()}, {beating}."

    @property
    def reason(self) -> str:
        best, today = self.best, self.today
        if self.misfit:
            return f"{self.misfit} So it gives no bill, and its other figures are not to be relied on."
        words = ["Today's system is infeasible: its provider refuses most tasks."] * (not today.feasible)
        if first := self.first_step:
            words.append(f"“{first.name}” needs no trial. Nearly certain: {moves(first, certain=True)}.")
        if self.verdict == NOTHING:
            missed = listing(best.limits("misses"), "and")
            return " ".join([*words, f"The nearest is “{best.name}”, which misses {missed}."])
        if best is not today:
            words.append(self._chances(best))
        if today.feasible and self.question.limits:
            words.append(
                f"Today's chance of meeting them is {show_chance(today.chance_of_meeting)}."
                if best is not today
                else self._chances(today)
            )
        if best is today:
            words.append("No change is a clear gain.")
            words += [self._chances(self.contender)] if self.contender else []
        elif rivals := [each for each in self.tied if each not in (today, first)]:
            rival, chance = rivals[0], show_chance(rivals[0].chance_against(best))
            but = ", but takes more changes" * (len(rival.changes) > len(best.changes))
            but = ", but is riskier" if rival.chance_of_meeting < best.chance_of_meeting - AS_LIKELY else but
            words.append(f"“{rival.name}” could prove better ({chance}){but}.")
        return " ".join(words)

    @property
    def certain(self) -> str:
        """How the contender differs from today, where the range leaves no doubt of the direction."""
        return moves(self.contender, certain=True)

    @property
    def uncertain(self) -> str:
        return moves(self.contender, certain=False)

    @cached_property
    def experiment(self) -> Experiment | None:
        return experiment(self.contender) if self.contender and not self.misfit else None

    @property
    def next_step(self) -> str:
        if self.misfit:
            return "Mend the fit: `swarm-lab calibrate` lists what was missed and what it had to assume."
        if self.verdict == NOTHING:
            return (
                "Loosen a limit, or measure today's system so that its own figures replace our assumptions."
            )
        return str(self.experiment or "No change was found to try. Let the search vary more.")

    @property
    def next_command(self) -> str:
        return self.experiment.command if self.experiment and self.verdict != NOTHING else ""

    @property
    def method(self) -> str:
        tasks = counted(min(self.setup.tasks, self.setup.bench.tasks), self.setup.bench.unit)
        refused = sum(not each.feasible for each in self.designs)
        infeasible = f" {refused} proved infeasible, as a provider refuses them." if refused else ""
        return f"The search tried {counted(self.tried, 'design')} on {tasks}.{infeasible} {self.basis}"

    @property
    def measured(self) -> list[str]:
        """What the user's own files showed."""
        bench, today = self.setup.bench, self.layers.today
        seen = [
            f"{metric.label.lower()} {metric.unit.show_roughly(each.value, (each.low, each.high))}"
            for each in today.observed
            if (metric := bench.metric(each.name)) and not (self.misfit and metric.unit.before == "$")
        ]
        intervals = self.question.intervals(today.setup.values)
        names = [name for name in intervals if intervals[name].samples > 1]  # a held value has one case
        return [*seen, *(bench.settings[name].label.lower() for name in names)]

    @property
    def assumed(self) -> list[str]:
        """What the ranges let vary, of what matters to an option."""
        measured = self.question.intervals(self.today.setup.values)
        return [
            each.label.lower()
            for each in worlds.doubtful(self.layers.today)
            if each.name not in measured and any(each.applies(one.setup.values) for one in self.options)
        ]

    @property
    def link(self) -> str:
        """The fragment that opens this question in the page."""
        return Link(self.layers.today, view="system").fragment()

    def probing(self) -> Job[Sensitivity]:
        return probing(self.layers.today, self.contender or self.today)

    @cached_property
    def sensitivity(self) -> Sensitivity:
        return finish(self.probing())

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """One row per design, ready for `pandas.DataFrame` or `polars.DataFrame`."""
        designs = self.designs
        columns = {
            "design": np.array([each.name for each in designs]),
            "standing": np.array([each.standing for each in designs]),
            "frontier": np.array([each in self.frontier for each in designs]),
        }
        for name in weighed(self.question):
            ends = np.array([each.plausible(name) or (None, None) for each in designs], float)
            columns[name] = np.array([each.figure(name).value for each in designs], float)
            columns |= {f"{name}_plausible_low": ends[:, 0], f"{name}_plausible_high": ends[:, 1]}
        return columns

    def to_dict(self) -> dict[str, Any]:
        return self.today.setup.to_dict() | {
            "question": asdict(self.question),
            "verdict": self.verdict,
            "headline": self.headline,
            "reason": self.reason,
            "certain": self.certain,
            "uncertain": self.uncertain,
            "experiment": self.experiment and self.experiment.to_dict(),
            "basis": self.basis,
            "misfit": self.misfit,
            "today": self.today.to_dict(),
            "best": self.best.to_dict(),
            "first_step": self.first_step and self.first_step.to_dict(),
            "confirmed": [each.to_dict() for each in self.confirmed],
            "designs": [each.to_dict() | {"frontier": each in self.frontier} for each in self.designs],
            "search_seeds": self.search_seeds,
            "confirming_seeds": self.confirming_seeds,
            "link": self.link,
        }

    @property
    def shown(self) -> list[Metric]:
        """The metrics of its table. The bill stands for cost, unless that has a limit."""
        asked = [*(each.metric for each in self.question.limits), self.objective]
        return list(dict.fromkeys([metrics.SUCCESS_RATE, metrics.LATENCY, *asked]))

    def odds(self, design: Candidate) -> list[str]:
        """Its chances of meeting the limits and of beating today."""
        chances = design.chance_of_meeting if design.conditions else None, design.chance_of_beating
        return ["" if each is None or self.misfit else show_chance(each) for each in chances]

    def table(self) -> Table:
        rows = []
        for each in self.options:
            figures, ranges = zip(*map(each.show, self.shown), each.bill, strict=True)
            first, *others = each.name.replace(" + ", "\n+ ").splitlines()
            rows += [[first, *figures, *self.odds(each)], ["\n".join(others), *ranges, "", ""]]
        month = f"A month of\n{counted(self.question.volume, 'task')}"
        labels = [each.label.replace(" / ", " /\n") for each in self.shown]
        lines = {"Nearly certain": self.certain, "Not certain": self.uncertain, "Next": self.next_step}
        footer = (
            [f"“{self.contender.name}” against today"]
            if self.contender and (self.certain or self.uncertain)
            else []
        )
        footer += [f"{label}: {words}" for label, words in lines.items() if words]
        footer += [f"  {self.next_command}"] * bool(self.next_command)
        return Table(
            f"{self.workload}\n{self.asked}\n\n{self.headline}\n{self.reason}",
            ["Design", *labels, month, "Meets\nlimits", "Beats\ntoday"],
            rows,
            "\n".join([*footer, "", self.method]),
        )
