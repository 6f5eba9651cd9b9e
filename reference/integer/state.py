"""What the core remembers and what it gives out. The generator prints the C structs from these."""

from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from poral.reference.pattern import PAIRS
from poral.reference.statespace import MODES


class Output(NamedTuple):
    """One tick: a quarter of a second. A name that ends in _us_q20 is in uS times 2^20."""

    sample: Annotated[int, "uint32_t", "the input sample nearest to this tick, from 0; it wraps"]
    eda_us_q20: Annotated[int, "int32_t", "the input, brought to 4 Hz"]
    tonic_us_q20: Annotated[int, "int32_t", "the slow part of it; never negative"]
    phasic_us_q20: Annotated[int, "int32_t", "the responses; the rest of the input is residual"]
    driver_us_q20: Annotated[int, "int32_t", "nerve activity, as the peak that it causes"]
    threshold_us_q20: Annotated[int, "int32_t", "a burst under this is not reported here"]
    burst_us_q20: Annotated[int, "int32_t", "the amplitude of a burst at this tick, or 0"]
    burst_offset_q6: Annotated[int, "int8_t", "its time after the tick, in 64ths of a tick"]
    flags: Annotated[int, "uint8_t", "0 if the tick is valid; only then can it have a burst"]


def _member(ctype: str, doc: str) -> Any:
    return field(default=0, metadata={"ctype": ctype, "doc": doc})


def _array(size: int, doc: str) -> Any:
    return field(default_factory=lambda: [0] * size, metadata={"doc": doc})


@dataclass(slots=True)
class Filter:
    """The Kalman filter after a tick. Variances are in units of the noise's."""

    mode_us_q20: list[int] = _array(MODES, "the step that each mode makes")
    error_us_q20: int = _member("int32_t", "the sample less the filtered conductance")
    mode_mode_q18: list[int] = _array(len(PAIRS), "covariance of the modes, upper triangle")
    gain_q26: list[int] = _array(MODES, "also each mode's covariance with the conductance")
    inverse_q26: int = _member("int32_t", "1 / F; the conductance's variance is 1 less this")


@dataclass(slots=True, kw_only=True)
class State:
    """Yours to allocate, one for each channel. It holds no pointers; its members are private."""

    tick_q32: int = _member("uint64_t", "where the next tick is, in input samples")
    sum_q50: int = _member("uint64_t", "the weighted samples of that tick so far; signed")
    share_left_q30: int = _member("int32_t", "the weight that is still to come")
    sample: int = _member("uint32_t", "index of the next input sample")
    last_us_q20: int = _member("int32_t", "the last input sample")
    change_us_q20: int = _member("int32_t", "and the change into it, where that is needed")
    quantum_us_q20: int = _member("int32_t", "the ADC's step; 0 until it is known")
    noise_us_q20: int = _member("int32_t", "the noise's SD")
    activity_us_q20: int = _member("int32_t", "the mean size of a step")
    filter: Filter = field(default_factory=Filter, metadata={"doc": "at the last released tick"})
    eda_us_q20: list[int] = field(metadata={"doc": "the window; [0] is the last released tick"})
    drive_us_q20: list[int] = field(metadata={"doc": "u, with a zero after the newest tick"})
    area_us_q20: int = _member("int32_t", "the drive since it began to rise")
    echo_us_q20: int = _member("int32_t", "recent bursts, fading")
    anchor_us_q20: int = _member("int32_t", "the level before the recent jumps")
    tonic_us_q20: int = _member("int32_t", "the tonic curve")
    tonic_step_us_q20: int = _member("int32_t", "and its slope")
    phasic_us_q20: list[int] = field(metadata={"doc": "the modes of the phasic curve"})
    missing: int = _member("uint16_t", "samples that the next tick lacks")
    flags: list[int] = field(metadata={"ctype": "uint8_t", "doc": "of each tick in the window"})
    next_flags: int = _member("uint8_t", "of the samples of the next tick")
    ticks: int = _member("uint8_t", "how many the window holds")
    smoothed: int = _member("uint8_t", "how many of them have a drive")
    noise_ticks: int = _member("uint8_t", "how many the noise estimate rests on")
    still_ticks: int = _member("uint8_t", "how long the signal has not moved")
    plateau_ticks: int = _member("uint8_t", "how much longer that level is remembered")
    alert_ticks: int = _member("uint8_t", "counts down from the last burst")
    rising: int = _member("uint8_t", "whether the drive is on its way to a peak")


def blank_state(window_ticks: int, phasic_modes: int) -> State:
    return State(
        eda_us_q20=[0] * (window_ticks + 1),
        drive_us_q20=[0] * (window_ticks + 2),
        phasic_us_q20=[0] * phasic_modes,
        flags=[0] * (window_ticks + 1),
    )
