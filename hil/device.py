"""The host's side of the protocol. firmware/app.c is the other."""

import struct
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from poral.hil.link import Link
from poral.hil.script import Step
from poral.reference import packing
from poral.reference.integer.core import Output
from poral.reference.integer.period import RECORD_BYTES, Record
from poral.reference.model import MODELS
from poral.reference.settings import PROFILES, Settings

PROTOCOL_VERSION = 1
MAX_STEPS = 24  # in one request
SUSPECT_BIT = 0x80
STACK_OVERFLOW = 2**32 - 1
LIVE_SILENCE_S = 60  # longer than any profile holds an output back


class Command(IntEnum):
    HELLO = 1
    START = 2
    RUN = 3
    LIVE = 4


class Kind(IntEnum):
    ABOUT = 0x81
    OUTPUT = 0x82
    COSTS = 0x83
    STACK = 0x84
    PERIOD = 0x85


REFUSALS = {
    **{
        status: f"the board refused the parameters: {meaning}"
        for status, meaning in enumerate(packing.LOAD_STATUSES.values())
    },
    0x40: "the board was reset",
    0x41: "the board lost its place in the sequence: is another program using the port?",
    0x42: "the board did not understand the request",
    0x43: "the board has no ADC that answers",
}


class About(NamedTuple):
    version: int
    target_id: int
    params_id: int
    state_bytes: int
    counter_hz: int
    idle_ticks: int  # what measuring nothing takes


class Answer(NamedTuple):
    results: list[Output | Record]  # in the order in which they were made
    ticks: list[int]  # of the board's counter, for each step
    stack_bytes: int  # 0 if the firmware does not measure it


class Device:
    """A board that has been checked against `settings` and started with them."""

    def __init__(self, link: Link, settings: Settings) -> None:
        self._link, self._rate_hz = link, settings.rate_hz
        about = b"".join(payload for _, payload in self._ask(Command.HELLO))
        version = int.from_bytes(about[:4], "little")
        if version != PROTOCOL_VERSION:
            raise ValueError(
                f"the board speaks version {version} of the protocol, and this poral version "
                f"{PROTOCOL_VERSION}: build and flash it again"
            )
        self.about = About(*_unpack("<6I", about))
        _require_target(self.about.target_id, settings)
        # Parameters that the image claims to hold are not sent, so that they are checked too.
        packed = packing.pack(settings)
        self.loaded_params = packing.params_id(packed) != self.about.params_id
        self._ask(Command.START, packed if self.loaded_params else b"")

    def run(self, steps: Sequence[Step]) -> Answer:
        request = b"".join(
            struct.pack("<BI", step.operation | SUSPECT_BIT * step.suspect, step.value % 2**32)
            for step in steps
        )
        results: list[Output | Record] = []
        ticks: list[int] = []
        stack_bytes = 0
        for kind, payload in self._ask(Command.RUN, request):
            if kind == Kind.OUTPUT:
                results.append(_output(payload))
            elif kind == Kind.PERIOD:
                _unpack(f"{RECORD_BYTES}x", payload)
                results.append(Record.unpack(payload))
            elif kind == Kind.COSTS:
                ticks += _unpack(f"<{len(payload) // 4}I", payload)
            elif kind == Kind.STACK:
                (stack_bytes,) = _unpack("<I", payload)
        if stack_bytes == STACK_OVERFLOW:
            raise ConnectionError("the board's stack overflowed")
        if len(ticks) != len(steps):
            raise ConnectionError(f"the board ran {len(ticks)} steps of {len(steps)}")
        return Answer(results, [count - self.about.idle_ticks for count in ticks], stack_bytes)

    def live(self) -> Iterator[tuple[int, Output]]:
        """Outputs from the board's own ADC, each with how many were lost on the line before it."""
        interval = round(self.about.counter_hz / self._rate_hz)
        self._ask(Command.LIVE, struct.pack("<I", interval))
        place = 0
        for reply in self._link.listen(LIVE_SILENCE_S):
            if reply.kind == Kind.OUTPUT:
                yield (reply.place - place - 1) % 2**16, _output(reply.payload)
                place = reply.place
        raise TimeoutError(f"the board has been silent for {LIVE_SILENCE_S} s: was it reset?")

    def _ask(self, command: Command, payload: bytes = b"") -> list[tuple[int, bytes]]:
        *replies, done = self._link.ask(command, payload)
        if status := done.payload[0]:
            raise ConnectionError(REFUSALS.get(status, f"the board refused with status {status}"))
        return [(reply.kind, reply.payload) for reply in replies]


def _unpack(layout: str, payload: bytes) -> tuple[int, ...]:
    if len(payload) != struct.calcsize(layout):
        raise ConnectionError(
            f"a reply has {len(payload)} bytes where the protocol has {struct.calcsize(layout)}"
        )
    return struct.unpack(layout, payload)


def _output(payload: bytes) -> Output:
    return Output(*_unpack("<I6ibB", payload))


def _require_target(target_id: int, settings: Settings) -> None:
    if target_id != packing.target_id(settings.profile, settings.shape.name):
        names = {
            packing.target_id(profile, model): f"--profile {profile} --model {model}"
            for profile in PROFILES
            for model in MODELS
        }
        raise ValueError(
            f"the board was built with {names.get(target_id, 'an unknown profile or model')}, not "
            f"--profile {settings.profile} --model {settings.shape.name}"
        )
