"""Search for one row of reference/tuning.py, and print it. Needs `pip install cma`.

It sees seed 11 and the first half of the real recordings; the benchmarks report on others.
"""

import argparse
from dataclasses import replace

import cma
import numpy as np

import poral
from benchmarks import plain, scenarios
from benchmarks.yardstick import load
from poral import engine
from poral.curves import bursts_in
from poral.reference.model import MODELS
from poral.reference.settings import PROFILES, Settings
from poral.reference.tuning import TUNINGS, Tuning

SEED, COUNT = 11, 40
OWN = ("varying", "dense", "pink", "ten_bits", "quiet_pink", "quiet_ten_bits", "quiet_climbing")
SIGNED = {"spread_rise": 0.4, "spread_fast": 0.4, "spread_slow": 0.08}
SIGNED |= {"own_gain": 0.1, "spread_gain": 0.3}
score = load("score")


def detect(eda_us, settings):
    outputs = engine.Engine(settings).run(np.ascontiguousarray(eda_us), gap=0)
    burst_ticks, amplitudes_us = bursts_in(outputs)
    return burst_ticks / 4, amplitudes_us


def isolated(shape, rng):
    """One response of exactly the shape that the parameters describe."""
    onset_s, amplitude_us = rng.uniform(2, 8), 0.05 * 100 ** rng.random()
    size = 100 if rng.random() < 0.7 else int(4 * onset_s) + 10  # it may end 2 s later
    noise_us = rng.uniform(0, 0.002)
    if rng.random() < 0.3:  # the hardest corner
        amplitude_us, noise_us = 0.05, 0.002
    eda_us = 3 + amplitude_us * shape.response(np.arange(size) / 4 - onset_s)
    return eda_us + noise_us * rng.standard_normal(size), onset_s, amplitude_us


class Problem:
    def __init__(self, profile, model, row):
        self.key = profile, model, row
        self.personal = personal = row != "usual"
        self.usual = Settings(profile, MODELS[model](), personal=personal, exactness=row == "exact")
        families = load("simulate")
        made = {name: list(families.simulate(name, COUNT, SEED)) for name in families.FAMILIES}
        if not personal or model == "third_order":  # few errors, or few cases, would be noisy
            more = model if personal else "quiet"
            made[more] = list(families.simulate(more, 3 * COUNT, SEED))
        made |= {name: scenarios.cases(name, COUNT // 4, SEED) for name in OWN}
        self.sets = {name: self.paired(cases) for name, cases in made.items()}
        recordings = plain.marked_recordings(0)
        self.real = self.paired(recordings)
        self.real_share = len(self.real) / len(recordings)
        rng = np.random.default_rng(SEED)
        people = [s for pairs in self.sets.values() for _, s in pairs][::2] if personal else []
        self.alone = [(isolated(s.shape, rng), s) for s in [self.usual] * 250 + people]

    def paired(self, cases):
        """Each case with its settings. A personal row sees the people who would get it."""
        profile, model, _ = self.key
        usual, pairs = self.usual, []
        for case in cases:
            result = poral.analyze(case.eda_us, 4) if self.personal else None
            if result and result.settings["fitted"]:
                exactness = result.settings["exactness"] * (profile == "offline")
                if result.shape.name == model:
                    pairs.append((case, replace(usual, shape=result.shape, exactness=exactness)))
            elif not self.personal or is_quiet(case):
                pairs.append((case, usual))
        return pairs

    def figures(self, tuning):
        TUNINGS[self.key] = tuning
        engine._params.cache_clear()
        figures = {}
        for name, pairs in self.sets.items():
            cases, found = [case for case, _ in pairs], [detect(c.eda_us, s) for c, s in pairs]
            if len(cases) < 5:
                continue
            if name.startswith("quiet"):
                figures[name] = sum(times.size for times, _ in found) / (5 * len(cases))
                continue
            true = [case.burst_times_s for case in cases]
            ratios = np.append(score._size_ratios(found, cases, 0), 1)
            scale = np.median(ratios)
            f1 = max(score._f1(found, true, 0, delay_s) for delay_s in (-0.25, 0, 0.25))
            figures[name] = f1, scale, np.median(abs(ratios / scale - 1))
        found = [detect(case.eda_us, settings) for case, settings in self.real]
        figures["limbs"], figures["plain"] = plain.faults([case for case, _ in self.real], found)
        misses = []
        for (eda_us, onset_s, amplitude_us), settings in self.alone:
            times_s, amplitudes_us = detect(eda_us, settings)
            if times_s.size != 1:
                misses.append(0.3)
            else:
                late_s, wrong = abs(times_s[0] - onset_s), abs(amplitudes_us[0] / amplitude_us - 1)
                misses.append(min(max(wrong - 0.08, late_s - 0.4, 0), 0.3))
        figures["alone"] = np.mean(misses)
        return figures

    def loss(self, tuning):
        figures, personal = self.figures(tuning), self.personal
        bursting = {name: value for name, value in figures.items() if isinstance(value, tuple)}
        shares = [0.3 if name in OWN and name != "varying" else 1 for name in bursting]
        f1, _, size_error = np.average(list(bursting.values()), axis=0, weights=shares)
        loss = 1 - f1 + 0.15 * size_error + 0.5 * max(size_error - 0.135, 0)
        for name, (_, scale, _) in bursting.items():
            if personal or name != "valve":
                loss += 0.1 * max(abs(scale - 1) - (0.12 if personal else 0.2), 0)
        quiet = sum(figures[name] for name in OWN if name.startswith("quiet"))
        loss += (0.02 if personal else 0.25) * figures["quiet"] + 0.01 * quiet
        loss += self.real_share * (0.01 * figures["limbs"] + 0.08 * figures["plain"])
        return loss + 2 * figures["alone"]


def is_quiet(case):
    return hasattr(case, "burst_times_s") and case.burst_times_s.size == 0


def moved(start, x, tiny):
    values = {}
    for (name, value), step in zip(start._asdict().items(), x, strict=True):
        if name in SIGNED:
            values[name] = np.clip(value + SIGNED[name] * step, -1.6, 1.6)
        elif name == "echo_kept":
            values[name] = np.clip(1 - (1 - value) * np.exp(0.4 * step), 0.5, 0.985)
        else:
            ceiling = {"calm_cut": 10 if tiny else 6, "fast_noise": 0.05, "slow_noise": 0.05}.get(
                name, 30
            )
            floor = {"cut": 2, "calm_cut": 3, "sharpness": 0.05}.get(name, 1e-4)
            values[name] = np.clip(value * np.exp(0.6 * step), floor, ceiling)
    return Tuning(*(float(f"{value:.3g}") for value in values.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", choices=PROFILES)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("row", choices=["usual", "own", "exact"])
    parser.add_argument("--generations", type=int, default=50)
    args = parser.parse_args()
    problem = Problem(args.profile, args.model, args.row)
    start, tiny = TUNINGS[problem.key], args.profile == "tiny"
    options = {"seed": 1, "verbose": -9, "popsize": 14}
    search = cma.CMAEvolutionStrategy(np.zeros(len(start)), 0.6, options)
    for _ in range(args.generations):
        tried = search.ask()
        search.tell(tried, [problem.loss(moved(start, x, tiny)) for x in tried])
    best = min(start, moved(start, search.result.xfavorite, tiny), key=problem.loss)
    print(f"    {problem.key}: Tuning{tuple(best)},".replace("'", '"'))
    for name, value in problem.figures(best).items():
        print(name, np.round(value, 3), end="; ")
    print(f"loss {problem.loss(best):.4f}")


if __name__ == "__main__":
    main()
