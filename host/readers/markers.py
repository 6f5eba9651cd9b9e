"""A table of events, or of stretches to exclude."""

from datetime import UTC, datetime

import numpy as np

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
    table = Table(text, single=text.path.name.lower().endswith("tags.csv"))
    onset, stop, duration, label = _columns(table)
    ends = [onset] if stop is None or duration is not None else [onset, stop]
    timed = ends if duration is None else [*ends, duration]
    stamped = [i for i in timed if (table.holds(i) or table.holds(onset)) == "stamp"]
    texts = [*stamped, *table.days(), *([] if label is None else [label])]
    frame = table.load([i for i in timed if i not in stamped], texts)
    if frame[onset].isna().all():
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
    labels = [""] * len(frame) if label is None else frame[label].fillna("").tolist()
    markers = []
    for row, (onset_s, duration_s) in enumerate(zip(times_s[0], durations_s, strict=True)):
        if duration_s < 0 or np.isinf([onset_s, duration_s]).any():
            raise ValueError(f"event {row + 1} ends before it starts, or has an infinite time")
        if not np.isnan(onset_s):
            duration_s = np.nan_to_num(duration_s)
            markers.append(Marker(float(onset_s), float(duration_s), cells.label(labels[row])))
    return markers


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
        name = table.columns[onset].name
        if 2 * sum(map(str.isdigit, name)) > len(name):  # a mistyped first event, not a name
            raise ValueError(f"{name!r} is neither a time nor the name of a column")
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
