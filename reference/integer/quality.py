"""Flags and the noise estimate, a tick at a time. The twin of quality.c.j2."""

from poral.reference.integer.constants import (
    ACTIVITY_SHIFT,
    BROKEN,
    GLIDE_US_Q20,
    HIGH_US_Q20,
    JUMP_PART_SHIFT,
    JUMP_TICKS,
    JUMP_US_Q20,
    LARGEST_STEP_US_Q20,
    LEAST_NOISE_US_Q20,
    NO_BEND,
    NOISE_TICKS,
    RAIL_SHIFT,
    RAIL_US_Q20,
    RISE_TICKS,
    STUCK_ACTIVITY_US_Q20,
    UNLINKED,
    UNSEEN,
)
from poral.reference.integer.fixed import COEFFICIENT, fit, scale
from poral.reference.integer.state import State
from poral.reference.params import Params
from poral.reference.units import Flag

_JUMP = Flag.JUMP.value


def noise(state: State) -> int:
    """Half the ADC's step is a floor, because a staircase looks noiseless between its stairs."""
    return max(state.noise_us_q20, state.quantum_us_q20 >> 1, LEAST_NOISE_US_Q20)


def step_into(state: State, k: int) -> int:
    return state.eda_us_q20[k] - state.eda_us_q20[k - 1]


def _is_stuck(state: State, params: Params, k: int) -> bool:
    """A signal has stopped moving at the usual rail, or where its noise should have moved it."""
    if step_into(state, k) or state.flags[k]:
        state.still_ticks = 0
        return False
    if state.still_ticks < params.stuck_ticks:
        state.still_ticks += 1
    if state.still_ticks < params.stuck_ticks or state.quantum_us_q20 < GLIDE_US_Q20:
        return False
    eda_us_q20 = state.eda_us_q20[k]
    was_lively = state.activity_us_q20 > state.quantum_us_q20 + STUCK_ACTIVITY_US_Q20
    was_noisy = state.noise_us_q20 > state.quantum_us_q20
    at_rail = (RAIL_US_Q20 - eda_us_q20) >> RAIL_SHIFT == 0
    if not (at_rail or (was_noisy and (was_lively or eda_us_q20 >= HIGH_US_Q20))):
        return False
    for j in range(max(k - state.still_ticks, 1), k):
        state.flags[j] |= Flag.SATURATED.value | UNLINKED
    return True


def _last_rise(state: State, k: int) -> int:
    """The unbroken rise that led up to tick k, without its last two steps, which may be a jump."""
    rise_us_q20 = 0
    for j in range(k - 1, max(k - 1 - RISE_TICKS, 0), -1):
        if state.flags[j] & BROKEN:
            break
        rise_us_q20 += step_into(state, j) if j < k - 2 else 0
    return max(rise_us_q20, 0)


def _flag_jump(state: State, k: int) -> None:
    """The signal has slowed too abruptly: blame the rise before tick k, the fall at it, or both."""
    step_us_q20 = step_into(state, k)
    # Steps that are small beside the jump belong to a response that it interrupts.
    believed_us_q20 = step_into(state, k - 1) - step_us_q20 >> JUMP_PART_SHIFT
    j = k - 1
    while j > max(k - 1 - JUMP_TICKS, 0) and not state.flags[j] & BROKEN:
        if step_into(state, j) <= believed_us_q20:
            break
        state.flags[j] |= _JUMP
        counted_us_q20 = step_into(state, j) >> ACTIVITY_SHIFT
        state.activity_us_q20 = max(state.activity_us_q20 - counted_us_q20, 0)
        j -= 1
    if j == k - 1 or step_us_q20 < -believed_us_q20:
        state.flags[k] |= _JUMP


def _track(state: State, params: Params, step_us_q20: int, bend_us_q20: int) -> None:
    """A bend is the size of a second difference. It is clipped, since a response is not noise."""
    state.activity_us_q20 += abs(step_us_q20) - state.activity_us_q20 >> ACTIVITY_SHIFT
    seen_us_q20 = min(scale(bend_us_q20, params.noise_gain_q26), 2 * noise(state))
    state.noise_ticks = min(state.noise_ticks + 1, NOISE_TICKS)
    total_us_q20 = fit(state.noise_us_q20 * (state.noise_ticks - 1) + seen_us_q20)
    state.noise_us_q20 = total_us_q20 // state.noise_ticks


def admit(state: State, params: Params, eda_us_q20: int, flags: int, bend_us_q20: int) -> None:
    """Put a tick at the end of the window. It may cast doubt on those before it."""
    state.ticks += 1
    k = state.ticks
    if not flags and eda_us_q20 < params.contact_floor_us_q20:
        flags = Flag.NO_CONTACT.value
    state.eda_us_q20[k], state.flags[k] = eda_us_q20, flags
    state.drive_us_q20[k] = state.drive_us_q20[k + 1] = 0
    if _is_stuck(state, params, k):
        state.flags[k] = Flag.SATURATED.value
    prior = state.flags[k - 1]
    if (state.flags[k] | prior) & UNSEEN:
        state.flags[k] |= UNLINKED
        return

    step_us_q20 = step_into(state, k)
    before_us_q20 = 0 if prior & BROKEN else step_into(state, k - 1)
    limit_q46 = noise(state) * params.jump_noises_q26
    limit_q46 += state.eda_us_q20[k - 1] * params.jump_level_q26
    limit_us_q20 = fit(limit_q46 >> COEFFICIENT) + JUMP_US_Q20
    least_us_q20 = min(scale(before_us_q20, params.jump_kept_q26), before_us_q20) - limit_us_q20
    if prior & BROKEN and step_us_q20 > limit_us_q20 >> 1:  # a rise with no foot is no response
        state.flags[k] = UNLINKED | (_JUMP if prior & _JUMP else Flag.SETTLING.value)
        if prior == UNLINKED:
            state.flags[k - 1] = state.flags[k]
    elif abs(step_us_q20) > LARGEST_STEP_US_Q20:
        state.flags[k] = _JUMP
    elif step_us_q20 < least_us_q20 - scale(_last_rise(state, k), params.jump_rise_q26):
        _flag_jump(state, k)
    else:
        if bend_us_q20 == NO_BEND or prior & BROKEN:
            bend_us_q20 = abs(step_us_q20 - before_us_q20)
        _track(state, params, step_us_q20, bend_us_q20)
