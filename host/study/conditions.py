"""One row for each label of a recording."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from poral.recording import Marker
from poral.result import MIN_VALID_SHARE, Result
from poral.study.periods import measures, totals
from poral.study.responses import LONGEST_STIMULUS_S
from poral.study.trials import LEDALAB_COLUMNS, trial_table


def condition_table(
    result: Result, markers: Sequence[Marker], window_s: tuple[float, float]
) -> pd.DataFrame:
    trials = trial_table(result, markers, window_s)
    stretches = _stretches(trials, window_s)
    total = totals(result, stretches["start_s"].to_numpy(), stretches["stop_s"].to_numpy())
    pooled = total.groupby(stretches["label"]).sum()
    trials = trials.astype({"nSCR": float})
    trials["responded"] = np.sign(trials["nSCR"])
    by_label = trials.groupby("label", sort=False)
    table = pd.DataFrame({"n_markers": by_label.size(), "duration_s": pooled["duration_s"]})
    table = table.join(measures(pooled)).assign(
        n_valid_trials=by_label["nSCR"].count(), response_share=by_label["responded"].mean()
    )
    table = table.join(by_label[LEDALAB_COLUMNS].mean()).reindex(trials["label"].unique())
    table = table.rename_axis("label").reset_index()
    table["non_responder"] = pd.Series(is_non_responder(result, table), table.index, "boolean")
    return table


def is_non_responder(result: Result, conditions: pd.DataFrame | None) -> bool | None:
    """Whether there was data and no burst in it. Unlabelled markers may be mere button presses."""
    if conditions is None or (conditions["label"] == "").all():
        return result.events.size == 0 if result.valid.mean() >= MIN_VALID_SHARE else None
    named = conditions[conditions["label"] != ""]
    if (pd.concat([named["n_bursts"], named["nSCR"]]).dropna() > 0).any():
        return False
    # Stimuli are judged by their trials. The first seconds of a period do not speak for it.
    brief = named["duration_s"] <= LONGEST_STIMULUS_S * named["n_markers"]
    seen = named["n_valid_trials"] >= MIN_VALID_SHARE * named["n_markers"]
    return True if seen.where(brief, named["n_bursts"].notna()).any() else None


def _stretches(trials: pd.DataFrame, window_s: tuple[float, float]) -> pd.DataFrame:
    """The time that belongs to each label, with no second of it counted twice."""
    lasts = trials["duration_s"] > 0  # a marker with no duration stands for its response window
    table = pd.DataFrame(
        {
            "label": trials["label"],
            "start_s": trials["onset_s"] + np.where(lasts, 0, window_s[0]),
            "stop_s": trials["onset_s"] + np.where(lasts, trials["duration_s"], window_s[1]),
        }
    ).sort_values("start_s", ignore_index=True)
    covered_s = table.groupby("label")["stop_s"].cummax().groupby(table["label"]).shift()
    table["start_s"] = np.minimum(np.fmax(table["start_s"], covered_s), table["stop_s"])
    return table
