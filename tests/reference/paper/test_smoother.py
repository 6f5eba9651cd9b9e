import numpy as np
import pytest

from poral.reference.model import Valve
from poral.reference.paper.smoother import Observed, Smoother

SIZE = 200


def responses(shape, row):
    """C A^k B, from the matrices of Eq. 5."""
    a, b, _ = shape.discrete()
    return np.array([row @ np.linalg.matrix_power(a, k) @ b for k in range(SIZE)])


@pytest.mark.parametrize("constants", [(0.2, 0.4, 6), (2, 5.5, 82), (6, 30, 600)])
def test_the_banded_solve_gives_the_posterior_mean(constants):
    shape = Valve(*constants, eta=0.5)
    rng = np.random.default_rng(0)
    lag = np.subtract.outer(np.arange(SIZE), np.arange(SIZE))
    d = np.tril(responses(shape, np.array([0, 1, 1]))[lag])
    modes = np.exp(-np.outer(np.arange(1, SIZE + 1) / 4, 1 / np.array(constants)))
    variances = 50.0 * (rng.random(SIZE) < 0.1)
    valid = np.arange(SIZE) % 7 != 3
    eda_us = (3 + d @ variances / 50 + 0.01 * rng.standard_normal(SIZE)) * valid

    start = np.eye(3) * [*(100 * shape.modes()[1].real[:2]), 1e6]
    design = np.hstack([d * np.sqrt(variances), modes @ start])
    stacked = np.vstack([design[valid], np.eye(SIZE + 3)])
    weights = np.linalg.lstsq(stacked, np.append(eda_us[valid], np.zeros(SIZE + 3)))[0]

    smoothed = Smoother(shape, Observed(eda_us, valid)).smooth(variances)
    np.testing.assert_allclose(smoothed.u, weights[:SIZE] * np.sqrt(variances), atol=1e-4)
    np.testing.assert_allclose(smoothed.fitted_us, design @ weights, atol=1e-5)


def test_phasic_is_the_second_state():
    shape = Valve(1, 3, 50, eta=0.5)
    total, phasic = (
        np.append(np.zeros(40), responses(shape, np.array(row))) for row in ([0, 1, 1], [0, 1, 0])
    )
    smoother = Smoother(shape, Observed(total, np.ones(total.size, dtype=bool)))
    np.testing.assert_allclose(
        smoother.smooth(1e9 * (np.arange(240) == 40)).phasic_us, phasic, atol=1e-6
    )
    np.testing.assert_allclose(smoother.impulse_response(SIZE), total[40:], atol=1e-9)
