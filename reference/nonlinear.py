"""The valve as Amin and Faghih first state it, with a pore that opens under pressure."""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import expit, logit

from poral.reference.model import Valve
from poral.reference.units import Floats, require_within


def respond_nonlinear(
    model: Valve, times_s: Floats, amplitudes_us: Floats, size: int, rate_hz: float, alpha: float
) -> Floats:
    """Eq. 1 to 3 at `size` samples from time zero, with eta_p = S(alpha x1 + beta).

    `alpha` is in 1/uS. Beta is such that an empty duct has the model's eta, and an amplitude is
    the peak that the burst would cause in the linear model: alpha = 0 gives `simulate.respond`.
    """
    require_within("alpha", alpha, 0, 1000)
    beta = logit(1 - model.eta)

    def slopes(_: float, x: Floats) -> Floats:
        outflow = x[0] / model.tau_rise_s
        through_pore = expit(alpha * x[0] + beta) * outflow
        return np.array(
            [
                -outflow,
                through_pore - x[1] / model.tau_fast_s,
                outflow - through_pore - x[2] / model.tau_slow_s,
            ]
        )

    sample_s = np.arange(size) / rate_hz
    end_s = size / rate_hz
    bursts = sorted(burst for burst in zip(times_s, amplitudes_us, strict=True) if burst[0] < end_s)
    total_us = np.zeros(size)
    state = np.zeros(3)
    for index, (start_s, amplitude_us) in enumerate(bursts):
        stop_s = bursts[index + 1][0] if index + 1 < len(bursts) else end_s
        state[0] += amplitude_us / model.peak
        if stop_s > start_s:
            first, last = np.searchsorted(sample_s, [start_s, stop_s])
            wanted_s = np.append(sample_s[first:last], stop_s)
            path = solve_ivp(
                slopes, (start_s, stop_s), state, t_eval=wanted_s, rtol=1e-8, atol=1e-10
            )
            total_us[first:last] = path.y[1, :-1] + path.y[2, :-1]
            state = path.y[:, -1]
    return total_us
