"""What became of each task."""

from dataclasses import dataclass

from lab.core.engine.draws import Floats

# One row per task. Every entry is a whole number, held as a float: that is exact up to 2**53, cannot
# wrap around, and is the same on wasm32, where NumPy's default integer has 32 bits.
Columns = dict[str, Floats]

SUCCESS = 0  # in the `cause` column; a failure has its cause's code


@dataclass(frozen=True)
class Cause:
    """Why a task failed. A visible failure stops the task; a silent one delivers a wrong answer."""

    code: int
    name: str
    label: str
    help: str
    visible: bool
    routing: bool = False  # whether it counts as routing loss
    refusal: bool = False  # whether the provider turned the request down

    def __hash__(self) -> int:
        return self.code


@dataclass(frozen=True)
class Purpose:
    """What tokens are spent on. Each token has exactly one purpose."""

    name: str
    label: str
    help: str

    @property
    def column(self) -> str:
        return f"tokens_{self.name}"
