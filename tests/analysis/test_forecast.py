from dataclasses import replace

import pytest

import lab
from lab.analysis import worlds
from lab.analysis.forecast import Outlook
from lab.api.running import gather
from lab.core.doubt import Reach
from lab.core.jobs import finish
from lab.core.measures import units


def forecast(layers, errors=None, **changes):
    outlook = Outlook(layers, lab.Run(layers.setup))
    return finish(outlook.forecasting(lab.Run(layers.setup.change(changes)), errors))


def test_every_world_is_refitted_to_the_observed_success():
    layers = gather(observed="success:0.7:0.695:0.705:30000:true")
    for number in range(5):
        world = worlds.world(layers, number)
        assert world.run(layers.setup)["success"] == pytest.approx(0.7, abs=0.06)


def test_a_size_that_was_fitted_to_totals_is_in_doubt_and_one_that_was_given_is_not():
    seen = gather(observed="tokens-per-task:9000:8000:10000:50:true")
    fitted = replace(seen, files={"prompt_tokens": 900})
    for layers, doubted in (fitted, True), (fitted.change({"prompt_tokens": 800}), False), (seen, False):
        assert ("prompt_tokens" in [each.name for each in worlds.doubtful(layers)]) == doubted


def test_more_evidence_narrows_the_range():
    widths = []
    for observed in "", "success:0.9:0.8:0.96:40:true", "success:0.9:0.88:0.92:900:true":
        low, high = forecast(gather(observed=observed)).plausible("success")
        widths.append(high - low)
    assert widths[0] > widths[1] > widths[2]


def test_with_nothing_else_in_doubt_the_range_is_the_models_own_error():
    layers = gather(tasks=4000)
    layers = layers.at(layers.setup, layers.bench.settings)
    assert not worlds.doubtful(layers)
    found = forecast(layers, {"team": Reach(tokens=0.6931)}, architecture="swarm")
    point = found.points["tokens_per_task"]
    assert found.plausible("tokens_per_task") == pytest.approx((point / 2, point * 2), rel=0.04)


def test_a_comparison_has_a_range_beside_its_luck_and_goes_by_it():
    change = lab.compare({}, {"architecture": "supervisor"})
    for each in change.to_dict()["differences"].values():
        low, high = each["plausible"]
        assert low <= each["value"] <= high
        assert each["verdict"] not in ("better", "worse") or low > 0 or high < 0
    success = change.differences["success"]
    assert success.plausible[0] < success.low < success.high < success.plausible[1]


def test_what_is_compared_is_not_in_doubt_and_a_run_keeps_its_profile():
    slower = lab.compare({}, {"call_seconds": 0.8}).differences["latency_mean_s"]
    assert 0 < slower.plausible[0] < slower.plausible[1] < 2 * slower.value
    seen = lab.run(link="#v=2&observed=success:0.9:0.88:0.92:900:true")
    assert "refitted to your runs" in lab.compare(seen, lab.run(tools=80), tasks=50).to_dict()["basis"]


def test_a_bench_without_studies_says_what_its_ranges_leave_out():
    assert "own error is left out" in repr(lab.compare({}, {"mode": "swarm"}, bench="fanout"))


@pytest.mark.parametrize(
    ("unit", "ends", "change", "words"),
    [
        (units.DOLLARS, (4873.2, 13_911), False, "$4,900 to $14,000"),
        (units.DOLLARS, (101.4, 103.9), False, "$101 to $104"),
        (units.DOLLARS, (-5.37, None), True, "−$5.40 or more"),
        (units.SHARE, (0.837, 0.955), False, "84 to 96%"),
        (units.SHARE, (0.003, 0.15), True, "+0.3 to +15 pts"),
        (units.TOKENS, (59_300, 141_000), False, "59k to 140k"),
    ],
)
def test_a_range_has_no_more_digits_than_it_supports(unit, ends, change, words):
    assert unit.show_range(ends, change) == words
