"""Biopac's .acq files, streamed so that only the conductance is ever held whole."""

import math
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from poral.readers.grid import require_size
from poral.readers.request import Channel, Request, extra
from poral.readers.triggers import changes, levels, line_name, lines, pulses
from poral.recording import Marker, Recording
from poral.reference.units import Floats


def read(path: Path, request: Request) -> Recording:
    with path.open("rb") as stream:
        reader = extra("bioread.reader", "acq").Reader.read_headers(stream)
        if (
            reader.datafile is None
            or reader.data_start_offset + reader.data_length > path.stat().st_size
        ):
            raise ValueError("this is not an AcqKnowledge file, or it was cut short")
        found = reader.datafile.channels
        channels = [Channel(channel.name, channel.units) for channel in found]
        chosen = request.choose(channels)
        rate_hz = request.rate(found[chosen].samples_per_second)
        require_size(found[chosen].point_count, found[chosen].point_count / rate_hz)
        dividers = [channel.frequency_divider for channel in found]
        if (
            min(dividers) < 1
            or math.lcm(*dividers) > 2**16
            or min(c.point_count for c in found) < 0
        ):
            raise ValueError("the channels' headers are damaged")
        values = np.empty(found[chosen].point_count)
        wanted, named = list(range(len(found))), lines(channels, chosen)
        edges: dict[int, list[Floats]] = {i: [] for i in wanted if i != chosen}
        for i, start, block in _blocks(reader, wanted):
            if i == chosen:
                values[start : start + len(block)] = block
            elif i in named or (np.minimum(abs(block), abs(block - 5)) < 0.01).all():
                codes = levels(block)  # a digital input is 0 or 5 V, whatever its name
                edges[i].append(np.c_[start + changes(codes), codes[changes(codes)]])
            else:
                del edges[i]
                wanted.remove(i)

    if reader.event_markers is None:
        warnings.warn(
            f"{path}: its samples are whole, but its markers are unreadable", stacklevel=1
        )
    marks = reader.event_markers or []
    segments = [m for m in marks if m.type_code == "apnd" or re.fullmatch(r"Segment \d+", m.text)]
    markers = [
        Marker(float(mark.time_index), 0.0, mark.text)
        for mark in marks
        if mark.sample_index or mark not in segments
    ]
    for i, blocks in edges.items():
        samples, codes = np.concatenate([np.empty((0, 2)), *blocks]).T
        time_s = samples / found[i].samples_per_second
        markers += pulses(time_s, codes, len(values) / rate_hz, line_name(channels, i))
    begun = segments[0].date_created_utc if len(segments) == 1 else None  # pauses stop the clock
    eda_us = request.microsiemens(values, channels[chosen])
    return Recording(eda_us, rate_hz, tuple(markers), begun.timestamp() if begun else None)


def _blocks(reader: Any, wanted: list[int]) -> Iterator[tuple[int, int, Floats]]:
    """Channel, first sample and scaled values, for as long as the channel stays in `wanted`."""
    channels = reader.datafile.channels

    def scaled(i: int, raw: Any) -> Floats:
        block: Floats = raw.astype(float)
        return block * float(channels[i].raw_scale_factor) + float(channels[i].raw_offset)

    if not reader.is_compressed:
        for buffers in reader.stream(wanted):
            for i in list(wanted):
                yield i, buffers[i].channel_slice.start, scaled(i, buffers[i].buffer)
        return
    for i in list(wanted):
        reader._read_data([i])
        if len(channels[i].raw_data) != channels[i].point_count:
            raise ValueError(f"channel {i + 1} is damaged")
        for start in range(0, channels[i].point_count, 2**18):
            if i in wanted:
                yield i, start, scaled(i, channels[i].raw_data[start : start + 2**18])
        channels[i].free_data()
