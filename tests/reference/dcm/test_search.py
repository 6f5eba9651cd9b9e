import numpy as np
import pytest

from poral.reference.dcm.search import invert_window
from poral.reference.dcm.window import Bursts, Window, responses
from poral.reference.model import ThirdOrder, Valve
from poral.reference.simulate import respond

SHAPE = ThirdOrder()
TIME_S = np.arange(600) / 10
TRUE = Bursts(np.array([8.03, 20.5, 21.7, 44.26]), np.array([0.5, 0.9, 0.3, 0.15]))
NOISE_US = 0.01 * np.random.default_rng(0).standard_normal(600)
NONE = Bursts(np.empty(0), np.empty(0))


def window_of(eda_us):
    return Window(SHAPE, TIME_S, eda_us, np.empty(0))


def test_the_table_is_the_closed_form():
    times_s = np.array([-200, -3.1234, 17.777, 70])
    values, slopes = responses(SHAPE, times_s, TIME_S)
    np.testing.assert_allclose(values, SHAPE.response(TIME_S - times_s[:, None]), atol=1e-5)
    np.testing.assert_allclose(slopes, SHAPE.response(TIME_S - times_s[:, None], 1), atol=3e-3)


@pytest.mark.parametrize(
    "start",
    [
        NONE,
        TRUE,
        Bursts(np.array([7.7, 8.4, 21, 33, 55]), np.array([0.2, 0.2, 1.2, 0.4, 0.1])),
        Bursts(np.arange(0.5, 60), np.full(60, 0.1)),
    ],
)
def test_any_start_climbs_to_the_true_bursts(start):
    window = window_of(5 + respond(SHAPE, *TRUE, 600, 10) + NOISE_US)
    path = invert_window(window, start)
    assert np.all(np.diff([posterior.free_energy for posterior in path]) > 0)
    found = Bursts(*np.transpose(sorted(zip(*window.bursts(path[-1].mean), strict=True))))
    np.testing.assert_allclose(found.times_s, TRUE.times_s, atol=0.1)
    np.testing.assert_allclose(found.amplitudes_us, TRUE.amplitudes_us, atol=0.025)
    assert path[-1].noise_precision ** -0.5 == pytest.approx(0.01, rel=0.1)


@pytest.mark.parametrize(
    "eda_us", [np.full(600, 3.0), 3 + NOISE_US, 3 + np.sin(TIME_S / 25) - TIME_S / 50 + NOISE_US]
)
def test_level_and_drift_are_not_bursts(eda_us):
    window = window_of(eda_us)
    assert invert_window(window, NONE)[-1].mean.size == window.fixed


def test_the_wrong_shape_does_not_sink_the_baseline():
    window = window_of(5 + 3 * respond(Valve(0.6, 1.5, 40, 0.05), *TRUE, 600, 10) + NOISE_US / 20)
    theta = invert_window(window, NONE)[-1].mean
    tonic_us = window.fitted_us(theta, TIME_S) - respond(SHAPE, *window.bursts(theta), 600, 10)
    assert tonic_us.min() > 4.5
