"""The models that can be picked by name, and what an agent takes from the model that it runs on."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

PRICE_TABLE = tomllib.loads((Path(__file__).parent / "prices.toml").read_text("utf-8"))
PRICE_HISTORY = Path(__file__).parent / "price_history.toml"
RULES = (  # a provider's, each under the name of the lead model's setting
    "cache_read",
    "cache_write",
    "cache_minimum",
    "cache_seconds",
    "context_window",
    "long_context",
    "long_read",
    "long_write",
    "tool_limit",
)
USUAL_PRICE = 3  # dollars for a million tokens read, of the model that the accuracies describe
MECHANISMS = "reasoning_tokens", "compaction", "tool_search", "skills", "code_mode"


class Traits(NamedTuple):
    """One agent's model and mechanisms: those of the settings, unless its design gives it its own."""

    read_price: float
    write_price: float
    slowness: float
    errors: float
    list_price: float
    cache_read: float
    cache_write: float
    cache_minimum: int
    cache_seconds: int
    context_window: int
    long_context: int
    long_read: float
    long_write: float
    tool_limit: int
    reasoning_tokens: int
    compaction: str
    tool_search: bool
    skills: bool
    code_mode: bool

    @classmethod
    def of(cls, values: Mapping[str, Any], second: bool, own: Mapping[str, Any]) -> Traits:
        """On the lead model, or the `second`."""
        worker, rules = "worker_" * second, "worker_" * (second and values["worker_rules"])
        found = {name: values[worker + name] for name in ("read_price", "write_price")}
        found |= {name: values[(worker or "lead_") + name] for name in ("slowness", "errors", "list_price")}
        found |= {name: values[rules + name] for name in RULES} | {name: values[name] for name in MECHANISMS}
        traits = cls(**found | dict(own))
        # Rounded, since `pow` differs in its last bit between machines.
        weakness = round((USUAL_PRICE / traits.list_price) ** values["price_skill"], 4)
        return traits._replace(errors=traits.errors * weakness)


def named(traits: Traits) -> str | None:
    """The model in the price table that has these prices and this window."""
    marks = "list_price", "read_price", "write_price", "context_window"
    for name in PRICE_TABLE["models"]:
        if all(getattr(traits, key) == value for key, value in listed(name).items() if key in marks):
            return str(name)
    return None


def listed(name: str) -> dict[str, Any]:
    """A named model's prices and rules."""
    return _traits(PRICE_TABLE["models"][name])


def ever_listed(name: str) -> list[dict[str, Any]]:
    """Today's, and those of earlier releases, which a stored design may still hold."""
    return [listed(name), *_history().get(name, ())]


@cache
def _history() -> dict[str, list[dict[str, Any]]]:
    found: dict[str, list[dict[str, Any]]] = {}
    for dated in tomllib.loads(PRICE_HISTORY.read_text("utf-8"))["changes"]:
        for name, row in dated["models"].items():
            found.setdefault(name, []).append(_traits(row))
    return found


def _traits(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row that someone has added by hand may give prices alone."""
    prices = {"read_price": float(row["read"]), "write_price": float(row["write"])}
    return (
        prices
        | {"list_price": max(prices["read_price"], 0.001)}
        | {key: row[key] for key in RULES if key in row}
    )
