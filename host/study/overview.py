"""The picture to check a recording by."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Bbox, TransformedBbox
from numpy.typing import NDArray

from poral.reference.units import TICK_HZ, TICK_S, Floats
from poral.result import MIN_VALID_SHARE, Result
from poral.study import style
from poral.study.responses import LONGEST_STIMULUS_S
from poral.study.spans import marker_table

_BINS = 1500  # across the plot: about one for each pixel
_SHADE = "#E3E3E3"
_MOST_GUIDES = 60  # more stimuli than this get no line through the panels
_RATE_PANEL_FROM_S = 3600  # beyond this, single bursts run together

Layer = Callable[[slice], list[Artist]]  # draws a range of ticks


def draw_overview(
    figure: Figure,
    result: Result,
    start_s: float = 0.0,
    stop_s: float | None = None,
    title: str = "",
) -> Figure:
    end_s = result.time_s.size * TICK_S
    stop_s = end_s if stop_s is None else min(stop_s, end_s)
    if not 0 <= start_s < stop_s:
        raise ValueError(f"cannot plot {start_s:g} to {stop_s:g} s of a recording of {end_s:g} s")
    span_s = stop_s - start_s
    unit, unit_s = ("s", 1) if span_s <= 600 else ("min", 60) if span_s <= 14400 else ("h", 3600)
    names = ["Conductance (µS)", "Phasic (µS)", "Bursts (µS)", "Bursts / min"]
    names = names[: 4 if span_s > _RATE_PANEL_FROM_S else 3]
    figure.set_size_inches(9, 5.2)
    # Margins are fixed because a layout engine would draw everything twice.
    grid = {"left": 0.08, "right": 0.835, "bottom": 0.09, "top": 0.895, "hspace": 0.14}
    heights = [2.2] + [1] * (len(names) - 1)
    panels = list(figure.subplots(len(names), sharex=True, height_ratios=heights, gridspec_kw=grid))
    for axes, name in zip(panels, names, strict=True):
        style.dress(axes, name, f"Time ({unit})")
        axes.locator_params(axis="y", nbins=5 if axes is panels[0] else 3)
        axes.xaxis.set_visible(axes is panels[-1])
        axes.yaxis.set_label_coords(-0.07, 0.5)
    if span_s > 2 * 86400:
        panels[0].locator_params(axis="x", nbins=12, steps=[1.2, 2.4, 4.8, 9.6])  # days
    style.caption(figure, title, grid["left"])
    panels[0].set_xlim(start_s / unit_s, stop_s / unit_s)

    painter = _Painter(result, unit_s)
    layers: list[Layer] = [partial(painter.shade, axes) for axes in panels]
    drawers = (painter.signal, painter.phasic, painter.bursts, painter.rate)
    layers += [partial(drawer, axes) for drawer, axes in zip(drawers, panels, strict=False)]
    drawn: list[Artist] = []

    def redraw(axes: Axes) -> None:  # zooming in brings back the detail
        low, high = np.clip(np.sort(axes.get_xlim()) * unit_s, 0, end_s - TICK_S) * TICK_HZ
        while drawn:
            drawn.pop().remove()
        for layer in layers:
            drawn.extend(layer(slice(int(low), min(int(high) + 2, result.time_s.size))))

    redraw(panels[0])
    _set_heights(panels, result, start_s, stop_s)
    for axes in panels:
        axes.callbacks.connect("xlim_changed", redraw)
    entries: list[tuple[Artist, str]] = [
        (Line2D([], [], color=style.INK, linewidth=1), "signal"),
        (Line2D([], [], color=style.ORANGE), "tonic"),
    ]
    if not result.valid.all():
        entries.append((Patch(color=_SHADE), "not valid"))
    entries += _draw_markers(panels, result, unit_s)
    style.legend(panels[0], entries, {"loc": "upper left", "bbox_to_anchor": (1.015, 1.1)})
    return figure


class _Painter:
    """Draws no more points than there are pixels, and loses no extreme in doing so."""

    def __init__(self, result: Result, unit_s: float) -> None:
        self.result, self.unit_s, self.valid = result, unit_s, result.valid

    def signal(self, axes: Axes, ticks: slice) -> list[Artist]:
        valid, eda_us = self.valid[ticks], self.result.eda_us[ticks]
        tonic_us = np.where(valid, self.result.tonic_us[ticks], np.nan)
        touches_invalid = np.convolve(~valid, np.ones(3, bool))[1:-1]
        return [
            *self._curve(axes, ticks, np.where(touches_invalid, eda_us, np.nan), style.GREY, 0.6),
            *self._curve(axes, ticks, np.where(valid, eda_us, np.nan), style.INK, 0.7),
            *self._curve(axes, ticks, tonic_us, style.ORANGE, 0.9),
        ]

    def phasic(self, axes: Axes, ticks: slice) -> list[Artist]:
        phasic_us = np.where(self.valid[ticks], self.result.phasic_us[ticks], np.nan)
        return self._curve(axes, ticks, phasic_us, style.BLUE, 0.7)

    def bursts(self, axes: Axes, ticks: slice) -> list[Artist]:
        time_s, edges = self.result.events["time_s"], _edges(ticks, _BINS)
        bounds = np.searchsorted(time_s, edges * TICK_S)
        firsts = bounds[:-1][np.diff(bounds) > 0]
        tallest_us = np.maximum.reduceat(self.result.events["amplitude_us"][: bounds[-1]], firsts)
        x = time_s[firsts] / self.unit_s
        stems = (np.repeat(x, 3), np.outer(tallest_us, [0, 1, np.nan]).ravel())
        drawn = axes.plot(*stems, color=style.RED, linewidth=0.8 if x.size < 300 else 0.4)
        if x.size < 300:
            drawn += axes.plot(x, tallest_us, "o", color=style.RED, markersize=2)
        return list(drawn)

    def rate(self, axes: Axes, ticks: slice) -> list[Artist]:
        minutes = np.ceil((ticks.stop - ticks.start) * TICK_S / 60 / 150)
        edges = np.r_[ticks.start : ticks.stop : int(minutes * 60 * TICK_HZ), ticks.stop]
        share = self._valid_share(edges)
        count = np.diff(np.searchsorted(self.result.events["time_s"], edges * TICK_S))
        valid_min = np.where(share >= MIN_VALID_SHARE, share, np.nan) * np.diff(edges) * TICK_S / 60
        x = edges * TICK_S / self.unit_s
        return [axes.stairs(count / valid_min, x, fill=True, color=style.RED, alpha=0.6)]

    def shade(self, axes: Axes, ticks: slice) -> list[Artist]:
        """Where one pixel holds many ticks, the shade is as deep as their share is large."""
        edges = _edges(ticks, _BINS)
        depth = np.ceil((1 - self._valid_share(edges)) * 4) / 4
        changes = np.flatnonzero(np.diff(depth, prepend=-1, append=-1))
        x, depth = edges[changes] * TICK_S / self.unit_s, depth[changes[:-1]]
        if not depth.any():
            return []
        bands = _bands(axes, x[:-1][depth > 0], x[1:][depth > 0], 0, 1)
        bands.set(facecolor=_SHADE, alpha=depth[depth > 0], zorder=0)
        return [bands]

    def _valid_share(self, edges: NDArray[np.intp]) -> Floats:
        counts = np.add.reduceat(self.valid[: edges[-1]], edges[:-1], dtype=np.int32)
        return np.asarray(counts / np.diff(edges))

    def _curve(
        self, axes: Axes, ticks: slice, values: Floats, colour: str, width_pt: float
    ) -> list[Artist]:
        time_s = self.result.time_s[ticks]
        if values.size > 2 * _BINS:
            firsts = _edges(ticks, _BINS)[:-1] - ticks.start
            extremes = [np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)]
            time_s, values = np.repeat(time_s[firsts], 2), np.ravel(extremes, order="F")
        return list(axes.plot(time_s / self.unit_s, values, color=colour, linewidth=width_pt))


def _edges(ticks: slice, bins: int) -> NDArray[np.intp]:
    return np.unique(np.linspace(ticks.start, ticks.stop, bins + 1).astype(int))


def _bands(axes: Axes, left: Floats, right: Floats, bottom: float, top: float) -> PolyCollection:
    """Rectangles whose height is a share of the panel's."""
    x = np.column_stack([left, left, right, right])
    corners = np.stack(np.broadcast_arrays(x, np.array([bottom, top, top, bottom])), axis=-1)
    bands = PolyCollection(list(corners), transform=axes.get_xaxis_transform(), linewidth=0)
    axes.add_collection(bands, autolim=False)
    return bands


def _set_heights(panels: list[Axes], result: Result, start_s: float, stop_s: float) -> None:
    """Scale to the valid signal, so that one spike does not flatten the rest."""
    ticks = slice(int(start_s * TICK_HZ), int(stop_s * TICK_HZ) + 1)
    eda_us, valid = result.eda_us[ticks], result.valid[ticks]
    shown_us = np.r_[eda_us[valid], result.tonic_us[ticks][valid]] if valid.any() else eda_us
    shown_us = shown_us[np.isfinite(shown_us)]
    low, high = (shown_us.min(), shown_us.max()) if shown_us.size else (0, 1)
    margin = max(0.06 * (high - low), 0.02)
    panels[0].set_ylim(low - margin, high + margin)
    for axes, least in zip(panels[1:], (0.05, 0.05, 1), strict=False):
        top = 1.08 * max(axes.dataLim.y1, least)
        axes.set_ylim(min(axes.dataLim.y0, 0) - 0.04 * top if axes is panels[1] else 0, top)


def _draw_markers(panels: list[Axes], result: Result, unit_s: float) -> list[tuple[Artist, str]]:
    """Periods as bars and stimuli as arrowheads above the top panel. Returns the legend's rows."""
    markers = marker_table(result.markers)
    brief = markers["duration_s"] <= LONGEST_STIMULUS_S
    colours = style.colours(markers["label"][brief], markers["label"][~brief])
    markers["colour"] = [colours.get(label, style.GREY) for label in markers["label"]]
    top, entries = panels[0], list[tuple[Artist, str]]()
    # The strip is clipped at the sides only.
    strip = TransformedBbox(Bbox.from_extents(0, 1, 1, 1.2), top.transAxes)
    height = 1.09 if markers["duration_s"].any() else 1.04
    names = {colour: style.shorten(label, 17) for label, colour in colours.items()}
    for colour, name in (names | {style.GREY: "other markers"}).items():
        own = markers[markers["colour"] == colour]
        if own.empty:
            continue
        onset, duration = own[["onset_s", "duration_s"]].to_numpy().T / unit_s
        lasts = duration > 0
        bars = _bands(top, onset[lasts], (onset + duration)[lasts], 1.015, 1.055)
        bars.set(facecolor=colour, edgecolor=colour, linewidth=0.3, clip_box=strip)
        arrow: dict[str, Any] = {"color": colour, "marker": "v", "markersize": 4, "linestyle": ""}
        heads = Line2D(onset[~lasts], np.full((~lasts).sum(), height), **arrow)
        heads.set_transform(top.get_xaxis_transform())
        top.add_artist(heads).set(clip_box=strip, clip_path=None)
        entries.append((Patch(color=colour) if lasts.any() else Line2D([], [], **arrow), name))
        low, high = top.get_xlim()
        if markers["onset_s"].between(low * unit_s, high * unit_s).sum() <= _MOST_GUIDES:
            edges = np.r_[onset, (onset + duration)[lasts]]
            for axes in panels:
                guides = _bands(axes, edges, edges, 0, 1)
                guides.set(edgecolor=colour, linewidth=0.5, alpha=0.35, zorder=0.5)
    return entries
