"""The physiological priors and constraints on the time constants (Eq. 15)."""

import numpy as np

from poral.reference.model import Valve
from poral.reference.units import Floats

ETA = 0.5
RISE_S = (0.2, 6.0)  # the paper's floor; the three ceilings are those of Valve
FAST_CEILING_S = 30.0
SLOW_CEILING_S = 600.0
FAST_OVER_RISE = 2.0  # beta_1
SLOW_OVER_FAST = 15.0  # beta_2

# The paper does not print these; they are the values in its authors' script.
MEANS_S = (0.65, 2.77, 120.0)
SDS_S = (0.21, 0.52, 80.0)
WEIGHTS = (30.0, 10.0, 0.2)  # rho


def shape_at(place: Floats) -> Valve:
    """Map the unit cube onto the constants that satisfy R theta <= s, so that bounds suffice."""
    rise_s = _between(*RISE_S, place[0])
    fast_s = _between(FAST_OVER_RISE * rise_s, FAST_CEILING_S, place[1])
    slow_s = _between(SLOW_OVER_FAST * fast_s, SLOW_CEILING_S, place[2])
    return Valve(rise_s, fast_s, slow_s, ETA)


def _between(low: float, high: float, share: float) -> float:
    return min(low + float(share) * (high - low), high)


def time_constants_s(shape: Valve) -> Floats:
    return np.array([shape.tau_rise_s, shape.tau_fast_s, shape.tau_slow_s])


def prior_residuals(shape: Valve) -> Floats:
    """Half the sum of their squares is the last term of Eq. 15."""
    return np.asarray(np.sqrt(WEIGHTS) * (time_constants_s(shape) - MEANS_S) / SDS_S)
