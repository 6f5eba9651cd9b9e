"""The number formats, and the only places where the integer model rounds or narrows."""

from typing import Annotated

US = 20  # conductance, in uS: up to 128 comes in, and the rest is headroom
COEFFICIENT = 26  # constants and gains, up to 32
DECAY = 31  # the entries of A, under 1
VARIANCE = 18  # in units of the noise's variance, up to 8192
WEIGHT = 8  # q, up to 128
BURST = 25  # the covariance of a unit burst, up to 64
SHARE = 30  # an input sample's share of a tick

NO_SAMPLE = -(2**31)
TOP_US_Q20: Annotated[int, "the largest conductance"] = (128 << US) - 1
ONE_Q26 = 1 << COEFFICIENT
ONE_Q18: Annotated[int, "the variance of the noise"] = 1 << VARIANCE
ONE_Q30: Annotated[int, "a whole tick"] = 1 << SHARE


def fit(value: int) -> int:
    """Narrow to int32. Python's integers do not wrap, so an overflow of the C is loud here."""
    if not -(2**31) <= value < 2**31:
        raise OverflowError(f"{value} does not fit in 32 bits")
    return value


def scale(value: int, coefficient_q26: int) -> int:
    """Multiply, keeping the format of `value`. Every shift rounds down."""
    return fit(value * coefficient_q26 >> COEFFICIENT)


def decayed(total: int) -> int:
    """Narrow a sum of products with Q31 values. Its high word is all that a 32-bit chip reads."""
    return fit(2 * (total >> 32))


def clamp(value: int, low: int, high: int) -> int:
    return low if value < low else high if value > high else value


def saturate(value: int, largest: int) -> int:
    return clamp(value, -largest - 1, largest)


def reciprocal_q26(variance_q18: int) -> int:
    """1 / (variance + 1), from one 32-bit division.

    It errs low, by under 1 part in 4,000, which keeps the covariance positive.
    """
    total_q18 = max(variance_q18, 0) + ONE_Q18
    if total_q18 < 1 << 24:
        return 0xFFFFFFFF // ((total_q18 >> 6) + 1) << 6
    return 0xFFFFFFFF // ((total_q18 >> 12) + 1)


def to_fixed(value: float, bits: int) -> int:
    return fit(round(value * (1 << bits)))
