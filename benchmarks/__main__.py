"""The headline figures, beside the peers in the same run: `make bench`.

Needs the yardstick, and `pip install cvxeda ledapy neurokit2`.
"""

import argparse
import warnings

from benchmarks.yardstick import RECORDINGS, load

OURS = ("poral", "poral-wearable", "poral-tiny")
PEERS = ("cvxeda", "cvxeda-sparse", "cvxeda-tuned", "ledalab", "neurokit")


def show(name, peer, ours, form=".3f"):
    cells = [" " * 10 if value is None else f"{value:10{form}}" for value in (peer, *ours)]
    print(f"{name:34}", *cells, flush=True)


def bursts(score, seed):
    found = {name: score.score_bursts(score.METHODS[name], 30, seed) for name in OURS + PEERS}
    for figure in found["poral"]:
        ours, kind = [found[name][figure] for name in OURS], figure.split(".")[1]
        if kind == "f1":  # a peer gets the best amplitude threshold, chosen with the truth in hand
            best = max(found[name][f"{figure}_best_cut"] for name in PEERS)
            show(figure, best, ours)
            show("  errors, over the best peer's", 1, [(1 - f1) / (1 - best) for f1 in ours], ".2f")
        elif kind in ("scale", "delay_s"):
            show(figure, None, ours, ".2f")
        elif figure in ("mean.size_error", "quiet.false_per_min"):
            show(figure, min(found[name][figure] for name in PEERS), ours)


def real(score):
    for task in (score.score_stimuli, score.score_stress):
        found = {name: task(score.METHODS[name], RECORDINGS) for name in OURS + PEERS}
        for figure in found["poral"]:
            show(figure, max(found[n][figure] for n in PEERS), [found[n][figure] for n in OURS])
    found = {
        name: score.score_artefacts(flags, RECORDINGS) for name, flags in score.FLAGGERS.items()
    }
    for figure, rules in found["rules"].items():
        show(figure, rules, [found[name][figure] for name in OURS])


def plain_to_see(score):
    from benchmarks import plain

    recordings = plain.marked_recordings(1)
    faults = [
        plain.faults(recordings, [score.METHODS[n](r.eda_us, 4) for r in recordings]) for n in OURS
    ]
    show("bursts a minute of falling limb", None, [limbs for limbs, _ in faults], ".2f")
    show("plain responses without just one", None, [share for _, share in faults], ".2f")


def speed(score, seed):
    found = {name: score.score_speed(score.METHODS[name], seed) for name in OURS + PEERS}
    for figure in found["poral"]:
        best = min(found[name][figure] for name in PEERS)
        show(figure, best, [found[name][figure] for name in OURS], ".0f")
        show("  times faster", 1, [best / found[name][figure] for name in OURS], ".1f")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2)
    seed, score = parser.parse_args().seed, load("score")
    warnings.simplefilter("ignore")
    print(f"{'':34}", *(f"{name:>10}" for name in ("best peer", "offline", "wearable", "tiny")))
    speed(score, seed)
    bursts(score, seed)
    real(score)
    plain_to_see(score)


if __name__ == "__main__":
    main()
