from dataclasses import astuple

import numpy as np
import pytest

from poral.reference.integer.core import Core
from poral.reference.integer.sensor import convert
from poral.reference.sensor import SENSORS, parse_sensor, quantise_sensor
from poral.reference.settings import Settings
from poral.reference.units import Flag


def read(text, counts):
    eda_us_q20, step_us_q20, flags = convert(quantise_sensor(parse_sensor(text)), counts)
    return eda_us_q20 / 2**20, step_us_q20 / 2**20, flags


@pytest.mark.parametrize(
    ("text", "counts", "eda_us"),
    [
        ("emotibit", -19181, 5.00239),
        ("emotibit,readings=5", -19181 * 5, 5.00239),
        ("EmotiBit, d=722.0528564, e=14121972", -19500, 23.8429),
        ("shimmer3", 2000, 48.0200),
        ("shimmer3", 18384, 6.72614),
        ("shimmer3", 2 << 14 | 2000, 1.93040),
        ("shimmer3", 3 << 14 | 2000, 0.58497),
        ("shimmer3", (3 << 14 | 2000) - 65536, 0.58497),  # the word read as an int16_t
        ("bitalino", 400, 9.765625),
        ("grove", 400, 6.14035),
        ("grove,b=60000", 550, 2.35405),
        ("a=100,b=-51200,d=-2,e=-1024,low=1,high=511", 400, 6.14035),
        ("a=0,b=1024,d=-1,e=1024,low=1,high=1022", 768, 4.0),
        ("a=25,b=0,d=0,e=65536,low=1,high=65534", 13107, 4.99992),
        ("a=0,b=576716.8,d=1,e=0,low=1,high=524286", 115343, 5.00002),
    ],
)
def test_worked_examples(text, counts, eda_us):
    found_us, _, flags = read(text, counts)
    assert (found_us, flags) == (pytest.approx(eda_us, rel=1e-5), 0)


@pytest.mark.parametrize(
    ("text", "counts", "flag"),
    [
        ("emotibit", 26425, Flag.NO_CONTACT),
        ("emotibit", -19450, Flag.SATURATED),
        ("emotibit", -19456, Flag.SATURATED),  # past the pole
        ("emotibit", -32768, Flag.SATURATED),
        ("shimmer3", 3 << 14 | 682, Flag.NO_CONTACT),
        ("shimmer3", 4095, Flag.SATURATED),
        ("bitalino", 0, Flag.NO_CONTACT),
        ("bitalino", 1023, Flag.SATURATED),
        ("grove", 512, Flag.NO_CONTACT),
        ("grove", 1023, Flag.NO_CONTACT),
        ("grove", 0, Flag.SATURATED),
        ("grove,b=500", 11, Flag.NO_CONTACT),  # trimmed to 5: the formula is negative
    ],
)
def test_counts_outside_the_domain_are_flagged(text, counts, flag):
    assert read(text, counts)[2] == flag


@pytest.mark.parametrize(
    ("text", "eda_us", "step_us"),
    [
        ("emotibit", 1, 0.00073),
        ("emotibit", 10, 0.073),
        ("emotibit,readings=5", 10, 0.073),
        ("shimmer3", 1, 0.000444),
        ("shimmer3", 50, 0.03645),
        ("bitalino", 3, 0.0244),
    ],
)
def test_the_step_follows_the_level(text, eda_us, step_us):
    counts = int(parse_sensor(text).counts(eda_us))
    assert read(text, counts)[1] == pytest.approx(step_us, rel=0.02)


@pytest.mark.parametrize("name", SENSORS)
def test_a_reading_comes_back_within_half_a_step(name):
    levels_us = np.geomspace(0.3, 20, 200)
    for level_us, counts in zip(levels_us, SENSORS[name].counts(levels_us), strict=True):
        found_us, step_us, flags = read(name, int(counts))
        assert flags == 0
        assert abs(found_us - level_us) <= 0.51 * step_us + 2e-6
    assert np.abs(np.hstack(astuple(quantise_sensor(SENSORS[name])))).max() < 2**31


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fitbit", "emotibit, shimmer3"),
        ("a=1,b=0", "needs d, e, low, high"),
        ("grove,low=1.5", "whole number"),
        ("grove,b=nan", "sensor's b"),
        ("grove,high=0", "sensor's high"),
        ("shimmer3,readings=2", "cannot be summed"),
        ("a=728,b=14179797,d=0,e=1,low=0,high=26400", "not ohms"),
        ("a=0,b=1,d=0,e=1,low=0,high=9", "constant"),
        ("a=1e-12,b=1,d=0,e=1,low=0,high=9", "too small"),
    ],
)
def test_bad_constants_are_refused_by_name(text, cause):
    with pytest.raises(ValueError, match=cause):
        quantise_sensor(parse_sensor(text))


@pytest.mark.parametrize("noise_us", [0, 0.002, 0.01])
@pytest.mark.parametrize("profile", ["tiny", "wearable"])
@pytest.mark.parametrize("name", SENSORS)
def test_an_adcs_staircase_is_not_read_as_bursts(name, profile, noise_us):
    core = Core(Settings(profile, sensor=SENSORS[name]))
    level_us = 8 - np.cos(np.arange(2400) / 1200 * np.pi) / 2  # up by 1 uS in 5 min, and back
    level_us += np.random.default_rng(0).normal(0, noise_us, level_us.size)
    outputs = [out for c in SENSORS[name].counts(level_us) for out in core.push_counts(int(c))]
    assert not any(output.burst_us_q20 for output in outputs)
    assert np.mean([output.flags == 0 for output in outputs]) > 0.99
