"""Settings in integers: the C struct of parameters, and the one place that fills it."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from poral.reference.integer.constants import SHOW_TICKS
from poral.reference.integer.fixed import (
    BURST,
    COEFFICIENT,
    DECAY,
    ONE_Q30,
    US,
    VARIANCE,
    WEIGHT,
    fit,
    to_fixed,
)
from poral.reference.model import Model
from poral.reference.pattern import PAIRS, pattern
from poral.reference.sensor import SensorParams, quantise_sensor
from poral.reference.settings import Settings
from poral.reference.statespace import phasic_input, state_space
from poral.reference.tuning import Tuning
from poral.reference.units import TICK_HZ

LARGEST_WEIGHT_Q8 = 0x7FFF
LARGEST_VARIANCE = 1500  # of a mode; the variance of their sum stays under 8192 as well

# A response slows down gradually. A step is a jump if it falls short of
#   the step before (JUMP_KEPT of it, if it rose) - JUMP_RISE * the last rise - the jump limit,
# where the limit is JUMP_NOISES * noise + JUMP_LEVEL * conductance + JUMP_US_Q20.
JUMP_KEPT = 0.3
JUMP_RISE = 0.25
JUMP_NOISES = 6
JUMP_LEVEL = 0.001
STUCK_TICKS = 8
SHOWN = 0.2  # share of a burst's amplitude by which the signal must soon rise, unless it is slow

_NATURAL = (0, 2**31 - 1)


def _member(doc: str, limits: tuple[int, int] | None = _NATURAL) -> Any:
    return field(metadata={"doc": doc, "range": limits})


@dataclass(frozen=True)
class Dynamics:
    """The response's shape and the slow noises, with the zeros of each matrix left out."""

    a_q31: tuple[int, ...] = _member("A: how the modes decay in a tick", None)
    a_squared_q31: tuple[int, ...] = _member("the map from P to A P A'", None)
    readout_q26: tuple[int, ...] = _member("nearly B, what a unit burst adds to the modes", None)
    burst_q25: tuple[int, ...] = _member("the covariance that a unit of weight adds", None)
    mode_noise_q18: tuple[int, ...] = _member("variance that enters each mode in a tick")
    level_noise_q18: int = _member("variance that enters the resting level in a tick")
    largest_weight_q8: int = _member("bounds the covariance", (0, LARGEST_WEIGHT_Q8))


@dataclass(frozen=True)
class Params:
    """Everything that can change without recompiling. `poral generate` computes it."""

    tick_samples: int = _member("input samples in a tick: the whole part", (0, 1250))
    tick_samples_q31: int = _member("and the fraction")
    share_q30: int = _member("one input sample's share of a tick", (0, ONE_Q30))
    first_share_q30: int = _member("the same in the first tick, a half one", (0, ONE_Q30))
    contact_floor_us_q20: int = _member("a tick under this has no contact")
    noise_gain_q26: int = _member("from a second difference to the noise's SD")
    stuck_ticks: int = _member("a noisy signal that stands still this long is stuck", (1, 255))
    jump_kept_q26: int = _member("share of a rising step that the next one keeps, at least")
    jump_rise_q26: int = _member("share of its rise by which a response may fall short of that")
    jump_noises_q26: int = _member("the jump limit: noise SDs,")
    jump_level_q26: int = _member("plus a share of the level,")
    dynamics: Dynamics = _member("the model", None)
    first_weight_q8: int = _member("q of a new or unlinked tick", (0, LARGEST_WEIGHT_Q8))
    young_weight_q8: int = _member("added to q on its second pass", (0, LARGEST_WEIGHT_Q8))
    misfit_q26: int = _member("share of the mean step that counts as noise")
    full_drive_q20: int = _member("the blurred drive, in noise SDs, that has a weight of 256")
    min_amplitude_us_q20: int = _member("the smallest burst that is reported")
    cut_q26: int = _member("noise SDs that a burst must exceed")
    calm_cut_q26: int = _member("the same when there has been none for a while")
    shown_q26: int = _member("share of its amplitude by which the signal must rise")
    leak_shift: int = _member("1 / 2^this of a jump up may have leaked into the drive", (0, 7))
    echo_q26: int = _member("share of recent bursts that a new one must exceed")
    echo_kept_q26: int = _member("what is left of them after a tick", (0, 1 << COEFFICIENT))
    phasic_q26: tuple[int, ...] = _member("what a unit burst adds to the phasic modes", None)
    sensor: SensorParams = _member("used only for raw counts", None)


def words(struct: Params | Dynamics | SensorParams) -> list[int]:
    """Every member is an int32, so the C struct is this flat array."""
    flat: list[int] = []
    for value in vars(struct).values():
        flat += (
            value
            if isinstance(value, tuple)
            else [value]
            if isinstance(value, int)
            else words(value)
        )
    return flat


def _all_fixed(values: list[float], bits: int) -> tuple[int, ...]:
    one = 1 << bits
    return tuple([fit(round(value * one)) for value in values])


@lru_cache(maxsize=8)  # the fit comes back to a shape as it tries the other numbers
def quantise_dynamics(shape: Model, tuning: Tuning) -> Dynamics:
    system, zeros = state_space(shape, tuning), pattern(shape.name)
    a, burst = system.a.tolist(), system.burst.tolist()
    squared = []
    for (i, j), row in zip(PAIRS, zeros.a_squared, strict=True):
        for _, column in row:
            m, n = PAIRS[column]
            squared.append(a[i][m] * a[j][n] + (a[i][n] * a[j][m] if m != n else 0))
    # With no measurement at all, a mode's variance settles at q burst / (1 - decay^2).
    unit_variance = float(np.max(system.burst.diagonal() / (1 - (system.a**2).sum(axis=1))))
    return Dynamics(
        a_q31=_all_fixed([a[i][j] for i, row in enumerate(zeros.a) for _, j in row], DECAY),
        a_squared_q31=_all_fixed(squared, DECAY),
        readout_q26=_all_fixed(system.readout.tolist(), COEFFICIENT),
        burst_q25=_all_fixed([burst[i][j] for i, j in PAIRS], BURST),
        mode_noise_q18=_all_fixed(system.mode_noise.tolist(), VARIANCE),
        level_noise_q18=to_fixed(system.level_noise, VARIANCE),
        largest_weight_q8=min(int(LARGEST_VARIANCE / unit_variance * 2**WEIGHT), LARGEST_WEIGHT_Q8),
    )


def _noise_gain(tick_samples: float) -> float:
    """From the mean bend to the SD of white noise at 4 Hz that has the same spectral density."""
    per_bend = math.sqrt(math.pi / 12)  # a second difference has 6 times the variance
    if tick_samples < 2:  # the bend is that of the input samples
        return per_bend / math.sqrt(tick_samples)
    return per_bend / math.sqrt(1 - 5 / 9 / tick_samples)  # two ticks share the sample between


def quantise(settings: Settings) -> Params:
    tuning, shape = settings.tuning, settings.shape
    tick_samples = settings.rate_hz / TICK_HZ
    whole, fraction_q31 = divmod(round(tick_samples * 2**31), 2**31)
    sample_ticks = max(1 / tick_samples, 1)  # over 1 where ticks are interpolated
    dynamics = quantise_dynamics(shape, tuning)
    poles, residues = shape.modes()
    early_rise = float((residues @ np.exp(poles * SHOW_TICKS / TICK_HZ)).real) / shape.peak
    return Params(
        tick_samples=whole,
        tick_samples_q31=fraction_q31,
        share_q30=int(ONE_Q30 / max(tick_samples, 1)),
        first_share_q30=int(ONE_Q30 / max((tick_samples + 1) / 2, 1)),
        contact_floor_us_q20=to_fixed(settings.contact_floor_us, US),
        noise_gain_q26=to_fixed(_noise_gain(tick_samples), COEFFICIENT),
        stuck_ticks=round(STUCK_TICKS * sample_ticks),
        # The slower the input, the more a response may change from one sample to the next.
        jump_kept_q26=to_fixed(JUMP_KEPT * (2 - sample_ticks) * (sample_ticks < 2), COEFFICIENT),
        jump_rise_q26=to_fixed(JUMP_RISE * sample_ticks**2, COEFFICIENT),
        jump_noises_q26=to_fixed(JUMP_NOISES / sample_ticks**1.5, COEFFICIENT),
        jump_level_q26=to_fixed(JUMP_LEVEL * sample_ticks**3, COEFFICIENT),
        dynamics=dynamics,
        first_weight_q8=min(to_fixed(tuning.first_weight, WEIGHT), dynamics.largest_weight_q8),
        young_weight_q8=to_fixed(tuning.young_weight, WEIGHT),
        misfit_q26=to_fixed(tuning.misfit, COEFFICIENT),
        # q = sharpness (blur / 2 SD)^2, and the blur weighs three ticks by 1, 2 and 1.
        full_drive_q20=to_fixed(2 * math.sqrt(256 / tuning.sharpness), US),
        min_amplitude_us_q20=max(to_fixed(settings.min_amplitude_us, US), 1),
        cut_q26=to_fixed(tuning.cut, COEFFICIENT),
        calm_cut_q26=to_fixed(tuning.calm_cut, COEFFICIENT),
        shown_q26=to_fixed(min(SHOWN, early_rise / 2), COEFFICIENT),
        leak_shift=6 if tick_samples == 1 else 3,  # a resampled jump straddles two ticks
        echo_q26=to_fixed(tuning.echo, COEFFICIENT),
        echo_kept_q26=to_fixed(tuning.echo_kept, COEFFICIENT),
        phasic_q26=_all_fixed(
            phasic_input(shape).tolist()[: pattern(shape.name).phasic_modes], COEFFICIENT
        ),
        sensor=quantise_sensor(settings.sensor),
    )
