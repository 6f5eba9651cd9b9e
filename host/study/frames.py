"""A result's curves as DataFrames."""

import numpy as np
import pandas as pd

from poral.reference.units import TICK_HZ, Floats
from poral.result import Result

CURVES = ["time_s", "eda_us", "tonic_us", "phasic_us", "residual_us", "driver", "threshold_us"]


def signal_frame(result: Result) -> pd.DataFrame:
    return pd.DataFrame({name: getattr(result, name) for name in [*CURVES, "valid", "reason"]})


def neurokit_frame(result: Result) -> pd.DataFrame:
    bursts, size = result.bursts(), result.time_s.size
    onset_s, peak_s, recovery_s = (
        bursts[name].to_numpy() for name in ("onset_s", "peak_time_s", "half_recovery_s")
    )

    def marks(time_s: Floats, values: Floats | float) -> Floats:
        """Zero, but for each value at the tick nearest to its time."""
        known, column = np.isfinite(time_s), np.zeros(size)
        ticks = np.minimum(np.round(time_s[known] * TICK_HZ).astype(int), size - 1)
        column[ticks] = np.broadcast_to(values, time_s.shape)[known]
        return column

    peaks = marks(peak_s, 1)
    return pd.DataFrame(
        {
            "EDA_Raw": result.eda_us,
            "EDA_Clean": result.tonic_us + result.phasic_us,
            "EDA_Tonic": result.tonic_us,
            "EDA_Phasic": result.phasic_us,
            "SCR_Onsets": marks(onset_s, 1).astype(int),
            "SCR_Peaks": peaks.astype(int),
            "SCR_Height": np.where(peaks, result.phasic_us, 0),
            "SCR_Amplitude": marks(peak_s, bursts["amplitude_us"].to_numpy()),
            "SCR_RiseTime": marks(peak_s, bursts["rise_time_s"].to_numpy()),
            "SCR_Recovery": marks(peak_s + recovery_s, 1).astype(int),
            "SCR_RecoveryTime": marks(peak_s, recovery_s),
        }
    )
