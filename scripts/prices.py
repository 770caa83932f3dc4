"""Rewrite the figures of the models in the price table, from the genai-prices package: `make prices`."""

import datetime
import math
import tomllib
from collections.abc import Mapping
from importlib import metadata
from itertools import takewhile
from pathlib import Path
from typing import Any

from genai_prices import Usage, calc_price
from genai_prices.types import ModelPrice, TieredPrices

TABLE = Path(__file__).parent.parent / "lab/benches/architectures/prices.toml"
HISTORY = TABLE.with_name("price_history.toml")
BY_HAND = "cache_minimum", "cache_seconds", "tool_limit"
SHORT = 1000  # tokens, which is below any long-context tier


def rates(prices: ModelPrice, size: int) -> dict[str, float]:
    """What a request that reads `size` tokens pays, under the table's names."""

    def dollars(side: str, **usage: int) -> float:
        bill: Mapping[str, Any] = prices.calc_price(Usage(input_tokens=size, **usage))
        return float(bill[f"{side}_price"]) * 1e6 / size

    read = dollars("input")
    return {
        "read": read,
        "write": dollars("output", output_tokens=size),
        "cache_read": dollars("input", cache_read_tokens=size) / read,
        "cache_write": max(dollars("input", cache_write_tokens=size) / read, 1),
    }


def figures(model: str, prices: ModelPrice) -> dict[str, float]:
    """It refuses prices that the table's one tier cannot state, since those would be billed wrongly."""
    tiered = [each for each in vars(prices).values() if isinstance(each, TieredPrices)]
    starts = sorted({tier.start for each in tiered for tier in each.tiers})
    if len(starts) > 1:
        raise SystemExit(f"{model} has several long-context tiers, at {starts}. The table holds one.")
    start = starts[0] if starts else 0
    short = rates(prices, SHORT)
    long = rates(prices, start + 1) if start else short
    if not all(math.isclose(long[name], short[name]) for name in ("cache_read", "cache_write")):
        raise SystemExit(f"Above {start:,} tokens, {model}'s cache prices do not scale with its read price.")
    return short | {
        "long_context": start,
        "long_read": long["read"] / short["read"],
        "long_write": long["write"] / short["write"],
    }


def line(model: str, entry: Mapping[str, Any]) -> str:
    found = calc_price(Usage(input_tokens=SHORT), model, provider_id=entry["provider"])
    numbers = figures(model, found.model_price)
    numbers["context_window"] = found.model.context_window or entry.get("context_window", 0)
    numbers |= {name: entry.get(name, 0) for name in BY_HAND}
    return _written(model, {"provider": entry["provider"]} | numbers)


def _written(model: str, row: Mapping[str, Any]) -> str:
    fields = (
        f'{key} = "{each}"' if isinstance(each, str) else f"{key} = {each:.12g}" for key, each in row.items()
    )
    return f'"{model}" = {{ {", ".join(fields)} }}\n'


def table(old: str) -> str:
    """The comments at its top stay, since they explain the figures that are kept by hand."""
    header = "".join(takewhile(lambda text: text.startswith("#"), old.splitlines(keepends=True)))
    dated = f'date = {datetime.date.today()}\ngenai_prices = "{metadata.version("genai-prices")}"\n'
    lines = (line(model, entry) for model, entry in tomllib.loads(old)["models"].items())
    return f"{header}{dated}\n[models]\n" + "".join(lines)


def history(old: str, prices: str) -> str:
    """The history, followed by any rows of a price table that it lacks."""
    kept = [each for dated in tomllib.loads(old).get("changes", ()) for each in dated["models"].items()]
    today = tomllib.loads(prices)
    lines = "".join(_written(*each) for each in today["models"].items() if each not in kept)
    return f"{old}\n[[changes]]\ndate = {today['date']}\n\n[changes.models]\n{lines}" if lines else old


if __name__ == "__main__":
    new = table(TABLE.read_text("utf-8"))
    HISTORY.write_text(history(HISTORY.read_text("utf-8"), new), "utf-8")
    TABLE.write_text(new, "utf-8")
