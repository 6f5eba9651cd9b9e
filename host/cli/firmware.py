"""poral firmware: an image to flash."""

import argparse
from pathlib import Path

from poral.cli.options import add_device_options, device_settings
from poral.hil.boards import BOARDS
from poral.hil.image import build_image
from poral.reference.settings import PROFILES, Settings


def add_board_options(parser: argparse.ArgumentParser) -> None:
    """The device's options. From here on, a new group's option replaces one of the same name."""
    add_device_options(parser)
    parser.conflict_handler = "resolve"
    parser.add_argument_group("budget").add_argument(
        "--profile", choices=PROFILES, help="default: wearable, or tiny on the Uno"
    )


def board_settings(args: argparse.Namespace) -> Settings:
    args.profile = args.profile or (args.board and BOARDS[args.board].only_profile) or "wearable"
    return device_settings(args)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--board", required=True, choices=BOARDS)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="for the image and its sources (default: out/BOARD)"
    )
    add_board_options(parser)


def run(args: argparse.Namespace) -> int:
    settings = board_settings(args)
    image = build_image(BOARDS[args.board], settings, args.out or Path("out", args.board))
    print(
        f"Built {image.elf}, .hex and .bin: {settings.profile}, {settings.rate_hz:g} Hz. Flash it:"
    )
    print(f"    {image.flash_command()}")
    return 0
