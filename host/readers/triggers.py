"""Markers from a channel that holds a code while something happens."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poral.readers.request import Channel, says
from poral.recording import Marker
from poral.reference.units import Floats

CONDITION = r"(labels?|conditions?)\d*"
TRIGGER = rf"(markers?|marks?|events?|triggers?|trig|ttl|digital|stim|stimulus)\d*|{CONDITION}"


def lines(channels: Sequence[Channel], chosen: int) -> list[int]:
    """The channels that are named as triggers."""
    return [i for i, channel in enumerate(channels) if i != chosen and says(channel.name, TRIGGER)]


def line_name(channels: Sequence[Channel], line: int) -> str:
    """AcqKnowledge calls every line `Digital input`, so a name that repeats gets its number."""
    name = channels[line].name
    return name if [channel.name for channel in channels].count(name) == 1 else f"{name} {line + 1}"


def line_pulses(values: Floats, rate_hz: float, name: str) -> list[Marker]:
    codes = levels(values)
    starts = changes(codes)
    return pulses(starts / rate_hz, codes[starts], len(codes) / rate_hz, name)


def levels(values: Floats) -> Floats:
    """Whole codes as they are; an analog line as high or low."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    codes = np.rint(values)
    if np.abs(values - codes).max(initial=0) < 0.05:
        return codes
    return np.where(values > values.max() / 2, np.rint(values.max()), 0.0)


def changes(codes: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of one code starts."""
    return np.flatnonzero(np.r_[True, codes[1:] != codes[:-1]][: len(codes)])


def pulses(
    time_s: Floats, codes: NDArray[Any], end_s: float, name: str = "", *, condition: bool = False
) -> list[Marker]:
    """A marker for each run of a code. One of over a second is a period.

    A trigger is at rest while it is zero, or if it never changes. A condition has no rest.
    """
    starts = changes(codes)
    onsets_s = time_s[starts]
    markers = []
    for onset_s, held_s, code in zip(
        onsets_s.tolist(), np.diff(onsets_s, append=end_s).tolist(), codes[starts], strict=True
    ):
        label = code if isinstance(code, str) else f"{code + 0:.12g}"
        if label and (condition or (label != "0" and len(starts) > 1)):
            label = f"{name}={label}" if name else label
            markers.append(Marker(onset_s, held_s if held_s > 1.001 else 0.0, label))
    return markers
