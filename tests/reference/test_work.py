"""The work is O(K), by counting the lines of the integer model that run."""

import sys

import numpy as np
import pytest

from poral.reference.integer.core import Core
from poral.reference.settings import PROFILES, Settings
from poral.reference.simulate import simulate


def lines_run(call, *arguments):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += event == "line"
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        call(*arguments)
    finally:
        sys.settrace(before)
    return count


def sizes(state):
    return [np.size(getattr(state, name)) for name in state.__slots__]


@pytest.mark.parametrize("profile", PROFILES)
def test_a_sample_costs_the_same_late_as_early_and_the_state_does_not_grow(profile):
    core = Core(Settings(profile))
    at_first = sizes(core.state)
    words = np.rint(simulate(1000, bursts_per_min=15).eda_us * 2**20).astype(int).tolist()
    early = [lines_run(core.push, word) for word in words[:240]][40:]
    for word in words[240:-200]:
        core.push(word)
    late = [lines_run(core.push, word) for word in words[-200:]]
    assert sum(late) == pytest.approx(sum(early), rel=0.03)
    assert max(late + early) < 550 * PROFILES[profile].window_ticks
    assert sizes(core.state) == at_first


def test_a_gap_costs_the_same_at_any_length():
    counts = set()
    for missed_samples in (0, 7, 2**32 - 1):
        core = Core(Settings())
        for _ in range(50):
            core.push(2 << 20)
        counts.add(lines_run(core.gap, missed_samples))
    assert len(counts) == 1
