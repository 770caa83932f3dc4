"""This model's error on published comparisons, by kind of change, and its quick refit to observed success."""

import math
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path

from lab.benches.architectures.models import Traits, named
from lab.core.doubt import Doubt, Reach, Values
from lab.core.settings import Value

FITTED = Path(__file__).parent / "fitted.toml"
REACHES = {kind: Reach(**each) for kind, each in tomllib.loads(FITTED.read_text("utf-8"))["reach"].items()}
# Settings that err together, with the kind of study that stands for them. None tests another model alone.
MODELS = "lead_list_price", "tiers", "worker_list_price", "cascade"
GROUPS = (
    ("team", ("architecture", "verifier")),
    ("team", MODELS),
    ("catalog", ("tool_search", "prefetch", "skills", "tools")),
    ("context", ("compaction", "code_mode")),
    ("team", ("specialists", "searchers")),
)
WITHIN_A_DESIGN = ("context", ("handoff", "parallel"))


def _swaps_model(today: Values, other: Values) -> bool:
    """Another model at the same list price is simulated as just as able, and is as doubtful as any other."""
    pairs = (
        (Traits.of(today, second, {}), Traits.of(other, second, {}))
        for second in {False, bool(other["tiers"])}
    )
    return any(old != new and named(new) not in (None, named(old)) for old, new in pairs)


def errors(today: Values, other: Values, reaches: Mapping[str, Reach] = REACHES) -> dict[str, Reach]:
    groups = [*GROUPS, *[WITHIN_A_DESIGN] * (today["architecture"] == other["architecture"])]
    return {
        repr([other[name] for name in names]): reaches[kind]
        for kind, names in groups
        if any(today[name] != other[name] for name in names)
        or (names is MODELS and _swaps_model(today, other))
    }


def refit(values: Values, success_with: Callable[[Values], float], observed: float) -> dict[str, Value]:
    """Other errors take the failures that its own mistakes leave. If those are too many, it errs less."""
    own = success_with({"task_errors": 0})
    if own >= observed:
        weakness = Traits.of(values, values["tiers"], {}).errors
        scale = 1 + values["skill_share"] * (weakness - 1)
        odds = (own - observed) / observed / scale if scale else 0
        return {"task_errors": odds / (1 + odds)}
    less = math.log(observed) / math.log(own) if own else 1
    return {"task_errors": 0.0} | {name: values[name] * less for name in ("lead_errors", "worker_errors")}


def inferred(values: Values) -> tuple[str, ...]:
    """Totals do not show how what is read divides between prompts and tools. A catalog weighs the tools."""
    prompts = "prompt_tokens", "domain_prompt_tokens", "supervisor_prompt_tokens"
    return prompts if values["domain_sizes"] else (*prompts, "definition_tokens")


DOUBT = Doubt(errors, refit, ("task_errors", "lead_errors", "worker_errors"), inferred)
