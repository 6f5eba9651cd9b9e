"""The baseline that the paper compares with: responses scored from trough to peak."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from poral.reference.units import TICK_S, Bools, Floats, runs_of

_SMOOTHING_S = 0.25
_RISING_US_PER_S = 0.01  # any slower is drift


def trough_to_peak(eda_us_at_4_hz: Floats, valid: Bools) -> tuple[Floats, Floats]:
    """The time of the trough and the height of every rise that lies wholly on valid ticks."""
    smooth_us = np.full(valid.size, np.nan)
    for first, stop in runs_of(valid):
        run_us = eda_us_at_4_hz[first:stop]
        smooth_us[first:stop] = gaussian_filter1d(run_us, _SMOOTHING_S / TICK_S, mode="nearest")
    troughs, peaks = runs_of(np.diff(smooth_us) > _RISING_US_PER_S * TICK_S).T
    padded = np.pad(valid, 1)
    whole = padded[troughs] & padded[peaks + 2]
    return troughs[whole] * TICK_S, (smooth_us[peaks] - smooth_us[troughs])[whole]
