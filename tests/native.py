"""What the tests of C share: strategies for the core's input, and builds with the sanitizers."""

import math
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from poral.codegen.library import sources
from poral.reference.integer.fixed import NO_SAMPLE
from poral.reference.model import ThirdOrder, Valve
from poral.reference.sensor import SENSORS
from poral.reference.settings import PROFILES, Settings

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
SANITIZE = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def compile_c(*arguments, compiler="cc", cwd=None):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    done = subprocess.run([compiler, *arguments], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr


def checked_program(folder, chosen, *flags):
    """The library with codegen/driver.c around it."""
    for name, text in sources(chosen).items():
        (folder / name).write_text(text)
    driver = Path(__file__).parent / "codegen" / "driver.c"
    compile_c(*flags, f"-I{folder}", driver, folder / "poral.c", "-o", folder / "run")
    return folder / "run"


def feed(program, data, *arguments):
    done = subprocess.run([program, *arguments], input=data, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def run_program(path, params, rows):
    given = (
        np.array(params).astype(np.int32).tobytes() + np.asarray(rows).astype(np.int32).tobytes()
    )
    return [tuple(map(int, line.split())) for line in feed(path, given).splitlines()]


def between(low, high):
    """Log-uniform, with both ends as likely as the middle."""
    inner = st.floats(math.log(low), math.log(high)).map(lambda x: min(max(math.exp(x), low), high))
    return st.sampled_from([low, high]) | inner


@st.composite
def valves(draw):
    rise_s = draw(between(0.2, 6))
    fast_s = draw(between(1.3 * rise_s, 30))
    return Valve(rise_s, fast_s, draw(between(2 * fast_s, 600)), draw(st.floats(0, 0.9)))


shapes = valves() | between(0.5, 3).map(ThirdOrder)
all_settings = st.builds(
    Settings,
    profile=st.sampled_from(list(PROFILES)),
    shape=shapes,
    rate_hz=st.sampled_from([4, 4, 4, 1, 2, 2.98, 4.004076, 8, 15, 51.2]) | between(1, 5000),
    min_amplitude_us=st.sampled_from([0.01, 0, 100]),
    contact_floor_us=st.sampled_from([0.04, 0, 100]),
    sensor=st.sampled_from(list(SENSORS.values())),
    personal=st.booleans(),
)

STRETCHES = ("skin", "skin", "flat", "ramp", "wave", "wild", "rails", "missing", "stairs")


def stretch_us(kind, rng, size, level_us, rate_hz):
    """Skin, and what is hardest on the arithmetic: the steepest slopes that pass as valid."""
    ticks = np.arange(size) * 4 / rate_hz
    if kind == "skin":
        bumps = Valve().response(ticks[:, None] / 4 - rng.uniform(0, ticks[-1] / 4 + 1, 3))
        return (
            level_us + bumps @ rng.lognormal(-1, 1.5, 3) + rng.normal(0, 0.01 * rng.random(), size)
        )
    if kind == "ramp":
        return level_us + ticks * rng.choice([3.99, -0.3, rng.uniform(-1, 4)])
    if kind == "wave":
        period = rng.uniform(2, 100)
        return level_us + min(0.63 * period, 63) * (1 - np.cos(2 * np.pi * ticks / period))
    if kind == "wild":
        return level_us + rng.normal(0, 10 ** rng.uniform(-2, 2), size)
    if kind == "rails":
        return rng.choice([-2047, -128, 0, 0.04, 127.9999, 128, 2047], size)
    if kind == "stairs":
        return np.round((level_us + 0.01 * ticks + rng.normal(0, 0.005, size)) / 0.0244) * 0.0244
    return np.full(size, np.nan if kind == "missing" else level_us)


@st.composite
def calls(draw, rate_hz, most_ticks=40):
    """A list of ("push", uS * 2^20, suspect), ("counts", counts, suspect) and ("gap", n, False)."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    level_us, made = draw(st.sampled_from([3, 0.05, 0.5, 20, 100])), []
    for kind in draw(
        st.lists(st.sampled_from([*STRETCHES, "gap", "counts"]), min_size=1, max_size=6)
    ):
        size = min(math.ceil(rng.integers(1, most_ticks) * rate_hz / 4), 60 * most_ticks)
        if kind == "gap":
            made.append(("gap", draw(st.sampled_from([0, 1, 1000, 2**31, 2**32 - 20])), False))
        elif kind == "counts":
            start = draw(st.sampled_from([400, 2000, 18384, -19181, 0, -(2**31) + 9, 2**31 - 9]))
            made += [("counts", start + int(n), False) for n in rng.integers(-3, 4, size)]
        else:
            eda_us = np.clip(stretch_us(kind, rng, size, level_us, rate_hz), -2047, 2047)
            doubts = rng.random(size) < draw(st.sampled_from([0, 0, 0, 0.05]))
            words = np.where(np.isnan(eda_us), NO_SAMPLE, np.rint(eda_us * 2**20)).astype(int)
            made += zip(["push"] * size, words.tolist(), doubts.tolist(), strict=True)
            level_us = eda_us[-1] if 0 < eda_us[-1] < 127 else level_us
    return [*made, ("gap", 0, False)]


def play(core, made):
    """The integer model's outputs."""
    outputs = []
    for name, value, suspect in made:
        if name == "gap":
            outputs += core.gap(value)
        else:
            outputs += (core.push if name == "push" else core.push_counts)(value, suspect)
    return outputs
