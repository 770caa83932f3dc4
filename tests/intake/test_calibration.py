import json

import pytest

import lab
from lab.analysis.worlds import doubtful
from lab.benches.architectures.models import PRICE_TABLE, listed
from lab.core.jobs import finish
from lab.core.shorthands import STARTS
from lab.formats.files import File
from lab.intake import example
from lab.intake.calibration import calibrating
from lab.intake.sheets import TEMPLATE
from lab.intake.totals import fit_totals
from tests.intake import made_up
from tests.intake.round_trips import DEFAULTS, calibrated, catalog_of, runs_of

MODEL = next(iter(PRICE_TABLE["models"]))
RELEASED_PROFILE = """format = 1
bench = "architectures"
[measured]
user_turns = { value = 2.5, low = 2.0, high = 3.0, samples = 40 }
[assumed]
domain_sizes = "30x200,10x90"
"""


def saved(folder, file):
    (folder / file.name).write_text(file.text, "utf-8")
    return folder / file.name


def close(calibration, share):
    return [
        name for name, (seen, made) in calibration.check.items() if abs(made.value / seen.value - 1) > share
    ] == []


def test_it_recovers_the_settings_that_made_the_spans(tmp_path):
    tools = lab.catalog(saved(tmp_path, example.catalog_file()))
    truth = tools.settings | example.TRUTH | {"accuracy_slope": 0.08}
    result = lab.calibrate(saved(tmp_path, example.span_file(truth, 150)), catalog=tools)
    found = result.profile.settings
    for name in "result_tokens", "user_turns", "write_seconds", "latency_spread":
        assert found[name] == pytest.approx(truth[name], rel=0.15), name
    assert (found["prompt_tokens"], found["output_tokens"], found["answer_tokens"]) == (2500, 100, 300)
    assert close(result, 0.15)
    assert "nothing about routing" in result.notes[0]


def calibrated_with_cache(folder, share):
    lines = [f"{task},6,5,{(read := 50_000 + 100 * task)},900,{round(share * read)}" for task in range(40)]
    header = "task_id,model_calls,tool_calls,input_tokens,output_tokens,cached_tokens"
    return lab.calibrate(saved(folder, File("runs.csv", "\n".join([header, *lines]))))


@pytest.mark.parametrize("share", [0, 0.0001, 0.3, 0.8])
def test_a_profile_caches_as_much_as_the_runs_did(tmp_path, share):
    columns = lab.run(profile=calibrated_with_cache(tmp_path, share).profile).columns
    assert sum(columns.get("tokens_cached", [])) / columns["tokens_read"].sum() == pytest.approx(
        share, abs=0.01
    )


@pytest.mark.parametrize("traced", [False, True])
def test_no_preset_or_workload_moves_a_profile(tmp_path, traced):
    result = calibrated(DEFAULTS, 10) if traced else calibrated_with_cache(tmp_path, 0.7)
    for kind in STARTS:
        for word in DEFAULTS.bench.shorthands[kind].options:
            assert result.profile.layers.change({kind: word}).setup == result.setup, word


def test_a_setting_that_a_profile_overrules_is_refused(tmp_path):
    path = saved(tmp_path, File("mine.toml", RELEASED_PROFILE))
    with pytest.raises(lab.InputError, match="domain-sizes lists 2"):
        lab.sweep(profile=path, domains=[4, 8])


def test_outcomes_alone_give_success_and_the_share_that_repeats(tmp_path):
    right = lab.run(task_errors=0.3, repeat_share=0.7, trials=4, tasks=1500).columns["right_trials"]
    lines = [f"{task},{int(trial < count)}" for task, count in enumerate(right) for trial in range(4)]
    result = lab.calibrate(saved(tmp_path, File("runs.csv", "\n".join(["task_id,success", *lines]))))
    assert result.to_dict()["measured"].keys() == {"repeat_share"}
    assert result.profile.settings["repeat_share"] == pytest.approx(0.7, abs=0.05)
    assert list(result.check) == ["success"]
    assert close(result, 0.05)


def test_totals_alone_give_calls_and_tokens(tmp_path):
    tasks = [
        [(4000 + 500 * step, 90, 0, int(step < size)) for step in range(size + 1)]
        for size in [2, 3, 4, 5, 6] * 6
    ]
    assert close(lab.calibrate(saved(tmp_path, File("runs.csv", made_up.sheet(tasks)))), 0.15)


def test_two_models_on_one_task_are_not_two_trials(tmp_path):
    rows = [f"{model},{task},{task % 2 == (model == 'a')}" for model in "ab" for task in range(8)]
    result = lab.calibrate(saved(tmp_path, File("runs.csv", "\n".join(["model,task_id,success", *rows]))))
    assert "pass^2" not in result.observed


@pytest.mark.parametrize(
    ("cost", "held", "said"),
    [(0.04, {}, ["The fit assumes"]), (0.164, {}, ["If you use a"]), (0.04, {"caching": "warm"}, [])],
)
def test_a_cost_shows_whether_there_is_a_cache_and_the_note_agrees(tmp_path, cost, held, said):
    rows = [f"claude-sonnet-4-5,{task},6,5,{50_000 + task},900,{cost}" for task in range(10)]
    header = "model,task_id,model_calls,tool_calls,input_tokens,output_tokens,cost"
    result = lab.calibrate(saved(tmp_path, File("runs.csv", "\n".join([header, *rows]))), **held)
    assert (result.setup.values["caching"] == "off") == (cost > 0.16)  # what the tokens cost at list prices
    found = [each.partition("what was cached. ")[2] for each in result.notes if "what was cached" in each]
    assert [each[:12] for each in found] == [each[:12] for each in said]


def test_a_count_of_tools_rescales_a_profiles_domains(tmp_path):
    profile = saved(tmp_path, File("mine.toml", RELEASED_PROFILE.replace("30x200,10x90", "900x120,900x120")))
    tokens = [
        lab.run(profile=profile, tools=64, **more).metrics["tokens_per_task"].value
        for more in ({}, {"domain_sizes": "32x120,32x120"})
    ]
    assert tokens[0] == pytest.approx(tokens[1])


def test_one_trace_is_too_little(tmp_path):
    result = lab.calibrate(saved(tmp_path, File("runs.csv", TEMPLATE)))
    assert (result.profile, result.observed["model_calls"]) == (None, 6)
    assert "too little" in result.notes[0]


def test_a_profile_holds_no_text_and_carries_its_doubt_through_a_link(tmp_path):
    spans = json.loads(example.span_file(example.TRUTH).text)
    spans[0]["attributes"]["gen_ai.input.messages"] = "a secret"
    profile = lab.calibrate(saved(tmp_path, File("spans.json", json.dumps(spans)))).profile
    profile.save(path := tmp_path / "mine.toml")
    assert lab.Profile.of(path) == profile
    assert not any(word in path.read_text() for word in ("secret", "orders"))
    found = lab.recommend(profile=path, vary="architecture")
    assert found.question.observed
    assert lab.recommend(link=found.link).best.to_dict() == found.best.to_dict()


def test_a_released_profile_opens_whole_and_flags_win(tmp_path):
    path = saved(tmp_path, File("mine.toml", RELEASED_PROFILE))
    assert (
        lab.run(profile=path, user_turns=1).digest
        == lab.run(preset="original", domain_sizes="30x200,10x90", user_turns=1).digest
    )
    assert lab.Profile.of(path).measured == (("user_turns", 2, 3, 40),)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 3", "newer"),
        ("2.5", "-1", "user-turns must be"),
        ("30x200", "30", "domain-sizes must be"),
        ("[assumed]", "[asumed]", "Did you mean assumed"),
    ],
)
def test_a_faulty_profile_is_named(tmp_path, old, new, cause):
    with pytest.raises(lab.InputError, match=f"mine.toml: .*{cause}"):
        lab.run(profile=saved(tmp_path, File("mine.toml", RELEASED_PROFILE.replace(old, new))))


def fitted(text, held=None, catalog=None):
    return finish(calibrating(runs_of(runs=text), catalog, held))


def alike(tasks=10, **columns):
    rows = (",".join(map(str, [task, *columns.values()])) for task in range(tasks))
    return "\n".join([",".join(["task_id", *columns]), *rows])


def test_a_fit_that_fails_says_so_in_the_profile():
    result = fitted(alike(model_calls=3, input_tokens=900, output_tokens=90), {"prompt_tokens": 5000})
    assert result.mismatches == ["tokens_per_task"]
    assert "does not match your runs" in repr(result)
    assert [
        (each.name, each.value, each.samples, each.matched) for each in result.profile.layers.observed
    ] == [
        ("calls_per_task", 3, 10, True),
        ("tokens_per_task", 990, 10, False),
    ]


def test_a_sheet_is_fitted_just_as_its_totals_are():
    totals = {"input_tokens": 2004, "output_tokens": 100, "latency_s": 3}
    result = fitted(alike(**totals), {"tools": 12})
    assert result.setup == fit_totals(totals, DEFAULTS.change({"tools": 12}), {"tools"})
    assert close(result, 0.03)
    assert result.to_dict()["measured"] == {}


def test_the_smallest_system_is_held_and_never_doubted():
    held = {"tools": 2, "domains": 1, "result_tokens": 77}
    result = fitted(alike(model_calls=1, tool_calls=0, input_tokens=300, output_tokens=20), held)
    assert result.to_dict()["held"] == held
    assert (result.mismatches, result.check["calls_per_task"].simulated.value) == ([], 1)
    assert "result_tokens" not in {each.name for each in doubtful(result.profile.layers)}
    assert ["Tool result", "77 tokens", "held"] in result.tables()[1].rows


@pytest.mark.slow
@pytest.mark.parametrize(
    "held",
    [
        {"tools": 3, "domains": 3, "breadth": 2},
        {"tools": 200, "prompt_tokens": 700},
        {"domains": 2},
        {"breadth": 12},
        {"fewest_steps": 6},
        {"most_steps": 1},
        {"architecture": "swarm", "bundling": 0.1},
        {"workload": "support-desk"},
        {"lead_model": MODEL},
        {"domain_sizes": "3x100,2x50"},
    ],
    ids=str,
)
@pytest.mark.parametrize("design", ["", "single", "supervisor"])
def test_what_is_held_stays(held, design):
    truth = DEFAULTS.change({"architecture": design or "single"})
    sheet = alike(model_calls=9, input_tokens=50_000, output_tokens=900)
    result = calibrated(truth, 6, held) if design else fitted(sheet, held, catalog_of(truth))
    assert result.profile.layers.setup.values.items() >= DEFAULTS.bench.resolve(held).items()


def test_sizes_that_were_not_measured_scale_with_those_that_were():
    values = calibrated(DEFAULTS.change({"prompt_tokens": 200}), 8).setup.values
    assert values["prompt_tokens"] == 200
    assert values["supervisor_prompt_tokens"] <= 200


def test_one_odd_trace_moves_nothing():
    tasks = [[(12_000 + task, 90, 0, 1), (12_500 + task, 200, 0, 0)] for task in range(30)]
    usual, odd = (fitted(json.dumps(made_up.flat(each))) for each in (tasks, [*tasks, [(60, 5, 0, 0)]]))
    assert usual.profile == odd.profile


def test_the_estimate_of_a_tool_is_scaled_to_the_recorded_usage():
    spans = example.span_file({"definition_tokens": 300}, 8).text
    values = fitted(spans, catalog=catalog_of(DEFAULTS.change({"definition_tokens": 200}))).setup.values
    assert (values["definition_tokens"], values["prompt_tokens"], values["request_tokens"]) == (
        300,
        2500,
        1500,
    )


def test_the_model_and_its_prices_come_from_the_runs_and_two_are_never_pooled():
    usual = alike(model=f"{MODEL}-20250101", model_calls=4, input_tokens=9000, output_tokens=400)
    result = fitted(usual + "".join(f"\n{task},another,9,70000,900" for task in range(6)))
    assert result.setup.values["read_price"] == listed(MODEL)["read_price"]
    assert result.check["calls_per_task"].observed.value == 4


def test_a_recorded_cost_counts_for_more_than_a_list_price():
    result = fitted(alike(model=MODEL, model_calls=4, input_tokens=9000, output_tokens=400, cost=2))
    assert result.check["cost_per_1000_tasks"].simulated.value == pytest.approx(2000, rel=0.03)


def test_reasoning_is_measured_apart_from_output():
    values = calibrated(DEFAULTS.change({"reasoning_tokens": 500}), 8).setup.values
    assert (values["reasoning_tokens"], values["output_tokens"], values["result_tokens"]) == (500, 100, 400)
