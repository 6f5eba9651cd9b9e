"""The estimator's free constants. `python -m benchmarks.tune` searches for them."""

from typing import NamedTuple


class Tuning(NamedTuple):
    """Variances are for one tick, in units of the noise's variance."""

    level_noise: float  # variance by which the resting level wanders
    fast_noise: float  # the same for the slope of the middle mode
    slow_noise: float  # and for that of the slowest, which carries the tonic drift
    spread_rise: float  # how one burst's shape may differ from the model's: the SD that it
    spread_fast: float  # adds to each mode, as a share of the response's first step
    spread_slow: float
    first_weight: float  # q of a tick that has no estimate yet
    young_weight: float  # added to q while little of a tick's response has been seen
    sharpness: float  # 1 / lambda
    misfit: float  # share of the mean step that counts as noise, since no shape is exact
    echo: float  # share of the recent bursts that a new one has to exceed
    echo_kept: float  # how much of that memory is left after a tick


# Keyed by profile, model, and whether the shape is the person's own.
# fmt: off
TUNINGS = {
    ("tiny", "valve", False): Tuning(0.03, 0.004, 0.005, 1.3, -1.1, 0.2, 2.2, 0.3, 1.4, 0.9, 0.08, 0.93),
    ("tiny", "valve", True): Tuning(0.01, 0.0003, 0.002, 0.2, -0.2, 0.05, 10, 0.6, 0.6, 0.4, 0.08, 0.93),
    ("tiny", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 2.2, 0.3, 1.4, 0.9, 0.1, 0.93),
    ("tiny", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 10, 0.6, 0.6, 0.4, 0.08, 0.93),
    ("wearable", "valve", False): Tuning(0.03, 0.004, 0.005, 1.3, -1.1, 0.2, 2.2, 0.3, 1.4, 0.9, 0.08, 0.93),
    ("wearable", "valve", True): Tuning(0.01, 0.0003, 0.002, 0.2, -0.2, 0.05, 10, 0.6, 0.6, 0.4, 0.08, 0.93),
    ("wearable", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 2.2, 0.3, 1.4, 0.9, 0.1, 0.93),
    ("wearable", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 10, 0.6, 0.6, 0.4, 0.08, 0.93),
    ("offline", "valve", False): Tuning(0.03, 0.004, 0.005, 1.3, -1.1, 0.2, 2.2, 0.3, 1.4, 0.9, 0.08, 0.93),
    ("offline", "valve", True): Tuning(0.01, 0.0003, 0.002, 0.2, -0.2, 0.05, 10, 0.6, 0.6, 0.4, 0.08, 0.93),
    ("offline", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 2.2, 0.3, 1.4, 0.9, 0.1, 0.93),
    ("offline", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 10, 0.6, 0.6, 0.4, 0.08, 0.93),
}
# fmt: on
