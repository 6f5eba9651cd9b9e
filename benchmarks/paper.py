"""The simulation study of Amin and Faghih (2022), its ROC measure on real recordings, and speed.

The last two parts need ../shared and the peers: pip install cvxeda ledapy neurokit2.
"""

import contextlib
import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import signal, stats

from benchmarks.table1 import DURATION_S, ROWS, Row
from benchmarks.yardstick import RECORDINGS, load
from poral.reference.model import Valve
from poral.reference.paper import fit_paper
from poral.reference.priors import time_constants_s
from poral.reference.simulate import respond
from poral.reference.units import TICK_HZ, Floats

SEED = 7
START_US = 2.0  # of the tonic state
TABLE_2 = "median 0.106, 0.013 and 0.013 %; worst 0.64, 0.12 and 0.12 %; R2 over 0.98 in 25 of 26"


class Case(NamedTuple):
    eda_us: Floats
    tonic_us: Floats
    phasic_us: Floats
    amplitudes_us: Floats


def simulate_row(row: Row, snr_db: float, pink: bool = False, repeats: int = 1) -> Case:
    """The row's number of bursts, a second or more apart, with noise set by the phasic power."""
    rng = np.random.default_rng([SEED, ROWS.index(row)])
    count, size = row.bursts * repeats, round(DURATION_S * TICK_HZ) * repeats
    times_s = np.sort(rng.uniform(1, size / TICK_HZ - 4 - count, count)) + np.arange(count)
    amplitudes_us = 0.3 * rng.lognormal(0, 0.6, count)
    pore = Valve(*row[:3], eta=0)
    share = (1 - row.shape.eta) * pore.peak / row.shape.peak
    phasic_us = respond(pore, times_s, share * amplitudes_us, size, TICK_HZ)
    clean_us = respond(row.shape, times_s, amplitudes_us, size, TICK_HZ)
    clean_us += START_US * np.exp(-np.arange(size) / TICK_HZ / row.tau_slow_s)
    noise = rng.standard_normal(size)
    if pink:
        spectrum = np.fft.rfft(noise)[1:]
        noise = np.fft.irfft(np.append(0, spectrum / np.sqrt(1 + np.arange(spectrum.size))))
    noise_us = noise * np.sqrt(np.mean(phasic_us**2) / noise.var() / 10 ** (snr_db / 10))
    return Case(clean_us + noise_us, clean_us - phasic_us, phasic_us, amplitudes_us)


def recovery() -> None:
    print(f"The 26 rows of Table 1. The paper, at 25 dB: {TABLE_2}")
    print(
        "noise        median error %    worst error %     least R2  over 0.98  size  tonic  phasic"
    )
    for snr_db, pink in ((35, False), (25, False), (25, True), (15, False), (5, False)):
        errors, r_squared, misses = [], [], []
        for row in ROWS:
            case = simulate_row(row, snr_db, pink)
            fit = fit_paper(case.eda_us)
            errors.append(100 * np.abs(time_constants_s(fit.shape) / row[:3] - 1))
            r_squared.append(fit.r_squared)
            size_us = abs(fit.driver.sum() - case.amplitudes_us.sum()) / row.bursts  # Fig. 8
            curves_us = np.array([fit.tonic_us - case.tonic_us, fit.phasic_us - case.phasic_us])
            misses.append([size_us, *np.sqrt(np.mean(curves_us**2, axis=1))])  # Fig. 9
        print(
            f"{snr_db:2} dB {'pink' if pink else 'white':5}",
            *(f"{error:5.1f}" for error in [*np.median(errors, 0), *np.max(errors, 0)]),
            f"{min(r_squared):9.4f} {np.sum(np.array(r_squared) > 0.98):9}  ",
            *(f"{miss_us:6.4f}" for miss_us in np.median(misses, 0)),
        )


def starts() -> None:
    spreads = []
    for row in ROWS:
        eda_us = simulate_row(row, 25).eda_us
        found = np.array([time_constants_s(fit_paper(eda_us, seed=n).shape) for n in range(5)])
        spreads.append(100 * (np.ptp(found, axis=0) / np.median(found, axis=0)).max())
    print(
        f"\nWidest range of a constant over 5 random starts: median {np.median(spreads):.2f} %,",
        f"worst {max(spreads):.1f} %, under 1 % in {np.sum(np.array(spreads) < 1)} of 26",
    )


def cpu_s(call: Callable[[], object], runs: int = 3) -> float:
    """The least processor time of several runs."""
    times_s = []
    for _ in range(runs):
        started_s = time.process_time()
        call()
        times_s.append(time.process_time() - started_s)
    return min(times_s)


def speed() -> None:
    import ledapy

    print("\nTime against length. The paper: about 30 s for 200 s, and linear")
    for repeats in (1, 3, 9, 18):
        taken_s = cpu_s(partial(fit_paper, simulate_row(ROWS[0], 25, repeats=repeats).eda_us))
        print(f"{DURATION_S * repeats:6.0f} s of signal {taken_s:6.2f} s")
    times_s = []
    for row in ROWS[::5]:
        eda_us = simulate_row(row, 25).eda_us
        peer = partial(ledapy.runner.getResult, eda_us, "phasicdriver", TICK_HZ, optimisation=2)
        with contextlib.redirect_stdout(io.StringIO()):
            times_s.append([cpu_s(partial(fit_paper, eda_us)), cpu_s(peer)])
    ours_s, theirs_s = np.median(times_s, axis=0)
    print(
        f"200 s: {ours_s:.2f} s, against {theirs_s:.2f} s for ledapy with optimisation=2:", end=" "
    )
    print(f"{ours_s / theirs_s:.2f} times (target: 5 or less)")


def auc(high: Floats, low: Floats) -> float:
    return float(stats.mannwhitneyu(high, low).statistic / (high.size * low.size))


def recordings(folder: str) -> Iterator[tuple[Floats, int, np.ndarray]]:
    """Each recording of a shared set, with its rate and its table of labels."""
    for table in sorted((RECORDINGS / folder).glob("*.events.csv")):
        path = table.with_name(table.name.replace(".events", ""))
        time_s, eda_us = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
        labels = np.genfromtxt(table, delimiter=",", names=True, dtype=None, encoding="utf-8")
        yield eda_us, round(1 / np.mean(np.diff(time_s))), labels


def cvxeda_r_squared(eda_us: Floats) -> float:
    from cvxeda.cvxEDA import cvxEDA

    *_, residual, _ = cvxEDA(stats.zscore(eda_us), 1 / TICK_HZ, options={"show_progress": False})
    return float(1 - np.mean(np.square(residual)))


def real(folder: str) -> None:
    cases = [
        (signal.resample_poly(eda_us, TICK_HZ, rate_hz, padtype="line"), labels["onset_s"])
        for eda_us, rate_hz, labels in recordings(folder)
    ]
    fits = [fit_paper(eda_us) for eda_us, _ in cases]
    print(f"\n{folder}, {len(cases)} recordings")
    for name, r_squared in (
        ("bayesianEDA", np.array([fit.r_squared for fit in fits])),
        ("cvxeda", np.array([cvxeda_r_squared(eda_us) for eda_us, _ in cases])),
    ):
        print(
            f"{name:13} R2 median {np.median(r_squared):.4f}, least {r_squared.min():.4f},",
            f"over 0.98 in {np.sum(r_squared > 0.98)}",
        )
    found = {
        "bayesianEDA": [(f.driver.nonzero()[0] / TICK_HZ, f.driver[f.driver > 0]) for f in fits]
    }
    for name in ("cvxeda", "cvxeda-tuned", "ledalab", "neurokit"):
        found[name] = [load("methods").METHODS[name](eda_us, TICK_HZ) for eda_us, _ in cases]
    for name, bursts in found.items():
        evoked, sizes, missed = [], [], 0
        for (times_s, amplitudes), (_, onsets_s) in zip(bursts, cases, strict=True):
            since_s = times_s[:, None] - onsets_s
            follows = (since_s >= 0) & (since_s <= 5)
            evoked.extend(follows.any(axis=1))
            sizes.extend(amplitudes / amplitudes.max(initial=0))
            missed += np.sum(~follows.any(axis=0))
        area = auc(np.array(sizes)[evoked], np.array(sizes)[np.logical_not(evoked)])
        print(f"{name:13} ROC area {area:.3f}, {len(sizes)} bursts, {missed} stimuli with none")


def main() -> None:
    recovery()
    starts()
    speed()
    print("\nThe paper, on its own recordings: R2 over 0.98 in 25 of 26, and an ROC area of 0.82")
    real("stimuli/noise_bursts")
    real("stimuli/faces")


if __name__ == "__main__":
    main()
