"""What an analysis returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from poral.recording import Marker
from poral.reference.model import Model
from poral.reference.units import Bools, Flag, Floats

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
        """Why each tick is not valid, such as "jump+shifted"; empty where it is."""
        return _REASONS[self.flags]

    @property
    def residual_us(self) -> Floats:
        return self.eda_us - self.tonic_us - self.phasic_us
