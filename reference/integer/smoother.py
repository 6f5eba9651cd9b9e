"""One reweighted pass over the window. The twin of smoother.c.j2; ../smoother.py is its oracle."""

from copy import deepcopy
from typing import NamedTuple

from poral.reference.integer.constants import (
    BROKEN,
    GAIN_SHIFT,
    LARGEST_DRIVE_US_Q20,
    LARGEST_STEP_US_Q20,
    UNLINKED,
    UNLINKED_WEIGHT_Q8,
    WEIGHT_SHIFT,
)
from poral.reference.integer.fixed import (
    COEFFICIENT,
    ONE_Q18,
    TOP_US_Q20,
    US,
    VARIANCE,
    WEIGHT,
    clamp,
    fit,
    reciprocal_q26,
    scale,
)
from poral.reference.integer.quality import noise, step_into
from poral.reference.integer.state import Filter, State
from poral.reference.params import Dynamics, Params
from poral.reference.pattern import PAIRS, PLACE, Pattern, Rows
from poral.reference.statespace import MODES


class Gains(NamedTuple):
    """What the backward pass needs from the forward one."""

    mode_q26: list[int]
    inverse_q26: int  # 1 / F


def products(rows: Rows, coefficients_q26: tuple[int, ...], values: list[int]) -> list[int]:
    """A sparse matrix times a vector, not yet narrowed."""
    return [sum(coefficients_q26[c] * values[j] for c, j in row) for row in rows]


def _apply(rows: Rows, coefficients_q26: tuple[int, ...], values: list[int]) -> list[int]:
    return [fit(total >> COEFFICIENT) for total in products(rows, coefficients_q26, values)]


def predict(f: Filter, dynamics: Dynamics, zeros: Pattern, weight_q8: int) -> None:
    f.mode_us_q20 = _apply(zeros.a, dynamics.a_q26, f.mode_us_q20)
    totals = products(zeros.a_squared, dynamics.a_squared_q26, f.mode_mode_q18)
    f.mode_mode_q18 = [
        fit(total + (weight_q8 << WEIGHT_SHIFT) * burst_q24 >> COEFFICIENT)
        for total, burst_q24 in zip(totals, dynamics.burst_q24, strict=True)
    ]
    carried_q18 = _apply(zeros.a, dynamics.a_q26, f.mode_eda_q18)
    for i in range(MODES):  # the conductance moves by the sum of the modes
        f.mode_mode_q18[PLACE[i][i]] += dynamics.mode_noise_q18[i]
        f.mode_eda_q18[i] = fit(carried_q18[i] + sum(f.mode_mode_q18[n] for n in PLACE[i]))
    f.eda_eda_q18 = fit(
        f.eda_eda_q18 + dynamics.level_noise_q18 + sum(carried_q18) + sum(f.mode_eda_q18)
    )


def update(f: Filter, step_us_q20: int, broken: bool) -> Gains:
    """A broken step is one of unknown size: F is infinite, and only the level learns from it."""
    inverse_q26 = 0 if broken else reciprocal_q26(f.eda_eda_q18)
    innovation_us_q20 = fit(step_us_q20 + f.error_us_q20 - sum(f.mode_us_q20))
    gains_q26 = [fit(value * inverse_q26 >> VARIANCE) for value in f.mode_eda_q18]
    for i in range(MODES):
        f.mode_us_q20[i] = fit(f.mode_us_q20[i] + scale(innovation_us_q20, gains_q26[i]))
    for n, (i, j) in enumerate(PAIRS):
        f.mode_mode_q18[n] = fit(f.mode_mode_q18[n] - scale(f.mode_eda_q18[j], gains_q26[i]))
    f.mode_eda_q18 = [gain_q26 >> GAIN_SHIFT for gain_q26 in gains_q26]
    f.eda_eda_q18 = ONE_Q18 - (inverse_q26 >> GAIN_SHIFT)
    f.error_us_q20 = scale(innovation_us_q20, inverse_q26)
    return Gains(gains_q26, inverse_q26)


def blur(state: State, k: int) -> int:
    """A burst lasts longer than a tick, and seldom falls on one."""
    drive = state.drive_us_q20
    return drive[k - 1] + 2 * drive[k] + drive[k + 1] if k <= state.ticks else 0


def reweight(state: State, params: Params, hop_ticks: int) -> list[int]:
    """q for each tick of the window, from the last pass's drive."""
    sd_us_q20 = fit(noise(state) + scale(state.activity_us_q20, params.misfit_q26))
    sd_us_q20 = min(sd_us_q20, LARGEST_STEP_US_Q20)
    full_us_q20 = clamp(fit(sd_us_q20 * params.full_drive_q20 >> US), 1, TOP_US_Q20)
    per_full_q32 = 0xFFFFFFFF // full_us_q20
    weights_q8 = []
    for k in range(1, state.ticks + 1):
        if state.flags[k] & UNLINKED:
            weight_q8 = UNLINKED_WEIGHT_Q8
        elif k > state.smoothed:
            weight_q8 = params.first_weight_q8
        else:
            share_q16 = clamp(blur(state, k), 0, full_us_q20) * per_full_q32 >> 16
            weight_q8 = share_q16 * share_q16 >> 16
            if k + hop_ticks > state.smoothed:
                weight_q8 += params.young_weight_q8
        weights_q8.append(min(weight_q8, params.dynamics.largest_weight_q8))
    return weights_q8


def smooth(
    state: State, dynamics: Dynamics, zeros: Pattern, weights_q8: list[int], keep_tick: int
) -> None:
    """Forward, then backward. The filter is kept as it stands after `keep_tick`."""
    f, forward = deepcopy(state.filter), []
    for k, weight_q8 in enumerate(weights_q8, 1):
        predict(f, dynamics, zeros, weight_q8)
        gains = update(f, step_into(state, k), bool(state.flags[k] & BROKEN))
        forward.append((k, weight_q8, gains, f.error_us_q20))
        if k == keep_tick:
            state.filter = deepcopy(f)

    r_eda, r_mode = 0, [0] * MODES
    for k, weight_q8, gains, error_us_q20 in reversed(forward):
        explained = sum(g * r for g, r in zip(gains.mode_q26, r_mode, strict=True))
        r_eda = fit(error_us_q20 + fit(r_eda * gains.inverse_q26 - explained >> COEFFICIENT))
        r_mode = [fit(r + r_eda) for r in r_mode]
        along_b = fit(
            sum(b * r for b, r in zip(dynamics.b_q26, r_mode, strict=True)) >> COEFFICIENT
        )
        drive_us_q20 = 0 if state.flags[k] & UNLINKED else fit(along_b * weight_q8 >> WEIGHT)
        state.drive_us_q20[k] = clamp(drive_us_q20, -LARGEST_DRIVE_US_Q20, LARGEST_DRIVE_US_Q20)
        r_mode = _apply(zeros.a_transposed, dynamics.a_q26, r_mode)
    state.smoothed = state.ticks
