import html
import re
from functools import cache

import pandas as pd
import pytest

import lab
from lab.analysis.advice_map import mapping
from lab.analysis.experiment import _show_ratio
from lab.analysis.summaries import figures, refusals, summary
from lab.benches.architectures.design_files import DESIGNS
from lab.benches.architectures.models import PRICE_TABLE
from lab.core.jobs import finish
from lab.core.measures.statistics import wilson
from scripts import advice

UNFIT = "success:0.9:0.87:0.93:300:true,cost-per-1000-tasks:20:18:22:300:false"


@cache
def wide():
    return lab.recommend(tools=200, min_success=0.9, volume=250_000)


def test_today_comes_first_and_every_option_is_a_named_change_from_it():
    found = wide()
    today, *others = found.designs
    assert (today.name, today.digest) == ("Today: Single agent", lab.run(tools=200).digest)
    assert all(each.changes for each in others)
    for each in found.options:
        assert lab.run(tools=200, **each.settings).metrics["success"] == each.metrics["success"]


def test_the_search_covers_designs_mechanisms_and_each_model_in_every_role():
    changes = [each.to_dict()["changes"] for each in wide().designs]
    assert {each.get("architecture") for each in changes} >= {"router", "pipeline", "hierarchy"}
    assert {each.get("architecture") for each in changes} <= {None, *DESIGNS.names}
    assert {name for each in changes for name in each} >= {"prefetch", "skills", "code_mode", "cascade"}
    leads = {each["lead_model"] for each in changes if [*each] == ["lead_model"]}
    assert leads == {*PRICE_TABLE["models"]} - {"claude-sonnet-4-5"}  # which acts just as today's does
    for role in "architecture", "cascade":
        assert any(role in each and "worker_model" in each for each in changes)


def test_a_design_that_a_provider_refuses_is_infeasible():
    by_name = {each.name: each for each in wide().designs}
    refused = by_name["gpt-5 as lead model"]  # it takes 128 tools
    assert (refused.standing, refused.monthly_cost.value) == ("infeasible", None)
    assert refused not in wide().frontier


def test_a_cheap_model_is_open_to_one_agent_and_is_not_as_good_even_in_the_articles_model():
    found = lab.recommend(preset="original", worker_model="claude-haiku-4-5", vary="lead_model", tasks=300)
    (cheap,) = (each for each in found.designs if each.name == "claude-haiku-4-5 as lead model")
    assert cheap.metrics["success"].value < found.today.metrics["success"].value
    assert cheap.metrics["cost_per_1000_tasks"].value < found.today.metrics["cost_per_1000_tasks"].value / 2


def test_each_metric_has_a_range_that_is_wider_than_its_luck_and_the_bill_follows_the_volume():
    best = wide().to_dict()["best"]
    for each in best["metrics"].values():
        low, high = each["plausible"]
        assert low <= each["value"] <= high
        assert high - low > each["high"] - each["low"]
    cost = best["metrics"]["cost_per_1000_tasks"]["plausible"]
    assert best["monthly_cost"]["plausible"] == pytest.approx([250 * each for each in cost])


def test_leaving_it_is_an_answer_and_a_sure_saving_is_called_best():
    left = lab.recommend(vary="verifier", tools=8)
    assert (left.best, left.headline) == (left.today, "Leave it as it is")
    assert left.experiment.design.name == "Verifier"
    cached = lab.recommend(vary="caching,compaction", today={"caching": "off"})
    assert (cached.verdict, cached.best.name) == ("best", "Prompt caching: Warm")
    assert "cost −" in cached.certain


def test_a_saving_that_needs_no_trial_comes_before_a_bolder_change():
    found = lab.recommend(vary="caching,lead_model,code_mode", today={"caching": "off"}, tasks=200)
    assert found.first_step.name == "Prompt caching: Warm" != found.best.name
    assert found.headline.startswith("Change to: Prompt caching: Warm, then")
    assert found.first_step.plausible("success") == found.today.plausible("success")
    assert wide().to_dict()["first_step"] is None  # it caches already


def test_another_model_at_the_same_price_is_not_certain_to_do_as_well():
    today = {"lead_model": "gpt-4.1", "tools": 16, "tasks": 200}
    swapped = lab.compare({}, {"lead_model": "claude-sonnet-5-6"}, **today).to_dict()
    low, high = swapped["differences"]["success"]["plausible"]
    assert low < -0.05 < 0.02 < high
    repriced = lab.compare({}, {"write_price": 5}, **today).to_dict()
    assert repriced["differences"]["success"]["plausible"] == [0, 0]


def test_a_change_that_gains_nothing_is_no_filler_option():
    found = lab.recommend(vary="code_mode,verifier", tasks=200)
    assert [each.name for each in found.options[1:]] == ["Code mode"]


@pytest.mark.parametrize(("ratio", "shown"), [(0.002, "−99.8%"), (1e-6, "−99.9%"), (0.02, "−98%"), (3, "×3")])
def test_a_deep_cut_is_never_shown_as_all_of_it(ratio, shown):
    assert _show_ratio(ratio) == shown


def test_another_volume_or_limit_reruns_nothing_that_was_run():
    lab.recommend(vary="code_mode", tasks=50)
    runs = summary.cache_info().misses, figures.cache_info().misses
    assert lab.recommend(vary="code_mode", tasks=50, volume=7, max_p95=900).best.monthly_cost.value < 1
    assert (summary.cache_info().misses, figures.cache_info().misses) == runs


def test_a_verdict_claims_no_more_than_the_ranges():
    assert lab.recommend(vary="architecture", max_p95=1, tasks=100).verdict == "nothing meets this"
    rate = lab.run(tools=8).metrics["success"].value
    edge = lab.recommend(vary="verifier", tools=8, min_success=round(rate, 2))
    assert edge.verdict == "too close to call"
    assert 0.2 < edge.today.chance_of_meeting < 0.8


def test_a_given_setting_stays_fixed_and_one_in_today_does_not():
    asked = {"vary": "architecture,verifier", "tasks": 60}
    assert {each.setup.title for each in lab.recommend(architecture="swarm", **asked).designs} == {"Swarm"}
    found = lab.recommend(today={"architecture": "swarm"}, **asked)
    assert found.today.name == "Today: Swarm"
    assert "Single agent" in [each.name for each in found.designs]


def test_the_frontier_is_what_nothing_beats():
    frame = pd.DataFrame(wide().columns).query("standing != 'infeasible'")
    figures = frame[["success", "cost_per_1000_tasks", "latency_p95_s"]] * [-1, 1, 1]
    for index, row in figures.iterrows():
        beaten = ((figures <= row).all(axis=1) & (figures < row).any(axis=1)).any()
        assert frame.frontier[index] != beaten


def test_the_experiment_has_the_textbook_size_for_a_share():
    found = lab.recommend(vary="skills", tools=200, min_success=0.9)
    design = found.experiment.design
    gaps = sorted(abs(design.forecast.outcomes["success"] - 0.9))
    rate = design.metrics["success"].value
    assert found.experiment.settles == ["Success ≥ 90%"]
    assert found.experiment.tasks == pytest.approx(7.85 * rate * (1 - rate) / gaps[250] ** 2, rel=0.5)


def test_the_map_gives_the_answer_where_you_are():
    found = lab.recommend(vary="skills,tool_search", tools=200, domains=2, min_success=0.6, tasks=100)
    mapped = finish(mapping(found))
    here = mapped.places.index(mapped.here)
    assert found.options[mapped.choices[here]] is found.best
    assert mapped.figures[here] == [each.show(found.objective)[0] for each in found.options]


def test_the_map_advises_nothing_where_the_answer_would_not():
    found = lab.recommend(vary="architecture", tools=200, min_success=0.9, max_p95=25, tasks=200)
    mapped = finish(mapping(found))
    assert mapped.name(mapped.choices[mapped.places.index(mapped.here)]) == found.headline
    assert mapped.choices[mapped.places.index({"tools": 256, "breadth": 8})] is None
    assert mapped.choices[mapped.places.index({"tools": 16, "breadth": 1})] is not None


def test_the_map_interpolates_near_to_a_run_but_never_across_a_refusal():
    found = lab.recommend(vary="architecture", tools=40, domains=2, tool_limit=170)
    survey = finish(mapping(found)).survey
    for option, own in zip(found.options, survey.figures, strict=True):
        for tools in 12, 80, 160, 192, 352:
            run, there = lab.Run(option.setup.change({"tools": tools})), own[tools, 2]
            assert there.refusals == pytest.approx(refusals(run), abs=0.02)
            for name, value in there.values.items():
                assert (value or 0) == pytest.approx(run.metrics[name].value or 0, rel=0.1 * there.estimated)
    single = survey.figures[0]
    assert [single[tools, 2].estimated for tools in (40, 80, 160, 192)] == [False, True, False, False]


def test_a_flip_and_its_sample_size_match_their_formulas():
    certain = {"best_accuracy": 1, "accuracy_slope": 0, "context_penalty": 0, "breadth": 1, "tasks": 2400}
    found = lab.recommend(vary="code_mode", min_success=0.95, **certain)
    flip = next(effect.flip for effect in found.sensitivity.flips if effect.setting.name == "task_errors")
    assert abs(flip.value - 0.05) < 2 * flip.margin < 0.03
    assert wilson(0, flip.tasks).high == pytest.approx(flip.value, abs=0.004)


def test_sensitivity_names_no_value_that_the_runs_rule_out():
    seen = lab.run(tasks=200).metrics
    observed = ",".join(
        f"{name}:{seen[name].value}:{seen[name].low}:{seen[name].high}:200:true"
        for name in ("success", "latency_mean_s")
    )
    effects = lab.recommend(vary="code_mode", observed=observed).sensitivity.effects
    ends = {each.setting.name: each.ends for each in effects}
    assert "task_errors" not in ends
    slope = lab.run(tasks=1).setup.bench.settings["accuracy_slope"]
    assert ends["accuracy_slope"][0] == slope.about.plausible[0]  # other errors can make up for it
    now, (low, high) = lab.run().metrics["latency_mean_s"].value, seen["latency_mean_s"].ends
    for end in ends["call_seconds"]:
        assert abs(lab.run(call_seconds=end).metrics["latency_mean_s"].value - now) < 0.6 * (high - low)


def test_a_fit_that_failed_gives_no_bill():
    found = lab.recommend(vary="architecture", observed=UNFIT, tasks=60)
    shown = re.sub(r"<style>.*?</style>", "", lab.report(found), flags=re.DOTALL).partition("To reproduce")[0]
    for text in repr(found), repr(found.sensitivity), html.unescape(shown):
        assert "does not match your runs' cost" in text
        assert "$" not in text
    assert {each["monthly_cost"]["value"] for each in found.to_dict()["designs"]} == {None}
    assert lab.recommend(link=found.link).misfit == found.misfit


def test_a_report_stands_alone_and_its_link_reproduces_it():
    found = lab.recommend(tools=200, domains=2, min_success=0.9, vary="skills", tasks=100)
    page = lab.report(found, site='https://example.org/"><script>')
    assert not re.search(r"<script|<img|<link|url\(http", page.partition("</main>")[0])
    assert "default-src 'none'" in page
    assert found.reason in html.unescape(page)
    link = html.unescape(re.search(r'id="link" href="(.*?)"', page)[1])
    assert lab.recommend(link=link).to_dict() == found.to_dict()
    with pytest.raises(lab.InputError, match="https://"):
        lab.report(found, site="javascript:alert(1)")


@pytest.mark.slow
def test_against_a_known_truth_the_advice_is_right_about_as_often_as_it_says():
    claims = advice.trial(range(3))
    ranges = [each.held for each in claims if each.kind.startswith("In its range")]
    assert sum(ranges) > 0.8 * len(ranges)
    chances = [each for each in claims if each.kind.startswith("An option")]
    assert abs(sum(each.chance - each.held for each in chances)) < 0.2 * len(chances)
    assert sum((each.chance - each.held) ** 2 for each in chances) < 0.25 * len(chances)  # a coin's score
