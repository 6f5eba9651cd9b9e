"""The real application, behind a line that misbehaves."""

import struct
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from poral.hil.device import Command, Kind
from poral.hil.harness import check
from poral.hil.lines import open_process
from poral.hil.link import DONE, Link, decode, encode
from poral.hil.script import recording_script
from poral.reference.model import ThirdOrder, Valve
from poral.reference.settings import Settings
from poral.reference.simulate import simulate

SETTINGS = Settings(profile="wearable")
SCRIPT = list(recording_script(simulate(90, seed=3).eda_us))


def untouched(frame):
    return frame


class FaultyLine:
    """Passes each frame, with its final zero, through a function."""

    def __init__(self, line, outward=untouched, inward=untouched):
        self.line, self.outward, self.inward = line, outward, inward
        self.partial = b""

    def write(self, data):
        self.line.write(b"\0" + self.outward(data[1:]))

    def read(self):
        *frames, self.partial = (self.partial + self.line.read()).split(b"\0")
        return b"".join(self.inward(frame + b"\0") if frame else b"\0" for frame in frames)


@contextmanager
def started(application):
    """A line on which the program has answered once, so that short timeouts are fair."""
    with open_process([application]) as line:
        Link(line).ask(0)
        yield line


def check_through(application, settings=SETTINGS, **faults):
    with started(application) as line:
        return check(Link(FaultyLine(line, **faults), timeout_s=0.1), settings, SCRIPT)


def sometimes(fault, share):
    rng = np.random.default_rng(0)
    return lambda frame: fault(frame, rng) if rng.random() < share else frame


def after(sequence, fault):
    return lambda frame: fault(frame) if decode(frame[:-1])[0] > sequence else frame


def rewriting(change):
    """A board that is wrong, on a line that is sound."""
    return lambda frame: encode(change(decode(frame[:-1])))


def flip_bit(frame, rng):
    return (int.from_bytes(frame) ^ 1 << int(rng.integers(8 * len(frame)))).to_bytes(len(frame))


FAULTS = {
    "dropped": lambda frame, rng: b"",
    "corrupt": flip_bit,
    "cut short": lambda frame, rng: frame[: rng.integers(len(frame))],
    "repeated": lambda frame, rng: frame * 2,
    "after noise": lambda frame, rng: rng.bytes(40) + frame,
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("way", "share"), [("outward", 0.25), ("inward", 0.05)])
def test_a_bad_line_costs_only_retries(application, fault, way, share):
    report = check_through(application, **{way: sometimes(FAULTS[fault], share)})
    assert (report.samples, report.outputs, report.mismatches) == (360, 360, 0)
    assert report.retries > 0 or fault == "repeated"


def test_a_stalled_board_is_an_error(application):
    with pytest.raises(ConnectionError, match="after 72 samples, the board did not answer"):
        check_through(application, outward=after(5, lambda frame: b""))


def test_a_reply_that_never_arrives_is_an_error(application):
    def lose_one(frame):
        return b"" if decode(frame[:-1])[:4] == bytes([6, Kind.OUTPUT, 9, 0]) else frame

    with pytest.raises(ConnectionError, match="still incomplete"):
        check_through(application, inward=lose_one)


def test_a_reset_is_an_error(application):
    with started(application) as first, started(application) as second:
        line = FaultyLine(first)

        def reset(frame):
            line.line = second
            second.write(frame)
            return b""

        line.outward = after(5, reset)
        with pytest.raises(ConnectionError, match="after 72 samples, the board was reset"):
            check(Link(line), SETTINGS, SCRIPT)


def test_an_emulator_that_stops_gives_its_last_words():
    with (
        open_process(["sh", "-c", "echo out of luck >&2"]) as line,
        pytest.raises(ConnectionError, match="out of luck"),
    ):
        check(Link(line), SETTINGS, SCRIPT)


@pytest.mark.parametrize("command", [["yes", "hello"], ["cat"]], ids=["babbles", "echoes"])
def test_other_firmware_is_an_error(command):
    with open_process(command) as line, pytest.raises(TimeoutError, match="poral's firmware"):
        check(Link(line, timeout_s=0.05), SETTINGS, SCRIPT)


def test_an_endless_answer_is_an_error():
    class Endless:
        place = 0

        def write(self, data):
            pass

        def read(self):
            self.place += 1
            return encode(struct.pack("<BBHB", 1, Kind.OUTPUT, self.place % 2**16, 0))

    with pytest.raises(ConnectionError, match="does not end"):
        Link(Endless()).ask(Command.HELLO)


def test_a_mismatch_names_the_first_sample_and_field(application):
    def off_by_one(body):
        wrong = body[1] == Kind.OUTPUT and body[4:8] in (b"\x64\0\0\0", b"\xc8\0\0\0")
        return body[:12] + bytes([body[12] ^ 1]) + body[13:] if wrong else body

    report = check_through(application, inward=rewriting(off_by_one))
    assert report.mismatches == 2
    assert report.first_mismatch.startswith("sample 100: tonic_us_q20 is ")


def test_a_board_that_sends_no_outputs_fails(application):
    def hide(body):
        return body[:1] + b"\xff" + body[2:] if body[1] == Kind.OUTPUT else body

    report = check_through(application, inward=rewriting(hide))
    assert report.mismatches >= 360
    assert report.first_mismatch == "the board sent nothing where the reference has sample 0"


def test_a_newer_protocol_is_refused_by_name(application):
    def newer(body):
        return body[:4] + b"\2" + body[5:] if body[1] == Kind.ABOUT else body

    with pytest.raises(ValueError, match="version 2 of the protocol"):
        check_through(application, inward=rewriting(newer))


def test_another_build_is_named(application):
    with pytest.raises(ValueError, match="built with --profile wearable --model valve, not"):
        check_through(application, replace(SETTINGS, shape=ThirdOrder()))


def test_a_persons_parameters_go_over_the_line(application):
    assert not check_through(application).loaded_params
    report = check_through(application, replace(SETTINGS, shape=Valve(1.5, 4, 60), rate_hz=8))
    assert (report.loaded_params, report.outputs, report.mismatches) == (True, 180, 0)


def test_damaged_parameters_are_refused_by_the_board(application):
    def damage(body):
        return body[:30] + bytes([body[30] ^ 1]) + body[31:] if body[1] == Command.START else body

    with pytest.raises(ConnectionError, match="refused the parameters: the CRC"):
        check_through(application, replace(SETTINGS, rate_hz=8), outward=rewriting(damage))


def test_a_skipped_request_is_refused(application):
    with open_process([application]) as line:
        link = Link(line)
        link.ask(Command.START)
        link.ask(Command.HELLO)
        assert link.ask(Command.RUN) == [(3, DONE, 0, b"\x41")]
