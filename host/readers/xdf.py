"""XDF, from Lab Streaming Layer: several streams on one clock."""

from pathlib import Path
from typing import Any

import numpy as np

from poral.readers.grid import on_grid
from poral.readers.request import Channel, Request, extra, says
from poral.readers.triggers import TRIGGER
from poral.recording import Marker, Recording


def read(path: Path, request: Request) -> Recording:
    # By default pyxdf smooths over gaps of up to 500 samples: two minutes at 4 Hz.
    streams, _ = extra("pyxdf", "xdf").load_xdf(path, jitter_break_threshold_samples=3)
    channels, places = [], []
    marks: list[tuple[float, Any]] = []
    for stream in streams:
        info = stream["info"]
        name, kind = _field(info, "name"), _field(info, "type")
        irregular = float(_field(info, "nominal_srate")) == 0
        if _field(info, "channel_format") == "string" or (
            irregular and says(f"{name} {kind}", TRIGGER)
        ):
            marks += zip(stream["time_stamps"], stream["time_series"], strict=True)
            continue
        described = _field(_field(info, "desc"), "channels")
        for i in range(stream["time_series"].shape[1] if len(stream["time_stamps"]) else 0):
            entry = dict(enumerate(described["channel"] if described else [])).get(i)
            channels.append(
                Channel(
                    f"{name}/{_field(entry, 'label') or f'{kind} {i + 1}'}", _field(entry, "unit")
                )
            )
            places.append((stream, i))
    chosen = request.choose(channels)
    stream, i = places[chosen]
    values = request.microsiemens(stream["time_series"][:, i], channels[chosen])
    eda_us, rate_hz, first_s = on_grid(np.asarray(stream["time_stamps"], float), values)
    markers = tuple(
        Marker(
            float(time_s - first_s),
            0.0,
            " ".join(x if isinstance(x, str) else f"{x:.12g}" for x in row),
        )
        for time_s, row in marks
    )
    return Recording(eda_us, request.rate(rate_hz), markers, start_s=first_s)


def _field(element: Any, key: str) -> Any:
    """pyxdf gives each XML child as a list, and an empty one as None."""
    return (element.get(key) or [""])[0] or "" if isinstance(element, dict) else ""
