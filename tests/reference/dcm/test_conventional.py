import numpy as np

from poral.reference.dcm import trough_to_peak
from poral.reference.model import ThirdOrder
from poral.reference.simulate import respond


def scored(times_s, valid):
    eda_us = respond(ThirdOrder(), np.array(times_s), np.full(len(times_s), 0.5), 240, 4)
    eda_us += np.linspace(2, 2.3, 240) + 0.005 * np.random.default_rng(0).standard_normal(240)
    troughs_s, heights_us = trough_to_peak(np.where(valid, eda_us, np.nan), valid)
    return troughs_s[heights_us > 0.1], heights_us[heights_us > 0.1]


def test_a_lone_response_has_its_amplitude_and_an_overlapping_pair_is_one():
    troughs_s, heights_us = scored([10, 40, 41], np.ones(240, dtype=bool))
    np.testing.assert_allclose(troughs_s, [9.3, 39.3], atol=1)
    np.testing.assert_allclose(heights_us, [0.5, 0.93], atol=0.04)


def test_a_rise_that_is_cut_by_a_gap_is_left_out():
    troughs_s, _ = scored([10, 40], np.arange(240) != 44)
    np.testing.assert_allclose(troughs_s, [39.3], atol=1)
