"""One reweighted pass over the window. The twin of smoother.c.j2; ../smoother.py is its oracle."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

from poral.reference.integer.constants import (
    BROKEN,
    GAIN_SHIFT,
    LARGEST_DRIVE_US_Q20,
    LARGEST_STEP_US_Q20,
    UNLINKED,
    WEIGHT_SHIFT,
)
from poral.reference.integer.fixed import (
    COEFFICIENT,
    DECAY,
    ONE_Q18,
    TOP_US_Q20,
    US,
    VARIANCE,
    WEIGHT,
    clamp,
    decayed,
    fit,
    reciprocal_q26,
    saturate,
    scale,
)
from poral.reference.integer.quality import noise, step_into
from poral.reference.integer.state import Filter, State
from poral.reference.params import Dynamics, Params
from poral.reference.pattern import PAIRS, PLACE, Pattern, Rows
from poral.reference.settings import Profile
from poral.reference.statespace import MODES


class Prediction(NamedTuple):
    mode_eda_q18: list[int]  # covariance of each mode with the conductance
    eda_eda_q18: int


def products(rows: Rows, coefficients_q31: tuple[int, ...], values: list[int]) -> list[int]:
    """A sparse matrix times a vector, not yet narrowed."""
    return [sum(coefficients_q31[c] * values[j] for c, j in row) for row in rows]


def _dot(left: Sequence[int], right: list[int]) -> int:
    return sum(a * b for a, b in zip(left, right, strict=True))


def _apply(rows: Rows, coefficients_q31: tuple[int, ...], values: list[int]) -> list[int]:
    return [decayed(total) for total in products(rows, coefficients_q31, values)]


def predict(f: Filter, dynamics: Dynamics, zeros: Pattern, weight_q8: int) -> Prediction:
    f.mode_us_q20 = _apply(zeros.a, dynamics.a_q31, f.mode_us_q20)
    totals = products(zeros.a_squared, dynamics.a_squared_q31, f.mode_mode_q18)
    f.mode_mode_q18 = [
        decayed(total + (weight_q8 << WEIGHT_SHIFT) * burst_q25)
        for total, burst_q25 in zip(totals, dynamics.burst_q25, strict=True)
    ]
    for i in range(MODES):
        f.mode_mode_q18[PLACE[i][i]] += dynamics.mode_noise_q18[i]
    # The conductance moves by the sum of the modes.
    totals = products(zeros.a, dynamics.a_q31, f.gain_q26)
    carried_q18 = [total >> DECAY + GAIN_SHIFT for total in totals]
    mode_eda_q18 = [
        fit(carried_q18[i] + sum(f.mode_mode_q18[n] for n in PLACE[i])) for i in range(MODES)
    ]
    before_q18 = ONE_Q18 - (f.inverse_q26 >> GAIN_SHIFT) + dynamics.level_noise_q18
    return Prediction(mode_eda_q18, fit(before_q18 + sum(carried_q18) + sum(mode_eda_q18)))


def update(f: Filter, prediction: Prediction, step_us_q20: int, broken: bool) -> None:
    """A broken step is one of unknown size: F is infinite, and only the level learns from it."""
    mode_eda_q18, eda_eda_q18 = prediction
    f.inverse_q26 = 0 if broken else reciprocal_q26(eda_eda_q18)
    f.gain_q26 = [fit(value * f.inverse_q26 >> VARIANCE) for value in mode_eda_q18]
    innovation_us_q20 = fit(step_us_q20 + f.error_us_q20 - sum(f.mode_us_q20))
    for i in range(MODES):
        f.mode_us_q20[i] = fit(f.mode_us_q20[i] + scale(innovation_us_q20, f.gain_q26[i]))
    for n, (i, j) in enumerate(PAIRS):
        f.mode_mode_q18[n] = fit(f.mode_mode_q18[n] - scale(mode_eda_q18[j], f.gain_q26[i]))
    f.error_us_q20 = scale(innovation_us_q20, f.inverse_q26)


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
        if k > state.smoothed or state.flags[k] & UNLINKED:
            weight_q8 = params.first_weight_q8
        else:
            share_q16 = clamp(blur(state, k), 0, full_us_q20) * per_full_q32 >> 16
            weight_q8 = share_q16 * share_q16 >> 16
            if k + hop_ticks > state.smoothed:
                weight_q8 += params.young_weight_q8
        weights_q8.append(min(weight_q8, params.dynamics.largest_weight_q8))
    return weights_q8


def smooth(state: State, params: Params, zeros: Pattern, profile: Profile, keep_tick: int) -> None:
    """Forward, then backward. The filter is kept as it stands after `keep_tick`."""
    dynamics, dropped = params.dynamics, 32 - profile.gain_bits
    f, forward = deepcopy(state.filter), []
    for k, weight_q8 in enumerate(reweight(state, params, profile.hop_ticks), 1):
        prediction = predict(f, dynamics, zeros, weight_q8)
        update(f, prediction, step_into(state, k), bool(state.flags[k] & BROKEN))
        stored = [value >> dropped for value in (f.inverse_q26, *f.gain_q26)]
        forward.append((k, weight_q8, stored, f.error_us_q20))
        if k == keep_tick:
            state.filter = deepcopy(f)

    r_eda, r_mode = 0, [0] * MODES
    for k, weight_q8, (inverse, *gains), error_us_q20 in reversed(forward):
        kept = inverse * r_eda - _dot(gains, r_mode)
        r_eda = fit(error_us_q20 + fit(kept >> COEFFICIENT - dropped))
        r_mode = [fit(r + r_eda) for r in r_mode]
        drive_us_q20 = 0
        if not state.flags[k] & UNLINKED:
            along_b = fit(_dot(dynamics.readout_q26, r_mode) >> COEFFICIENT)
            drive_us_q20 = saturate(fit(along_b * weight_q8 >> WEIGHT), LARGEST_DRIVE_US_Q20)
        state.drive_us_q20[k] = drive_us_q20
        r_mode = _apply(zeros.a_transposed, dynamics.a_q31, r_mode)
    state.smoothed = state.ticks
