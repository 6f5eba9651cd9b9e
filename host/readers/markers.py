"""A table of events, or of stretches to exclude."""

import re
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from poral.readers import cells
from poral.readers.cells import DAY_S
from poral.readers.request import says
from poral.readers.table import Table
from poral.readers.text import Text
from poral.recording import Marker, Recording
from poral.reference.units import Floats

# For each role, the names that people use, the surest first.
_STOP = r"ends?|stop|offsets?|finish|until|^to|endtime|stoptime|ende"
_DURATION = r"durations?|dur|length|dauer"
_ONSET = (
    r"onsets?",
    r"starts?|starttime|begin|beginn|^from",
    r"\w*time|times|\w*timestamps?|^t|zeit|latency|unix|clock",
    r"^(s|secs?|seconds|ms|minutes|samples?)|date",
)
_LABEL = (
    r"labels?",
    r"trial type|conditions?",
    r"name|description|type|stimulus|stim|phase|period|task|events?|markers?|reason|activity",
    r"code|value|triggers?|nid|tags?|notes?|comments?|annotations?|text",
)


def read(text: Text, recording: Recording) -> list[Marker]:
    if not any(line.strip() for line in text.head):  # an E4 whose button was never pressed
        return []
    table = Table(text, single=text.path.name.lower() == "tags.csv")
    onset, stop, duration, label = _columns(table)
    timed = [i for i in (onset, stop, duration) if i is not None]
    stamped = [i for i in timed if table.holds(i) == "stamp"]
    texts = [*stamped, *table.days(), *([] if label is None else [label])]
    frame = table.load([i for i in timed if i not in stamped], texts)
    if frame[onset].isna().all():
        return []

    unit = table.columns[onset].unit or table.columns[onset].name
    scale = _named_scale(unit, recording) or (1 if "trial_type" in table.title else None)
    if onset not in stamped:
        scale = scale or _unnamed_scale(frame[onset].to_numpy(float), recording, unit)

    def seconds(column: int) -> Floats:
        if column in stamped:
            return _from_stamps(table.stamps(frame, column), recording, column == onset)
        written = frame[column].to_numpy(float)
        unix = cells.unix_scale(float(np.nanmax(written, initial=0)))
        own = _named_scale(table.columns[column].unit, recording) or scale or 1
        if unix and (own != 1e-3 or unix == 1e-3):
            return _from_stamps([cells.Stamps(written * unix, True, 0)], recording, False)
        return written * own - origin_s

    origin_s = 0.0
    onsets_s = seconds(onset)
    # Times are on the recording's own time axis, unless they only fit counted from its start.
    if (
        onset not in stamped
        and not cells.unix_scale(frame[onset].max())
        and not says(unit, "samples?")
    ):
        fits = _inside(onsets_s - recording.start_s, recording), _inside(onsets_s, recording)
        origin_s = recording.start_s if fits[0] or not fits[1] else 0.0
        onsets_s = onsets_s - origin_s

    durations_s = np.zeros(len(frame))
    if duration in stamped:
        durations_s = table.stamps(frame, duration)[-1].seconds
    elif duration is not None:
        own = _named_scale(table.columns[duration].unit, recording)
        durations_s = frame[duration].to_numpy(float) * (own or scale or 1)
    elif stop is not None:
        durations_s = seconds(stop) - onsets_s
    labels = [""] * len(frame) if label is None else frame[label].fillna("").map(_label).tolist()
    markers = []
    for row, (onset_s, duration_s) in enumerate(zip(onsets_s, durations_s, strict=True)):
        if duration_s < 0 or np.isinf([onset_s, duration_s]).any():
            raise ValueError(f"event {row + 1} ends before it starts, or never")
        if not np.isnan(onset_s):
            markers.append(Marker(float(onset_s), float(np.nan_to_num(duration_s)), labels[row]))
    return markers


def _label(cell: str) -> str:
    return "" if cell.strip() == "n/a" else re.sub(r"^(\d+)\.0$", r"\1", cell.strip())


def _columns(table: Table) -> tuple[int, int | None, int | None, int | None]:
    """The columns of the onset, the stop, the duration and the label."""
    every = range(len(table.columns))
    values = [i for i in every if table.holds(i) and i not in table.days()]
    words = [i for i in every if not table.holds(i) and any(table.written(i))]

    def first(patterns: tuple[str, ...], taken: list[int | None]) -> int | None:
        found = (i for pattern in patterns for i in table.find(pattern) if i not in taken)
        return next(found, None)

    stop = first((_STOP,), [*words])
    duration = first((_DURATION,), [stop])
    onset = first(_ONSET, [stop, duration, *table.days(), *table.find("response|reaction")])
    if onset is None and len(values) == 1 and values[0] not in (stop, duration):
        onset = values[0]
    if onset is None and not table.named and len(values) == 2 and table.holds(values[1]) == "stamp":
        onset, stop = values
    if onset is None:
        found = [column.name for column in table.columns]
        raise ValueError(
            f"cannot tell which of {found} holds the events' times: the first line should name "
            "the columns, as in onset_s,duration_s,label or start_s,end_s,label"
        )
    taken = [onset, stop, duration]
    words = [i for i in words if i not in taken]
    label = first(_LABEL[:2], taken)
    label = first(_LABEL, taken + values) if label is None else label
    label = first(_LABEL, taken) if label is None else label
    return onset, stop, duration, words[0] if label is None and len(words) == 1 else label


def _named_scale(unit: str, recording: Recording) -> float | None:
    return 1 / recording.rate_hz if says(unit, "samples?") else cells.seconds_per(unit)


def _unnamed_scale(written: Floats, recording: Recording, name: str) -> float:
    """Seconds, unless that puts the events far outside and milliseconds are the one way in."""
    last = float(np.nanmax(written))
    end_s = len(recording.eda_us) / recording.rate_hz + max(recording.start_s, 0)
    if unix := cells.unix_scale(last):
        return unix
    if last <= end_s or (last < 20 * end_s and ((written > 0) & (written <= end_s)).any()):
        return 1
    if last / 1000 <= end_s and (recording.rate_hz == 1000 or last / recording.rate_hz > end_s):
        return 1e-3
    raise ValueError(
        f"{name!r} runs to {last:g}, but the recording ends at {end_s:g} s: "
        "name the column onset_s, onset_ms or onset_sample"
    )


def _inside(times_s: Floats, recording: Recording) -> int:
    return int(((times_s >= 0) & (times_s <= len(recording.eda_us) / recording.rate_hz)).sum())


def _from_stamps(ways: list[cells.Stamps], recording: Recording, must_fit: bool) -> Floats:
    """Seconds from the first sample, by the reading that puts most events in the recording."""
    start_s, span_s = recording.start_unix_s, len(recording.eda_us) / recording.rate_hz
    found = []
    for way in ways if ways[0].dated else ways[:1]:
        if start_s is None:
            break
        times_s = (
            way.seconds - start_s - (recording.utc_offset_s if way.utc_offset_s is None else 0)
        )
        if not way.dated or start_s < DAY_S:  # on the day that brings it nearest
            early_s = (DAY_S - span_s) / 2
            if span_s > DAY_S and not way.dated and np.nanmin(way.seconds) >= 3600:
                raise ValueError("the recording is longer than a day, so the times need dates")
            times_s = (times_s + early_s) % DAY_S - early_s
        found.append(times_s)
    elapsed = ways[-1]
    # 0:01:30 may be time elapsed. 10:30 is never taken so: it may be a clock in another zone.
    if (
        not elapsed.dated
        and elapsed.utc_offset_s is None
        and (
            np.nanmin(ways[0].seconds) < 3600
            or (start_s is None and _inside(elapsed.seconds, recording) and len(ways) == 1)
        )
    ):
        found.append(elapsed.seconds)
    if not found:
        raise ValueError(
            "the events are in clock time, but the recording has no clock: "
            "give seconds from its start, or elapsed time as 0:01:30"
        )
    best = max(found, key=lambda times_s: _inside(times_s, recording))
    if must_fit and start_s is not None and not _inside(best, recording):
        start = datetime.fromtimestamp(start_s + recording.utc_offset_s, UTC)
        raise ValueError(
            f"no event lies in the recording, which starts at {start:%Y-%m-%d %H:%M:%S} "
            f"(UTC{recording.utc_offset_s / 3600:+g}) and lasts {span_s / 60:.0f} min. "
            "If the times are in another zone, add it, as in 14:05:00+01:00"
        )
    return best
