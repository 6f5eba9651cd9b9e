"""Timestamped samples onto an even grid. No value is interpolated: it would look noiseless."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from poral.readers.request import RATE
from poral.recording import Recording
from poral.reference.units import Bools, Floats

Indices = NDArray[np.int64]

MAX_SAMPLES = 10**9
MAX_DAYS = 60
_BLOCK = 256  # samples over which a habit of the timestamps is judged
_LONG_GAP = 16  # samples; after more, a sensor may have restarted off its old beat
_CUT_S = 10  # times with no finer step than this have lost digits
CUT = "the times have lost their seconds or last digits, as a spreadsheet does when it saves"


def require_size(samples: float, span_s: float) -> None:
    if not span_s <= MAX_DAYS * 86400:
        raise ValueError(
            f"the times span {span_s / 86400:.4g} days, and the limit is {MAX_DAYS}: "
            "look for a wrong timestamp or rate"
        )
    if samples > MAX_SAMPLES:
        raise ValueError(f"the file implies {samples:.3g} samples, and the limit is 1e9")


@np.errstate(divide="ignore", invalid="ignore")
def on_grid(time_s: Floats, values: Floats) -> tuple[Floats, float, float]:
    """Evenly spaced values with NaN in the gaps, their rate, and the time of the first."""
    time_s, values = _in_order(time_s, values)
    first_s, span_s = float(time_s[0]), float(time_s[-1] - time_s[0])
    require_size(len(values), span_s)
    if span_s == 0:
        raise ValueError("all samples have the same time")
    time_s = time_s - first_s
    step_s = span_s / (len(time_s) - 1)
    error_s = np.linspace(0, span_s, len(time_s))
    error_s -= time_s
    wander = np.ptp(error_s) / step_s
    if wander < 0.1 or (wander < 1.5 and _coarse(np.diff(time_s))):
        return values, _rounded(1 / step_s, span_s), first_s

    usual_s, steady = _usual_interval(np.diff(time_s))
    if steady:  # then a row that stands twice is a copy, not part of a packet
        fresh = np.r_[True, (np.diff(time_s) > 0) | (np.diff(values) != 0)]
        time_s, values, usual_s = time_s[fresh], values[fresh], usual_s[fresh[1:]]
    gaps, beats, runs = _count_beats(time_s, usual_s, steady)
    step_s, starts_s = _fit(beats, time_s, runs)
    slots = beats + np.rint((starts_s - starts_s[0]) / step_s).astype(np.int64)[runs]
    error_s = np.abs(time_s - starts_s[0] - slots * step_s)
    packets = (np.diff(time_s) < step_s / 4).mean() > 0.4  # stamped when their last sample came
    jitter_s = max(0.75 * (float(np.median(usual_s)) if packets else step_s), 0.02)
    lasting_s = np.minimum(error_s, np.roll(error_s, 4))  # one late sample is no drift
    if np.quantile(lasting_s, 0.99) > jitter_s or error_s.max() > jitter_s + 1:
        if packets:
            time_s = _unpacked(time_s, step_s)
        else:  # a rate at which few samples are repeated, even where they come most slowly
            intervals_s = np.diff(time_s)
            blocks = _blocks(intervals_s[~gaps & (intervals_s > 0)])
            step_s = float(np.quantile(np.square(blocks).sum(axis=1) / blocks.sum(axis=1), 0.9))
        rate_hz = _rounded(1 / step_s, 0)
        return _nearest(time_s, values, gaps, rate_hz), rate_hz, first_s
    slots = np.maximum(slots, 0)
    require_size(slots.max(), span_s)
    even = np.full(slots.max() + 1, np.nan)
    even[slots] = values
    late = steady and abs(starts_s[0]) > step_s / 2  # the first timestamp is itself an outlier
    return even, _rounded(1 / step_s, span_s), first_s + (float(starts_s[0]) if late else 0)


def rows_on_grid(time_s: Floats, values: Floats) -> tuple[Floats, float, float]:
    """`on_grid` for a table's column, which is blank in the rows of any faster sensor."""
    filled = np.isfinite(values)
    if np.count_nonzero(filled[:-1] & ~filled[1:]) <= max(np.count_nonzero(filled) / 4, 3):
        return on_grid(time_s, values)
    values, rate_hz, first_s = on_grid(time_s[filled], values[filled])
    require_size(np.ptp(time_s) * rate_hz, np.ptp(time_s))
    before = max(int((first_s - time_s.min()) * rate_hz + 0.01), 0)
    after = max(int((time_s.max() - first_s) * rate_hz + 1.01) - len(values), 0)
    values = np.pad(values, (before, after), constant_values=np.nan)
    return values, rate_hz, first_s - before / rate_hz


def are_cut(time_s: Floats) -> bool:
    """Whether many rows share each time, as they do once it is cut to the minute."""
    steps_s = np.diff(time_s)
    moves_s = steps_s[steps_s != 0]
    return 2 * len(moves_s) < len(steps_s) and bool((moves_s >= _CUT_S).all())


def uncut(time_s: Floats, rate_hz: float | None) -> Floats:
    """Even times in place of cut ones. Only the rows at which those change say anything.

    `rate_hz` stands unless those rows disprove it. Whole minutes also give the first row's second.
    """
    rows = np.flatnonzero(np.diff(time_s)) + 1
    steps_s = time_s[rows] - time_s[rows - 1]
    rates_hz = [rate_hz] if rate_hz else []
    if len(rows) > 1:
        rates_hz.append(float((rows[-1] - rows[0]) / steps_s[1:].sum()))
    if not rates_hz:
        raise ValueError(f"{CUT}. Use the original file, or give {RATE}")
    longest = np.diff(rows, prepend=0, append=len(time_s)).max()
    for hz in rates_hz:
        starts_s, slack_s = time_s[rows] - rows / hz, 1 + 1 / hz
        if not rows.size or (np.ptp(starts_s) < slack_s and longest / hz < steps_s.min() + slack_s):
            minutes = rows.size and (steps_s == 60).all()
            return float(starts_s.max() if minutes else time_s[0]) + np.arange(len(time_s)) / hz
    raise ValueError(
        f"{CUT}, and the rows do not keep to {rates_hz[0]:g} Hz. Use the original file or, if "
        f"no sample was lost, delete the times and give {RATE}"
    )


def join(parts: list[Recording]) -> Recording:
    """Several files of one person as one recording. Where two overlap, the earlier counts."""
    parts = [part for part in parts if part.eda_us.size]
    if not parts:
        raise ValueError("it holds no samples of skin conductance")
    if len(parts) == 1:
        return parts[0]
    if any(part.start_unix_s is None for part in parts):
        raise ValueError("files are joined by their clocks, and not all of these have one")
    parts.sort(key=lambda part: part.start_unix_s or 0)
    times_s, values, markers, end_s = [], [], [], -1.0
    for part in parts:
        start_s = (part.start_unix_s or 0) - (parts[0].start_unix_s or 0)
        time_s = start_s + np.arange(part.eda_us.size) / part.rate_hz
        times_s.append(time_s[time_s > end_s])
        values.append(part.eda_us[time_s > end_s])
        markers += [marker._replace(onset_s=marker.onset_s + start_s) for marker in part.markers]
        end_s = max(end_s, time_s[-1])
    eda_us, rate_hz, _ = on_grid(np.concatenate(times_s), np.concatenate(values))
    return replace(parts[0], eda_us=eda_us, rate_hz=rate_hz, markers=tuple(dict.fromkeys(markers)))


def newest_first(time_s: Floats) -> bool:
    return bool((time_s[1:] <= time_s[:-1]).all())


def _in_order(time_s: Floats, values: Floats) -> tuple[Floats, Floats]:
    if len(time_s) < 2 or not np.isfinite(time_s).all():
        raise ValueError("it needs two or more samples, each with a time")
    if (time_s[1:] >= time_s[:-1]).all():
        return time_s, values
    if newest_first(time_s):
        return time_s[::-1], values[::-1].copy()
    back_s = np.maximum.accumulate(time_s) - time_s
    if back_s.max() > 2:
        at = int(np.argmax(back_s > 2))
        raise ValueError(
            f"time goes back by {back_s[at]:g} s at sample {at + 1}: "
            "sort the rows, or split the file where its clock was reset"
        )
    order = np.argsort(time_s, kind="stable")
    return time_s[order], values[order]


def _coarse(intervals_s: Floats) -> bool:
    """Times such as 700 Hz in whole ms seem to skip a sample all the time."""
    lengths_s, counts = np.unique(intervals_s.round(5), return_counts=True)
    return lengths_s.tolist() in ([0.001, 0.002], [0.01, 0.02], [0.1, 0.2]) and counts.min() > 10


def _blocks(intervals_s: Floats) -> Floats:
    size = int(np.clip(len(intervals_s) // 5, 1, _BLOCK))
    return intervals_s[: len(intervals_s) // size * size].reshape(-1, size)


def _usual_interval(intervals_s: Floats) -> tuple[Floats, bool]:
    """The longest interval to expect at each sample, and whether samples keep a steady beat."""
    blocks = _blocks(intervals_s)
    at = np.minimum(np.arange(len(intervals_s)) // blocks.shape[1], len(blocks) - 1)
    for share in (0.2, 0.5):  # the lower finds the beat even if most samples were lost
        beat_s = np.quantile(blocks, share, axis=1 if blocks.shape[1] > 4 else None, method="lower")
        beat_s = np.pad(np.broadcast_to(beat_s, len(blocks)), 1, "edge")
        local_s = np.maximum.reduce([beat_s[:-2], beat_s[1:-1], beat_s[2:]])[at]  # rates change
        beats = intervals_s / local_s
        on_beat = (beats > 0.5) & (np.abs(beats - np.rint(beats)) < 0.7 * share)
        # Packets stamped on arrival also come at whole multiples, but of next to nothing.
        if on_beat.mean() > 0.95 and np.median(blocks.mean(axis=1)) < np.median(local_s) / share:
            return local_s, True
    longest_s = np.median(blocks.max(axis=1)) or np.median(intervals_s[intervals_s > 0])
    return np.maximum(local_s, longest_s), False


def _count_beats(time_s: Floats, usual_s: Floats, steady: bool) -> tuple[Bools, Indices, Indices]:
    """Which intervals are gaps, each sample's beat, and its run: those between long gaps.

    A late sample is soon made up for by early ones. Only a lasting lag means lost samples.
    """
    intervals_s = np.diff(time_s)
    pauses = intervals_s > 1.5 * usual_s
    ordinary = ~pauses & (intervals_s >= steady * usual_s / 2)
    step_s = intervals_s[ordinary].mean() or intervals_s.mean()
    lag = time_s / step_s - np.arange(len(time_s))
    at = np.flatnonzero(pauses)
    after, before = lag[at + 1], lag[at]
    for away in range(1, 8 if steady else _BLOCK):
        after = np.minimum(after, lag.take(at + 1 + away, mode="clip"))
        before = (np.maximum if steady else np.minimum)(before, lag.take(at - away, mode="clip"))
    lost = np.zeros(len(time_s))
    lost[at + 1] = np.where(after - before > usual_s[at] / step_s / 2, np.rint(after - before), 0)
    counted = np.where(lost <= _LONG_GAP * steady, lost, 0).astype(np.int64)
    return lost[1:] > 0, np.arange(len(time_s)) + counted.cumsum(), (lost > counted).cumsum()


def _fit(beats: Indices, time_s: Floats, runs: Indices) -> tuple[float, Floats]:
    """Least squares for time = start[run] + beat * step."""
    sizes = np.bincount(runs)
    mean_beat, mean_s = np.bincount(runs, beats) / sizes, np.bincount(runs, time_s) / sizes
    centred = beats - mean_beat[runs]
    step_s = float((centred * (time_s - mean_s[runs])).sum() / np.square(centred).sum())
    if not step_s > 1e-7:
        raise ValueError("the times are too coarse or too irregular to give a rate")
    return step_s, mean_s - mean_beat * step_s


def _unpacked(time_s: Floats, step_s: float) -> Floats:
    """Each packet's samples, spaced back from its last."""
    ends = np.flatnonzero(np.r_[np.diff(time_s) > step_s / 2, True])
    ends = np.repeat(ends, np.diff(ends, prepend=-1))
    spaced_s: Floats = np.maximum.accumulate(time_s[ends] - (ends - np.arange(len(ends))) * step_s)
    return spaced_s - float(spaced_s[0])


def _nearest(time_s: Floats, values: Floats, gaps: Bools, rate_hz: float) -> Floats:
    """For times that keep no one beat: the sample nearest to each slot."""
    require_size(time_s[-1] * rate_hz, time_s[-1])
    # Each sample fills the slots up to halfway to its neighbours, but half a slot into a gap.
    reach_s = np.diff(time_s) / 2
    reach_s[gaps] = np.minimum(reach_s[gaps], 0.5 / rate_hz)
    edges_s = np.c_[time_s[:-1] + reach_s, np.where(gaps, time_s[1:] - reach_s, 0)].ravel()
    edges = np.maximum.accumulate(np.ceil(np.r_[edges_s * rate_hz, time_s[-1] * rate_hz + 0.5]))
    spaced = np.c_[values, np.full(len(values), np.nan)].ravel()[:-1]
    return np.repeat(spaced, np.diff(edges, prepend=0).astype(np.int64))


def _rounded(rate_hz: float, span_s: float) -> float:
    """The round rate that was meant, if it moves no sample by more than 40 ms."""
    for decimals in range(3):
        change = abs(round(rate_hz, decimals) / rate_hz - 1)
        if change < 1e-3 and change * span_s < 0.04:
            return round(rate_hz, decimals)
    return rate_hz
