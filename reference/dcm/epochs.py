"""A recording of any length, as overlapping windows that are inverted one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from poral.reference.dcm.search import MOST_PER_MIN, invert_window
from poral.reference.dcm.window import Bursts, Window
from poral.reference.model import ThirdOrder
from poral.reference.simulate import respond
from poral.reference.units import TICK_HZ, TICK_S, Bools, Floats, runs_of

EPOCH_S = 60.0
RATE_HZ = 10.0
BURST = np.dtype(
    [(name, float) for name in ("time_s", "amplitude_us", "time_sd_s", "amplitude_sd_us")]
)
_EPOCH = round(EPOCH_S * TICK_HZ)  # this and the next three are in ticks
_MARGIN = 10 * TICK_HZ  # seen on each side of an epoch
_HANDOVERS = np.arange(-3 * TICK_HZ, 3 * TICK_HZ + 1)  # from an epoch's edge
_LONGEST_BRIDGE = 5 * TICK_HZ  # after a longer gap the model starts afresh
_FEWEST_SAMPLES = 8


@dataclass(frozen=True)
class Inversion:
    bursts: NDArray[
        np.void
    ]  # posterior means and SDs, in order of time; none is on an invalid tick
    tonic_us: Floats  # at 4 Hz; NaN where a tick was not valid, or in too short a stretch
    phasic_us: Floats
    driver: Floats  # Eq. 4
    free_energy: Floats  # of each epoch, with its margins; NaN where it has no data


class _Part(NamedTuple):
    """A window's answer, without the Jacobian, which would fill the memory on a long recording."""

    epoch: int
    bursts: NDArray[np.void]
    ticks: NDArray[np.intp]
    fitted_us: Floats  # at those ticks
    free_energy: float


def invert_recording(
    eda_us: Floats,
    rate_hz: float,
    valid: Bools,
    start_times_s: Floats,
    start_amplitudes_us: Floats,
    shape: ThirdOrder,
) -> Inversion:
    """Invert every epoch. `valid` has an entry for each tick at 4 Hz; the start may be empty."""
    time_s, mean_us = _samples(eda_us, rate_hz, valid)
    order = np.argsort(start_times_s)
    start = Bursts(start_times_s[order], start_amplitudes_us[order])
    runs = runs_of(valid)
    breaks_s = (runs[1:, 0] - 0.5) * TICK_S

    def invert(epoch: int, first: int, stop: int) -> _Part:
        ticks = np.arange(
            max(first, epoch * _EPOCH - _MARGIN), min(stop, (epoch + 1) * _EPOCH + _MARGIN)
        )
        span_s = (ticks[[0, -1]] + np.array([-0.5, 0.5])) * TICK_S
        seen, begun = _within(time_s, span_s), _within(start.times_s, span_s)
        if seen.stop - seen.start < _FEWEST_SAMPLES:
            return _Part(epoch, np.empty(0, BURST), ticks, np.full(ticks.size, np.nan), 0.0)
        inner_s = breaks_s[_within(breaks_s, span_s + np.array([TICK_S, 0]))]
        window = Window(shape, time_s[seen], mean_us[seen], inner_s)
        posterior = invert_window(window, Bursts(*(row[begun] for row in start)))[-1]
        columns = [*window.bursts(posterior.mean), *window.bursts(posterior.sd)]
        bursts = np.column_stack(columns).view(BURST).ravel()
        fitted_us = window.fitted_us(posterior.mean, ticks / TICK_HZ)
        return _Part(epoch, bursts, ticks, fitted_us, posterior.free_energy)

    found = [np.empty(0, BURST)]
    fitted_us = np.full(valid.size, np.nan)
    free_energy = np.zeros(-(-valid.size // _EPOCH))
    for first, stop in _stretches(runs):
        parts = [invert(n, first, stop) for n in range(first // _EPOCH, (stop - 1) // _EPOCH + 1)]
        cuts = [first, *map(_handover, parts, parts[1:]), stop]
        for part, (low, high) in zip(parts, pairwise(cuts), strict=True):
            ticks = np.rint(part.bursts["time_s"] * TICK_HZ)
            found.append(part.bursts[(ticks >= low) & (ticks < high)])
            fitted_us[low:high] = part.fitted_us[(part.ticks >= low) & (part.ticks < high)]
            free_energy[part.epoch] += part.free_energy
    every = np.concatenate(found)
    # Two windows agree on the fit but not on its split, so the split is made after joining them.
    phasic_us = respond(shape, every["time_s"], every["amplitude_us"], valid.size, TICK_HZ)
    phasic_us[~valid | np.isnan(fitted_us)] = np.nan
    tonic_us, bursts = fitted_us - phasic_us, _reportable(every, valid)
    free_energy[free_energy == 0] = np.nan
    return Inversion(bursts, tonic_us, phasic_us, _driver(bursts, valid, shape), free_energy)


def _samples(eda_us: Floats, rate_hz: float, valid: Bools) -> tuple[Floats, Floats]:
    """Times and values of the valid samples, averaged down to about 10 Hz but never upsampled."""
    block = max(round(rate_hz / RATE_HZ), 1)
    blocks = eda_us[: eda_us.size // block * block].reshape(-1, block)
    mean_us = blocks.mean(axis=1)
    holed = np.flatnonzero(~np.isfinite(mean_us))
    known = np.isfinite(blocks[holed])
    with np.errstate(invalid="ignore"):
        mean_us[holed] = blocks[holed].sum(axis=1, where=known) / known.sum(axis=1)
    first_s = np.arange(mean_us.size) * block / rate_hz
    last_s = first_s + (block - 1) / rate_hz
    kept = np.isfinite(mean_us) & _on_valid(first_s, valid) & _on_valid(last_s, valid)
    return (first_s + last_s)[kept] / 2, mean_us[kept]


def _on_valid(time_s: Floats, valid: Bools) -> Bools:
    """Whether the ticks on both sides of each time are valid."""
    before, after = (side(time_s * TICK_HZ).astype(int) for side in (np.floor, np.ceil))
    return np.asarray(valid.take(before, mode="clip") & valid.take(after, mode="clip"))


def _within(time_s: Floats, span_s: Floats) -> slice:
    return slice(*np.searchsorted(time_s, span_s))


def _stretches(runs: NDArray[np.intp]) -> Iterator[tuple[int, int]]:
    """Runs of valid ticks, joined across short gaps."""
    if runs.size:
        apart = runs[1:, 0] - runs[:-1, 1] > _LONGEST_BRIDGE
        firsts, stops = runs[np.append(True, apart), 0], runs[np.append(apart, True), 1]
        yield from zip(firsts.tolist(), stops.tolist(), strict=True)


def _handover(earlier: _Part, later: _Part) -> int:
    """The tick near their shared edge that is furthest from the bursts of both windows.

    At the edge itself, each could place one burst on its own side, or on the other's.
    """
    ticks = np.clip(later.epoch * _EPOCH + _HANDOVERS, later.ticks[0], earlier.ticks[-1])
    bursts_s = np.append(earlier.bursts["time_s"], later.bursts["time_s"])
    clearance_s = np.abs((ticks[:, None] - 0.5) * TICK_S - bursts_s).min(axis=1, initial=EPOCH_S)
    return int(ticks[clearance_s.argmax()])


def _reportable(bursts: NDArray[np.void], valid: Bools) -> NDArray[np.void]:
    """In order of time: those on valid ticks, and of them the 30 largest in each epoch."""
    bursts = bursts[_on_valid(bursts["time_s"], valid) & (bursts["time_s"] >= 0)]
    bursts = bursts[np.lexsort((-bursts["amplitude_us"], bursts["time_s"] // EPOCH_S))]
    epoch = bursts["time_s"] // EPOCH_S
    rank = np.arange(epoch.size) - np.searchsorted(epoch, epoch)
    return np.sort(bursts[rank < MOST_PER_MIN], order="time_s")


def _driver(bursts: NDArray[np.void], valid: Bools, shape: ThirdOrder) -> Floats:
    """Each burst's amplitude, spread over the ticks by its width and the doubt about its time."""
    ticks = np.rint(bursts["time_s"] * TICK_HZ)[:, None] + np.arange(-4 * TICK_HZ, 4 * TICK_HZ + 1)
    sd_s = np.hypot(shape.burst_sd_s, bursts["time_sd_s"])
    shares = np.exp(-(((ticks * TICK_S - bursts["time_s"][:, None]) / sd_s[:, None]) ** 2) / 2)
    shares *= (bursts["amplitude_us"] / shares.sum(axis=1))[:, None]
    inside = (ticks >= 0) & (ticks < valid.size)
    return np.where(valid, np.bincount(ticks[inside].astype(int), shares[inside], valid.size), 0.0)
