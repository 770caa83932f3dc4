import tomllib
from decimal import Decimal

import pytest
from genai_prices import Usage, calc_price
from genai_prices.types import ModelPrice, Tier, TieredPrices

from lab.benches.architectures.models import PRICE_TABLE
from scripts import prices


def tiered(base, *tiers):
    return TieredPrices(Decimal(base), [Tier(start, Decimal(price)) for start, price in tiers])


@pytest.mark.parametrize("model", PRICE_TABLE["models"])
def test_written_figures_give_the_bill_on_each_side_of_the_tier(model):
    provider = PRICE_TABLE["models"][model]["provider"]
    row = tomllib.loads(prices.line(model, {"provider": provider}))[model]
    edge = row["long_context"] or 500_000
    for size, long in (edge, False), (edge + 1, True):
        usage = Usage(input_tokens=size, cache_read_tokens=60_000, cache_write_tokens=9000, output_tokens=700)
        read = row["read"] * (size - 69_000 + 60_000 * row["cache_read"] + 9000 * row["cache_write"])
        ours = read * row["long_read"] ** long + 700 * row["write"] * row["long_write"] ** long
        assert ours / 1e6 == pytest.approx(float(calc_price(usage, model, provider_id=provider).total_price))


def test_rewriting_keeps_what_was_written_by_hand():
    kept = {"context_window": 1_234_567, "cache_minimum": 7, "cache_seconds": 8, "tool_limit": 9}
    fields = ", ".join(f"{name} = {value}" for name, value in kept.items())
    new = prices.table(
        f'# A remark.\n[models]\n"gemini-3.1-pro-preview" = {{ provider = "google", {fields} }}\n'
        f'"claude-haiku-4-5" = {{ provider = "anthropic", read = 99, {fields} }}\n'
    )
    gemini, haiku = tomllib.loads(new)["models"].values()
    assert new.startswith("# A remark.\ndate")
    assert gemini.items() >= kept.items()
    assert haiku.items() >= (kept | {"context_window": 200_000, "read": 1}).items()


def test_the_history_has_every_row_of_the_table_and_no_model_has_left_the_table():
    kept = prices.HISTORY.read_text("utf-8")
    assert prices.history(kept, prices.TABLE.read_text("utf-8")) == kept, "Run `make prices`."
    assert {name for each in tomllib.loads(kept)["changes"] for name in each["models"]} == {
        *PRICE_TABLE["models"]
    }


def test_the_history_gains_only_what_has_changed():
    table = "date = 2027-01-0{}\nmodels.a = {{ read = 1 }}\nmodels.b = {{ read = {} }}".format
    first = prices.history("", table(1, 2))
    second = prices.history(first, table(2, 0.5))
    assert second.startswith(first)
    assert tomllib.loads(second)["changes"][1]["models"] == {"b": {"read": 0.5}}
    assert prices.history(second, table(3, 2)) == second


@pytest.mark.parametrize(
    ("others", "complaint"),
    [
        ({"output_mtok": tiered(5, (300_000, 10))}, "several"),
        ({"cache_read_mtok": Decimal("0.1")}, "do not scale"),
        ({"cache_write_mtok": tiered(2, (200_000, 3))}, "do not scale"),
    ],
)
def test_prices_that_the_table_cannot_state_are_refused(others, complaint):
    usual = {"input_mtok": tiered(1, (200_000, 2)), "output_mtok": Decimal(5)}
    with pytest.raises(SystemExit, match=complaint):
        prices.figures("made-up", ModelPrice(**usual | others))
