import struct
import zlib

import numpy as np
import pytest
from device_support import native_application
from native import feed

from poral.hil.device import Command, Kind
from poral.hil.link import DONE, decode, encode
from poral.reference import packing
from poral.reference.model import MODELS
from poral.reference.params import quantise
from poral.reference.settings import Settings


def bodies(rng, count, longest):
    """With no zeros, with a few, and with little else."""
    for size in rng.integers(1, longest + 1, count):
        kept = rng.random(size) >= rng.choice([0, 0.02, 0.9])
        yield (rng.integers(1, 256, size) * kept).astype("u1").tobytes()


def counted(items):
    return b"".join(struct.pack("I", len(item)) + item for item in items)


def spoil(rng, frame):
    start = rng.integers(len(frame))
    return frame[:start] + rng.bytes(rng.integers(3)) + frame[start + rng.integers(3) :]


def test_c_sends_what_the_cobs_library_does(probe):
    sent = [*bodies(np.random.default_rng(0), 2000, 249), b"\1" * 249]
    assert probe(counted(sent), "send") == b"".join(map(encode, sent))


@pytest.mark.parametrize("capacity", [5, 64, 258, 600])
def test_the_fuzzed_decoder_takes_exactly_the_sound_frames_that_fit(probe, capacity):
    rng = np.random.default_rng(capacity)
    frames = [encode(body) for body in bodies(rng, 4000, capacity + 20)]
    stream = b"".join(spoil(rng, frame) if rng.random() < 0.5 else frame for frame in frames)
    stream += rng.bytes(100_000) + b"\xff" * 70_000 + b"\0" + encode(b"\7")
    sound = [decode(frame) for frame in stream.split(b"\0")[:-1]]
    expected = [body for body in sound if body and len(body) + 4 <= capacity]
    assert probe(stream, "receive", str(capacity)) == counted(expected)
    assert len(expected) > 50


def wild_params(rng, settings):
    """Bytes that pass the loader, with values that no person or sensor would give."""
    values = []
    for member in packing.members(quantise(settings)):
        low, high = member.range or (-(2**31), 2**31 - 1)
        for value in member.values:
            wild = rng.choice([low, high, rng.integers(low, high + 1)])
            values.append(wild if rng.random() < 0.15 else value)
    body = packing.pack(settings)[:16] + np.array(values, "<i4").tobytes()
    return body + struct.pack("<I", zlib.crc32(body))


@pytest.mark.parametrize(("profile", "model"), [("tiny", "valve"), ("wearable", "third_order")])
def test_the_fuzzed_application_answers_every_request(tmp_path, profile, model):
    rng = np.random.default_rng(1)
    settings = Settings(profile=profile, shape=MODELS[model]())
    requests = []
    for _ in range(150):
        requests.append(bytes([0, Command.START]) + wild_params(rng, settings))
        for sequence in range(1, 7):
            steps = np.zeros(24, [("operation", "u1"), ("value", "<i4")])
            steps["operation"] = rng.choice([1] * 60 + [0x81, 2, 2, 3, 4, 5, 255], 24)
            steps["value"] = (3 << 20) + (rng.integers(-(2**30), 2**30, 24) >> rng.integers(20))
            requests.append(bytes([sequence, Command.RUN]) + steps.tobytes())
        requests += [rng.bytes(1) + bytes([n]) + rng.bytes(rng.integers(100)) for n in range(6)]
    sent = feed(native_application(settings, tmp_path), b"".join(map(encode, requests)))
    replies = [decode(frame) for frame in sent.split(b"\0") if frame]
    assert [reply[0] for reply in replies if reply[1] == DONE] == [body[0] for body in requests]
    assert sum(reply[1] == Kind.OUTPUT for reply in replies) > 1000
