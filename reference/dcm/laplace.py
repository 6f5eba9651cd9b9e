"""Variational Bayes under the Laplace approximation, for data = g(theta) + noise (Eq. 2 and 3).

The posterior is a Gaussian over theta times a Gamma over each unknown precision: the noise's, and
one that a group of parameters shares. The noise is white, or follows a first-order autoregression.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from poral.reference.units import Floats

Linearise = Callable[[Floats], tuple[Floats, Floats]]  # theta -> data - g, dg/dtheta a row each

_MOST_CORRELATION = 0.95
_STEP_SHARES = (1.0, 0.3, 0.1)


class Gamma(NamedTuple):
    """A prior on the precision of some Gaussian values."""

    shape: float
    rate: float

    def given(
        self, count: float, squares: float, lowest: float = 0.0, highest: float = math.inf
    ) -> tuple[float, float]:
        """The posterior mean, held within bounds, and the values' share of the free energy."""
        shape, rate = self.shape + count / 2, self.rate + squares / 2
        mean = min(max(shape / rate, lowest), highest)
        energy = math.lgamma(shape) - math.lgamma(self.shape) + self.shape * math.log(self.rate)
        energy += shape * (1 + math.log(mean / shape)) - mean * rate
        return mean, energy - count / 2 * math.log(2 * math.pi)


_NOISE_PRIOR = Gamma(1.0, 1e-7)
_GROUP_PRIOR = Gamma(0.5, 1e-3)


class Noise(NamedTuple):
    """What the noise may be. A posterior that is allowed more can only gain free energy."""

    least_sd: float = 0.0
    coloured: bool = False


class Floor(NamedTuple):
    """Sums of the first parameters. One that is d under its height costs d^2 / 2 nats."""

    rows: Floats = np.zeros((0, 0))
    heights: Floats = np.zeros(0)

    def depths(self, theta: Floats) -> Floats:
        return np.maximum(self.heights - self.rows @ theta[: self.rows.shape[1]], 0)


class Prior(NamedTuple):
    mean: Floats
    precision: Floats  # of the first `grouped`, the least: a shared factor may raise it
    grouped: int = 0
    log_odds: float = 0.0  # of this model among its rivals
    floor: Floor = Floor()


@dataclass(frozen=True)
class Posterior:
    mean: Floats
    covariance: Floats
    noise_precision: float  # of what is left after whitening
    group_precision: float
    correlation: float  # of the noise in neighbouring samples
    free_energy: float
    residual: Floats  # whitened, like the Jacobian
    jacobian: Floats
    step: Floats  # Gauss-Newton's, from the mean
    promise: float  # the rise in free energy that the step would give if g were linear

    @property
    def sd(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))


def whiten(series: Floats, correlation: float) -> Floats:
    """Undo a first-order autoregression along the last axis."""
    if correlation == 0:
        return series
    white = series.copy()
    white[..., 1:] -= correlation * series[..., :-1]
    white[..., 0] *= math.sqrt(1 - correlation**2)
    return white


def ascend(
    linearise: Linearise,
    prior: Prior,
    noise: Noise,
    start: Floats,
    *,
    steps: int,
    tolerance: float,
    group_precision: float = 1.0,
) -> list[Posterior]:
    """Posteriors of rising free energy, until a step promises or gains less than `tolerance`."""
    path = [_evaluate(linearise, prior, noise, start, group_precision)]
    for _ in range(steps):
        last = path[-1]
        if last.promise < tolerance:
            break
        for share in _STEP_SHARES:
            mean = last.mean + share * last.step
            trial = _evaluate(linearise, prior, noise, mean, last.group_precision)
            if trial.free_energy > last.free_energy:
                path.append(trial)
                break
        if path[-1].free_energy < last.free_energy + tolerance:
            break
    return path


def _evaluate(
    linearise: Linearise, prior: Prior, noise: Noise, mean: Floats, group_precision: float
) -> Posterior:
    """The best covariance and precisions for this mean, and the free energy that they give."""
    residual, jacobian = linearise(mean)
    correlation = 0.0
    if noise.coloured and residual.any():
        correlation = float(residual[1:] @ residual[:-1] / (residual @ residual))
        correlation = min(max(correlation, 0), _MOST_CORRELATION)
    residual, jacobian = whiten(residual, correlation), whiten(jacobian, correlation)
    size, group, rest = residual.size, slice(prior.grouped), slice(prior.grouped, None)
    misfit, gram = float(residual @ residual), jacobian @ jacobian.T

    # Where the data decide the parameters, this is the fixed point of the noise's own update.
    highest = 1 / (noise.least_sd**2 * (1 - correlation**2)) if noise.least_sd else math.inf
    noise_precision, _ = _NOISE_PRIOR.given(max(size - mean.size, 1), misfit, highest=highest)
    precision = prior.precision.copy()
    precision[group] *= group_precision
    curvature = noise_precision * gram + np.diag(precision)
    gradient = noise_precision * (jacobian @ residual) - precision * (mean - prior.mean)
    floored = slice(prior.floor.rows.shape[1])
    depths = prior.floor.depths(mean)
    sunk = prior.floor.rows[depths > 0]
    curvature[floored, floored] += sunk.T @ sunk
    gradient[floored] += depths @ prior.floor.rows
    curvature.flat[:: mean.size + 1] *= 1 + 1e-12  # rounding must not make it indefinite
    root = lapack.dpotrf(curvature, lower=True)[0]
    inverse_root = lapack.dtrtri(root, lower=True)[0]
    covariance = inverse_root.T @ inverse_root
    step = covariance @ gradient

    squares = prior.precision * ((mean - prior.mean) ** 2 + covariance.diagonal())
    _, energy = _NOISE_PRIOR.given(size, misfit + float(np.vdot(covariance, gram)), highest=highest)
    group_precision, group_energy = _GROUP_PRIOR.given(prior.grouped, squares[group].sum(), 1)
    energy += group_energy + prior.grouped / 2 * math.log(2 * math.pi) + prior.log_odds
    energy += (math.log(1 - correlation**2) + mean.size - squares[rest].sum()) / 2
    energy -= np.log(root.diagonal() / np.sqrt(prior.precision)).sum()
    energy -= (depths @ depths + np.vdot(sunk @ covariance[floored, floored], sunk)) / 2
    return Posterior(
        mean=mean,
        covariance=covariance,
        noise_precision=noise_precision,
        group_precision=group_precision,
        correlation=correlation,
        free_energy=float(energy),
        residual=residual,
        jacobian=jacobian,
        step=step,
        promise=float(gradient @ step / 2),
    )
