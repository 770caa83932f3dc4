import csv
import io
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab import InputError
from lab.core.jobs import finish
from lab.formats.files import File
from lab.intake.runs import Runs
from lab.intake.sheets import TEMPLATE, grid, read_sheet
from tests.intake.made_up import full_width

HEADER = "task_id,success,model_calls,input_tokens\n"
ROWS = "1,true,4,21000\n2,false,9,48200\n3,true,5,26500\n4,true,6,30100\n"
RIGHT = [("1", True, 4, 21000), ("2", False, 9, 48200), ("3", True, 5, 26500), ("4", True, 6, 30100)]


def read(text):
    return finish(read_sheet(File("runs.csv", text), Counter()))


def plain(text):
    return [(each.task, each.success, *each.totals.values()) for each in read(text)]


@pytest.mark.parametrize("label", ["Total", "Grand total", "Gesamt", "Everything", ""])
@pytest.mark.parametrize("outcome", ["", "3", "75%"])
def test_a_total_is_left_out_whatever_it_is_called(label, outcome):
    total = f"{label},{outcome},24,125800\n"
    assert plain(HEADER + ROWS + total) == plain(HEADER + total + ROWS) == RIGHT


@pytest.mark.parametrize(
    "text",
    [
        f"Bakery agent, March\n\n{HEADER}{ROWS}\nSaved on Friday\n",
        f"{HEADER}{ROWS}Total,3,24,125800\nMean,0.75,6,31450\n",
        f"sep=;\n{(HEADER + ROWS).replace(',', ';')}",
        HEADER + ROWS.replace("\n3,", f"\n{HEADER}3,"),
        "Task ID,Passed (Y/N),LLM calls,Prompt tokens\n" + ROWS.replace("true", "Y").replace("false", "N"),
        HEADER + ROWS.replace("true", "Correct").replace("false", "Incorrect"),
        HEADER
        + "1,1.000,4.000,21000.000\n2,0.000,9.000,48200.000\n3,1.000,5.000,26500.000\n4,1,6.000,30100\n",
        "task_id;success;model_calls;input_tokens\n1;1;4;21.000\n2;0;9;48.200\n3;1;5;26.500\n4;1;6;30.100\n",
        "task_id,success,model_calls,Input tokens (k)\n1,1,4,21\n2,0,9,48.2\n3,1,5,26.5\n4,1,6,30.1\n",
    ],
)
def test_sheets_as_people_save_them(text):
    assert plain(text) == RIGHT


@settings(max_examples=60, derandomize=True)
@given(
    st.lists(st.tuples(st.booleans(), st.integers(1, 99), st.integers(0, 99_999)), min_size=1, max_size=9),
    st.sampled_from([(",", "."), (",", ","), (";", ","), ("\t", ","), ("|", ".")]),
    st.sampled_from([("true", "false"), ("Y", "N"), ("PASS", "FAIL"), ("1", "0")]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_no_run_is_lost_or_changed_in_any_dialect(runs, marks, words, quoting):
    rows = [
        (f"t{at}", 1, words[not passed], calls, f"{time / 100:.2f}".replace(".", marks[1]))
        for at, (passed, calls, time) in enumerate(runs)
    ]
    writer = csv.writer(text := io.StringIO(), delimiter=marks[0], quoting=quoting)
    writer.writerows([("task_id", "trial", "success", "model_calls", "latency_s"), *rows])
    assert plain(text.getvalue()) == [(f"t{at}", *run[:2], run[2] / 100) for at, run in enumerate(runs)]


@pytest.mark.parametrize(
    ("heading", "cell", "totals"),
    [
        ("Latency (ms)", "12265", {"latency_s": 12.265}),
        ("duration_min", "1,5", {"latency_s": 90}),
        ("latency", "250 ms", {"latency_s": 0.25}),
        ("elapsed", "0:01:05", {"latency_s": 65}),
        ("Total cost (USD)", "$0.04", {"cost": 0.04}),
        ("cost_cents", "4", {"cost": 0.04}),
        ("Total tokens", "2104", {"total_tokens": 2104}),
        ("tokens", "2104", {"total_tokens": 2104}),
        ("tokens", full_width("2104"), {"total_tokens": 2104}),
        ("tokens", full_width("21,300"), {"total_tokens": 21300}),
        ("latency_s", full_width("12.5"), {"latency_s": 12.5}),
    ],
)
def test_one_figure_is_enough_in_any_unit(heading, cell, totals):
    assert [each.totals for each in read(f"task_id;{heading}\n1;{cell}\n")] == [totals]


@pytest.mark.parametrize("cells", ["900,,,1000", ",100,,1000", "300,100,600,1000", "800,100,100,1000"])
def test_a_total_of_tokens_gives_what_the_parts_leave_out(cells):
    (attempt,) = read(f"input_tokens,output_tokens,cached_tokens,total_tokens\n{cells}\n")
    assert [attempt.totals[f"{name}_tokens"] for name in ("input", "output", "total")] == [900, 100, 1000]


def test_a_vaguely_named_column_takes_its_decimal_mark_from_the_others():
    (attempt,) = read("task_id;tokens;latency_s\n1;21,000;12.5\n")
    assert attempt.totals == {"total_tokens": 21_000, "latency_s": 12.5}


def test_ids_may_be_merged_start_with_a_hash_or_be_called_total():
    assert [each.task for each in read("task_id,trial,success\na,1,1\n,2,0\nb,1,1\n,2,1\n")] == list("aabb")
    assert [each.task for each in read("task_id,success\n#1,1\n# a note\n#2,0\n")] == ["#1", "#2"]
    assert len(read("task_id,success,model_calls\nsort,1,3\nsplit,0,4\ntotal,1,5\n")) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task_id,success\n1,Y\n2,\n3,Y\n4,\n", r"blank in 2 of 4 rows \(lines 3 and 5\)"),
        ('task_id,success,note\n1,1,"a\n2,0,b\n3,0,c"\n4,1,d\n', "Line 2 has an open quote"),
        ("task_id,success\n1,1\n,0\n2,1\n3,0\n", "Line 3 has no task_id"),
        ('task_id,latency_s\n1,"1,234"\n', "Line 2: .* could be thousands or decimals"),
        ("task_id;tokens\n1;21,000\n", "Line 2: total_tokens is '21,000', which could be thousands or"),
        ("task_id;success;tokens\n1;1;21,000\n", "Line 2: .* could be thousands or decimals"),
        ("task_id;latency\n1;21,000\n", "no unit: name 'latency' latency_s or latency_ms"),
        ("task_id;tokens\n1;many\n", "no column of outcomes or counts"),
        ("task_id,success\n1,1\n2,maybe\n", "Line 3: success must be true or false"),
        ("task_id,model_calls\n1,-2\n", "Line 2: model_calls must be a whole number"),
        ("input_tokens,output_tokens,total_tokens\n10,5,90\n", "Line 2: total_tokens is 75 more"),
        ("input_tokens,total_tokens\n10,5\n", "Line 2: total_tokens is less"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_arms_and_models_share_tasks_and_keep_their_labels():
    text = (
        "task_id,arm,model,success,expected_route,route,failure\n"
        "1,solo,small,true,,,\n1,team,small,false,till,desk > oven,misrouted\n1,team,large,true,till,till,\n"
    )
    finish((runs := Runs()).add(File("runs.csv", text)))
    finish(runs.finish(["runs.csv"]))
    assert [
        (run.task, run.arm, run.model, run.expected_route, run.route, run.failure) for run in runs.attempts
    ] == [
        ("1", "solo", "small", (), (), ""),
        ("1", "team", "small", ("till",), ("desk", "oven"), "misrouted"),
        ("1", "team", "large", ("till",), ("till",), ""),
    ]


def test_an_arm_is_one_however_it_is_spelled():
    arms = [
        each.arm for each in read("task_id,arm,success\n1,Team,1\n2,team,0\n3,team.,1\n4,team,1\n4,solo,0\n")
    ]
    assert arms == ["team"] * 4 + ["solo"]


def test_the_template_reads():
    assert plain(TEMPLATE) == [("1", True, 6, 4, 1, 31200, 540, 22000, 14.2), ("1", False)]


def test_reading_stops_at_the_limit_on_rows(monkeypatch):
    monkeypatch.setattr(grid, "MOST_ROWS", 4)
    assert plain(HEADER + ROWS) == RIGHT
    with pytest.raises(InputError, match="limit of 4 rows"):
        read(f'{HEADER}{ROWS}5,true,1,1\n6,"never reached')
