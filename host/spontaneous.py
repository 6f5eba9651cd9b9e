"""Spontaneous fluctuations, counted by the dynamic causal model of Bach et al. (2011)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poral.analysis import analyze
from poral.inputs import Spans, checked_source
from poral.person import Person, settings_for
from poral.recording import Recording
from poral.reference.dcm import EPOCH_S, invert_recording, trough_to_peak
from poral.reference.model import ThirdOrder
from poral.reference.settings import CONTACT_FLOOR_US
from poral.reference.units import TICK_HZ, TICK_S, Bools, Flag, Floats
from poral.result import MIN_VALID_SHARE, Result

if TYPE_CHECKING:
    from pandas import DataFrame

THRESHOLD_US = 0.1  # the paper's
_COUNTS = ("n_bursts", "n_conventional")
_MEASURES = ("n_bursts", "bursts_per_min", "n_conventional", "free_energy")
EPOCH = np.dtype([(name, float) for name in ("start_s", "duration_s", "valid_s", *_MEASURES)])
_LENT_LEVEL_US = 5.0


@dataclass(frozen=True, kw_only=True)
class DcmResult(Result):
    """`events` also has time_sd_s and amplitude_sd_us. The curves include the smaller bursts."""

    epochs: NDArray[np.void]  # one row for each 60 s; NaN measures if under half is valid

    @property
    def fitted_us(self) -> Floats:
        return self.tonic_us + self.phasic_us

    def extra_tables(self) -> dict[str, DataFrame]:
        from pandas import DataFrame

        return {"epochs": DataFrame(self.epochs).astype(dict.fromkeys(_COUNTS, "Int64"))}


def dcm(
    eda_us: Recording | ArrayLike,
    rate_hz: float | None = None,
    *,
    params: Person | None = None,
    min_amplitude_us: float = THRESHOLD_US,
    contact_floor_us: float = CONTACT_FLOOR_US,
    exclude: Spans = (),
) -> DcmResult:
    """Count the bursts of `min_amplitude_us` or more in each minute, with their posterior SDs.

    The response has the paper's shape, unless `params` gives another of the third-order model.
    `exclude` lists (start_s, stop_s) stretches to flag. NaN is a missing sample.
    """
    shape = checked_shape(params, min_amplitude_us, contact_floor_us)
    recording = checked_source(eda_us, rate_hz).recording
    recording = replace(recording, eda_us=np.asarray(recording.eda_us, dtype=float))
    published = Person(ThirdOrder(shape.stretch), fitted=False)  # the core takes no other
    first = _first_look(recording, published, contact_floor_us, list(exclude))
    start = first.events["time_s"], first.events["amplitude_us"]
    found = invert_recording(recording.eda_us, recording.rate_hz, first.valid, *start, shape)
    flags = first.flags.copy()
    flags[first.valid & np.isnan(found.tonic_us)] = Flag.SCRAP.value
    valid = flags == 0
    events = found.bursts[found.bursts["amplitude_us"] >= min_amplitude_us]
    troughs_s, heights_us = trough_to_peak(first.eda_us, valid)
    conventional_s = troughs_s[heights_us >= min_amplitude_us]
    return DcmResult(
        events=events,
        time_s=first.time_s,
        eda_us=first.eda_us,
        tonic_us=found.tonic_us,
        phasic_us=found.phasic_us,
        driver=found.driver,
        threshold_us=np.full(valid.size, float(min_amplitude_us)),
        flags=flags,
        shape=shape,
        settings={
            **first.settings,
            "method": "dcm",
            "min_amplitude_us": float(min_amplitude_us),
            "fitted": params is not None and params.fitted,
        },
        markers=first.markers,
        epochs=_epochs(valid, events["time_s"], conventional_s, found.free_energy),
    )


def checked_shape(
    params: Person | None, min_amplitude_us: float, contact_floor_us: float
) -> ThirdOrder:
    """The response to use. Options that `analyze` would refuse are refused."""
    shape = ThirdOrder()
    if isinstance(params, Person) and isinstance(params.shape, ThirdOrder):
        shape, params = params.shape, None  # any coefficients will do here, unlike in the core
    settings_for("offline", TICK_HZ, ThirdOrder.name, params, min_amplitude_us, contact_floor_us)
    return shape


def _first_look(recording: Recording, person: Person, floor_us: float, exclude: Spans) -> Result:
    """The smoother's flags and bursts.

    Data like the paper's, high-passed or with the minimum taken off, rest at zero as if there were
    no contact. They are told apart by leaving zero as a response does, and never with a jump.
    """

    def look(level_us: float) -> Result:
        lifted = replace(recording, eda_us=recording.eda_us + level_us) if level_us else recording
        seen = analyze(lifted, params=person, contact_floor_us=floor_us, exclude=exclude)
        settings = {**seen.settings, "level_removed": bool(level_us)}
        return replace(seen, eda_us=seen.eda_us - level_us, settings=settings)

    samples_us = recording.eda_us
    lowest_us = samples_us.min(where=np.isfinite(samples_us), initial=np.inf)
    # An open circuit reads exactly zero often, and an E4 does so in its first sample.
    touches_zero = lowest_us < 0 or (np.count_nonzero(samples_us == 0) == 1 and samples_us[0] != 0)
    if touches_zero and np.any(samples_us > floor_us):
        lifted = look(_LENT_LEVEL_US - lowest_us)
        near_zero = np.convolve(lifted.eda_us < floor_us, np.ones(3, dtype=bool))[1:-1]
        if floor_us == 0 or not np.any(lifted.flags[near_zero] & Flag.JUMP.value):
            return lifted
    return look(0)


def _epochs(
    valid: Bools, bursts_s: Floats, conventional_s: Floats, free_energy: Floats
) -> NDArray[np.void]:
    epochs = np.zeros(free_energy.size, EPOCH)
    edges_s = EPOCH_S * np.arange(epochs.size + 1)
    epochs["start_s"] = edges_s[:-1]
    epochs["duration_s"] = np.diff(np.minimum(edges_s, valid.size * TICK_S))
    epochs["valid_s"] = np.diff(np.searchsorted(np.flatnonzero(valid) * TICK_S, edges_s)) * TICK_S
    epochs["n_bursts"] = np.diff(np.searchsorted(bursts_s, edges_s))
    epochs["n_conventional"] = np.diff(np.searchsorted(conventional_s, edges_s))
    valid_min = np.where(epochs["valid_s"] > 0, epochs["valid_s"] / 60, np.nan)
    epochs["bursts_per_min"] = epochs["n_bursts"] / valid_min
    epochs["free_energy"] = free_energy
    for name in _MEASURES:
        epochs[name][epochs["valid_s"] < MIN_VALID_SHARE * epochs["duration_s"]] = np.nan
    return epochs
