"""poral fit"""

import argparse
import warnings
from pathlib import Path

from poral.cli.options import add_contact_option, add_model_option
from poral.cli.reading import add_read_options, read_options
from poral.fitting import fit
from poral.readers import find_recordings, read


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="of one person")
    parser.add_argument("--out", type=Path, required=True, metavar="JSON", help="for --params")
    add_model_option(parser, "the likelier")
    parser.add_argument(
        "--method",
        choices=["default", "paper"],
        default="default",
        help="paper is bayesianEDA as published",
    )
    add_contact_option(parser)
    add_read_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.out.suffix.lower() != ".json":  # so that a slip cannot replace a recording
        raise ValueError(f"--out must name a .json file, not {args.out}")
    recordings = [read(found, **read_options(args)) for found in find_recordings(args.files)]
    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always", UserWarning)
        person = fit(
            recordings, model=args.model, method=args.method, contact_floor_us=args.contact_floor
        )
    person.save(args.out)
    print(f"{args.out}: {person.shape}; R2 {person.r_squared:.3f}")
    for remark in remarks:
        print(remark.message)
    return 0
