"""poral simulate"""

import argparse
from pathlib import Path

import numpy as np

from poral.cli.options import add_model_option
from poral.files import open_atomically
from poral.person import population_shape
from poral.reference.simulate import simulate
from poral.reference.units import TICK_HZ, Floats


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="CSV",
        help="the recording; its true bursts go beside it, in NAME.bursts.csv",
    )
    add_model_option(parser, "valve")
    for option, metavar, default, meaning in (
        ("--duration", "S", 300.0, "its length"),
        ("--rate", "HZ", float(TICK_HZ), "samples a second"),
        ("--bursts-per-min", "N", 6.0, "their mean rate"),
        ("--noise", "US", 0.005, "the SD of white noise"),
        ("--seed", "N", 0, "the same seed gives the same skin"),
    ):
        text = f"{meaning} (default: {default:g})"
        parser.add_argument(option, type=type(default), default=default, metavar=metavar, help=text)


def _write(path: Path, header: str, *columns: Floats) -> None:
    with open_atomically(path) as file:
        np.savetxt(file, np.column_stack(columns), "%.6f", ",", header=header, comments="")


def run(args: argparse.Namespace) -> int:
    if args.out.exists() and not args.out.with_suffix(".bursts.csv").exists():
        raise ValueError(f"{args.out} is not a simulation and would be replaced")
    made = simulate(
        args.duration,
        args.rate,
        model=population_shape(args.model),
        bursts_per_min=args.bursts_per_min,
        noise_us=args.noise,
        seed=args.seed,
    )
    truth = args.out.with_suffix(".bursts.csv")
    _write(args.out, "time_s,eda_us", np.arange(made.eda_us.size) / args.rate, made.eda_us)
    _write(truth, "time_s,amplitude_us", made.burst_times_s, made.burst_amplitudes_us)
    print(f"{args.out}: {args.duration:g} s, with the {made.burst_times_s.size} bursts in {truth}")
    return 0
