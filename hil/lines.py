"""Serial lines: to a real board, or to an emulator through its standard streams."""

import os
import select
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

import serial

from poral.hil.boards import AVR
from poral.hil.image import Image
from poral.hil.tools import MissingTool, find_tool, run_tool

BAUD = 115200
POLL_S = 0.02
QEMU_SHIFT = 9  # an instruction takes 2^9 ns: many ticks of any counter, so counts are exact
SIMAVR_CYCLES = 8  # that an instruction takes when they are counted; the Uno's counter has 64
UNO_HZ = 16e6


class Line(Protocol):
    def write(self, data: bytes) -> None: ...

    def read(self) -> bytes:
        """Whatever has come, waiting at most POLL_S for the first byte."""


@dataclass
class SerialLine:
    port: serial.Serial

    def write(self, data: bytes) -> None:
        self.port.write(data)

    def read(self) -> bytes:
        return self.port.read(max(self.port.in_waiting, 1))


@contextmanager
def open_port(device: str) -> Iterator[Line]:
    with serial.Serial(device, BAUD, timeout=POLL_S, write_timeout=2, exclusive=True) as port:
        yield SerialLine(port)


@dataclass
class ProcessLine:
    process: subprocess.Popen[bytes]
    errors: IO[bytes]

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.write(data)
        except BrokenPipeError:
            raise self._ended() from None

    def read(self) -> bytes:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], POLL_S)[0]:
            return b""
        data = os.read(self.process.stdout.fileno(), 65536)
        if not data:
            raise self._ended()
        return data

    def _ended(self) -> ConnectionError:
        self.errors.seek(0)
        said = self.errors.read().decode(errors="replace").strip()
        return ConnectionError(f"the emulator stopped: {said or 'it did not say why'}")


@contextmanager
def open_process(command: Sequence[str | Path]) -> Iterator[Line]:
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=errors) as process,
    ):
        try:
            yield ProcessLine(process, errors)
        finally:
            process.kill()


def build_simavr(folder: Path) -> Path:
    """simavr's own program has no serial input and no ADC, so drive its library instead."""
    packages, program = "gcc libsimavr-dev libelf-dev", folder / "simavr-uno"
    try:
        source = Path(__file__).with_name("simavr.c")
        run_tool("cc", packages, "-O2", source, "-lsimavr", "-o", program)
    except ChildProcessError as error:
        if "No such file" in str(error):
            raise MissingTool("simavr's library", packages) from None
        raise
    return program


def emulate(image: Image) -> AbstractContextManager[Line]:
    """Run the image with a clock that counts instructions."""
    board = image.board
    if board.toolchain is AVR:
        return open_process([build_simavr(image.folder), image.elf, str(SIMAVR_CYCLES)])
    if board.qemu is None:
        raise ValueError(f"there is no emulator for the {board.name}: flash it and give --port")
    return open_process(
        [
            find_tool(board.qemu.program, board.qemu.package),
            *("-machine", board.qemu.machine, "-icount", f"shift={QEMU_SHIFT}"),
            *("-display", "none", "-monitor", "none", "-nic", "none", "-kernel", image.elf),
            *("-chardev", "stdio,id=line,signal=off", "-serial", "chardev:line"),
        ]
    )


def ticks_per_instruction(image: Image, counter_hz: int) -> float:
    """Of the board's counter, under `emulate`."""
    qemu = image.board.qemu
    if qemu is None:
        return SIMAVR_CYCLES * counter_hz / UNO_HZ
    return float(2**QEMU_SHIFT) * (1 if qemu.counts_ns else counter_hz / 1e9)
