"""Artefacts are flagged with their reason, give no burst, and leave the rest whole."""

import numpy as np
import pytest

import poral
from poral.reference.simulate import respond

pytestmark = pytest.mark.parametrize("profile", ["offline", "wearable", "tiny"])


def skin(times_s=(), rate_hz=4):
    size = round(120 * rate_hz)
    responses = respond(poral.Valve(), np.array(times_s), np.full(len(times_s), 0.4), size, rate_hz)
    return 5 + responses + np.random.default_rng(0).normal(0, 0.005, size)


ARTEFACTS = {  # the reason, for how many seconds, and what becomes of the signal
    "one NaN": ("missing", 0.25, lambda y: np.nan),
    "gap": ("missing", 20, lambda y: np.nan),
    "off the skin": ("no_contact", 20, lambda y: 0),
    "open circuit": ("no_contact", 8, lambda y: 0.03),
    "negative": ("no_contact", 8, lambda y: -0.4),
    "short circuit": ("saturated", 8, lambda y: 10000),
    "infinite": ("saturated", 1, lambda y: np.inf),
    "rail": ("saturated", 15, lambda y: 25),
    "slip": ("shifted", 6, lambda y: 0.5 * y),
    "press": ("shifted", 6, lambda y: y + 1),
    "spike": ("jump", 0.25, lambda y: y + 1.5),
    "dropout": ("jump", 0.25, lambda y: y - 1.5),
}


@pytest.mark.parametrize("rate_hz", [4, 32])
@pytest.mark.parametrize("name", ARTEFACTS)
def test_an_artefact_is_flagged_and_the_estimate_recovers(profile, name, rate_hz):
    reason, length_s, spoil = ARTEFACTS[name]
    times_s = [20, 50 + length_s + 10, 100]
    eda_us = skin(times_s, rate_hz)
    spoilt = slice(50 * rate_hz, round((50 + length_s) * rate_hz))
    eda_us[spoilt] = spoil(eda_us[spoilt])
    result = poral.analyze(eda_us, rate_hz, profile=profile)
    during = (result.time_s >= 50) & (result.time_s < 50 + length_s)
    assert not result.valid[during].any()
    assert any(reason in text for text in result.reason[during])
    assert result.valid[(result.time_s < 49) | (result.time_s > 52 + length_s)].all()
    assert result.events["time_s"] == pytest.approx(times_s, abs=0.5)
    assert result.events["amplitude_us"] == pytest.approx(0.4, rel=0.2)
    assert result.tonic_us.min() >= 0


def test_a_response_that_began_in_a_gap_gives_no_burst_at_its_edge(profile):
    for onset_s in np.arange(56, 59.8, 0.25):
        eda_us = skin([onset_s])
        eda_us[200:240] = np.nan
        assert poral.analyze(eda_us, 4, profile=profile).events.size == 0


def test_a_sensors_start_up_ramp_is_settling(profile):
    eda_us = np.minimum(skin([40]) + 7, 0.5 * np.arange(480))
    result = poral.analyze(eda_us, 4, profile=profile)
    assert list(result.reason[:24]) == ["no_contact"] + ["settling"] * 23
    assert result.valid[28:].all()
    assert result.events["time_s"] == pytest.approx([40], abs=0.5)


def test_a_lasting_shift_restarts_the_tonic(profile):
    eda_us = skin([80])
    eda_us[200:] -= 2
    result = poral.analyze(eda_us, 4, profile=profile)
    assert result.reason[200] == "jump"
    assert result.valid[240:].all()
    assert result.tonic_us[204:300] == pytest.approx(3, abs=0.05)
    assert result.phasic_us[:300].max() < 0.05


def test_a_long_plateau_is_suspect_to_its_end_only_offline(profile):
    eda_us = skin()
    eda_us[200:320] += 2
    result = poral.analyze(eda_us, 4, profile=profile)
    assert not result.valid[200 : 320 if profile == "offline" else 236].any()
    assert result.valid[321:].all()
    assert result.events.size == 0


def test_a_response_clipped_by_the_rail_is_saturated(profile):
    eda_us = np.minimum(skin([30, 31.5, 33, 34.5]), 5.6)
    result = poral.analyze(eda_us, 4, profile=profile)
    assert np.mean(result.reason[eda_us == 5.6] == "saturated") > 0.7


@pytest.mark.parametrize("rate_hz", [1, 2, 4])
@pytest.mark.parametrize("shape", [poral.Valve(0.5, 2, 30, 0), poral.ThirdOrder(0.8)])
def test_a_large_fast_response_is_not_an_artefact(profile, shape, rate_hz):
    for onset_s in np.arange(20, 21, 0.1):
        eda_us = 2 + 5 * shape.response(np.arange(60 * rate_hz) / rate_hz - onset_s)
        assert poral.analyze(eda_us, rate_hz, profile=profile).valid.all()


@pytest.mark.parametrize("level_us", [0, 0.0002, 0.03, -0.3, np.nan])
def test_a_recording_off_the_wrist_is_flagged_not_refused(profile, level_us):
    result = poral.analyze(np.full(400, level_us), 4, profile=profile)
    assert not result.valid.any()
    assert result.events.size == 0
    assert result.tonic_us.min() >= 0


def test_the_contact_floor_is_a_parameter(profile):
    eda_us = 0.02 + 0.015 * poral.Valve().response(np.arange(400) / 4 - 50)
    assert not poral.analyze(eda_us, 4, profile=profile).valid.any()
    result = poral.analyze(eda_us, 4, profile=profile, contact_floor_us=0.01)
    assert result.valid.all()
    assert result.events["time_s"] == pytest.approx([50], abs=0.5)


def test_a_few_lost_packets_spoil_nothing_at_a_high_rate(profile):
    eda_us = skin([30, 70], 256)
    eda_us[5::50] = np.nan
    result = poral.analyze(eda_us, 256, profile=profile)
    assert result.valid.all()
    assert result.events["time_s"] == pytest.approx([30, 70], abs=0.5)


def test_excluded_time_is_suspect_and_offline_drops_the_scrap_between(profile):
    result = poral.analyze(skin([20, 41, 51, 90]), 4, profile=profile, exclude=[(40, 50), (54, 60)])
    assert set(result.reason[160:200]) == {"suspect"}
    offline = profile == "offline"
    assert set(result.reason[200:216]) == ({"scrap"} if offline else {""})
    assert result.events["time_s"] == pytest.approx([20, 90] if offline else [20, 51, 90], abs=0.5)


@pytest.mark.parametrize("level_us", [22, 26, 60])
def test_a_coarse_quiet_adc_is_not_on_a_rail_at_any_level(profile, level_us):
    eda_us = level_us + 0.5 * poral.Valve().response(np.arange(480) / 4 - 30)
    eda_us += 0.5 * poral.Valve().response(np.arange(480) / 4 - 100)
    result = poral.analyze(0.036 * np.round(eda_us / 0.036), 4, profile=profile)
    assert result.valid.all()
    assert result.events["time_s"] == pytest.approx([30, 100], abs=0.5)


@pytest.mark.parametrize(("rail_us", "step_us"), [(25 * 1023 / 1024, 25 / 1024), (50, 1e-5)])
def test_a_rail_that_is_reached_slowly_is_saturated(profile, rail_us, step_us):
    eda_us = step_us * np.round((skin() - 5.48 + rail_us + 0.002 * np.arange(480)) / step_us)
    result = poral.analyze(np.minimum(eda_us, rail_us), 4, profile=profile)
    assert result.valid[:220].all()
    assert set(result.reason[270:]) == {"saturated"}


@pytest.mark.parametrize(("rate_hz", "slip_us"), [(4, 0.1), (15, 0.5), (15, 2), (51.2, 0.5)])
def test_a_slip_gives_no_burst_wherever_it_falls_in_a_tick(profile, rate_hz, slip_us):
    calm_us = 5 + 0.002 * np.random.default_rng(0).standard_normal(round(60 * rate_hz))
    for time_s in np.arange(30, 31.25, 0.05):
        eda_us = calm_us + slip_us * (np.arange(calm_us.size) / rate_hz >= time_s)
        result = poral.analyze(eda_us, rate_hz, profile=profile)
        assert "jump" in result.reason
        assert result.events.size == 0


def test_a_low_start_up_ramp_is_not_taken_for_the_adcs_steps(profile):
    result = poral.analyze((skin() - 4) * np.minimum(np.arange(480) / 12, 1), 4, profile=profile)
    assert set(result.reason[1:12]) == {"settling"}
    assert result.events.size == 0


@pytest.mark.parametrize(("fall_us", "length_s"), [(0.5, 20), (2, 5)])
def test_a_fall_that_levels_off_gives_no_burst(profile, fall_us, length_s):
    eda_us = 5 - fall_us * np.clip((np.arange(480) / 4 - 30) / length_s, 0, 1)
    assert poral.analyze(eda_us, 4, profile=profile).events.size == 0


def test_a_response_that_a_slip_interrupts_keeps_its_burst(profile):
    for onset_s in np.arange(48.8, 49.15, 0.1):
        eda_us = skin([20, onset_s])
        eda_us[200:220] *= 0.5
        times_s = poral.analyze(eda_us, 4, profile=profile).events["time_s"]
        assert times_s[times_s < 50] == pytest.approx([20, onset_s], abs=0.5)
