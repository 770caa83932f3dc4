"""Committee: one decision and one budget, spent on one path, on samples, or on lenses."""

from lab.benches.committee import engine, picture, studies
from lab.benches.committee.settings import Settings
from lab.core.bench import Bench, Event
from lab.core.engine.batch import DIGEST_COLUMNS, Engine
from lab.core.engine.calls import TOOLLESS_PURPOSES
from lab.core.measures import metrics, units
from lab.core.measures.metrics import Metric, ratio_of, share_of

METRICS = (
    Metric(
        "effective_voters",
        "Effective voters",
        "How many independent voters these are worth: n ÷ (1 + (n − 1) × correlation).",
        units.INDEX,
        True,
        ratio_of("effective_billionths", divisor=engine.BILLION),
    ),
    Metric(
        "missed_constraints",
        "Missed, if hard",
        "The share of hard decisions accepted with their constraint missed.",
        units.SHARE,
        False,
        share_of("missed", "hard"),
    ),
    Metric(
        "measured_voters",
        "Measured voters",
        "Effective voters again, from the variance of the simulated votes.",
        units.INDEX,
        True,
        ratio_of("variance_alone", "variance_together"),
    ),
    Metric(
        "error_agreement",
        "Error agreement",
        "When one voter is wrong, how often another is too.",
        units.SHARE,
        False,
        share_of("errors_shared", "errors_paired"),
    ),
    Metric(
        "accepted",
        "Accepted",
        "The share of decisions that are accepted, rightly or not.",
        units.SHARE,
        None,
        share_of("accepted"),
    ),
    Metric(
        "unsupported_claims",
        "Unsupported claims",
        "Claims with no evidence behind an accepted decision.",
        units.INDEX,
        False,
        ratio_of("unsupported", "accepted"),
    ),
    Metric(
        "justified_abstention",
        "Justified abstention",
        "Of those not accepted, the share that would have been wrong.",
        units.SHARE,
        True,
        share_of("justified", "abstained"),
    ),
)
ENGINE = Engine(engine.play)
BENCH = Bench(
    name="committee",
    declarations=Settings,
    simulate=ENGINE.simulate,
    itemise=ENGINE.itemise,
    accounts=ENGINE.accounts,
    record=ENGINE.record,
    draw=picture.draw,
    digest_columns=(*DIGEST_COLUMNS, "right_votes", "unsupported"),
    metrics=(*metrics.DECIDING, *METRICS, metrics.COST_PER_SUCCESS, metrics.TOKENS),
    headline=("success", "cost_per_1000_tasks", "latency_p95_s", "effective_voters", "missed_constraints"),
    causes=engine.CAUSES,
    purposes=TOOLLESS_PURPOSES,
    events=(
        Event(
            "monoculture",
            "Same sources",
            "Every voter reads the same sources: correlation is 0.9.",
            lambda _: {"correlation": 0.9},
        ),
        Event(
            "shift",
            "Unfamiliar work",
            "Constraints now lie where the selector rarely saw them.",
            lambda _: {"shifted": True},
        ),
    ),
    contrast="condition",
    map_axes={"hard_share": [tenths / 10 for tenths in range(11)], "voters": (1, 2, 3, 5, 7)},
    studies=(studies.leave_one_out, studies.selectors),
    unit="decision",
    weight=4,
)
