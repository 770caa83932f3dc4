"""docs/adding.md, followed in a copy of the package."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent
TRIAL = """
import json, lab
from lab.ui.conversation import Conversation

success = lab.run("chain", tasks=50_000).metrics["success"]
assert abs(success.value - 0.9**4) < 2 * success.margin
found = lab.recommend("chain")
assert found.best.name == "Typed" and "Typed" in lab.report(found)
desk = lab.run(architecture="front-desk")
assert desk.digest == lab.run(architecture="lab/benches/architectures/designs/front-desk.toml").digest
screens = {"bench=chain": "of 4", "bench=chain&view=model": "Retelling", "architecture=front-desk": "checker"}
for link, words in screens.items():
    request = {"number": 1, "stored": "", "address": "", "actions": [{"do": "open", "fragment": f"#{link}"}]}
    assert words in json.loads(Conversation().answer(json.dumps(request)))["html"]
"""


@pytest.mark.slow
def test_following_the_guide_gives_a_working_bench_and_design(tmp_path):
    shutil.copytree(PROJECT / "lab", tmp_path / "lab")
    guide = (PROJECT / "docs/adding.md").read_text("utf-8")
    for name, content in re.findall(r"```\w+\n\S+ (lab/[\w/.-]+).*?\n(.*?)```", guide, re.DOTALL):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write(content)
    done = subprocess.run(
        [sys.executable, "-c", TRIAL], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
