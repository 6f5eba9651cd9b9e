"""Simulations that the yardstick lacks: `python -m benchmarks.scenarios` scores each profile."""

import argparse
from dataclasses import replace

import numpy as np
from scipy import ndimage

from benchmarks.yardstick import load
from poral.reference.model import Valve
from poral.reference.nonlinear import respond_nonlinear
from poral.reference.simulate import Simulation, draw_bursts, respond

TICKS = 1200
FINE = 4  # samples in a tick, while a response is being made
TIME_S = np.arange(TICKS) / 4


def person(rng):
    rise_s = rng.uniform(0.5, 1.5)
    return Valve(rise_s, rise_s * rng.uniform(2, 5), rng.uniform(20, 80), rng.uniform(0, 0.4))


def pink(rng):
    spectrum = np.fft.rfft(rng.standard_normal(TICKS))
    spectrum[0], spectrum[1:] = 0, spectrum[1:] / np.sqrt(np.arange(1, spectrum.size))
    noise = np.fft.irfft(spectrum)
    return noise / noise.std()


def skin(rng, per_min=6.0, noise_us=0.004, responses=None):
    """Responses on a level that wanders, with white noise."""
    strength = rng.lognormal(0, 0.5)
    times_s, amplitudes_us = draw_bursts(rng, 295, per_min, 0.3 * strength)
    if responses is None:
        fine_us = respond(person(rng), times_s, amplitudes_us, FINE * TICKS, FINE * 4)
        eda_us = ndimage.gaussian_filter1d(fine_us, rng.uniform(0.1, 0.35) * FINE * 4)[::FINE]
    else:
        eda_us = responses(rng, times_s, amplitudes_us)
    wander = ndimage.gaussian_filter1d(rng.standard_normal(TICKS), 120)
    eda_us += 0.08 * strength * wander / wander.std()
    eda_us += rng.uniform(1, 10) - eda_us.min()
    eda_us += noise_us * rng.lognormal(0, 0.4) * rng.standard_normal(TICKS)
    return Simulation(eda_us, 4, times_s, amplitudes_us)


def _nonlinear(rng, times_s, amplitudes_us):
    return respond_nonlinear(replace(person(rng), eta=0.6), times_s, amplitudes_us, TICKS, 4, 2.0)


def _varying(rng, times_s, amplitudes_us):
    """Wide bursts, each with its own width, time constants and tail, as real palms have."""
    usual, usual_sd_s, total_us = person(rng), rng.uniform(0.3, 0.6), np.zeros(TICKS)
    for time_s, amplitude_us in zip(times_s, amplitudes_us, strict=True):
        rise_s = usual.tau_rise_s * rng.lognormal(0, 0.15)
        fast_s = np.clip(usual.tau_fast_s * rng.lognormal(0, 0.2), 1.4 * rise_s, 10)
        shape = Valve(rise_s, fast_s, usual.tau_slow_s, min(usual.eta * rng.lognormal(0, 0.4), 0.9))
        fine = shape.response(np.arange(FINE * TICKS) / FINE / 4 - time_s)
        fine = ndimage.gaussian_filter1d(fine, usual_sd_s * rng.lognormal(0, 0.2) * FINE * 4)
        total_us += amplitude_us * fine[::FINE] / fine.max()
    return total_us


def _with(made, eda_us):
    return replace(made, eda_us=eda_us)


def _plus(made, extra_us):
    return _with(made, made.eda_us + extra_us)


def _ten_bits(made):
    return _with(made, np.round(made.eda_us * 1024 / 25) * 25 / 1024)


def _climbing(rng, made):
    return _plus(made, rng.uniform(2, 6) / (1 + np.exp((150 - TIME_S) / rng.uniform(25, 60))))


def _spikes(rng, made):
    """Like a press of the device's button: up and down again within a second."""
    extra_us = np.zeros(TICKS)
    for start in rng.integers(0, TICKS - 4, 6):
        outline = ([1], [1, 0.3], [0.5, 1, 0.2])[rng.integers(3)]
        extra_us[start : start + len(outline)] += rng.uniform(0.2, 2) * np.array(outline)
    return _plus(made, extra_us)


def _dips(rng, made):
    """Contact drops at once, and creeps back."""
    share = np.ones(TICKS)
    for start in rng.integers(0, TICKS, 5):
        recovery = np.exp(-TIME_S[: TICKS - start] / rng.uniform(0.2, 1.5))
        share[start:] *= 1 - rng.uniform(0.1, 0.6) * recovery
    return _with(made, made.eda_us * share)


def _chatter(rng, made):
    share = np.ones(TICKS)
    for start in rng.integers(0, TICKS - 20, 3):
        share[start : start + 20] = np.where(rng.random(20) < 0.5, rng.uniform(0, 0.8, 20), 1)
    return _with(made, made.eda_us * share)


SCENARIOS = {
    "nonlinear": lambda rng: skin(rng, responses=_nonlinear),
    "varying": lambda rng: _plus(skin(rng, 5, 0.0007, _varying), 0.002 * pink(rng)),
    "pink": lambda rng: _plus(skin(rng, noise_us=0.001), 0.01 * pink(rng)),
    "ten_bits": lambda rng: _ten_bits(skin(rng)),
    "dense": lambda rng: skin(rng, 25),
    "climbing": lambda rng: _climbing(rng, skin(rng)),
    "spikes": lambda rng: _spikes(rng, skin(rng)),
    "dips": lambda rng: _dips(rng, skin(rng)),
    "chatter": lambda rng: _chatter(rng, skin(rng)),
    "quiet_pink": lambda rng: _plus(skin(rng, 0, 0.001), 0.002 * pink(rng)),
    "quiet_ten_bits": lambda rng: _ten_bits(skin(rng, 0)),
    "quiet_climbing": lambda rng: _climbing(rng, skin(rng, 0)),
    "quiet_spikes": lambda rng: _spikes(rng, skin(rng, 0)),
    "quiet_dips": lambda rng: _dips(rng, skin(rng, 0)),
    "quiet_chatter": lambda rng: _chatter(rng, skin(rng, 0)),
}


def cases(name, count, seed):
    rng = np.random.default_rng([seed, list(SCENARIOS).index(name)])
    return [SCENARIOS[name](rng) for _ in range(count)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--count", type=int, default=20)
    default = ["poral", "poral-wearable", "poral-tiny", "cvxeda-tuned"]
    parser.add_argument("methods", nargs="*", default=default)
    args = parser.parse_args()
    score = load("score")
    print("F1 at the best delay (a peer also gets its best cut); quiet_*: false bursts a minute")
    print(f"{'':16}" + "".join(f"{method:>16}" for method in args.methods))
    for name in SCENARIOS:
        made, row = cases(name, args.count, args.seed), []
        for method in args.methods:
            found = [score.METHODS[method](case.eda_us, 4.0) for case in made]
            amplitudes_us = np.concatenate([amplitudes for _, amplitudes in found])
            if name.startswith("quiet"):
                row.append(np.count_nonzero(amplitudes_us >= 0.01) / (5 * args.count))
                continue
            cuts = (
                [0] if "poral" in method else np.quantile(amplitudes_us, np.linspace(0, 0.96, 25))
            )
            true = [case.burst_times_s for case in made]
            row.append(max(score._f1(found, true, c, d) for c in cuts for d in score.DELAYS_S))
        print(f"{name:16}" + "".join(f"{value:16.3f}" for value in row), flush=True)


if __name__ == "__main__":
    main()
