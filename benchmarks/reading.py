"""Time and memory of reading each format, at 1 minute, 1 hour and 10 days, and of 8 h of .acq."""

import argparse
import os
import runpy
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from poral.readers import read

WRITERS = runpy.run_path(str(Path(__file__).parents[1] / "tests/host/readers/conftest.py"))[
    "WRITERS"
]
SPANS_S = {"1 min": 60, "1 h": 3600, "10 days": 864_000}


def cpu_s() -> float:
    """With that of child processes, in which MATLAB files are read."""
    return time.process_time() + os.times().children_user + os.times().children_system


def measure(name: str, span_s: int, rate_hz: int) -> tuple[float, float]:
    """The best CPU time in seconds, and the peak of allocated MB beyond the samples."""
    eda_us = np.random.default_rng(0).normal(5, 0.1, span_s * rate_hz).round(3)
    with TemporaryDirectory() as folder:
        path = WRITERS[name](Path(folder), eda_us, rate_hz)
        times_s = []
        for _ in range(1 if eda_us.size > 10**6 else 5):
            start_s = cpu_s()
            found = read(path).eda_us
            times_s.append(cpu_s() - start_s)
        np.testing.assert_allclose(found, eda_us, atol=1e-3)
        del found
        tracemalloc.start()
        read(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return min(times_s), (peak - eda_us.nbytes) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(WRITERS))
    names = parser.parse_args().formats
    print(f"{'CPU s':12}{'Hz':>5}", *(f"{span:>8}" for span in SPANS_S), "  MB beyond the samples")
    for name in names:
        rate_hz = 15 if name == "emotibit" else 4
        figures = [measure(name, span_s, rate_hz) for span_s in SPANS_S.values()]
        times = (f"{time_s:8.3f}" for time_s, _ in figures)
        print(f"{name:12}{rate_hz:5}", *times, f"{figures[-1][1]:8.0f}", flush=True)
    for hours in (1, 8) if "acq" in names else ():
        time_s, peak_mb = measure("acq", hours * 3600, 2000)
        print(f"acq, {hours} h at 2,000 Hz: {time_s:.2f} s, {peak_mb:.0f} MB beyond the samples")


if __name__ == "__main__":
    main()
