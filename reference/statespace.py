"""A model at 4 Hz, in the coordinates that make the smoother cheap.

The fourth state of the model is the resting level. Here the states are the conductance (the level
plus everything that bursts have added) and the step that each of the three modes makes in a tick:

    m[k] = A m[k-1] + B u[k]
    y[k] = y[k-1] + sum(m[k])

So C picks out one state, A is diagonal or nearly, and no state grows with the level. u[k] is an
impulse at tick k - 1, scaled so that a unit burst peaks at 1, and the discretisation is exact.
"""

from typing import NamedTuple

import numpy as np

from poral.reference.model import Complexes, Model
from poral.reference.tuning import Tuning
from poral.reference.units import TICK_S, Floats

MODES = 3
RISE_NOISE = 2e-5  # a few steps of the integer covariance, so that rounding leaves it positive


class StateSpace(NamedTuple):
    """The covariance that enters the modes in a tick is q[k] `burst` + diag(`mode_noise`)."""

    a: Floats
    b: Floats
    burst: Floats  # B B', plus what lets each burst's shape differ a little
    readout: Floats  # u[k] = q[k] readout r[k]; it is B where the shape is exact
    mode_noise: Floats
    level_noise: float


def state_space(shape: Model, tuning: Tuning) -> StateSpace:
    poles, residues = shape.modes()
    decays = np.exp(poles * TICK_S)
    a = np.diag(decays.real)
    a[0, 1], a[1, 0] = -decays[0].imag, decays[0].imag
    b = _real_modes(poles, residues * (decays - 1) / shape.peak)
    spread = b.sum() * np.array([tuning.spread_rise, tuning.spread_fast, tuning.spread_slow])
    burst = b[:, None] * b + spread[:, None] * spread
    mode_noise = RISE_NOISE + np.array([0, tuning.fast_noise, tuning.slow_noise])
    readout = tuning.own_gain * b + tuning.spread_gain * spread
    return StateSpace(a, b, burst, readout, mode_noise, tuning.level_noise)


def phasic_input(shape: Model) -> Floats:
    """D in z[k] = A z[k-1] + D u[k], where sum(z) is the phasic curve."""
    poles, _ = shape.modes()
    return _real_modes(poles, shape.phasic_residues() * np.exp(poles * TICK_S) / shape.peak)


def _real_modes(poles: Complexes, modes: Complexes) -> Floats:
    """A conjugate pair becomes two real states that rotate, and still add up to the pair's sum."""
    if poles[0].imag == 0:
        return modes.real
    turned = modes[0] * (1 + 1j)
    return np.array([turned.real, turned.imag, modes[2].real])
