"""Whatever the lab's code names, and works here, works on the site's pruned Python too."""

import ast
import gzip
import json
import shutil
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest
from lab.build import packs
from lab.build.downloads import downloads
from lab.build.runtime import runtime

from lab.ui.templating import PACKAGE

PROBE = Path(__file__).with_name("probe.py")
# Imported within functions that only the command line, a notebook or `panel serve` calls.
NEVER_IN_THE_PAGE = {
    ("lab/api/running.py", "lab.ui.explorer.Explorer"),
    ("lab/core/tables.py", "tabulate.tabulate"),
    ("lab/ui/plots/standalone.py", "lab.ui.explorer.panes"),
    ("lab/ui/app.py", "panel.Template"),
}
CARELESS = """
import numpy as np
from numpy import linalg

def careless(values, data):
    import sqlite3
    from bokeh.plotting import figure
    from panel.widgets import Button
    from ..cli import main

    np.random.default_rng(1), np.median(values), linalg.solve(values, values), data.decode("koi8-r")
    return np.sort(values), data.decode("utf-8")
"""
pytestmark = pytest.mark.slow


def running(node):
    """Every part of some code, but for annotations and what only a type checker reads."""
    yield node
    unread = [getattr(node, field, None) for field in ("annotation", "returns")]
    if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
        unread += node.body
    for child in ast.iter_child_nodes(node):
        if child not in unread:
            yield from running(child)


def names_in(path, source):
    """What a file imports, what it takes from those modules, and the encodings that it asks for."""
    nodes, bound, names = list(running(ast.parse(source))), {}, set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names |= {each.name for each in node.names}
            bound |= {each.asname or each.name: each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            package = path.rpartition("/")[0].replace("/", ".")
            origin = resolve_name("." * node.level + (node.module or ""), package)
            names |= {f"{origin}.{each.name}" for each in node.names}
            bound |= {each.asname or each.name: f"{origin}.{each.name}" for each in node.names}
    for node in nodes:
        match node:
            case ast.Attribute():
                first, *rest = ast.unparse(node).split(".")
                if first in bound and all(part.isidentifier() for part in rest):
                    names.add(".".join([bound[first], *rest]))
            case ast.keyword("encoding", ast.Constant(str(encoding))) | ast.Call(
                ast.Attribute(attr="encode" | "decode"), [ast.Constant(str(encoding)), *_]
            ):
                names.add(f"encoding {encoding}")
    return names


@pytest.fixture(scope="module")
def missing(tmp_path_factory):
    """By file, each name that fails on the site alone, with its error."""
    folder, fetched = tmp_path_factory.mktemp("pruned"), downloads(print)
    built, shipped = runtime(fetched, print), packs.prune(packs.read_folder(PACKAGE, PACKAGE.parent), "lab")
    for part in "packages", "plots":
        shutil.copytree(built / part, folder / "site", dirs_exist_ok=True)
    packs.write_folder(folder / "site", shipped)
    (folder / "library.zip").write_bytes(gzip.decompress((built / "files/library.bin").read_bytes()))
    sources = shipped | {"lab/core/careless.py": CARELESS}
    used = {path: names_in(path, source) for path, source in sources.items() if path.endswith(".py")}
    asked = json.dumps(sorted(set().union(*used.values())))
    on_the_site = (
        "node",
        PROBE.with_suffix(".mjs"),
        fetched / "pyodide",
        folder / "library.zip",
        folder / "site",
    )
    here, there = (
        json.loads(subprocess.check_output(command, input=asked, text=True, cwd=PACKAGE.parent))
        for command in ((sys.executable, "-m", "tests.build.probe"), on_the_site)
    )
    errors = {
        name: theirs
        for name in here
        for ours, theirs in zip(here[name], there[name], strict=False)
        if theirs and not ours
    }
    return {path: {name: errors[name] for name in names & errors.keys()} for path, names in used.items()}


def test_the_lab_uses_nothing_that_the_site_has_pruned(missing):
    found = {(path, name): error for path in missing for name, error in missing[path].items()}
    found = {place: error for place, error in found.items() if place[0] != "lab/core/careless.py"}
    assert {place: found[place] for place in found.keys() - NEVER_IN_THE_PAGE} == {}
    assert found.keys() >= NEVER_IN_THE_PAGE


def test_careless_code_is_caught(missing):
    assert missing["lab/core/careless.py"].keys() == {
        "sqlite3",
        "bokeh.plotting.figure",
        "panel.widgets.Button",
        "lab.cli.main",
        "numpy.random",
        "numpy.random.default_rng",
        "numpy.median",
        "numpy.linalg.solve",
        "encoding koi8-r",
    }
