import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import toeplitz

from poral.reference.paper import sparsity


def test_neighbours_merge_at_their_centre_of_mass():
    merged = sparsity.refine(np.array([0, 1.0, 4, 1, 0, 0, 0, 2, 0]))
    assert merged.tolist() == [0, 0, 6, 0, 0, 0, 0, 2, 0]


@given(st.lists(st.sampled_from([0, 0, 0.1, 1, 7.0]), min_size=1, max_size=60))
def test_merging_keeps_the_area(sizes):
    assert sparsity.refine(np.array(sizes, dtype=float)).sum() == pytest.approx(sum(sizes))


def test_the_threshold_takes_the_weakest_of_a_run_first():
    kept = sparsity.threshold(np.array([0.2, 0.1, -3, 0.2, 1, 0.2]), 0.25)
    assert kept.tolist() == [0.2, 0, 0, 0.2, 1, 0]


def test_focuss_gamma_grows_with_the_fit():
    assert sparsity.focuss_gamma(np.full(4, 2.0), np.ones(4)) == pytest.approx(7.5)


def test_gcv_agrees_with_its_definition_by_the_hat_matrix():
    response = np.exp(-np.arange(100) / 20) / 10
    u = np.zeros(100)
    u[[10, 40, 70]] = 1, 2, 0.5
    residual_us = 0.003 * np.random.default_rng(1).standard_normal(100)
    d = toeplitz(response, np.zeros(100))
    scaled = (d * u**0.75)[:, u > 0]

    def score(gamma):
        hat = scaled @ np.linalg.solve(scaled.T @ scaled + gamma * np.eye(3), scaled.T)
        return np.sum(((np.eye(100) - hat) @ (d @ u + residual_us)) ** 2) / (100 - hat.trace()) ** 2

    best = min(sparsity.GCV_GAMMAS, key=score)
    assert sparsity.GCV_GAMMAS[0] < best < sparsity.GCV_GAMMAS[-1]
    assert sparsity.gcv_gamma(response, u, residual_us, np.ones(100, dtype=bool)) == best
