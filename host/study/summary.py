"""A whole recording in a few numbers."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from poral.reference.units import TICK_S, Flag
from poral.result import Result
from poral.study.periods import measures, totals


def summarise(result: Result) -> dict[str, Any]:
    """Plain Python values, with None for what is not known."""
    duration_s = result.time_s.size * TICK_S
    # Half a day on the charger does not blank the other half: the valid share stands beside it.
    whole = measures(totals(result, np.zeros(1), np.array([duration_s])), min_valid_share=0)
    (row,) = whole.to_dict("records")
    flagged_s = {
        str(flag.name).lower(): np.count_nonzero(result.flags & flag.value) * TICK_S
        for flag in Flag
    }
    return {
        "duration_s": duration_s,
        **{str(name): None if pd.isna(value) else value for name, value in row.items()},
        "flagged_s": {reason: float(seconds) for reason, seconds in flagged_s.items() if seconds},
        "fit": _fit(result),
        "shape": {"model": result.shape.name, **asdict(result.shape)},
        "settings": dict(result.settings),
    }


def _fit(result: Result) -> dict[str, float | None]:
    valid = result.valid
    if not valid.any():
        return {"r_squared": None, "residual_rms_us": None}
    residual = float(np.mean(result.residual_us[valid] ** 2))
    # Against the whole signal's variance, any curve that follows the drift would score 1.
    spread = float(np.var((result.eda_us - result.tonic_us)[valid]))
    return {
        "r_squared": max(0.0, 1 - residual / spread) if spread > 1e-12 else None,
        "residual_rms_us": residual**0.5,
    }
