import known
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from poral.recording import Marker
from poral.reference.model import Valve
from poral.study.design import name_periods
from poral.study.trials import LEDALAB_COLUMNS


def test_a_trial_has_ledalabs_measures():
    result = known.result([(11.5, 0.3), (13, 0.2), (14.5, 0.7)], markers=[(10, 0, "a")], slope=6)
    row = result.trials().iloc[0]
    assert (row["nSCR"], row["Latency"], row["AmpSum"]) == (2, 1.5, 0.5)
    area = known.result([(11.5, 0.3), (13, 0.2)]).phasic_us.sum() / 4
    assert row["ISCR"] == pytest.approx(area, rel=0.005)
    assert row["SCR"] == pytest.approx(area / 3, rel=0.005)
    assert row["SCR"] < row["PhasicMax"] < 3 * row["SCR"]
    assert row["Tonic"] == pytest.approx(5 + 12.5 / 10, abs=0.02)


def test_the_drivers_scale_does_not_depend_on_the_share_given_to_the_tonic():
    results = [known.result([(12, 0.3)], shape=Valve(eta=eta)) for eta in (0, 0.8)]
    none, most = (result.trials([Marker(10)])["ISCR"][0] for result in results)
    assert most == pytest.approx(none)


@pytest.mark.parametrize(("latency_s", "count"), [(0.99, 0), (1, 1), (3.9, 1), (4, 1), (4.01, 0)])
def test_a_response_belongs_to_the_window_of_its_burst_wherever_it_peaks(latency_s, count):
    row = known.result([(10.3 + latency_s, 0.3)], markers=[(10.3,)]).trials().iloc[0]
    assert (row["nSCR"], row["AmpSum"]) == (count, 0.3 * count)


def test_no_response_is_zero_and_no_data_is_blank_and_every_marker_keeps_its_row():
    markers = [(500, 0, "after"), (10, 0, "quiet"), (50, 0, "bad"), (-30, 0, "before"), (80,)]
    table = known.result([(82, 0.3)], markers=markers, invalid=[(52, 60)]).trials()
    assert list(table["label"]) == ["after", "quiet", "bad", "before", ""]
    assert table.loc[1, ["nSCR", "AmpSum", "SCR", "ISCR", "PhasicMax"]].tolist() == [0] * 5
    assert np.isnan(table.loc[1, "Latency"])
    assert table.loc[[0, 2, 3], LEDALAB_COLUMNS].isna().all().all()
    assert table["valid_share"].tolist() == pytest.approx([0, 1, 1 / 3, 0, 1])
    assert table.loc[4, "nSCR"] == 1


def test_the_response_window_can_be_moved():
    result = known.result([(15, 0.3)])
    assert result.trials([Marker(10)], (1, 6))["Latency"].tolist() == [5]
    with pytest.raises(ValueError, match="from 4 to 1"):
        result.trials([Marker(10)], (4, 1))
    with pytest.raises(ValueError, match="finite onset"):
        result.trials([Marker(np.nan)])


def test_a_period_counts_valid_time_and_averages_over_bursts():
    result = known.result([(10, 0.2), (20, 0.6)], markers=[(0, 60)], invalid=[(40, 60)], slope=0.3)
    result.tonic_us[~result.valid] = 50
    row = result.periods().iloc[0]
    assert (row["valid_s"], row["n_bursts"], row["bursts_per_min"]) == (40, 2, 3)
    assert (row["amplitude_sum_us"], row["amplitude_mean_us"]) == pytest.approx((0.8, 0.4))
    assert row["tonic_mean_us"] == pytest.approx(5.1, abs=0.001)
    assert row["tonic_slope_us_per_min"] == pytest.approx(0.3)


def test_a_quiet_period_is_zero_and_a_mostly_invalid_one_is_blank():
    markers = [(0, 30), (30, 30), (100, 100)]
    table = known.result([(31, 0.2), (110, 1)], markers=markers, invalid=[(40, 60)]).periods()
    assert table.loc[0, ["n_bursts", "bursts_per_min", "amplitude_sum_us"]].tolist() == [0, 0, 0]
    assert np.isnan(table.loc[0, "amplitude_mean_us"])
    assert table.loc[1:, "n_bursts":].isna().all().all()
    assert table["valid_share"].tolist() == pytest.approx([1, 1 / 3, 0.2])


@given(st.floats(1, 200), st.sets(st.integers(0, 479), max_size=20))
def test_windows_tile_the_recording_and_count_each_burst_once(length_s, ticks):
    table = known.result([(tick / 4, 0.1) for tick in sorted(ticks)]).windows(length_s)
    assert table["duration_s"].sum() == pytest.approx(120)
    assert table["n_bursts"].sum() == len(ticks)


def test_a_condition_is_pooled_over_time_and_not_averaged_over_periods():
    bursts = [(2, 0.1), (5, 0.1), (8, 0.1), (50, 0.5)]
    markers = [(0, 10, "task"), (10, 10, "rest"), (20, 60, "task")]
    table = known.result(bursts, markers=markers, invalid=[(70, 80)], slope=0.3).conditions()
    assert list(table["label"]) == ["task", "rest"]
    task = table.iloc[0]
    assert (task["n_markers"], task["valid_s"], task["bursts_per_min"]) == (2, 60, 4)
    assert task[["amplitude_mean_us", "tonic_slope_us_per_min"]].tolist() == pytest.approx(
        [0.2, 0.3]
    )
    assert not table["non_responder"].any()


def test_overlapping_periods_of_one_condition_count_once():
    markers = [(0, 40, "a"), (10, 5, "a"), (20, 40, "a"), (20, 20, "b")]
    table = known.result([(12, 0.1), (30, 0.1)], markers=markers).conditions()
    assert table[["duration_s", "n_bursts"]].to_numpy().tolist() == [[60, 2], [20, 1]]


def test_a_conditions_trials_average_in_their_zeros_but_not_their_blanks():
    markers = [(10, 0, "a"), (30, 0, "a"), (50, 0, "a")]
    row = known.result([(12, 0.4)], markers=markers, invalid=[(50, 60)]).conditions().iloc[0]
    assert row[["n_valid_trials", "response_share", "AmpSum", "Latency"]].tolist() == [
        2,
        0.5,
        0.2,
        2,
    ]


def test_a_non_responder_has_data_but_no_response():
    silent = known.result([(100, 0.4)], markers=[(10, 0, "a"), (30, 0, "b")])
    assert silent.conditions()["non_responder"].tolist() == [True, True]
    pressed = known.result([(100, 0.4)], markers=[(10,), (30,)])
    assert pressed.conditions()["non_responder"].tolist() == [False]
    unseen = known.result(markers=[(10, 0, "a")], invalid=[(0, 120)])
    assert unseen.conditions()["non_responder"].isna().all()


@pytest.mark.parametrize("markers", [[(0, 100, "a")], [(0, 0, "a"), (40, 0, "a"), (80, 0, "a")]])
def test_a_few_valid_seconds_do_not_make_a_non_responder(markers):
    assert known.result(markers=markers).conditions()["non_responder"].tolist() == [True]
    spoilt = known.result(markers=markers, invalid=[(10, 120)])
    assert spoilt.conditions()["non_responder"].isna().all()


def test_mean_response_leaves_out_spoilt_trials_and_long_periods():
    markers = [(10, 0, "a"), (50, 2, "a"), (90, 0, "a"), (0, 100, "block")]
    result = known.result([(12, 0.2), (52, 0.6), (92, 9)], markers=markers, invalid=[(95, 96)])
    table = result.responses()
    assert set(table["label"]) == {"a"} and set(table["n"]) == {2}
    expected_us = known.SHAPE.response(table["time_s"] - 2)
    assert table["mean_us"].to_numpy() == pytest.approx(0.4 * expected_us, abs=1e-3)
    assert table["sem_us"].to_numpy() == pytest.approx(0.2 * expected_us, abs=1e-3)


def test_without_markers_the_tables_are_empty_but_have_their_columns():
    empty, full = known.result(), known.result([(12, 0.1)], markers=[(10, 5, "a")])
    for name in ("bursts", "trials", "periods", "conditions", "responses"):
        table = getattr(empty, name)()
        assert table.empty and list(table) == list(getattr(full, name)())


def test_the_fit_tells_a_good_decomposition_from_a_bad_one():
    good = known.result([(30, 0.5)], slope=5, noise=0.005)
    assert good.summary()["fit"]["r_squared"] > 0.99
    assert good.summary()["fit"]["residual_rms_us"] == pytest.approx(0.005, rel=0.1)
    good.phasic_us[:] *= 0.3
    assert good.summary()["fit"]["r_squared"] < 0.6


def test_names_turn_presses_into_periods():
    markers = [Marker(50), Marker(10), Marker(30, 0, "tone"), Marker(40), Marker(90)]
    periods = name_periods(markers, ["rest", "-", "task"])
    assert periods == ((10, 30, "rest"), (30, 0, "tone"), (50, 40, "task"))
    assert name_periods(periods, ["rest", "-", "task"]) == periods
    with pytest.raises(ValueError, match=r"need 3 .* has 4 \(at 10, 40, 50, 90 s\)"):
        name_periods(markers, ["rest", "task"])


@pytest.mark.parametrize(
    ("markers", "expected"),
    [
        ([10, 20], [[10, 0, ""], [20, 0, ""]]),
        (np.array([10]), [[10, 0, ""]]),
        ([(10, "a"), (20, 5), (30, 5, 7)], [[10, 0, "a"], [20, 5, ""], [30, 5, "7"]]),
        (pd.DataFrame({"label": ["a", None], "onset_s": [10, 20]}), [[10, 0, "a"], [20, 0, ""]]),
        (known.result(markers=[(10, 5, "a")]).trials(), [[10, 5, "a"]]),
    ],
)
def test_markers_may_be_numbers_tuples_or_a_table(markers, expected):
    assert known.result().trials(markers).iloc[:, :3].to_numpy().tolist() == expected


@pytest.mark.parametrize(
    "markers",
    [10, "a.csv", ["10"], [("a", 10)], [True], {1: "a"}, pd.DataFrame({"onset_s": [1], "cs": [1]})],
)
def test_unclear_markers_are_refused(markers):
    with pytest.raises(ValueError, match="marker"):
        known.result().trials(markers)
