"""The mean course of conductance around the stimuli of each condition."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from poral.recording import Marker
from poral.reference.units import TICK_S
from poral.result import Result
from poral.study.spans import marker_table

LONGEST_STIMULUS_S = 20.0  # a marker that lasts longer is a period, and is left out

_SINCE_S = np.arange(-2, 12 + TICK_S, TICK_S)


def response_table(result: Result, markers: Sequence[Marker]) -> pd.DataFrame:
    stimuli = marker_table([m for m in markers if m.duration_s <= LONGEST_STIMULUS_S])
    when_s = stimuli["onset_s"].to_numpy()[:, None] + _SINCE_S
    eda_us = np.where(result.valid, result.eda_us, np.nan)
    curves_us = np.interp(when_s, result.time_s, eda_us, left=np.nan, right=np.nan)
    curves_us -= curves_us[:, (_SINCE_S >= -1) & (_SINCE_S <= 0)].mean(axis=1, keepdims=True)
    whole = np.isfinite(curves_us).all(axis=1)  # a trial that came and went would make a step
    points = pd.DataFrame(
        {
            "label": stimuli["label"][whole].repeat(_SINCE_S.size),
            "time_s": np.tile(_SINCE_S, whole.sum()),
            "mean_us": curves_us[whole].ravel(),
        }
    )
    return average_responses(points)


def average_responses(points: pd.DataFrame) -> pd.DataFrame:
    """Over trials, or over the means of several recordings."""
    groups = points.groupby(["label", "time_s"])["mean_us"]
    return groups.agg(n="count", mean_us="mean", sem_us="sem").reset_index()
