"""A simulated month through the C core, with slips, gaps and rails."""

import numpy as np
import pytest
from native import checked_program, run_program

import poral
from poral.curves import bursts_in
from poral.engine import Engine
from poral.reference.params import quantise, words
from poral.reference.settings import Settings

DAYS = 30
HOUR = 4 * 3600


def hard_day(skin_us, rng):
    eda_us = np.tile(skin_us, 23) + rng.uniform(0, 40) + rng.normal(0, 0.005, 23 * HOUR)
    for start in rng.integers(0, eda_us.size, 500):
        eda_us[start : start + rng.integers(1, 40)] *= rng.uniform(0.05, 0.9)
    for start in rng.integers(0, eda_us.size, 20):
        eda_us[start : start + rng.integers(1, 4000)] = rng.choice([np.nan, 0, 25, 1e4])
    return eda_us


@pytest.mark.parametrize("profile", ["tiny", "wearable"])
def test_after_a_month_it_gives_what_a_new_core_gives(tmp_path, profile):
    chosen, rng = Settings(profile), np.random.default_rng(0)
    skin_us = poral.simulate(3600, noise_us=0).eda_us
    probe = poral.simulate(3600, seed=1)
    expected_ticks, expected_us = bursts_in(Engine(chosen).run(probe.eda_us, gap=0)[240:])
    assert expected_us.size > 0.9 * probe.burst_times_s.size
    engine, month = Engine(chosen), []
    for _ in range(DAYS):  # no flush: every rounding error is carried through
        month += [hard_day(skin_us, rng), probe.eda_us]
        outputs = engine.run(np.concatenate(month[-2:]))
        outputs = outputs[outputs["sample"] % (24 * HOUR) >= 23 * HOUR + 240]
        ticks, amplitudes_us = bursts_in(outputs[outputs["sample"] > outputs["sample"][-1] - HOUR])
        assert ticks[:300] == pytest.approx(expected_ticks[:300], abs=0.1)
        assert amplitudes_us[:300] == pytest.approx(expected_us[:300], rel=0.01)

    eda_us = np.concatenate(month)
    calls = np.zeros((eda_us.size, 3), np.int32)
    calls[:, 1] = np.where(np.isnan(eda_us), -(2**31), np.minimum(eda_us, 2000) * 2**20)
    program = checked_program(tmp_path, chosen, "-O2", "-DPORAL_CHECKED", "-DLAST_ONLY")
    (last,) = run_program(program, words(quantise(chosen)), calls)
    assert last[0] == outputs["sample"][-1]
