"""Recordings and their markers, from the files that devices save."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np

from poral.recording import Marker, Recording


def read(
    path: str | PathLike[str],
    *,
    rate_hz: float | None = None,
    channel: str | int | None = None,
    unit: str | None = None,
) -> Recording:
    import pandas as pd

    path = Path(path)
    path = path / "EDA.csv" if path.is_dir() else path
    table = pd.read_csv(path)
    if "eda_us" in table:
        time_s = table["time_s"].to_numpy()
        rate = round((len(time_s) - 1) / (time_s[-1] - time_s[0]), 3)
        found = Recording(table["eda_us"].to_numpy(float), rate)
    else:
        values = np.loadtxt(path)
        found = Recording(values[2:], values[1], (), values[0])
    for beside in (path.with_suffix(".events.csv"), path.with_name("tags.csv")):
        if beside.exists():
            markers = read_markers(beside, found)
            return Recording(found.eda_us, found.rate_hz, markers, found.start_unix_s)
    return found


def read_markers(path: str | PathLike[str], recording: Recording) -> tuple[Marker, ...]:
    import pandas as pd

    if Path(path).name == "tags.csv":
        return tuple(Marker(t - recording.start_unix_s) for t in np.loadtxt(path, ndmin=1))
    return tuple(Marker(*row) for row in pd.read_csv(path).itertuples(index=False))


def find_recordings(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    found = []
    for path in map(Path, paths):
        if not path.is_dir():
            found.append(path)
            continue
        for file in sorted(path.rglob("*.csv")):
            if not file.name.endswith(("events.csv", "tags.csv")):
                found.append(file.parent if file.name == "EDA.csv" else file)
    return found
