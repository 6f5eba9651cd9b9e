import csv
import json
from pathlib import Path

import known
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from poral.files import open_atomically, write_atomically
from poral.readers import read, read_markers
from poral.reference.model import ThirdOrder
from poral.reference.units import Flag
from poral.result import Result
from poral.study import read_table
from poral.study.naming import name_recordings
from poral.study.tables import write_table


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_atomically(tmp_path / "a", "µS\n")
    with pytest.raises(KeyboardInterrupt), open_atomically(tmp_path / "a") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == ["µS\n".encode()]


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=5), min_size=1))
@example(["007", "NA", "nan", "", "1e3", "-1", "-", "'", "'=1", "a\rb", 'a"\n,', " x ", "True"])
@example(["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"])
def test_any_label_stays_text_and_reads_back_unchanged(tmp_path, labels):
    write_table(tmp_path / "t.csv", pd.DataFrame({"label": labels, "x": -1.5}))
    assert read_table(tmp_path / "t.csv")["label"].tolist() == labels
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            cell = row["label"]
            assert not cell.lstrip().startswith(tuple("=+-@")) or set(cell[1:]) <= set(
                "0123456789."
            )
            assert row["x"] == "-1.5"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    markers = [(10, 0, "tone"), (20.5, 60, "rest")]
    result = known.result(
        [(12, 0.4), (50, 0.2)], markers=markers, shape=ThirdOrder(1.2), noise=0.01
    )
    result.flags[100:110] = Flag.JUMP | Flag.SHIFTED
    result.flags[400:420], result.eda_us[400:420] = Flag.MISSING, np.nan
    folder = tmp_path_factory.mktemp("saved")
    result.save(folder)
    return result, folder


def test_a_folder_reads_back_into_the_result(saved):
    result, folder = saved
    loaded = Result.load(folder)
    pd.testing.assert_frame_equal(loaded.to_frame(), result.to_frame(), atol=2e-6)
    assert loaded.events.dtype == result.events.dtype and (loaded.events == result.events).all()
    assert (loaded.flags == result.flags).all()
    assert (loaded.shape, loaded.settings) == (result.shape, result.settings)
    assert loaded.markers == result.markers


@pytest.mark.parametrize("name", ["events", "trials", "periods", "conditions", "responses"])
def test_each_table_reads_back(saved, name):
    result, folder = saved
    table = getattr(result, "bursts" if name == "events" else name)()
    found = read_table(folder / f"{name}.csv")
    pd.testing.assert_frame_equal(found, table, atol=1e-6, check_dtype=False)


def test_signals_and_trials_serve_as_input(saved):
    result, folder = saved
    recording = read(folder / "signals.csv")
    assert recording.rate_hz == 4 and recording.markers == ()  # events.csv holds no stimuli
    np.testing.assert_allclose(recording.eda_us, result.eda_us, atol=1e-6)
    assert read_markers(folder / "trials.csv", recording) == result.markers


def test_the_written_components_add_up_to_the_signal(saved):
    signals = pd.read_csv(saved[1] / "signals.csv")
    parts = signals[["tonic_us", "phasic_us", "residual_us"]].sum(axis=1, skipna=False)
    np.testing.assert_allclose(parts, signals["eda_us"], atol=2e-6)
    assert signals.loc[105, ["valid", "reason"]].tolist() == [0, "jump+shifted"]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "format version 2"), ({"complete": False}, "did not finish")],
)
def test_a_newer_or_unfinished_folder_is_refused(saved, tmp_path, change, message):
    summary = json.loads((saved[1] / "summary.json").read_text())
    assert summary["format_version"] == 1 and summary["settings"]["min_amplitude_us"] == 0.01
    (tmp_path / "summary.json").write_text(json.dumps(summary | change))
    with pytest.raises(ValueError, match=message):
        Result.load(tmp_path)


def test_saving_never_replaces_somebody_elses_file(tmp_path):
    (tmp_path / "events.csv").write_text("mine")
    with pytest.raises(ValueError, match="poral did not write it"):
        known.result().save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["d/s06.csv", "e/sub-1_physio.tsv.gz"], ["s06", "sub-1_physio"]),
        (["d/a/EDA.csv", "d/b/EDA.csv", "d/c.csv"], ["a_EDA", "b_EDA", "c"]),
        (["p/1/E.csv", "q/1/E.csv"], ["p_1_E", "q_1_E"]),
        (["d/a.csv", "d/a.acq"], ["a.csv", "a.acq"]),
        (["d/index.html.csv"], ["d_index.html"]),
    ],
)
def test_names_are_as_short_as_they_can_be(paths, names):
    assert name_recordings([Path("/", path) for path in paths], ["index.html"]) == names


_PARTS = st.sampled_from(["a", "A", "a_a", "a.csv", "A.csv", "a.txt", "a_1", "...csv", "\udcff"])


@given(st.sets(st.lists(_PARTS, min_size=1, max_size=3).map(lambda parts: Path("/", *parts))))
def test_names_never_collide_even_where_case_does_not_count(paths):
    names = name_recordings(sorted(paths))
    assert len({name.casefold().encode() for name in names}) == len(paths)
    assert all(name.strip(".") and "/" not in name for name in names)
