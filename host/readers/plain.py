"""A table with a row for each sample. Shimmer Consensys exports and Ledalab text are such."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from poral.readers import cells
from poral.readers.grid import CUT, are_cut, newest_first, rows_on_grid, uncut
from poral.readers.request import RATE, Channel, Request, is_eda, says
from poral.readers.table import Table
from poral.readers.triggers import CONDITION, TRIGGER, levels, pulses
from poral.recording import Marker, Recording
from poral.reference.units import Floats

_TIME = (
    r"\w*time|\w*timestamps?|^t|^ts|zeit|tiempo|temps|tijd|elapsed|unix|^epoch$|clock|date"
    r"|^(s|secs?|seconds|ms|msec|millis|milliseconds|micros|min|minutes)$"
)
_PERSON = r"^(id|pid|(participant|subject|subj|person|patient|user)( ?(id|no|nr|number|code))?)$"
_STATED_RATE = (
    r"(?im)(?:sampl\w*[ _]?(?:rate|freq\w*)|^\W*(?:rate|fs))(?![a-z])[^\d\n]{0,12}"
    r"(\d+(?:[.,]\d+)?) ?(k?)"
)


def read(table: Table, request: Request) -> Recording:
    if not table.sample:
        raise ValueError("found no rows of numbers; expected a table such as time_s,eda_us")
    times, triggers = _time_columns(table), _trigger_columns(table)
    words = [
        i for i in range(len(table.columns)) if not table.holds(i) and not is_eda(table.columns[i])
    ]
    column = request.choose(table.columns, [*times, *triggers, *words])
    triggers = [i for i in triggers if i not in (column, *times)]
    time = next((i for i in times if i != column), None)
    people = [i for i in table.find(_PERSON) if i not in (column, time)]
    texts = [*triggers, *people]
    if time is None:
        frame = table.load([column], texts)
        frame = frame.loc[: frame.last_valid_index()]
    elif table.holds(time) == "stamp":
        frame = table.load([column], [time, *table.days(), *texts])
    else:
        frame = table.load([column, time], texts)
    eda_us = request.microsiemens(frame[column].to_numpy(), table.columns[column])
    for i in people:
        if 1 < (count := frame[i].nunique()) < frame[i].count() / 2:  # more are row numbers
            raise ValueError(
                f"column {table.columns[i]} names {count} people: give each a file or, "
                "if these are not people, rename the column"
            )

    stated_hz = _stated_rate(table.title)
    known_hz = request.rate_hz or stated_hz
    if time is None or frame[time].iloc[:100_000].nunique() < 2:
        if time is not None and not known_hz and frame[time].count() > 1:
            raise ValueError(
                f"column {table.columns[time]} does not change: perhaps {CUT}. Give {RATE}"
            )
        filled = np.isfinite(eda_us)
        if filled.sum() > 4 and not (filled[1:] & filled[:-1]).any():
            raise ValueError(
                f"column {table.columns[column]} skips rows, so a rate may be its own or the "
                "rows': add a time column, or delete the rows in which it is blank"
            )
        recording = Recording(eda_us, request.rate(stated_hz))
        time_s = np.arange(len(eda_us) if triggers else 0) / recording.rate_hz
    else:
        _require_one_series(table, time, words, eda_us[: len(table.sample)])
        time_s, clock = _seconds(table, frame, time, known_hz)
        if np.isnan(eda_us[-1]) and time_s[-1] < time_s[-2]:  # the last line was cut short
            time_s[-1] = np.nan
        timed = np.isfinite(time_s)
        if (~timed & np.isfinite(eda_us)).mean() > 0.5:
            raise ValueError(f"most samples have no time in column {table.columns[time]}")
        if not timed.all():
            frame, time_s, eda_us = frame[timed], time_s[timed], eda_us[timed]
        if newest_first(time_s):
            frame, time_s, eda_us = frame[::-1], time_s[::-1], eda_us[::-1].copy()
        if are_cut(time_s):
            if clock and not (table.holds(time) == "stamp" and np.diff(time_s).max() == 60):
                clock, time_s = None, time_s - time_s[0]  # it may be hours out
            time_s = uncut(time_s, known_hz)
        eda_us, rate_hz, first_s = rows_on_grid(time_s, eda_us)
        time_s -= first_s
        recording = Recording(eda_us, request.rate(rate_hz), start_s=first_s)
        if clock:
            unix_s = first_s if clock.dated else first_s % cells.DAY_S
            recording = Recording(eda_us, rate_hz, (), unix_s, clock.utc_offset_s or 0.0)

    markers: list[Marker] = []
    for i in triggers:
        name = table.columns[i].name if len(triggers) > 1 else ""
        condition = says(table.columns[i].name, CONDITION)
        codes = _codes(frame[i], condition)
        markers += pulses(time_s, codes, len(eda_us) / recording.rate_hz, name, condition=condition)
    return replace(recording, markers=tuple(markers))


def _codes(column: "pd.Series[str]", condition: bool) -> NDArray[Any]:
    indices, written = pd.factorize(column.fillna(""))
    labels = np.array([(_label if condition else _code)(cell) for cell in written], object)
    if condition:
        return labels[indices]
    volts = pd.to_numeric(
        np.array([label.replace(",", ".") or 0 for label in labels], object), "coerce"
    )
    analog = np.isfinite(volts).all() and (volts % 1 > 0).sum() > 4
    return (levels(volts.astype(float)) if analog else labels)[indices]


def _require_one_series(table: Table, time: int, words: list[int], eda_us: Floats) -> None:
    """Rows that share a time are a packet, unless another column tells them apart.

    A number may only count a packet's rows, so the conductance must take turns with it.
    """
    times = table.written(time)
    for i in range(len(table.columns)):
        written = table.written(i)
        turns = len(set(written))
        if len(set(zip(times, written, strict=True))) <= 1.5 * len(set(times)):
            continue
        if i in words or (
            3 * turns <= len(eda_us)
            and written[turns:] == written[:-turns]
            and np.nansum(np.abs(np.diff(eda_us)))
            > 5 * np.nansum(np.abs(eda_us[turns:] - eda_us[:-turns]))
        ):
            raise ValueError(
                f"its rows take turns by column {table.columns[i]}: "
                "give each sensor or person a column or a file"
            )


def _label(cell: str) -> str:
    cell = re.sub(r"^(-?\d+)[.,]0*$", r"\1", cells.label(cell))
    return "" if cell in ("nan", "NaN") else cell


def _code(cell: str) -> str:
    cell = _label(cell)
    return "" if cells.is_missing(cell) or cell.lower() in ("false", "-1") else cell


def _stated_rate(title: str) -> float | None:
    match = re.search(_STATED_RATE, title)
    return float(match[1].replace(",", ".")) * (1000 if match[2] else 1) if match else None


def _time_columns(table: Table) -> list[int]:
    """The finest first; among equals, one that tells the time of day."""
    found = [
        i
        for i, column in enumerate(table.columns)
        if table.holds(i) == "stamp"
        or (
            table.holds(i)
            and (says(column.name, _TIME) or column.unit in ("s", "sec", "ms"))
            and not (is_eda(column))
            and not says(column.name, "rise|recovery|reaction|response|zone")
        )
    ]
    if not table.named and len(table.columns) > 1 and table.holds(0) == "number":
        first = cells.numbers(
            pd.Series(table.written(0)[:20]), cells.decimal_mark(table.written(0)) or "."
        )
        found += [0] if (np.diff(first) > 0).all() else []

    def rank(i: int) -> tuple[int, bool]:
        written = table.written(i)
        return -len(set(written)), not (
            table.holds(i) == "stamp" or re.match(r"\d{10}", written[0])
        )

    return sorted(found, key=rank)


def _trigger_columns(table: Table) -> list[int]:
    if table.named:
        return [i for i in table.find(TRIGGER) if not is_eda(table.columns[i])]
    ledalab = (
        len(table.columns) == 3
        and [_code(c) for c in table.written(2)].count("0") > len(table.sample) / 2
    )
    return [2] if ledalab else []


def _seconds(
    table: Table, frame: pd.DataFrame, column: int, rate_hz: float | None
) -> tuple[Floats, cells.Stamps | None]:
    """Each row's time in seconds and, if that is clock time, how it was read."""
    if table.holds(column) == "stamp":
        ways = table.stamps(frame, column)
        spans = [np.nanmax(way.seconds) - np.nanmin(way.seconds) for way in ways]
        way = ways[int(np.argmin(spans))]
        if not way.dated:
            if len(ways) > 1:
                raise ValueError(
                    f"{table.written(column)[0]!r} may be hours or minutes: add the hours"
                )
            known = np.isfinite(way.seconds)
            # A spreadsheet's mm:ss.0 starts again every hour, and a clock at midnight.
            period_s = 3600 if table.written(column)[0].count(":") == 1 else cells.DAY_S
            back = np.diff(way.seconds[known], prepend=0) < -0.9 * period_s
            way.seconds[known] += period_s * back.cumsum()
        # A date that may be 1 February or 2 January leaves only the time of day known.
        return way.seconds, way._replace(dated=way.dated and spans.count(min(spans)) == 1)

    written = frame[column].to_numpy(float)
    known = written[:100_000][np.isfinite(written[:100_000])]
    if len(known) < 2:
        raise ValueError(f"column {table.columns[column]} holds no times")
    stride = min(max(len(known) // 5, 1), 100)  # past packets that share a time, but not gaps
    step = float(np.median(np.abs(known[stride:] - known[:-stride]))) / stride
    first, channel = float(np.median(known)), table.columns[column]
    scale = cells.seconds_per(channel.unit or channel.name)
    if scale is None and cells.SERIAL_DAYS[0] < first < cells.SERIAL_DAYS[1] and 0 < step < 1e-4:
        seconds = cells.from_serial(written)
        return seconds, cells.Stamps(seconds, True, None)
    unix = cells.unix_scale(first)
    if unix and unix <= (scale or unix) and step * unix < 100:
        return written * unix, cells.Stamps(written, True, None)
    return written * (scale or _scale(channel, step, len(written), rate_hz)), None


def _scale(column: Channel, step: float, rows: int, rate_hz: float | None) -> float:
    """Seconds per unit of a time column that names none: the one that gives a usable rate."""
    if rate_hz and step:
        fits = (s for s in (1, 1e-3, 1e-6, 60) if math.isclose(step * s * rate_hz, 1, rel_tol=0.1))
        return next(fits, 1 / rate_hz if step == 1 else 1)
    # In minutes, a whole rate looks like a multiple of 60 Hz that ends too soon to be of use.
    slow_hz = round(1 / 60 / step) if 0 < step * rows <= 60 else 0
    if math.isclose(60 * step * slow_hz, 1, rel_tol=1e-3):
        rates, name = f"{slow_hz} Hz or {60 * slow_hz} Hz", "time_min"
    elif math.isclose(step, 1, rel_tol=0.05) or math.isclose(step, 1000, rel_tol=0.05):
        rates, name = "1 Hz or 1000 Hz", "time_ms"
    else:
        return 1 if step < 1 else 1e-3 if step < 1000 else 1e-6
    raise ValueError(
        f"column {column} rises by {step:g} a row, which may be {rates}: "
        f"put the unit in its name, as in time_s or {name}, or give {RATE}"
    )
