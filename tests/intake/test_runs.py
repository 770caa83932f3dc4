import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lab
from lab.core.jobs import finish
from lab.formats import files
from lab.intake.runs import Runs
from lab.intake.tools import read_tools
from tests.intake import made_up

CALLS = st.tuples(st.integers(100, 10**5), st.integers(1, 999), st.integers(0, 100), st.integers(0, 3))
TASKS = st.lists(st.lists(CALLS, min_size=1, max_size=4), min_size=1, max_size=4)
ONE = [[(1000, 50, 0, 1), (1200, 70, 900, 0)]]
WRITERS = {
    "otlp": lambda tasks: json.dumps(made_up.otlp(tasks)),
    "otlp, thrice recorded": lambda tasks: json.dumps(made_up.otlp(tasks, 3)),
    "jaeger": lambda tasks: json.dumps(made_up.jaeger(tasks), indent=2),
    "flat lines": lambda tasks: "\r\n".join(map(json.dumps, reversed(made_up.flat(tasks)))),
    "flat, repeated": lambda tasks: json.dumps(made_up.flat(tasks) * 2),
    "langfuse": lambda tasks: json.dumps(made_up.langfuse(tasks)),
    "tau2": lambda tasks: json.dumps(made_up.tau2(tasks)),
    "csv": made_up.sheet,
    "csv with a title": lambda tasks: "My runs;;\n\n" + made_up.sheet(tasks, ";").upper() + "\n;;\n",
}


def read(text, encoding="utf-8"):
    runs = Runs()
    finish(runs.add(files.File.of("mine", text.encode(encoding))))
    finish(runs.finish(["mine"]))
    return runs


@pytest.mark.parametrize("form", WRITERS)
@given(tasks=TASKS, encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_every_format_gives_the_same_totals(form, tasks, encoding):
    observed, calls = read(WRITERS[form](tasks), encoding).observed, [call for each in tasks for call in each]
    assert (observed["tasks"], observed["model_calls"]) == (len(tasks), len(calls))
    names = "input_tokens", "output_tokens", "cached_tokens", "tool_calls"
    assert [observed[name] for name in names] == list(map(sum, zip(*calls, strict=True)))


@pytest.mark.parametrize("form", ["otlp", "jaeger", "langfuse", "tau2"])
@given(share=st.floats(0.01, 0.99))
def test_a_cut_off_file_is_named(form, share):
    text = WRITERS[form](ONE)
    with pytest.raises(lab.InputError, match="mine: It seems to be cut off"):
        read(text[: max(int(share * len(text)), 2)])


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@given(
    st.sampled_from(
        [made_up.flat(ONE)[0], made_up.langfuse(ONE)["data"][0], made_up.tau2(ONE)["simulations"][0]]
    ),
    st.data(),
)
def test_any_damage_to_a_record_is_read_or_refused(record, data):
    text = json.dumps(record | {data.draw(st.sampled_from(list(record))): data.draw(JSON)})
    with suppress(lab.InputError):
        assert read(text).observed["tasks"] == 1
    with suppress(lab.InputError):
        assert read_tools(files.File("mine", text))


def test_faulty_records_are_skipped_and_counted():
    spans = made_up.flat(ONE)
    spans[0]["attributes"]["llm.token_count.prompt"] = "many"
    runs = read(json.dumps(spans))
    assert (runs.observed["model_calls"], runs.skipped) == (1, {"faulty records": 1})


def test_side_by_side_records_of_one_call_count_once_and_an_agents_total_never():
    spans = made_up.flat(ONE)
    twin = spans[0] | {"name": "another", "context": spans[0]["context"] | {"span_id": "twin"}}
    total = {"openinference.span.kind": "AGENT", "llm.token_count.prompt": 2200}
    agent = twin | {"context": twin["context"] | {"span_id": "agent"}, "attributes": total}
    assert read(json.dumps([*spans, twin, agent])).observed["input_tokens"] == 2200


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("[" * 100_000, "deeper than the limit of 100"),
        ('{"tools": []}', "holds no runs"),
        ("Dear diary", "column named"),
        ("task_id,success\n", "no runs below"),
        ("task_id,success\n1,maybe\n", "Line 2: success must be true or false"),
        ('task_id,success,latency_s\n1,1,"1,234"\n', "thousands or decimals"),
        ("task_id,success\n1,1,1\n", "more cells"),
    ],
)
def test_a_wrong_file_is_named_with_its_cause(text, cause):
    with pytest.raises(lab.InputError, match=f"mine: .*{cause}"):
        read(text)


def test_brackets_in_strings_are_not_nesting_and_a_huge_file_is_refused_unread(tmp_path):
    spans = made_up.flat(ONE)
    spans[0]["attributes"]["input.value"] = '\\"' + "[" * 500
    assert read(json.dumps(spans)).observed["model_calls"] == 2
    with (tmp_path / "huge.json").open("wb") as huge:
        huge.truncate(files.LARGEST_FILE + 1)
    with pytest.raises(lab.InputError, match="limit of 200 MB"):
        lab.calibrate(tmp_path / "huge.json")


@given(st.text('\\"[]{}n', max_size=12), st.integers(1, 9))
def test_nesting_is_counted_across_the_pieces_of_a_file(words, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "MEGABYTE", size)
        patch.setattr(files, "DEEPEST_NESTING", 3)
        deepest = [words, {words: [words]}]
        assert next(files.documents(json.dumps(deepest)))[0] == deepest
        with pytest.raises(lab.InputError, match="nested deeper"):
            next(files.documents(json.dumps([words, deepest])))


def test_a_tool_is_known_by_its_name_alone_and_other_columns_are_named():
    spans = made_up.flat(ONE)
    del spans[1]["attributes"]["openinference.span.kind"]
    assert read(json.dumps(spans)).observed["tool_calls"] == 1
    runs = read("task_id,success,prompt_tokens,mood\n1,1,500,good\n")
    assert (runs.observed["input_tokens"], runs.skipped) == (500, {"columns with other names: 'mood'": 1})
