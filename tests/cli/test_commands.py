import csv
import os
import subprocess
import sys

import pytest

import lab
from lab.intake import example


def test_run_prints_the_documented_json(report):
    printed = report("run --architecture supervisor --tools 128 --handoff full --parallel --event overlap")
    run = lab.run(architecture="supervisor", tools=128, handoff="full", parallel=True, events=["overlap"])
    assert list(printed) == ["bench", "model_version", "seed", "tasks", "settings", "digest", "metrics"]
    assert printed["digest"] == run.digest
    assert list(printed["metrics"]["success"]) == ["value", "low", "high"]
    assert report(run.setup.command().removeprefix("swarm-lab"))["digest"] == run.digest


def test_flags_change_a_link(report):
    printed = report(
        "run --link 'https://example.org/#v=1&architecture=supervisor&parallel=true' --no-parallel"
    )
    assert printed["digest"] == lab.run(preset="original", architecture="supervisor").digest


def test_csv_has_a_row_for_each_task(command, tmp_path):
    command(f"run --tasks 50 --csv {tmp_path / 'tasks.csv'}")
    rows = list(csv.DictReader((tmp_path / "tasks.csv").read_text().splitlines()))
    assert [int(row["calls"]) for row in rows] == lab.run(tasks=50).columns["calls"].tolist()


def test_compare_defaults_to_the_other_architectures(report):
    seconds = [each["second"]["settings"]["architecture"] for each in report("compare")["comparisons"]]
    assert seconds == ["supervisor", "swarm"]
    (survived,) = report("compare --preset original --versus tools=256 --survive")["comparisons"]
    assert survived["survival"]["claims"]["success"] == {
        "direction": "lower",
        "holds": 50,
        "verdict": "survives",
    }


def test_trace_replays_a_task_under_each_architecture(report):
    replays = report("trace --task 17")["replays"]
    assert list(replays) == ["single", "supervisor", "swarm"]
    for name, replay in replays.items():
        assert len(replay["moments"]) == lab.run(architecture=name).columns["calls"][16]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("run", "95% interval"),
        ("compare", "Paired on the same 600 tasks"),
        ("trace --preset original", "Fails visibly"),
        ("sweep --preset original", "too close to call"),
        ("sensitivity", "--accuracy-slope"),
        ("evidence architectures", "predicted"),
        ("params", "Our assumption"),
        ("params", "`--preset original` gives the values in that column"),
        ("missions", "Too many cooks"),
        ("run --help", "--no-parallel"),
    ],
)
def test_tables_for_people(command, line, shown):
    assert shown in command(line).stdout


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("run --tools 0", "from 1 to 5,000, not '0'"),
        ("run --tols 16", "--tols"),
        ("run --architecture herd", "single, supervisor, swarm, router"),
        ("run --tasks 2000001", "from 1 to 2,000,000"),
        ("run --event flood", "'flood'"),
        ("run nowhere", "Unknown bench 'nowhere'"),
        ("run --link '#seed=-1'", "seed must be"),
        ("run --csv /no/such/folder/tasks.csv", "tasks.csv"),
        ("compare --versus tools", "tools must be"),
        ("trace --task 0", "task must be"),
        ("sweep --tools 64:8", "'64:8'"),
        ("recommend --min-success 95", "or from 0% to 100%, not '95'"),
        ("recommend --vary tools", "'tools'"),
        ("run --preset rosy", "realistic or original"),
        ("play --port 70000", "70000"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_value(command, line, named):
    result = command(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert named in result.stderr


@pytest.mark.slow
def test_a_million_tasks_fit_in_a_gigabyte():
    line = "-m lab run --architecture supervisor --parallel --breadth 8 --tasks 1000000 --json"
    process = subprocess.Popen([sys.executable, *line.split()], stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    assert usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) < 1e9


def test_sweep_takes_lists_and_ranges(report):
    cells = report("sweep --tools 16,64 --summary-loss 0:0.2:0.1 --architecture supervisor")["cells"]
    assert [cell["settings"]["summary_loss"] for cell in cells] == [0, 0.1, 0.2] * 2
    assert cells[-1]["digests"] == {"supervisor": lab.run(architecture="supervisor", summary_loss=0.2).digest}


@pytest.mark.slow
def test_recommend_answers_and_writes_a_report(report, tmp_path):
    printed = report(f"recommend --tools 200 --min-success 90% --report {tmp_path / 'review.html'}")
    assert printed["designs"][0]["name"] == "Today: Single agent"
    assert printed["best"]["chance_of_meeting"] > printed["today"]["chance_of_meeting"]
    assert "calibrate --arm" in printed["experiment"]["command"]
    assert any(each["flips_at"] for each in printed["sensitivity"]["assumptions"])
    assert printed["best"]["name"] in (tmp_path / "review.html").read_text("utf-8")


def test_evidence_keeps_disagreements_and_labels_fits(report):
    rows = {row["finding"]: row for row in report("evidence architectures")}
    assert all(
        {"bench", "finding", "published", "lab", "kind", "agrees"} <= set(row) for row in rows.values()
    )
    verdicts = {finding: (row["kind"], row["agrees"]) for finding, row in rows.items()}
    assert verdicts["pass^4 on airline tasks"] == ("fitted", True)
    assert verdicts["Success with tool search"] == ("predicted", False)
    assert report("evidence --score")["tokens"].keys() == {"lab", "guess", "width"}


@pytest.mark.slow
def test_a_catalog_and_runs_make_a_profile_for_any_command(command, report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in example.catalog_file(), example.span_file(example.TRUTH):
        (tmp_path / file.name).write_text(file.text)
    listed = report("catalog example-tools.json")
    assert (listed["tools"], len(listed["domains"])) == (60, 3)
    fitted = report("calibrate example-spans.json --catalog example-tools.json --out mine.toml")
    assert fitted["observed"]["tasks"] == 40
    assert {"observed", "simulated"} <= set(fitted["check"]["calls_per_task"])
    assert (
        report("run --profile mine.toml")["settings"]["user_turns"]
        == fitted["measured"]["user_turns"]["value"]
    )
    assert "refitted to your runs" in command("recommend --profile mine.toml").stdout
    assert (
        "example-tools.json: It holds no runs"
        in command("calibrate example-tools.json --out mine.toml").stderr
    )
    assert "[measured]" in (tmp_path / "mine.toml").read_text()


@pytest.mark.parametrize("line", ["run", "sweep --tools 8,16"])
def test_figures_from_a_fit_that_failed_say_so(command, line):
    link = "#v=2&tasks=50&supervisor-prompt-tokens=90&files=supervisor-prompt-tokens"
    link += "&observed=tokens-per-task:900:800:1000:50"
    failed, matched = (command(f"{line} --link '{link}:{each}'") for each in ("false", "true"))
    assert "do not describe your system" in failed.stderr
    assert (matched.exit_code, "Note" in matched.stderr) == (0, False)
