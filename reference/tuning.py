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
    calm_cut: float  # the same after a long calm, when a burst is less likely
    echo: float  # share of the recent bursts that a new one has to exceed
    echo_kept: float  # how much of that memory is left after a tick


# Keyed by profile, model and shape: the population's usual one, the person's own, or one that
# explained their recordings down to the white noise.
# fmt: off
TUNINGS = {
    ("tiny", "valve", "usual"): Tuning(0.0147, 0.0026, 0.0025, 1.18, -1.6, 0.453, 0.983, -0.166, 22.0, 0.283, 0.599, 0.524, 6.45, 10.0, 0.235, 0.903),
    ("tiny", "valve", "own"): Tuning(0.00681, 0.00143, 0.00164, 0.435, -0.651, 0.154, 0.937, -0.282, 18.9, 0.202, 1.76, 1.26, 5.66, 10.0, 0.0678, 0.971),
    ("tiny", "third_order", "usual"): Tuning(0.0608, 0.000491, 0.05, 0.64, 0.731, 0.438, 0.937, 0.792, 16.8, 0.064, 0.126, 0.0169, 7.01, 8.0, 0.755, 0.827),
    ("tiny", "third_order", "own"): Tuning(0.00731, 0.000157, 0.05, -1.04, -1.6, 0.0905, 0.982, -0.73, 14.1, 0.0758, 0.923, 0.732, 5.45, 8.0, 1.14, 0.56),
    ("wearable", "valve", "usual"): Tuning(0.00203, 0.0105, 0.00562, 0.739, -0.987, 0.258, 1.01, -0.224, 6.38, 0.0772, 1.07, 0.751, 2.62, 6.0, 0.299, 0.888),
    ("wearable", "valve", "own"): Tuning(0.0135, 0.000745, 0.00197, 0.29, -0.16, 0.0562, 1.02, 0.183, 3.66, 0.418, 2.57, 1.61, 2.26, 6.0, 0.00148, 0.933),
    ("wearable", "third_order", "usual"): Tuning(0.042, 0.0136, 0.05, 1.6, -0.483, 0.529, 0.925, 1.1, 1.66, 0.559, 1.3, 0.583, 3.14, 6.0, 0.415, 0.856),
    ("wearable", "third_order", "own"): Tuning(0.0275, 0.0001, 0.0157, 0.185, 1.45, 0.0218, 0.964, 0.518, 0.778, 1.3, 1.86, 0.545, 2.0, 6.0, 0.0496, 0.905),
    ("offline", "valve", "usual"): Tuning(0.00378, 0.00184, 0.00643, 1.22, -1.41, 0.377, 1.01, -0.193, 20.5, 0.0379, 1.07, 0.715, 2.0, 6.0, 1.71, 0.634),
    ("offline", "valve", "own"): Tuning(0.00578, 0.0001, 0.00409, 0.148, -0.234, 0.00472, 0.983, -0.244, 30.0, 0.00866, 0.327, 0.259, 5.39, 4.49, 0.0104, 0.985),
    ("offline", "valve", "exact"): Tuning(0.00489, 0.0001, 0.000868, 0.213, -0.0446, -0.0904, 0.974, 0.108, 30.0, 0.672, 0.931, 0.55, 2.0, 6.0, 0.0129, 0.985),
    ("offline", "third_order", "usual"): Tuning(0.0111, 0.0109, 0.0288, 1.6, -0.527, 0.873, 0.99, 1.17, 0.153, 0.46, 2.53, 1.27, 2.86, 6.0, 0.778, 0.813),
    ("offline", "third_order", "own"): Tuning(0.000597, 0.00124, 0.00856, 0.167, -1.6, -0.164, 1.05, -0.258, 29.8, 0.337, 0.534, 0.544, 2.29, 6.0, 0.143, 0.681),
    ("offline", "third_order", "exact"): Tuning(0.000162, 0.000476, 0.00644, 0.0352, -0.356, -0.053, 1.02, -0.15, 0.195, 0.492, 1.62, 0.503, 2.0, 6.0, 1.48, 0.569),
}
# fmt: on
