"""poral hil: prove that a board or an emulator computes what the reference does."""

import argparse
import json
import signal
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from poral.cli.firmware import add_board_options, board_settings
from poral.cli.reading import add_read_options, read_options
from poral.hil.boards import BOARDS
from poral.hil.device import Device
from poral.hil.harness import Report, check, check_emulated
from poral.hil.image import build_image
from poral.hil.lines import open_port
from poral.hil.link import Link
from poral.hil.script import Step, recording_script, simulated_script
from poral.hil.tools import MissingTool
from poral.inputs import checked_source
from poral.reference.settings import Settings
from poral.reference.units import TICK_HZ, TICK_S, Flag

LOADED_PARAMS = "the image was built with other options, so this command's were sent over the line"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a recording (default: a simulated one)"
    )
    parser.add_argument("--board", choices=BOARDS, help="emulated, unless --port is given")
    parser.add_argument("--port", metavar="DEVICE", help="the serial port of a flashed board")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument(
        "--live", action="store_true", help="print what the board finds in its own ADC's signal"
    )
    add_board_options(parser)
    add_read_options(parser)  # its --rate serves for the device too


def run(args: argparse.Namespace) -> int:
    if not (args.board or args.port):
        raise ValueError("give --board to check an emulator, or --port to check a real board")
    if args.live and (args.file or args.json or not args.port):
        raise ValueError("--live reads a real board's ADC: it takes --port, and no FILE or --json")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # or the emulator would live on
    if args.file:
        from poral.readers import read

        recording = checked_source(read(args.file, **read_options(args)), None).recording
        args.rate = recording.rate_hz
    settings = board_settings(args)
    if args.live:
        watch(args.port, settings)
        return 0
    script = recording_script(recording.eda_us) if args.file else simulated_script(settings)
    size = recording.eda_us.size + 1 if args.file else None
    with tqdm(script, total=size, unit=" samples", delay=3, leave=False, disable=None) as steps:
        if args.port:
            report = check_real(args.port, args.board, settings, steps)
        else:
            report = check_emulated(BOARDS[args.board], settings, steps)
    print(json.dumps(asdict(report), indent=2) if args.json else describe(report))
    if report.mismatches:
        print(f"poral: first mismatch: {report.first_mismatch}", file=sys.stderr)
    return int(report.mismatches > 0)


def check_real(port: str, board: str | None, settings: Settings, steps: Iterable[Step]) -> Report:
    with open_port(port) as line:
        report = check(Link(line), settings, steps)
    if board:
        try:
            with tempfile.TemporaryDirectory() as folder:
                image = build_image(BOARDS[board], settings, Path(folder))
                report.flash_bytes = image.core_flash_bytes()
        except MissingTool as error:
            print(f"poral: flash was not measured: {error}", file=sys.stderr)
    return report


def describe(report: Report) -> str:
    lines = [
        f"{'FAIL' if report.mismatches else 'PASS'}: {report.samples:,} samples gave "
        f"{report.outputs:,} outputs and {report.bursts:,} bursts; "
        f"{report.mismatches:,} differ from the reference"
    ]
    if report.instructions_per_sample is not None:
        lines.append(
            f"a sample takes {report.instructions_per_sample:,.0f} instructions (emulated), "
            f"and at worst {report.worst_instructions:,}"
        )
    else:
        lines.append(
            f"a sample takes {report.microseconds_per_sample:,.0f} microseconds, "
            f"and at worst {report.worst_microseconds:,}"
        )
    stack = f"{report.stack_bytes:,} of stack" if report.stack_bytes else "an unmeasured stack"
    lines.append(f"RAM: {report.state_bytes:,} bytes of state and {stack}")
    if report.flash_bytes:
        lines.append(f"flash: {report.flash_bytes:,} bytes")
    if report.loaded_params:
        lines.append(LOADED_PARAMS)
    if report.retries:
        lines.append(f"{report.retries:,} requests had to be repeated")
    return "\n".join(lines)


def watch(port: str, settings: Settings) -> None:
    """Print a row for each burst, for each change of the flags, and once a second."""
    with open_port(port) as line:
        device = Device(Link(line), settings)
        if device.loaded_params:
            print(f"poral: {LOADED_PARAMS}", file=sys.stderr)
        print("time_s,tonic_us,burst_us,flags", flush=True)
        flags = 0
        for tick, (lost, output) in enumerate(device.live()):
            if lost:
                print(f"poral: {lost} outputs were lost on the line", file=sys.stderr)
            if output.burst_us_q20 or output.flags != flags or tick % TICK_HZ == 0:
                flags = output.flags
                time_s = output.sample / settings.rate_hz + output.burst_offset_q6 / 64 * TICK_S
                burst = f"{output.burst_us_q20 / 2**20:.3f}" if output.burst_us_q20 else ""
                reason = "+".join(str(flag.name).lower() for flag in Flag(flags))
                tonic_us = output.tonic_us_q20 / 2**20
                print(f"{time_s:.2f},{tonic_us:.3f},{burst},{reason}", flush=True)
