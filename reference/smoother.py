"""The IRLS smoother in floating point: the mathematics that the integer core is held to.

Amin and Faghih (2022) minimise the misfit plus a concave penalty on the drive u (Eq. 6) by turns:
smooth with a Gaussian prior of variance q[k] on each u[k], then set q from u (Eq. 10). Since u is
a scalar, the disturbance smoother does the first step with no matrix inverse.

Variances are in units of the noise's variance, so only `reweight` needs the noise's size.
"""

from typing import NamedTuple

import numpy as np

from poral.reference.statespace import MODES, StateSpace
from poral.reference.units import Bools, Floats


class System(NamedTuple):
    """x[k] = A x[k-1] + w[k] and y[k] = C x[k] + v[k], with cov(w[k]) = q[k] `burst` + `slow`."""

    a: Floats
    c: Floats
    burst: Floats
    slow: Floats
    readout: Floats


class Estimate(NamedTuple):
    x: Floats
    p: Floats


def full_system(space: StateSpace) -> System:
    """Write out all four states: the conductance, then the step of each mode."""
    enter = np.vstack([np.ones(MODES), np.eye(MODES)])  # what moves a mode moves the conductance
    c = np.eye(MODES + 1)[0]
    slow = enter @ np.diag(space.mode_noise) @ enter.T + space.level_noise * np.outer(c, c)
    a = np.column_stack([c, enter @ space.a])
    return System(a, c, enter @ space.burst @ enter.T, slow, enter @ space.readout)


def predict(system: System, estimate: Estimate, q: float) -> Estimate:
    x, p = estimate
    return Estimate(system.a @ x, system.a @ p @ system.a.T + q * system.burst + system.slow)


def update(
    system: System, estimate: Estimate, y_us: float, broken: bool
) -> tuple[Estimate, Floats, float]:
    """The new estimate, the gain g, and the innovation over its variance, s."""
    (x, p), c = estimate, system.c
    innovation_us = y_us - c @ x
    if broken:  # the limit of an infinite step in the level: only the level learns from y
        others = np.eye(c.size) - np.outer(c, c)
        return Estimate(x + c * innovation_us, others @ p @ others + np.outer(c, c)), c, 0.0
    f = c @ p @ c + 1
    g = p @ c / f
    return Estimate(x + g * innovation_us, p - f * np.outer(g, g)), g, float(innovation_us / f)


def smooth(
    system: System, start: Estimate, y_us: Floats, broken: Bools, q: Floats
) -> tuple[Floats, list[Estimate]]:
    """The posterior mean of u, and the filter's estimate after each tick."""
    estimate, filtered, forward = start, [], []
    for k in range(y_us.size):
        estimate, g, s = update(system, predict(system, estimate, q[k]), y_us[k], broken[k])
        filtered.append(estimate)
        forward.append((g, s))
    r, u_us = np.zeros(system.c.size), np.zeros(y_us.size)
    for k, (g, s) in reversed(list(enumerate(forward))):
        r = system.a.T @ r
        r += system.c * (s - g @ r)
        u_us[k] = q[k] * system.readout @ r
    return u_us, filtered


def reweight(u_us: Floats, sd_us: float, sharpness: float) -> Floats:
    """q = max(u, 0)^(2 - p) / lambda, in the limit p = 0, which needs no root.

    Each u borrows half of each neighbour, since a burst is wider than a tick.
    """
    blurred_us = np.convolve(u_us, [0.5, 1, 0.5])[1:-1]
    return np.asarray(sharpness * (np.maximum(blurred_us, 0) / sd_us) ** 2)
