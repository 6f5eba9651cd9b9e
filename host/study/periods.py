"""Burst rate, amplitudes and tonic level over periods and fixed windows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from poral.recording import Marker
from poral.reference.units import TICK_S, Floats, require_within
from poral.result import MIN_VALID_SHARE, Result
from poral.study.spans import Spans, count_bursts, marker_table, ratio


def period_table(result: Result, markers: Sequence[Marker]) -> pd.DataFrame:
    table = marker_table([marker for marker in markers if marker.duration_s > 0])
    start_s = table["onset_s"].to_numpy()
    return table.join(measures(totals(result, start_s, start_s + table["duration_s"].to_numpy())))


def require_window(length_s: float) -> None:
    require_within("the window's length in seconds", length_s, 1, 1e7)


def window_table(result: Result, length_s: float) -> pd.DataFrame:
    require_window(length_s)
    end_s = result.time_s.size * TICK_S
    edges_s = np.r_[np.arange(0, end_s, length_s), end_s]
    table = pd.DataFrame({"onset_s": edges_s[:-1], "duration_s": np.diff(edges_s)})
    return table.join(measures(totals(result, edges_s[:-1], edges_s[1:])))


def totals(result: Result, start_s: Floats, stop_s: Floats) -> pd.DataFrame:
    """A row for each stretch, of quantities that add up when stretches are pooled."""
    spans = Spans(result, start_s, stop_s)
    count, amplitude_us, _ = count_bursts(result, start_s, stop_s)
    tonic_us, time_s = result.tonic_us[spans.ticks], result.time_s[spans.ticks]
    time_s -= np.repeat(spans.mean(time_s), spans.size)
    return pd.DataFrame(
        {
            "duration_s": stop_s - start_s,
            "valid_s": (stop_s - start_s) * spans.valid_share,
            "bursts": count,
            "amplitude": amplitude_us,
            "ticks": spans.size,
            "tonic": spans.reduce(np.add, tonic_us),
            "time_tonic": spans.reduce(np.add, time_s * tonic_us),
            "time_time": spans.reduce(np.add, time_s * time_s),
        }
    )


def measures(total: pd.DataFrame, min_valid_share: float = MIN_VALID_SHARE) -> pd.DataFrame:
    share = ratio(total["valid_s"], total["duration_s"])
    table = pd.DataFrame(
        {
            "n_bursts": total["bursts"].astype("Int64"),
            "bursts_per_min": 60 * ratio(total["bursts"], total["valid_s"]),
            "amplitude_sum_us": total["amplitude"],
            "amplitude_mean_us": ratio(total["amplitude"], total["bursts"]),
            "tonic_mean_us": ratio(total["tonic"], total["ticks"]),
            "tonic_slope_us_per_min": 60 * ratio(total["time_tonic"], total["time_time"]),
        }
    )
    table.loc[~((share.round(9) >= min_valid_share) & (share > 0))] = np.nan
    table.insert(0, "valid_share", share)
    table.insert(0, "valid_s", total["valid_s"])
    return table
