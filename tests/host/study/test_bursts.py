import known
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from poral.reference.model import ThirdOrder, Valve


def timing(shape):
    """Onset, peak and half recovery of one response, read off a fine grid."""
    time_s = np.arange(-2, 60, 0.001)
    curve = shape.response(time_s)
    return time_s[curve > 0.05][0], time_s[curve.argmax()], time_s[curve > 0.5][-1]


@pytest.mark.parametrize("shape", [Valve(), Valve(2, 6, 60, 0.1), ThirdOrder(), ThirdOrder(1.6)])
def test_a_lone_response_is_timed_at_its_foot_its_summit_and_half_way_down(shape):
    onset_s, peak_s, half_s = timing(shape)
    (row,) = known.result([(30.1, 0.4)], shape=shape).bursts().itertuples()
    assert row.measured
    assert row.onset_s == pytest.approx(30.1 + onset_s, abs=0.1)
    assert row.peak_time_s == pytest.approx(30.1 + peak_s, abs=0.05)
    assert row.rise_time_s == pytest.approx(peak_s - onset_s, abs=0.12)
    assert row.half_recovery_s == pytest.approx(half_s - peak_s, abs=0.1)


def test_timing_comes_from_the_signal_and_not_from_the_assumed_shape():
    skin = Valve(1.8, 5.0)
    _, peak_s, half_s = timing(skin)
    (row,) = known.result([(30, 0.4)], skin=skin, noise=0.002).bursts().itertuples()
    assert peak_s > timing(known.SHAPE)[1] + 1
    assert row.peak_time_s == pytest.approx(30 + peak_s, abs=0.3)
    assert row.half_recovery_s == pytest.approx(half_s - peak_s, abs=0.5)


def test_a_small_response_on_the_fall_of_a_large_one_is_scored_as_if_alone():
    table = known.result([(30, 1.0), (33.6, 0.15)]).bursts()
    assert table["measured"].all()
    assert table["rise_time_s"][1] == pytest.approx(table["rise_time_s"][0], abs=0.15)
    assert table["half_recovery_s"][1] == pytest.approx(table["half_recovery_s"][0], abs=0.15)


@pytest.mark.parametrize(
    ("others", "invalid", "seconds"),
    [([(33, 0.5)], [], 120), ([], [(33, 34)], 120), ([], [], 33)],
    ids=["next burst", "artefact", "end of file"],
)
def test_a_recovery_that_cannot_be_seen_is_blank(others, invalid, seconds):
    row = known.result([(30, 0.4), *others], seconds, invalid=invalid).bursts().iloc[0]
    assert row["measured"] and np.isnan(row["half_recovery_s"])


def test_a_peak_that_cannot_be_seen_is_the_shapes_and_says_so():
    row = known.result([(30, 0.4)], 30.75).bursts().iloc[0]
    assert not row["measured"]
    assert row["peak_time_s"] == pytest.approx(30 + timing(known.SHAPE)[1], abs=0.05)


@given(
    st.lists(st.tuples(st.floats(0, 19.75), st.floats(0.01, 5)), max_size=8),
    st.sampled_from([Valve(), ThirdOrder(), Valve(6, 30, 600, 0.9), Valve(0.2, 0.3, 1, 0)]),
    st.sampled_from([0, 0.05]),
)
def test_each_burst_has_one_row_with_its_onset_before_its_peak_even_at_the_edges(
    bursts, shape, noise
):
    result = known.result(sorted(bursts), 20, shape=shape, noise=noise, invalid=[(9, 10)])
    table = result.bursts()
    assert list(table["time_s"]) == sorted(time_s for time_s, _ in bursts)
    assert ((table["onset_s"] >= 0) & (table["onset_s"] < table["peak_time_s"])).all()
    assert not (table["half_recovery_s"] <= 0).any()


def test_thousands_of_bursts_are_all_scored_alike():
    table = known.result([(10 + 15.1 * n, 0.3) for n in range(2100)], 32_000).bursts()
    assert table["measured"].all() and np.ptp(table["half_recovery_s"]) < 0.1


def test_neurokit_frame_marks_each_response_once():
    result = known.result([(30, 0.4), (60, 0.2), (119.5, 0.3)])
    frame = result.to_neurokit()
    assert len(frame) == 480
    assert frame[["SCR_Onsets", "SCR_Peaks", "SCR_Recovery"]].sum().tolist() == [3, 3, 2]
    peaks = frame[frame["SCR_Peaks"] == 1]
    assert list(peaks["SCR_Amplitude"]) == [0.4, 0.2, 0.3]
    assert peaks["SCR_Height"].iloc[0] == pytest.approx(0.4, abs=0.005)
    assert peaks.index[0] == result.phasic_us.argmax()
    assert (frame.loc[frame["SCR_Peaks"] == 0, ["SCR_Amplitude", "SCR_RiseTime"]] == 0).all().all()
