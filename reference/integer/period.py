"""A period's totals and their packed record. The twin of period.c.j2."""

from dataclasses import dataclass
from typing import NamedTuple

from poral.reference.integer.core import Output

RECORD_VERSION = 1


class Record(NamedTuple):
    version: int
    first_sample: int
    ticks: int
    valid_ticks: int
    bursts: int
    amplitude_sum_us_q12: int
    tonic_mean_us_q16: int

    def pack(self) -> bytes:
        fields = zip(self, _WIDTHS, strict=True)
        return b"".join(value.to_bytes(width, "little") for value, width in fields)

    @classmethod
    def unpack(cls, data: bytes) -> "Record":
        values = []
        for width in _WIDTHS:
            values.append(int.from_bytes(data[:width], "little"))
            data = data[width:]
        return cls(*values)


_WIDTHS = Record(1, 4, 3, 3, 2, 4, 3)  # in bytes
RECORD_BYTES = sum(_WIDTHS)


@dataclass
class Period:
    first_sample: int = 0
    ticks: int = 0
    valid_ticks: int = 0
    bursts: int = 0
    amplitude_us_q20: int = 0
    tonic_us_q20: int = 0

    def add(self, output: Output) -> bool:
        """False, with nothing added, if the record could not hold one more tick."""
        if self.ticks == 0xFFFFFF or self.bursts == 0xFFFF or self.amplitude_us_q20 >> 39:
            return False
        if self.ticks == 0:
            self.first_sample = output.sample
        self.ticks += 1
        if output.flags == 0:
            self.valid_ticks += 1
            self.tonic_us_q20 += max(output.tonic_us_q20, 0)
            if output.burst_us_q20 > 0:
                self.bursts += 1
                self.amplitude_us_q20 += output.burst_us_q20
        return True

    def record(self) -> Record:
        tonic_us_q20 = self.tonic_us_q20 // max(self.valid_ticks, 1)
        return Record(
            RECORD_VERSION,
            self.first_sample,
            self.ticks,
            self.valid_ticks,
            self.bursts,
            (self.amplitude_us_q20 + 128) >> 8,
            min((tonic_us_q20 + 8) >> 4, 0xFFFFFF),
        )
