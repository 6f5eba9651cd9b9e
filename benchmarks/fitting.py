"""The default fit: what it recovers, and what it is worth to a device and on real skin."""

import warnings

import numpy as np

import poral
from benchmarks import table1
from benchmarks.yardstick import RECORDINGS, load
from poral import fitting
from poral.engine import innovations
from poral.inputs import checked_source
from poral.reference import fit
from poral.reference.goodness import r_squared
from poral.reference.simulate import draw_bursts, respond

SEED = 2


def table_recording(row, rng):
    """300 s at the row's burst rate, with white noise 25 dB under the phasic part."""
    per_min = max(row.bursts / table1.DURATION_S * 60, 1.5)
    times_s, amplitudes_us = draw_bursts(rng, 295, per_min, 0.3)
    fast_only = poral.Valve(row.tau_rise_s, row.tau_fast_s, row.tau_slow_s, 0)
    share = (1 - row.shape.eta) * fast_only.peak / row.shape.peak
    phasic_us = share * respond(fast_only, times_s, amplitudes_us, 1200, 4)
    noise_us = np.sqrt(np.mean(phasic_us**2)) * 10 ** (-25 / 20)
    clean_us = 3 + respond(row.shape, times_s, amplitudes_us, 1200, 4)
    return clean_us + noise_us * rng.standard_normal(1200)


def recovery(seed=SEED):
    rng, errors = np.random.default_rng(seed), []
    for row in table1.ROWS * 3:
        person = poral.fit(table_recording(row, rng), 4, model="valve")
        found = person.tau_rise_s, person.tau_fast_s, person.tau_slow_s
        errors.append(np.abs(np.divide(found, row[:3]) - 1))
    rise, fast, slow = 100 * np.median(errors, axis=0)
    print(
        f"Table 1 at 25 dB, median error: rise {rise:.1f} %, fast {fast:.1f} %, slow {slow:.1f} %"
    )


def transfer():
    """Fit on one recording, and run the device's core on another of the same person."""
    score, families = load("score"), load("simulate")
    rows = []
    for name in ("valve", "third_order", "bateman", "lab", "wrist"):
        usual = families.FAMILIES[name]
        cases, found = [], {"wearable": ([], []), "tiny": ([], [])}
        for person_seed in range(30):
            kernel = usual.kernel(np.random.default_rng([SEED, person_seed]))
            fixed = type(usual)(**{**vars(usual), "kernel": lambda _, kernel=kernel: kernel})
            families.FAMILIES[name] = fixed
            first, second = families.simulate(name, 2, 1000 * SEED + person_seed)
            person = poral.fit(first.eda_us, 4)
            cases.append(second)
            for profile, lists in found.items():
                for params, events in zip((None, person), lists, strict=True):
                    events.append(
                        score.METHODS["poral"](second.eda_us, 4, profile=profile, params=params)
                    )
        families.FAMILIES[name] = usual
        true = [case.burst_times_s for case in cases]
        columns = [events for lists in found.values() for events in lists]
        rows.append([max(score._f1(f, true, 0, d) for d in score.DELAYS_S) for f in columns])
        print(f"{name:12} F1", *(f"{value:.3f}" for value in rows[-1]))
    print("mean         F1", *(f"{value:.3f}" for value in np.mean(rows, axis=0)), end=" ")
    print("(wearable: population, fitted; tiny: population, fitted)")


def held_out(eda_us, shape, personal, most_bursts=None):
    """Minus the log likelihood with the shape fixed, the number of bursts, and R2."""
    evidence = fitting.gather([(checked_source(eda_us, 4), 0, None)], shape, personal, 0.04)
    kept = np.argsort(-evidence.burst_us)[:most_bursts]
    evidence = evidence._replace(
        burst_ticks=evidence.burst_ticks[kept], burst_us=evidence.burst_us[kept]
    )
    space = fit.space_of(lambda _: shape)  # only the drift and the bursts' width are free
    point = fit.climb(fit.Likelihood(evidence, innovations), space, space.mean, 6)
    return point.cost, kept.size, r_squared(evidence, shape)


def responds(eda_us):
    return (
        np.count_nonzero(poral.analyze(eda_us, 4, profile="wearable").events["amplitude_us"] > 0.05)
        >= 4
    )


def halves():
    """A responder has four bursts over 0.05 uS in each half. The fitted shape may use no more
    bursts than the population's found, so it keeps only its largest."""
    rows = []
    for eda_us, _ in load("score")._recordings(RECORDINGS / "stimuli" / "faces"):
        first, second = np.array_split(eda_us, 2)
        if responds(first) and responds(second):
            usual = held_out(second, poral.Valve(), False)
            rows.append([usual, held_out(second, poral.fit(first, 4).shape, True, usual[1])])
    usual, own = np.transpose(rows, (1, 2, 0))
    print(
        f"faces: the first half's shape is likelier on the second in {np.sum(own[0] < usual[0])} "
        f"of {len(rows)} responders; median R2 with the slow noises off {np.median(own[2]):.3f}, "
        f"against the population's {np.median(usual[2]):.3f}"
    )


def main():
    warnings.filterwarnings("ignore", "too few clear responses")
    recovery()
    transfer()
    halves()


if __name__ == "__main__":
    main()
