"""One task, moment by moment."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from lab.core.engine.outcomes import Cause
from lab.core.measures import units
from lab.core.measures.metrics import NANO
from lab.core.tables import Table, Tabular


@dataclass(frozen=True)
class Moment:
    """A model call, with the tool run that follows it if there is one."""

    agent: str
    action: str
    words: str  # what happened, for a reader
    start_s: float
    call_s: float
    tool_s: float
    tokens_read: int
    tokens_written: int
    cost_dollars: float
    tokens_cached: int = 0  # of those read
    tokens_definitions: int = 0  # of those read, as are the prompt's; the rest is history
    tokens_prompt: int = 0
    calls_model: bool = True  # otherwise plain code acts, or the task waits
    coordinates: bool = False
    branch: int = 0  # moments in different branches may overlap
    slipped: bool = False  # a mistake was made here, whether or not the task recovered
    causes: tuple[Cause, ...] = ()  # the failures that happened here
    route: tuple[str, str] = ("", "")  # the places in the bench's picture that the task moves between

    @property
    def end_s(self) -> float:
        return self.start_s + self.call_s + self.tool_s


@dataclass(frozen=True, repr=False)
class Replay(Tabular):
    title: str
    task: int  # counted from 1, as on screen
    moments: Sequence[Moment]
    unit: str = "task"

    @property
    def steps(self) -> list[Moment]:
        """In the order of time."""
        return sorted(self.moments, key=lambda moment: moment.start_s)

    @property
    def failures(self) -> list[Moment]:
        """Where it went wrong, earliest first."""
        return sorted((moment for moment in self.moments if moment.causes), key=lambda moment: moment.end_s)

    @property
    def cause(self) -> Cause | None:
        """What the run counts it under. Branches are recorded in subtask order, which ranks their causes."""
        return next((moment.causes[0] for moment in self.moments if moment.causes), None)

    @property
    def stop(self) -> Moment | None:
        """The earliest visible failure."""
        return next((each for each in self.failures if any(cause.visible for cause in each.causes)), None)

    @property
    def totals(self) -> dict[str, Any]:
        """The same names and values as this task's row in `Run.columns`."""
        return {
            "success": self.cause is None,
            "cause": self.cause.name if self.cause else "",
            "answered": self.stop is None,
            "calls": sum(moment.calls_model for moment in self.moments),
            "tokens_read": sum(moment.tokens_read for moment in self.moments),
            "tokens_written": sum(moment.tokens_written for moment in self.moments),
            "latency_s": round(max(moment.end_s for moment in self.moments) * NANO) / NANO,
            "cost_dollars": round(sum(moment.cost_dollars for moment in self.moments) * NANO) / NANO,
        }

    @property
    def bill(self) -> str:
        totals = self.totals
        calls = units.counted(totals["calls"], "call")
        tokens = units.TOKENS.show(totals["tokens_read"] + totals["tokens_written"])
        time, cost = units.SECONDS.show(totals["latency_s"]), units.SMALL_DOLLARS.show(totals["cost_dollars"])
        return f"{time} · {calls} · {tokens} tokens · {cost}"

    @property
    def verdict(self) -> str:
        if not self.cause:
            slips = sum(moment.slipped for moment in self.moments)
            return (
                f"Succeeds, after putting right {units.counted(slips, 'mistake')}." if slips else "Succeeds."
            )
        first, stop, show = self.failures[0], self.stop, units.SECONDS.show
        manner = "Fails visibly" if first is stop else "Goes wrong" if stop else "Fails silently"
        sentences = [f"{manner} at {show(first.end_s)}.", first.words]
        if stop and stop is not first:
            sentences.append(f"Nobody notices, and a visible failure follows at {show(stop.end_s)}.")
        if stop and (end := show(self.totals["latency_s"])) != show(stop.end_s):
            sentences.append(f"Other branches run on, and it ends with no answer at {end}.")
        if self.cause not in first.causes:
            sentences.append(f"It counts as “{self.cause.label.lower()}”, as branches rank in order.")
        return " ".join(sentences)

    @property
    def ending(self) -> str:
        """For a failure, a few words to close on."""
        if not self.cause:
            return ""
        moment = self.stop or self.failures[0]
        cause = next((each for each in moment.causes if each.visible), moment.causes[0])
        return (
            f"The {self.unit} fails {'visibly' if self.stop else 'silently'}: "
            f"“{cause.label.lower()}” at {units.SECONDS.show(moment.end_s)}."
        )

    def to_dict(self) -> dict[str, Any]:
        moments = [asdict(each) | {"causes": [cause.name for cause in each.causes]} for each in self.moments]
        for moment in moments:
            del moment["route"]
        return {"task": self.task, "verdict": self.verdict, "totals": self.totals, "moments": moments}

    def table(self, most_rows: int | None = None) -> Table:
        rows = [
            [
                f"{moment.start_s:,.1f} s",
                f"{moment.end_s:,.1f} s",
                f"{moment.tokens_read:,}",
                f"{moment.tokens_written:,}",
                units.SMALL_DOLLARS.show(moment.cost_dollars),
                moment.words,
            ]
            for moment in self.steps[:most_rows]
        ]
        headers = ["From", "To", "Read", "Written", "Cost", "What happens"]
        return Table(f"{self.title}, {self.unit} {self.task}: {self.bill}", headers, rows, self.verdict)
