"""The command line. A command is a module with `add_arguments(parser)` and `run(args)`."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from poral.reference import VERSION

COMMANDS = {
    "analyze": "find the bursts in recordings, and write tables and figures",
    "fit": "learn a person's response shape",
    "dcm": "count spontaneous fluctuations with Bach's dynamic causal model",
    "simulate": "write a recording with known bursts",
    "generate": "write the C library",
    "firmware": "build an image for a board",
    "hil": "check that a board or an emulator gives the reference's bits",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    parser = argparse.ArgumentParser(
        prog="poral", description="Bursts of sympathetic nerve activity from skin conductance."
    )
    parser.add_argument("--version", action="version", version=f"poral {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # importing only this one keeps start-up short
            module = importlib.import_module(f"poral.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    try:
        return int(args.run(args))
    except (ValueError, OSError, ImportError) as error:
        print(f"poral: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
