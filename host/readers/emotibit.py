"""EmotiBit: the raw packets of its SD card, or the parser's file for the tag EA."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from poral.readers.cells import unix_scale
from poral.readers.grid import on_grid
from poral.readers.request import Channel, Request
from poral.readers.table import Table
from poral.readers.text import Text
from poral.recording import Marker, Recording

DEVICE_TIME = "^emoti ?bit ?timestamp$"
_RATE_HZ = 15
_PACKET = (
    r"\d+,\d+,\d+,[A-Z][A-Z0-9%],\d+,\d+(,|$)"  # ms, number, length, tag, version, reliability
)
_EA = Channel("EA", "uS")


def is_raw(text: Text) -> bool:
    return 2 * sum(bool(re.match(_PACKET, line)) for line in text.head[:20]) > len(text.head[:20])


def read_raw(text: Text, request: Request) -> Recording:
    ends_s, counts, values, notes, clocks_s = [], [], [], [], []
    for time_s, tag, count, payload in _packets(text, "EA|UN|LM|TL"):
        if tag == "EA" and len(payload) == count:  # power loss cuts the last line short
            ends_s.append(time_s)
            counts.append(count)
            values += payload
        elif tag == "TL" and re.fullmatch(r"[\d-]{10}_[\d-]{15}", "".join(payload[:1])):
            host = datetime.strptime(payload[0], "%Y-%m-%d_%H-%M-%S-%f").replace(tzinfo=UTC)
            clocks_s.append(host.timestamp() - time_s)
        elif tag in ("UN", "LM"):
            notes.append((time_s, tag, count, payload))
    if not values:
        raise ValueError("this EmotiBit file has no packets tagged EA")
    # A packet's time is that of its last value.
    before_last = np.repeat(np.cumsum(counts), counts) - 1 - np.arange(len(values))
    times_s = np.repeat(ends_s, counts) - before_last / _RATE_HZ
    eda_us, rate_hz, first_s = on_grid(
        times_s, request.microsiemens(pd.to_numeric(np.array(values, object), errors="coerce"), _EA)
    )
    unix_s = first_s + max(clocks_s) if clocks_s else None  # the sync that was delayed least
    return Recording(eda_us, request.rate(rate_hz), _markers(notes, first_s), unix_s)


def read_parsed(table: Table, path: Path, request: Request) -> Recording:
    time, column = table.find(DEVICE_TIME)[0], table.find("^ea$")
    if not column:
        raise ValueError(
            "this holds another of EmotiBit's tags: give the file that ends in _EA.csv"
        )
    clock = table.find("^(local|epoch) ?timestamp$")[:1]
    frame = table.load([time, column[0], *clock]).dropna(subset=time)
    times_s = frame[time].to_numpy() / 1000
    eda_us, rate_hz, first_s = on_grid(times_s, request.microsiemens(frame[column[0]], _EA))
    unix_s = float((frame[clock[0]] - times_s).iloc[:100].median() + first_s) if clock else 0.0
    beside = (path.with_name(f"{path.stem[:-2]}{tag}.csv") for tag in ("UN", "LM"))
    notes = [note for file in beside if file.is_file() for note in _packets(Text(file), "UN|LM")]
    synced = unix_scale(unix_s) == 1  # without a time sync the clock starts at zero
    return Recording(
        eda_us, request.rate(rate_hz), _markers(notes, first_s), unix_s if synced else None
    )


def _packets(text: Text, tags: str) -> Iterator[tuple[float, str, int, list[str]]]:
    wanted = re.compile(rf",({tags}),\d+,\d+,")
    with text.open() as lines:
        for match in filter(None, map(wanted.search, lines)):
            if head := re.search(r"(\d+\.?\d*),\d+,(\d+)$", match.string[: match.start()][-64:]):
                payload = match.string[match.end() :].strip(" ,\n\0").split(",")
                yield float(head[1]) / 1000, match[1], int(head[2]), payload


def _markers(notes: list[tuple[float, str, int, list[str]]], first_s: float) -> tuple[Marker, ...]:
    """A user's note is its host time and its text; an LSL marker is pairs of key and value."""
    markers, streamed = [], []
    for time_s, tag, _, payload in notes:
        fields = dict(zip(payload[::2], payload[1::2], strict=False))
        if tag == "UN":
            markers.append(Marker(time_s - first_s, 0.0, ",".join(payload[1:] or payload)))
        elif {"LM", "LC", "LD"} <= fields.keys():
            streamed.append((time_s - float(fields["LC"]), float(fields["LM"]), fields["LD"]))
    # WiFi holds some packets back, so the quickest nearby relates the two clocks.
    offsets_s = (
        pd.Series([row[0] for row in streamed], dtype=float).rolling(21, 1, center=True).min()
    )
    for offset_s, (_, sent_s, label) in zip(offsets_s, streamed, strict=True):
        markers.append(Marker(sent_s + offset_s - first_s, 0.0, label))
    return tuple(markers)
