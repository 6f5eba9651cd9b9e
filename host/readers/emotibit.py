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
# ms, number, length, tag, version, reliability; with any separator, so that it is recognised
_PACKET = r"\W*\d+\W+\d+\W+\d+\W+[A-Z][A-Z0-9%]\W+\d+\W+\d+(\W|$)"
_EA = Channel("EA", "uS")
_HOST_TIME = "%Y-%m-%d_%H-%M-%S-%f"

Note = tuple[float, str, list[str]]  # device time, tag, payload


def is_raw(text: Text) -> bool:
    return 2 * sum(bool(re.match(_PACKET, line)) for line in text.head[:20]) > len(text.head[:20])


def read_raw(text: Text, request: Request) -> Recording:
    times_s, values = [], []
    notes: list[Note] = []
    for block in _blocks(text):
        # Power loss cuts the last line short, so only whole lines count.
        packets = re.findall(r"\n(\d+),\d+,\d+,EA,\d+,\d+,([\d.,eE+-]*\d),*(?=\n)", block)
        notes += _notes(block)
        if packets:
            ends_ms, payloads = zip(*packets, strict=True)
            counts = np.array([payload.count(",") + 1 for payload in payloads])
            values.append(pd.to_numeric(np.array(",".join(payloads).split(","), object), "coerce"))
            # A packet's time is that of its last value.
            early = np.repeat(counts.cumsum(), counts) - 1 - np.arange(counts.sum())
            times_s.append(np.repeat(np.array(ends_ms, float) / 1000, counts) - early / _RATE_HZ)
    if not values:
        raise ValueError(
            "this EmotiBit file has no packets tagged EA. If a spreadsheet saved it again, "
            "give the file from the SD card, which has plain commas"
        )
    eda_us = request.microsiemens(np.concatenate(values), _EA)
    eda_us, rate_hz, first_s = on_grid(np.concatenate(times_s), eda_us)
    clocks_s = [
        datetime.strptime(payload[0], _HOST_TIME).replace(tzinfo=UTC).timestamp() - time_s
        for time_s, tag, payload in notes
        if tag == "TL" and re.fullmatch(r"[\d-]{10}_[\d-]{15}", payload[0])
    ]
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
    blocks = (block for file in beside if file.is_file() for block in _blocks(Text(file)))
    notes = [note for block in blocks for note in _notes(block)]
    synced = unix_scale(unix_s) == 1  # without a time sync the clock starts at zero
    return Recording(
        eda_us, request.rate(rate_hz), _markers(notes, first_s), unix_s if synced else None
    )


def _blocks(text: Text) -> Iterator[str]:
    """Whole lines, a few MB at a time, each after a line end."""
    with text.open() as lines:
        while block := lines.read(1 << 22):
            yield f"\n{block}{lines.readline()}"


def _notes(block: str) -> Iterator[Note]:
    """The packets of text: host times, users' notes and LSL markers."""
    for match in re.finditer(r",(TL|UN|LM),\d+,\d+,(.*)", block):
        before = block[block.rfind("\n", 0, match.start()) + 1 : match.start()]
        if head := re.search(r"(\d+\.?\d*),\d+,\d+$", before[-64:]):
            yield float(head[1]) / 1000, match[1], match[2].strip(" ,\0").split(",")


def _markers(notes: list[Note], first_s: float) -> tuple[Marker, ...]:
    """A user's note is its host time and its text; an LSL marker is pairs of key and value."""
    markers, streamed = [], []
    for time_s, tag, payload in notes:
        fields = dict(zip(payload[::2], payload[1::2], strict=False))
        if tag == "UN":
            markers.append(Marker(time_s - first_s, 0.0, ",".join(payload[1:] or payload)))
        elif "LD" in fields:
            try:
                streamed.append((time_s - float(fields["LC"]), float(fields["LM"]), fields["LD"]))
            except (KeyError, ValueError):  # its clocks are damaged, so its arrival must do
                markers.append(Marker(time_s - first_s, 0.0, fields["LD"]))
    # WiFi holds some packets back, so the quickest nearby relates the two clocks.
    offsets_s = (
        pd.Series([row[0] for row in streamed], dtype=float).rolling(21, 1, center=True).min()
    )
    for offset_s, (_, sent_s, label) in zip(offsets_s, streamed, strict=True):
        markers.append(Marker(sent_s + offset_s - first_s, 0.0, label))
    return tuple(markers)
