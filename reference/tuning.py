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
    ("tiny", "valve", False): Tuning(0.0419, 0.002, 0.00284, 0.377, -0.54, 0.15, 0.949, -0.244, 12.6, 0.112, 0.423, 0.294, 6.27, 0.161, 0.96),
    ("tiny", "valve", True): Tuning(0.00583, 0.0003, 0.00253, 0.309, -0.516, 0.123, 1, 0, 7.95, 0.236, 0.841, 0.471, 3, 0.0622, 0.971),
    ("tiny", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 1, 0, 2.2, 0.3, 1.4, 0.9, 3, 0.1, 0.93),
    ("tiny", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 1, 0, 10, 0.6, 0.6, 0.4, 3, 0.08, 0.93),
    ("wearable", "valve", False): Tuning(0.011, 0.00567, 0.00498, 0.915, -0.847, 0.216, 1.05, 0.0814, 8.51, 0.278, 0.58, 0.535, 3.9, 0.389, 0.857),
    ("wearable", "valve", True): Tuning(0.0232, 0.00101, 0.00148, 1.18, -1.06, 0.0452, 1.04, -0.018, 6.33, 0.0571, 0.989, 0.738, 3.06, 0.00778, 0.971),
    ("wearable", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 1, 0, 2.2, 0.3, 1.4, 0.9, 3, 0.1, 0.93),
    ("wearable", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 1, 0, 10, 0.6, 0.6, 0.4, 3, 0.08, 0.93),
    ("offline", "valve", False): Tuning(0.0162, 0.00563, 0.00393, 1.34, -1.16, 0.282, 1.08, 0.19, 15.2, 0.13, 0.75, 0.627, 3.08, 0.118, 0.738),
    ("offline", "valve", True): Tuning(0.00613, 0.000419, 0.00207, 0.811, -0.689, 0.0133, 1.03, 0.124, 30.0, 0.294, 0.933, 0.708, 2.0, 0.0407, 0.98),
    ("offline", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 1, 0, 2.2, 0.3, 1.4, 0.9, 3, 0.1, 0.93),
    ("offline", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 1, 0, 10, 0.6, 0.6, 0.4, 3, 0.08, 0.93),
}
# fmt: on
