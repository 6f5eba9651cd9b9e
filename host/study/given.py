"""Markers as a caller may write them."""

from collections.abc import Iterable, Mapping
from numbers import Real
from os import PathLike
from typing import Any

import pandas as pd

from poral.recording import Marker

_FORMS = "an onset in seconds, (onset_s, label), or (onset_s, duration_s, label)"


def checked_markers(given: Any) -> list[Marker]:
    if isinstance(given, pd.DataFrame):
        given = _rows(given)
    if isinstance(given, str | bytes | PathLike):
        raise ValueError("markers cannot be text or a path: read a file with readers.read_markers")
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise ValueError(f"markers must be a DataFrame or a list, each item {_FORMS}")
    return [_marker(item) for item in given]


def _rows(table: pd.DataFrame) -> Iterable[Any]:
    names, fields = set(table.columns), set(Marker._fields)
    # Beside a missing field, a column of another name may be what was meant for it.
    if "onset_s" not in names or not (names <= fields or fields <= names):
        raise ValueError(
            "a DataFrame of markers needs the columns onset_s, duration_s and label; it may lack "
            f"the last two if it has no others, but it has {list(table.columns)}"
        )
    if "recording" in names and table["recording"].nunique() > 1:
        raise ValueError("the markers are those of several recordings: select this one's rows")
    whole = table.assign(duration_s=table.get("duration_s", 0.0), label=table.get("label", ""))
    return whole[list(Marker._fields)].itertuples(index=False, name=None)


def _marker(item: Any) -> Marker:
    several = isinstance(item, Iterable) and not isinstance(item, str | bytes | Mapping)
    parts = list(item) if several else [item]
    if len(parts) == 2 and isinstance(parts[1], str):
        parts.insert(1, 0.0)
    timed = all(isinstance(part, Real) and not isinstance(part, bool) for part in parts[:2])
    if not (timed and 1 <= len(parts) <= 3):
        raise ValueError(f"a marker is {_FORMS}, not {item!r}")
    onset_s, duration_s, label = Marker(*parts)
    marker = Marker(float(onset_s), float(duration_s), "" if pd.isna(label) else str(label))
    if not (abs(marker.onset_s) < 1e12 and 0 <= marker.duration_s < 1e12):
        raise ValueError(f"{marker} needs a finite onset and a duration of zero or more")
    return marker
