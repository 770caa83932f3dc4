"""Team: one overloaded agent against a thin coordinator and its specialists."""

from collections.abc import Mapping
from typing import Any

from lab.benches.team import build, chat, common, picture
from lab.benches.team.settings import Settings
from lab.core.bench import Bench, Event
from lab.core.engine.batch import DIGEST_COLUMNS, Engine
from lab.core.engine.calls import TOOLLESS_PURPOSES
from lab.core.measures import metrics, statistics, units
from lab.core.measures.metrics import NANO, Metric, ratio_of, share_of


def chatting(values: Mapping[str, Any]) -> bool:
    return bool(values["job"] == "chat")


METRICS = (
    Metric(
        "ignored",
        "Ignored",
        "How often a needed memory lookup, or a build's tests, are skipped.",
        units.SHARE,
        False,
        share_of("ignored", "minor_duties"),
    ),
    Metric(
        "trivial_latency_s",
        "Trivial latency",
        "The mean time of a trivial request.",
        units.SECONDS,
        False,
        lambda columns: statistics.ratio(
            columns["latency_ns"] * columns["trivial"], columns["trivial"], NANO
        ),
        chatting,
    ),
    Metric(
        "index_wait_s",
        "Index wait",
        "How long a query queues, on average.",
        units.SECONDS,
        False,
        ratio_of("index_wait_ns", "queries", NANO),
        chatting,
    ),
    Metric(
        "drafts",
        "Drafts / build",
        "How many drafts a build takes.",
        units.INDEX,
        False,
        ratio_of("drafts"),
        lambda values: not chatting(values),
    ),
    Metric(
        "plans",
        "Plans / build",
        "How often the planner is called.",
        units.INDEX,
        False,
        ratio_of("plans"),
        lambda values: not chatting(values),
    ),
)
ENGINE = Engine(
    lambda settings, batch: (chat if settings.job == "chat" else build).play(settings, batch), chat.WAITS
)
BENCH = Bench(
    name="team",
    declarations=Settings,
    simulate=ENGINE.simulate,
    itemise=ENGINE.itemise,
    accounts=ENGINE.accounts,
    record=ENGINE.record,
    draw=picture.draw,
    digest_columns=(*DIGEST_COLUMNS, "ignored"),
    metrics=(*metrics.DECIDING, *METRICS, metrics.CALLS, metrics.COST_PER_SUCCESS, metrics.TOKENS),
    headline=("success", "cost_per_1000_tasks", "latency_p95_s", "calls_per_task", "ignored"),
    causes=common.CAUSES,
    purposes=TOOLLESS_PURPOSES,
    events=(
        Event("heavy", "Heavy sessions", "Every session's context is full.", lambda _: {"load": 1.0}),
        Event(
            "rush",
            "Rush hour",
            "Requests arrive three times as fast.",
            lambda values: {"request_rate": 3 * values["request_rate"]},
        ),
    ),
    contrast="design",
    map_axes={"load": [tenths / 10 for tenths in range(11)], "request_rate": (1, 2, 3, 4, 5, 6, 8)},
    unit="request",
    weight=10,
    pictures_replay=True,
)
