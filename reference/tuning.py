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
    ("tiny", "valve", False): Tuning(0.0657, 0.00204, 0.0121, 0.891, -0.909, 0.205, 0.979, 0.015, 22.0, 0.173, 0.254, 0.148, 7.89, 0.214, 0.929),
    ("tiny", "valve", True): Tuning(0.00583, 0.0003, 0.00253, 0.309, -0.516, 0.123, 1, 0, 7.95, 0.236, 0.841, 0.471, 3, 0.0622, 0.971),
    ("tiny", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 1, 0, 2.2, 0.3, 1.4, 0.9, 3, 0.1, 0.93),
    ("tiny", "third_order", True): Tuning(0.035, 0.0001, 0.007, 0, 0, 0.05, 1, 0, 10, 0.6, 0.6, 0.4, 3, 0.08, 0.93),
    ("wearable", "valve", False): Tuning(0.00554, 0.0133, 0.00375, 0.88, -1.0, 0.228, 1.04, -0.164, 10.1, 0.078, 0.531, 0.638, 3.08, 0.822, 0.753),
    ("wearable", "valve", True): Tuning(0.0133, 0.000524, 0.000831, 1.03, -1.01, 0.0557, 1.03, -0.00151, 9.29, 0.0812, 1.63, 1.43, 3.38, 0.00357, 0.963),
    ("wearable", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 1, 0, 2.2, 0.3, 1.4, 0.9, 3, 0.1, 0.93),
    ("wearable", "third_order", True): Tuning(0.0069, 0.0001, 0.0167, -0.0746, 1.07, 0.122, 0.967, 0.461, 1.23, 0.847, 1.49, 0.571, 2.0, 0.0358, 0.898),
    ("offline", "valve", False): Tuning(0.003, 0.00563, 0.00492, 0.684, -0.9, 0.258, 1.02, -0.204, 12.1, 0.0421, 0.929, 0.843, 2.5, 1.21, 0.698),
    ("offline", "valve", True): Tuning(0.00488, 0.000702, 0.00313, 0.832, -0.658, -0.0972, 0.977, 0.0241, 30.0, 0.0996, 1.18, 0.671, 2.23, 0.0323, 0.982),
    ("offline", "third_order", False): Tuning(0.1, 0.001, 0.02, 0, 0, 0.3, 1, 0, 2.2, 0.3, 1.4, 0.9, 3, 0.1, 0.93),
    ("offline", "third_order", True): Tuning(0.0156, 0.000723, 0.00753, -0.928, -0.391, 0.601, 0.986, -0.236, 1.2, 2.02, 1.29, 0.585, 2.0, 0.273, 0.871),
}
# fmt: on
