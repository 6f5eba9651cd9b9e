"""What a board and the integer model are both given: a series of calls to the core."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from poral.reference.integer.core import Core, Output
from poral.reference.integer.fixed import NO_SAMPLE, US
from poral.reference.integer.period import Period, Record
from poral.reference.sensor import CEILING_US
from poral.reference.settings import Settings
from poral.reference.simulate import simulate
from poral.reference.units import Floats


class Operation(IntEnum):
    PUSH = 1
    PUSH_COUNTS = 2
    GAP = 3
    FLUSH = 4  # which also ends a period


class Step(NamedTuple):
    operation: Operation
    value: int = 0
    suspect: bool = False


def recording_script(eda_us: Floats) -> Iterator[Step]:
    rounded = np.floor(np.clip(eda_us, -CEILING_US, CEILING_US) * 2**US + 0.5)
    for value in np.nan_to_num(rounded, nan=NO_SAMPLE):
        yield Step(Operation.PUSH, int(value))
    yield Step(Operation.FLUSH)


def simulated_script(settings: Settings) -> list[Step]:
    """Five minutes with every kind of fault, a gap, then a minute of the sensor's raw counts."""
    rate_hz = settings.rate_hz
    duration_s = np.clip(40000 / rate_hz, 30, 360)  # less at a high rate, for the line's sake
    eda_us = simulate(duration_s, rate_hz, model=settings.shape, bursts_per_min=8, seed=1).eda_us

    def at(second: float, seconds: float) -> slice:
        start = int(second / 360 * eda_us.size)
        return slice(start, start + max(round(seconds / 360 * eda_us.size), 1))

    eda_us[at(100, 20)] -= 1.5  # a slip
    eda_us[at(150, 0)] += 3  # a spike
    eda_us[at(180, 1)] = np.nan
    eda_us[at(220, 3)] = 0
    eda_us[at(260, 2)] = 300
    eda_us[at(340, 1)] = 0
    eda_us[at(350, 1)] = 127
    split = at(300, 0).start
    steps = list(recording_script(eda_us[:split]))
    steps[at(60, 2)] = [step._replace(suspect=True) for step in steps[at(60, 2)]]
    steps.insert(at(280, 0).start, Step(Operation.GAP, round(2 * rate_hz)))
    steps.append(Step(Operation.GAP, 2**32 - round(330 * rate_hz)))  # the counter soon wraps
    counts = settings.sensor.counts(eda_us[split:])
    steps += [Step(Operation.PUSH_COUNTS, int(value)) for value in counts]
    return [*steps, Step(Operation.FLUSH)]


class Reference:
    """What the application should send."""

    def __init__(self, settings: Settings) -> None:
        self._core, self._period = Core(settings), Period()

    def perform(self, step: Step) -> list[Output | Record]:
        match step.operation:
            case Operation.PUSH:
                outputs = self._core.push(step.value, step.suspect)
            case Operation.PUSH_COUNTS:
                outputs = self._core.push_counts(step.value, step.suspect)
            case Operation.GAP:
                outputs = self._core.gap(step.value)
            case Operation.FLUSH:
                outputs = self._core.flush()
        for output in outputs:
            self._period.add(output)
        if step.operation != Operation.FLUSH:
            return [*outputs]
        record, self._period = self._period.record(), Period()
        return [*outputs, record]
