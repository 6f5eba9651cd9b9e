"""The timing of each burst's response, scored trough to peak on the signal itself.

The modelled responses of all other bursts are first taken out of the signal, so a response that
rides on another one is scored as if it stood alone.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from poral.reference.units import TICK_HZ, TICK_S, Floats
from poral.result import Result

TIMING_COLUMNS = ["onset_s", "peak_time_s", "rise_time_s", "half_recovery_s", "measured"]

_STEP_S = TICK_S / 2
_SINCE_S = np.arange(-1, 40, _STEP_S)  # where a response is looked at, from its burst
_COLUMNS = np.arange(_SINCE_S.size)
_TROUGH = _SINCE_S <= -0.5  # a mean, because the lowest of several noisy points is too low
_ONSET_SHARE = 0.05  # of the rise from trough to peak
_RIVAL_SHARE = 0.5  # a later burst this large hides the rest of the response
_CHUNK = 2000  # bursts at a time


def burst_table(result: Result) -> pd.DataFrame:
    time_s, amplitude_us = result.events["time_s"], result.events["amplitude_us"]
    timing_s = np.empty((3, time_s.size))  # onset, peak and half recovery, from the burst
    if time_s.size:
        remainder_us = _remainder_us(result)
        for start in range(0, time_s.size, _CHUNK):
            rows = slice(start, start + _CHUNK)
            curves = _own_curves(result, remainder_us, time_s[rows], amplitude_us[rows])
            timing_s[:, rows] = _score(curves, _latest_peak_s(result))
    measured = np.isfinite(timing_s[1])
    typical_s = _score(result.shape.response(_SINCE_S)[None], _latest_peak_s(result))
    timing_s[:2, ~measured] = typical_s[:2]
    onset_s, peak_s, half_s = time_s + timing_s
    onset_s = np.maximum(onset_s, 0)
    timing = [onset_s, peak_s, peak_s - onset_s, half_s - peak_s, measured]
    return pd.DataFrame(result.events).assign(**dict(zip(TIMING_COLUMNS, timing, strict=True)))


def _latest_peak_s(result: Result) -> float:
    return float(2 * _SINCE_S[result.shape.response(_SINCE_S).argmax()] + 3)


def _remainder_us(result: Result) -> Floats:
    """The signal without any burst's modelled response, lightly smoothed; NaN where not valid."""
    size, lead = result.time_s.size, 2 * TICK_HZ
    lasts_s = 10 / -result.shape.modes()[0].real.max()
    kernel = result.shape.response(np.arange(-lead, min(lasts_s * TICK_HZ, size)) * TICK_S)
    late, tick = np.modf(np.clip(result.events["time_s"] * TICK_HZ, 0, size))
    shares_us = np.r_[1 - late, late] * np.tile(result.events["amplitude_us"], 2)
    impulses_us = np.bincount(np.r_[tick, tick + 1].astype(int), shares_us)
    padded = 1 << (size + kernel.size).bit_length()
    spectrum = np.fft.rfft(impulses_us, padded) * np.fft.rfft(kernel, padded)
    modelled_us = np.fft.irfft(spectrum)[lead : lead + size]
    remainder_us = np.where(result.valid, result.eda_us - modelled_us, np.nan)
    smooth_us = np.convolve(np.r_[np.nan, remainder_us, np.nan], np.array([1, 2, 3, 2, 1]) / 9)[
        3:-3
    ]
    return np.where(np.isnan(smooth_us), remainder_us, smooth_us)


def _own_curves(
    result: Result, remainder_us: Floats, time_s: Floats, amplitude_us: Floats
) -> Floats:
    """A row for each burst, in units of its amplitude; NaN from where it cannot be seen."""
    when_s = time_s[:, None] + _SINCE_S
    near = slice(max(0, int(when_s.min() * TICK_HZ)), int(when_s.max() * TICK_HZ) + 2)
    curves = np.interp(when_s, result.time_s[near], remainder_us[near], right=np.nan)
    curves = curves / amplitude_us[:, None] + result.shape.response(_SINCE_S)
    begun = np.searchsorted(result.events["time_s"], when_s, side="right") - 1
    rival = (result.events["time_s"][begun] > time_s[:, None]) & (_SINCE_S > 0)
    rival &= result.events["amplitude_us"][begun] >= _RIVAL_SHARE * amplitude_us[:, None]
    hidden = np.logical_or.accumulate(rival | np.isnan(curves), axis=1)
    return np.where(hidden, np.nan, curves)


def _score(curves: Floats, latest_peak_s: float) -> Floats:
    """Onset, peak and half-recovery times of each row; NaN where the curve does not show them."""
    rows = np.arange(len(curves))
    curves = curves - curves[:, _TROUGH].mean(axis=1, keepdims=True)
    searched = (_SINCE_S > 0) & (latest_peak_s > _SINCE_S) & np.isfinite(curves)
    peak = np.where(searched, curves, -np.inf).argmax(axis=1)
    before, height, after = (curves[rows, peak + step] for step in (-1, 0, 1))
    # A summit of about the burst's size, and not just the end of the stretch that was searched.
    seen = searched[rows, peak] & (before < height) & (after <= height)
    seen &= (height > 0.5) & (height < 2)
    curves = curves / np.where(seen, height, np.nan)[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        vertex = (before - after) / (before - 2 * height + after) / 2
    low = (peak[:, None] > _COLUMNS) & (curves <= _ONSET_SHARE)
    onset_s = _crossing_s(curves, np.where(low, _COLUMNS, 0).max(axis=1), _ONSET_SHARE)
    halved = (peak[:, None] < _COLUMNS) & (curves <= 0.5)
    half_s = _crossing_s(curves, halved.argmax(axis=1) - 1, 0.5)
    half_s[~halved.any(axis=1)] = np.nan
    return np.where(seen, [onset_s, _SINCE_S[peak] + vertex * _STEP_S, half_s], np.nan)


def _crossing_s(curves: Floats, column: NDArray[np.intp], level: float) -> Floats:
    """When each row passes `level`, which it does between `column` and the next."""
    rows = np.arange(len(curves))
    first, second = curves[rows, column], curves[rows, column + 1]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(_SINCE_S[column] + (level - first) / (second - first) * _STEP_S)
