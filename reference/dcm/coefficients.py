"""The appendix's other inversion: the coefficients of Eq. 1 from a given response shape."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from poral.reference.dcm.laplace import Floor, Noise, Prior, ascend
from poral.reference.model import ThirdOrder
from poral.reference.units import Floats, require_within

_PUBLISHED_PEAK_S = 1.63
_FEWEST_SAMPLES = 10
# A second-order shape would send one pole to infinity. The first coefficient is the sum of the
# poles' rates, and is held to about 8 a second: a burst's own width hides anything faster.
_MOST_C1 = 7.5


@dataclass(frozen=True)
class CoefficientFit:
    shape: ThirdOrder  # its `coefficients` are the posterior means
    coefficient_sds: tuple[float, ...]
    fitted: Floats
    free_energy: float


def fit_coefficients(time_s: ArrayLike, response: ArrayLike) -> CoefficientFit:
    """Fit the response of Eq. 1 to an impulse at time zero. `response` may have any scale."""
    since_s, values = np.asarray(time_s, dtype=float), np.asarray(response, dtype=float)
    if since_s.ndim != 1 or since_s.shape != values.shape or since_s.size < _FEWEST_SAMPLES:
        raise ValueError(
            f"needs a time for each of {_FEWEST_SAMPLES} or more samples of a response"
        )
    if not (np.isfinite([since_s, values]).all() and values.max() > 0):
        raise ValueError("the times and the response must be finite, and the response must rise")
    peak_s, height = since_s[values.argmax()], values.max()
    require_within("the time of the response's peak, in seconds,", peak_s, 1, 10)

    def linearise(theta: Floats) -> tuple[Floats, Floats]:
        jacobian = _with_derivatives(theta, np.maximum(since_s, 0))
        return values / height - jacobian[3], jacobian

    # The logarithms of the coefficients and of a gain, about the published shape at this speed.
    slower = np.log(peak_s / _PUBLISHED_PEAK_S)
    mean = np.log([*ThirdOrder().coefficients, 1 / ThirdOrder().peak]) - slower * np.array(
        [1, 2, 3, 2]
    )
    firmness = 3 * np.sqrt(values.size)  # the data's pull grows with their number
    ceiling = Floor(np.array([[-firmness]]), -firmness * np.log([_MOST_C1]))
    prior = Prior(mean, np.ones(4), floor=ceiling)
    posterior = ascend(linearise, prior, Noise(), mean, steps=200, tolerance=1e-3)[-1]
    c1, c2, c3 = np.exp(posterior.mean[:3]).tolist()
    if c1 * c2 <= c3:
        raise ValueError("the response does not decay: no stable third-order equation fits it")
    return CoefficientFit(
        ThirdOrder(coefficients=(c1, c2, c3)),
        tuple((posterior.sd[:3] * (c1, c2, c3)).tolist()),
        values - height * posterior.residual,
        posterior.free_energy,
    )


def _with_derivatives(theta: Floats, since_s: Floats) -> Floats:
    """The response's derivative by each of the four logarithms. The last is the response itself."""
    c1, c2, c3, gain = np.exp(theta)
    poles, residues = ThirdOrder(coefficients=(c1, c2, c3)).modes()  # a residue is 1 / P'(pole)
    modes = np.exp(np.outer(poles, since_s))
    pole_moves = -np.array([c1 * poles**2, c2 * poles, c3 * poles**0]) * residues
    slope_moves = (6 * poles + 2 * c1) * pole_moves + [2 * c1 * poles, c2 * poles**0, 0 * poles]
    moves = (pole_moves * residues) @ modes * since_s - (slope_moves * residues**2) @ modes
    return np.asarray(gain * np.vstack([moves, residues @ modes]).real)
