"""Analog front ends: from ADC counts c to conductance G = (a c + b) / (d c + e), in uS."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from poral.reference.units import Floats, require_within

CEILING_US = 128
RANGES = 4
RANGE_SHIFT = 14  # Shimmer's word has the range in bits 15-14 and the count in bits 11-0
COUNT_MASK = 0xFFF
NUMERATOR_BITS = 43  # what is left of 63 bits after the shift to Q20

_INT32_MAX = 2**31 - 1
_COUNT_LIMIT = 2**24


@dataclass(frozen=True)
class Sensor:
    """The constants describe one reading of the ADC, even where several are summed."""

    a: float
    b: float
    d: float
    e: tuple[float, ...]  # one value, or one for each range of Shimmer's packed word
    low: int  # usable counts, without the rails
    high: int
    readings: int = 1  # how many readings are added up to make one sample
    name: str = field(default="", compare=False)  # of the preset that it started from

    def __post_init__(self) -> None:
        if len(self.e) not in (1, RANGES):
            raise ValueError(f"a sensor's e has one value or {RANGES}, not {len(self.e)}")
        for name, value in zip("abdeeee", (self.a, self.b, self.d, *self.e), strict=False):
            require_within(f"the sensor's {name}", value, -1e18, 1e18)
        require_within("the sensor's low", self.low, -_COUNT_LIMIT, _COUNT_LIMIT)
        require_within("the sensor's high", self.high, self.low + 1, _COUNT_LIMIT)
        require_within("the sensor's readings", self.readings, 1, 64)
        if self.packed and self.readings > 1:
            raise ValueError("packed words cannot be summed, since their ranges may differ")
        if any(self.a * e == self.b * self.d for e in self.e) or not self.usable_counts().size:
            raise ValueError(
                f"from count {self.low} to {self.high}, (a c + b) / (d c + e) is constant or never "
                f"between 0 and {CEILING_US}; it must give uS, not ohms or siemens"
            )

    @property
    def packed(self) -> bool:
        return len(self.e) == RANGES

    def __str__(self) -> str:
        """What `parse_sensor` reads as this sensor."""
        preset = SENSORS.get(self.name)
        changed = {
            key: getattr(self, key)
            for key in _SETTINGS
            if getattr(self, key)
            != (getattr(preset, key) if preset else getattr(Sensor, key, None))
        }
        parts = [f"{key}={np.ravel(value)[0]:.12g}" for key, value in changed.items()]
        return ",".join([self.name, *parts] if preset else parts)

    def usable_counts(self) -> Floats:
        """A sample of the single readings that give a conductance, in the first range."""
        counts = np.linspace(self.low, self.high, 4097)
        with np.errstate(all="ignore"):
            eda_us = (self.a * counts + self.b) / (self.d * counts + self.e[0])
        return counts[(eda_us > 0) & (eda_us < CEILING_US)]

    def counts(self, eda_us: ArrayLike) -> Floats:
        """What the sensor would read, rails included. A packed word takes its finest range."""
        level_us = np.asarray(eda_us, dtype=float)
        words = np.empty(0)
        for index, e in enumerate(self.e):
            with np.errstate(all="ignore"):
                count = np.rint((e * level_us - self.b) / (self.a - self.d * level_us))
            word = np.clip(count, self.low - 1, self.high + 1) + (index << RANGE_SHIFT)
            words = np.where(count <= self.high, word, words) if index else word
        return words * self.readings


SENSORS = {
    # The usable counts end at the firmware's clipping limit and at an open circuit. A short
    # circuit is where the denominator ends, which moves with each unit's calibration.
    "emotibit": Sensor(0, 1e6, 728.8406523, (14179797.05,), -26500, 26400),
    "shimmer3": Sensor(
        6e6, -4095e6, 0, tuple(4095 * ohms for ohms in (40.2e3, 287e3, 1e6, 3.3e6)), 683, 4094
    ),
    "bitalino": Sensor(25, 0, 0, (1024,), 1, 1022),
    "grove": Sensor(-100, 51200, 2, (1024,), 1, 1022),  # b is 100 times the open-circuit count
}
SENSORS = {name: replace(sensor, name=name) for name, sensor in SENSORS.items()}

_CONSTANTS = {"a": float, "b": float, "d": float, "e": float, "low": int, "high": int}
_SETTINGS = {**_CONSTANTS, "readings": int}


def parse_sensor(text: str) -> Sensor:
    """Read "grove", "emotibit,readings=5" or "a=25,b=0,d=0,e=4096,low=1,high=4094"."""
    parts = [part.strip() for part in str(text).lower().split(",")]
    preset = SENSORS.get(parts[0])
    given: dict[str, Any] = {}
    for part in parts[1:] if preset else parts:
        name, _, value = (word.strip() for word in part.partition("="))
        if name not in _SETTINGS:
            raise ValueError(
                f"unknown sensor or constant {name!r}: give one of {', '.join(SENSORS)}, "
                f"then or instead NAME=VALUE for any of {', '.join(_SETTINGS)}, between commas"
            )
        try:
            given[name] = _SETTINGS[name](value)
        except ValueError:
            kind = "a whole number" if _SETTINGS[name] is int else "a number"
            raise ValueError(f"the sensor's {name} must be {kind}, not {value!r}") from None
    if "e" in given:
        given["e"] = (given["e"],)
    if preset:
        return replace(preset, **given)
    if missing := [name for name in _CONSTANTS if name not in given]:
        raise ValueError(f"a sensor of your own also needs {', '.join(missing)}")
    return Sensor(**given)


@dataclass(frozen=True)
class SensorParams:
    """G = (a c + b) / (d c + e) in uS, with a denominator that is positive where G is valid."""

    a: int = field(metadata={"doc": "uS = (a * counts + b) / (d * counts + e)"})
    b: int = field(metadata={"doc": "a, b, d and e share one arbitrary scale"})
    d: int = field(metadata={"doc": "zero where counts are linear in conductance"})
    e: tuple[int, ...] = field(metadata={"doc": "one for each range of a packed word"})
    low: int = field(metadata={"doc": "lowest usable count"})
    high: int = field(metadata={"doc": "highest usable count"})
    rising: int = field(metadata={"doc": "1 if counts rise with conductance", "range": (0, 1)})
    packed: int = field(metadata={"doc": "1 if bits 15-14 hold the range", "range": (0, 1)})
    readings: int = field(metadata={"doc": "readings summed in a sample", "range": (1, 64)})


@lru_cache
def quantise_sensor(sensor: Sensor) -> SensorParams:
    a, b, d = sensor.a / sensor.readings, sensor.b, sensor.d / sensor.readings
    low, high = sensor.low * sensor.readings, sensor.high * sensor.readings
    scale = min(
        _INT32_MAX / max(map(abs, (a, b, d, *sensor.e))),
        2 ** (NUMERATOR_BITS - 1) / max(abs(a * low + b), abs(a * high + b)),
    )
    # Counts multiply a slope's rounding error, so choose the scale that makes the slope whole.
    slopes = [abs(slope) for slope in (a, d) if slope]
    if min(slopes) * scale < 100:
        raise ValueError("the sensor's a or d is too small beside its other constants for 32 bits")
    scale = math.floor(slopes[-1] * scale) / slopes[-1]
    scale = math.copysign(scale, np.median(sensor.d * sensor.usable_counts() + sensor.e[0]))
    return SensorParams(
        a=round(a * scale),
        b=round(b * scale),
        d=round(d * scale),
        e=tuple(round(e * scale) for e in (sensor.e * RANGES)[:RANGES]),
        low=low,
        high=high,
        rising=int(a * sensor.e[0] > b * d),
        packed=int(sensor.packed),
        readings=sensor.readings,
    )
