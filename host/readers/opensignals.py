"""OpenSignals text, from BITalino and biosignalsplux: a JSON header, then ADC counts."""

import json
import re
from datetime import UTC, datetime
from typing import Any

import numpy as np

from poral.readers.grid import require_size
from poral.readers.request import Channel, Request
from poral.readers.table import Table
from poral.readers.text import Text
from poral.recording import Recording


def matches(text: Text) -> bool:
    return any("OpenSignals Text File Format" in line for line in text.head[:8])


def read(text: Text, request: Request) -> Recording:
    try:
        line, channels, places = _header(text)
    except (ValueError, KeyError, AttributeError, StopIteration) as error:
        raise ValueError(f"the JSON of its OpenSignals header is damaged: {error!r}") from None
    chosen = request.choose(channels)
    device, counter, column, bits = places[chosen]
    ends = (i for i, row in enumerate(text.head) if "EndOfHeader" in row)
    frame = (
        Table(text, next(ends, line) + 1, header=False)
        .load([counter, column])
        .dropna(subset=counter)
    )

    values = frame[column].to_numpy()
    if not device.get("convertedValues"):
        share = values / 2.0**bits
        # Early software calls a (r)evolution board `bitalino` too, but its firmware is newer.
        version = re.match(r"\d+\.\d+", str(device.get("firmware version", "")))
        first_generation = device["device"] == "bitalino" and not (
            version and float(version[0]) >= 4.2
        )
        values = 1 / (1 - share) if first_generation else 25 * share
    eda_us = request.microsiemens(values, Channel(channels[chosen].name, "uS"))

    rate_hz = request.rate(float(device["sampling rate"]))
    count = frame[counter].to_numpy(np.int64)
    steps = np.diff(count)
    wrap = 16 if count.max() < 16 else 1 << int(count.max()).bit_length()
    if device["column"][0] == "nSeq" and 2 * (steps % wrap == 1).sum() > len(
        steps
    ):  # a skip is lost samples
        slots = np.r_[0, ((steps - 1) % wrap + 1).cumsum()]
        require_size(slots[-1], slots[-1] / rate_hz)
        eda_us, received = np.full(slots[-1] + 1, np.nan), eda_us
        eda_us[slots] = received
    start = re.fullmatch(
        r"(\d{4}-\d+-\d+ \d+:\d+):([\d.]+)", f"{device.get('date')} {device.get('time')}"
    )
    if not start:
        return Recording(eda_us, rate_hz)
    minute = datetime.strptime(start[1], "%Y-%m-%d %H:%M").replace(tzinfo=UTC)
    return Recording(eda_us, rate_hz, (), minute.timestamp() + float(start[2]))


def _header(text: Text) -> tuple[int, list[Channel], list[tuple[dict[str, Any], int, int, int]]]:
    """Its line, the channels, and each one's device, counter's column, own column and bits."""
    line = next(i for i, line in enumerate(text.head) if '{"' in line)
    devices = json.JSONDecoder().raw_decode(text.head[line][text.head[line].index("{") :])[0]
    channels, places, first = [], [], 0
    for device in sorted(devices.values(), key=lambda device: device.get("position", 0)):
        # `resolution` has an entry for each column or for each sensor; both end alike.
        resolutions = device["resolution"][-len(device["label"]) :]
        for label, sensor, bits in zip(device["label"], device["sensor"], resolutions, strict=True):
            channels.append(Channel(f"{label} {sensor}", "uS" if "EDA" in sensor.upper() else ""))
            places.append((device, first, first + device["column"].index(label), bits))
        first += len(device["column"])
    return line, channels, places
