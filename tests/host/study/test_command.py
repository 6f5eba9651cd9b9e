"""The real analysis, from the command line to the files, against simulated truth."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import poral
from poral.cli import main
from poral.reference.model import Valve
from poral.reference.simulate import respond
from poral.study import read_table

DOCS = Path(__file__).parents[3] / "docs"
BURSTS_S = np.arange(12.0, 290, 15)  # four a minute


def skin(rate_hz, amplitude_us=0.4):
    size = round(300 * rate_hz)
    responses_us = respond(Valve(), BURSTS_S, np.full(BURSTS_S.size, amplitude_us), size, rate_hz)
    return 5 + responses_us + np.random.default_rng(3).normal(0, 0.002, size)


def write(path, eda_us, rate_hz):
    path.parent.mkdir(exist_ok=True)
    table = pd.DataFrame({"time_s": np.arange(eda_us.size) / rate_hz, "eda_us": eda_us})
    table.to_csv(path, index=False)


@pytest.mark.parametrize("rate_hz", [4, 51.2, 1000])
def test_a_known_pulse_train_gives_its_rate_and_amplitude_at_any_sampling_rate(rate_hz):
    result = poral.analyze(skin(rate_hz), rate_hz)
    row = result.periods([(35, 240, "all")]).iloc[0]
    assert row["bursts_per_min"] == pytest.approx(4, rel=0.07)
    assert row["amplitude_mean_us"] == pytest.approx(0.4, rel=0.15)
    trials = result.trials([(time_s - 3.5,) for time_s in BURSTS_S[1:]])  # they peak after 4 s
    assert trials["Latency"].to_numpy() == pytest.approx(3.5, abs=0.4)
    assert result.bursts()["rise_time_s"].median() == pytest.approx(1.7, abs=0.3)


def test_an_artefact_counts_neither_as_a_response_nor_as_time():
    eda_us = skin(4)
    eda_us[400:560] = np.random.default_rng(0).choice([0, 0, 12], 160)
    result = poral.analyze(eda_us, 4)
    assert result.trials([(115,)])["nSCR"].isna().all()
    row = result.periods([(35, 240)]).iloc[0]
    assert row["valid_s"] <= 200
    assert row["bursts_per_min"] == pytest.approx(4, rel=0.15)
    assert row["amplitude_mean_us"] == pytest.approx(0.4, rel=0.2)


def test_a_recording_with_no_response_is_a_result_like_any_other(tmp_path, capsys):
    write(tmp_path / "calm.csv", skin(4, 0), 4)
    words = [str(tmp_path / "calm.csv"), "--out", str(tmp_path / "out"), "--min-amplitude", "0.03"]
    assert main(["analyze", *words]) == 0
    assert "Non-responders: calm" in capsys.readouterr().out
    events = read_table(tmp_path / "out/calm/events.csv")
    assert events.empty and list(events)[:2] == ["time_s", "amplitude_us"]
    summary = json.loads((tmp_path / "out/calm/summary.json").read_text())
    assert (summary["n_bursts"], summary["amplitude_mean_us"]) == (0, None)
    assert summary["tonic_mean_us"] == pytest.approx(5, abs=0.01)
    assert summary["settings"]["min_amplitude_us"] == 0.03


def test_a_run_says_where_the_populations_shape_was_kept(tmp_path, capsys):
    write(tmp_path / "in/calm.csv", skin(4, 0), 4)
    write(tmp_path / "in/lively.csv", skin(4), 4)
    words = ["analyze", str(tmp_path / "in"), "--out", str(tmp_path / "out"), "--jobs", "1"]
    assert main(words) == 0
    assert "shape was kept for 1 of 2" in capsys.readouterr().out
    assert read_table(tmp_path / "out/recordings.csv")["own_shape"].tolist() == [False, True]
    assert "Population shape." in (tmp_path / "out/index.html").read_text("utf-8")
    assert main([*words, "--profile", "wearable"]) == 0
    assert "shape" not in capsys.readouterr().out


def test_a_signal_under_the_contact_floor_says_what_to_change(tmp_path, capsys):
    write(tmp_path / "dry.csv", skin(4) / 250, 4)
    assert main(["analyze", str(tmp_path / "dry.csv"), "--out", str(tmp_path / "out")]) == 0
    assert re.search("dry: 0% valid.*no_contact.*--contact-floor", capsys.readouterr().err)
    row = read_table(tmp_path / "out/recordings.csv").iloc[0]
    assert row[["n_bursts", "non_responder"]].isna().all()


def test_the_manuals_examples_run_and_every_column_is_documented(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("data/s01.csv"), skin(8), 8)
    Path("wristbands/p1").mkdir(parents=True)
    np.savetxt("wristbands/p1/EDA.csv", np.r_[1.6e9, 4, skin(4)], "%f")
    np.savetxt("wristbands/p1/tags.csv", 1.6e9 + np.array([20, 140, 170, 290]), "%f")
    manual = (DOCS / "study.md").read_text("utf-8")
    for language, name, text in re.findall(r"```(\w+) ?(\S*)\n(.*?)```", manual, re.DOTALL):
        if language == "csv":
            Path("data" if "events" in name else ".", name).write_text(text)
        elif language == "sh":
            assert main(shlex.split(text)[1:]) == 0
        else:
            exec(text, {})
    rates = read_table("results-by-period/conditions.csv").set_index("label")["bursts_per_min"]
    assert rates.to_dict() == pytest.approx({"rest": 4, "task": 4}, rel=0.15)
    assert read_table("results/trials.csv")["nSCR"].tolist()[1:3] == [1, 1]

    documented = set(re.findall(r"`([^`]+)`", (DOCS / "files.md").read_text("utf-8")))
    for path in Path("results").rglob("*.*"):
        assert {path.name, f"NAME/{path.name}"} & documented
        if path.suffix == ".csv":
            assert set(read_table(path)) <= documented
    assert set(json.loads(Path("results/s01/summary.json").read_text())) <= documented
