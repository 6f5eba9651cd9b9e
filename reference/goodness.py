"""How much of a recording the bursts alone explain."""

import numpy as np

from poral.reference.fit import Evidence
from poral.reference.model import Model
from poral.reference.units import TICK_S


def r_squared(evidence: Evidence, shape: Model) -> float:
    """R2 with the slow noises off: with them on it is near 1 with no bursts at all.

    Each unbroken stretch gets a constant level, the decay of what was under way at its start, and
    one amplitude for each of its bursts, by least squares.
    """
    poles, _ = shape.modes()
    starts = np.flatnonzero(evidence.broken)
    left = total = 0.0
    for start, stop in zip(starts, [*starts[1:], evidence.broken.size], strict=True):
        if stop - start < 8:
            continue
        eda = evidence.eda_us_q20[start:stop] - evidence.eda_us_q20[start:stop].mean()
        time_s = np.arange(stop - start)[:, None] * TICK_S
        ticks = evidence.burst_ticks[
            (evidence.burst_ticks >= start) & (evidence.burst_ticks < stop)
        ]
        decays = np.exp(time_s * [0, *poles])
        columns = np.hstack(
            [decays.real + decays.imag, shape.response(time_s - (ticks - start) * TICK_S)]
        )
        residual = eda - columns @ np.linalg.lstsq(columns, eda, rcond=None)[0]
        left, total = left + residual @ residual, total + eda @ eda
    return float(1 - left / total) if total else 0.0
