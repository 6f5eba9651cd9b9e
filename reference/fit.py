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

from poral.reference.integer.constants import UNLINKED_WEIGHT_Q8
from poral.reference.integer.fixed import ONE_Q26, US, WEIGHT
from poral.reference.model import MODELS, Model, ThirdOrder, Valve
from poral.reference.params import LARGEST_WEIGHT_Q8, Dynamics, quantise_dynamics
from poral.reference.tuning import Tuning
from poral.reference.units import Bools, Floats

FEWEST_BURSTS = 4  # that stand clear of the noise
CLEAR_SDS = 6

_MISFIT = 0.1  # share of the mean step that counts as noise
_BURST_VARIANCE = 1.5  # of a tick's drive, over the square of what the core found
_DEGREES = 5  # of Student's t for the innovations: a missed burst or artefact is not the shape's
_AROUND = np.arange(-4, 5)  # the ticks that a burst's drive may cover
_PROBE = 0.03  # step of the finite differences
_NO_NOISE = Tuning(*[0.0] * len(Tuning._fields))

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


def _space(
    shape: Callable[[list[float]], Model], *rows: tuple[float, float, float, float]
) -> Space:
    nuisances = (-1, 2, -6, 1), (0.2, 0.7, math.log(0.4), math.log(3))
    mean, sd, low, high = np.array([*rows, *nuisances]).T
    return Space(shape, mean, sd**-2, low, high)


def _valve(x: list[float]) -> Model:
    rise_s = math.exp(x[0])
    fast_s = min(max(rise_s * math.exp(x[1]), 1.5), 30)  # anything faster is motion, not sweat
    return Valve(rise_s, fast_s, min(fast_s * math.exp(x[2]), 600), x[3])


SPACES = {  # each row is a mean, an SD and two bounds
    "valve": _space(
        _valve,
        (0, 0.6, math.log(0.35), math.log(5.5)),  # log of the rise time
        (1, 0.35, math.log(1.35), math.log(12)),  # of fast over rise
        (math.log(15), 0.4, math.log(6), math.log(40)),  # of slow over fast: the paper's 15
        (0.3, 0.3, 0, 0.85),  # eta
    ),
    "third_order": _space(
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
            weights_q8[self.evidence.broken] = UNLINKED_WEIGHT_Q8
            self._weights[log_width] = weights_q8.astype(np.uint16)
        return self._weights[log_width]

    def _filter(self, shape: Model, noises: Tuning, log_width: float) -> tuple[Floats, Floats]:
        """Each innovation over its own SD, in uS * 2^20, and 1 / F."""
        errors_us_q20, inverses_q26 = self.innovations(
            shape.name,
            quantise_dynamics(shape, noises),
            self._steps_us_q20,
            self.evidence.broken,
            self.weights(log_width),
        )
        inverses = inverses_q26[self._seen] / ONE_Q26
        return errors_us_q20[self._seen] / np.sqrt(inverses), inverses

    def terms(self, shape: Model, log_drift: float, log_width: float) -> tuple[Floats, Floats]:
        """The standardised innovations z, and the log of each one's precision."""
        drift = math.exp(log_drift)
        slope = 0.005 if isinstance(shape, Valve) else 0.015  # its slowest mode forgets sooner
        noises = Tuning(0.05 * drift, 0, slope * drift, *_NO_NOISE[3:])
        errors_us_q20, inverses = self._filter(shape, noises, log_width)
        return errors_us_q20 * self._per_sd, np.log(inverses)

    def r_squared(self, shape: Model, log_width: float) -> float:
        """The share of the variance that bursts explain with the slow noises off.

        The level may change only at a flagged tick, so the variance is within unbroken stretches.
        """
        errors_us_q20, _ = self._filter(shape, _NO_NOISE, log_width)
        stretch = np.cumsum(self.evidence.broken)[self._seen]
        eda_us_q20 = self.evidence.eda_us_q20[self._seen]
        means = np.bincount(stretch, eda_us_q20) / np.maximum(np.bincount(stretch), 1)
        total = np.sum((eda_us_q20 - means[stretch]) ** 2)
        return max(float(1 - errors_us_q20 @ errors_us_q20 / total), 0.0) if total else 0.0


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


def evaluate(likelihood: Likelihood, space: Space, x: Floats) -> Point:
    z, log_precisions = _terms(likelihood, space, x.tolist())
    variance, weights = _student(z)
    misfit = (_DEGREES + 1) * np.log1p(z * z / (_DEGREES * variance)).sum()
    occam = z.size * math.log(variance) - log_precisions.sum()
    prior = space.precision @ (x - space.mean) ** 2
    return Point(x, float(misfit + occam + prior) / 2, z, log_precisions, weights / variance)


def improve(likelihood: Likelihood, space: Space, point: Point) -> Point:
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
        tried = evaluate(likelihood, space, np.clip(x + share * step, space.low, space.high))
        if tried.cost < point.cost:
            return tried
    return point


class Fit(NamedTuple):
    shape: Model
    fitted: bool
    r_squared: float


def fit_shape(
    first: Evidence,
    detect: Callable[[Model], Evidence],
    innovations: Innovations,
    model: str | None,
    steps: tuple[int, ...],
) -> Fit:
    """`first` comes from the population's shape. Each round takes its number of `steps`."""
    likelihood = Likelihood(first, innovations)
    if first.clear_bursts < FEWEST_BURSTS:
        shape = MODELS[model or "valve"]()
        return Fit(shape, False, likelihood.r_squared(shape, SPACES[shape.name].mean[-1]))

    points = {
        n: evaluate(likelihood, SPACES[n], SPACES[n].mean) for n in ([model] if model else MODELS)
    }
    for index, count in enumerate(steps):
        if index:
            name = min(points, key=lambda n: points[n].cost)
            likelihood = Likelihood(
                detect(SPACES[name].shape(points[name].x.tolist())), innovations
            )
            points = {name: evaluate(likelihood, SPACES[name], points[name].x)}
        for _ in range(count):
            points = {n: improve(likelihood, SPACES[n], point) for n, point in points.items()}
    name = min(points, key=lambda n: points[n].cost)
    x = points[name].x.tolist()
    shape = SPACES[name].shape(x)
    return Fit(shape, True, likelihood.r_squared(shape, x[-1]))
