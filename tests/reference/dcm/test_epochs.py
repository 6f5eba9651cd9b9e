import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poral.reference.dcm import invert_recording
from poral.reference.model import ThirdOrder
from poral.reference.simulate import respond

SHAPE = ThirdOrder()


def record(times_s, amplitudes_us, duration_s, rate_hz, seed=0):
    size = round(duration_s * rate_hz)
    noise_us = 0.01 * np.random.default_rng(seed).standard_normal(size)
    drift_us = 4 + 0.3 * np.sin(np.arange(size) / rate_hz / 40 + seed)
    return drift_us + noise_us + respond(SHAPE, times_s, amplitudes_us, size, rate_hz)


def invert(eda_us, rate_hz, valid=None):
    valid = np.ones(round(eda_us.size / rate_hz * 4), dtype=bool) if valid is None else valid
    return invert_recording(eda_us, rate_hz, valid, np.empty(0), np.empty(0), SHAPE)


@pytest.mark.parametrize(("rate_hz", "stored_hz"), [(2, 2), (10, 10), (128, 128), (4, 32)])
def test_intervals_hold_the_truth_at_any_rate(rate_hz, stored_hz):
    rng = np.random.default_rng(1)
    times_s = np.arange(4, 896, 6) + rng.uniform(0, 3, 149)
    amplitudes_us = rng.uniform(0.3, 1, 149)
    eda_us = record(times_s, amplitudes_us, 900, rate_hz)
    stored_s = np.arange(900 * stored_hz) / stored_hz
    eda_us = np.interp(stored_s, np.arange(eda_us.size) / rate_hz, eda_us)
    bursts = invert(eda_us, stored_hz).bursts
    bursts = bursts[bursts["amplitude_us"] > 0.1]
    assert bursts.size == 149
    for name, unit, true in (("amplitude", "us", amplitudes_us), ("time", "s", times_s)):
        held = np.abs(bursts[f"{name}_{unit}"] - true) < 1.645 * bursts[f"{name}_sd_{unit}"]
        assert 0.8 <= held.mean() <= 0.99  # a drift this smooth makes them a little wide


def test_a_burst_on_an_edge_is_counted_once():
    times_s = 60.0 * np.arange(1, 25) + np.linspace(-0.01, 0.01, 24)
    inversion = invert(record(times_s, np.full(24, 0.3), 1500, 4), 4)
    np.testing.assert_allclose(inversion.bursts["time_s"], times_s, atol=0.15)
    assert inversion.driver.sum() == pytest.approx(inversion.bursts["amplitude_us"].sum())
    assert np.isfinite(inversion.free_energy).sum() == 25


@pytest.mark.parametrize("gap_s", [0.25, 3, 20, 130])
def test_a_gap_with_a_new_level_after_it_invents_nothing(gap_s):
    times_s = np.array([10, 47, 53 + gap_s, 190])
    eda_us = record(times_s, np.full(4, 0.5), 200, 4)
    valid = np.ones(800, dtype=bool)
    valid[200 : 200 + round(4 * gap_s)] = False
    eda_us[200:] += 1.5
    inversion = invert(np.where(valid, eda_us, 40), 4, valid)
    np.testing.assert_allclose(inversion.bursts["time_s"], times_s, atol=0.15)
    assert np.array_equal(np.isfinite(inversion.tonic_us), valid)
    assert np.nanstd(eda_us - inversion.tonic_us - inversion.phasic_us) < 0.012
    assert np.isnan(inversion.free_energy).tolist() == [False, *[gap_s == 130] * 2, False]


def test_no_epoch_has_more_than_30_bursts():
    times_s = np.arange(62, 118, 1.4)
    amplitudes_us = np.random.default_rng(0).lognormal(-1, 0.7, times_s.size)
    eda_us, valid = record(times_s, amplitudes_us, 180, 10), np.ones(720, dtype=bool)
    bursts = invert_recording(eda_us, 10, valid, times_s, amplitudes_us, SHAPE).bursts
    assert np.sum(bursts["time_s"] // 60 == 1) == 30


@settings(max_examples=40)
@given(
    st.sampled_from([1, 4, 7.3, 25]),
    st.integers(1, 520),
    st.lists(st.tuples(st.integers(0, 520), st.integers(1, 60)), max_size=8),
)
def test_any_mask_gives_a_finite_answer_on_valid_ticks_only(rate_hz, ticks, gaps):
    eda_us = record(np.arange(2, 130, 7.3), np.full(18, 0.4), ticks / 4, rate_hz)
    valid = np.ones(ticks, dtype=bool)
    for first, length in gaps:
        valid[first : first + length] = False
    bursts = invert(eda_us, rate_hz, valid).bursts
    assert np.isfinite(bursts.tolist()).all()
    assert valid[(bursts["time_s"] * 4).astype(int)].all()
    assert np.all(np.diff(bursts["time_s"]) > 0)
