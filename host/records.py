"""The period records that a device stores or transmits."""

import pandas as pd

from poral.reference.integer.period import RECORD_BYTES, RECORD_VERSION, Record
from poral.reference.settings import RATES_HZ
from poral.reference.units import TICK_S, require_within
from poral.study.periods import measures


def read_records(data: bytes, rate_hz: float) -> pd.DataFrame:
    """A row for each of the records in `data`, with the measures of the host's own periods.

    `rate_hz` is the device's input rate. Onsets count from `poral_init`.
    """
    if not isinstance(data, bytes | bytearray | memoryview):
        raise ValueError(
            f"data must be bytes, not {type(data).__name__}: for a file, give its read_bytes()"
        )
    require_within("rate_hz", rate_hz, *RATES_HZ)
    records = []
    for start in range(0, len(data), RECORD_BYTES):
        record = Record.unpack(data[start : start + RECORD_BYTES])
        which = f"the record at byte {start}"
        if record.version != RECORD_VERSION:
            raise ValueError(
                f"{which} has version {record.version}; this poral reads version {RECORD_VERSION}"
            )
        if start + RECORD_BYTES > len(data):
            raise ValueError(f"{which} is cut short: a record has {RECORD_BYTES} bytes")
        if not record.bursts <= record.valid_ticks <= record.ticks:
            raise ValueError(f"{which} is damaged: its counts contradict each other")
        records.append(record)
    raw = pd.DataFrame(records, columns=list(Record._fields), dtype="int64")
    total = pd.DataFrame(
        {
            "duration_s": raw["ticks"] * TICK_S,
            "valid_s": raw["valid_ticks"] * TICK_S,
            "bursts": raw["bursts"].astype(float),
            "amplitude": raw["amplitude_sum_us_q12"] / 2**12,
            "ticks": raw["valid_ticks"],
            "tonic": raw["tonic_mean_us_q16"] / 2**16 * raw["valid_ticks"],
            "time_tonic": 0.0,
            "time_time": 0.0,
        }
    )
    table = measures(total).drop(columns="tonic_slope_us_per_min")
    table.insert(0, "duration_s", total["duration_s"])
    first = raw["first_sample"][raw["ticks"] > 0]  # an empty period has no onset
    # A step back of over half the range is the counter wrapping; a shorter one is a restart.
    table.insert(0, "onset_s", (first + 2**32 * (first.diff() < -(2**31)).cumsum()) / rate_hz)
    return table
