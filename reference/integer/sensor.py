"""ADC counts to conductance, in integers. The twin of sensor.c.j2."""

from poral.reference.integer.fixed import TOP_US_Q20
from poral.reference.sensor import (
    CEILING_US,
    COUNT_MASK,
    NUMERATOR_BITS,
    RANGE_SHIFT,
    RANGES,
    SensorParams,
)
from poral.reference.units import Flag

_NO_CONTACT = (0, 0, int(Flag.NO_CONTACT))
_SATURATED = (TOP_US_Q20, 0, int(Flag.SATURATED))


def convert(sensor: SensorParams, counts: int) -> tuple[int, int, int]:
    """The conductance, what one step of the ADC is worth at that level, and the flags."""
    e = sensor.e[0]
    if sensor.packed:
        e = sensor.e[(counts >> RANGE_SHIFT) % RANGES]
        counts &= COUNT_MASK
    if not sensor.low <= counts <= sensor.high:
        return _NO_CONTACT if (counts < sensor.low) == bool(sensor.rising) else _SATURATED
    numerator = sensor.a * counts + sensor.b
    denominator = sensor.d * counts + e
    if numerator <= 0:
        return _NO_CONTACT
    if numerator // CEILING_US >= denominator or numerator >> NUMERATOR_BITS:
        return _SATURATED
    eda_us_q20 = (numerator << 20) // denominator
    # dG/dc = (a - G d) / (d c + e). Where the ADC is quiet, summed readings all step together.
    slope_us_q20 = min(abs((sensor.a << 20) - eda_us_q20 * sensor.d) // denominator, TOP_US_Q20)
    return eda_us_q20, min(slope_us_q20 * (sensor.readings % 256), TOP_US_Q20), 0
