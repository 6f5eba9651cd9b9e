"""What an analysis returns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from poral.recording import Marker
from poral.reference.model import Model
from poral.reference.units import Bools, Flag, Floats

if TYPE_CHECKING:  # the methods import these when they are called, so that start-up stays short
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from poral.files import StrPath

    Markers: TypeAlias = Iterable[float | Sequence[float | str]] | DataFrame

RESPONSE_WINDOW_S = (1.0, 4.0)  # after a stimulus; Ledalab's default
MIN_VALID_SHARE = 0.5  # with less, a stretch's measures are blank

_REASONS = np.array(
    ["+".join(str(flag.name).lower() for flag in Flag(bits)) for bits in range(256)], dtype=object
)


@dataclass(frozen=True)
class Result:
    """The bursts of one recording, and its curves at 4 Hz."""

    events: NDArray[np.void]  # one row a burst: time_s, amplitude_us
    time_s: Floats
    eda_us: Floats  # the input at 4 Hz; NaN where it is missing
    tonic_us: Floats
    phasic_us: Floats
    driver: Floats  # nerve activity in each tick, as the peak in uS of the response that it causes
    threshold_us: Floats  # the smallest burst that would have been reported
    flags: NDArray[np.uint8]  # bits of poral.Flag
    shape: Model  # the response that one burst was taken to cause
    settings: dict[str, str | float | bool]  # everything else that decided the result
    markers: tuple[Marker, ...] = ()

    @property
    def valid(self) -> Bools:
        return np.asarray(self.flags == 0)

    @property
    def reason(self) -> NDArray[np.object_]:
        """Why each tick is not valid, such as "no_contact"; empty where it is."""
        return _REASONS[self.flags]

    @property
    def residual_us(self) -> Floats:
        return self.eda_us - self.tonic_us - self.phasic_us

    def summary(self) -> dict[str, Any]:
        """The whole recording's measures, its fit, shape and settings, as in summary.json."""
        from poral.study.summary import summarise

        return summarise(self)

    def bursts(self) -> DataFrame:
        """`events`, with each response's onset, peak time, rise time and half-recovery time."""
        from poral.study.bursts import burst_table

        return burst_table(self)

    def trials(
        self,
        markers: Markers | None = None,
        response_window_s: tuple[float, float] = RESPONSE_WINDOW_S,
    ) -> DataFrame:
        """Ledalab's measures of the response to each marker (by default, the recording's own).

        A marker is an onset in seconds, (onset_s, label), or (onset_s, duration_s, label) whose
        label may be left out. A DataFrame has columns of those names.
        """
        from poral.study.trials import trial_table

        return trial_table(self, self._markers(markers), response_window_s)

    def periods(self, markers: Markers | None = None) -> DataFrame:
        """Burst rate, amplitudes and tonic level in each marker that has a duration."""
        from poral.study.periods import period_table

        return period_table(self, self._markers(markers))

    def windows(self, length_s: float) -> DataFrame:
        """The measures of `periods`, in back-to-back windows from the first sample."""
        from poral.study.periods import window_table

        return window_table(self, length_s)

    def conditions(
        self,
        markers: Markers | None = None,
        response_window_s: tuple[float, float] = RESPONSE_WINDOW_S,
    ) -> DataFrame:
        """A row for each label: its periods pooled over valid time, and its trials averaged."""
        from poral.study.conditions import condition_table

        return condition_table(self, self._markers(markers), response_window_s)

    def responses(self, markers: Markers | None = None) -> DataFrame:
        """The mean change in conductance around the stimuli of each label."""
        from poral.study.responses import response_table

        return response_table(self, self._markers(markers))

    def extra_tables(self) -> dict[str, DataFrame]:
        """What a subclass adds to the files: {"epochs": table} is written as epochs.csv."""
        return {}

    def to_frame(self) -> DataFrame:
        """The curves, a row for each tick, as in signals.csv."""
        from poral.study.frames import signal_frame

        return signal_frame(self)

    def to_neurokit(self) -> DataFrame:
        """The columns of NeuroKit2's `eda_process`, at 4 Hz."""
        from poral.study.frames import neurokit_frame

        return neurokit_frame(self)

    def plot(self, start_s: float = 0.0, stop_s: float | None = None) -> Figure:
        """Signal and tonic, phasic, bursts, markers and flagged stretches, in a pyplot figure."""
        from matplotlib import pyplot

        from poral.study.overview import draw_overview

        return draw_overview(pyplot.figure(), self, start_s, stop_s)

    def plot_responses(self, markers: Markers | None = None) -> Figure:
        """`responses`, with their standard errors, in a pyplot figure."""
        from matplotlib import pyplot

        from poral.study.charts import draw_responses

        return draw_responses(pyplot.figure(), self.responses(markers))

    def save(self, folder: StrPath) -> None:
        """Write the tables, figures and summary.json that `poral analyze` writes."""
        from poral.study.folder import save_result

        save_result(self, folder)

    @staticmethod
    def load(folder: StrPath) -> Result:
        """Read back a folder that `save` or a command wrote."""
        from poral.study.folder import load_result

        return load_result(folder)

    def _markers(self, given: Markers | None) -> list[Marker]:
        from poral.study.given import checked_markers

        return checked_markers(self.markers if given is None else given)
