"""The options that several commands share."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from poral.person import Person, settings_for
from poral.reference.model import MODELS
from poral.reference.sensor import SENSORS, parse_sensor
from poral.reference.settings import CONTACT_FLOOR_US, MIN_AMPLITUDE_US, PROFILES, Settings
from poral.reference.units import TICK_HZ


def add_model_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--model", choices=MODELS, help=f"the response's model (default: {default})"
    )


def add_contact_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--contact-floor",
        type=float,
        default=CONTACT_FLOOR_US,
        metavar="US",
        help="under this, the sensor is off the skin (default: %(default)s)",
    )


def add_analysis_options(parser: argparse.ArgumentParser, profile: str = "offline") -> None:
    parser.add_argument(
        "--profile", choices=PROFILES, default=profile, help="the budget (default: %(default)s)"
    )
    add_model_option(parser, "valve; an offline analysis takes the likelier")
    parser.add_argument("--params", type=Path, metavar="JSON", help="a person, from `poral fit`")
    parser.add_argument(
        "--min-amplitude",
        type=float,
        default=MIN_AMPLITUDE_US,
        metavar="US",
        help="the smallest burst to report (default: %(default)s)",
    )
    add_contact_option(parser)


def analysis_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `analyze`, checked once here rather than for each file."""
    options = {
        "profile": args.profile,
        "model": args.model,
        "params": Person.load(args.params) if args.params else None,
        "min_amplitude_us": args.min_amplitude,
        "contact_floor_us": args.contact_floor,
    }
    settings_for(rate_hz=TICK_HZ, **options)
    return options


def add_device_options(parser: argparse.ArgumentParser) -> None:
    add_analysis_options(parser, "wearable")
    parser.add_argument(
        "--rate", type=float, metavar="HZ", help=f"input samples a second (default: {TICK_HZ})"
    )
    parser.add_argument(
        "--sensor",
        default="grove",
        help=f"for raw counts: {', '.join(SENSORS)}, or constants such as "
        "a=25,b=0,d=0,e=4096,low=1,high=4094 (default: %(default)s)",
    )


def device_settings(args: argparse.Namespace) -> Settings:
    rate_hz = float(TICK_HZ if args.rate is None else args.rate)
    settings = settings_for(rate_hz=rate_hz, **analysis_options(args))
    return replace(settings, sensor=parse_sensor(args.sensor))
