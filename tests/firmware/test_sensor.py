from dataclasses import astuple

import numpy as np

from poral.reference.integer.sensor import convert
from poral.reference.sensor import SENSORS, SensorParams, parse_sensor, quantise_sensor


def assert_twins(probe, cases):
    words = np.array([np.hstack([*astuple(sensor), counts]) for sensor, counts in cases], "i4")
    results = np.frombuffer(probe(words.tobytes(), "sensor"), "i4").reshape(-1, 3)
    assert results.tolist() == [list(convert(sensor, counts)) for sensor, counts in cases]
    assert results[:, :2].min() >= 0 and results[:, :2].max() < 128 << 20
    assert set(results[:, 2]) == {0, 2, 4}


def test_c_equals_the_model_on_the_presets(probe):
    sensors = [quantise_sensor(parse_sensor(name)) for name in [*SENSORS, "emotibit,readings=5"]]
    counts = [*range(-2, 1030), *range(-100000, 140000, 97), -(2**31), 2**31 - 1]
    assert_twins(probe, [(sensor, count) for sensor in sensors for count in counts])


def test_c_equals_the_model_for_any_constants(probe):
    rng = np.random.default_rng(0)
    words = rng.integers(-(2**31), 2**31, (30000, 13)) >> rng.integers(0, 32, (30000, 13))
    words = np.where(rng.random(words.shape) < 0.2, rng.choice([-(2**31), 2**31 - 1], 13), words)
    words[::2, 7:11] = -(2**31), 2**31 - 1, 1, 0  # half of them get past the test of the range
    rows = words.tolist()
    assert_twins(probe, [(SensorParams(*w[:3], tuple(w[3:7]), *w[7:12]), w[12]) for w in rows])
