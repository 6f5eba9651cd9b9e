"""From the core's integer outputs to a Result."""

import numpy as np

from poral.engine import Outputs
from poral.recording import Marker
from poral.reference.integer.fixed import US
from poral.reference.settings import Settings
from poral.reference.units import TICK_S, Flag, Floats
from poral.result import Result

EVENT = np.dtype([("time_s", float), ("amplitude_us", float)])
US_STEP = 2.0**-US
_CURVES = ("eda_us_q20", "tonic_us_q20", "phasic_us_q20", "driver_us_q20", "threshold_us_q20")


def bursts_in(outputs: Outputs) -> tuple[Floats, Floats]:
    """Their times in ticks, and their amplitudes in uS."""
    at = np.flatnonzero(outputs["burst_us_q20"])
    return at + outputs["burst_offset_q6"][at] / 64, outputs["burst_us_q20"][at] * US_STEP


def to_result(
    outputs: Outputs,
    settings: Settings,
    start_s: float = 0.0,
    first_tick: int = 0,
    markers: tuple[Marker, ...] = (),
) -> Result:
    burst_ticks, amplitudes_us = bursts_in(outputs)
    events = np.empty(burst_ticks.size, EVENT)
    events["time_s"], events["amplitude_us"] = (
        start_s + (first_tick + burst_ticks) * TICK_S,
        amplitudes_us,
    )
    flags = outputs["flags"].copy()
    curves = np.empty((len(_CURVES) + 1, outputs.size))  # one block causes fewer page faults
    for curve, name in zip(curves, _CURVES, strict=False):
        np.multiply(outputs[name], US_STEP, out=curve)
    eda_us, tonic_us, phasic_us, driver, threshold_us, time_s = curves
    np.multiply(np.arange(outputs.size, dtype=np.int32), TICK_S, out=time_s)
    time_s += start_s + first_tick * TICK_S
    eda_us[flags & Flag.MISSING.value != 0] = np.nan
    return Result(
        events=events,
        time_s=time_s,
        eda_us=eda_us,
        tonic_us=tonic_us,
        phasic_us=phasic_us,
        driver=driver,
        threshold_us=threshold_us,
        flags=flags,
        shape=settings.shape,
        settings={
            "profile": settings.profile,
            "model": settings.shape.name,
            "rate_hz": settings.rate_hz,
            "min_amplitude_us": settings.min_amplitude_us,
            "contact_floor_us": settings.contact_floor_us,
            "fitted": settings.personal,
            "exactness": settings.exactness,
        },
        markers=markers,
    )
