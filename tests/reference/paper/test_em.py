import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from poral.reference import priors
from poral.reference.model import Valve
from poral.reference.paper import fit_paper
from poral.reference.simulate import respond

SHAPE = Valve(1.7, 4.8, 90, eta=0.5)
TIMES_S = np.array([12.1, 30.4, 34.0, 58.7, 80.2, 101.9, 125.3])
AMPLITUDES_US = np.array([0.5, 0.3, 0.8, 0.2, 0.6, 0.4, 0.7])
NOISE_US = 0.003 * np.random.default_rng(0).standard_normal(600)
LEVEL_US = 2 * np.exp(-np.arange(600) / 4 / SHAPE.tau_slow_s)
EDA_US = LEVEL_US + respond(SHAPE, TIMES_S, AMPLITUDES_US, 600, 4) + NOISE_US


def assert_recovers(fit, rtol=0.05):
    found, true = priors.time_constants_s(fit.shape), priors.time_constants_s(SHAPE)
    np.testing.assert_allclose(found, true, rtol=rtol)


@pytest.mark.parametrize("seed", range(3))
def test_it_recovers_the_constants_and_bursts_from_any_start(seed):
    fit = fit_paper(EDA_US, seed=seed)
    assert_recovers(fit)
    ticks = np.flatnonzero(fit.driver)
    np.testing.assert_allclose(ticks / 4, TIMES_S, atol=0.3)
    np.testing.assert_allclose(fit.driver[ticks], AMPLITUDES_US, atol=0.025)
    assert np.std(EDA_US - fit.tonic_us - fit.phasic_us) < 0.01  # impulses lie on ticks
    assert fit.r_squared > 0.999
    assert fit.shape.eta == 0.5


def test_it_is_deterministic():
    first, second = fit_paper(EDA_US[:200]), fit_paper(EDA_US[:200])
    assert first.shape == second.shape
    assert np.array_equal(first.driver, second.driver)


@pytest.mark.parametrize("lost", [slice(0, 90), slice(200, 300), slice(540, 600), slice(0, 600, 3)])
def test_invalid_samples_have_no_say(lost):
    valid = np.ones(600, dtype=bool)
    valid[lost] = False
    fit = fit_paper(np.where(valid, EDA_US, 50), valid)
    assert_recovers(fit, 0.1)
    assert fit.shape == fit_paper(np.where(valid, EDA_US, np.nan)).shape
    assert np.array_equal(np.isfinite(fit.tonic_us), valid)


def test_a_level_that_fell_during_a_gap_is_taken_up():
    eda_us = EDA_US.copy()
    eda_us[280:300] = np.nan
    eda_us[300:] -= LEVEL_US[300:]
    assert_recovers(fit_paper(eda_us))


@pytest.mark.parametrize("eda_us", [[], [1.0, 2.0], [5.0] * 99, [0.0] * 99, [np.nan] * 99])
def test_with_nothing_to_learn_from_it_keeps_the_priors(eda_us):
    fit = fit_paper(eda_us)
    assert fit.shape == Valve(*priors.MEANS_S, eta=0.5)
    assert fit.r_squared == 0
    assert not fit.driver.any()


@pytest.mark.parametrize(
    "eda_us",
    [5 + NOISE_US[:120], NOISE_US[:120], np.linspace(60, 1, 120), np.repeat([1.0, 40, 2], 3)],
)
def test_signals_outside_the_model_give_finite_answers(eda_us):
    fit = fit_paper(eda_us)
    assert np.isfinite([fit.tonic_us, fit.phasic_us, fit.driver]).all()
    assert fit.driver.min() >= 0
    assert fit.r_squared <= 1


def test_misshapen_input_is_refused():
    with pytest.raises(ValueError, match="one series"):
        fit_paper(np.ones((2, 50)))
    with pytest.raises(ValueError, match="for 600 samples"):
        fit_paper(EDA_US, [True])


@given(st.tuples(*[st.floats(0, 1)] * 3))
def test_every_place_meets_the_constraints(place):
    shape = priors.shape_at(np.array(place))
    assert shape.tau_fast_s >= 2 * shape.tau_rise_s >= 0.4
    assert shape.tau_slow_s >= 15 * shape.tau_fast_s
