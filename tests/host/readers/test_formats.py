import argparse
import json
import sys

import numpy as np
import pandas as pd
import pytest

from poral.cli.reading import add_read_options, read_options
from poral.readers import find_recordings, read
from poral.recording import Marker

START = 1_710_410_400
AMBIGUOUS = {
    "bitalino/SampleEDA.txt": {"channel": "A3"},
    "ledalab/textfile_type1.txt": {"channel": "2", "unit": "uS"},
}


def test_real_files_give_the_expected_values(shared):
    table = pd.read_csv(shared / "formats/EXPECTED.tsv", sep="\t", quoting=3)
    assert len(table) >= 13
    for row in table.itertuples():
        path = shared / "formats" / row.file
        if row.file in AMBIGUOUS:
            with pytest.raises(ValueError, match=r"found 1: .*--channel"):
                read(path)
        recording = read(path, **AMBIGUOUS.get(row.file, {}))
        assert (recording.rate_hz, recording.eda_us.size) == (
            pytest.approx(row.rate_hz),
            row.samples,
        )
        first = [float(value) for value in row.first_values_us.split(",")]
        assert recording.eda_us[:3] == pytest.approx(first, abs=1e-6), row.file
        assert np.isfinite(recording.eda_us).all()


def test_real_files_agree_with_their_twins(shared):
    import bioread

    folder = shared / "formats"
    for path in (folder / "biopac_acq").iterdir():
        np.testing.assert_allclose(read(path).eda_us, bioread.read(path).channels[2].data)
    text = read(folder / "ledalab/textfile_type1.txt", unit="uS").markers
    matlab = read(folder / "ledalab/ledalab_matlab.mat").markers
    assert len(text) == len(matlab) == 15
    assert [m.label for m in text] == [m.label for m in matlab]
    assert [m.onset_s for m in text] == pytest.approx([m.onset_s for m in matlab], abs=1 / 16)
    assert read(folder / "empatica_e4").markers[0] == Marker(622)
    assert read(folder / "empatica_e4_datetime").markers[0] == Marker(154)


def test_real_recordings_read_with_no_options(shared):
    paths = find_recordings(shared / "recordings")
    assert len(paths) == 103
    for path in paths:
        recording, table = read(path), pd.read_csv(path)
        np.testing.assert_array_equal(recording.eda_us, table["eda_us"])
        assert recording.rate_hz in (4, 8, 16)
        if (events := path.with_suffix(".events.csv")).exists():
            assert sorted(recording.markers) == sorted(pd.read_csv(events).itertuples(index=False))


def test_every_format_gives_its_samples_and_rate(write, format_name, eda_us):
    rate_hz = 15 if format_name == "emotibit" else 16
    recording = read(write(format_name, rate_hz=rate_hz))
    assert recording.rate_hz == rate_hz and recording.start_unix_s in (None, START)
    np.testing.assert_allclose(recording.eda_us, eda_us, atol=2e-4)


@pytest.mark.parametrize(
    ("name", "marker"),
    [
        ("e4_zip", (2.5, 0, "")),
        ("edf", (2.5, 1, "tone")),
        ("xdf", (2.5, 0, "tone")),
        ("ledalab", (2.5, 0, "7")),
    ],
)
def test_a_file_brings_its_markers(write, name, marker):
    assert read(write(name)).markers == (marker,)


def test_options_never_overrule_the_file(write):
    path = write("e4", rate_hz=4)
    assert read(path, rate_hz=4, unit="µS").rate_hz == 4
    with pytest.raises(ValueError, match=r"rate is 4 Hz.*rate_hz= \(--rate\) says 25"):
        read(path, rate_hz=25)
    with pytest.raises(ValueError, match=r"in uS.*--unit"):
        read(path, unit="kohm")


def test_the_command_line_options_reach_the_reader(save):
    parser = argparse.ArgumentParser()
    add_read_options(parser)
    options = read_options(parser.parse_args(["--rate", "8", "--channel", "2", "--unit", "kohm"]))
    recording = read(save("a,b\n1.5,200\n1.5,250\n"), **options)
    assert (recording.rate_hz, recording.eda_us.tolist()) == (8, [5, 4])


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("acq", "bioread.reader", "acq"),
        ("avro", "fastavro", "avro"),
        ("edf", "edfio", "edf"),
        ("xdf", "pyxdf", "xdf"),
    ],
)
def test_a_missing_library_is_named_with_its_install_command(
    write, monkeypatch, name, module, extra
):
    path = write(name)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"pip install 'poral\[{extra}\]'"):
        read(path)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff2024-03-14 10:00:00\r\n4.0\r\n0.0\r\n0.25\r\n",
        "1710410400,000000\n4,000000\n0,000000\n0,250000\n",
        '1.7104104E+09,\n"4",\n\n0,\n0.25,\n\n',
    ],
)
def test_e4_headers(save, text):
    recording = read(save(text, "EDA.csv"))
    assert (recording.start_unix_s, recording.rate_hz) == (START, 4)
    assert recording.eda_us.tolist() == [0, 0.25]


@pytest.mark.parametrize("start", ["3/14/2024 10:00", "2024-03-14 10:00+01:00", "1.71E+09"])
def test_no_tag_is_placed_by_an_e4_start_that_was_cut(save, start):
    path = save(f"{start}\n4\n0.1\n0.2\n", "EDA.csv")
    save("", "tags.csv")
    assert (read(path).start_unix_s, read(path).eda_us.tolist()) == (None, [0.1, 0.2])
    save(f"{START}\n", "tags.csv")
    with pytest.raises(ValueError, match="lost its seconds"):
        read(path)


def test_an_eda_csv_of_another_layout_says_what_was_expected(save):
    with pytest.raises(ValueError, match=r"EDA.csv: .*column 3.*start time, the rate"):
        read(save("1.5,2.5,3.5\n1.5,2.5,3.5\n", "EDA.csv"))
    with pytest.raises(ValueError, match=r"EDA.csv: line 4: 'oops' is not a number"):
        read(save(f"{START}\n4\n0.1\noops\n0.2\n0.3\n", "EDA.csv"))


def test_an_e4s_temperature_is_not_taken_for_conductance(save):
    with pytest.raises(ValueError, match=r"give EDA\.csv"):
        read(save(f"{START}\n4\n31.1\n31.2\n", "TEMP.csv"))


def test_avro_files_are_joined_by_their_clocks(write, tmp_path):
    """The values are the true times. Rates differ, the second overlaps, and two come late."""
    for start_s, rate_hz in [(0, 4.004), (1797, 3.9988), (4000, 4.001), (5799.55, 4.004)]:
        write(
            "avro",
            start_s + np.arange(7200) / rate_hz,
            rate_hz,
            start_s=start_s,
            presses_s=[start_s + 1],
        )
    write("avro", [], 0, start_s=9000)
    recording = read(tmp_path)
    time_s = np.arange(recording.eda_us.size) / recording.rate_hz
    gap = np.isnan(recording.eda_us)
    assert np.abs(recording.eda_us - time_s)[~gap].max() < 0.2
    assert time_s[gap][[0, -1]] == pytest.approx([3597.5, 3999.8], abs=0.3)
    assert [marker.onset_s for marker in recording.markers] == [1, 1798, 4001, 5800.55]
    np.testing.assert_array_equal(read(sorted(tmp_path.iterdir())[::-1]).eda_us, recording.eda_us)


def test_files_without_clocks_are_not_joined(write, tmp_path):
    with pytest.raises(ValueError, match="clocks"):
        read([write("plain"), write("plain", folder=tmp_path / "b")])


def test_biopac_channels_are_listed_and_every_event_channel_is_kept(write, eda_us):
    lines = [(f"CH{28 + i}", "Volts", 5.0 * (np.arange(160) // 4 == 4 + 4 * i)) for i in range(4)]
    others = [("CH2", "microsiemens", eda_us + 1), ("CH3", "Volts", eda_us), *lines]
    path = write("acq", title="CH1", others=others, markers=[(80, "door")])
    with pytest.raises(
        ValueError, match=r"1: 'CH1' in microsiemens, 2: 'CH2'.*channel= \(--channel\)"
    ):
        read(path)
    for channel in ("CH2", "ch2", "2", 2):
        recording = read(path, channel=channel)
        np.testing.assert_allclose(recording.eda_us, eda_us + 1)
    assert recording.markers == (*((1 + i, 0, f"CH{28 + i}=5") for i in range(4)), (5, 0, "door"))
    with pytest.raises(ValueError, match=r"'CH3' in Volts has no unit.*--unit"):
        read(path, channel=3)


def test_a_biopac_file_that_was_cut_short(write, eda_us):
    path = write("acq")
    whole = path.read_bytes()
    path.write_bytes(whole[:-140])
    with pytest.warns(UserWarning, match="markers are unreadable"):
        np.testing.assert_allclose(read(path).eda_us, eda_us)
    path.write_bytes(whole[:-200])
    with pytest.raises(ValueError, match="cut short"):
        read(path)


@pytest.mark.parametrize(
    "body",
    [
        "ms CH0 CH1\n3 3\n0,0,3.01\n10,5,3.02\n20,0,3.03\n",
        "CH1\tCH2\t\n3\t3\t\n0\t3,01\t\n5\t3,02\t\n0\t3,03\t\n",
        "sec,CH1,CH2,\n,3 samples,3 samples,\n0,0,3.01,\n0.01,5,3.02,\n0.02,0,3.03,\n",
    ],
)
def test_acqknowledge_text_layouts(save, body):
    head = "a.acq\nRecording on: 2024-03-14 10:00:00.000\n10.000 msec/sample\n2 channels\n"
    recording = read(save(f"{head}Digital input\nVolts\nGSR\nmicrosiemens\n{body}", "a.txt"))
    assert (recording.rate_hz, recording.eda_us.tolist()) == (100, [3.01, 3.02, 3.03])
    assert (recording.start_unix_s, recording.markers) == (START, ((0.01, 0, "Digital input=5"),))


def test_bids_events_count_from_start_time_and_sidecars_are_inherited(write, save, tmp_path):
    path = write("bids", folder=tmp_path / "sub-01/func", start_s=-3)
    save(
        "onset\tduration\ttrial_type\n-1\tn/a\tcue\n2\t1.5\tn/a\n",
        "sub-01/func/sub-01_task-a_events.tsv",
    )
    save("onset\tduration\n4\t0\n", "sub-01/func/sub-01_task-b_events.tsv")
    sidecar = path.with_name("sub-01_task-a_physio.json")
    sidecar.rename(tmp_path / "task-a_physio.json")
    assert read(path).markers == ((2, 0, "cue"), (5, 1.5, ""))
    sidecar.write_text(json.dumps({"SamplingFrequency": 32}))
    assert read(path).rate_hz == 32
    (tmp_path / "task-a_physio.json").unlink()
    with pytest.raises(ValueError, match="sidecar that gives Columns"):
        read(path)


def test_a_real_bids_sidecar(shared, save):
    (sidecar,) = (shared / "formats/bids").glob("*.json")
    save(sidecar.read_text(), sidecar.name)
    recording = read(save("4.5\t0\t0\t0\t0\t0\t0\n" * 9, sidecar.with_suffix(".tsv").name))
    assert (recording.rate_hz, recording.eda_us.tolist()) == (2000, [4.5] * 9)


@pytest.mark.parametrize("name", ["edf", "xdf"])
def test_a_pause_stays_a_gap(write, eda_us, name):
    starts_s = np.r_[0:5, 25:30]
    time_s = np.add.outer(starts_s, np.arange(16) / 16).ravel()
    path = write(name, **({"time_s": time_s} if name == "xdf" else {"record_starts_s": starts_s}))
    expected = np.r_[eda_us[:80], [np.nan] * 320, eda_us[80:]]
    np.testing.assert_allclose(read(path).eda_us, expected, atol=1e-6)


def test_opensignals_lost_samples_stay_gaps(write, eda_us):
    path = write("opensignals")
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:13] + lines[16:]))
    eda_us[10:13] = np.nan
    np.testing.assert_allclose(read(path).eda_us, eda_us, atol=2e-4)


@pytest.mark.parametrize(
    ("changes", "expected_us"),
    [
        ({"device": "bitalino"}, 4),
        ({"device": "bitalino", "firmware version": "5.1"}, 18.75),
        ({"device": "bitalino_rev", "resolution": [4, 1, 6, 10]}, 18.75),
        ({"convertedValues": 1}, 768),
    ],
)
def test_opensignals_transfer_functions(write, changes, expected_us):
    path = write("opensignals", np.full(9, 768 * 25 / 2**16), **{"resolution": [10, 10]} | changes)
    assert read(path).eda_us[0] == expected_us


def test_emotibit_falls_back_on_device_time_and_keeps_notes(write):
    path = write("emotibit", rate_hz=15)
    with path.open("a") as file:
        file.write("7000,9,2,UN,1,100,2024-03-14_10-00-02-000000,stand, slowly\n")
    assert (read(path).start_unix_s, read(path).markers) == (
        None,
        ((pytest.approx(2, abs=0.001), 0, "stand, slowly"),),
    )
    with path.open("a") as file:
        file.write("6000,9,1,TL,1,100,2024-03-14_10-00-01-000000\n15700,9,2,EA,1,100,5.")
    assert read(path).start_unix_s == pytest.approx(START, abs=0.001)
    assert read(path).eda_us.size == 160


def test_a_damaged_lsl_marker_loses_neither_itself_nor_the_recording(write):
    path = write("emotibit", rate_hz=15)
    with path.open("a") as file:
        file.write("7000,9,8,LM,1,100,LR,61.5,LM,61.5,LC,,LD,tone,\n")
    assert read(path).markers == ((pytest.approx(2, abs=0.001), 0, "tone"),)


def test_raw_emotibit_that_a_spreadsheet_saved_again(write):
    path = write("emotibit", rate_hz=15)
    text, eda_us = path.read_text(), read(path).eda_us.tolist()
    path.write_text(text.replace("\n", ",,,\n"))
    assert read(path).eda_us.tolist() == eda_us
    path.write_text(text.replace(",", ";"))
    with pytest.raises(ValueError, match="SD card"):
        read(path)


@pytest.mark.parametrize(("clock", "start_unix_s"), [(0, None), (START, START)])
def test_parsed_emotibit(save, clock, start_unix_s):
    head = "LocalTimestamp,EmotiBitTimestamp,PacketNumber,DataLength,TypeTag,Version,Reliability"
    rows = "".join(
        f"{clock + i / 15:.6f},{9000 + i * 200 / 3:.3f},{i},1,EA,1,100,0.03\n" for i in range(45)
    )
    notes = save(
        f"{head},UN\n{clock + 1},10000.000,7,2,UN,1,100,2024-03-14_10-00-01-0,go\n", "a_UN.csv"
    )
    recording = read(save(f"{head},EA\n{rows}", "a_EA.csv"))
    assert (recording.rate_hz, recording.markers) == (15, ((1, 0, "go"),))
    assert recording.start_unix_s == pytest.approx(start_unix_s, abs=1e-3)
    with pytest.raises(ValueError, match=r"_EA\.csv"):
        read(notes)
