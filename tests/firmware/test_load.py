import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest

from poral.reference import packing
from poral.reference.model import ThirdOrder, Valve
from poral.reference.params import quantise
from poral.reference.sensor import SENSORS
from poral.reference.settings import Settings

BUILT = Settings(profile="wearable")
OTHER = replace(BUILT, shape=Valve(1.5, 4, 60), rate_hz=51.2, sensor=SENSORS["shimmer3"])
PACKED = packing.pack(OTHER)
MEMBERS = list(packing.members(quantise(OTHER)))
HEAD = 16


def load(probe, cases):
    """Each case's status, and the bytes of the struct afterwards."""
    sent = probe(b"".join(struct.pack("I", len(case)) + case for case in cases), "load")
    rows = np.frombuffer(sent, "u1").reshape(len(cases), -1)
    return [(list(packing.LOAD_STATUSES)[row[0]], row[1:].tobytes()) for row in rows]


def with_word(index, value, packed=PACKED):
    """One word changed, under a CRC that matches."""
    body = packed[: 4 * index] + struct.pack("<i", value) + packed[4 * index + 4 : -4]
    return body + struct.pack("<I", zlib.crc32(body))


def test_packed_parameters_become_the_struct(probe):
    assert load(probe, [PACKED]) == [("OK", PACKED[HEAD:-4])]


@pytest.mark.parametrize(
    ("case", "status"),
    [
        (b"", "NOT_PARAMS"),
        (PACKED.hex().encode(), "NOT_PARAMS"),
        (b"\xff" * len(PACKED), "NOT_PARAMS"),  # erased flash
        (with_word(1, 2), "OTHER_VERSION"),
        (packing.pack(replace(BUILT, profile="tiny")), "OTHER_TARGET"),
        (packing.pack(replace(BUILT, shape=ThirdOrder())), "OTHER_TARGET"),
        (with_word(3, 12345), "OTHER_LAYOUT"),
        (PACKED[:-1], "WRONG_LENGTH"),
        (PACKED + b"\0", "WRONG_LENGTH"),
        (PACKED[:-1] + bytes([PACKED[-1] ^ 1]), "DAMAGED"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause_and_changes_nothing(probe, case, status):
    assert load(probe, [case]) == [(status, packing.pack(BUILT)[HEAD:-4])]


def test_every_range_is_held_to_its_ends(probe):
    cases, expected = [], []
    ranges = [member.range for member in MEMBERS for _ in member.values]
    for index, bounds in enumerate(ranges, HEAD // 4):
        low, high = bounds or (-(2**31), 2**31 - 1)
        for value in {max(low - 1, -(2**31)), low, high, min(high + 1, 2**31 - 1)}:
            cases.append(with_word(index, value))
            expected.append("OK" if low <= value <= high else "OUT_OF_RANGE")
    assert [status for status, _ in load(probe, cases)] == expected
    assert "OUT_OF_RANGE" in expected


def test_fuzzed_bytes_are_never_loaded(probe):
    rng = np.random.default_rng(0)
    whole = int.from_bytes(PACKED)
    cases = [(whole ^ 1 << bit).to_bytes(len(PACKED)) for bit in range(8 * len(PACKED))]
    cases += [PACKED[:length] for length in range(len(PACKED))]
    for start, stop, size in rng.integers(0, len(PACKED), (5000, 3)):
        cases.append(PACKED[:start] + rng.bytes(size + 4) + PACKED[stop:])
    results = load(probe, cases)
    assert all(status != "OK" for status, _ in results)
    assert {after for _, after in results} == {packing.pack(BUILT)[HEAD:-4]}
