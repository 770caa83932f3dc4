"""The lab from an installed wheel, and from `panel serve`."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import lab

PROJECT = Path(__file__).parents[2]


@contextmanager
def serving(*arguments, **options):
    """Runs a Python command, and gives the address that it prints."""
    command = [sys.executable, "-u", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    ) as process:
        try:
            said = ""
            while not (found := re.search(r"http://\S+", said)):
                line = process.stdout.readline()
                assert line, said
                said += line
            yield found[0]
        finally:
            process.kill()


def check(reader):
    reader.press("#skip")
    reader.press("#setting-architecture-single")
    assert reader.digest == lab.run(preset="original", tools=16).digest


def test_an_installed_wheel_plays_outside_the_checkout(visit, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=PROJECT, check=True
    )
    install = [
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        tmp_path,
        *tmp_path.glob("*.whl"),
    ]
    subprocess.run([sys.executable, *install], check=True)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
    where = subprocess.check_output(
        [sys.executable, "-c", "import lab; print(lab.__file__)"], text=True, **outside
    )
    assert where.startswith(str(tmp_path))
    with serving(tmp_path / "bin/swarm-lab", "play", "--no-open", "--port=0", **outside) as address:
        check(visit(address=address))


def test_panel_serve_runs_the_same_app(visit):
    line = "-m panel serve app.py --port=0 --address=127.0.0.1"
    with serving(*line.split(), cwd=PROJECT) as address:
        reader = visit(address=address)
        check(reader)
        reader.page.close()
