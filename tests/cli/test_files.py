import os
import subprocess
import sys
from pathlib import Path

import pytest

from lab.cli import running
from lab.intake import example

PROJECT = Path(__file__).parents[2]
RECEIPT = "SL1/architectures/over-engineering/guess1/architecture=single/end"
MISSION = (PROJECT / "tests/missions/week_3.toml").read_text("utf-8")
FILES = {
    "runs.csv": "task_id,success,model_calls\n1,1,3\n2,0,4\n",
    "tools.json": example.catalog_file().text,
    "profile.toml": "format = 1\n[assumed]\ntools = 64\n",
    "mission.toml": MISSION,
    "class.csv": f"Week 3;;\nname;late;receipt\nIda;-1,5;{RECEIPT}\n",
}
posix = pytest.mark.skipif(os.name == "nt", reason="needs links, signals or /dev")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text, "utf-8")


def contents():
    return {path.name: path.read_text("utf-8") for path in Path().iterdir()}


def python(*words, **options):
    return subprocess.run([sys.executable, *words], env=os.environ | {"PYTHONPATH": str(PROJECT)}, **options)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("calibrate runs.csv --out runs.csv", "replace the input runs.csv"),
        ("calibrate --out ./runs.csv runs.csv", "replace the input runs.csv"),
        ("calibrate runs.csv --out tools.json --catalog tools.json", "replace the input tools.json"),
        ("calibrate . --out runs.csv", "replace a file of the input folder"),
        ("catalog tools.json --csv tools.json", "replace the input tools.json"),
        ("run --csv profile.toml --profile profile.toml", "replace the input profile.toml"),
        ("sweep --profile profile.toml --csv profile.toml", "replace the input profile.toml"),
        ("recommend --profile profile.toml --report profile.toml", "replace the input profile.toml"),
        ("missions grade class.csv --mission mission.toml --out mission.toml", "input mission.toml"),
        ("catalog tools.json --csv new --out ./new", "--csv and --out would both write"),
        ("catalog tools.json --csv - --out -", "--csv and --out would both write"),
        ("run --csv .", "It is a folder"),
        ("run --csv nowhere/tasks.csv", "nowhere does not exist"),
    ],
)
def test_an_output_that_would_lose_something_is_refused_before_any_work(command, monkeypatch, line, cause):
    monkeypatch.setattr(running, "work", lambda *_: pytest.fail("The run began."))
    result = command(line)
    assert (result.exit_code, contents()) == (2, FILES)
    assert cause in result.stderr


@posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_an_input_is_refused(command, link):
    link("runs.csv", "other.csv")
    assert "replace the input" in command("calibrate runs.csv --out other.csv").stderr


def test_a_class_list_is_graded_in_place_and_loses_nothing(command):
    for _ in range(2):
        command("missions grade class.csv --out class.csv")
        assert Path("class.csv").read_text("utf-8-sig").splitlines() == [
            "Week 3;;",
            "name;late;receipt;result;mission;guess;guess_right;reason",
            f"Ida;-1,5;{RECEIPT};pass;Too many cooks;Half as many;yes;",
        ]


def test_a_file_on_stdout_has_it_to_itself(command):
    printed = command("catalog tools.json --out -").stdout
    command("catalog tools.json --out saved.toml")
    assert contents() == FILES | {"saved.toml": printed}


@posix
def test_stdout_is_written_to_where_the_shell_sent_it():
    with Path("runs.csv").open("a") as log:
        python("-m", "lab", "run", "--tasks", "3", "--csv", "/dev/stdout", stdout=log)
    lines = contents()["runs.csv"].splitlines()
    assert [line.partition(",")[0] for line in lines] == ["task_id", "1", "2", "task", "1", "2", "3"]


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 1), ("SIGTERM", 143)])
def test_a_signal_during_writing_leaves_the_old_file(name, status):
    script = f"""
import signal, lab.cli, lab.core.run
signal.signal(signal.SIGINT, signal.default_int_handler)
import lab.cli.paths
lab.cli.paths.write_csv = lambda _, file: (file.write("part"), signal.raise_signal(signal.{name}))
lab.cli.start()
"""
    assert (python("-c", script, "run", "--csv", "runs.csv").returncode, contents()) == (status, FILES)


@pytest.mark.parametrize(
    "line", ["missions check mission.toml", "missions grade class.csv", "calibrate '\x1b[2J\x9b\x07'"]
)
def test_control_characters_are_shown_as_text(command, line):
    Path("mission.toml").write_text(MISSION.replace("Week 3", r"\u001b[2J\u009b\u0007"), "utf-8")
    Path("class.csv").write_text(f"name,receipt\n\x1b[2J\x9b\x07,{RECEIPT}", "utf-8")
    printed = command(line).output
    assert r"\x1b[2J\x9b\x07" in printed
    assert printed.replace("\n", "").isprintable()
