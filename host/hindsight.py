"""Flags that need the end of a stretch as well as its start, so only `offline` has them."""

import numpy as np

from poral.engine import Outputs
from poral.reference.integer.constants import PLATEAU_SHIFT, PLATEAU_TICKS, TRUSTED_TICKS, UNSEEN
from poral.reference.units import TICK_HZ, Flag, runs_of

SCRAP_TICKS = 5 * TICK_HZ


def _drop_scraps(outputs: Outputs) -> None:
    flags = outputs["flags"]
    starts, stops = runs_of(flags & UNSEEN != 0).T
    # Lost packets say nothing about the electrodes, unless a second or more is lost.
    bad = (stops - starts >= TICK_HZ) | (flags[starts] != Flag.MISSING.value)
    starts, stops = stops[bad][:-1], starts[bad][1:]
    short = stops - starts < SCRAP_TICKS
    for start, stop in zip(starts[short].tolist(), stops[short].tolist(), strict=True):
        scrap = outputs[start:stop]
        scrap["flags"][scrap["flags"] == 0] = Flag.SCRAP.value
        scrap["burst_us_q20"] = 0


def _extend_plateaus(outputs: Outputs) -> None:
    """The core stops doubting a shifted level after 9 s. A jump back shows that it should not."""
    eda_us_q20 = outputs["eda_us_q20"]
    starts, stops = runs_of(outputs["flags"] & Flag.JUMP.value != 0).T
    shifts = eda_us_q20[stops - 1] - eda_us_q20[np.maximum(starts - 1, 0)]
    large = np.abs(shifts) > np.abs(eda_us_q20[stops - 1]) >> PLATEAU_SHIFT
    opened, opening = 0, 0
    for start, stop, shift in np.column_stack([starts, stops, shifts])[large].tolist():
        if 3 * abs(opening + shift) >= abs(opening) or start - opened > PLATEAU_TICKS:
            opened, opening = stop, shift
            continue
        if start - opened >= PLATEAU_TICKS - TRUSTED_TICKS:
            plateau = outputs[opened:start]  # as in the core, a response ends the doubt
            plateau["flags"][np.cumsum(plateau["burst_us_q20"] > 0) == 0] |= Flag.SHIFTED.value
        opening = 0


def flag_in_hindsight(outputs: Outputs) -> None:
    if outputs["flags"].any():
        _extend_plateaus(outputs)
        _drop_scraps(outputs)
