"""A table of events, or of stretches to exclude."""

import re
from datetime import UTC, datetime
from functools import cache

import numpy as np
import pandas as pd

from poral.readers import cells
from poral.readers.cells import DAY_S
from poral.readers.request import says
from poral.readers.roles import Roles, find_roles, owners
from poral.readers.table import Table
from poral.readers.text import Text
from poral.recording import Marker, Recording
from poral.reference.units import Bools, Floats

_STATED_MISSING = r"(?i)n/a|na|nan|none"


def read(text: Text, recording: Recording) -> list[Marker]:
    if not any(line.strip() for line in text.head):  # an E4 whose button was never pressed
        return []
    table = Table(text, single=text.path.name.lower().endswith("tags.csv"))
    _require_one_owner(table)
    bids = re.fullmatch(r"(sub|task)-.*_events\.tsv", text.path.name) is not None
    onset, stop, duration, label = roles = find_roles(table, bids=bids)
    ends = [onset] if stop is None or duration is not None else [onset, stop]
    timed = ends if duration is None else [*ends, duration]
    stamped = [i for i in timed if (table.holds(i) or table.holds(onset)) == "stamp"]
    texts = [*stamped, *table.days(), *([] if label is None else [label])]
    frame = table.load([i for i in timed if i not in stamped], texts)
    if frame[onset].isna().all():
        _require_times(table, roles, np.zeros(len(frame), bool))
        return []

    def named_scale(column: int) -> float | None:
        unit = table.columns[column].unit or table.columns[column].name
        return 1 / recording.rate_hz if says(unit, "samples?") else cells.seconds_per(unit)

    scale = named_scale(onset) or (1 if table.find("^trial type$") else None)  # BIDS is in seconds
    if len({i in stamped for i in ends}) > 1:
        raise ValueError("write the starts and the ends alike: as numbers, or as times")
    if onset in stamped:
        times_s = _from_stamps(table.stamps(frame, *ends), recording).reshape(len(ends), -1)
    else:
        written = frame[ends].to_numpy(float).T
        if clock := _clock(written, scale, recording):
            times_s = _from_stamps([clock], recording)
        else:
            scale = scale or _unnamed_scale(written[0], recording, table.columns[onset].name)
            times_s = written * np.array([[named_scale(i) or scale] for i in ends])
            # Times are on the recording's own axis, unless they only fit counted from its start.
            fits = _inside(times_s - recording.start_s, recording) or not _inside(
                times_s, recording
            )
            times_s -= recording.start_s if fits and onset not in table.find("samples?") else 0

    if duration is None:
        durations_s = times_s[-1] - times_s[0]
    elif duration in stamped:
        durations_s = table.stamps(frame, duration)[-1].seconds
    else:
        durations_s = frame[duration].to_numpy(float) * (named_scale(duration) or scale or 1)
    _require_times(table, roles, durations_s > 0)
    labels = [""] * len(frame) if label is None else frame[label].fillna("").tolist()
    markers = []
    for row, (onset_s, duration_s) in enumerate(zip(times_s[0], durations_s, strict=True)):
        if duration_s < 0 or np.isinf([onset_s, duration_s]).any():
            raise ValueError(f"event {row + 1} ends before it starts, or has an infinite time")
        if not np.isnan(onset_s):
            duration_s = np.nan_to_num(duration_s)
            markers.append(Marker(float(onset_s), float(duration_s), cells.label(labels[row])))
    return markers


def _require_one_owner(table: Table) -> None:
    for column in owners(table):
        names = sorted(set(table.texts(column)) - {""})
        if len(names) > 1:
            raise ValueError(
                f"{table.columns[column].name!r} names several recordings ({', '.join(names[:3])}"
                f"{', ...' * (len(names) > 3)}): give it with --events, which shares out its rows"
            )


def _require_times(table: Table, roles: Roles, lasting: Bools) -> None:
    """Refuses a blank that would lose an event, or turn a period into a stimulus."""
    if not lasting.size:
        return
    texts = cache(table.texts)  # each call reads the file

    def forgotten(column: int) -> "pd.Series[bool]":
        written = texts(column)
        return written.map(cells.is_missing) & ~written.str.fullmatch(_STATED_MISSING)

    length = roles.stop if roles.duration is None else roles.duration
    labels = pd.Series([""] * lasting.size) if roles.label is None else texts(roles.label)
    described = labels != ""
    if length is not None:
        described |= ~texts(length).map(cells.is_missing)
    if (lost := forgotten(roles.onset) & described).any():
        raise ValueError(
            f"event {lost.argmax() + 1} has no start: fill it in, or write n/a to leave it out"
        )
    if length is not None and lasting.any():
        # Stimuli may stand among periods, but under labels of their own. One blank end
        # is more likely a period that was never closed.
        open_ended = forgotten(length) & ~texts(roles.onset).map(cells.is_missing)
        unclosed = roles.duration is None and open_ended.sum() == 1
        doubtful = open_ended & (labels.isin(labels[lasting]) | unclosed)
        if doubtful.any():
            raise ValueError(
                f"event {doubtful.argmax() + 1} has no end, though others have: "
                "fill it in, or write n/a if it is a stimulus"
            )


def _clock(written: Floats, scale: float | None, recording: Recording) -> cells.Stamps | None:
    """Numbers that are Unix times, or dates that a spreadsheet turned into days."""
    first, last = float(np.nanmin(written)), float(np.nanmax(written))
    end_s = _span_s(recording) + recording.start_s
    unix = cells.unix_scale(first)
    if unix and first * (scale or 1) > end_s:
        return cells.Stamps(written * unix, True, 0)
    days = max(cells.SERIAL_DAYS[0], end_s) < first and last < min(cells.SERIAL_DAYS[1], first + 60)
    if scale is None and days and (written % 1 > 0).any():
        return cells.Stamps(cells.from_serial(written), True, None)
    return None


def _unnamed_scale(written: Floats, recording: Recording, name: str) -> float:
    """Seconds, unless that puts the events far outside and milliseconds are the one way in."""
    last, end_s = float(np.nanmax(written)), _span_s(recording) + max(recording.start_s, 0)
    if last <= end_s or (last < 20 * end_s and ((written > 0) & (written <= end_s)).any()):
        return 1
    if last / 1000 <= end_s and (recording.rate_hz == 1000 or last / recording.rate_hz > end_s):
        return 1e-3
    raise ValueError(
        f"{name!r} runs to {last:g}, but the recording ends at {end_s:g} s: "
        "name the column onset_s, onset_ms or onset_sample"
    )


def _span_s(recording: Recording) -> float:
    return len(recording.eda_us) / recording.rate_hz


def _inside(times_s: Floats, recording: Recording) -> int:
    return int(((times_s >= 0) & (times_s <= _span_s(recording))).sum())


def _from_stamps(ways: list[cells.Stamps], recording: Recording) -> Floats:
    """Seconds from the first sample, by the reading that puts most events in the recording."""
    start_s, span_s, dated = recording.start_unix_s, _span_s(recording), ways[0].dated
    found = []
    for way in ways if dated else ways[:1]:
        if start_s is not None and (dated or span_s <= DAY_S):
            zone_s = recording.utc_offset_s if way.utc_offset_s is None else 0
            times_s = way.seconds - zone_s - start_s
            early_s = (DAY_S - span_s) / 2  # without both dates, take the day that is nearest
            undated = not dated or start_s < DAY_S
            found.append((times_s + early_s) % DAY_S - early_s if undated else times_s)
    # 0:01:30 may be time elapsed. 10:30 never is: it may be a clock in another zone.
    hours = 6 if start_s is None else 1
    small = ways[0].seconds[np.isfinite(ways[0].seconds)][0] < hours * 3600
    missed = not any(_inside(times_s, recording) for times_s in found)
    if small and missed and not dated and ways[0].utc_offset_s is None:
        found.append(ways[-1].seconds)
    if not found:
        cause = "has no clock" if start_s is None else "lasts over a day, so they need dates"
        raise ValueError(
            f"the events are in clock time, but the recording {cause}. "
            "Seconds from its start will do, or elapsed time written as 0:01:30"
        )
    best = max(found, key=lambda times_s: _inside(times_s, recording))
    if start_s is not None and not (np.nanmax(best) >= 0 and np.nanmin(best) <= span_s):
        start = datetime.fromtimestamp(start_s + recording.utc_offset_s, UTC)
        raise ValueError(
            f"no event lies in the recording, which starts at {start:%Y-%m-%d %H:%M:%S} "
            f"(UTC{recording.utc_offset_s / 3600:+g}) and lasts {span_s / 60:.0f} min. "
            "If the times are in another zone, add it, as in 14:05:00+01:00"
        )
    return best
