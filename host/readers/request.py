"""What the caller asked for, set against what a file says: its channel, unit and rate."""

import importlib
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from poral.reference.units import Floats

RATE = "rate_hz= (--rate)"
CHANNEL = "channel= (--channel)"
UNIT = "unit= (--unit)"

# A pattern for each unit, and uS = factor * value for a conductance, factor / value otherwise.
CONDUCTANCES = {
    r"(u|micro ?)(s|siemens?|mhos?)": 1.0,
    r"(n|nano ?)(s|siemens?|mhos?)": 1e-3,
    r"(m|milli ?)(s|siemens?|mhos?)": 1e3,
    r"s|siemens|mhos?": 1e6,
}
RESISTANCES = {r"(k|kilo?) ?ohms?": 1e3, r"(m|mega?) ?ohms?": 1.0, r"ohms?": 1e6}
_EDA = r"(eda|gsr|sc[lr]?|edl)\d*|\w*conductance|\w*resistance|electrodermal|galvanic"
_DERIVED = (
    r"tonic|phasic|residual|driver|threshold|range|amplitude|peaks?|onsets?|time|timestamps?"
    r"|valid|quality|flags?"
)


class Channel(NamedTuple):
    name: str
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.name!r} in {self.unit}" if self.unit else repr(self.name)


def words(text: str) -> str:
    """A name as lower-case words: `skinConductance [µS]` is `skin conductance us`."""
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"Â?[\u03bc\u039c]|[\ufffd?]+(?=[Ss]\b)", "u", text)  # often garbled on the way
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).replace("\u03a9", "ohm")
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def says(name: str, pattern: str) -> bool:
    """Whether the pattern matches whole words of the name."""
    return re.search(rf"\b(?:{pattern})\b", words(name)) is not None


def conversion(unit: str) -> tuple[float, bool] | None:
    """The factor of a unit that a text names, and whether that is a resistance."""
    if says(unit, "v|mv|volts?|counts?|per") or re.search(r"S/s", unit):
        return None
    for pattern, factor in (RESISTANCES | CONDUCTANCES).items():
        if says(unit, pattern):
            return factor, pattern in RESISTANCES
    return None


def is_eda(channel: Channel) -> bool:
    return says(channel.name, _EDA) and not says(channel.name, _DERIVED)


def extra(module: str, name: str) -> Any:
    """An optional library, or the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"this format needs {module}: pip install 'poral[{name}]'") from error


@dataclass(frozen=True)
class Request:
    """The options of `read`. They fill in what a file leaves out, and never overrule it."""

    rate_hz: float | None = None
    channel: str | int | None = None
    unit: str | None = None

    def __post_init__(self) -> None:
        rate_hz: object = self.rate_hz
        if rate_hz is not None and not (
            isinstance(rate_hz, Real) and 0 < float(rate_hz) < math.inf
        ):
            raise ValueError(f"{RATE} must be a positive number of Hz, not {rate_hz!r}")
        if self.unit is not None and conversion(str(self.unit)) is None:
            raise ValueError(f"{UNIT} must be uS, nS, mS, S, ohm, kohm or Mohm, not {self.unit!r}")

    def choose(self, channels: Sequence[Channel], taken: Sequence[int] = ()) -> int:
        """The index of the conductance channel. `taken` ones hold times or markers."""
        free = {i: channel for i, channel in enumerate(channels) if i not in taken}
        if self.channel is not None:
            found = _named(channels, str(self.channel))
            problem = f"{len(found) or 'no'} channels match {self.channel!r}"
        else:
            found = _likely(free) or (list(free) if self.unit and len(free) == 1 else [])
            problem = f"{len(found)} channels could be skin conductance"
            problem = problem if found else "no channel is named as skin conductance"
        if len(found) == 1:
            return found[0]
        listed = ", ".join(f"{i + 1}: {channel}" for i, channel in enumerate(channels[:64]))
        unitless = not self.unit and not any(conversion(c.unit) for c in free.values())
        raise ValueError(
            f"{problem}; found {listed or 'none'}. Give its name or number with {CHANNEL}"
            + (f" and, unless the format fixes it, its unit with {UNIT}" if unitless else "")
        )

    def microsiemens(self, values: ArrayLike, channel: Channel) -> Floats:
        """Converts in place where it can, since the samples may fill most of the memory."""
        stated, given = conversion(channel.unit), conversion(self.unit or "")
        if stated and given and stated != given:
            raise ValueError(f"the file has {channel}, but {UNIT} says {self.unit}; leave it out")
        if not (known := stated or given):
            raise ValueError(
                f"channel {channel} has no unit of conductance or resistance. "
                f"Give it with {UNIT}: uS, nS, mS, S, ohm, kohm or Mohm"
            )
        factor, resistance = known
        eda_us: Floats = np.require(values, np.float64, ["C", "W"])
        if resistance:
            np.divide(factor, eda_us, out=eda_us)
        else:
            eda_us *= factor
        eda_us[np.isinf(eda_us)] = np.nan
        return eda_us

    def rate(self, stated_hz: float | None) -> float:
        if stated_hz is None:
            if self.rate_hz is None:
                raise ValueError(f"found neither sample times nor a rate. Give it with {RATE}")
            return float(self.rate_hz)
        if not 0 < stated_hz < math.inf:
            raise ValueError(f"the file gives a rate of {stated_hz:g} Hz")
        if self.rate_hz is not None and not math.isclose(self.rate_hz, stated_hz, rel_tol=0.02):
            raise ValueError(
                f"its rate is {stated_hz:g} Hz, but {RATE} says {self.rate_hz:g}; leave it out"
            )
        return float(stated_hz)


def _named(channels: Sequence[Channel], wanted: str) -> list[int]:
    names = [channel.name for channel in channels]
    if wanted in names:
        return [i for i, name in enumerate(names) if name == wanted]
    if wanted.isdecimal():
        return [int(wanted) - 1] if 1 <= int(wanted) <= len(names) else []
    same = [i for i, name in enumerate(names) if words(name) == words(wanted)]
    return same or [i for i, name in enumerate(names) if says(name, re.escape(words(wanted)))]


def _likely(channels: dict[int, Channel]) -> list[int]:
    """The best-attested channels: a Shimmer's conductance wins over its resistance."""
    named = [i for i, channel in channels.items() if is_eda(channel)]
    ranks = {}
    for i, channel in channels.items():
        known = conversion(channel.unit)
        if i in named:
            ranks[i] = 3 - known[1] if known else 1
        elif known == (1.0, False) and not says(channel.name, _DERIVED):
            ranks[i] = 0 if channel.name == "us" else 2  # it may be the unconditioned stimulus
    best = [i for i, rank in ranks.items() if rank == max(ranks.values())]
    if any(i in named and not says(channels[i].name, r"sc[lr]\d*") for i in best):
        return best
    # A unit alone does not put another name, or one part of the signal, before the signal itself.
    rivals = [i for i in named if not channels[i].unit or conversion(channels[i].unit)]
    return sorted({*best, *rivals})
