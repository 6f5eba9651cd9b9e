"""The float smoother against a dense solution, and the integer model against the float one."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from native import shapes

from poral.reference import smoother
from poral.reference.integer import constants
from poral.reference.integer import core as integer_core
from poral.reference.integer.quality import noise
from poral.reference.model import MODELS
from poral.reference.settings import Settings
from poral.reference.simulate import simulate
from poral.reference.statespace import state_space


def dense_drive(system, start, y_us, broken, q):
    """Condition one joint Gaussian on every sample at once, with no recursion."""
    size, states = y_us.size, system.c.size
    powers = [np.linalg.matrix_power(system.a, n) for n in range(size + 1)]
    from_start = np.array([system.c @ powers[k + 1] for k in range(size)])
    covariance = np.eye(size) + from_start @ start.p @ from_start.T
    with_drive = np.zeros((size, size))
    for j in range(size):
        effect = np.array(
            [system.c @ powers[k - j] if k >= j else np.zeros(states) for k in range(size)]
        )
        entering = (
            q[j] * system.burst + system.slow + 1e9 * broken[j] * np.outer(system.c, system.c)
        )
        covariance += effect @ entering @ effect.T
        with_drive[j] = q[j] * effect @ system.readout
    return with_drive @ np.linalg.solve(covariance, y_us - from_start @ start.x)


@given(shapes, st.integers(0, 2**32))
def test_the_recursion_equals_the_dense_solution(shape, seed):
    rng = np.random.default_rng(seed)
    system = smoother.full_system(state_space(shape, Settings(shape=shape).tuning))
    start = smoother.Estimate(np.array([3, 0.01, 0, -0.01]), np.eye(4))
    given = 3 + rng.normal(0, 0.3, 30), rng.random(30) < 0.1, rng.choice([0, 0.1, 30], 30)
    found, _ = smoother.smooth(system, start, *given)
    assert found == pytest.approx(dense_drive(system, start, *given), abs=1e-4)


def test_reweighting_makes_the_drive_sparse():
    shape = MODELS["valve"]()
    tuning = Settings(personal=True).tuning._replace(spread_rise=0, spread_fast=0, spread_slow=0)
    system = smoother.full_system(state_space(shape, tuning._replace(own_gain=1)))
    y_us = (
        2
        + 0.5 * shape.response(np.arange(80) / 4 - 8)
        + np.random.default_rng(0).normal(0, 0.01, 80)
    )
    q, counts = np.full(80, 10.0), []
    for _ in range(8):
        start = smoother.Estimate(np.array([2.0, 0, 0, 0]), np.diag([1.0, 0, 0, 0]))
        u_us, _ = smoother.smooth(system, start, y_us, np.zeros(80, bool), q)
        q = smoother.reweight(u_us, 0.01, 0.3)
        counts.append(np.count_nonzero(np.abs(u_us) > 0.002))
    assert counts[0] > 50
    assert counts[-1] <= 5
    assert u_us.argmax() == 33  # an impulse at tick 32
    assert u_us[31:36].sum() == pytest.approx(0.5, rel=0.05)


class FloatTwin:
    """Stands beside each integer pass with its own filter and drive, so that any drift adds up.

    Only the samples, the flags, the noise estimate and the call to relearn the slope are shared.
    """

    def __init__(self, chosen):
        self.tuning, self.space = chosen.tuning, state_space(chosen.shape, chosen.tuning)
        self.system = smoother.full_system(self.space)
        modes = constants.FIRST_VARIANCE_TICKS * self.space.mode_noise
        self.start = smoother.Estimate(np.zeros(4), np.diag([0, *modes]))
        self.u_us, self.pairs = np.zeros(1), []
        self.integer_smooth = integer_core.smooth

    def smooth(self, state, params, zeros, profile, keep_tick):
        ticks, old = state.ticks, state.smoothed
        if state.filter.mode_mode_q18[-1] == constants.RELEARN_Q18:  # set as ticks were released
            self.start.p[-1, -1] = constants.RELEARN_Q18 / 2**18
        flags = np.array(state.flags[1 : ticks + 1])
        unlinked, broken = flags & constants.UNLINKED != 0, flags & constants.BROKEN != 0
        sd_us = (noise(state) + self.tuning.misfit * state.activity_us_q20) / 2**20
        q = np.full(ticks, self.tuning.first_weight, float)
        q[:old] = smoother.reweight(self.u_us, sd_us, self.tuning.sharpness)[1:]
        q[max(old - profile.hop_ticks, 0) : old] += self.tuning.young_weight
        q[unlinked] = self.tuning.first_weight
        q = np.minimum(q, params.dynamics.largest_weight_q8 / 256)
        y_us = np.array(state.eda_us_q20[1 : ticks + 1]) / 2**20
        u_us, filtered = smoother.smooth(self.system, self.start, y_us, broken, q)
        u_us[unlinked] = 0
        self.integer_smooth(state, params, zeros, profile, keep_tick)
        self.u_us = np.append(self.u_us[0], u_us)[keep_tick:]
        if keep_tick:
            self.start = filtered[keep_tick - 1]
            self.pairs += [(u_us[k], state.drive_us_q20[k + 1] / 2**20) for k in range(keep_tick)]


@pytest.mark.parametrize(
    ("profile", "share"), [("offline", 0.01), ("wearable", 0.01), ("tiny", 0.03)]
)
def test_the_integer_drive_stays_near_the_float_one(profile, share):
    """Within 0.001 uS plus a share of the largest drive, in all but one tick in 500.

    Weights have 8 fractional bits, the reciprocal errs by 1 part in 4,000, and `tiny` stores 16-bit
    gains. No bound holds for every tick, since reweighting can tip a marginal burst either way.
    """
    beyond = []
    for seed, (model, personal, noise_us) in enumerate(
        product(MODELS, [False, True], [0.001, 0.02] * 2)
    ):
        chosen = Settings(profile, MODELS[model](), personal=personal)
        made = simulate(90, model=chosen.shape, bursts_per_min=10, noise_us=noise_us, seed=seed)
        twin, core = FloatTwin(chosen), integer_core.Core(chosen)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(integer_core, "smooth", twin.smooth)
            for value in made.eda_us:
                core.push(round(value * 2**20))
        exact_us, rounded_us = np.transpose(twin.pairs)
        assert exact_us.max() > 0.03
        beyond.extend(np.abs(rounded_us - exact_us) > 0.001 + share * exact_us.max())
    assert np.mean(beyond) <= 0.002, np.mean(beyond)
