"""From the drive to bursts and curves, as ticks leave the window. The twin of release.c.j2."""

from poral.reference.integer.constants import (
    ALERT_TICKS,
    BROKEN,
    BURST_GAP_TICKS,
    BURST_TAIL_TICKS,
    LARGEST_DRIVE_US_Q20,
    LARGEST_PHASIC_US_Q20,
    PLATEAU_SHIFT,
    PLATEAU_TICKS,
    RELEARN_Q18,
    SHOW_FALLS,
    SHOW_NOISES,
    SHOW_TICKS,
    SMALL_JUMP_US_Q20,
    TONIC_SHIFT,
    TONIC_SLOPE_SHIFT,
    TRUSTED_TICKS,
    UNLINKED,
)
from poral.reference.integer.fixed import (
    COEFFICIENT,
    TOP_US_Q20,
    clamp,
    decayed,
    fit,
    saturate,
    scale,
)
from poral.reference.integer.quality import noise, step_into
from poral.reference.integer.resample import tick_length_q32
from poral.reference.integer.smoother import blur, products
from poral.reference.integer.state import Output, State
from poral.reference.params import Params
from poral.reference.pattern import Pattern
from poral.reference.units import Flag


def _peak_area(state: State, c: int) -> int:
    """If the blurred drive peaks at c, the drive from the valley before to the one after."""
    here, after = blur(state, c), blur(state, c + 1)
    was_rising = state.rising
    area_us_q20 = state.area_us_q20 + state.drive_us_q20[c] if was_rising else 0
    state.area_us_q20 = area_us_q20 = clamp(area_us_q20, 0, LARGEST_DRIVE_US_Q20)
    state.rising = int(after > here or (was_rising and here > 0 and blur(state, c + 2) > here))
    if state.rising or not was_rising or here <= 0:
        return 0
    for j in range(c + 1, c + 1 + BURST_TAIL_TICKS):
        after = blur(state, j)
        if not 0 < after <= here:
            break
        area_us_q20 += state.drive_us_q20[j]
        here = after
    return area_us_q20


def _offset(state: State, c: int) -> int:
    """An impulse half-way between two ticks tilts the drive by a third of its blur."""
    tilt = state.drive_us_q20[c + 1] - state.drive_us_q20[c - 1]
    offset_q6 = min(abs(tilt) // (blur(state, c) // 96 + 1), 31)
    return offset_q6 if tilt > 0 else -offset_q6


def _shows(state: State, params: Params, k: int, area_us_q20: int, allowed_us_q20: int) -> bool:
    """Whether the signal rises for a burst at tick k.

    If not, the filter has taken some fall for the tonic's slope and is holding the level up with
    bursts, so it has to learn that slope again.
    """
    lack_us_q20 = scale(area_us_q20, params.shown_q26)
    if state.echo_us_q20:
        lack_us_q20 += SHOW_FALLS * min(step_into(state, k), 0)
    for j in range(k + 1, min(k + SHOW_TICKS, state.ticks) + 1):
        step_us_q20 = step_into(state, j)
        if state.flags[j] & BROKEN:
            lack_us_q20 += max(step_us_q20, 0) >> params.leak_shift
        else:
            lack_us_q20 -= step_us_q20
    if lack_us_q20 > 0:
        state.filter.mode_mode_q18[-1] = max(state.filter.mode_mode_q18[-1], RELEARN_Q18)
    return lack_us_q20 <= allowed_us_q20


def _final_flags(state: State, k: int, burst_us_q20: int) -> int:
    """After a jump the level is suspect until it comes back, or a response shows good contact."""
    flags = state.flags[k] & ~(UNLINKED | Flag.JUMP.value)
    away_us_q20 = abs(state.eda_us_q20[k] - state.anchor_us_q20)
    jump_us_q20 = abs(step_into(state, k))
    if state.flags[k] & Flag.JUMP.value and jump_us_q20 >= SMALL_JUMP_US_Q20:
        trusted = state.plateau_ticks <= TRUSTED_TICKS
        if state.plateau_ticks == 0 or (trusted and away_us_q20 > jump_us_q20):
            state.anchor_us_q20, state.plateau_ticks = state.eda_us_q20[k - 1], PLATEAU_TICKS
        else:  # the same artefact goes on, unless this is the jump back
            state.plateau_ticks = 0 if away_us_q20 < jump_us_q20 >> 1 else PLATEAU_TICKS
        return flags | Flag.JUMP.value
    state.plateau_ticks = max(state.plateau_ticks - 1, 0)
    if state.plateau_ticks > TRUSTED_TICKS and not flags:
        allowed_us_q20 = (state.eda_us_q20[k] >> PLATEAU_SHIFT) + SMALL_JUMP_US_Q20
        if not burst_us_q20 and away_us_q20 > allowed_us_q20:
            return Flag.SHIFTED.value
        state.plateau_ticks = TRUSTED_TICKS
    return flags


def _phasic(state: State, params: Params, zeros: Pattern, k: int) -> int:
    drive_us_q20 = max(state.drive_us_q20[k], 0)
    totals = products(zeros.a[: zeros.phasic_modes], params.dynamics.a_q31, state.phasic_us_q20)
    for i, total in enumerate(totals):
        mode_us_q20 = fit(decayed(total) + scale(drive_us_q20, params.phasic_q26[i]))
        state.phasic_us_q20[i] = saturate(mode_us_q20, LARGEST_PHASIC_US_Q20)
    return clamp(sum(state.phasic_us_q20), 0, TOP_US_Q20)


def _tonic(state: State, k: int, phasic_us_q20: int) -> int:
    """Follow what the responses leave, with a slope, so that a steady drift causes no lag.

    The curve stays under the signal, give or take its noise.
    """
    rest_us_q20 = state.eda_us_q20[k] - phasic_us_q20
    if state.flags[k] & BROKEN:
        state.tonic_us_q20, state.tonic_step_us_q20 = rest_us_q20, 0
    else:
        miss_us_q20 = fit(rest_us_q20 - state.tonic_us_q20 - state.tonic_step_us_q20)
        state.tonic_us_q20 += state.tonic_step_us_q20 + (miss_us_q20 >> TONIC_SHIFT)
        state.tonic_step_us_q20 += miss_us_q20 + (1 << TONIC_SLOPE_SHIFT - 1) >> TONIC_SLOPE_SHIFT
    return max(min(state.tonic_us_q20, state.eda_us_q20[k] + 2 * noise(state)), 0)


def release(state: State, params: Params, zeros: Pattern, k: int) -> Output:
    c = k + 1  # the drive of a tick is an impulse at the tick before
    area_us_q20, burst_us_q20, offset_q6 = _peak_area(state, c), 0, 0
    cut_q26 = params.cut_q26 if state.alert_ticks else params.calm_cut_q26
    allowed_us_q20 = SHOW_NOISES * noise(state) if state.alert_ticks else 0
    threshold_q46 = noise(state) * cut_q26 + state.echo_us_q20 * params.echo_q26
    threshold_us_q20 = max(fit(threshold_q46 >> COEFFICIENT), params.min_amplitude_us_q20)
    state.alert_ticks = max(state.alert_ticks - 1, 0)
    if (
        area_us_q20 >= threshold_us_q20
        and not state.flags[k]
        and state.alert_ticks < ALERT_TICKS - BURST_GAP_TICKS
        and not state.flags[c] & UNLINKED
        and _shows(state, params, k, area_us_q20, allowed_us_q20)
    ):
        burst_us_q20 = area_us_q20
        if not state.flags[k - 1] | state.flags[c]:  # its time stays out of flagged ticks
            offset_q6 = _offset(state, c)
        state.alert_ticks = ALERT_TICKS - 1
    if state.flags[k] & UNLINKED:
        state.rising = 0  # a burst must have its whole rise after a break
    echo_us_q20 = scale(state.echo_us_q20, params.echo_kept_q26) + burst_us_q20
    state.echo_us_q20 = min(echo_us_q20, TOP_US_Q20)

    phasic_us_q20 = _phasic(state, params, zeros, k)
    place_q32 = state.tick_q32 - (state.ticks + 1 - k) * tick_length_q32(params)
    return Output(
        sample=(place_q32 + 2**31 >> 32) % 2**32,
        eda_us_q20=state.eda_us_q20[k],
        tonic_us_q20=_tonic(state, k, phasic_us_q20),
        phasic_us_q20=phasic_us_q20,
        driver_us_q20=max(state.drive_us_q20[c], 0),
        threshold_us_q20=threshold_us_q20,
        burst_us_q20=burst_us_q20,
        burst_offset_q6=offset_q6,
        flags=_final_flags(state, k, burst_us_q20),
    )
