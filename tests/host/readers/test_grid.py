"""Each sample's value is its true time, so the grid's error can be read off."""

import numpy as np
import pytest

from poral.readers.grid import on_grid

N = 20_000
BEAT_S = np.arange(N) / 4


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def place(true_s, stamped_s=None):
    values, rate_hz, _ = on_grid(1e3 + (true_s if stamped_s is None else stamped_s), true_s.copy())
    return values, rate_hz, np.nanmax(np.abs(values - np.arange(len(values)) / rate_hz))


@pytest.mark.parametrize(
    "rate_hz", [1, 2.98, 3.9988773, 15, 51.2, 128.6, 256.0151, 700, 2000, 5000]
)
def test_times_rounded_to_milliseconds_give_the_true_rate(rate_hz):
    true_s = np.arange(N) / rate_hz
    values, _, error_s = place(true_s, true_s.round(3))
    np.testing.assert_array_equal(values, true_s)
    assert error_s < 0.04


@pytest.mark.parametrize("jitter", [0.05, 0.2, 0.3, 0.45])
def test_jitter_changes_no_sample(rng, jitter):
    values, rate_hz, _ = place(BEAT_S, BEAT_S + rng.uniform(-jitter, jitter, N) / 4)
    assert rate_hz == 4 and values.tolist() == BEAT_S.tolist()


@pytest.mark.parametrize(("lost", "jitter"), [(0.001, 0), (0.01, 0.1), (0.3, 0.1), (0.6, 0)])
def test_exactly_the_lost_samples_are_nan(rng, lost, jitter):
    kept = np.r_[True, rng.random(N - 2) > lost, True]
    values, rate_hz, _ = place(BEAT_S[kept], (BEAT_S + rng.uniform(-jitter, jitter, N) / 4)[kept])
    assert rate_hz == 4
    np.testing.assert_array_equal(values, np.where(kept, BEAT_S, np.nan))


def test_restarts_off_the_beat_do_not_add_up(rng):
    true_s = BEAT_S + np.arange(N) // 500 * 20.1
    values, rate_hz, error_s = place(true_s, true_s + rng.uniform(-0.01, 0.01, N))
    assert (
        rate_hz == pytest.approx(4, rel=1e-4) and np.isfinite(values).sum() == N and error_s < 0.15
    )


def test_whole_second_stamps_and_a_gap():
    true_s = BEAT_S + 30 * (BEAT_S >= 1000)
    values, rate_hz, error_s = place(true_s, np.floor(true_s))
    assert (rate_hz, np.isnan(values).sum(), error_s) == (4, 120, 0)


def test_packets_stamped_on_arrival(rng):
    true_s = np.arange(N) / 128
    arrival_s = np.repeat(true_s[9::10] + rng.exponential(0.01, N // 10), 10)
    values, rate_hz, _ = place(true_s, arrival_s + np.arange(N) % 10 * 1e-5)
    assert rate_hz == 128 and values.tolist() == true_s.tolist()


def test_late_and_doubled_rows_leave_no_holes():
    late_s = BEAT_S + 0.2 * (np.arange(N) % 97 == 50)
    assert place(BEAT_S, late_s)[0].tolist() == BEAT_S.tolist()
    assert place(np.sort(np.r_[BEAT_S, BEAT_S[::50]]))[0].tolist() == BEAT_S.tolist()


@pytest.mark.parametrize("kind", ["uneven", "rate change", "drift"])
def test_times_without_a_beat_stay_true_and_no_value_is_made_up(rng, kind):
    true_s = {
        "uneven": np.r_[0, rng.uniform(0.1, 0.4, N).cumsum()],
        "rate change": np.r_[BEAT_S, N / 4 + BEAT_S / 2],
        "drift": BEAT_S * (1 + BEAT_S * 1e-6),
    }[kind]
    values, _, error_s = place(true_s)
    assert error_s <= 0.2 and np.isin(values, true_s).all()
    assert (np.diff(values) == 0).mean() < 0.05
