"""What the defaults promise about bursts, against known truth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from native import between

import poral
from poral.reference.simulate import respond

every_profile = pytest.mark.parametrize("profile", ["offline", "wearable", "tiny"])
POPULATION = poral.Person(poral.Valve(), fitted=False)
TIMES_S = np.array([10.1, 25.3, 33.0, 52.7, 70.4, 78.9, 101.2])
AMPLITUDES_US = np.array([0.5, 0.2, 0.8, 0.3, 1.2, 0.6, 0.15])


def skin(rate_hz=4, noise_us=0.002, seed=0):
    size = round(120 * rate_hz)
    noise = np.random.default_rng(seed).normal(0, noise_us, size)
    return 4 + respond(poral.Valve(), TIMES_S, AMPLITUDES_US, size, rate_hz) + noise


@every_profile
@given(
    between(0.05, 100),
    st.sampled_from([0, 0.1, 0.6]),
    st.sampled_from([1, 2, 7, 40, 1200]),
    st.sampled_from([1, 4, 128.6]),
    st.booleans(),
)
def test_a_flat_falling_or_short_recording_has_no_bursts(
    profile, level_us, fall, size, rate_hz, bent
):
    gone = np.arange(size) / rate_hz / max(size / rate_hz, 30)
    eda_us = level_us * (1 - fall * (1 - np.exp(-3 * gone) if bent else gone))
    result = poral.analyze(eda_us, rate_hz, profile=profile)
    assert result.events.size == 0
    assert result.tonic_us.size == int((size - 1) * 4 / rate_hz + 2 * (rate_hz > 4) / rate_hz) + 1
    assert result.tonic_us == pytest.approx(result.eda_us, rel=0.05, abs=0.03)


@pytest.mark.parametrize(("profile", "most_misses"), [("offline", 1), ("wearable", 1), ("tiny", 8)])
def test_a_lone_response_gives_one_burst_of_its_time_and_size(profile, most_misses):
    """Of 1,000. Noise alone can move the smallest amplitude by over 15 %."""
    rng, misses = np.random.default_rng(0), 0
    for _ in range(1000):
        time_s = np.arange(rng.integers(24, 200)) / 4
        onset_s = rng.choice([2, time_s[-1] - 2, *rng.uniform(2, time_s[-1] - 2, 4)])
        amplitude_us = 0.05 * 100 ** rng.random()
        eda_us = rng.uniform(0.1, 30) + amplitude_us * poral.Valve().response(time_s - onset_s)
        eda_us += rng.normal(0, rng.uniform(0, 0.002), time_s.size)
        result = poral.analyze(eda_us, 4, profile=profile)
        assert result.valid.all()
        wanted = pytest.approx(onset_s, abs=0.5), pytest.approx(amplitude_us, rel=0.15)
        misses += result.events.tolist() != [wanted]
    assert misses <= most_misses


@pytest.mark.parametrize("profile", ["offline", "wearable"])
@pytest.mark.parametrize(
    "shape", [poral.Valve(0.5, 2, 30, 0), poral.Valve(2, 5.5, 80, 0.5), poral.ThirdOrder(1.3)]
)
@pytest.mark.parametrize("amplitude_us", [0.05, 5])
def test_so_does_one_of_a_persons_own_shape(profile, shape, amplitude_us):
    eda_us = 2 + amplitude_us * shape.response(np.arange(240) / 4 - 20.1)
    eda_us += np.random.default_rng(1).normal(0, 0.002, 240)
    events = poral.analyze(eda_us, 4, profile=profile, params=poral.Person(shape)).events
    assert events["time_s"] == pytest.approx([20.1], abs=0.5)
    assert events["amplitude_us"] == pytest.approx([amplitude_us], rel=0.15)


@every_profile
@pytest.mark.parametrize("rate_hz", [2.98, 15, 51.2, 128.6, 2000])
def test_the_same_skin_gives_the_same_bursts_at_any_rate(profile, rate_hz):
    usual, found = (poral.analyze(skin(r), r, profile=profile).events for r in (4, rate_hz))
    assert usual["time_s"] == pytest.approx(TIMES_S, abs=0.5)
    assert found["time_s"] == pytest.approx(usual["time_s"], abs=0.5)
    assert found["amplitude_us"] == pytest.approx(usual["amplitude_us"], rel=0.15)


@every_profile
@pytest.mark.parametrize("rate_hz", [1, 2, 2.98, 4, 4.004, 5.12, 8])
@pytest.mark.parametrize("noise_us", [0.002, 0.02])
def test_a_quiet_recording_stays_quiet(profile, rate_hz, noise_us):
    made = poral.simulate(3600, rate_hz, bursts_per_min=0, noise_us=noise_us)
    result = poral.analyze(made.eda_us, rate_hz, profile=profile)
    assert result.events.size <= 6  # 0.1 a minute
    assert result.valid.mean() > 0.99


@pytest.mark.parametrize("rate_hz", [2.98, 4.00407600402832, 15.001])
def test_a_fractional_rate_does_not_drift_in_a_day(rate_hz):
    size = int(86400 * rate_hz)
    eda_us = 3 + respond(poral.Valve(), np.array([86300.0]), np.array([1.0]), size, rate_hz)
    result = poral.analyze(eda_us, rate_hz, profile="wearable")
    assert result.events["time_s"] == pytest.approx([86300], abs=0.2)
    assert result.time_s[-1] == pytest.approx(86400, abs=0.75)


@every_profile
def test_a_calm_stretch_gives_the_same_count_alone_as_inside_a_wild_recording(profile):
    calm = poral.simulate(300, bursts_per_min=8, amplitude_us=0.04, noise_us=0.001, seed=1).eda_us
    wild = poral.simulate(300, bursts_per_min=15, amplitude_us=2, noise_us=0.03, seed=2).eda_us
    whole = np.concatenate([wild - wild[-1] + calm[0] + 8, calm + 8, wild - wild[0] + calm[-1] + 8])
    inside = poral.analyze(whole, 4, profile=profile, params=POPULATION).events["time_s"] - 300
    alone = poral.analyze(calm + 8, 4, profile=profile, params=POPULATION).events["time_s"]
    counts = [np.count_nonzero((times_s > 30) & (times_s < 295)) for times_s in (inside, alone)]
    assert counts[1] > 25
    assert counts[0] == pytest.approx(counts[1], rel=0.1)


@every_profile
def test_a_spike_a_minute_away_changes_no_burst(profile):
    eda_us = poral.simulate(400, bursts_per_min=10, seed=4).eda_us
    spiked = eda_us.copy()
    spiked[800] += 20
    usual, found = (
        poral.analyze(y, 4, profile=profile, params=POPULATION).events for y in (eda_us, spiked)
    )
    usual, found = (events[np.abs(events["time_s"] - 200) > 60] for events in (usual, found))
    assert found["time_s"] == pytest.approx(usual["time_s"], abs=0.01)
    assert found["amplitude_us"] == pytest.approx(usual["amplitude_us"], rel=0.001)


@every_profile
def test_the_threshold_is_in_microsiemens_and_is_reported(profile):
    result = poral.analyze(skin(), 4, profile=profile, min_amplitude_us=0.4)
    assert result.events["time_s"] == pytest.approx(TIMES_S[AMPLITUDES_US > 0.4], abs=0.5)
    assert result.threshold_us.min() == pytest.approx(0.4, abs=1e-6)
    assert result.settings["min_amplitude_us"] == 0.4
    noisy = poral.analyze(skin(noise_us=0.05), 4, profile=profile)
    assert 0.08 < np.median(noisy.threshold_us) < 0.5


@every_profile
def test_the_curves_add_up_and_the_tonic_passes_under_the_responses(profile):
    eda_us = skin()
    result = poral.analyze(eda_us, 4, profile=profile)
    assert result.tonic_us + result.phasic_us + result.residual_us == pytest.approx(
        eda_us, abs=1e-6
    )
    assert np.all(result.tonic_us < eda_us + 0.02)
    assert np.abs(np.diff(result.tonic_us)).max() < 0.1 * np.diff(eda_us).max()
    assert result.phasic_us.max() > 0.6
    assert result.residual_us.std() < 0.2 * eda_us.std()


@every_profile
def test_a_ten_bit_staircase_is_not_read_as_bursts(profile):
    climb_us = np.linspace(2, 3, 2400) + np.random.default_rng(0).normal(0, 0.001, 2400)
    result = poral.analyze(np.round(climb_us / 0.0244) * 0.0244, 4, profile=profile)
    assert result.events.size == 0
    assert result.valid.all()


@every_profile
@pytest.mark.parametrize(("level_us", "fall_us", "tau_s"), [(5, 0.3, 2), (5, 3, 2), (100, 20, 3)])
def test_a_steep_fall_from_the_start_has_no_bursts(profile, level_us, fall_us, tau_s):
    eda_us = level_us + fall_us * np.exp(-np.arange(800) / 4 / tau_s)
    assert poral.analyze(eda_us, 4, profile=profile).events.size == 0


@every_profile
@pytest.mark.parametrize("params", [None, poral.Person(poral.Valve(2.5, 3.4, 20, 0.37))])
@pytest.mark.parametrize("width_s", [0.5, 1])
def test_a_smooth_dip_starts_no_train_of_bursts(profile, params, width_s):
    """Its way back up looks like a response, but the flat signal after it must not."""
    eda_us = 14 - 0.2 * width_s * np.exp(-(((np.arange(800) / 4 - 100) / width_s) ** 2))
    eda_us += np.random.default_rng(0).normal(0, 0.001, 800)
    result = poral.analyze(eda_us, 4, profile=profile, params=params)
    assert result.events.size <= 5
    assert np.all(np.abs(result.events["time_s"] - 100) < 10)
    assert result.tonic_us[480:] == pytest.approx(14, abs=0.05)
