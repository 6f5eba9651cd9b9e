import struct

import numpy as np
import pytest

from poral.reference.integer.core import Output
from poral.reference.integer.period import RECORD_BYTES, Period, Record

TOP = 2**31 - 1


def case(repeats, take, sample, tonic_us_q20, burst_us_q20, flags):
    return struct.pack("3I3i", repeats, take, sample, tonic_us_q20, burst_us_q20, flags)


def model_record(outputs):
    period, added = Period(), True
    for sample, tonic_us_q20, burst_us_q20, flags in outputs:
        added = period.add(Output(sample, 0, tonic_us_q20, 0, 0, 0, burst_us_q20, 0, flags))
    return period.record().pack() + bytes([added])


def test_a_known_period(probe):
    cases = case(3, 0, 7, 2 << 20, 0, 0) + case(1, 0, 10, 6 << 20, 1 << 19, 0)
    sent = probe(cases + case(2, 1, 11, 99 << 20, 0, 2), "period")
    assert Record.unpack(sent) == (1, 7, 6, 4, 1, 1 << 11, 3 << 16)
    assert sent.hex(" ") == "01 07 00 00 00 06 00 00 04 00 00 01 00 00 08 00 00 00 00 03 01"


def test_c_equals_the_model(probe):
    rng = np.random.default_rng(0)
    cases, expected = b"", b""
    for size in [0, *rng.integers(1, 900, 40)]:
        values = rng.integers(-(2**28), 2**31, (size, 2)) >> rng.choice([0, 5])
        outputs = np.c_[rng.integers(0, 2**32, size), values, rng.random(size) < 0.2].tolist()
        cases += b"".join(case(1, 0, *output) for output in outputs)
        cases += case(min(size, 1), 1, 0, 0, 0, 1)
        expected += model_record([*outputs, (0, 0, 0, 1)][: size and size + 1])
    assert probe(cases, "period") == expected


@pytest.mark.parametrize(
    ("burst_us_q20", "ticks", "bursts"), [(0, 2**24 - 1, 0), (1, 65535, 65535), (TOP, 257, 257)]
)
def test_a_full_period_says_so_and_stays_true(probe, burst_us_q20, ticks, bursts):
    sent = probe(case(ticks + 5, 1, 0, 127 << 20, burst_us_q20, 0), "period")
    amplitude_us_q12 = round(bursts * burst_us_q20 / 256)
    assert Record.unpack(sent) == (1, 0, ticks, ticks, bursts, amplitude_us_q12, 127 << 16)
    assert not sent[RECORD_BYTES]
