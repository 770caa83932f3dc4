"""The first bench: one agent, a supervisor, a swarm or any other design, on the same tool-using tasks."""

from lab.benches.architectures import catalog_size, design_files, drawn, engine, picture
from lab.benches.architectures.causes import CAUSES
from lab.benches.architectures.doubt import DOUBT
from lab.benches.architectures.presets import ORIGINAL
from lab.benches.architectures.settings import Settings
from lab.benches.architectures.shorthands import SHORTHANDS
from lab.core.bench import Bench, Event
from lab.core.engine.calls import PURPOSES, REASONING
from lab.core.measures import metrics, statistics, units

TOOL_CHOICE_ACCURACY = metrics.Metric(
    "tool_choice_accuracy",
    "Tool-choice accuracy",
    "Right tool choices as a share of all tool choices, retries included.",
    units.SHARE,
    True,
    lambda columns: statistics.share(columns["right_choices"], columns["tool_choices"]),
)
ROUTING_LOSS = metrics.Metric(
    "routing_loss",
    "Routing loss",
    "The share of tasks lost in handoffs: to a wrong agent, a dropped detail or a garbled report.",
    units.SHARE,
    False,
    lambda columns: statistics.share(metrics.failures(columns, (cause for cause in CAUSES if cause.routing))),
)
PASS_K = metrics.Metric(
    "pass_k",
    "pass^k",
    "The share of tasks that succeed in every one of their trials.",
    units.SHARE,
    True,
    lambda columns: statistics.share(columns["always_right"]),
    lambda values: values["trials"] > 1,
)
CACHE_SHARE = metrics.Metric(
    "cache_share",
    "Read from cache",
    "The share of the tokens read that were already in the prompt cache.",
    units.SHARE,
    True,
    lambda columns: statistics.ratio(columns["tokens_cached"], columns["tokens_read"]),
    lambda values: values["caching"] != "off",
)
COVERAGE = metrics.Metric(
    "coverage",
    "Coverage",
    "The share of a research task's facts that reach the user.",
    units.SHARE,
    True,
    metrics.ratio_of("coverage_millionths", divisor=1e6),
    lambda values: values["research"],
)

EVENTS = (
    Event(
        "catalog",
        "Catalog doubles",
        "The catalog has twice as many tools.",
        lambda values: {"tools": 2 * values["tools"]},
    ),
    Event(
        "breadth",
        "Tasks widen",
        "Every task touches two more domains, up to all of them.",
        lambda values: {"breadth": min(values["breadth"] + 2, values["domains"])},
    ),
    Event(
        "overlap",
        "Descriptions overlap",
        "The agents' descriptions blur together, so routing gets worse.",
        lambda _: {"overlap": True},
    ),
)

BENCH = Bench(
    name="architectures",
    declarations=Settings,
    simulate=engine.simulate,
    itemise=engine.itemise,
    accounts=engine.ACCOUNTS,
    record=engine.record,
    draw=picture.draw,
    digest_columns=(
        "cause",
        "answered",
        "calls",
        "tokens_read",
        "tokens_written",
        "latency_ns",
        "cost_nanodollars",
        "tool_choices",
        "right_choices",
    ),
    metrics=(
        metrics.SUCCESS_RATE,
        metrics.COST,
        metrics.COST_PER_SUCCESS,
        metrics.LATENCY,
        metrics.CALLS,
        metrics.TOKENS,
        TOOL_CHOICE_ACCURACY,
        ROUTING_LOSS,
        PASS_K,
        CACHE_SHARE,
        COVERAGE,
        metrics.MEAN_LATENCY,
        metrics.REPLY,
    ),
    headline=("success", "cost_per_1000_tasks", "latency_p95_s", "calls_per_task", "tokens_per_task"),
    causes=CAUSES,
    purposes=(*PURPOSES, REASONING),
    events=EVENTS,
    contrast="architecture",
    map_axes={
        "tools": (
            8,
            12,
            16,
            20,
            24,
            28,
            32,
            40,
            48,
            56,
            64,
            80,
            96,
            112,
            128,
            160,
            192,
            224,
            256,
            304,
            352,
            400,
            456,
            512,
        ),
        "breadth": range(1, 9),
    },
    map_runs=(16, 128),  # where the catalog starts to crowd one agent, and each of eight
    shorthands=SHORTHANDS,
    check=design_files.check,
    forks=("breadth", engine.simulate_breadths),
    doubt=DOUBT,
    old_defaults={1: ORIGINAL},
    corrections=(catalog_size.CORRECTION,),
    drawing=drawn.DRAWING,
)
