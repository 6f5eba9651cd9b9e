import numpy as np
import pandas as pd
import pytest

import poral
from poral import inputs

EDA_US = poral.simulate(120).eda_us


@pytest.mark.parametrize(
    ("eda_us", "rate_hz", "cause"),
    [
        (EDA_US, None, "rate is missing"),
        (EDA_US, 0.25, "rate_hz .* from 1 to 5000"),
        (EDA_US, 44100, "rate_hz"),
        (EDA_US, float("nan"), "rate_hz"),
        (EDA_US, "4", "rate_hz must be a number"),
        (poral.Recording(EDA_US, 4), 8, "at 4 Hz"),
        (1e6 / EDA_US, 4, "ohms"),
        (1e3 / EDA_US, 4, "kilohms"),
        (np.full(100, 2e5), 4, "ohms"),
        (EDA_US * 1e-6, 4, "siemens"),
        ((EDA_US - EDA_US.mean()) / EDA_US.std(), 4, "z-scores"),
        ([], 4, "no samples"),
        ("EDA.csv", 4, "poral.read"),
        (np.ones((100, 2)), 4, "one channel"),
        (EDA_US > 4, 4, "real numbers"),
        (np.broadcast_to(1.0, 61 * 86400), 1, "limit is 60"),
    ],
)
@pytest.mark.parametrize("call", [poral.analyze, poral.fit])
def test_bad_input_is_refused_with_its_cause(call, eda_us, rate_hz, cause):
    with pytest.raises(ValueError, match=cause):
        call(eda_us, rate_hz)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"profile": "huge"}, "profile must be"),
        ({"model": "bateman"}, "model must be"),
        ({"params": {"tau_rise_s": 1}}, "params must come"),
        ({"params": poral.Person(poral.Valve()), "model": "third_order"}, "for the valve model"),
        ({"min_amplitude_us": -1}, "min_amplitude_us"),
        ({"exclude": [(9, 3)]}, "start before"),
        ({"exclude": (10, 30)}, r"such as \[\(10, 30\)\]"),
        ({"exclude": [(10, None)]}, "exclude must be a list"),
        ({"min_amplitude_us": None}, "min_amplitude_us must be a number"),
        ({"contact_floor_us": "0.1"}, "contact_floor_us must be a number"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, cause):
    with pytest.raises(ValueError, match=cause):
        poral.analyze(EDA_US, 4, **options)


@pytest.mark.parametrize(
    "convert",
    [
        list,
        lambda y: [None if np.isnan(value) else value for value in y],
        lambda y: pd.Series(y, index=np.arange(y.size)[::-1]),
        lambda y: pd.Series(y).astype("Float64"),
        lambda y: pd.DataFrame({"eda": y}),
        lambda y: np.repeat(y, 2)[::2],
        lambda y: y.astype(">f8"),
        lambda y: np.ma.masked_equal(np.nan_to_num(y, nan=-9), -9),
    ],
)
def test_any_container_gives_the_same_result(convert):
    eda_us = EDA_US.copy()
    eda_us[100:110] = np.nan
    expected, found = poral.analyze(eda_us, 4), poral.analyze(convert(eda_us), np.int64(4))
    assert expected.events.size > 5
    assert found.events.tolist() == expected.events.tolist()
    assert found.flags.tolist() == expected.flags.tolist()


def test_the_size_of_the_pieces_changes_nothing(monkeypatch):
    expected = poral.analyze(EDA_US, 4, exclude=[(20, 30)])
    monkeypatch.setattr(inputs, "_PIECE_SAMPLES", 96)
    found = poral.analyze(EDA_US, 4, exclude=[(20, 30)])
    assert found.to_frame().equals(expected.to_frame())


@pytest.mark.parametrize("rate_hz", [None, 4])
@pytest.mark.parametrize("start", [pd.Timedelta(0), pd.Timestamp("2024-03-14", tz="UTC")])
def test_a_time_index_gives_the_rate_and_the_gaps(start, rate_hz):
    series = pd.Series(EDA_US, start + pd.to_timedelta(np.arange(480) / 4, "s"))
    found = poral.analyze(series.drop(series.index[100:200]), rate_hz)
    expected = poral.analyze(np.where(np.arange(480) // 100 == 1, np.nan, EDA_US), 4)
    assert found.to_frame().equals(expected.to_frame())
    with pytest.raises(ValueError, match=r"time index.*rate is 4 Hz.*says 32"):
        poral.analyze(series, 32)
