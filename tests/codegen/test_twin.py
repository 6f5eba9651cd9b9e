"""The generated C and the integer model give the same bits."""

from dataclasses import asdict
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from native import all_settings, calls, play

import poral
from poral._native import ffi, lib
from poral.codegen import extension
from poral.engine import Engine
from poral.reference.integer.core import Core, Output
from poral.reference.integer.fixed import NO_SAMPLE
from poral.reference.settings import Settings


def play_in_c(engine, made, chunk):
    outputs = []
    for name, group in groupby(made, key=lambda call: call[0]):
        _, values, doubts = map(np.array, zip(*group, strict=True))
        if name == "gap":
            outputs += [
                row for n in values.tolist() for row in engine.run(np.empty(0), gap=n).tolist()
            ]
            continue
        raw = name == "counts"
        samples = values * 1.0 if raw else np.where(values == NO_SAMPLE, np.nan, values / 2**20)
        for start in range(0, samples.size, chunk):
            part = slice(start, start + chunk)
            outputs += engine.run(samples[part], doubts[part], raw=raw).tolist()
    return [Output(*row) for row in outputs]


def as_dict(struct):
    return {
        name: as_dict(struct[name]) if struct[name].dtype.names else struct[name].tolist()
        for name in struct.dtype.names
    }


def assert_same(core, engine, made, chunk):
    expected, found = play(core, made), play_in_c(engine, made, chunk)
    assert len(found) == len(expected)
    for tick, (got, wanted) in enumerate(zip(found, expected, strict=True)):
        assert got._asdict() == wanted._asdict(), f"at tick {tick}"
    assert as_dict(engine.state[0]) == asdict(core.state)
    return found


def test_the_extension_was_built_from_todays_templates():
    assert ffi.string(lib.SOURCE_SHA256).decode() == extension.digest(), "reinstall poral"


@settings(max_examples=400)
@given(st.data(), all_settings, st.sampled_from([1, 3, 64, 10**6]))
def test_every_output_and_the_whole_state_are_equal(data, chosen, chunk):
    made = data.draw(calls(chosen.rate_hz))
    cut = data.draw(st.integers(0, len(made)))  # so that the state is also compared mid-stream
    core, engine = Core(chosen), Engine(chosen)
    assert_same(core, engine, made[:cut], chunk)
    assert_same(core, engine, made[cut:], chunk)


@pytest.mark.parametrize("profile", ["tiny", "wearable", "offline"])
def test_a_real_recording_gives_the_same_bits(shared, profile):
    eda_us = poral.read(shared / "recordings/stress/speech_and_sums/s06.csv").eda_us[:2400]
    made = [("push", round(value * 2**20), False) for value in eda_us] + [("gap", 0, False)]
    found = assert_same(Core(Settings(profile)), Engine(Settings(profile)), made, 1000)
    assert sum(output.burst_us_q20 > 0 for output in found) > 20


@pytest.mark.parametrize("rate_hz", [1, 2.98, 4, 51.2])
def test_the_sample_counter_wraps_without_harm(rate_hz):
    eda_us = poral.simulate(60, rate_hz, bursts_per_min=12).eda_us
    plain, late = Engine(Settings(rate_hz=rate_hz)), Engine(Settings(rate_hz=rate_hz))
    start = 2**32 - eda_us.size // 2
    late.run(np.empty(0), gap=start)
    expected, found = plain.run(eda_us, gap=0), late.run(eda_us, gap=0)
    assert found["sample"][-1] < found["sample"][0]
    assert expected["burst_us_q20"].any()
    expected["sample"] += np.uint32(start)
    assert found.tolist() == expected.tolist()
