"""`poral dcm`."""

import argparse
from functools import partial
from pathlib import Path

from poral.cli.analyze import add_study_options, run_study
from poral.cli.options import add_contact_option
from poral.person import Person
from poral.spontaneous import THRESHOLD_US, checked_shape, dcm


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser)
    parser.add_argument(
        "--params",
        type=Path,
        metavar="JSON",
        help="a person, from `poral fit --model third_order` (default: the paper's response)",
    )
    parser.add_argument(
        "--min-amplitude",
        type=float,
        default=THRESHOLD_US,
        metavar="US",
        help="the smallest burst to count (default: %(default)s)",
    )
    add_contact_option(parser)


def run(args: argparse.Namespace) -> int:
    options = {
        "params": Person.load(args.params) if args.params else None,
        "min_amplitude_us": args.min_amplitude,
        "contact_floor_us": args.contact_floor,
    }
    checked_shape(**options)  # once here, rather than for each file
    return run_study(args, partial(dcm, **options))
