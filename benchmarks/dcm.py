"""The dynamic causal model: recovery, intervals, speed, and the validation of Bach et al. (2011).

Speed and validation need ../shared and a peer: pip install cvxeda.
"""

from functools import partial
from itertools import islice

import numpy as np
from scipy import signal, stats

from benchmarks.paper import auc, cpu_s, recordings
from benchmarks.yardstick import load
from poral.reference.dcm import EPOCH_S, trough_to_peak
from poral.reference.model import ThirdOrder
from poral.reference.simulate import respond
from poral.reference.units import TICK_HZ, Floats
from poral.spontaneous import dcm

SEED = 7
THRESHOLDS_US = (0.025, 0.05, 0.1, 0.2, 0.4)


def simulate_epochs(
    index: int, rate_hz: int, minutes: int = 1, drift_us: float = 0.0
) -> tuple[Floats, Floats, Floats]:
    """3 to 15 bursts a minute, of 0.1 to 1 uS and 1 s or more apart, with 0.01 uS of noise."""
    rng = np.random.default_rng([SEED, index])
    count, size = minutes * rng.integers(3, 16), 60 * minutes * rate_hz
    times_s = np.sort(rng.uniform(0, 60 * minutes - count, count)) + np.arange(count)
    amplitudes_us = rng.uniform(0.1, 1, count)
    eda_us = respond(ThirdOrder(), times_s, amplitudes_us, size, rate_hz)
    if drift_us:
        slow = signal.butter(2, 0.005, fs=rate_hz, output="sos")
        wander = signal.sosfilt(slow, rng.standard_normal(size + 2000 * rate_hz))
        eda_us += rng.uniform(2, 15) + drift_us * wander[-size:] / wander.std()
    return eda_us + 0.01 * rng.standard_normal(size), times_s, amplitudes_us


def recovery(name: str, rate_hz: int, runs: int, upsample: int = 1, **skin: float) -> None:
    held, found, true = [], 0, 0
    for index in range(runs):
        eda_us, times_s, amplitudes_us = simulate_epochs(index, rate_hz, **skin)
        eda_us = np.interp(
            np.arange(eda_us.size * upsample) / upsample, np.arange(eda_us.size), eda_us
        )
        events = dcm(eda_us, rate_hz * upsample).events
        found, true = found + events.size, true + times_s.size
        for time_s, amplitude_us in zip(times_s, amplitudes_us, strict=True):
            away_s = np.abs(events["time_s"] - time_s)
            if away_s.min(initial=1) <= 0.75:
                event, events = events[away_s.argmin()], np.delete(events, away_s.argmin())
                errors = [
                    (event["amplitude_us"] - amplitude_us) / event["amplitude_sd_us"],
                    (event["time_s"] - time_s) / event["time_sd_s"],
                ]
                held.append(np.abs(errors) < stats.norm.ppf(0.95))
    amplitude, time = 100 * np.mean(held, axis=0)
    f1 = 2 * len(held) / (found + true)
    print(f"{name:34}{f1:6.3f}{found / true:12.3f}{amplitude:14.0f} %{time:9.0f} %")


def speed() -> None:
    cvxeda = load("methods").cvxeda
    print("\nA 60 s epoch, whole call   ms  cvxEDA  median ratio  worst (target: 10 or less)")
    sets = {
        f"simulated, {rate_hz} Hz": [
            (simulate_epochs(n, rate_hz, 1, 0.3)[0], rate_hz) for n in range(20)
        ]
        for rate_hz in (4, 10)
    }
    for folder in ("stimuli/faces", "stress/speech_and_sums", "stress/stroop_and_film"):
        sets[folder] = [
            (eda_us[eda_us.size // 2 :][: 60 * rate_hz], rate_hz)
            for eda_us, rate_hz, _ in islice(recordings(folder), 20)
        ]
    for name, epochs in sets.items():
        ours_s, theirs_s = ([cpu_s(partial(f, *epoch)) for epoch in epochs] for f in (dcm, cvxeda))
        ratios = np.divide(ours_s, theirs_s)
        print(
            f"{name:24}{1e3 * np.median(ours_s):5.1f}{1e3 * np.median(theirs_s):8.1f}"
            f"{np.median(ratios):14.1f}{ratios.max():7.1f}"
        )
    for minutes in (10, 60, 600):
        taken_s = cpu_s(partial(dcm, simulate_epochs(0, 10, minutes, 0.3)[0], 10), runs=1)
        print(f"{minutes:4} min at 10 Hz: {taken_s:.2f} s")


def labelled_minutes(folder: str) -> tuple[Floats, Floats, Floats]:
    """Person, stress, and both rates by threshold, of each labelled minute that is half valid."""
    people, stressed, rates = [], [], []
    for person, (eda_us, rate_hz, periods) in enumerate(recordings(folder)):
        result = dcm(eda_us, rate_hz, min_amplitude_us=THRESHOLDS_US[0])
        methods = [
            (result.events["time_s"], result.events["amplitude_us"]),
            trough_to_peak(result.eda_us, result.valid),
        ]
        for onset_s, duration_s, label in periods:
            for start_s in onset_s + EPOCH_S * np.arange(duration_s // EPOCH_S):
                share = (
                    result.valid[round(start_s * TICK_HZ) :][: 60 * TICK_HZ].sum() / 60 / TICK_HZ
                )
                if share >= 0.5:
                    sizes_us = [a[(t >= start_s) & (t < start_s + EPOCH_S)] for t, a in methods]
                    rates.append([(a[:, None] >= THRESHOLDS_US).sum(0) / share for a in sizes_us])
                    people.append(person)
                    stressed.append(label == "stress")
    return np.array(people), np.array(stressed), np.array(rates)


def f_test(state: Floats, known: Floats, added: Floats) -> str:
    """What `added` explains of the state beyond `known`, in a linear regression."""
    design = np.column_stack([np.ones(state.size), known, added])
    without, with_it = (np.linalg.lstsq(d, state)[1][0] for d in (design[:, :2], design))
    spare = state.size - 3
    f = (without - with_it) / with_it * spare
    return f"F(1, {spare}) = {f:.1f}, p = {stats.f.sf(f, 1, spare):.2g}"


def validation(folder: str) -> None:
    people, stressed, rates = labelled_minutes(folder)
    print(f"\n{folder}: {np.unique(people).size} people, {stressed.size} minutes")
    print("threshold  r between  r with stress: DCM, conventional  ROC area: DCM, conventional")
    for threshold_us, both in zip(THRESHOLDS_US, rates.T, strict=True):
        print(
            f"{threshold_us:9}{np.corrcoef(both)[0, 1]:11.2f}",
            *(f"{np.corrcoef(rate, stressed)[0, 1]:16.2f}" for rate in both),
            *(f"{auc(rate[stressed], rate[~stressed]):14.2f}" for rate in both),
        )
    # One person's minutes are not independent, so the test is also run on each person's two means.
    minutes = np.column_stack([stressed, rates[:, :, THRESHOLDS_US.index(0.1)]])
    group = 2 * people + stressed
    means = np.array([minutes[group == number].mean(axis=0) for number in np.unique(group)])
    for name, (state, model, conventional) in (("minutes", minutes.T), ("means", means.T)):
        print(
            f"0.1 uS, {name}: DCM beyond conventional {f_test(state, conventional, model)};",
            end=" ",
        )
        print(f"the reverse {f_test(state, model, conventional)}")


def main() -> None:
    print(f"{'Simulated':34}{'F1':>6}  found/true  90 % intervals hold: amplitude, time")
    recovery("10 Hz, no level", 10, 200)
    for rate_hz in (2, 4, 10, 100):
        recovery(f"{rate_hz} Hz, level and drift", rate_hz, 100, drift_us=0.3)
    recovery("4 Hz stored at 32 Hz", 4, 100, upsample=8, drift_us=0.3)
    recovery("10 Hz, level and drift, 10 min", 10, 20, minutes=10, drift_us=0.3)
    speed()
    print("\nThe paper, on its own data: r with the state of 0.50 against 0.29; 0.67 between")
    validation("stress/stroop_and_film")
    validation("stress/speech_and_sums")


if __name__ == "__main__":
    main()
