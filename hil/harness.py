"""Give a board and the integer model the same samples, and compare every output."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from poral.hil.boards import Board
from poral.hil.device import MAX_STEPS, Device
from poral.hil.image import Image, build_image
from poral.hil.lines import emulate, ticks_per_instruction
from poral.hil.link import Link
from poral.hil.script import Operation, Reference, Step
from poral.reference.integer.core import Output
from poral.reference.integer.period import Record
from poral.reference.settings import Settings


@dataclass
class Report:
    """Costs are those of `poral_push`: instructions on an emulator, time on a real board."""

    samples: int = 0
    outputs: int = 0
    bursts: int = 0
    mismatches: int = 0
    first_mismatch: str | None = None
    instructions_per_sample: float | None = None
    worst_instructions: int | None = None
    microseconds_per_sample: float | None = None
    worst_microseconds: float | None = None
    state_bytes: int = 0
    stack_bytes: int | None = None
    ram_bytes: int | None = None
    flash_bytes: int | None = None
    loaded_params: bool = False  # over the line, because the image was built with others
    retries: int = 0


def check_emulated(board: Board, settings: Settings, steps: Iterable[Step]) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        return check_image(build_image(board, settings, Path(folder)), settings, steps)


def check_image(image: Image, settings: Settings, steps: Iterable[Step]) -> Report:
    with emulate(image) as line:
        report = check(Link(line), settings, steps, image)
    report.flash_bytes = image.core_flash_bytes()
    return report


def check(
    link: Link, settings: Settings, steps: Iterable[Step], emulated: Image | None = None
) -> Report:
    device, reference = Device(link, settings), Reference(settings)
    report = Report(state_bytes=device.about.state_bytes, loaded_params=device.loaded_params)
    counter_hz = device.about.counter_hz
    unit_ticks = ticks_per_instruction(emulated, counter_hz) if emulated else counter_hz / 1e6
    pushes = total = worst = stack_bytes = 0
    remaining = iter(steps)
    while batch := list(islice(remaining, MAX_STEPS)):
        try:
            answer = device.run(batch)
        except OSError as error:
            wrong = f"; before that, {report.first_mismatch}" if report.mismatches else ""
            raise ConnectionError(f"after {report.samples} samples, {error}{wrong}") from error
        expected = [result for step in batch for result in reference.perform(step)]
        _compare(report, answer.results, expected)
        stack_bytes = max(stack_bytes, answer.stack_bytes)
        for step, ticks in zip(batch, answer.ticks, strict=True):
            report.samples += step.operation in (Operation.PUSH, Operation.PUSH_COUNTS)
            if step.operation == Operation.PUSH:
                cost = round(ticks / unit_ticks)
                pushes, total, worst = pushes + 1, total + cost, max(worst, cost)
    if report.outputs == report.mismatches == 0:
        raise ValueError("the recording is too short to give any output, so nothing was compared")
    costs = round(total / max(pushes, 1), 1), worst
    if emulated:
        report.instructions_per_sample, report.worst_instructions = costs
    else:
        report.microseconds_per_sample, report.worst_microseconds = costs
    if stack_bytes:
        report.stack_bytes, report.ram_bytes = stack_bytes, report.state_bytes + stack_bytes
    report.retries = link.retries
    return report


def _compare(report: Report, sent: list[Output | Record], expected: list[Output | Record]) -> None:
    for theirs, ours in zip_longest(sent, expected):
        if isinstance(ours, Output):
            report.outputs += 1
            report.bursts += ours.burst_us_q20 > 0
        if theirs != ours:
            report.mismatches += 1
            report.first_mismatch = report.first_mismatch or _difference(theirs, ours)


def _difference(theirs: Output | Record | None, ours: Output | Record | None) -> str:
    if theirs is None or ours is None or type(theirs) is not type(ours):
        return f"the board sent {_name(theirs)} where the reference has {_name(ours)}"
    fields = zip(ours._fields, theirs, ours, strict=True)
    field, their_value, our_value = next(entry for entry in fields if entry[1] != entry[2])
    return f"{_name(ours)}: {field} is {their_value} on the board and {our_value} in the reference"


def _name(result: Output | Record | None) -> str:
    if isinstance(result, Record):
        return f"the period from sample {result.first_sample}"
    return "nothing" if result is None else f"sample {result.sample}"
