"""Results whose every value is known, and analyses that return them."""

import os
from dataclasses import dataclass

import numpy as np
import pandas as pd

from poral.recording import Marker
from poral.reference.model import Valve
from poral.reference.simulate import respond
from poral.reference.units import Flag
from poral.result import Result

SHAPE = Valve(eta=0)  # all of its response is phasic
SETTINGS = {"profile": "offline", "min_amplitude_us": 0.01, "fitted": False}


def result(
    bursts=(), seconds=120, *, markers=(), invalid=(), shape=SHAPE, skin=None, slope=0.0, noise=0.0
):
    """`bursts` are (time, amplitude). The signal follows `skin`; the result claims `shape`."""
    events = np.array(list(bursts), [("time_s", float), ("amplitude_us", float)])
    time_s = np.arange(round(seconds * 4)) / 4
    tonic_us = 5 + slope * time_s / 60
    phasic_us = respond(skin or shape, events["time_s"], events["amplitude_us"], time_s.size, 4)
    ticks = np.round(events["time_s"] * 4).astype(int)
    flags = np.zeros(time_s.size, np.uint8)
    for start_s, stop_s in invalid:
        flags[(time_s >= start_s) & (time_s < stop_s)] = Flag.SUSPECT
    return Result(
        events,
        time_s,
        tonic_us + phasic_us + np.random.default_rng(1).normal(0, noise, time_s.size),
        tonic_us,
        phasic_us,
        np.bincount(ticks, events["amplitude_us"], time_s.size).astype(float),
        np.full(time_s.size, 0.01),
        flags,
        shape,
        dict(SETTINGS),
        tuple(Marker(*marker) for marker in markers),
    )


def write_recording(path, level_us=5.0, seconds=60, events=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (f"{tick / 4},{level_us + tick % 2 / 1000}\n" for tick in range(seconds * 4))
    path.write_text("time_s,eda_us\n" + "".join(rows))
    if events:
        table = pd.DataFrame(events, columns=Marker._fields)
        table.to_csv(path.with_suffix(".events.csv"), index=False)
    return path


def analysis(recording, exclude=()):
    """One burst at 12 s, a tenth of the recording's level in size. Three levels are special."""
    level_us = recording.eda_us[0]
    if level_us == 13:
        os._exit(1)
    if level_us == 14:
        raise KeyError("unforeseen")
    bursts = [] if level_us == 1 else [(12, level_us / 10)]
    seconds = recording.eda_us.size / recording.rate_hz
    return result(bursts, seconds, markers=recording.markers, invalid=exclude)


@dataclass(frozen=True)
class WithEpochs(Result):
    def extra_tables(self):
        return {"epochs": pd.DataFrame({"start_s": [0.0, 30.0]})}


def analysis_with_epochs(recording, exclude=()):
    events = np.array([(12, 0.5, 0.1)], [(n, float) for n in ("time_s", "amplitude_us", "sd_s")])
    return WithEpochs(**vars(analysis(recording, exclude)) | {"events": events})
