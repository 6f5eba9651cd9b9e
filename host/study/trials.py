"""The response to each stimulus, in the terms of Ledalab's continuous decomposition."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from poral.recording import Marker
from poral.reference.units import TICK_S, Floats
from poral.result import MIN_VALID_SHARE, Result
from poral.study.spans import Spans, count_bursts, marker_table

LEDALAB_COLUMNS = ["nSCR", "Latency", "AmpSum", "SCR", "ISCR", "PhasicMax", "Tonic"]

_IMPULSE_SD_S = 0.5  # about the width of an impulse in Ledalab's driver


def require_response_window(window_s: tuple[float, float]) -> None:
    start_s, stop_s = window_s
    if not (start_s >= -3600 and start_s + TICK_S <= stop_s <= 3600):
        raise ValueError(
            f"the response window is in seconds from the stimulus, lies within an hour of it and "
            f"lasts at least {TICK_S} s, so it cannot run from {start_s:g} to {stop_s:g}"
        )


def ledalab_driver_us(result: Result) -> Floats:
    """The driver on Ledalab's scale, where a burst has the area of its response.

    Ledalab's response has no slow tail. So it is the shape's phasic part, raised to the burst's
    whole amplitude, or the scale would depend on how much of that the fit gave to the tonic.
    """
    (poles, _), residues = result.shape.modes(), result.shape.phasic_residues()
    peak = (np.exp(np.outer(np.arange(0, 20, 0.02), poles)) @ residues).real.max()
    area_s = float(-(residues / poles).sum().real / peak)
    return np.where(result.valid, result.driver, 0) * (area_s / TICK_S)


def trial_table(
    result: Result, markers: Sequence[Marker], window_s: tuple[float, float]
) -> pd.DataFrame:
    require_response_window(window_s)
    table = marker_table(markers)
    onset_s = table["onset_s"].to_numpy()
    start_s, stop_s = onset_s + window_s[0], onset_s + window_s[1]
    spans = Spans(result, start_s, stop_s)
    # Ledalab's window includes both of its ends.
    count, amplitude_us, first_s = count_bursts(result, start_s - 1e-9, stop_s + 1e-9)
    driver_us = ledalab_driver_us(result)
    mean_us = np.maximum(spans.mean(driver_us[spans.ticks]), 0)
    largest_us = np.maximum(spans.reduce(np.maximum, _widened(driver_us)[spans.ticks]), 0)
    values = [
        count,
        first_s - onset_s,
        amplitude_us,
        mean_us,
        mean_us * spans.valid_share * (stop_s - start_s),
        largest_us,
        spans.mean(result.tonic_us[spans.ticks]),
    ]
    scores = pd.DataFrame(dict(zip(LEDALAB_COLUMNS, values, strict=True))).astype({"nSCR": "Int64"})
    scores.loc[spans.valid_share < MIN_VALID_SHARE] = np.nan
    return table.assign(valid_share=spans.valid_share).join(scores)


def _widened(driver_us: Floats) -> Floats:
    """A sparse driver's height depends on how a burst falls across ticks; this one's does not."""
    reach = round(4 * _IMPULSE_SD_S / TICK_S)
    bell = np.exp(-((np.arange(-reach, reach + 1) * TICK_S / _IMPULSE_SD_S) ** 2) / 2)
    return np.convolve(driver_us, bell / bell.sum())[reach:-reach]
