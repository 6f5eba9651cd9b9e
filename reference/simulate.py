"""Recordings with known bursts, from either model."""

from dataclasses import dataclass

import numpy as np

from poral.reference.model import Model, Valve
from poral.reference.units import TICK_HZ, Floats, require_within

REFRACTORY_S = 1.0


@dataclass(frozen=True)
class Simulation:
    eda_us: Floats
    rate_hz: float
    burst_times_s: Floats
    burst_amplitudes_us: Floats


def respond(
    model: Model, times_s: Floats, amplitudes_us: Floats, size: int, rate_hz: float
) -> Floats:
    """The sum of the responses to the given bursts, at `size` samples from time zero."""
    poles, _ = model.modes()
    lasts_s = 14 / -poles.real.max()  # until under a millionth is left
    total_us = np.zeros(size)
    for time_s, amplitude_us in zip(times_s, amplitudes_us, strict=True):
        span_s = np.array([time_s - 6 * model.burst_sd_s, time_s + lasts_s])
        start, stop = np.clip(span_s * rate_hz, 0, size).astype(int)
        since_s = np.arange(start, stop) / rate_hz - time_s
        total_us[start:stop] += amplitude_us * model.response(since_s)
    return total_us


def draw_bursts(
    rng: np.random.Generator, duration_s: float, per_min: float, amplitude_us: float
) -> tuple[Floats, Floats]:
    """Times, a Poisson process with a refractory second, and log-normal amplitudes."""
    require_within("bursts_per_min", per_min, 0, 50)
    if per_min == 0:
        return np.empty(0), np.empty(0)
    waits_s = rng.exponential(60 / per_min - REFRACTORY_S, int(duration_s / REFRACTORY_S))
    times_s = np.cumsum(REFRACTORY_S + waits_s)
    times_s = times_s[times_s < duration_s]
    return times_s, amplitude_us * rng.lognormal(0, 0.6, times_s.size)


def simulate(
    duration_s: float = 300.0,
    rate_hz: float = TICK_HZ,
    *,
    model: Model | None = None,
    bursts_per_min: float = 6.0,
    amplitude_us: float = 0.3,
    level_us: float = 4.0,
    noise_us: float = 0.005,
    seed: int = 0,
) -> Simulation:
    """Random bursts on a resting level that sways by 2 %, with white noise.

    One seed gives the same skin at every rate.
    """
    require_within("rate_hz", rate_hz, 1, 5000)
    require_within("duration_s", duration_s, 1, 1e8 / rate_hz)
    require_within("noise_us", noise_us, 0, 10)
    rng = np.random.default_rng(seed)
    times_s, amplitudes_us = draw_bursts(rng, duration_s, bursts_per_min, amplitude_us)
    size = round(duration_s * rate_hz)
    eda_us = level_us + respond(model or Valve(), times_s, amplitudes_us, size, rate_hz)
    for period_s in (310, 730):
        turns = np.arange(size) / rate_hz / period_s + rng.uniform()
        eda_us += 0.01 * level_us * np.sin(2 * np.pi * turns)
    eda_us += noise_us * rng.standard_normal(size)
    return Simulation(eda_us, rate_hz, times_s, amplitudes_us)
