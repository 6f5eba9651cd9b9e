"""What anyone can see in a real recording: a plain response has one burst, a falling limb none."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal

from benchmarks.yardstick import RECORDINGS, load
from poral.reference.units import runs_of


class Marked(NamedTuple):
    """Labels made by the rules below, not by a person."""

    eda_us: np.ndarray
    falling: np.ndarray  # ticks with a steady fall from 1 s before to 2.5 s after
    rises: np.ndarray  # first and last tick of each rise of 0.05 uS or more with one steepest point


def mark(eda_us):
    steps = np.diff(ndimage.gaussian_filter1d(eda_us, 1), prepend=eda_us[0])
    falling = sliding_window_view(np.pad(steps < 0, (4, 10)), 15).all(axis=1)
    rises = []
    for start, stop in runs_of(steps > 0):
        rise = steps[start:stop]
        humps, _ = signal.find_peaks(np.pad(rise, 1), prominence=0.03 * rise.max())
        calm = start > 12 and (steps[start - 10 : start] <= 0).all()
        if calm and humps.size == 1 and rise.sum() > 0.05 and 5 <= rise.size <= 18:
            rises.append((start - 4, stop))
    return Marked(eda_us, falling, np.array(rises).reshape(-1, 2))


def marked_recordings(half):
    """Up to 10 min of every other person (0 or 1) in the laboratory set and a wrist set."""
    read = load("score")._recordings
    folders = RECORDINGS / "stimuli" / "faces", RECORDINGS / "stress" / "speech_and_sums"
    return [mark(eda[:2400].copy()) for f in folders for eda, _ in list(read(f))[half::2]]


def faults(recordings, found):
    """Bursts a minute of falling limb, and the share of plain responses without exactly one."""
    on_limbs = wrong = 0
    for marked, (times_s, _) in zip(recordings, found, strict=True):
        on_limbs += marked.falling[np.rint(times_s * 4).astype(int)].sum()
        wrong += np.count_nonzero(np.diff(np.searchsorted(times_s * 4, marked.rises)) != 1)
    minutes = sum(marked.falling.sum() for marked in recordings) / 240
    return on_limbs / minutes, wrong / sum(len(marked.rises) for marked in recordings)
