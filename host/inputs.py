"""Checking what a caller gives, and feeding it to the core in pieces of bounded size."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from poral.engine import Pieces
from poral.recording import Recording
from poral.reference.settings import RATES_HZ
from poral.reference.units import require_within

LONGEST_DAYS = 60
_PIECE_SAMPLES = 1 << 20
_PROBE_SAMPLES = 1000

Spans = Iterable[tuple[float, float]]


def checked_rate(rate_hz: object) -> float:
    if rate_hz is None:
        raise ValueError("the sampling rate is missing: give rate_hz, in samples a second")
    if isinstance(rate_hz, bool) or not isinstance(rate_hz, Real):
        raise ValueError(f"rate_hz must be a number of samples a second, not {rate_hz!r}")
    require_within("rate_hz (samples a second)", float(rate_hz), *RATES_HZ)
    return float(rate_hz)


def checked_samples(values: ArrayLike) -> NDArray[Any]:
    """One channel of numbers. A numeric array is not copied."""
    if isinstance(values, float):  # a stream's usual call
        return np.array([values])
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        samples = np.asarray(values)
        if samples.dtype.kind in "OUS":
            samples = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"eda_us must be numbers (for a file, use poral.read): {error}") from None
    if samples.dtype.kind not in "fiu":
        raise ValueError(f"eda_us must be real numbers, not {samples.dtype}")
    if samples.size != max(samples.shape, default=1) and samples.size:
        raise ValueError(f"eda_us must be one channel, not an array of shape {samples.shape}")
    return samples.reshape(-1)


def wrong_unit(samples: NDArray[Any]) -> str:
    """Why these cannot be microsiemens, or nothing if they can."""
    probe = samples[:: samples.size // _PROBE_SAMPLES + 1]
    low, high = np.fmin.reduce(probe), np.fmax.reduce(probe)
    if low > -0.6 and 1e-4 < high < 128:
        return ""
    probe = probe[np.isfinite(probe)]
    above = probe[probe >= 128]
    on_a_rail = 0 < above.size < probe.size and above.min() == above.max()
    if 2 * above.size > probe.size and not on_a_rail:
        cause = "are too large: they may be ohms, kilohms, nanosiemens or raw counts"
    elif 10 * np.count_nonzero(probe < -0.6) > probe.size:  # some wristbands read down to -0.5
        cause = "are negative too often: they may be z-scores, or high-passed with no level left"
    elif 0 < low < high <= 1e-4:
        cause = "are too small: they may be siemens"
    else:
        return ""
    return f"values from {low:g} to {high:g} cannot be conductance in uS. They {cause}"


@dataclass(frozen=True)
class Source:
    """A checked recording, and the stretches of it that the caller distrusts."""

    recording: Recording
    excluded: NDArray[np.int64]  # rows of first sample and last plus one

    def pieces(self, start: int = 0, stop: int | None = None) -> Pieces:
        samples = self.recording.eda_us[:stop]
        for first in range(start, samples.size, _PIECE_SAMPLES):
            piece = np.ascontiguousarray(samples[first : first + _PIECE_SAMPLES], dtype=float)
            suspect = None
            if self.excluded.size:
                suspect = np.zeros(piece.size, bool)
                for low, high in np.maximum(self.excluded - first, 0).tolist():
                    suspect[low:high] = True
            yield piece, suspect, 0 if first + piece.size == samples.size else None


def _by_its_index(samples: NDArray[Any], index: Any, rate_hz: float | None) -> Recording:
    """A pandas Series with a time index, placed as the rows of a file are."""
    from poral.readers import grid
    from poral.readers.request import Request

    request = Request(None if rate_hz is None else checked_rate(rate_hz))
    time_s, eda_us = (index - index.min()).total_seconds().to_numpy(), samples.astype(float)
    if grid.newest_first(time_s):
        time_s, eda_us = time_s[::-1], eda_us[::-1]
    try:
        if grid.are_cut(time_s):
            time_s = grid.uncut(time_s, rate_hz)
        eda_us, found_hz, _ = grid.rows_on_grid(time_s, eda_us)
        return Recording(eda_us, checked_rate(request.rate(found_hz)))
    except ValueError as error:
        raise ValueError(f"the time index (.to_numpy() drops it): {error}") from None


def checked_source(
    given: Recording | ArrayLike, rate_hz: float | None, exclude: Spans = ()
) -> Source:
    if isinstance(given, Recording):
        if rate_hz is not None and rate_hz != given.rate_hz:
            raise ValueError(f"the recording is at {given.rate_hz:g} Hz, so leave out rate_hz")
        samples, rate_hz = checked_samples(given.eda_us), checked_rate(given.rate_hz)
        recording = replace(given, eda_us=samples, rate_hz=rate_hz)
    else:
        samples, index = checked_samples(given), getattr(given, "index", None)
        if samples.size > 1 and getattr(index, "dtype", samples.dtype).kind in "Mm":
            recording = _by_its_index(samples, index, rate_hz)
        else:
            recording = Recording(samples, checked_rate(rate_hz))
        samples, rate_hz = recording.eda_us, recording.rate_hz
    if samples.size == 0:
        raise ValueError("the recording has no samples")
    if (days := samples.size / rate_hz / 86400) > LONGEST_DAYS:
        raise ValueError(
            f"the recording lasts {days:.0f} days, and the limit is {LONGEST_DAYS}: "
            "check the rate, or use poral.Stream"
        )
    if problem := wrong_unit(samples):
        raise ValueError(f"{problem}. Convert them or, for a file, name its unit (unit= or --unit)")
    rows = []
    try:
        spans = [(float(start_s), float(stop_s)) for start_s, stop_s in exclude]
    except (TypeError, ValueError):
        raise ValueError(
            f"exclude must be a list of (start_s, stop_s), such as [(10, 30)], not {exclude!r}"
        ) from None
    for start_s, stop_s in spans:
        if not start_s <= stop_s:
            raise ValueError(f"a stretch to exclude must start before it stops: {start_s, stop_s}")
        first, last = np.clip([start_s * rate_hz, stop_s * rate_hz], -1, samples.size)
        rows.append((int(first), int(np.ceil(last))))
    return Source(recording, np.array(rows, np.int64))
