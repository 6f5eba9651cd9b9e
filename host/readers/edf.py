"""EDF and EDF+, continuous or not."""

from contextlib import suppress
from datetime import UTC
from pathlib import Path

import numpy as np

from poral.readers.grid import on_grid
from poral.readers.request import Channel, Request, extra
from poral.readers.triggers import line_name, line_pulses, lines
from poral.recording import Marker, Recording


def read(path: Path, request: Request) -> Recording:
    edf = extra("edfio", "edf").read_edf(path, header_encoding="latin-1")
    channels = [Channel(signal.label, signal.physical_dimension) for signal in edf.signals]
    chosen = request.choose(channels)
    signal = edf.signals[chosen]
    if signal.digital_min == signal.digital_max or signal.physical_min == signal.physical_max:
        raise ValueError(f"channel {channels[chosen]} is not calibrated")
    rate_hz = request.rate(signal.sampling_frequency)
    eda_us = request.microsiemens(signal.data, channels[chosen])
    if edf.reserved.startswith("EDF+D"):
        # edfio keeps the records' times private. Each is the first of its record's annotations.
        records = edf._timekeeping_signal.digital.reshape(edf.num_data_records, -1)
        starts_s = np.array([float(record.tobytes().split(b"\x14")[0]) for record in records])
        within_s = np.arange(signal.samples_per_data_record) / rate_hz
        eda_us, rate_hz, _ = on_grid(np.add.outer(starts_s, within_s).ravel(), eda_us)
    markers = [Marker(note.onset, note.duration or 0.0, note.text) for note in edf.annotations]
    for i in [] if edf.reserved.startswith("EDF+D") else lines(channels, chosen):
        line = edf.signals[i]
        markers += line_pulses(line.data, line.sampling_frequency, line_name(channels, i))
    time = edf.starttime
    start_s = time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6
    with suppress(ValueError):  # an anonymous file keeps only the time of day
        start_s = edf.startdatetime.replace(tzinfo=UTC).timestamp()
    return Recording(eda_us, rate_hz, tuple(markers), start_s or None)
