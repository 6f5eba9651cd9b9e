import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from native import calls, play
from scipy import signal

import poral
from poral.cli import main
from poral.reference.fit import SPACES
from poral.reference.integer.core import Core
from poral.reference.settings import PROFILES, Settings

SLOW = poral.Valve(2, 5.5, 82, 0.5)
VERSION_1 = """{"format": "poral-person", "format_version": 1, "model": "valve",
"fitted": true, "r_squared": 0.9,
"shape": {"tau_rise_s": 1.5, "tau_fast_s": 4.0, "tau_slow_s": 60.0, "eta": 0.25}}"""


def recording(shape, seed=0, duration_s=300, rate_hz=4):
    made = poral.simulate(duration_s, rate_hz, model=shape, seed=seed)
    return poral.Recording(made.eda_us, rate_hz)


@pytest.mark.parametrize(("duration_s", "rate_hz"), [(300, 4), (3600, 4), (900, 51.2)])
@pytest.mark.parametrize("shape", [SLOW, poral.Valve(0.6, 3, 45, 0.1)])
def test_it_recovers_a_valve(shape, duration_s, rate_hz):
    person = poral.fit(recording(shape, 1, duration_s, rate_hz))
    assert (person.model, person.fitted) == ("valve", True)
    assert person.tau_rise_s == pytest.approx(shape.tau_rise_s, rel=0.15)
    assert person.tau_fast_s == pytest.approx(shape.tau_fast_s, rel=0.25)
    assert person.r_squared > 0.95


@pytest.mark.parametrize("stretch", [0.8, 1.5])
def test_it_picks_the_third_order_model_unless_told_otherwise(stretch):
    made = recording(poral.ThirdOrder(stretch))
    assert poral.fit(made).stretch == pytest.approx(stretch, rel=0.05)
    assert poral.analyze(made).settings["model"] == "third_order"
    assert poral.fit(made, model="valve").model == "valve"


def test_flagged_samples_teach_it_nothing():
    clean = recording(SLOW, 2, 600)
    spoilt = clean.eda_us.copy()
    for start in range(100, 2400, 300):
        spoilt[start : start + 12] *= 0.4
        spoilt[start + 150 : start + 160] = np.nan
    assert poral.fit(spoilt, 4).tau_rise_s == pytest.approx(poral.fit(clean).tau_rise_s, rel=0.1)


def test_r_squared_is_low_where_bursts_explain_little():
    made = recording(SLOW)
    swaying_us = made.eda_us + 3 + 3 * np.sin(np.arange(1200) / 60)
    assert poral.fit(swaying_us, 4).r_squared < 0.95 < poral.fit(made).r_squared


@pytest.mark.parametrize("method", ["default", "paper"])
def test_with_no_responses_it_keeps_the_populations_constants_and_says_so(method):
    with pytest.warns(UserWarning, match="too few"):
        person = poral.fit(np.full(600, 3.0), 4, method=method)
    assert (person.shape, person.fitted) == (poral.Valve(), False)


@pytest.mark.parametrize("seed", [14, 24, 26])
def test_it_learns_nothing_from_the_bends_of_a_drifting_level(seed):
    rng = np.random.default_rng(seed)
    slow = signal.butter(2, 0.005, fs=4, output="sos")
    wander = signal.sosfilt(slow, rng.standard_normal(3600))[-1200:]
    eda_us = 5 + 0.25 * wander / wander.std() + 0.003 * rng.standard_normal(1200)
    assert not poral.analyze(eda_us, 4).settings["fitted"]


@pytest.mark.parametrize("seed", [0, 1])
def test_it_does_not_take_motion_for_the_persons_shape(seed):
    rng = np.random.default_rng(seed)
    since_s = np.arange(1200)[:, None] / 4 - rng.uniform(0, 300, 40)
    dips_us = np.exp(-2 * since_s**2) @ rng.uniform(0.03, 0.15, 40)
    with pytest.warns(UserWarning, match="motion"):
        assert not poral.fit(5 - dips_us + 0.003 * rng.standard_normal(1200), 4).fitted


def test_a_shape_is_exact_until_the_responses_differ_by_more_than_the_noise():
    made = recording(SLOW, 3).eda_us
    mixed = made + recording(poral.Valve(0.5, 1.5, 30, 0), 4).eda_us
    noise_us = 0.03 * np.random.default_rng(0).standard_normal(1200)
    assert poral.analyze(made + noise_us, 4).settings["exactness"] > 0.9
    assert poral.analyze(mixed, 4).settings["exactness"] < 0.1


def test_a_persons_file_finds_as_much_offline_as_fitting_afresh():
    eda_us = recording(SLOW, 5).eda_us + 0.03 * np.random.default_rng(0).standard_normal(1200)
    person, afresh = poral.fit(eda_us, 4), poral.analyze(eda_us, 4)
    kept = poral.analyze(eda_us, 4, params=person)
    assert kept.settings["exactness"] == person.exactness > 0.9
    assert kept.events.size == pytest.approx(afresh.events.size, abs=2)


def test_short_recordings_of_one_person_add_up():
    parts = [recording(SLOW, seed, 40, rate_hz) for seed, rate_hz in enumerate([4, 8] * 4)]
    assert poral.fit(parts).tau_rise_s == pytest.approx(2, rel=0.2)


def test_a_device_does_better_with_the_persons_constants():
    person, other = poral.fit(recording(SLOW)), poral.simulate(600, model=SLOW, seed=9)
    errors = []
    for params in (None, person):
        events = poral.analyze(other.eda_us, 4, profile="wearable", params=params).events
        errors.append(abs(events["amplitude_us"].sum() / other.burst_amplitudes_us.sum() - 1))
    assert errors[1] < 0.1 < errors[0]


def test_the_published_method_gives_its_curves():
    made = recording(SLOW, duration_s=200)
    person = poral.fit(made, method="paper")
    assert person.eta == 0.5
    assert person.r_squared > 0.98
    assert person.tonic_us + person.phasic_us == pytest.approx(made.eda_us, abs=0.2)
    assert person.driver.size == 800


@given(st.data(), st.sampled_from(list(SPACES.values())), st.sampled_from(list(PROFILES)))
def test_every_shape_that_it_can_return_is_safe_in_fixed_point(data, space, profile):
    bounds = zip(space.low.tolist(), space.high.tolist(), strict=True)
    x = [data.draw(st.sampled_from(ends) | st.floats(*ends)) for ends in bounds]
    made = data.draw(calls(4, most_ticks=80))
    exactness = data.draw(st.floats(0, 1)) if profile == "offline" else 0
    settings = Settings(profile, space.shape(x), personal=True, exactness=exactness)
    outputs = play(Core(settings), made)  # or OverflowError
    assert len(outputs) == sum(name != "gap" for name, _, _ in made)


@pytest.mark.parametrize("shape", [SLOW, poral.ThirdOrder(1.2)])
def test_a_person_survives_a_file_and_a_pickle(tmp_path, shape):
    person = poral.Person(shape, True, 0.5, 0.2)
    person.save(tmp_path / "p.json")
    assert poral.Person.load(tmp_path / "p.json") == pickle.loads(pickle.dumps(person)) == person


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_version_1_opens(tmp_path, encoding):
    (tmp_path / "p.json").write_text(VERSION_1, encoding)
    assert poral.Person.load(tmp_path / "p.json") == poral.Person(
        poral.Valve(1.5, 4, 60, 0.25), True, 0.9
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (VERSION_1[:80], "not a usable"),
        ("[1]", "not a usable"),
        (VERSION_1.replace('version": 1', 'version": 2'), "newer"),
        (VERSION_1.replace('"eta"', '"etta"'), "lacks 'eta'"),
        (VERSION_1.replace("1.5", "NaN"), "tau_rise_s"),
        (VERSION_1.replace("1.5", '"1.5"'), "tau_rise_s must be a number"),
        (VERSION_1.replace('"valve"', '"other"'), "no model"),
        (VERSION_1.replace("0.9,", '0.9, "exactness": 7,'), "exactness must be from 0 to 1"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "anna.json").write_text(text)
    with pytest.raises(ValueError, match=rf"anna\.json.*{cause}"):
        poral.Person.load(tmp_path / "anna.json")


def test_from_simulation_to_fit_to_analysis_to_c(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["simulate", "--out", "a.csv", "--model", "third_order", "--rate", "2.98"]) == 0
    assert main(["fit", "a.csv", "--out", "p.json"]) == 0
    assert main(["analyze", "a.csv", "--out", "out", "--params", "p.json"]) == 0
    assert main(["generate", "--out", "lib", "--params", "p.json"]) == 0
    stretch = json.loads((tmp_path / "p.json").read_text())["shape"]["stretch"]
    assert stretch == pytest.approx(1, rel=0.1)
    assert f"third_order, stretch {stretch:.3g}" in (tmp_path / "lib/src/poral.h").read_text()
    true_s = np.loadtxt("a.bursts.csv", delimiter=",", skiprows=1)[:, 0]
    assert poral.Result.load("out/a").events.size == pytest.approx(true_s.size, rel=0.15)


def test_neither_command_replaces_a_recording(tmp_path, capsys):
    path = tmp_path / "mine.csv"
    path.write_text("time_s,eda_us\n0,1\n0.25,1\n")
    assert (
        main(["fit", str(path), "--out", str(path)]) == main(["simulate", "--out", str(path)]) == 1
    )
    assert capsys.readouterr().err.count("mine.csv") == 2
    assert path.read_text().endswith("0.25,1\n")
