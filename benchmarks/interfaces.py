"""Every call and command, on a minute, an hour and ten days at 4 Hz, in seconds."""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import poral
from poral.cli import COMMANDS

LENGTHS_S = {"1 min": 60, "1 h": 3600, "10 days": 864_000}


def seconds(call, *arguments):
    """The best of three, or one run if it is long."""
    runs = []
    while len(runs) < 3 and sum(runs) < 3:
        started = time.perf_counter()
        call(*arguments)
        runs.append(time.perf_counter() - started)
    return min(runs)


def one_at_a_time(eda_us):
    stream = poral.Stream(4)
    for value in eda_us.tolist():
        stream.push(value)


def command(*words):
    subprocess.run(
        [sys.executable, "-m", "poral", *map(str, words)], check=True, capture_output=True
    )


def main():
    warnings.simplefilter("ignore")
    from matplotlib import pyplot

    def plot(result):
        result.plot().savefig(folder / "plot.png")
        pyplot.close()

    signals = [poral.simulate(length_s, seed=2).eda_us for length_s in LENGTHS_S.values()]
    results = [poral.analyze(eda_us, 4) for eda_us in signals]
    print(f"{'':30}", *(f"{name:>10}" for name in LENGTHS_S))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [folder / f"{eda_us.size}" / "EDA.csv" for eda_us in signals]
        for path, eda_us in zip(files, signals, strict=True):
            path.parent.mkdir()
            np.savetxt(path, [1.7e9, 4, *eda_us], "%.6f")
        for title, call, inputs in (
            ("analyze, offline", lambda y: poral.analyze(y, 4), signals),
            ("analyze, wearable", lambda y: poral.analyze(y, 4, profile="wearable"), signals),
            ("Stream, one sample a push", one_at_a_time, signals),
            ("fit", lambda y: poral.fit(y, 4), signals),
            ("dcm", lambda y: poral.dcm(y, 4), signals),
            ("result.bursts()", poral.Result.bursts, results),
            ("result.windows(60)", lambda result: result.windows(60), results),
            ("result.plot(), to PNG", plot, results),
            (
                "poral analyze, E4 file",
                lambda f: command("analyze", f, "--out", folder / "out"),
                files,
            ),
            ("poral fit, E4 file", lambda f: command("fit", f, "--out", folder / "p.json"), files),
        ):
            print(f"{title:30}", *(f"{seconds(call, each):10.2g}" for each in inputs), flush=True)
        print(
            f"{'poral generate':30} {seconds(command, 'generate', '--out', folder / 'lib'):10.2g}"
        )
    for name in COMMANDS:
        print(f"{f'poral {name} --help':30} {seconds(command, name, '--help'):10.2g}")


if __name__ == "__main__":
    main()
