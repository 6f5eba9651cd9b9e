"""The grid, the array types and the quality flags that every layer shares."""

from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

TICK_HZ = 4  # the model's rate; a tick is one sample at this rate
TICK_S = 1 / TICK_HZ


class Flag(IntFlag):
    """Why a tick is not valid. Zero means valid."""

    MISSING = 1
    NO_CONTACT = 2
    SATURATED = 4
    JUMP = 8
    SHIFTED = 16
    SETTLING = 32
    SUSPECT = 64
    SCRAP = 128


MEANINGS = {
    Flag.MISSING: "a reading that failed or never came",
    Flag.NO_CONTACT: "under the contact floor",
    Flag.SATURATED: "128 uS or more, or stuck at one value",
    Flag.JUMP: "a slip or a spike: a change that sweat cannot make",
    Flag.SHIFTED: "the plateau after a jump",
    Flag.SETTLING: "the sensor's ramp after it starts or regains contact",
    Flag.SUSPECT: "marked by the caller",
    Flag.SCRAP: "too short a stretch between bad ones; set on the host only",
}


def require_within(name: str, value: float, low: float, high: float) -> None:
    """Refuse a setting by name. NaN is outside every range."""
    try:
        inside = low <= value <= high
    except TypeError:
        raise ValueError(f"{name} must be a number, not {value!r}") from None
    if not inside:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value:g}")


def runs_of(mask: Bools) -> NDArray[np.intp]:
    """A row for each run of true values: its first, and the one after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
