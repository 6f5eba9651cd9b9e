"""From any input rate to ticks. The twin of resample.c.j2."""

from collections.abc import Iterator

from poral.reference.integer.constants import BROKEN, LARGEST_QUANTUM_US_Q20, NO_BEND
from poral.reference.integer.fixed import ONE_Q30, SHARE, fit
from poral.reference.integer.state import State
from poral.reference.params import Params
from poral.reference.units import Flag

Tick = tuple[int, int, int]  # conductance, flags and bend


def _signed(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


def tick_length_q32(params: Params) -> int:
    return (params.tick_samples << 32) + (params.tick_samples_q31 << 1)


def past_tick_q32(state: State) -> int:
    """How far the next sample lies after the next tick. Both positions wrap."""
    return _signed((state.sample << 32) - state.tick_q32)


def learn_quantum(state: State, eda_us_q20: int) -> None:
    """The smallest recent change is the ADC's step. It creeps up, to follow the level."""
    change_us_q20 = abs(eda_us_q20 - state.last_us_q20)
    if change_us_q20 and not state.flags[state.ticks] & BROKEN:  # a ramp is no staircase
        grown_us_q20 = state.quantum_us_q20 + (state.quantum_us_q20 >> 3) + 1
        known_us_q20 = grown_us_q20 if state.quantum_us_q20 else change_us_q20
        state.quantum_us_q20 = min(change_us_q20, known_us_q20, LARGEST_QUANTUM_US_Q20)


def close_tick(state: State, params: Params, bend_us_q20: int) -> Tick:
    """Give the weight that is left to the last sample, so that the weights add up to exactly 1."""
    total_q50 = _signed(state.sum_q50 + state.last_us_q20 * state.share_left_q30)
    flags = state.next_flags
    if 4 * state.missing <= params.tick_samples:  # a few held samples do not spoil a mean
        flags &= ~Flag.MISSING.value
    return fit(total_q50 >> SHARE), flags, bend_us_q20


def _average(
    state: State, params: Params, eda_us_q20: int, flags: int, bend_us_q20: int
) -> Iterator[Tick]:
    """From 4 Hz up, a tick is the mean of the quarter second around it."""
    over_q32 = past_tick_q32(state) + 2**31 - (tick_length_q32(params) >> 1)  # from end to end
    share_q30 = params.first_share_q30 if state.ticks == 0 else params.share_q30
    state.last_us_q20 = eda_us_q20
    state.next_flags |= flags
    state.missing += flags & Flag.MISSING.value
    if over_q32 >= 0:
        yield close_tick(state, params, bend_us_q20)
        share_q30 = fit(over_q32 >> 2) * params.share_q30 >> SHARE
        state.sum_q50, state.share_left_q30 = 0, ONE_Q30
        state.next_flags = flags if share_q30 else 0
        state.missing = state.next_flags & Flag.MISSING.value
    state.sum_q50 = (state.sum_q50 + eda_us_q20 * share_q30) % 2**64
    state.share_left_q30 -= share_q30


def _interpolate(state: State, eda_us_q20: int, flags: int, bend_us_q20: int) -> Iterator[Tick]:
    """Under 4 Hz, ticks lie on the line between two samples."""
    while (past_q30 := past_tick_q32(state) >> 2) >= 0:
        back_us_q20 = (state.last_us_q20 - eda_us_q20) * fit(past_q30) >> SHARE
        yield eda_us_q20 + back_us_q20, flags | (state.next_flags if past_q30 else 0), bend_us_q20
    state.last_us_q20, state.next_flags = eda_us_q20, flags


def resample(state: State, params: Params, eda_us_q20: int, flags: int) -> Iterator[Tick]:
    """The ticks that this sample completes. The caller moves `state.tick_q32` past each."""
    bend_us_q20 = NO_BEND
    if params.tick_samples < 2 and tick_length_q32(params) != 1 << 32:
        # Neighbouring ticks share their samples here, which would hide the noise.
        change_us_q20 = eda_us_q20 - state.last_us_q20
        bend_us_q20, state.change_us_q20 = abs(change_us_q20 - state.change_us_q20), change_us_q20
    if params.tick_samples == 0:
        yield from _interpolate(state, eda_us_q20, flags, bend_us_q20)
    else:
        yield from _average(state, params, eda_us_q20, flags, bend_us_q20)
    state.sample = (state.sample + 1) % 2**32
