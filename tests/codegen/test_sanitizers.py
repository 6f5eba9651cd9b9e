"""No input overflows: the C runs under UBSan and ASan, and checks each value that it narrows."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from native import SANITIZE, all_settings, calls, checked_program, play, run_program

from poral.reference.integer.core import Core
from poral.reference.model import MODELS
from poral.reference.params import quantise, words
from poral.reference.settings import Settings


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    @cache
    def program(profile, model, define):
        chosen = Settings(profile, MODELS[model]())
        return checked_program(tmp_path_factory.mktemp("sanitized"), chosen, *SANITIZE, *define)

    def run(chosen, params, made, *define):
        rows = [(["push", "counts", "gap"].index(name), *rest) for name, *rest in made]
        return run_program(program(chosen.profile, chosen.shape.name, define), params, rows)

    return run


@settings(max_examples=250)
@given(st.data(), all_settings)
def test_no_value_leaves_its_range(run, data, chosen):
    made = data.draw(calls(chosen.rate_hz, most_ticks=300))
    for output in run(chosen, words(quantise(chosen)), made, "-DPORAL_CHECKED"):
        *_, tonic, phasic, driver, threshold, burst, _, flags = output
        assert min(tonic, phasic, driver) >= 0
        assert burst == 0 or (burst >= threshold and flags == 0)


@settings(max_examples=150)
@given(st.data(), all_settings, st.integers(0, 2**32), st.sampled_from([0.05, 0.3, 1]))
def test_even_garbage_parameters_are_not_undefined_behaviour(run, data, chosen, seed, share):
    rng, params = np.random.default_rng(seed), np.array(words(quantise(chosen)))
    garbage = rng.choice(
        [-(2**31), -1, 0, 2**31 - 1, *rng.integers(-(2**31), 2**31, 4)], params.size
    )
    params = np.where(rng.random(params.size) < share, garbage, params)
    made = data.draw(calls(4, most_ticks=100))
    assert len(run(chosen, params, made)) <= 5 * len(made)


@settings(max_examples=20)
@given(st.data(), all_settings.filter(lambda chosen: chosen.profile == "tiny"))
def test_the_multiply_for_small_chips_gives_the_same_bits(run, data, chosen):
    made = data.draw(calls(chosen.rate_hz))
    found = run(chosen, words(quantise(chosen)), made, "-DPORAL_NARROW_MULTIPLY")
    assert found == play(Core(chosen), made)
