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
    own_gain: float  # a burst's size is this times its part along the model's shape,
    spread_gain: float  # plus this times its part along the spread
    first_weight: float  # q of a tick that has no estimate yet
    young_weight: float  # added to q while little of a tick's response has been seen
    sharpness: float  # 1 / lambda
    misfit: float  # share of the mean step that counts as noise, since no shape is exact
    cut: float  # noise SDs that a burst has to exceed
    echo: float  # share of the recent bursts that a new one has to exceed
    echo_kept: float  # how much of that memory is left after a tick


# Keyed by profile, model, and whether the shape is the person's own.
# fmt: off
TUNINGS = {
    ("tiny", "valve", False): Tuning(0.0376, 0.00248, 0.00425, 0.405, -0.596, 0.196, 0.993, -0.21, 10.2, 0.0887, 0.5, 0.317, 6.56, 0.117, 0.965),
    ("tiny", "valve", True): Tuning(0.00583, 0.0003, 0.00253, 0.309, -0.516, 0.123, 1, 0, 7.95, 0.236, 0.841, 0.471, 3, 0.0622, 0.971),
    ("tiny", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 1, 0, 2.2, 0.3, 1.4, 0.9, 3, 0.1, 0.93),
    ("tiny", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 1, 0, 10, 0.6, 0.6, 0.4, 3, 0.08, 0.93),
    ("wearable", "valve", False): Tuning(0.0429, 0.00288, 0.00624, 1.19, -1.07, 0.271, 1.06, 0.16, 4.29, 0.149, 1.32, 0.881, 4.08, 0.185, 0.907),
    ("wearable", "valve", True): Tuning(0.00583, 0.0003, 0.00253, 0.309, -0.516, 0.123, 1, 0, 7.95, 0.236, 0.841, 0.471, 3, 0.0622, 0.971),
    ("wearable", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 1, 0, 2.2, 0.3, 1.4, 0.9, 3, 0.1, 0.93),
    ("wearable", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 1, 0, 10, 0.6, 0.6, 0.4, 3, 0.08, 0.93),
    ("offline", "valve", False): Tuning(0.0429, 0.00288, 0.00624, 1.19, -1.07, 0.271, 1.06, 0.16, 4.29, 0.149, 1.32, 0.881, 4.08, 0.185, 0.907),
    ("offline", "valve", True): Tuning(0.00583, 0.0003, 0.00253, 0.309, -0.516, 0.123, 1, 0, 7.95, 0.236, 0.841, 0.471, 3, 0.0622, 0.971),
    ("offline", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 1, 0, 2.2, 0.3, 1.4, 0.9, 3, 0.1, 0.93),
    ("offline", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 1, 0, 10, 0.6, 0.6, 0.4, 3, 0.08, 0.93),
}
# fmt: on
