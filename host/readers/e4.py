"""Empatica E4: one column, with the start in its first row and the rate in its second."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from poral.readers import cells
from poral.readers.find import OTHER_SENSORS
from poral.readers.request import Channel, Request
from poral.readers.table import Table
from poral.readers.text import Text
from poral.recording import Recording

LAYOUT = "An E4's EDA.csv has one column: the start time, the rate, then microsiemens"


class Header(NamedTuple):
    lines: int
    rate_hz: float
    start_unix_s: float | None
    utc_offset_s: float = 0.0
    cut: bool = False  # a spreadsheet took the start's seconds or last digits


def header(text: Text) -> Header | None:
    lines = [(i, cells.tidy(line).strip('",; ')) for i, line in enumerate(text.head[:20])]
    filled = [(i, cell) for i, cell in lines if cell]
    values = [(i, cell) for i, cell in filled if cells.kind(cell)]
    if len(values) < 2 or 2 * len(values) < len(filled) or cells.kind(values[1][1]) != "number":
        return None
    (_, start), (line, rate) = values[:2]
    rate_hz = _number(rate)
    if not (rate_hz.is_integer() and 1 <= rate_hz <= 64) or any(
        " " in cell for _, cell in values[1:]
    ):
        return None
    if cells.kind(start) == "stamp":
        if not re.search(r"\d:\d\d:\d\d", start):
            return Header(line + 1, rate_hz, None, cut=True)
        ways = cells.stamps(pd.Series([start]))
        start_s = float(ways[0].seconds[0] % (np.inf if len(ways) == 1 else cells.DAY_S))
        return Header(line + 1, rate_hz, start_s, ways[0].utc_offset_s or 0.0)
    if cells.unix_scale(_number(start)) == 1:
        cut = re.fullmatch(r"\d[.,]?\d{0,5}[eE]\+?\d+", start) is not None
        return Header(line + 1, rate_hz, None if cut else _number(start), cut=cut)
    anonymous = text.path.name == "EDA.csv" and (_number(start), rate_hz) == (0, 4)
    return Header(line + 1, rate_hz, None) if anonymous else None


def _number(cell: str) -> float:
    mark = "," if "," in cell else "."
    return float(cells.numbers(pd.Series([cells.split_unit(cell)[0]]), mark)[0])


def read(text: Text, found: Header, request: Request) -> Recording:
    if re.fullmatch(OTHER_SENSORS, text.path.name):
        raise ValueError("this is another of the E4's sensors: give EDA.csv or its folder")
    folder: Any = text.path.parent  # it may be inside a zip
    tags = folder / "tags.csv"
    tagged = found.cut and text.path.name.lower() == "eda.csv" and tags.exists()
    if tagged and any(map(str.strip, Text(tags).head)):
        raise ValueError(
            "its start time has lost its seconds, as a spreadsheet does when it saves, so the tags "
            "cannot be placed. Use the original file, write the start in full, or remove tags.csv"
        )
    values = Table(text, found.lines, header=False, single=True).load([0])[0].to_numpy()
    eda_us = request.microsiemens(values, Channel("EDA", "uS"))
    return Recording(
        eda_us, request.rate(found.rate_hz), (), found.start_unix_s, found.utc_offset_s
    )
