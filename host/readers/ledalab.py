"""Ledalab's .mat files."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np

from poral.readers.grid import on_grid
from poral.readers.request import Channel, Request
from poral.recording import Marker, Recording

# SciPy's reader can crash the interpreter on a damaged file, and a whole batch with it.
_LOAD = """
import pickle, sys, scipy.io
content = scipy.io.loadmat(sys.stdin.buffer, simplify_cells=True, variable_names=["data", "event"])
pickle.dump(content, sys.stdout.buffer)
"""


def read(path: Path, request: Request) -> Recording:
    with path.open("rb") as stream:
        child = subprocess.run(
            [sys.executable, "-P", "-c", _LOAD], stdin=stream, capture_output=True
        )
    if child.returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "damaged"
        raise ValueError(f"expected a MATLAB file saved with -v7 or earlier ({cause})")
    content = pickle.loads(child.stdout)
    data = content.get("data")
    if not isinstance(data, dict) or not {"conductance", "time"} <= data.keys():
        raise ValueError("expected Ledalab's struct `data`, with `conductance` and `time`")
    values = request.microsiemens(np.ravel(data["conductance"]), Channel("conductance", "uS"))
    time_s = np.ravel(data["time"]).astype(float)
    if len(time_s) != len(values):
        raise ValueError(f"it has {len(values)} samples but {len(time_s)} times")
    eda_us, rate_hz, first_s = on_grid(time_s, values)
    events = data.get("event", content.get("event", []))  # old files keep them outside
    markers = []
    for event in [events] if isinstance(events, dict) else events:
        labels = (event[key] for key in ("name", "nid") if np.size(event.get(key, [])))
        markers.append(Marker(float(event["time"]) - first_s, 0.0, str(next(labels, ""))))
    return Recording(eda_us, request.rate(rate_hz), tuple(markers), start_s=first_s)
