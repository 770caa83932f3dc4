import base64
import csv
import json
import re
import zlib
from pathlib import Path

import pytest
from click.testing import CliRunner

from lab import InputError
from lab.cli import main
from lab.missions import checking, mission_files, receipts
from lab.state import links
from lab.state.opening import follow
from lab.state.session import Session
from lab.ui.host import Host

MANUAL = (Path(__file__).parents[2] / "docs/embedding.md").read_text("utf-8")
TEXT = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
MISSION = mission_files.read_own("mine", TEXT)
RELEASED_RECEIPT = "SL1/architectures/over-engineering/guess1/architecture=single/end"


def run(*words):
    return CliRunner().invoke(main, ["missions", *map(str, words)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ("", "", 0, "1 of 3 (33%)"),
        ('0.78 }, { metric = "latency_p95_s", at_most = 23.5 }', "0.1 }", 1, "already solved"),
        ("0.78", "0.999", 1, "solution does not pass. Success ≥ 99.9%: "),
        ("tools = 256", "tasks = 2000000", 2, "tasks may be"),
    ],
)
def test_check_says_whether_a_mission_works(tmp_path, old, new, status, words):
    (path := tmp_path / "mine.toml").write_text(TEXT.replace(old, new), "utf-8")
    result = run("check", path)
    assert (result.exit_code, words in result.output) == (status, True)


@pytest.mark.slow
def test_built_in_missions_pass_the_same_check(monkeypatch):
    monkeypatch.setattr(checking, "SAMPLED", 3)
    checks = json.loads(run("check", "--json").stdout)
    assert len(checks) == 22
    assert all(each["sound"] for each in checks)
    stages = [stage for each in checks for stage in each["stages"]]
    assert all(stage["winners"] == 1 for stage in stages if stage["shapes"] is None)


def test_a_link_carries_a_mission_whose_name_survives_a_resave():
    link = links.opening(MISSION).fragment()
    assert links.read_link(link).mission is MISSION
    assert (
        mission_files.read_own(
            "saved again", "# mine\r\n" + TEXT.replace("\n", "\r\n").replace("Split", "Divide")
        ).name
        == MISSION.name
    )
    assert mission_files.read_own("easier", TEXT.replace("0.78", "0.7")).name != MISSION.name
    bomb = base64.urlsafe_b64encode(zlib.compress(b" " * 5_000_000, 9)).decode()
    for damaged in link[:200], f"#v=1&own={bomb}":
        with pytest.raises(InputError, match="cut off, damaged or too large"):
            links.read_link(damaged)


def test_a_teachers_link_skips_the_order_and_survives_a_reload():
    session = Session()
    follow(session, "#v=1&mission=deadline&unlock=true")
    reloaded = Session()
    follow(reloaded, session.link.fragment())
    assert reloaded.mission.name == "deadline"


def test_a_class_is_graded_and_its_text_stays_text(tmp_path):
    solved = receipts.write(MISSION, 1, MISSION.stages[0].solution)
    rows = {
        "=1+1": RELEASED_RECEIPT,
        "own": f" {solved.upper()} ",
        "lazy": solved.replace("=swarm", "=single"),
        "cheat": RELEASED_RECEIPT.replace("/end", "+read-price=0/end"),
        "cut": RELEASED_RECEIPT[:-6],
        "absent": "",
    }
    (path := tmp_path / "class.csv").write_text(
        "Week 3\n\nName;Receipt\n" + "\n".join(map(";".join, rows.items()))
    )
    (own := tmp_path / "mine.toml").write_text(TEXT, "utf-8")
    summary = run(
        "grade", path, "--mission", own, "--mission", "over-engineering", "--out", tmp_path / "graded.csv"
    ).stdout
    graded = list(csv.DictReader((tmp_path / "graded.csv").read_text("utf-8-sig").splitlines()))
    assert [row["result"] for row in graded] == ["pass", "pass", "fail", "fail", "unreadable", "unreadable"]
    assert (graded[0]["Name"], graded[1]["guess"], graded[1]["guess_right"]) == (
        "'=1+1",
        "A third more",
        "yes",
    )
    assert re.search(r"Half as many\s+yes\s+2.*does not prove who", summary, re.DOTALL)
    assert "file was not given" in run("grade", path).stdout
    again = list(csv.DictReader(run("grade", tmp_path / "graded.csv").stdout.splitlines()))
    assert (list(again[1]), again[1]["result"]) == (list(graded[1]), "unreadable")


def test_reset_keeps_what_the_host_has_set():
    session = Session()
    follow(session, "#v=2&tools=128&embed=controls&lock=tools")
    Host(session).hear(json.dumps({"swarmLab": 1, "type": "set", "settings": {"tools": 256}}))
    session.change({"breadth": 4})
    session.reset()
    assert session.setup.changes == (("tools", 256),)


def test_a_host_hears_nothing_outside_an_embed_and_nothing_imported_inside_one():
    session = Session()
    host = Host(session)
    follow(session, "#v=1&view=system&user-turns=2.5&measured=user-turns:2:3:40")
    assert host.news() is None
    follow(session, "#v=2&embed=tiles")
    (result,) = host.news()["messages"]
    assert (result["link"], result["settings"]["user_turns"], session.link.fragment()) == (
        "#v=2",
        0,
        "#v=2&embed=tiles",
    )


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ({"swarmLab": 2, "type": "set"}, "swarmLab must be 1"),
        ({"swarmLab": 1, "type": "export"}, "type must be"),
        ({"swarmLab": 1, "type": "set", "settings": {"tools": "<b>"}}, "tools must be"),
        ({"swarmLab": 1, "type": "set", "settings": {"profile": "mine.toml"}}, "Unknown setting"),
        ({"swarmLab": 1, "type": "set", "link": 3}, "link must be text"),
    ],
)
def test_a_hosts_bad_message_is_refused(message, words):
    session = Session()
    follow(session, "#v=1&embed=tiles")
    host = Host(session)
    host.hear(json.dumps(message))
    assert words in host.news()["messages"][0]["message"]
