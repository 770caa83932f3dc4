import subprocess
import sys

import pytest
from lab.build import packs, rewriting, tools

SHOP = {
    "shop/__init__.py": b"",
    "shop/oven.py": b"heat = 220\ndef bake(): return 'loaf'\n",
    "shop/cellar.py": b"wine = 'red'\n",
    "shop/till.py": """import os, shop.cellar as cellar
from .oven import (
    bake,
    heat as degrees,
)
def sell():
    return "é", bake(), f"{degrees}", cellar.wine, os.sep
""".encode(),
}
VISIT = """
import sys, shop.till
print(sorted(name for name in sys.modules if name.startswith("shop.")))
print(*shop.till.sell()[1:4], shop.till.sell.__code__.co_firstlineno)
"""


@pytest.fixture(autouse=True)
def late(monkeypatch):
    monkeypatch.setitem(packs.PRUNING, "late", ["shop.oven", "shop.cellar"])


def test_a_late_module_is_imported_where_it_is_used_and_lines_keep_their_numbers(tmp_path):
    packs.write_folder(tmp_path, rewriting.rewrite(SHOP))
    said = subprocess.check_output([sys.executable, "-c", VISIT], cwd=tmp_path, text=True)
    assert said.splitlines() == ["['shop.till']", "loaf 220 red 6"]


@pytest.mark.parametrize(
    "rest", [b"", b"def sell(bake): return bake\n", b"def bake(): pass\nbake()\n", b"bake = bake()\n"]
)
def test_a_name_that_is_passed_on_or_bound_again_is_imported_as_before(rest):
    files = {"shop/till.py": b"from .oven import bake\n" + rest}
    assert rewriting.rewrite(files) == files


def test_an_edit_may_name_a_pin_and_must_find_its_line(monkeypatch):
    monkeypatch.setitem(packs.PRUNING, "edits", {"shop/oven.py": [["220$", "'{bokeh[version]}'"]]})
    edited = rewriting.rewrite(SHOP)
    assert edited["shop/oven.py"].startswith(f"heat = '{tools.PINS['wheels']['bokeh']['version']}'".encode())
    with pytest.raises(tools.BuildError, match=r"shop/oven\.py no longer holds"):
        rewriting.rewrite(edited)
