"""poral generate"""

import argparse
from pathlib import Path

from poral.cli.options import add_device_options, device_settings
from poral.codegen.library import render
from poral.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the library's folder"
    )
    parser.add_argument(
        "--prefix", default="poral", help="of every C symbol and both files (default: %(default)s)"
    )
    add_device_options(parser)


def run(args: argparse.Namespace) -> int:
    settings = device_settings(args)
    for name, text in render(settings, args.prefix).items():
        write_atomically(args.out / name, text)
    source = args.out / "src" / args.prefix
    print(f"{source}.c and {source}.h: {settings.profile}, for input at {settings.rate_hz:g} Hz")
    return 0
