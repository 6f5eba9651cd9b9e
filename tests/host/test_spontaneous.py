import re
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

import poral
from poral.cli import main
from poral.reference.simulate import respond
from poral.study import read_table

TIMES_S = np.array([6.2, 20, 21.5, 41.3, 59.99, 75, 96.4, 111, 130.7, 141])
AMPLITUDES_US = np.array([0.3, 0.9, 0.4, 0.15, 0.5, 0.05, 0.7, 0.2, 1, 0.3])
COUNTED = AMPLITUDES_US > 0.1


def phasic(rate_hz=10, stretch=1):
    size = round(150 * rate_hz)
    noise_us = 0.005 * np.random.default_rng(0).standard_normal(size)
    return respond(poral.ThirdOrder(stretch), TIMES_S, AMPLITUDES_US, size, rate_hz) + noise_us


def raw(rate_hz=10, stretch=1):
    eda_us = phasic(rate_hz, stretch)
    return eda_us + 6 + np.cos(np.linspace(0, 3, eda_us.size))


def assert_finds(result, wanted=COUNTED):
    np.testing.assert_allclose(result.events["time_s"], TIMES_S[wanted], atol=0.1)
    np.testing.assert_allclose(result.events["amplitude_us"], AMPLITUDES_US[wanted], atol=0.03)


@pytest.mark.parametrize("rate_hz", [4, 10, 15.5, 1000])
def test_a_raw_recording_gives_the_right_bursts_at_any_rate(rate_hz):
    result = poral.dcm(raw(rate_hz), rate_hz)
    assert_finds(result)
    assert np.nanstd(result.eda_us - result.fitted_us) < 0.01
    epochs = result.epochs
    assert epochs["duration_s"] == pytest.approx([60, 60, 30], abs=0.25)
    assert epochs["n_bursts"].sum() == result.summary()["n_bursts"] == 9
    assert epochs["n_conventional"].sum() == 8  # it takes the overlapping pair for one
    assert epochs["bursts_per_min"][2] == pytest.approx(4, rel=0.02)
    assert np.isfinite(epochs["free_energy"]).all()


@pytest.mark.parametrize("eda_us", [phasic(), phasic() - phasic().min()])
def test_data_without_a_level_are_not_taken_for_lost_contact(eda_us):
    result = poral.dcm(eda_us, 10)
    assert_finds(result)
    assert result.valid.mean() > 0.99
    assert abs(np.nanmean(result.tonic_us)) < 0.03


def test_data_that_were_high_passed_as_in_the_paper_give_the_right_count():
    eda_us = signal.lfilter(*signal.butter(1, 0.015, "high", fs=10), phasic())
    events = poral.dcm(eda_us - eda_us.min(), 10).events
    np.testing.assert_allclose(events["time_s"], TIMES_S[COUNTED], atol=0.3)


@pytest.mark.parametrize("reading_us", [np.nan, 0, -0.3])
def test_time_off_the_skin_is_left_out_of_the_rate(reading_us):
    eda_us = raw()
    eda_us[660:860] = reading_us
    result = poral.dcm(eda_us, 10)
    assert_finds(result)
    middle = result.epochs[1]
    assert 30 < middle["valid_s"] <= 40
    assert middle["bursts_per_min"] == pytest.approx(60 * middle["n_bursts"] / middle["valid_s"])


def test_a_dense_train_is_not_taken_for_a_level():
    times_s = np.arange(1, 148, 2.3)
    eda_us = 3 + respond(poral.ThirdOrder(), times_s, np.full(times_s.size, 0.5), 1500, 10)
    eda_us += 0.01 * np.random.default_rng(0).standard_normal(1500)
    np.testing.assert_allclose(poral.dcm(eda_us, 10).events["time_s"], times_s, atol=0.15)


def test_an_excluded_epoch_has_no_rate():
    result = poral.dcm(poral.Recording(raw(), 10), exclude=iter([(50, 125)]))
    assert_finds(result, COUNTED & ((TIMES_S < 50) | (TIMES_S > 125)))
    assert np.isnan([result.epochs["bursts_per_min"][1], result.epochs["free_energy"][1]]).all()


def test_a_mostly_invalid_epoch_is_blank_and_reads_back(tmp_path):
    result = poral.dcm(raw(), 10, exclude=[(0, 45)])
    result.save(tmp_path)
    table = read_table(tmp_path / "epochs.csv")
    assert 0 < table["valid_s"][0] <= 15
    assert table.iloc[:, 3:].isna().sum(axis=1).tolist() == [4, 0, 0]
    loaded = poral.Result.load(tmp_path)
    np.testing.assert_allclose(loaded.epochs.tolist(), result.epochs.tolist(), atol=1e-6)


def test_the_true_shape_has_the_higher_free_energy():
    eda_us = raw(stretch=1.6)
    own = poral.dcm(eda_us, 10, params=poral.Person(poral.ThirdOrder(1.6)), min_amplitude_us=0.1)
    assert_finds(own)
    assert np.all(own.epochs["free_energy"] > poral.dcm(eda_us, 10).epochs["free_energy"])


@pytest.mark.parametrize("rate_hz", [1, 4, 100])
@pytest.mark.parametrize("eda_us", [[2.0], [2, 3, 2], [5] * 700, [0] * 700, [np.nan] * 700])
def test_next_to_nothing_gives_no_bursts(eda_us, rate_hz):
    result = poral.dcm(eda_us, rate_hz)
    assert result.events.size == np.nansum(result.epochs["n_bursts"]) == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "rate is missing"),
        ({"rate_hz": 10, "min_amplitude_us": -1}, "min_amplitude_us"),
        ({"rate_hz": 10, "params": poral.Person(poral.Valve())}, "for the valve model"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        poral.dcm(raw(), **options)


def test_the_command_writes_what_analyze_does_and_the_epochs(tmp_path):
    source, out = tmp_path / "rest.csv", tmp_path / "out"
    table = np.column_stack([np.arange(1500) / 10, raw()])
    np.savetxt(source, table, "%.5f", ",", header="time_s,eda_us", comments="")
    assert main(["dcm", str(source), "--out", str(out), "--min-amplitude", "0.25"]) == 0
    assert_finds(poral.Result.load(out / "rest"), AMPLITUDES_US > 0.25)
    assert read_table(out / "epochs.csv")["n_bursts"].sum() == 7
    assert {"amplitude_sd_us", "time_sd_s", "onset_s"} < set(read_table(out / "bursts.csv"))
    assert (out / "rest" / "overview.png").exists()


@pytest.mark.parametrize("page", ["dcm.md", "paper.md"])
def test_the_manual_runs(page, capsys):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
    assert capsys.readouterr().out
