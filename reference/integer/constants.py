"""The constants that no setting changes. The generator prints each as a #define."""

from typing import Final

from poral.reference.integer.fixed import BURST, COEFFICIENT, DECAY, US, VARIANCE, WEIGHT, to_fixed
from poral.reference.units import Flag

# Inside the window, the top bit of the flags says that the step into a tick is unknown, and that
# anything may have happened during it. It never reaches an output.
UNLINKED: Final = 128
UNSEEN: Final = int(Flag.MISSING | Flag.NO_CONTACT | Flag.SATURATED | Flag.SUSPECT)
BROKEN: Final = UNLINKED | int(Flag.JUMP)

FIRST_NOISE_US_Q20: Final = to_fixed(0.01, US)
FIRST_NOISE_TICKS: Final = 2  # what that guess is worth
NO_BEND: Final = -1  # the noise is to be measured on the ticks, not on the input samples
LEAST_NOISE_US_Q20: Final = to_fixed(0.0004, US)
NOISE_TICKS: Final = 32  # memory of the noise estimate
ACTIVITY_SHIFT: Final = 5  # and of the mean step, as a power of two
STUCK_ACTIVITY_US_Q20: Final = to_fixed(0.004, US)  # a calmer signal may really stand still
RAIL_US_Q20: Final = to_fixed(24, US)  # but not one this high
GLIDE_US_Q20: Final = 8  # a signal that made changes this small has glided to a halt
LARGEST_QUANTUM_US_Q20: Final = to_fixed(0.1, US)

LARGEST_STEP_US_Q20: Final = to_fixed(4, US)  # above the steepest response, and bounds the smoother
JUMP_TICKS: Final = 3  # how far back the rise of a spike is looked for
RISE_TICKS: Final = 8  # and the rise of a response
SMALL_JUMP_US_Q20: Final = to_fixed(0.05, US)  # is left out of the fit, but spoils no tick
PLATEAU_TICKS: Final = 240  # how long a jump is remembered, so that the jump back cancels it
TRUSTED_TICKS: Final = PLATEAU_TICKS - 36  # the level is doubted until only this many are left
PLATEAU_SHIFT: Final = 4  # a plateau is more than 1 / 2^this away from the level before it

WEIGHT_SHIFT: Final = DECAY + VARIANCE - BURST - WEIGHT  # lines q burst up with A P A'
GAIN_SHIFT: Final = COEFFICIENT - VARIANCE
FIRST_VARIANCE_TICKS: Final = 256  # the modes start with this many ticks' worth of their noise
LARGEST_DRIVE_US_Q20: Final = to_fixed(64, US) - 1
LARGEST_PHASIC_US_Q20: Final = to_fixed(512, US) - 1

BURST_GAP_TICKS: Final = 3
BURST_TAIL_TICKS: Final = 4

TONIC_SHIFT: Final = 3  # gains of the tonic curve's tracker, as powers of two
TONIC_SLOPE_SHIFT: Final = 9
