"""Requests and their replies over a line that may drop, spoil or repeat frames."""

import struct
import time
import zlib
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from cobs import cobs

from poral.hil.lines import Line

DONE = 0x80  # the kind of a request's last reply
TIMEOUT_S = 1.0
TRIES = 8  # in a row that bring nothing new; an Uno's boot loader swallows the first two
LONGEST_FRAME = 256
MOST_REPLIES = 8192

_HEAD = struct.Struct("<BBH")


class Reply(NamedTuple):
    sequence: int
    kind: int
    place: int  # among the replies to one request
    payload: bytes


def encode(body: bytes) -> bytes:
    return bytes(cobs.encode(body + struct.pack("<I", zlib.crc32(body)))) + b"\0"


def decode(frame: bytes) -> bytes | None:
    """The body, or None if the frame (without its zero) is not sound."""
    try:
        data: bytes = cobs.decode(frame)
    except cobs.DecodeError:
        return None
    return data[:-4] if data[-4:] == struct.pack("<I", zlib.crc32(data[:-4])) else None


class Link:
    def __init__(self, line: Line, timeout_s: float = TIMEOUT_S) -> None:
        self.retries = 0
        self._line, self._timeout_s = line, timeout_s
        self._sequence = 0
        self._frames: deque[bytes] = deque()
        self._partial = b""
        self._heard = 0  # bytes since the last sound frame

    def ask(self, command: int, payload: bytes = b"") -> list[Reply]:
        """Every reply, in order, asking again until none is missing."""
        self._sequence = (self._sequence + 1) % 256
        request = b"\0" + encode(bytes([self._sequence, command]) + payload)
        replies: dict[int, Reply] = {}
        in_vain = 0
        while in_vain < TRIES:
            known = len(replies)
            self._line.write(request)
            for reply in self.listen(self._timeout_s):
                if reply.kind == DONE and reply.payload != b"\0":
                    return [reply]  # a refusal, such as after a reset, voids what came before
                if reply.place > MOST_REPLIES:
                    raise ConnectionError("the board's answer does not end")
                replies[reply.place] = reply
                if reply.kind == DONE:
                    if all(place in replies for place in range(reply.place)):
                        return [replies[place] for place in range(reply.place + 1)]
                    break
            in_vain = 0 if len(replies) > known else in_vain + 1
            self.retries += 1
        raise TimeoutError(self._diagnosis(bool(replies)))

    def listen(self, timeout_s: float) -> Iterator[Reply]:
        """Replies to the last request, until no new one has come for `timeout_s`."""
        deadline_s, last = time.monotonic() + timeout_s, None
        while self._frames or time.monotonic() < deadline_s:
            if not self._frames:
                self._receive()
            elif (body := decode(self._frames.popleft())) and len(body) > _HEAD.size:
                self._heard = 0
                sequence, kind, place = _HEAD.unpack_from(body)
                is_new = last is None or 0 < (place - last) % 2**16 < 2**15
                # A line that echoes returns requests, whose commands are all under DONE.
                if sequence == self._sequence and kind >= DONE and is_new:
                    last = place
                    yield Reply(sequence, kind, place, body[_HEAD.size :])
                    deadline_s = time.monotonic() + timeout_s

    def _receive(self) -> None:
        data = self._line.read()
        self._heard += len(data)
        *frames, partial = (self._partial + data).split(b"\0")
        self._frames.extend(frames)
        self._partial = partial[-LONGEST_FRAME:]

    def _diagnosis(self, began: bool) -> str:
        if began:
            return f"the board's answer was still incomplete after {TRIES} more tries"
        if self._heard:
            return (
                f"the board sent {self._heard} bytes but no answer in {TRIES} tries: "
                "is it running poral's firmware, at 115200 baud?"
            )
        return f"the board did not answer in {TRIES} tries of {self._timeout_s:g} s"
