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

    MISSING = 1  # NaN, or a sample that never came
    NO_CONTACT = 2  # under the contact floor
    SATURATED = 4  # over the ceiling, or stuck at one value
    JUMP = 8  # a slip or a spike: a change that sweat cannot make
    SHIFTED = 16  # the plateau after a jump
    SETTLING = 32  # the sensor's ramp after it starts or regains contact
    SUSPECT = 64  # marked by the caller
    SCRAP = 128  # too short a stretch between bad ones; set on the host only


def require_within(name: str, value: float, low: float, high: float) -> None:
    """Refuse a setting by name. NaN is outside every range."""
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
