"""Learning a person's response shape, with the core as the inner step.

The core finds the bursts. With their times and rough sizes fixed, the model is linear and
Gaussian, so the filter's innovations give the marginal likelihood of a shape: the bursts' exact
sizes, the resting level and its drift are all integrated out. Fisher scoring raises it, the core
finds the bursts again with the better shape, and a second round ends the fit.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from poral.reference.integer.fixed import ONE_Q26, US, WEIGHT
from poral.reference.model import Model, ThirdOrder, Valve
from poral.reference.params import LARGEST_WEIGHT_Q8, Dynamics, quantise_dynamics
from poral.reference.priors import SLOW_OVER_FAST
from poral.reference.tuning import Tuning
from poral.reference.units import TICK_HZ, Bools, Floats

FEWEST_BURSTS = 4  # that stand clear of the noise
CLEAR_SDS = 6

_LEAST_GAIN = 25  # in log likelihood: bursts that explain less were bends of the tonic level
_LEAST_FAST_S = 1.5  # anything faster is motion, not sweat
_MOTION_RISE_S = 0.5  # a fit that presses on that bound with a rise under this has learnt motion
_MISFIT = 0.1  # share of the mean step that counts as noise
_BURST_VARIANCE = 1.5  # of a tick's drive, over the square of what the core found
_BROKEN_WEIGHT = 30  # a burst may hide in a flagged tick
_DEGREES = 5  # of Student's t for the innovations: a missed burst or artefact is not the shape's
_GAUSS_OVER_STUDENT = 1.33  # a Gaussian's variance, over the squared scale of the t that fits it
_EXCESSES = (1.3, 2.3)  # over white noise's variance: where a shape is exact, and where it is rough
_AROUND = np.arange(-4, 5)  # the ticks that a burst's drive may cover
_PROBE = 0.03  # step of the finite differences
_EXACT = Tuning(*[0.0] * len(Tuning._fields))  # every burst has just the shape under test

Int32s = NDArray[np.int32]
Weights = NDArray[np.uint16]


class Evidence(NamedTuple):
    """What one run of the core says about some ticks."""

    eda_us_q20: Int32s
    broken: Bools  # the step into this tick says nothing
    noise_us: Floats
    activity_us: Floats
    burst_ticks: Floats
    burst_us: Floats

    @property
    def clear_bursts(self) -> int:
        noise_us = self.noise_us[self.burst_ticks.astype(int)]
        return int(np.count_nonzero(self.burst_us > CLEAR_SDS * noise_us))


Innovations = Callable[[str, Dynamics, Int32s, Bools, Weights], tuple[Int32s, Int32s]]


class Space(NamedTuple):
    """A model's free numbers, with their Gaussian prior and their bounds.

    The last two serve only the fit: the logs of the drift's variance and of a burst's SD in ticks.
    """

    shape: Callable[[list[float]], Model]
    mean: Floats
    precision: Floats
    low: Floats
    high: Floats


def space_of(
    shape: Callable[[list[float]], Model], *rows: tuple[float, float, float, float]
) -> Space:
    nuisances = (-1.5, 2, -8, 1), (0.2, 0.7, math.log(0.4), math.log(3))
    mean, sd, low, high = np.array([*rows, *nuisances]).T
    return Space(shape, mean, sd**-2, low, high)


def _valve(x: list[float]) -> Model:
    rise_s = math.exp(x[0])
    fast_s = min(max(rise_s * math.exp(x[1]), _LEAST_FAST_S), 30)
    slow_s = min(max(fast_s * math.exp(x[2]), 20), 600)  # anything faster is no tonic
    return Valve(rise_s, fast_s, slow_s, x[3])


SPACES = {  # each row is a mean, an SD and two bounds
    "valve": space_of(
        _valve,
        (0, 0.6, math.log(0.35), math.log(5.5)),  # log of the rise time
        (1, 0.35, math.log(1.35), math.log(12)),  # of fast over rise
        (math.log(SLOW_OVER_FAST), 0.25, math.log(6), math.log(40)),  # of slow over fast
        (0.3, 0.3, 0, 0.7),  # eta
    ),
    "third_order": space_of(
        lambda x: ThirdOrder(math.exp(x[0])), (0.1, 0.4, math.log(0.65), math.log(2.8))
    ),
}


@dataclass
class Likelihood:
    """Of a shape, given the bursts that one run of the core found."""

    evidence: Evidence
    innovations: Innovations
    _weights: dict[float, Weights] = field(default_factory=dict)

    def __post_init__(self) -> None:
        eda_us_q20, broken, noise_us, activity_us, burst_ticks, _ = self.evidence
        self._steps_us_q20 = np.zeros_like(eda_us_q20)
        self._steps_us_q20[1:] = (eda_us_q20[1:] - eda_us_q20[:-1]) * ~broken[1:]
        self._seen = np.flatnonzero(~broken)
        self._sd_us = noise_us + _MISFIT * activity_us
        self._per_sd = 2.0**-US / self._sd_us[self._seen]
        centres = burst_ticks[:, None] + 1  # the drive of a tick acts at the tick before
        self._ticks = np.clip(np.rint(centres).astype(int) + _AROUND, 0, broken.size - 1)
        self._distances = (self._ticks - centres) ** 2

    def weights(self, log_width: float) -> Weights:
        """q: each burst's size, spread over a Gaussian, and squared."""
        if log_width not in self._weights:
            shares = np.exp(self._distances * (-0.5 * math.exp(-2 * log_width)))
            shares *= self.evidence.burst_us[:, None] / shares.sum(axis=1, keepdims=True)
            drive = np.bincount(self._ticks.ravel(), shares.ravel(), self._sd_us.size) / self._sd_us
            weights_q8 = np.minimum(_BURST_VARIANCE * 2**WEIGHT * drive**2, LARGEST_WEIGHT_Q8)
            weights_q8[self.evidence.broken] = _BROKEN_WEIGHT * 2**WEIGHT
            self._weights[log_width] = weights_q8.astype(np.uint16)
        return self._weights[log_width]

    def terms(self, shape: Model, log_drift: float, log_width: float) -> tuple[Floats, Floats]:
        """The standardised innovations z, and the log of each one's precision."""
        drift = math.exp(log_drift)
        slope = 0.005 if isinstance(shape, Valve) else 0.015  # its slowest mode forgets sooner
        errors_us_q20, inverses_q26 = self.innovations(
            shape.name,
            quantise_dynamics(
                shape, _EXACT._replace(level_noise=0.05 * drift, slow_noise=slope * drift)
            ),
            self._steps_us_q20,
            self.evidence.broken,
            self.weights(log_width),
        )
        inverses = inverses_q26[self._seen] / ONE_Q26
        return errors_us_q20[self._seen] * self._per_sd / np.sqrt(inverses), np.log(inverses)


def _student(z: Floats) -> tuple[float, Floats]:
    """The squared scale of a t distribution that fits z, and each value's weight under it."""
    squares = z * z
    variance = float(squares.sum()) / z.size + 1e-9
    for _ in range(3):
        weights = (_DEGREES + 1) / (_DEGREES + squares / variance)
        variance = float(weights @ squares) / z.size + 1e-9
    return variance, weights


class Point(NamedTuple):
    x: Floats
    cost: float  # minus the log posterior, up to a constant
    z: Floats
    log_precisions: Floats
    z_weights: Floats


def _terms(likelihood: Likelihood, space: Space, x: list[float]) -> tuple[Floats, Floats]:
    return likelihood.terms(space.shape(x), x[-2], x[-1])


def _evaluate(likelihood: Likelihood, space: Space, x: Floats) -> Point:
    z, log_precisions = _terms(likelihood, space, x.tolist())
    variance, weights = _student(z)
    misfit = (_DEGREES + 1) * np.log1p(z * z / (_DEGREES * variance)).sum()
    occam = z.size * math.log(variance) - log_precisions.sum()
    prior = space.precision @ (x - space.mean) ** 2
    return Point(x, float(misfit + occam + prior) / 2, z, log_precisions, weights / variance)


def _improve(likelihood: Likelihood, space: Space, point: Point) -> Point:
    """One step of Fisher scoring, kept inside the bounds, and only if it helps."""
    x, _, z, log_precisions, weights = point
    probes = [_terms(likelihood, space, probe) for probe in (x + _PROBE * np.eye(x.size)).tolist()]
    z_slopes = (np.array([probe[0] for probe in probes]) - z) / _PROBE
    log_slopes = (np.array([probe[1] for probe in probes]) - log_precisions) / _PROBE
    gradient = z_slopes @ (weights * z) - log_slopes.sum(axis=1) / 2
    gradient += space.precision * (x - space.mean)
    z_slopes -= log_slopes * (z / 2)  # what moves the prediction, as against its variance
    log_slopes -= log_slopes.mean(axis=1, keepdims=True)  # the common scale is fitted apart
    information = (z_slopes * weights) @ z_slopes.T + log_slopes @ log_slopes.T / 2
    held = np.where(gradient > 0, x <= space.low, x >= space.high)
    step = np.linalg.solve(information + np.diag(space.precision + 1e12 * held), -gradient)
    step /= max(np.abs(step).max() / 1.5, 1)
    for share in (1, 0.3):
        tried = _evaluate(likelihood, space, np.clip(x + share * step, space.low, space.high))
        if tried.cost < point.cost:
            return tried
    return point


def climb(
    likelihood: Likelihood, space: Space, x: Floats, steps: int, rival_cost: float = math.inf
) -> Point:
    """It gives up where another step as good as the last would still not beat the rival."""
    point = _evaluate(likelihood, space, x)
    for _ in range(steps):
        before, point = point, _improve(likelihood, space, point)
        if point.cost - (before.cost - point.cost) > rival_cost:
            break
    return point


class Fitted(NamedTuple):
    shape: Model
    exactness: float  # 1 where the shape leaves only white noise, so that small bursts are real


def _exactness(z: Floats) -> float:
    """Whatever the shape misses shows in the innovations' sums over a second."""
    sums = np.convolve(z, np.ones(TICK_HZ))
    excess = sums @ sums / (TICK_HZ * z.size * _student(z)[0] * _GAUSS_OVER_STUDENT)
    return float(np.interp(excess, _EXCESSES, (1, 0)))


def _is_motion(shape: Model) -> bool:
    if not isinstance(shape, Valve):
        return False
    return shape.tau_fast_s == _LEAST_FAST_S and shape.tau_rise_s < _MOTION_RISE_S


def fit_shape(
    first: Evidence,
    detect: Callable[[Model], Evidence],
    innovations: Innovations,
    model: str | None,
    steps: tuple[int, ...],
) -> Fitted | None:
    """The likeliest shape, or None if there is too little to learn from.

    `first` comes from the population's shape. Each round takes its number of `steps`, and the
    first one chooses between the models unless `model` names one.
    """
    if first.clear_bursts < FEWEST_BURSTS:
        return None
    likelihood = Likelihood(first, innovations)
    space, *others = [SPACES[model]] if model else SPACES.values()
    point = climb(likelihood, space, space.mean, steps[0])
    for other in others:
        tried = climb(likelihood, other, other.mean, steps[0], point.cost)
        if tried.cost < point.cost:
            point, space = tried, other
    no_bursts = first._replace(burst_ticks=np.empty(0), burst_us=np.empty(0))
    drift_alone = _evaluate(Likelihood(no_bursts, innovations), space, point.x)
    if drift_alone.cost - point.cost < _LEAST_GAIN:
        return None
    for count in steps[1:]:
        likelihood = Likelihood(detect(space.shape(point.x.tolist())), innovations)
        point = climb(likelihood, space, point.x, count)
    shape = space.shape(point.x.tolist())
    return None if _is_motion(shape) else Fitted(shape, _exactness(point.z))
