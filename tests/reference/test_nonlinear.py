import numpy as np
import pytest

from poral.reference.model import Valve
from poral.reference.nonlinear import respond_nonlinear
from poral.reference.simulate import respond


@pytest.mark.parametrize("eta", [0, 0.15, 0.5])
def test_alpha_zero_is_the_linear_model(eta):
    model = Valve(eta=eta)
    times_s = np.array([20.13, -3, 5, 5, 20.14, 99])
    amplitudes_us = np.array([0.5, 1, 0.2, 0.3, 2, 1])
    np.testing.assert_allclose(
        respond_nonlinear(model, times_s, amplitudes_us, 200, 4, alpha=0),
        respond(model, times_s, amplitudes_us, 200, 4),
        atol=1e-5,
    )


def test_a_full_duct_sends_more_through_the_pore():
    model = Valve(eta=0.5)
    small, large = (
        respond_nonlinear(model, np.zeros(1), np.array([size_us]), 200, 4, alpha=5) / size_us
        for size_us in (0.001, 2)
    )
    np.testing.assert_allclose(small, model.response(np.arange(200) / 4), atol=0.01)
    assert large[-1] < 0.2 * small[-1]


def test_no_bursts_give_no_response():
    assert not respond_nonlinear(Valve(), np.empty(0), np.empty(0), 9, 4, alpha=1).any()
