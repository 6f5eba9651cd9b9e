"""Sums over many stretches of a recording at once, counting valid ticks only."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from poral.recording import Marker
from poral.reference.units import TICK_HZ, Floats
from poral.result import Result


def marker_table(markers: Sequence[Marker]) -> pd.DataFrame:
    table = pd.DataFrame(markers, columns=list(Marker._fields))
    return table.astype({"onset_s": float, "duration_s": float, "label": str})


def ratio(above: ArrayLike, below: ArrayLike) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(np.divide(above, np.where(np.greater(below, 0), below, np.nan)))


class Spans:
    """The valid ticks in each stretch, from its start up to but not including its stop."""

    def __init__(self, result: Result, start_s: Floats, stop_s: Floats) -> None:
        first, end = np.ceil(np.round(np.array([start_s, stop_s]) * TICK_HZ, 6))
        expected = end - first  # time outside the recording counts as not valid
        valid_ticks = np.flatnonzero(result.valid)
        low, high = np.searchsorted(valid_ticks, np.array([first, end]).astype(int))
        self.size = high - low
        self.valid_share = self.size / np.maximum(expected, 1)
        self._offset = np.cumsum(self.size) - self.size
        self.ticks = valid_ticks[
            np.arange(self.size.sum()) + np.repeat(low - self._offset, self.size)
        ]

    def reduce(self, operation: np.ufunc, per_tick: Floats) -> Floats:
        """Sum or maximum, say, of each stretch; zero where it has no valid tick."""
        reduced, filled = np.zeros(self.size.size), self.size > 0
        reduced[filled] = operation.reduceat(per_tick, self._offset[filled])
        return reduced

    def mean(self, per_tick: Floats) -> Floats:
        return ratio(self.reduce(np.add, per_tick), self.size)


def count_bursts(result: Result, start_s: Floats, stop_s: Floats) -> tuple[Floats, Floats, Floats]:
    """How many bursts lie in each stretch, their summed amplitude, and the first one's time."""
    time_s = result.events["time_s"]
    low, high = np.searchsorted(time_s, np.array([start_s, stop_s]))
    running_us = np.r_[0, np.cumsum(result.events["amplitude_us"])]
    first_s = np.where(high > low, np.r_[time_s, np.nan][low], np.nan)
    return (high - low).astype(float), running_us[high] - running_us[low], first_s
