import numpy as np
import pytest
from scipy import signal, special, stats

from poral.reference.dcm.laplace import Floor, Noise, Prior, ascend

SIZE = 300
ROWS = np.array([np.ones(SIZE), np.sin(np.arange(SIZE) / 9)])
WHITE = np.random.default_rng(0).standard_normal(SIZE)
PRIOR = Prior(np.zeros(2), np.full(2, 0.25))


def solve(data, prior=PRIOR, **noise):
    def linearise(theta):
        return data - theta @ ROWS, ROWS

    return ascend(linearise, prior, Noise(**noise), np.zeros(2), steps=20, tolerance=1e-6)[-1]


def test_free_energy_is_a_tight_lower_bound_on_the_evidence():
    data = [1, 2] @ ROWS + 0.1 * WHITE
    precisions = np.linspace(50, 160, 56)
    joint = [
        stats.multivariate_normal.logpdf(data, cov=4 * ROWS.T @ ROWS + np.eye(SIZE) / precision)
        + stats.gamma.logpdf(precision, 1, scale=1e7)
        for precision in precisions
    ]
    evidence = special.logsumexp(joint) + np.log(2)
    posterior = solve(data)
    assert evidence - 0.02 < posterior.free_energy < evidence
    np.testing.assert_allclose(posterior.sd, 0.1 / np.linalg.norm(ROWS, axis=1), rtol=0.1)


def test_correlated_noise_widens_the_posterior():
    data = signal.lfilter([0.1], [1, -0.8], WHITE)
    white, coloured = solve(data), solve(data, coloured=True)
    assert coloured.correlation == pytest.approx(0.8, abs=0.1)
    assert coloured.sd[0] > 2 * white.sd[0]
    assert coloured.free_energy > white.free_energy


def test_bounds_hold_and_cost_free_energy():
    free, noisy = solve(0.1 * WHITE), solve(0.1 * WHITE, least_sd=0.5)
    lifted = solve(0.1 * WHITE, PRIOR._replace(floor=Floor(np.array([[1e3]]), np.array([1e2]))))
    assert noisy.noise_precision == pytest.approx(4)
    assert lifted.mean[0] == pytest.approx(0.1, abs=0.005)
    assert max(noisy.free_energy, lifted.free_energy) < free.free_energy
