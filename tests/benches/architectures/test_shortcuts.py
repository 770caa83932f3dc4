"""Billing calls together and taking steps in strides change nothing in any task."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.benches.architectures import BENCH, billing, steps
from lab.core.engine import calls
from lab.core.run import Run
from tests.strategies import setups

EVENTFUL = {  # what a stride must stop for, or carry on through
    "context_window": st.sampled_from([0, 40_000]),
    "long_context": st.sampled_from([0, 30_000]),
    "compaction_tokens": st.sampled_from([9000, 50_000]),
    "cache_seconds": st.sampled_from([0, 1, 300]),
    "bundling": st.sampled_from([0, 0.45, 1]),
    "traffic": st.sampled_from([0, 20]),
    "reasoning_tokens": st.sampled_from([0, 300]),
    "reasoning_kept": st.booleans(),
}
LONG = {"most_steps": 30, "breadth": 1, "trials": 1, "searchers": 1, "step_budget": 0, "fatal_share": 0.02}


@pytest.mark.slow
@given(setups(BENCH, tasks=20), st.fixed_dictionaries(EVENTFUL))
def test_each_task_ends_as_it_does_one_call_at_a_time(setup, changes):
    setup = setup.change(LONG | changes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(billing, "MOST_WAITING", 0)
        patch.setattr(steps, "SHORTEST_STRIDE", 1000)
        plain = Run(setup).itemised
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(steps, "SHORTEST_STRIDE", 1)
        patch.setattr(calls, "WEBASSEMBLY", True)
        np.testing.assert_equal(Run(setup).itemised, plain)
