"""What a reader returns."""

from dataclasses import dataclass, field
from typing import NamedTuple

from poral.reference.units import Floats


class Marker(NamedTuple):
    """A stimulus or a button press (no duration) or a period, timed from the first sample."""

    onset_s: float
    duration_s: float = 0.0
    label: str = ""


@dataclass(frozen=True)
class Recording:
    """Evenly spaced conductance. A sample that never came is NaN, so times stay true."""

    eda_us: Floats
    rate_hz: float
    markers: tuple[Marker, ...] = field(default=())
    start_unix_s: float | None = None  # clock time of the first sample; UTC if the file has no zone
    utc_offset_s: float = 0.0  # the file's zone, in which events that name none are read
    start_s: float = 0.0  # the first sample on the file's own time axis, which its events use
