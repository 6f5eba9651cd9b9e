"""Algorithm 1: sparse recovery of the input, in turn with a search for the time constants."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from poral.reference import priors
from poral.reference.model import Valve
from poral.reference.paper import sparsity
from poral.reference.paper.smoother import Observed, Smoother
from poral.reference.units import TICK_S, Floats

INITIAL_ITERATIONS = 30
MAIN_ITERATIONS = 30  # at most
REWEIGHTINGS = 10
U_ALPHA = 1.0  # this and the two thresholds are in uS/s
INITIAL_THRESHOLD = 0.03
MAIN_THRESHOLD = 0.25
PAPER_NOISE_US = 1e-4  # sigma_nu
CONVERGED = 0.01  # the largest relative change of a time constant
_UNREFINED = 5  # reweightings that a flat input needs before it has impulses to merge
_START_CORNER = (0.5, 0.2, 0.3)  # b_u, in the unit cube of priors.shape_at
_SPREAD = (0.01, 1, 0.01)  # lets an impulse lie between ticks, which would else bias the rise time
_FEWEST_SAMPLES = 8


@dataclass(frozen=True)
class PaperFit:
    """The curves are at 4 Hz. Tonic and phasic are NaN where a sample is not valid."""

    shape: Valve
    driver: Floats  # u, as the peak in uS of the response that each impulse causes
    tonic_us: Floats
    phasic_us: Floats
    r_squared: float


def fit_paper(eda_us_at_4_hz: ArrayLike, valid: ArrayLike | None = None, seed: int = 0) -> PaperFit:
    """Run bayesianEDA from the random start that `seed` gives. A NaN is never valid.

    A flat recording, or one with next to no valid samples, keeps the prior means, with an R2 of 0.
    """
    data = _checked(eda_us_at_4_hz, valid)
    seen_us = data.eda_us[data.valid]
    blank = np.where(data.valid, 0, np.nan)
    if seen_us.size < _FEWEST_SAMPLES or np.ptp(seen_us) < PAPER_NOISE_US:
        shape = Valve(*priors.MEANS_S, priors.ETA)
        return PaperFit(shape, np.zeros(blank.size), data.eda_us + blank, blank, 0.0)

    place = np.random.default_rng(seed).uniform(0, _START_CORNER)
    # Responses hardly move the median second difference, so it measures the noise.
    noise_us = max(np.median(np.abs(np.diff(seen_us, 2))) / 0.6745 / np.sqrt(6), PAPER_NOISE_US)
    for _ in range(INITIAL_ITERATIONS):
        u, gamma = _initial_e_step(data, priors.shape_at(place), noise_us)
        place = _m_step(data, place, sparsity.input_variances(u, gamma))
    shape = priors.shape_at(place)
    for _ in range(MAIN_ITERATIONS):
        before_s = priors.time_constants_s(shape)
        u, gamma = _main_e_step(data, shape, u, gamma)
        place = _m_step(data, place, sparsity.input_variances(u, gamma))
        shape = priors.shape_at(place)
        if np.abs(priors.time_constants_s(shape) / before_s - 1).max() < CONVERGED:
            break

    smoother = Smoother(shape, data)
    while True:  # each round drops an impulse, until Eq. 12 holds for all that are left
        smoothed = smoother.smooth(sparsity.input_variances(u, gamma))
        u = sparsity.threshold(smoothed.u, MAIN_THRESHOLD)
        if np.array_equal(u, smoothed.u):
            break
    unexplained = np.mean(data.residual_us(smoothed.fitted_us)[data.valid] ** 2) / seen_us.var()
    return PaperFit(
        shape,
        u * TICK_S * shape.peak,
        smoothed.fitted_us - smoothed.phasic_us + blank,
        smoothed.phasic_us + blank,
        float(1 - unexplained),
    )


def _checked(eda_us: ArrayLike, valid: ArrayLike | None) -> Observed:
    samples = np.asarray(eda_us, dtype=float)
    if samples.ndim != 1:
        raise ValueError(f"the conductance must be one series, not of shape {samples.shape}")
    usable = np.isfinite(samples)
    if valid is not None:
        if np.shape(valid) != samples.shape:
            raise ValueError(f"valid has shape {np.shape(valid)}, for {samples.size} samples")
        usable &= np.asarray(valid, dtype=bool)
    return Observed(np.where(usable, samples, 0), usable)


def _initial_e_step(data: Observed, shape: Valve, noise_us: float) -> tuple[Floats, float]:
    """Lines 3 to 13: reweight from a flat input, with the FOCUSS+ rule for gamma."""
    smoother = Smoother(shape, data)
    u = np.full(data.valid.size, U_ALPHA)
    residual_us = data.residual_us(data.eda_us[data.valid].mean())
    for step in range(REWEIGHTINGS):
        gamma = sparsity.focuss_gamma(data.eda_us, residual_us) * noise_us**2
        if step >= _UNREFINED:
            u = sparsity.refine(u)
        smoothed = smoother.smooth(sparsity.input_variances(u, gamma))
        u = sparsity.threshold(smoothed.u, INITIAL_THRESHOLD)
        residual_us = data.residual_us(smoothed.fitted_us)
    return sparsity.refine(u), gamma


def _main_e_step(data: Observed, shape: Valve, u: Floats, gamma: float) -> tuple[Floats, float]:
    """Lines 18 to 28: reweight from the last input, with gamma from windowed GCV."""
    smoother = Smoother(shape, data)
    impulse_response = smoother.impulse_response(sparsity.GCV_WINDOW)
    for _ in range(REWEIGHTINGS):
        smoothed = smoother.smooth(sparsity.input_variances(u, gamma))
        u = sparsity.refine(sparsity.threshold(smoothed.u, MAIN_THRESHOLD))
        residual_us = data.residual_us(smoothed.fitted_us)
        gamma = sparsity.gcv_gamma(impulse_response, u, residual_us, data.valid)
    return u, gamma


def _m_step(data: Observed, place: Floats, variances: Floats) -> Floats:
    """Lower Eq. 16 under its constraints, with the E-step's weights on the input held.

    The states and the impulses' sizes follow each trial of the constants. Held fixed, they would
    pin the constants to those that they were smoothed with.
    """
    variances = np.convolve(variances, _SPREAD, "same").astype(float)
    active = variances > 0

    def residuals(trial: Floats) -> Floats:
        shape = priors.shape_at(trial)
        smoothed = Smoother(shape, data).smooth(variances)
        return np.concatenate(
            [
                smoothed.u[active] / np.sqrt(variances[active]),
                data.residual_us(smoothed.fitted_us),
                PAPER_NOISE_US * priors.prior_residuals(shape),
            ]
        )

    return least_squares(residuals, place, bounds=(0, 1), method="dogbox", max_nfev=4).x
