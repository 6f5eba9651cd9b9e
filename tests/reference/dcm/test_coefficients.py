import numpy as np
import pytest
from scipy import signal

from poral.reference.dcm import fit_coefficients
from poral.reference.model import Valve

TIME_S = np.arange(300) / 10


@pytest.mark.parametrize("true", [(2.1594, 3.9210, 0.9236), (1.3, 1.1, 0.12), (5, 6, 1)])
def test_it_recovers_the_coefficients_within_their_sds(true):
    _, response = signal.impulse(([1], [1, *true]), T=TIME_S)
    response *= 7 / response.max()
    fit = fit_coefficients(TIME_S, response + 0.01 * np.random.default_rng(0).standard_normal(300))
    np.testing.assert_allclose(fit.shape.coefficients, true, rtol=0.03)
    assert np.all(
        np.abs(np.subtract(fit.shape.coefficients, true)) < 3 * np.array(fit.coefficient_sds)
    )
    np.testing.assert_allclose(fit.fitted, response, atol=0.02)


def test_a_second_order_response_gives_a_usable_shape():
    response = Valve(1, 3, eta=0).response(TIME_S)
    fit = fit_coefficients(TIME_S, response)
    assert np.std(fit.fitted - response) < 0.02
    assert fit.shape.response(TIME_S).max() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (np.ones(5), "a time for each"),
        (np.zeros(300), "must rise"),
        (np.full(300, np.nan), "finite"),
        (TIME_S, "peak"),
    ],
)
def test_what_is_no_response_is_refused(response, cause):
    with pytest.raises(ValueError, match=cause):
        fit_coefficients(TIME_S, response)
