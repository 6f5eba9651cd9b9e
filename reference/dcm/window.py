"""The forward model of one window: Gaussian bursts through Eq. 1, on a baseline.

The parameters are the baseline's weights, then the bursts' amplitudes, then their times.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from poral.reference.dcm.laplace import Floor, Prior
from poral.reference.model import ThirdOrder
from poral.reference.units import Floats

AMPLITUDE_SD_US = 1.0
_TIME_SD_S = 1.0  # about where a burst was proposed
_LOG_ODDS_OF_A_BURST = -3.0
_LEVEL_SD_US = 10.0
_DRIFT_TOP_HZ = 0.25  # so little drift is this fast that it matters only to the SDs
_DRIFT_SD_US = 0.2  # at most, of the sine at 0.01 Hz in a minute
_FLOOR_REACH_S = 15.0  # on each side, for the local minimum
_FLOOR_SLACK_US = 0.1
_FLOOR_SD_US = 0.1
_TABLE_STEP_S = 0.005
_TABLE_SPAN_S = (-2.0, 90.0)


class Bursts(NamedTuple):
    times_s: Floats
    amplitudes_us: Floats


@lru_cache(maxsize=4)
def _table(shape: ThirdOrder) -> tuple[Floats, Floats]:
    """The closed form, and its steps. Looking it up is many times faster than a complex erfc."""
    values = shape.response(np.arange(*_TABLE_SPAN_S, _TABLE_STEP_S))
    values[0] = values[1]
    return values, np.diff(values, append=values[-1])


def responses(shape: ThirdOrder, burst_s: Floats, time_s: Floats) -> tuple[Floats, Floats]:
    """A row for each unit burst: its response at `time_s`, and the slope of that response."""
    values, steps = _table(shape)
    place = time_s / _TABLE_STEP_S - ((burst_s + _TABLE_SPAN_S[0]) / _TABLE_STEP_S)[:, None]
    index = place.astype(np.intp)
    step = steps.take(index, mode="clip")
    return values.take(index, mode="clip") + step * (place - index), step / _TABLE_STEP_S


class Window:
    """Valid samples, in order. The level may change at each of `breaks_s`."""

    def __init__(self, shape: ThirdOrder, time_s: Floats, eda_us: Floats, breaks_s: Floats) -> None:
        self.shape, self.time_s, self._breaks_s = shape, time_s, breaks_s
        self._lowest_us = eda_us.min()
        self._eda_us = eda_us - self._lowest_us
        self.span_s = float(time_s[-1] - time_s[0])
        self._drift_hz = np.arange(0.5, _DRIFT_TOP_HZ * self.span_s, 0.5) / self.span_s
        self._baseline = np.vstack([self._tonic_rows(time_s), self._earlier_rows(time_s)])
        self.fixed = len(self._baseline)  # parameters that belong to no burst
        # A drift whose slope takes a random walk has this spectrum.
        drift_sd_us = _DRIFT_SD_US * (0.01 / self._drift_hz) ** 2 / np.sqrt(self.span_s / 60)
        level_sd_us = np.full(2 + breaks_s.size, _LEVEL_SD_US)
        self._sd_us = np.concatenate([drift_sd_us, level_sd_us, np.full(3, AMPLITUDE_SD_US)])

    def tonic_floor(self) -> Floor:
        """The paper's baseline is the minimum, and this one may not sink far below it."""
        at_s = self.time_s[:: max(round(2 * self.time_s.size / self.span_s), 1)]
        near = np.abs(self.time_s - at_s[:, None]) <= _FLOOR_REACH_S
        lowest_us = np.where(near, self._eda_us, np.inf).min(axis=1) - _FLOOR_SLACK_US
        return Floor(self._tonic_rows(at_s).T / _FLOOR_SD_US, lowest_us / _FLOOR_SD_US)

    def _tonic_rows(self, time_s: Floats) -> Floats:
        """Slow sines, a straight line, and a step at each break."""
        since_s = time_s - self.time_s[0]
        sines = np.sin(2 * np.pi * np.outer(self._drift_hz, since_s))
        steps = time_s >= self._breaks_s[:, None]
        return np.vstack([sines, np.ones(time_s.size), since_s / 60, steps])

    def _earlier_rows(self, time_s: Floats) -> Floats:
        """The free solutions of Eq. 1, which are all that is left of bursts before the window."""
        poles, _ = self.shape.modes()
        modes = np.exp(np.outer(poles, time_s - self.time_s[0]))
        return np.asarray(np.where(poles.imag[:, None] < 0, modes.imag, modes.real))

    def bursts(self, theta: Floats) -> Bursts:
        amplitudes_us, times_s = theta[self.fixed :].reshape(2, -1)
        return Bursts(times_s, amplitudes_us)

    def theta(self, baseline: Floats, bursts: Bursts) -> Floats:
        return np.hstack([baseline[: self.fixed], bursts.amplitudes_us, bursts.times_s])

    def prior(self, times_s: Floats, floor: Floor) -> Prior:
        count = times_s.size
        sd = np.append(self._sd_us, np.repeat([AMPLITUDE_SD_US, _TIME_SD_S], count))
        mean = np.append(np.zeros(self.fixed + count), times_s)
        return Prior(mean, sd**-2, self._drift_hz.size, _LOG_ODDS_OF_A_BURST * count, floor)

    def linearise(self, theta: Floats) -> tuple[Floats, Floats]:
        times_s, amplitudes_us = self.bursts(theta)
        values, slopes = responses(self.shape, times_s, self.time_s)
        jacobian = np.concatenate([self._baseline, values, -amplitudes_us[:, None] * slopes])
        linear = self.fixed + times_s.size
        return self._eda_us - theta[:linear] @ jacobian[:linear], jacobian

    def fitted_us(self, theta: Floats, time_s: Floats) -> Floats:
        """The model's conductance at any times in the window."""
        unit_responses, _ = responses(self.shape, self.bursts(theta).times_s, time_s)
        rows = np.vstack([self._tonic_rows(time_s), self._earlier_rows(time_s), unit_responses])
        return np.asarray(self._lowest_us + theta[: len(rows)] @ rows)
