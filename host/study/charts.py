"""Figures that compare conditions."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from poral.study import style

_MOST_CONDITIONS = 12
_MEASURES = {"bursts_per_min": "Bursts / min of valid time", "AmpSum": "Mean AmpSum (µS)"}


def draw_responses(figure: Figure, table: pd.DataFrame, title: str = "") -> Figure:
    """`table` is from `Result.responses`, or their average over recordings."""
    figure.set_size_inches(6, 3.4)
    axes = figure.subplots(gridspec_kw={"left": 0.125, "right": 0.7, "bottom": 0.14, "top": 0.89})
    style.dress(axes, "Change in conductance (µS)", "Time from stimulus (s)")
    style.caption(figure, title, 0.125)
    axes.axhline(0, color=style.GREY, linewidth=0.5)
    axes.axvline(0, color=style.GREY, linewidth=0.5)
    axes.margins(x=0)
    entries: list[tuple[Artist, str]] = []
    for label, colour in style.colours(table["label"]).items():
        rows = table[table["label"] == label]
        time_s, mean_us, sem_us = rows[["time_s", "mean_us", "sem_us"]].to_numpy(float).T
        axes.fill_between(time_s, mean_us - sem_us, mean_us + sem_us, fc=colour, alpha=0.18)
        (line,) = axes.plot(time_s, mean_us, color=colour, linewidth=1.4)
        entries.append((line, f"{style.shorten(label, 13)} (n = {rows['n'].iloc[0]})"))
    if not entries:
        axes.text(0.5, 0.5, "No stimulus with valid data", ha="center", transform=axes.transAxes)
        return figure
    labels = table["label"].nunique()
    heading = "Mean ± SEM" + (f"\n{len(entries)} of {labels} labels" * (labels > len(entries)))
    place = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "alignment": "left"}
    style.legend(axes, entries, place | {"title": heading, "title_fontsize": style.FONT_PT - 1})
    return figure


def draw_conditions(figure: Figure, table: pd.DataFrame, measure: str) -> Figure:
    """Each recording's measure in each condition, and their mean with its standard error."""
    values = table.pivot(index="recording", columns="label", values=measure)
    shown = values[values.count().nlargest(_MOST_CONDITIONS).index].sort_index(axis=1)
    x = np.arange(shown.shape[1])
    crowded = x.size > 5
    figure.set_size_inches(6, 3.4)
    grid = {"left": 0.125, "right": 0.97, "bottom": 0.3 if crowded else 0.14, "top": 0.89}
    axes = figure.subplots(gridspec_kw=grid)
    style.dress(axes, _MEASURES[measure])
    some = f", {x.size} of {values.shape[1]} labels" * (x.size < values.shape[1])
    style.caption(figure, f"{len(values)} recordings, mean ± SEM{some}", 0.125)
    axes.plot(x, shown.to_numpy().T, "o-", color=style.GREY, lw=0.5, ms=2, alpha=0.6, clip_on=False)
    axes.errorbar(x, shown.mean(), shown.sem(), fmt="o", color=style.BLUE, capsize=3, zorder=3)
    labels = [f"{style.shorten(str(label), 14)}\nn = {n}" for label, n in shown.count().items()]
    axes.set_xticks(x, labels, parse_math=False, rotation=90 if crowded else 0)
    axes.set(xlim=(-0.5, x.size - 0.5), ylim=(0, None))
    return figure
