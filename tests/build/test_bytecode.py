import traceback

import pytest
from lab.build import bytecode

SOURCE = b"""
from dataclasses import dataclass
from functools import singledispatch
from typing import TYPE_CHECKING, overload
if TYPE_CHECKING:
    import nowhere
else:
    checked = False
@dataclass
class Loaf:
    grams: int
    about = dict(help="Long words.", size=2)
@singledispatch
def weigh(thing: object) -> int: return 0
@weigh.register
def _(thing: Loaf) -> int: return thing.grams
@overload
def cut(grams: int) -> float: ...
def cut(grams: float, *, slices: int = 0) -> float:
    grams += 1
    return grams / slices
"""


@pytest.mark.parametrize(
    ("name", "line", "words"), [("lab/bread.py", 21, "Long words."), ("bokeh/bread.py", 19, "")]
)
def test_stripped_code_does_the_same_and_its_faults_can_be_reported(name, line, words):
    made = {"__name__": __name__}
    exec(bytecode.compiled(name, SOURCE), made)
    assert (made["weigh"](made["Loaf"](500)), made["checked"], made["cut"](9, slices=2)) == (500, False, 5)
    assert (made["cut"].__annotations__, made["Loaf"].about) == ({}, {"help": words, "size": 2})
    with pytest.raises(ZeroDivisionError) as fault:
        made["cut"](1)
    assert f'"{name}", line {line}, in cut' in "".join(traceback.format_exception(fault.value))
