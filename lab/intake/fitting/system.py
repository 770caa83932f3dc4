"""The fit of one system: what its calls measure, and then whatever gives its totals."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from lab.benches.architectures import design_files
from lab.benches.architectures.agents import Roster
from lab.core.jobs import Job
from lab.core.measures import statistics
from lab.core.run import Run
from lab.core.setup import Setup
from lab.intake import totals
from lab.intake.fitting import estimates, outcomes, structure
from lab.intake.fitting.checking import sampled
from lab.intake.fitting.estimates import Estimator
from lab.intake.fitting.fits import Arm, Fit
from lab.intake.fitting.found import Found
from lab.intake.fitting.tallies import Blocks, Ranged
from lab.intake.fitting.trial import TASKS, Trial

STEPS = "fewest_steps", "most_steps"
# What calls measure only once it is known what part each plays, and not when a built-in design stands in.
BY_DESIGN = *STEPS, "user_turns", "user_tokens", "request_tokens", "answer_tokens", "report_tokens"
# What single calls never show, and so is always left to the totals.
UNSEEN = (
    *("task_errors", "lead_errors", "worker_errors", "difficulty", *totals.HARMS),
    *("caching", "cache_coverage", "cache_minimum", *totals.FOLLOWERS),
)
NEAR = 0.04  # a total that is off by less, or by less than its standard error, moves no measured setting


def _note_choices(blocks: Blocks, arm: Arm, found: Found) -> None:
    """Where several pools choose, an agent that only lies on the way looks like a wrong one."""
    links = design_files.load(found.architecture).links if found.ways else ()
    working = {name for name, agents in found.pools.items() if agents[0].works}
    if len({each.source for each in links if each.by_model and each.target in working}) != 1:
        return
    for attempt, walk in arm.traced:
        for visit in walk:
            if visit.asked and (link := found.link(visit)) and (agent := found.agent(visit)) and agent.works:
                blocks.of[attempt.task].note("sent back", visit in found.bounced)
                blocks.of[attempt.task].note("handed to a peer", not link.calls)


def _with_extra(steps: float, extra: float) -> float:
    return steps + extra * max(steps - 1, 0)


def _whole_steps(found: dict[str, Ranged], fit: Fit, extra: float) -> dict[str, Ranged]:
    """Whole numbers whose mean is nearest. Extra work that is only assumed takes up what is left."""
    fewest, most = (found[name] for name in STEPS)
    both, values = fewest.value + most.value, fit.setup.values
    total = round(both)
    if assumed := bool(extra) and "extra_work" not in fit.held | fit.measured.keys():
        taken = 2 * _with_extra(both / 2, extra)
        total = min(total, math.floor(taken + 0.1)) if total > 2 else total
        left = max((taken - total) / (total - 2), 0) if total > 2 else extra
        found["extra_work"] = Ranged.assumed(left)
    low = min(max(round(fewest.value + (total - both) / 2), 0), total // 2)
    if held := [name for name in STEPS if name in fit.held]:
        low = int(values["fewest_steps"] if "fewest_steps" in held else total - int(values["most_steps"]))
    for name, value in zip(STEPS, (low, total - low), strict=True):
        found[name] = found[name]._replace(value=value, cases=0 if assumed else found[name].cases)
    return found


def _measure(fit: Fit, arm: Arm, found: Found, blocks: Blocks) -> Job[None]:
    """Set what single calls measure. Traces count retries as tool calls, so a pilot run says how many are."""
    traced = Blocks(attempt.task for attempt, _ in arm.traced)
    for attempt, walk in arm.traced:
        estimates.note_attempt(traced.of[attempt.task], attempt, walk, found)
    estimates.note_surprises(traced, [attempt for attempt, _ in arm.traced], fit.setup.values)
    whole = traced.whole
    fit.set({"breadth": max(round(whole.mean("subtasks")), 1)})
    if blocks.whole["cached_tokens"] and whole.cases("starts warm"):
        fit.set({"caching": "warm" if whole.mean("starts warm") >= 0.5 else "cold"})
    _note_choices(blocks, arm, found)
    fit.estimate(outcomes.routing(blocks, fit.setup))
    briefed = outcomes.does_extra_work(Roster(fit.setup.instance()))
    extra = float(fit.setup.values["extra_work"]) * briefed
    estimator = Estimator(fit.setup.values, found.sizes.exact, extra)
    yield 0.2
    first = {name: Ranged.assumed(each.value) for name, each in estimator(whole).items()}
    pilot = fit.copy()
    pilot.estimate(_whole_steps(first, fit, extra))
    success = {name: each for name, each in outcomes.means(blocks.whole).items() if name == "success"}
    setup = _rest(pilot, success, UNSEEN) if success else pilot.setup
    run, values = Run(setup.change({"tasks": TASKS, "trials": 1})).outcomes, setup.instance()
    mean = (values.fewest_steps + values.most_steps) / 2
    asked = values.breadth * _with_extra(mean, values.extra_work * briefed)
    if made := float(run["tool_choices"].mean()):
        retried = 1 - float(run["right_choices"].mean()) / made
        estimator = replace(estimator, made=made / asked, retried=retried)
    yield 0.5
    ranged = traced.ranged(estimator)
    if found.is_team and not found.ways:
        ranged |= {name: ranged[name]._replace(cases=0) for name in BY_DESIGN if name in ranged}
    fit.estimate(_whole_steps(ranged, fit, extra))


def _rest(fit: Fit, observed: Mapping[str, float], free: Iterable[str]) -> Setup:
    """Fit the observed totals by moving only those `free` settings that are not known yet."""
    return totals.fit_totals(observed, fit.setup, fit.setup.values.keys() - (set(free) - fit.known))


def _reconcile(fit: Fit, arm: Arm, observed: Mapping[str, float]) -> None:
    """Real tasks vary in more ways than the model's, so means of calls need not add up to the totals."""
    trial = Trial(fit.setup, fit.held)

    def apart(total: str) -> bool:
        if not observed.get(total):
            return False
        error = (sampled(arm.attempts, total).margin or 0) / statistics.Z / observed[total]
        return abs(trial.off(total, observed[total])) > max(NEAR, min(error, 2 * NEAR))

    if apart("model_calls"):
        calls = observed["model_calls"]
        if trial.off("model_calls", calls) < 0 and trial.off("tool_calls", observed["tool_calls"]) < -NEAR:
            trial.set({"most_steps": trial.values["most_steps"] + 1})
        trial.turn("model_calls", calls, "bundling", rising=False)
        if apart("model_calls"):
            trial.turn("model_calls", calls, "user_turns")
    if apart("output_tokens"):
        trial.scale("output_tokens", observed["output_tokens"], totals.WRITTEN)
    for name in "result_tokens", "request_tokens", "prompt_tokens":
        if apart("input_tokens"):
            trial.turn("input_tokens", observed["input_tokens"], name)
    fit.set({name: value for name, value in trial.values.items() if value != fit.setup.values[name]})


def _drop_idle_cache(fit: Fit, cost: float) -> None:
    """Runs that paid in full have no cache. One that is on but covers nothing would never be advised."""
    uncached = fit.copy()
    uncached.set({"caching": "off", "cache_coverage": fit.setup.bench.defaults["cache_coverage"]})
    if Trial(uncached.setup, ()).off("cost", cost) < NEAR:
        fit.setup = uncached.setup


def fitting(arm: Arm, start: Fit) -> Job[Fit]:
    fit, blocks = start.copy(), outcomes.tallied(arm.attempts)
    observed = outcomes.means(blocks.whole)
    fit.take(structure.models(arm.attempts, arm.found, fit.held))
    fit.estimate(blocks.ranged(outcomes.repeats))
    if arm.found:
        structure.set_up(fit, arm.found, arm.catalog)
        yield from _measure(fit, arm, arm.found, blocks)
        fit.setup = _rest(fit, {name: observed[name] for name in observed.keys() & {"success"}}, UNSEEN)
        yield 0.7
        _reconcile(fit, arm, observed)
        timed = [name for name in totals.TIMES if name in fit.ranges and not fit.ranges[name].cases]
        for name in timed:
            del fit.ranges[name]
        times = ["call_seconds"] if timed else totals.TIMES
        free = {*UNSEEN, *times, *totals.PRICES}
    else:
        if arm.catalog:
            fit.take({name: value for name, value in arm.catalog.settings.items() if name != "breadth"})
        fit.estimate(outcomes.routing(blocks, fit.setup))
        free = set(fit.setup.values)
    yield 0.8
    fit.setup = _rest(fit, observed, free)
    if observed.get("cost") and "cached_tokens" not in observed and "caching" not in fit.held:
        _drop_idle_cache(fit, observed["cost"])
    if observed.get("cost") and abs(Trial(fit.setup, ()).off("cost", observed["cost"])) > NEAR:
        fit.read -= set(totals.PRICES)  # what was paid counts for more than a list price
        fit.setup = _rest(fit, {"cost": observed["cost"]}, totals.PRICES)
    return fit
