import numpy as np
import pandas as pd
import pytest

import poral
from poral.hil.script import Reference, recording_script
from poral.records import read_records
from poral.reference.integer.core import Output
from poral.reference.integer.period import Period, Record
from poral.reference.settings import Settings
from poral.reference.simulate import simulate
from poral.study.periods import window_table

MINUTE = Record(1, 0, 240, 180, 3, 6 << 10, 5 << 15)


@pytest.mark.parametrize("rate_hz", [4, 15])
def test_a_devices_records_agree_with_the_hosts_periods(rate_hz):
    eda_us = simulate(600, rate_hz, seed=5).eda_us
    eda_us[130 * rate_hz : 140 * rate_hz] = np.nan
    eda_us[305 * rate_hz : 350 * rate_hz] = 0
    device, periods = Reference(Settings("wearable", rate_hz=rate_hz)), []
    results = [result for step in recording_script(eda_us) for result in device.perform(step)]
    for tick, output in enumerate(result for result in results if isinstance(result, Output)):
        if tick % 240 == 0:
            periods.append(Period())
        periods[-1].add(output)
    theirs = read_records(b"".join(period.record().pack() for period in periods), rate_hz)
    ours = window_table(poral.analyze(eda_us, rate_hz, profile="wearable"), 60)
    pd.testing.assert_frame_equal(theirs, ours[theirs.columns], atol=2e-4)
    assert theirs["n_bursts"].isna().sum() == 1 and theirs["n_bursts"].sum() > 30


def test_a_known_record():
    row = read_records(MINUTE._replace(first_sample=150).pack(), 15).iloc[0]
    assert row.to_dict() == {
        "onset_s": 10,
        "duration_s": 60,
        "valid_s": 45,
        "valid_share": 0.75,
        "n_bursts": 3,
        "bursts_per_min": 4,
        "amplitude_sum_us": 1.5,
        "amplitude_mean_us": 0.5,
        "tonic_mean_us": 2.5,
    }


def test_onsets_pass_the_counters_wrap_and_an_empty_period():
    first, last = (MINUTE._replace(first_sample=sample) for sample in (2**32 - 40, 200))
    table = read_records(first.pack() + Period().record().pack() + last.pack(), 4)
    np.testing.assert_equal(table["onset_s"].to_numpy(), [2**30 - 10, np.nan, 2**30 + 50])
    assert read_records(b"", 4).empty


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (MINUTE._replace(version=2).pack(), "byte 20 has version 2"),
        (MINUTE.pack()[:-1], "byte 20 is cut short"),
        (MINUTE._replace(ticks=10).pack(), "byte 20 is damaged"),
    ],
)
def test_a_bad_record_is_refused_by_place(second, cause):
    with pytest.raises(ValueError, match=cause):
        read_records(MINUTE.pack() + second, 4)


def test_a_files_name_is_not_its_records():
    with pytest.raises(ValueError, match="read_bytes"):
        read_records("records.bin", rate_hz=4)
