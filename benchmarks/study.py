"""A researcher's job: the whole command beside NeuroKit2, long recordings, and Ledalab's measures.

Needs ../shared and the peers: pip install ledapy neurokit2. Give `speed`, `size`, `timing` or
`ledalab` to run only that part.
"""

import contextlib
import io
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import poral
from benchmarks.yardstick import RECORDINGS
from poral.reference.model import ThirdOrder, Valve
from poral.reference.simulate import simulate
from poral.reference.units import Floats

NEUROKIT = """
import sys
import matplotlib.pyplot as plt, neurokit2 as nk, pandas as pd
eda = pd.read_csv(sys.argv[1], skiprows=2, header=None)[0]
signals, info = nk.eda_process(eda, sampling_rate=4)
nk.eda_plot(signals, info)
plt.savefig("eda.png")
"""
ARRAY = """
import sys
import numpy as np, poral
from poral.reference.simulate import simulate
poral.analyze(np.tile(simulate(300, 2000).eda_us, 12 * int(sys.argv[1])), 2000).save("array")
"""
ACQ = """
import pathlib, runpy, sys
import numpy as np
from poral.reference.simulate import simulate
write = runpy.run_path(sys.argv[2])["WRITERS"]["acq"]
write(pathlib.Path(), np.tile(simulate(300, 2000).eda_us, 12 * int(sys.argv[1])), 2000)
"""
WRITERS = Path(__file__).resolve().parents[1] / "tests/host/readers/conftest.py"


def run(folder: Path, *words: str) -> tuple[float, float]:
    """Seconds on the clock and peak megabytes of a new Python process."""
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONWARNINGS": "ignore"}
    # An installed package has its bytecode, and a checkout may not: both sides keep theirs here.
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "cache")}
    start_s = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, *words], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise ChildProcessError(f"{words} failed")
    return time.perf_counter() - start_s, usage.ru_maxrss / 1024


def write_e4(folder: Path, eda_us: Floats, repeats: int = 1) -> None:
    lines = "".join(f"{value:.6f}\n" for value in eda_us)
    with (folder / "EDA.csv").open("w") as file:
        file.writelines(["1600000000.000000\n4.000000\n", *[lines] * repeats])


def speed(folder: Path) -> None:
    print("The whole command on a 3 h E4 file, best of 5 (target: under half of NeuroKit2's time)")
    for name, presses in (("s02", 0), ("s05", 6)):
        np.savetxt(folder / "tags.csv", 1.6e9 + np.linspace(3600, 9000, presses), "%.2f")
        eda_us = poral.read(RECORDINGS / f"long/exams/{name}.csv").eda_us
        write_e4(folder, eda_us[: 3 * 3600 * 4])
        ours = ("-m", "poral", "analyze", "EDA.csv", "--out", "out")
        theirs = ("-c", NEUROKIT, "EDA.csv")
        times_s = [(run(folder, *ours)[0], run(folder, *theirs)[0]) for _ in range(5)]
        ours_s, theirs_s = np.min(times_s, axis=0)
        print(
            f"  {name}, {presses} tags: poral {ours_s:.2f} s, NeuroKit2 {theirs_s:.2f} s, "
            f"ratio {ours_s / theirs_s:.2f}"
        )


def size(folder: Path) -> None:
    print("Long recordings, with every file written (target: linear time, under 1 GB over samples)")
    hour_us = simulate(3600).eda_us
    write_e4(folder, hour_us)
    run(folder, "-m", "poral", "analyze", "EDA.csv", "--out", "out")  # compiles the bytecode
    for days in (1, 7):
        write_e4(folder, hour_us, 24 * days)
        seconds, peak_mb = run(folder, "-m", "poral", "analyze", "EDA.csv", "--out", "out")
        print(f"  {days} d at 4 Hz, the command: {seconds:.1f} s, {peak_mb:.0f} MB in all")
    for hours in (2, 8):
        run(folder, "-c", ACQ, str(hours), str(WRITERS))
        command = ("-m", "poral", "analyze", "biopac.acq", "--out", "acq")
        for name, words in {"an array": ("-c", ARRAY, str(hours)), ".acq": command}.items():
            seconds, peak_mb = run(folder, *words)
            over_mb = peak_mb - hours * 3600 * 2000 * 8 / 2**20
            print(
                f"  {hours} h at 2,000 Hz, {name}: {seconds:.1f} s, {over_mb:.0f} MB over samples"
            )
    for days in (1, 10):
        result = poral.analyze(np.tile(hour_us, 24 * days), 4, profile="wearable")
        times_s = []
        for _ in range(3):
            start_s = time.process_time()
            result.plot().savefig(io.BytesIO())
            times_s.append(time.process_time() - start_s)
        print(f"  {days} d, result.plot() to a PNG: {min(times_s):.2f} s")


def timing(_: Path) -> None:
    print("Response timing against simulated truth: median absolute error in s, and share measured")
    since_s = np.arange(-2, 60, 0.001)
    for shape in (Valve(), Valve(1.8, 5.0), ThirdOrder()):
        curve = shape.response(since_s)
        onset_s, peak_s = since_s[curve > 0.05][0], since_s[curve.argmax()]
        truth = simulate(3600, model=shape, bursts_per_min=4, seed=11)
        table = poral.analyze(truth.eda_us, truth.rate_hz).bursts()
        late_s = table["time_s"].to_numpy()[:, None] - truth.burst_times_s
        true_s = truth.burst_times_s[np.abs(late_s).argmin(axis=1)]
        errors_s = pd.DataFrame(
            {
                "onset": table["onset_s"] - true_s - onset_s,
                "peak": table["peak_time_s"] - true_s - peak_s,
                "rise": table["rise_time_s"] - (peak_s - onset_s),
                "half recovery": table["half_recovery_s"] - (since_s[curve > 0.5][-1] - peak_s),
            }
        )
        medians = ", ".join(f"{name} {e:.2f}" for name, e in errors_s.abs().median().items())
        print(f"  {shape.name}, peak at {peak_s:.1f} s: {medians}; {table['measured'].mean():.0%}")


def ledalab_trials(eda_us: Floats, rate_hz: float, onsets_s: Floats) -> pd.DataFrame:
    """ledapy has Ledalab's decomposition but not its event analysis, which is applied here."""
    import ledapy

    with contextlib.redirect_stdout(io.StringIO()):
        ledapy.runner.getResult(eda_us, "phasicdriver", rate_hz, optimisation=2)
    found = ledapy.leda2.analysis
    time_s = np.arange(eda_us.size) / rate_hz
    rows = []
    for onset_s in onsets_s:
        window = (time_s >= onset_s + 1) & (time_s <= onset_s + 4)
        own = (found.onset >= onset_s + 1) & (found.onset <= onset_s + 4) & (found.amp >= 0.01)
        area = max(found.driver[window].sum() / rate_hz, 0)
        rows.append(
            {
                "nSCR": own.sum(),
                "Latency": found.onset[own][0] - onset_s if own.any() else np.nan,
                "AmpSum": found.amp[own].sum(),
                "SCR": area / 3,
                "ISCR": area,
                "PhasicMax": max(found.driver[window].max(), 0),
                "Tonic": found.tonicData[window].mean(),
            }
        )
    return pd.DataFrame(rows)


def ledalab(_: Path) -> None:
    faces = [RECORDINGS / f"stimuli/faces/s{number:02}.csv" for number in range(1, 13)]
    sets = {"noise_bursts": [RECORDINGS / "stimuli/noise_bursts/s01.csv"], "faces 1 to 12": faces}
    for title, paths in sets.items():
        pairs = []
        for recording in map(poral.read, paths):
            trials = poral.analyze(recording).trials()
            onsets_s = trials["onset_s"].to_numpy()
            pairs.append((trials, ledalab_trials(recording.eda_us, recording.rate_hz, onsets_s)))
        ours, theirs = (pd.concat(side, ignore_index=True) for side in zip(*pairs, strict=True))
        ours = ours[theirs.columns].astype(float)
        ours, theirs = ours.where(theirs.notna()), theirs.where(ours.notna())
        table = {"poral": ours.mean(), "ledapy": theirs.mean(), "r": ours.corrwith(theirs)}
        print(f"Means over the trials of {title} that both score, and their correlation")
        print(pd.DataFrame(table | {"trials": ours.count()}).round(2).to_string())


def main() -> None:
    parts = {part.__name__: part for part in (speed, size, timing, ledalab)}
    for name in sys.argv[1:] or parts:
        with TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
