"""The constants that no setting changes. The generator prints each as a #define, with its note."""

from typing import Annotated

from poral.reference.integer.fixed import BURST, COEFFICIENT, DECAY, US, VARIANCE, WEIGHT, to_fixed
from poral.reference.units import Flag

_LOST = Flag.MISSING | Flag.NO_CONTACT | Flag.SATURATED | Flag.SUSPECT

UNLINKED: Annotated[int, "a flag inside the window: anything may have happened in the step"] = 128
UNSEEN: Annotated[int, "the flags of a tick whose value says nothing"] = _LOST.value
BROKEN: Annotated[int, "the flags of a tick whose step says nothing"] = UNLINKED | Flag.JUMP.value

FIRST_NOISE_US_Q20: Annotated[int, "the noise before any is seen"] = to_fixed(0.009, US)
FIRST_NOISE_TICKS: Annotated[int, "what that guess is worth"] = 2
LEAST_NOISE_US_Q20: Annotated[int, "no sensor is quieter"] = to_fixed(0.0004, US)
NOISE_TICKS: Annotated[int, "the noise estimate's memory"] = 32
ACTIVITY_SHIFT: Annotated[int, "the mean step's memory, as a power of two"] = 5
NO_BEND: Annotated[int, "measure the noise on the ticks, not on the input samples"] = -1
LARGEST_QUANTUM_US_Q20: Annotated[int, "a larger change is no ADC step"] = to_fixed(13 / 128, US)

STUCK_ACTIVITY_US_Q20: Annotated[int, "a calmer signal may stand still"] = to_fixed(1 / 256, US)
HIGH_US_Q20: Annotated[int, "but not one this high, unless its ADC is coarse"] = to_fixed(24, US)
RAIL_SHIFT: Annotated[int, "nor one within 2^this under the rail"] = US - 4
RAIL_US_Q20: Annotated[int, "at which many front ends stop"] = to_fixed(25, US)
GLIDE_US_Q20: Annotated[int, "after changes this small, it has glided to a halt"] = 8

LARGEST_STEP_US_Q20: Annotated[int, "steeper than any response"] = to_fixed(4, US)
JUMP_TICKS: Annotated[int, "how far back the rise of a spike is looked for"] = 3
RISE_TICKS: Annotated[int, "and the rise of a response"] = 8
JUMP_PART_SHIFT: Annotated[int, "a step of over 1 / 2^this of a jump is part of it"] = 3
JUMP_US_Q20: Annotated[int, "the jump limit is at least this"] = to_fixed(1 / 256, US)
SMALL_JUMP_US_Q20: Annotated[int, "a smaller jump spoils no tick"] = to_fixed(1 / 16, US)
PLATEAU_TICKS: Annotated[int, "how long the level before a jump is remembered"] = 240
TRUSTED_TICKS: Annotated[int, "the new level is doubted until this is left"] = PLATEAU_TICKS - 36
PLATEAU_SHIFT: Annotated[int, "if it is over 1 / 2^this away"] = 4

WEIGHT_SHIFT: Annotated[int, "lines q burst up with A P A'"] = DECAY + VARIANCE - BURST - WEIGHT
GAIN_SHIFT: Annotated[int, "from a gain to a covariance"] = COEFFICIENT - VARIANCE
FIRST_VARIANCE_TICKS: Annotated[int, "the modes start with this many ticks of their noise"] = 256
LARGEST_DRIVE_US_Q20: Annotated[int, "sums of drives then fit"] = to_fixed(64, US) - 1
LARGEST_PHASIC_US_Q20: Annotated[int, "and sums of phasic modes"] = to_fixed(512, US) - 1

BURST_GAP_TICKS: Annotated[int, "from one burst to the next, at least"] = 3
BURST_TAIL_TICKS: Annotated[int, "how far after its peak a burst's drive counts"] = 4
ALERT_TICKS: Annotated[int, "this long after a burst, the skin counts as calm"] = 160
SHOW_TICKS: Annotated[int, "a burst must show in the signal within this long"] = 4
SHOW_FALLS: Annotated[int, "steps by which an earlier response falls meanwhile"] = 3
SHOW_NOISES: Annotated[int, "noise SDs by which it may fail to, unless the skin is calm"] = 3
RELEARN_Q18: Annotated[int, "variance that frees the tonic's slope"] = to_fixed(16, VARIANCE)

TONIC_SHIFT: Annotated[int, "the tonic curve takes 1 / 2^this of what it missed"] = 3
TONIC_SLOPE_SHIFT: Annotated[int, "and its slope takes 1 / 2^this"] = 9
