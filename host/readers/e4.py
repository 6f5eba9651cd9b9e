"""Empatica E4: one column, with the start in its first row and the rate in its second."""

import re

import numpy as np
import pandas as pd

from poral.readers import cells
from poral.readers.find import OTHER_SENSORS
from poral.readers.request import Channel, Request
from poral.readers.table import Table
from poral.readers.text import Text
from poral.recording import Recording

LAYOUT = "An E4's EDA.csv has one column: the start time, the rate, then microsiemens"


def header(text: Text) -> tuple[int, str, float] | None:
    """The index of the first line of samples, the start as written, and the rate."""
    lines = [(i, cells.tidy(line).strip('",; ')) for i, line in enumerate(text.head[:20])]
    filled = [(i, cell) for i, cell in lines if cell]
    values = [(i, cell) for i, cell in filled if cells.kind(cell)]
    if len(values) < 2 or 2 * len(values) < len(filled):
        return None
    (_, start), (line, rate) = values[:2]
    if not re.fullmatch(r"[1-9]\d{0,2}([.,]0*)?", rate):
        return None
    rate_hz = float(rate.replace(",", "."))
    dated = cells.kind(start) == "stamp" or re.match(r"1\d{9}([.,]|$)|1([.,]\d+)?[eE]\+?0?9", start)
    anonymous = text.path.name == "EDA.csv" and re.fullmatch(r"0([.,]0*)?", start) and rate_hz == 4
    return (line + 1, start, rate_hz) if dated or anonymous else None


def read(text: Text, found: tuple[int, str, float], request: Request) -> Recording:
    if re.fullmatch(OTHER_SENSORS, text.path.name):
        raise ValueError("this is another of the E4's sensors: give EDA.csv or its folder")
    skip, start, rate_hz = found
    if cells.kind(start) == "stamp":
        ways = cells.stamps(pd.Series([start]))
        start_s = float(ways[0].seconds[0] % (np.inf if len(ways) == 1 else cells.DAY_S))
        offset_s = ways[0].utc_offset_s or 0.0
    else:
        start_s, offset_s = float(cells.numbers(pd.Series([start]), ".")[0]), 0.0
    values = Table(text, skip, header=False, single=True).load([0])[0].to_numpy()
    eda_us = request.microsiemens(values, Channel("EDA", "uS"))
    return Recording(eda_us, request.rate(rate_hz), (), start_s or None, offset_s)
