"""BIDS physiological recordings: a table with no header, described by JSON sidecars."""

import json
from pathlib import Path
from typing import Any

from poral.readers.find import inherited
from poral.readers.request import Channel, Request
from poral.readers.table import Table
from poral.readers.text import Text
from poral.readers.triggers import line_name, line_pulses, lines
from poral.recording import Recording

ENDINGS = ("_physio.tsv.gz", "_physio.tsv")


def sidecar(path: Path) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for file in inherited(path, "physio.json"):
        try:
            merged |= json.loads(file.read_bytes())
        except ValueError as error:
            raise ValueError(f"its sidecar {file.name} is not valid JSON: {error}") from None
    if missing := [key for key in ("SamplingFrequency", "Columns") if key not in merged]:
        raise ValueError(f"found no _physio.json sidecar that gives {' and '.join(missing)}")
    return merged


def read(path: Path, request: Request) -> Recording:
    facts = sidecar(path)
    channels = [Channel(name, facts.get(name, {}).get("Units", "")) for name in facts["Columns"]]
    chosen = request.choose(channels)
    rate_hz = request.rate(float(facts["SamplingFrequency"]))
    text = Text(path)
    table = Table(text, header=channels[chosen].name in "".join(text.head[:1]))
    if len(table.columns) != len(channels):
        raise ValueError(
            f"it has {len(table.columns)} columns, but its sidecar names {len(channels)}"
        )
    # A scanner's `trigger` marks each volume, which is no stimulus.
    triggers = [i for i in lines(channels, chosen) if channels[i].name != "trigger"]
    triggers = [] if inherited(path, "events.tsv") else triggers
    frame = table.load([chosen, *triggers])
    markers = []
    for i in triggers:
        markers += line_pulses(frame[i].to_numpy(), rate_hz, line_name(channels, i))
    eda_us = request.microsiemens(frame[chosen].to_numpy(), channels[chosen])
    return Recording(eda_us, rate_hz, tuple(markers), start_s=float(facts.get("StartTime", 0)))
