"""The options of every command that reads a recording."""

import argparse
from typing import Any


def add_read_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading (only for what the file does not say)")
    group.add_argument("--rate", type=float, metavar="HZ", help="the sampling rate")
    group.add_argument("--channel", help="the conductance channel: its name, or its number from 1")
    group.add_argument("--unit", help="its unit: uS, nS, mS, S, ohm, kohm or Mohm")


def read_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for `poral.read`."""
    return {"rate_hz": args.rate, "channel": args.channel, "unit": args.unit}
