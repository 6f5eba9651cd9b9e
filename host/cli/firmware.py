"""poral firmware: an image to flash."""

import argparse
from pathlib import Path

from poral.cli.options import add_device_options, device_settings
from poral.hil.boards import BOARDS
from poral.hil.image import build_image


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--board", required=True, choices=BOARDS)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="for the image and its sources (default: out/BOARD)"
    )
    add_device_options(parser)
    parser.set_defaults(profile=None)


def run(args: argparse.Namespace) -> int:
    board = BOARDS[args.board]
    args.profile = args.profile or board.profile
    image = build_image(board, device_settings(args), args.out or Path("out", board.name))
    print(f"Built {image.elf}, .hex and .bin: {args.profile} for the {board.name}. To flash it:")
    print(f"    {image.flash_command()}")
    return 0
